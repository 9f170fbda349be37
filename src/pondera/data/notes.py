"""The account that preparation gives of what it did to the cases."""

from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence

import numpy as np

from pondera.base.arrays import Ints
from pondera.base.errors import listing
from pondera.base.text import counted
from pondera.data.columns import Column

_MOST_ROWS = 3
_MOST_COLUMNS = 12


class Notes:
    """Sentences for the user. They are `urgent` once text was taken as missing or data dropped."""

    def __init__(self, number_of: Callable[[int], int], counting: str) -> None:
        self.urgent = False
        self._number_of, self._counting = number_of, counting
        self._missing: dict[str, list[tuple[int, str]]] = defaultdict(list)  # by spelling
        self._columns: dict[str, list[str]] = defaultdict(list)  # by sentence
        self._others: list[str] = []

    def add(self, sentence: str, *, urgent: bool = False) -> None:
        self._others.append(sentence)
        self.urgent |= urgent

    def about(self, column: str, sentence: str) -> None:
        """Note something that may hold for many columns, whose names will replace `{}`."""
        self._columns[sentence].append(column)

    def dropped(self, rows: Ints, sentence: str) -> None:
        """Note rows that are gone. Their count replaces `{}`."""
        if len(rows):
            count = counted(len(rows), "row")
            self.add(f"{sentence.format(count)} ({self._first(rows)}).", urgent=True)

    def missing(self, column: Column, unknown: Mapping[int, str]) -> None:
        """Note a column's blanks, and the cells that were `unknown`, by their spelling."""
        cells = {"": [-1]} if unknown or column.which.min() < 0 else {}
        for at, spelling in unknown.items():
            cells.setdefault(spelling, []).append(at)
        for spelling, those in cells.items():
            holds = column.which == those[0] if len(those) == 1 else np.isin(column.which, those)
            if len(rows := np.flatnonzero(holds)):
                place = f"{len(rows):,} in {column.name!r} ({self._first(rows)})"
                self._missing[spelling].append((len(rows), place))
                self.urgent |= bool(spelling)

    def sentences(self) -> tuple[str, ...]:
        return (
            *(self._taken(spelling, self._missing[spelling]) for spelling in sorted(self._missing)),
            *self._others,
            *(sentence.format(listing(names)) for sentence, names in self._columns.items()),
        )

    def _taken(self, spelling: str, columns: Sequence[tuple[int, str]]) -> str:
        total = sum(count for count, _ in columns)
        cells = counted(total, "cell" if spelling else "blank cell")
        places = [place for _, place in columns[:_MOST_COLUMNS]]
        if rest := columns[_MOST_COLUMNS:]:
            others = counted(len(rest), "other column")
            places.append(f"{sum(count for count, _ in rest):,} in {others}")
        return f"Took {cells}{spelling and f' with {spelling!r}'} as missing: {'; '.join(places)}."

    def _first(self, rows: Ints) -> str:
        shown = ", ".join(str(self._number_of(row)) for row in rows[:_MOST_ROWS].tolist())
        more = ", ..." if len(rows) > _MOST_ROWS else ""
        return f"row{'s' if len(rows) > 1 else ''} {shown}{more}{self._counting}"
