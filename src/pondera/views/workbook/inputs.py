"""The cells that a reviewer may change: parameters, discount rates and the weights of cycles."""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from math import isclose

from pondera.base.errors import listing
from pondera.model import Model
from pondera.model.criterion import Criterion
from pondera.model.distributions.laws import Complement
from pondera.model.parameter import Parameter
from pondera.model.timing import IN_A_YEAR
from pondera.views.laws import law_of
from pondera.views.workbook.bands import Tables
from pondera.views.workbook.formulas import literal
from pondera.views.workbook.grid import Cell, Formula, Sheet, joined

# What a spreadsheet would read as an address, a number, a truth value or a name of its own.
_MISREAD = re.compile(
    r"[a-z]{1,3}\d+$|(r|c|rc)(\d|$)|(true|false|print_area|print_titles)$|\d|_xl", re.IGNORECASE
)
_LONGEST_NAME = 80
_LEAST_LEFT = 1e-9  # of 1, that is more than rounding


class Inputs:
    def __init__(self, model: Model, wtp: float | None) -> None:
        self._timing, self._taken = model.timing, set[str]()
        self._sheet = Sheet("Parameters", (30, 14, 30, 16, 48, 48), (4, 1))
        self._sheet.head("Parameters", "Change a shaded cell, and all results follow.")
        headings = "parameter", "value", "name in formulas", "unit", "distribution", "source"
        self._sheet.add(*headings, style="column")
        self.parameters = {
            key: cell for p in model.parameters.values() for key, cell in self._entered(p)
        }
        for parameter in model.parameters.values():
            self._tie(parameter)
        self._sheet.add()
        self._rates = {c: self._rate(c) for c in model.criteria.values()}
        self.wtp = None if wtp is None else self._input("willingness to pay", "wtp", wtp)
        self.weights: list[Cell] = []
        self.discounts: dict[Criterion, list[Cell]] = {c: [] for c in self._rates}
        self.cycles = self._cycles()
        self.tables = Tables()
        self._plain: dict[Hashable, tuple[Cell, str, dict[str, None], dict[str, None]]] = {}

    def plain(self, label: str, value: float, strategy: str, user: str = "") -> Cell:
        """Return the one cell for a number that the model gives without naming it."""
        if (label, value) not in self._plain:
            self._plain[label, value] = Cell(value, (), "input"), label, {}, {}
        cell, _, users, strategies = self._plain[label, value]
        users[user] = strategies[strategy] = None
        return cell

    def sheet(self) -> Sheet:
        """Return the parameters, and under them the plain numbers, which get their names now."""
        if self._plain:
            self._sheet.add()
            headings = "plain number", "value", "name in formulas", "", "for", "in the strategies"
            self._sheet.add(*headings, style="column")
        entries = sorted(self._plain.values(), key=lambda entry: entry[1])
        repeats, seen = Counter(label for _, label, _, _ in entries), Counter[str]()
        for cell, label, users, strategies in entries:
            name = " ".join([label, *users]) if repeats[label] > 1 == len(users) else label
            seen[name := name[: _LONGEST_NAME - 8]] += 1
            cell.name = self.named(name + f" {seen[name]}" * (seen[name] > 1))
            about = (listing(filter(None, names)) for names in (users, strategies))
            self._sheet.add(label, cell, cell.name, "", *about, style="wrapped")
        return self._sheet

    def named(self, wanted: str) -> str:
        """Return a free name that formulas can use. Their names ignore case."""
        kept = (c if c.isalpha() or c in "0123456789_" else " " for c in wanted[:_LONGEST_NAME])
        name = "_".join("".join(kept).split()) or "number"
        name = "p_" * bool(_MISREAD.match(name)) + name
        while name.casefold() in self._taken:
            name += "_"
        self._taken.add(name.casefold())
        return name

    def _entered(self, parameter: Parameter) -> Iterator[tuple[tuple[str, int | None], Cell]]:
        name, value = parameter.name, parameter.value
        about = parameter.unit, law_of(parameter, longest=80), parameter.source
        if not isinstance(value, tuple):
            yield (name, None), self._input(name, name, value, *about)
            return
        for at, part in enumerate(value):
            yield (name, at), self._input(f"{name}[{at}]", f"{name}_{at}", part, *about * (not at))

    def _tie(self, parameter: Parameter) -> None:
        """Let a complement, or the largest share of a Dirichlet, follow from the others."""
        name, law = parameter.name, parameter.distribution
        if law and isinstance(law.law, Complement):
            others = [self.parameters[use.parameter, use.component] for use in law.law.of]
            _make_rest(self.parameters[name, None], 1 - law.law.fixed, others)
        elif law and law.family == "dirichlet" and isinstance(parameter.value, tuple):
            cells = [self.parameters[name, at] for at in range(len(parameter.value))]
            *others, largest = sorted(cells, key=lambda cell: cell.number)
            _make_rest(largest, 1.0, [cell for cell in cells if cell in others])

    def _rate(self, criterion: Criterion) -> Cell:
        name, unit = criterion.name, f"per {criterion.discount_per}"
        return self._input(f"discount of {name}", f"discount_{name}", criterion.discount, unit)

    def _input(self, label: str, name: str, value: float, *about: str) -> Cell:
        cell = Cell(value, (), "input", self.named(name))
        self._sheet.add(label, cell, cell.name, *about, style="wrapped")
        return cell

    def _cycles(self) -> Sheet:
        timing, sheet = self._timing, Sheet("Discounting", (8, 16), (4, 1))
        note = f"Cycles of {timing.cycle}. The weights count: {timing.counted()}."
        sheet.head("Weights and discount factors", note)
        sheet.add("cycle", "years", "weight", *(c.name for c in self._rates), style="heading")
        years = timing.cycle_length / IN_A_YEAR[timing.cycle_unit]
        factors = {c: timing.discounts(c).tolist() for c in self._rates}
        for time, weight in enumerate(timing.weights().tolist()):
            cycle = Cell(time, (), "label")
            periods = {
                "cycle": cycle,
                "year": Cell(time * years, [cycle, "*", *literal(years).formula], "plain"),
            }
            self.weights.append(Cell(weight, (), "input"))
            for criterion, rate in self._rates.items():
                formula: Formula = ["1/(1+", rate, ")^", periods[criterion.discount_per]]
                self.discounts[criterion].append(Cell(factors[criterion][time], formula, "share"))
            discounts = (column[time] for column in self.discounts.values())
            sheet.add(*periods.values(), self.weights[time], *discounts)
        return sheet


def _make_rest(cell: Cell, whole: float, others: Sequence[Cell]) -> None:
    """Have a cell keep its part of what the others leave, if they leave anything."""
    left = whole - sum(other.number for other in others)
    if others and left > _LEAST_LEFT:
        summed = joined("+", ([other] for other in others))
        cell.formula, cell.style = [*literal(whole).formula, "-(", *summed, ")"], "derived"
        if not isclose(cell.number, left, rel_tol=1e-12):
            cell.formula = [*literal(cell.number / left).formula, "*(", *cell.formula, ")"]
