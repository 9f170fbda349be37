"""Printing that suits any console, and that no name in a model can steer."""

from __future__ import annotations

import errno
import sys
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, Protocol, TextIO, TypeVar

from pondera.base.errors import PonderaError, PonderaWarning
from pondera.base.result import Result
from pondera.base.text import printable

if TYPE_CHECKING:
    import polars as pl

_ROWS_AT_ONCE = 2**14


class _Noting(Protocol):
    @property
    def notes(self) -> Sequence[str]: ...


_Noted = TypeVar("_Noted", bound=_Noting)


def show(result: Result, *, as_json: bool, under: Sequence[str] = ()) -> None:
    """Print a result as JSON, or else as text `under` some lines that say what it rests on."""
    if as_json:
        say_json(result.to_dict())
    else:
        say("\n".join([*under, "", str(result)]) if under else str(result))


def say(text: str) -> None:
    _write(sys.stdout, _legible(text) + "\n")


def say_json(value: Any) -> None:
    import json

    # All ASCII, so that it is valid in any encoding.
    _write(sys.stdout, json.dumps(value, indent=2, allow_nan=False, default=str) + "\n")


def say_file(content: str) -> None:
    """Print a file's content: for the eye on a terminal, and anywhere else exactly, as UTF-8."""
    if sys.stdout.isatty():
        say(content.removesuffix("\n"))
    else:
        _write(sys.stdout, content, "utf-8")


def say_csv(table: pl.DataFrame) -> None:
    from pondera.data.files import for_spreadsheets

    for start in range(0, max(len(table), 1), _ROWS_AT_ONCE):
        rows = for_spreadsheets(table.slice(start, _ROWS_AT_ONCE))
        say_file(rows.write_csv(include_header=not start))


def complain(text: str) -> None:
    _write(sys.stderr, _legible(text) + "\n")


@contextmanager
def plain_warnings() -> Iterator[None]:
    """Print each `PonderaWarning` as one line, without Python's file name and source."""
    with warnings.catch_warnings():
        usual = warnings.showwarning

        def shown(message: Warning | str, category: type[Warning], *rest: Any, **more: Any) -> None:
            if issubclass(category, PonderaWarning):
                complain(f"Warning: {printable(str(message))}")
            else:
                usual(message, category, *rest, **more)

        warnings.showwarning = shown
        warnings.simplefilter("always", PonderaWarning)
        yield


def noted_once(work: Callable[[], _Noted]) -> _Noted:
    """Do the work, without the warnings that its result will print again as notes."""
    notes = ""
    try:
        with warnings.catch_warnings(record=True) as caught:
            result = work()
        notes = " ".join(result.notes)
        return result
    finally:
        for warning in caught:
            if str(warning.message) not in notes:
                warnings.warn(warning.message, stacklevel=1)


def _legible(text: str) -> str:
    return "\n".join(line if line.isprintable() else printable(line) for line in text.split("\n"))


def _write(stream: TextIO, text: str, encoding: str = "") -> None:
    try:
        if encoding:
            stream.buffer.write(text.encode(encoding))
        else:
            stream.write(text.encode(stream.encoding, "backslashreplace").decode(stream.encoding))
        stream.flush()
    except OSError as error:
        if error.errno in (errno.EPIPE, errno.EINVAL):  # Windows reports a closed pipe as EINVAL
            raise BrokenPipeError(errno.EPIPE, "closed pipe") from None
        raise PonderaError(f"the output was not written: {error.strerror}.") from None
