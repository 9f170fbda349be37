"""Opening a model file. It may name tables, so this needs both `formats` and `data`."""

from __future__ import annotations

from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from pondera.base.errors import PonderaError
from pondera.base.files import read_bytes
from pondera.formats import blaming_file, format_of, is_native
from pondera.formats.base import LARGEST_FILE, Beside
from pondera.formats.beside import nothing_beside, required, within
from pondera.formats.packing import unpacked
from pondera.model import Model

if TYPE_CHECKING:
    from pondera.data.lookups import Steps
    from pondera.formats.native.cohorts import TableFile


def load(path: str | PathLike[str]) -> Model:
    """Open a model in the format that its extension names. The file may be gzipped.

    The files of its classes and tables must lie in its folder, or below it.
    """
    if not isinstance(path, str | PathLike):
        raise PonderaError(f"give the path of a model file, not {path!r:.60}.")
    path = Path(path)
    format_of(path)
    return decoded(read_bytes(path, LARGEST_FILE), path, within(path.parent))


def decoded(data: bytes, path: Path, beside: Beside = nothing_beside) -> Model:
    """Return the model in the bytes of a file of this name."""
    read = read_native if is_native(path) else format_of(path).read
    with blaming_file(path):
        return read(unpacked(data), beside)


def read_native(data: bytes, beside: Beside) -> Model:
    """Return the model in a native file, with the classes and tables that lie beside it."""
    from pondera.formats import native

    return native.read(data, beside, lambda table: _steps(table, beside))


def _steps(table: TableFile, beside: Beside) -> Steps:
    from pondera.data.life_tables import read_life_table
    from pondera.data.lookups import Choice, Content, read_lookup
    from pondera.formats.native.cohorts import LifeTableFile

    source = Content(table.path, required(beside, table.path))
    choice = Choice(table.by, table.column, table.where, table.sheet)
    if isinstance(table, LifeTableFile):
        return read_life_table(source, choice, table.holds)
    return read_lookup(source, choice)
