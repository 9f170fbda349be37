"""The cells of a file, whatever its format, and the row that names their columns."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import polars as pl

from pondera.base.arrays import Floats
from pondera.base.text import counted
from pondera.data.columns import Column
from pondera.data.numerals import is_numeral
from pondera.data.spelling import UNKNOWN, CellError, Names
from pondera.model import Node

MOST_TITLE_ROWS = 100
_TOTAL = re.compile(r"\s*(grand )?(totals?|sum)\s*:?\s*", re.IGNORECASE)
_WORTH_PACKING = 2**20  # cells


@dataclass(frozen=True)
class Sheet:
    """Headings, the cells below each, and the number that a spreadsheet gives each row."""

    header: list[str]
    columns: list[pl.Series]
    rows: pl.Series
    separator: str = ""  # empty unless the file is text
    encoding: str = "utf_8"
    filled: pl.Series | None = None  # false for the rows in which nothing is typed
    weights: Floats | None = None
    by_position: bool = False  # whether `#2` is a node's third state
    name: str | None = None
    sheets: tuple[str, ...] = ()  # all those of the workbook
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()  # notes that the user should see unasked

    @property
    def guess(self) -> str:
        """A sentence on the encoding, if it could only be guessed."""
        if self.encoding.startswith("utf"):
            return ""
        return f"The file was read as {self.encoding}; if letters look wrong, save it as UTF-8."

    def doubt(self, text: str) -> str:
        """Return a sentence to add where a wrong guess of the encoding may have spoilt `text`."""
        return f" {self.guess}" if self.guess and not text.isascii() else ""

    def placed(self, error: CellError) -> CellError:
        """Return an error about a case with the number of its row in the file."""
        row = None if error.row is None else self.rows[error.row]
        return CellError(f"{error}{self.doubt(str(error))}", row, error.column)

    def only_cases(self) -> Self:
        """Remove empty rows and repeats of the header, and refuse a last row of totals.

        With no model to check the cells, nothing else would keep these from being counted.
        """
        if self.filled is None:
            return self
        self._refuse_totals()
        repeats = self.filled
        for heading, column in zip(self.header, self.columns, strict=True):
            if heading and repeats.any():
                repeats = repeats & column.eq_missing(heading)
        # In a lone column, a state may well be named like the heading.
        return self.only(self.filled & ~repeats if len(self.header) > 1 else self.filled)

    def only(self, stays: pl.Series) -> Self:
        """Keep these rows, with a note on any others."""
        if stays.all():
            return self
        note = f"Skipped {counted(len(stays) - int(stays.sum()), 'row')} with no case."
        columns, rows = [c.filter(stays) for c in self.columns], self.rows.filter(stays)
        return replace(self, columns=columns, rows=rows, filled=None, notes=(*self.notes, note))

    def _refuse_totals(self) -> None:
        last = [(c, c[-1]) for c in self.columns if len(c) and (c[-1] or "").strip()]
        words = [(column, cell) for column, cell in last if not is_numeral(cell)]
        if len(words) == 1 and _TOTAL.fullmatch(words[0][1]):
            [(column, cell)] = words
            if (column == cell).sum() == 1:
                raise CellError("the row holds totals, and not a case. Remove it.", self.rows[-1])

    def spelt_out(self, column: Column, node: Node | None) -> Column:
        """Return the column with names for the states that the file gives by position."""
        if not self.by_position:
            return column
        cells = column.cells.to_list()
        for at, cell in enumerate(cells):
            if re.fullmatch("#[0-9]{1,9}", cell) and not (node and cell in node.states):
                if node is None or int(cell[1:]) >= len(node.states):
                    cause = f"{cell!r} is the position of a state. Give a model that has it."
                    raise CellError(cause, column.first_row(at), column.name)
                cells[at] = node.states[int(cell[1:])]
        return replace(column, cells=pl.Series(cells, dtype=pl.String))


def packed(part: pl.DataFrame, kinds: pl.Schema | None = None) -> pl.DataFrame:
    """Store repeated text as codes, in a quarter of the memory, or use earlier parts' `kinds`."""
    if kinds is None and part.height * part.width >= _WORTH_PACKING:
        repeats = (c for c in part if c.dtype == pl.String and 4 * c.head(4000).n_unique() < 4000)
        kinds = pl.Schema({c.name: pl.Categorical(pl.Categories.random()) for c in repeats})
    return part.cast(kinds) if kinds else part


def transposed(cases: Sequence[Sequence[str]], width: int) -> list[pl.Series]:
    columns = zip(*cases, strict=True) if cases else [()] * width
    return [pl.Series(cells, dtype=pl.String) for cells in columns]


def node_count(cells: Sequence[str], nodes: Names) -> int:
    return len({nodes.find(cell) for cell in cells} - {None}) if nodes.names else 0


def header_row(rows: Sequence[Sequence[str]], nodes: Names) -> int:
    """Return the row that names the most nodes, or else the one that looks like a header."""
    rows = [[cell.strip() for cell in row] for row in rows]
    sizes = [sum(map(bool, row)) for row in rows]
    if not any(sizes):
        raise CellError("the file is empty. Put the names of the columns in its first row.")
    named, _, at = max((node_count(row, nodes), sizes[at], -at) for at, row in enumerate(rows))
    return -at if named else _header_by_shape(rows, sizes)


def skipped_title(rows: Sequence[Sequence[str]], top: int) -> tuple[str, ...]:
    """Return a note on the header's place, if there is text above it."""
    has_title = any(cell.strip() for row in rows[:top] for cell in row)
    return (f"Took row {top + 1} as the header, and skipped what is above it.",) * has_title


def _header_by_shape(rows: Sequence[Sequence[str]], sizes: Sequence[int]) -> int:
    """Take the first wide row, unless another stands between it and the cases like a header."""
    widths = Counter(len(row) for row, size in zip(rows, sizes, strict=True) if size)
    width = max(widths, key=lambda width: (widths[width], width))
    # A header may lack the separators that end every case.
    last = max(at for row in rows if len(row) == width for at, cell in enumerate(row) if cell)
    fullest = max(size for row, size in zip(rows, sizes, strict=True) if len(row) == width)
    wide = [
        at
        for at, row in enumerate(rows)
        if len(row) > last and (2 * sizes[at] > fullest or (sizes[at] and not row[0] and last == 1))
    ]
    if _is_case(rows, wide[0]):
        raise CellError(
            "the row looks like a case. Put a row above the cases, with a name for every column.",
            wide[0] + 1,
        )
    best = wide[0]
    for at in wide[1:] if last else ():  # in a lone column, an empty line is only a blank
        if _like_cases(rows, at):
            return best
        if not sizes[at - 1] or sizes[at] > sizes[best] + (not rows[best][0]):
            best = at
    return wide[0]


def _like_cases(rows: Sequence[Sequence[str]], at: int) -> int:
    """Count the cells of a row that are numbers, or that occur again below."""
    others = [row for row in rows[at + 1 :] if row != rows[at] or len(set(row)) < len(row)]
    return sum(
        is_numeral(cell) or any(row[place : place + 1] == [cell] for row in others)
        for place, cell in enumerate(rows[at])
        if cell
    )


def _is_case(rows: Sequence[Sequence[str]], at: int) -> bool:
    """Say whether what should be the header is surely not one. Headings may be numbers."""
    cells = [cell for cell in rows[at] if cell]
    if len(cells) > 2 and cells == [str(n) for n in range(len(cells))]:  # as pandas names them
        return False
    for place, cell in enumerate(rows[at]):
        below = {row[place].casefold() for row in rows[at + 1 :] if place < len(row)} - UNKNOWN
        if cell.casefold() not in UNKNOWN and {*map(is_numeral, below)} == {not is_numeral(cell)}:
            return False
    return _like_cases(rows, at) > max(len(cells) / 2, not is_numeral(cells[0]))
