"""A table while it is typed in: text in rows that need not sum to 1 yet."""

from collections.abc import Callable
from decimal import Decimal
from itertools import product

import numpy as np

from pondera.base.errors import PonderaError
from pondera.base.text import exact
from pondera.editor.typed import number_in
from pondera.model.parameter import Distribution, Parameter
from pondera.model.relations import Family, Table
from pondera.model.relations.cells import table_of
from pondera.model.relations.plain import whole_shape

MOST_CELLS = 200_000

Define = Callable[[Parameter], None]


class Sheet:
    """A row for each configuration of the parents, and a column for each state."""

    def __init__(self, family: Family, table: Table | None) -> None:
        self.family = family = family.tabular
        size = int(np.prod(whole_shape(family)))
        if size > MOST_CELLS:
            raise family.error(f"its {size:,} cells are too many to edit. Use a gate or a tree.")
        self.columns = ("value",) if family.is_numeric else family.node.states
        self.given = list(product(*(parent.states for parent in family.parents)))
        cells = table.cells() if table else np.full(size, None)
        rows = cells.reshape(-1, len(self.columns)).tolist()
        self.cells = [[_text(cell) for cell in row] for row in rows]
        self._typed: set[tuple[int, int]] = set()

    def enter(self, row: int, column: int, text: str) -> range:
        """Put in one cell, or a block as a spreadsheet copies it. Returns the rows that changed."""
        if "\t" not in text and "\n" not in text:
            self.cells[row][column] = text  # if it is refused, it stays to be put right
        lines = text.replace("\r\n", "\n").removesuffix("\n").split("\n")
        block = [[_tidied(cell) for cell in line.split("\t")] for line in lines]
        height, width = len(block), max(map(len, block))
        if row + height > len(self.cells) or column + width > len(self.columns):
            raise PonderaError(
                f"{height} rows of {width} cells do not fit from here. The table has "
                f"{len(self.cells)} rows of {len(self.columns)}; paste numbers without headings."
            )
        for at, line in enumerate(block, row):
            if len(self.columns) == 2:
                self._typed -= {(at, 0), (at, 1)}
            self.cells[at][column : column + len(line)] = line
            self._typed |= {(at, column + step) for step in range(len(line))}
            self._complete(at)
        return range(row, row + height)

    def over(self, family: Family) -> "Sheet":
        """Return the sheet on other parents. A row stays if all that it comes from are alike."""
        sheet, names = Sheet(family, None), [parent.name for parent in self.family.parents]
        after = [parent.name for parent in sheet.family.parents]
        shared = [(names.index(name), at) for at, name in enumerate(after) if name in names]
        rows: dict[tuple[str, ...], set[tuple[str, ...]]] = {}
        for given, cells in zip(self.given, self.cells, strict=True):
            rows.setdefault(tuple(given[old] for old, _ in shared), set()).add(tuple(cells))
        for at, given in enumerate(sheet.given):
            first, *others = rows[tuple(given[new] for _, new in shared)]
            if not others:
                sheet.cells[at] = list(first)
        return sheet

    def doubt_cell(
        self, row: int, column: int, name: str, law: Distribution | None, define: Define
    ) -> None:
        """Name a cell's number. Among probabilities, the largest other one takes the rest."""
        cells = self.cells[row]
        if (value := number_in(cells[column])) is None or law is None:
            raise PonderaError("give the cell a plain number first, and name a distribution.")
        others = {at: number_in(cell) for at, cell in enumerate(cells) if at != column}
        plain = {at: chance for at, chance in others.items() if chance is not None}
        needs_rest = plain and not any(cell.startswith("rest") for cell in cells)
        if needs_rest:
            table_of(self.family._replace(parents=()), [*map(_value, cells)])  # it must sum to 1
        define(Parameter(name, value, distribution=law))
        cells[column] = name
        if needs_rest:
            cells[max(plain, key=plain.__getitem__)] = "rest"

    def doubt_row(self, row: int, name: str, count: float, define: Define) -> None:
        """Make a row the proportions seen in `count` cases. What is impossible stays so."""
        cells = self.cells[row]
        if _sum(cells) != 1:
            raise PonderaError("give the row plain numbers that sum to 1 first.")
        chances = {at: float(cell) for at, cell in enumerate(cells) if float(cell)}
        law = Distribution("dirichlet", alpha=[round(count * p, 12) for p in chances.values()])
        define(Parameter(name, tuple(chances.values()), distribution=law))
        for component, at in enumerate(chances):
            cells[at] = f"{name}[{component}]"

    def total(self, row: int) -> str:
        """Return the sum of a row of plain numbers."""
        total = _sum(self.cells[row])
        return "" if total is None else f"{float(total):.10g}"

    def table(self) -> Table:
        rows = [[_value(cell) for cell in row] for row in self.cells]
        cells = [row[0] for row in rows] if self.family.is_numeric else rows
        return table_of(self.family, dict(zip(self.given, cells, strict=True)))

    def _complete(self, row: int) -> None:
        """Give the complement to the blank cell, or else to the last one that was not typed."""
        cells = self.cells[row]
        free = [at for at in range(len(cells)) if (row, at) not in self._typed]
        if self.family.is_numeric or not free:
            return
        last = max(free, key=lambda at: (not cells[at], at))
        others = _sum(cells[:last] + cells[last + 1 :])
        if others is not None and others <= 1 and _sum([cells[last] or "0"]) is not None:
            cells[last] = exact(float(1 - others))


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else exact(cell)
    return "" if cell is None else str(cell)


def _tidied(text: str) -> str:
    value = number_in(text)
    return text.strip() if value is None else exact(value)


def _value(text: str) -> float | str | None:
    value = number_in(text)
    return (text or None) if value is None else value


def _sum(cells: list[str]) -> Decimal | None:
    """Add in decimals, so that the complement of 0.92 is 0.08 to the last digit."""
    try:
        is_plain = all(number_in(cell) is not None for cell in cells)
    except PonderaError:
        return None
    return sum(map(Decimal, cells), Decimal()) if is_plain else None
