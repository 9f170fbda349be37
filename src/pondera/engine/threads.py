"""Threads for large work. Kernels are serial and release the interpreter's lock."""

import os
from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from pondera.base.errors import PonderaError

if TYPE_CHECKING:
    from concurrent.futures import ThreadPoolExecutor

_chosen: int | None = None


def set_threads(count: int | None) -> None:
    """Limit the threads that one job uses. None means one for each core that it may run on.

    No result depends on it.
    """
    global _chosen
    if count is not None and (not isinstance(count, int) or count < 1):
        raise PonderaError(f"the number of threads must be 1 or more, not {count!r}.")
    _chosen = count


def available() -> int:
    if _chosen:
        return _chosen
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def at_once(calls: Sequence[Callable[[], object]]) -> None:
    """Make each call on a thread of its own, and return when all have finished."""
    others = [pool().submit(call) for call in calls[1:]]
    try:
        calls[0]()
    finally:
        for other in others:  # even on an interrupt, as they write to the caller's memory
            other.result()


def pool() -> "ThreadPoolExecutor":
    return _pool(os.getpid())


@cache
def _pool(process: int) -> "ThreadPoolExecutor":
    """Return this process's pool. A forked child does not inherit its parent's threads."""
    from concurrent.futures import ThreadPoolExecutor

    return ThreadPoolExecutor(max_workers=256, thread_name_prefix="pondera")
