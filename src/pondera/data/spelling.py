"""Matching what a cell says to the model's own names, without ever guessing."""

import re
from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

import numpy as np
import polars as pl

from pondera.base.arrays import Ints
from pondera.base.errors import PonderaError
from pondera.data.numerals import either_way, readings
from pondera.model import Intervals, Node

BLANKS = frozenset({"", "?"})
UNKNOWN = BLANKS | {"na", "n/a", "#n/a", "nan", "null"}  # unless a state is so named
_FORMULA = r"^'*[=+\-@\t\r]"
_HARMLESS = r"^[+\-](\d*\.?\d+([eE][+\-]?\d+)?)?$"


class CellError(PonderaError):
    """A fault in a table. The reader puts the file's name and the place before the cause."""

    def __init__(self, cause: str, row: int | None = None, column: str | None = None) -> None:
        super().__init__(cause)
        self.row, self.column = row, column

    def in_file(self, name: object) -> PonderaError:
        row = "" if self.row is None else f", row {self.row}"
        column = "" if self.column is None else f", column {self.column!r}"
        return PonderaError(f"{name}{row}{column}: {self}")


class Names:
    """Names that can be found despite case and stray spaces, unless those tell two apart.

    >>> Names(["true", "false"]).find(" TRUE"), Names(["Aa", "aa"]).find("AA")
    ('true', None)
    """

    def __init__(self, names: Sequence[str], *, defused: bool = True) -> None:
        self.names, self._exact, self._defused = names, set(names), defused
        counts = Counter(map(folded, names))
        self._loose = {folded(name): name for name in names if counts[folded(name)] == 1}

    def find(self, text: str) -> str | None:
        bare = restored(text) if self._defused else text
        exact = (name for name in (bare, text, bare.strip()) if name in self._exact)
        return next(exact, self._loose.get(folded(bare)))

    def resemble(self, text: str) -> bool:
        return any(folded(name) == folded(text) for name in self.names)


def defused(texts: pl.Series) -> pl.Series:
    """Put an apostrophe before each text that a spreadsheet would take for a formula."""
    is_formula = texts.str.contains(_FORMULA) & ~texts.str.contains(_HARMLESS)
    return ("'" + texts).zip_with(is_formula, texts) if is_formula.any() else texts


def restored(text: str) -> str:
    """Remove the apostrophe that `defused` added."""
    return text[1:] if text.startswith("'") and re.match(_FORMULA, text) else text


def is_text(column: pl.Series) -> bool:
    return isinstance(column.dtype, pl.String | pl.Categorical | pl.Enum)


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        raise CellError(f"it holds {column.dtype}. Give text or numbers.", column=column.name)
    return column.cast(pl.String)


def plain(column: pl.Series) -> pl.Series:
    """Return a column as text, truth values, whole numbers or doubles."""
    if column.dtype == pl.Float32:  # by its shortest spelling, so that 0.1 stays on its edge
        return column.cast(pl.String).cast(pl.Float64)
    is_whole = column.dtype.is_integer() and column.dtype not in (pl.Int128, pl.UInt128)
    is_plain = is_whole or column.dtype in (pl.String, pl.Float64, pl.Boolean)
    return column if is_plain else as_text(column)


def states_in(cells: pl.Series, node: Node, separator: str) -> Ints:
    """Return the position of the state that each of a column's distinct cells stands for.

    It is -1 for a cell that says "unknown". `separator` is empty unless the file is text.
    """
    if cells.dtype == pl.String:
        first, second = readings(cells, separator)
    else:
        first = second = cells.cast(pl.Float64).to_numpy()
    found = np.full(len(cells), -1)
    if isinstance(node.domain, Intervals) and cells.dtype != pl.Boolean:
        # All at once, since each measurement may be different.
        found = np.where(first == second, node.domain.find_all(first), -1)
        if cells.dtype == pl.String:
            found[cells.str.strip_chars().is_in(node.states).to_numpy()] = -1
    states, rest = Names(node.states, defused=bool(separator)), np.flatnonzero(found < 0)
    for at, cell in zip(rest.tolist(), cells.gather(rest), strict=True):
        try:
            found[at] = _state(cell, (first[at], second[at]), node, states)
        except PonderaError as error:
            raise CellError(str(error), at) from None
    return found


def _state(cell: str | float, numbers: Sequence[float], node: Node, states: Names) -> int:
    if not isinstance(cell, str):
        return -1 if cell != cell else node.index(cell)
    if (state := states.find(cell)) is not None:
        return node.states.index(state)
    if folded(cell) in UNKNOWN and not states.resemble(cell):
        return -1
    found = {at for number in numbers if (at := node.domain.find(number)) is not None}
    if len(found) > 1:
        raise PonderaError(either_way(cell))
    return found.pop() if found else node.index(cell.strip())


def folded(text: str) -> str:
    # Not NFKC, which would make one name of "m2" and "m²".
    return " ".join(normalize("NFC", text).replace("\ufeff", "").split()).casefold()
