"""Connecting to a Dask cluster, and making sure that it can do the work."""

import logging
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pondera.base import progress
from pondera.base.errors import PonderaError, PonderaWarning

PATIENCE = 5  # seconds, unless the scheduler answers sooner


@contextmanager
def connected(address: str | None) -> Iterator[Any]:
    """Yield a client of the scheduler at `address`, or None without one."""
    if address is None:
        yield None
        return
    with _unlogged(), _client_of(address) as client:
        _require_same_version(client)
        yield client


@contextmanager
def _unlogged() -> Iterator[None]:
    """Keep Dask from logging tracebacks of the failures that also reach us as errors."""
    logging.disable(logging.ERROR)
    try:
        yield
    finally:
        logging.disable(logging.NOTSET)


def _client_of(address: str) -> Any:
    if not address.strip():  # or Dask would start a cluster of its own
        raise PonderaError("--dask needs a scheduler's address, as in tcp://127.0.0.1:8786.")
    try:
        from distributed import Client
    except ImportError:
        raise PonderaError(
            "--dask needs Dask, which is not installed. Install Pondera's extra 'dask' (or pip "
            "install 'dask[distributed]'), or leave out --dask to use this machine's threads."
        ) from None
    try:
        with progress.task(f"Connecting to {address}"):
            return Client(address, timeout=PATIENCE, set_as_default=False)  # type: ignore[no-untyped-call]
    except (OSError, ValueError, TypeError) as error:
        raise PonderaError(
            f"no Dask scheduler answers at {address} ({error}). Start one with 'dask scheduler', "
            "and give the address that it prints, as in tcp://127.0.0.1:8786."
        ) from None


def _require_same_version(client: Any) -> None:
    from importlib.metadata import version

    own, found = version("pondera"), client.run(version, "pondera", on_error="return")
    for worker, theirs in found.items():
        if theirs != own:
            has = f"Pondera {theirs}" if isinstance(theirs, str) else "no Pondera"
            raise PonderaError(f"the Dask worker {worker} has {has}. Install version {own} there.")
    if not found:
        message = "the Dask cluster has no workers yet. Waiting for one."
        warnings.warn(message, PonderaWarning, stacklevel=1)
