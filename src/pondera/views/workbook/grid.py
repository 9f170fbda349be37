"""Cells whose formulas name other cells, so that addresses are settled only when they are saved."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import prod
from typing import TypeAlias

from xlsxwriter.utility import xl_rowcol_to_cell

from pondera.base.errors import PonderaError

MOST_ROWS, MOST_COLUMNS = 1_048_576, 16_384
_LONGEST_FORMULA = 8192
_SHORTEST_RANGE = 4  # fewer terms read better one by one

Formula: TypeAlias = Sequence["str | Cell | Span | Products"]


def refusal(reason: str) -> PonderaError:
    return PonderaError(f"the model cannot be written as formulas: {reason}")


@dataclass(eq=False, slots=True)
class Cell:
    """`value` is what the formula gives. Without a formula, text is only ever text."""

    value: float | str
    formula: Formula = ()
    style: str = "number"
    name: str = ""  # by which formulas call it
    sheet: str = ""
    row: int = 0
    column: int = 0

    @property
    def number(self) -> float:
        return float(self.value)

    def address(self, seen_from: str) -> str:
        return f"{_on(self.sheet, seen_from)}{xl_rowcol_to_cell(self.row, self.column)}"

    def written(self) -> str:
        text = "=" + _spelt(self.formula, self.sheet)
        if len(text) > _LONGEST_FORMULA:
            raise refusal(
                f"{self.address('')} needs a formula of over {_LONGEST_FORMULA:,} characters, "
                "which is Excel's limit. Use fewer states, or shorter tunnels."
            )
        return text


@dataclass(eq=False, slots=True)
class Span:
    """The rectangle around some cells of one sheet."""

    cells: Sequence[Cell]
    name: str = ""

    def address(self, seen_from: str) -> str:
        rows, columns = [c.row for c in self.cells], [c.column for c in self.cells]
        corners = (xl_rowcol_to_cell(end(rows), end(columns)) for end in (min, max))
        return _on(self.cells[0].sheet, seen_from) + ":".join(corners)


@dataclass(eq=False, slots=True)
class Products:
    """A sum of products of cells. Terms that lie side by side, as a tunnel's do, become ranges."""

    terms: Sequence[Sequence[Cell]]
    name: str = ""

    def address(self, seen_from: str) -> str:
        runs: list[list[Sequence[Cell]]] = []
        for term in sorted(self.terms, key=lambda term: term[-1].column):
            if runs and len(term) == len(runs[-1][-1]) and all(map(_is_next, runs[-1][-1], term)):
                runs[-1].append(term)
            else:
                runs.append([term])
        return _spelt(joined("+", map(_summed, runs)) or ["0"], seen_from)


def _is_next(left: Cell, right: Cell) -> bool:
    return (left.sheet, left.row, left.column + 1) == (right.sheet, right.row, right.column)


def _summed(run: Sequence[Sequence[Cell]]) -> Formula:
    if len(run) < _SHORTEST_RANGE:
        return joined("+", (joined("*", ([cell] for cell in term)) for term in run))
    spans = [[Span(ends)] for ends in zip(run[0], run[-1], strict=True)]
    return ["SUMPRODUCT(" if spans[1:] else "SUM(", *joined(",", spans), ")"]


def _spelt(formula: Formula, seen_from: str) -> str:
    return "".join([p if isinstance(p, str) else p.name or p.address(seen_from) for p in formula])


@dataclass(eq=False)
class Sheet:
    name: str
    widths: Sequence[float] = (14,)  # the last one goes for all further columns
    frozen: tuple[int, int] = (0, 0)
    rows: list[Sequence[Cell | None]] = field(default_factory=list)

    def add(self, *entries: Cell | str | float | None, style: str = "text") -> None:
        """Append a row. `style` is for those of its entries that are not yet cells."""
        cells = [e if e is None or isinstance(e, Cell) else Cell(e, (), style) for e in entries]
        if len(cells) > MOST_COLUMNS or len(self.rows) >= MOST_ROWS:
            raise refusal(
                f"the sheet {self.name!r} needs over {MOST_COLUMNS:,} columns or {MOST_ROWS:,} "
                "rows, which is Excel's limit. Use fewer states, cycles or draws."
            )
        for column, cell in enumerate(cells):
            if cell is not None:
                cell.sheet, cell.row, cell.column = self.name, len(self.rows), column
        self.rows.append(cells)

    def head(self, title: str, *notes: str) -> None:
        self.add(title, style="title")
        for note in notes:
            self.add(note, style="note")
        self.add()


class Timeline:
    """Cells by block, heading and cycle. The cycle None holds what lies in no slice."""

    def __init__(self) -> None:
        self.blocks: dict[str, dict[str, dict[int | None, Cell]]] = {}
        self._ranks: dict[tuple[str, str], tuple[int, ...]] = {}

    def put(
        self, block: str, heading: str, time: int | None, cell: Cell, rank: tuple[int, ...] = ()
    ) -> Cell:
        """A block's columns go by `rank`, and then in the order in which they came."""
        columns = self.blocks.setdefault(block, {})
        while time in columns.get(heading, ()):
            heading += "'"
        columns.setdefault(heading, {})[time] = cell
        self._ranks[block, heading] = rank
        return cell

    def lay_out(self, sheet: Sheet, last: int) -> None:
        """Append two rows of headings, and then a row for each cycle."""
        blocks = {name: self._headings(name) for name in self.blocks}.items()
        columns = [self.blocks[name][heading] for name, block in blocks for heading in block]
        titles = [name * (not at) for name, block in blocks for at in range(len(block))]
        sheet.add("", *titles, style="block")
        sheet.add("cycle", *(heading for _, block in blocks for heading in block), style="heading")
        sheet.frozen = len(sheet.rows), 1
        for time in [*[None] * any(None in column for column in columns), *range(last + 1)]:
            label = Cell("once" if time is None else time, (), "label")
            sheet.add(label, *(column.get(time) for column in columns))

    def _headings(self, block: str) -> list[str]:
        return sorted(self.blocks[block], key=lambda heading: self._ranks.get((block, heading), ()))


def joined(separator: str, formulas: Iterable[Formula]) -> Formula:
    return [part for formula in formulas for part in (separator, *formula)][1:]


def added(terms: Iterable[tuple[float, Formula]], style: str = "number") -> Cell:
    """Return the sum of some terms, each given as its value and its formula."""
    listed = list(terms)
    return Cell(sum(v for v, _ in listed), joined("+", (f for _, f in listed)) or ["0"], style)


def products(terms: Sequence[Sequence[Cell]]) -> Cell:
    """Return a share that is a sum of products of cells."""
    value = sum(prod([cell.number for cell in term]) for term in terms)
    formula = joined("*", ([cell] for cell in terms[0])) if len(terms) == 1 else [Products(terms)]
    return Cell(value, formula, "share")


def total(cells: Sequence[Cell], style: str = "number") -> Cell:
    """Return the sum of cells that have no other number among them."""
    formula: Formula = ["SUM(", Span(cells), ")"] if cells else ["0"]
    return Cell(sum(cell.number for cell in cells), formula, style)


def _on(sheet: str, seen_from: str) -> str:
    return "" if sheet == seen_from else f"{sheet}!"
