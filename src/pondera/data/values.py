"""What a column holds when no model says: labels, codes, measurements or identifiers."""

import re
from functools import cached_property
from typing import Literal, TypeAlias
from unicodedata import normalize

import numpy as np
import polars as pl

from pondera.base.arrays import Floats, Ints
from pondera.data.columns import Column, spelt
from pondera.data.numerals import either_way, is_numeral, readings
from pondera.data.order import in_order
from pondera.data.spelling import BLANKS, UNKNOWN, CellError, restored
from pondera.model import Node

Excess: TypeAlias = Literal["identifier", "measurement", "labels"]

MOST_NUMBERS = 20  # different ones that become states unasked
MOST_LABELS = 100
_FEW = 10  # fewer values than this may all differ by chance
_POINT_ZERO = re.compile(r"(?<=\d)\.0$")  # as pandas writes whole numbers in a column with a blank
_NAMED_AS_ID = re.compile(r"(?i:(?<![a-z])(id|identifier|key)(?![a-z]))|[a-z]I[dD]\b")


class Values:
    """The cells of a column, less those that say "unknown".

    `na` is the user's choice for cells such as `NA`. A column of numbers follows it only if it
    is `insisted` on, as when the user has named the column.
    """

    def __init__(
        self, column: Column, separator: str, na: str | None = None, *, insisted: bool = False
    ) -> None:
        self.column, self._separator = column, separator
        self.unknown: dict[int, str] = {}  # the spelling of each cell that is missing
        self.doubtful: dict[int, str] = {}  # those of them that could be states
        self.words: list[int] = []  # cells that are not numbers; not all, if there are many
        self.is_numeric = column.domain is None and column.cells.dtype.is_numeric()
        if column.domain is None and column.cells.dtype == pl.String:
            self._read_text(na, insisted)
        elif self.is_numeric:  # Arrow tells NaN from null
            self.unknown = dict.fromkeys(np.flatnonzero(np.isnan(self._readings[0])).tolist(), "")

    def _read_text(self, na: str | None, insisted: bool) -> None:
        for at, cell in self._not_plain_numbers():
            if cell.strip().casefold() in UNKNOWN:
                self.unknown[at] = cell.strip()
            elif len(self.words) < _FEW and not is_numeral(cell):
                self.words.append(at)
        marks = {at: cell for at, cell in self.unknown.items() if cell not in BLANKS}
        if na == "state" and (self.words or insisted):
            self.unknown = {at: cell for at, cell in self.unknown.items() if at not in marks}
            self.words += marks
        elif na is None and self.words:
            self.doubtful = marks
        self.is_numeric = not self.words and self.count > 0

    def _not_plain_numbers(self) -> list[tuple[int, str]]:
        cells = self.column.cells
        if len(cells) <= MOST_LABELS:
            return list(enumerate(cells.to_list()))
        rest = np.flatnonzero(~np.isfinite(cells.cast(pl.Float64, strict=False).to_numpy()))
        return list(zip(rest.tolist(), cells.gather(rest).to_list(), strict=True))

    @property
    def count(self) -> int:
        return len(self.column.cells) - len(self.unknown)

    @cached_property
    def _readings(self) -> tuple[Floats, Floats]:
        cells = self.column.cells
        if cells.dtype == pl.String:
            return readings(cells, self._separator)
        numbers = cells.cast(pl.Float64).to_numpy()
        return numbers, numbers

    @cached_property
    def _known(self) -> Floats:
        """The numbers, read well enough to tell what kind of column this is."""
        return self._readings[0][~np.isnan(self._readings[0])]

    def numbers(self) -> Floats:
        """Return the number in each cell, or NaN where it is missing."""
        if self.words or self.column.cells.dtype == pl.Boolean:
            row, cell = self.first_of(self.words or [0])
            cause = f"{cell!r} is not a number, so the column cannot be discretised."
            advice = "Correct the cell, or discretise with 'none' to make a state of each value."
            raise CellError(f"{cause} {advice}", row, self.column.name)
        first, second = self._readings
        if len(unsure := np.flatnonzero((first != second) & ~np.isnan(first))):
            row, cell = self.first_of(unsure.tolist())
            raise CellError(either_way(cell), row, self.column.name)
        return first

    def first_of(self, cells: list[int]) -> tuple[int, str]:
        """Return the first row that holds one of these cells, and what it says."""
        row = int(np.isin(self.column.which, cells).argmax())
        return row, spelt(self.column.cells[int(self.column.which[row])]).strip()

    def states(self, used: list[int]) -> tuple[list[str], Ints]:
        """Return the states that the `used` cells spell, and every cell's position or -1."""
        cells = self.column.cells.to_list()
        names = {at: self._name(at, cells[at]) for at in used if at not in self.unknown}
        if self.is_numeric:
            sizes = {name: self._readings[0][at] for at, name in names.items()}
            states = sorted(sizes, key=lambda state: (sizes[state], state))
        else:
            states = in_order(set(names.values()))
        place = {state: at for at, state in enumerate(states)}
        codes = np.full(len(cells), -1)
        codes[list(names)] = [place[name] for name in names.values()]
        return states, codes

    def _name(self, at: int, cell: object) -> str:
        if not isinstance(cell, str):
            return spelt(cell)
        name = (restored(cell) if self._separator else cell).strip()
        if not name.isascii():  # what looks the same is the same
            name = normalize("NFC", name).replace("\N{NO-BREAK SPACE}", " ")
        if self.is_numeric and "," in name:  # so that a state does not depend on the locale
            first, second = self._readings
            return spelt(float(first[at])) if first[at] == second[at] else name
        return _POINT_ZERO.sub("", name) if self.is_numeric else name

    def are_codes(self) -> bool:
        """Say whether the numbers stand for categories, as 0 and 1, a rating or `007` do."""
        cells = self.column.cells
        if cells.dtype == pl.String and cells.str.contains(r"^\s*0\d+\s*$").any():
            return True
        return self.count <= 2 or (self._are_whole() and bool(np.ptp(self._known) <= _FEW))

    def is_identifier(self) -> bool:
        if not self._nearly_all_differ() or self.is_spoilt():
            return False
        if not self.is_numeric:
            return True
        if not self._are_whole():
            return False
        # Incomes may all differ too, but they leave gaps.
        return bool(np.ptp(self._known) < self.count or _NAMED_AS_ID.search(self.column.name))

    def is_spoilt(self) -> bool:
        """Say whether these are measurements but for a few words, such as `<5` or `Total`."""
        numbers = self.count - len(self.words)
        is_mostly = numbers > MOST_NUMBERS or (
            numbers > 4 * len(self.words) and self._nearly_all_differ()
        )
        return 0 < len(self.words) < _FEW and is_mostly

    def excess(self) -> Excess | None:
        """Say why the values should not each become a state, if they should not."""
        if self.column.domain is not None or self.count < _FEW:
            return None
        if self.is_identifier():
            return "identifier"
        if self.is_numeric or self.is_spoilt():
            return "measurement" if self.count > MOST_NUMBERS or self._nearly_all_differ() else None
        return "labels" if self._count_of_labels() > MOST_LABELS else None

    def _count_of_labels(self) -> int:
        if self.count <= MOST_LABELS:
            return self.count
        return self.column.cells.str.strip_chars().n_unique() - len(set(self.unknown.values()))

    def _are_whole(self) -> bool:
        return bool(np.isfinite(self._known).all() and (self._known == self._known.round()).all())

    def _nearly_all_differ(self) -> bool:
        if self.column.domain is not None or self.count < _FEW:
            return False
        filled = np.delete(self.column.counts(), list(self.unknown)).sum()
        # A rare finding among blanks is not an identifier.
        return bool(self.count >= 0.95 * filled and 2 * filled >= len(self.column.which))


def numbers_in(column: Column, node: Node, separator: str) -> Floats:
    """Return a continuous node's number in each row, or NaN where it is blank."""
    values = Values(column.undeclared(), separator)
    wrong = values.words or [0] * (values.column.cells.dtype == pl.Boolean and values.count > 0)
    if wrong := wrong or np.flatnonzero(np.isinf(values.numbers())).tolist():
        row, cell = values.first_of(wrong)
        cause = f"node {node.name!r} is continuous, and {cell!r} is not a finite number."
        raise CellError(f"{cause} Correct the cell, or leave it blank.", row, column.name)
    return np.asarray(np.append(values.numbers(), np.nan)[values.column.which])
