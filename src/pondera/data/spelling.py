"""Matching what a cell says to the model's own names, without ever guessing."""

import re
from collections import Counter
from collections.abc import Sequence
from unicodedata import normalize

import polars as pl

from pondera.base.errors import PonderaError
from pondera.model import Intervals, Node

_UNKNOWN = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "?"})  # unless a state is so named
_FORMULA = r"^'*[=+\-@\t\r]"
_HARMLESS = r"^[+\-](\d*\.?\d+([eE][+\-]?\d+)?)?$"
_EITHER_WAY = r"^[+\-]?[1-9]\d{0,2}[.,]\d{3}$"  # 1,234: a fraction, or over a thousand
_NUMBERS = {  # by decimal mark
    mark: rf"^[+\-]?(\d*|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)([{mark}]\d*)?([eE][+\-]?\d+)?$"
    for mark, group in (".,", ",.")
}


class CellError(PonderaError):
    """A fault in a table. The reader puts the file's name and `place` in front of the cause."""

    def __init__(self, cause: str, row: int | None = None, column: str | None = None) -> None:
        super().__init__(cause)
        self.row = row
        self.place = f", row {row}" if row is not None else ""
        self.place += f", column {column!r}" if column is not None else ""


class Names:
    """Names that can be found despite case and stray spaces, unless those tell two apart.

    >>> Names(["true", "false"]).find(" TRUE"), Names(["Aa", "aa"]).find("AA")
    ('true', None)
    """

    def __init__(self, names: Sequence[str], *, defused: bool = True) -> None:
        self.names, self._exact, self._defused = names, set(names), defused
        counts = Counter(map(_folded, names))
        self._loose = {_folded(name): name for name in names if counts[_folded(name)] == 1}

    def find(self, text: str) -> str | None:
        is_defused = self._defused and text.startswith("'") and re.match(_FORMULA, text)
        bare = text[1:] if is_defused else text
        exact = (name for name in (bare, text, bare.strip()) if name in self._exact)
        return next(exact, self._loose.get(_folded(bare)))

    def resemble(self, text: str) -> bool:
        return any(_folded(name) == _folded(text) for name in self.names)


def defused(texts: pl.Series) -> pl.Series:
    """Put an apostrophe before each text that a spreadsheet would take for a formula."""
    is_formula = texts.str.contains(_FORMULA) & ~texts.str.contains(_HARMLESS)
    return ("'" + texts).zip_with(is_formula, texts) if is_formula.any() else texts


def as_text(column: pl.Series) -> pl.Series:
    if column.dtype.is_nested() or column.dtype in (pl.Binary, pl.Object, pl.Duration):
        raise CellError(f"it holds {column.dtype}. Give text or numbers.", column=column.name)
    return column.cast(pl.String)


def states_in(column: pl.Series, node: Node, separator: str) -> pl.Series:
    """Return the state that each cell stands for, and null where it is unknown."""
    if column.dtype == pl.Float32:  # by its shortest spelling, so that 0.1 stays on its edge
        column = column.cast(pl.String).cast(pl.Float64)
    elif not (column.dtype in (pl.Float64, pl.Boolean) or column.dtype.is_integer()):
        column = as_text(column)
    cells = column.drop_nulls().unique(maintain_order=True)
    reader = _Reader(node, cells, separator)
    states = _plain_numbers(cells, node)
    for at, cell in enumerate(cells):
        try:
            states[at] = states[at] or reader.state(cell)
        except PonderaError as error:
            raise CellError(str(error), (column == cell).arg_true()[0]) from None
    found = pl.Series(states, dtype=pl.String)
    return column.replace_strict(cells, found, default=None, return_dtype=pl.String)


def _plain_numbers(cells: pl.Series, node: Node) -> list[str | None]:
    """Place at once the measurements that need no thought, since each may be different."""
    if not isinstance(node.domain, Intervals) or cells.dtype == pl.Boolean:
        return [None] * len(cells)
    numbers = cells.cast(pl.Float64, strict=False)
    found = node.domain.find_all(numbers.to_numpy())
    if cells.dtype == pl.String:
        found[(cells.is_in(node.states) | cells.str.contains(_EITHER_WAY)).to_numpy()] = -1
    return [node.states[at] if at >= 0 else None for at in found.tolist()]


class _Reader:
    """Reads the cells of one column, which share a way of writing numbers."""

    def __init__(self, node: Node, cells: pl.Series, separator: str) -> None:
        self.node, self.separator = node, separator  # empty for Parquet
        self.states = Names(node.states, defused=bool(separator))
        texts = cells.cast(pl.String).str.strip_chars()
        point, comma = (texts.str.contains(_NUMBERS[mark]) for mark in ".,")
        shown = (".", point & ~comma), (",", comma & ~point)
        self.marks = [mark for mark, cases in shown if cases.any()]  # that some cell settles

    def state(self, cell: str | float) -> str | None:
        if not isinstance(cell, str):
            return None if cell != cell else self.node.states[self.node.index(cell)]
        if (state := self.states.find(cell)) is not None:
            return state
        if _folded(cell) in _UNKNOWN and not self.states.resemble(cell):
            return None
        found = {self.node.domain.find(number) for number in self._numbers(cell)} - {None}
        if len(found) > 1:
            raise PonderaError(
                f"{cell.strip()!r} could be a fraction or a number in the thousands. "
                "Remove the thousands separator, or add a 0 after the decimals."
            )
        at = found.pop() if found else None
        return self.node.states[self.node.index(cell.strip()) if at is None else at]

    def _numbers(self, cell: str) -> list[float]:
        text = _folded(cell).replace("\N{MINUS SIGN}", "-")
        marks = [mark for mark in ".," if re.match(_NUMBERS[mark], text)]
        if len(marks) > 1 and len(self.marks) == 1:
            marks = self.marks
        elif len(marks) > 1 and "." in text and self.separator != ";" and not self.marks:
            marks = ["."]  # only where semicolons separate do points often group thousands
        spelt = (re.sub(rf"[^\de+\-{mark}]", "", text).replace(",", ".") for mark in marks)
        return [float(number) for number in spelt if re.match(r"[+\-]?\.?\d", number)]


def _folded(text: str) -> str:
    # Not NFKC, which would make one name of "m2" and "m²".
    return " ".join(normalize("NFC", text).replace("\ufeff", "").split()).casefold()
