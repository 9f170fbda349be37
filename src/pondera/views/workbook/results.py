"""Totals, and the incremental analysis as formulas that follow a change in the ranking."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import isclose
from textwrap import wrap

from pondera.base.errors import PonderaError
from pondera.decisions.objective import TIE
from pondera.economics.cea import CostEffectiveness
from pondera.views.workbook.cohort import CohortSheets
from pondera.views.workbook.formulas import literal
from pondera.views.workbook.grid import Cell, Formula, Sheet, Span, added, joined
from pondera.views.workbook.inputs import Inputs

_NOTE_WIDTH = 150  # in characters
_AGREEMENT = 1e-10  # with cea, relative to the parts of a total
_NEAR = f"{2 * TIE:.0E}"  # totals that differ by less than this share are equal
_UNSOUND = "INVALID: a probability is out of range, or a row does not sum to 1"
_UNDEFINED = "INVALID: a formula has no value, as beyond the end of a table"


@dataclass
class _Line:
    """One strategy. `over` holds its ratio over each less effective one."""

    name: Cell
    cost: Cell
    effect: Cell
    over: list[Cell]


class Results:
    def __init__(
        self, result: CostEffectiveness, cohorts: Sequence[CohortSheets], inputs: Inputs
    ) -> None:
        self._result, self._cohorts, self._wtp = result, cohorts, inputs.wtp
        self._lines = [
            _Line(Cell(name, (), "label"), self._total(at, "cost"), self._total(at, "effect"), [])
            for at, name in enumerate(result.names)
        ]
        for line in self._lines:
            line.over = [_ratio(line, other) for other in self._lines]

    def summary(self, stamp: str) -> Sheet:
        result, sheet = self._result, Sheet("Results", (4, 28, 15, 15, 21, 24, 15))
        sheet.head(result.model.name or "Results")
        sides = map(result.basis.heading, ("cost", "effect"))
        increments = "status", "versus", "extra cost", "extra effect", "ICER"
        benefit = ["NMB"] * (self._wtp is not None)
        sheet.add("", "strategy", *sides, *increments, *benefit, "check", style="heading")
        columns = result.to_columns()
        for at, line in enumerate(self._lines):
            stored = {key: "" if v[at] is None else v[at] for key, v in columns.items()}
            check = self._check(at)
            cells = [*self._increments(at, stored), *self._benefit(line), Cell("ok", check, "text")]
            sheet.add(at + 1, line.name, line.cost, line.effect, *cells)
        self._break_down(sheet)
        sheet.add()
        for paragraph in result.model.comment.splitlines():
            for text in wrap(paragraph, _NOTE_WIDTH):
                sheet.add(text, style="note")
        sheet.add("As it was written", style="strong")
        for note in (*result.summary(), *result.basis.legend(), stamp):
            sheet.add(note, style="note")
        return sheet

    def _check(self, at: int) -> Formula:
        line = self._lines[at]
        sound: Formula = ["IF(", *self._cohorts[at].is_sound, f',"ok","{_UNSOUND}")']
        return ["IF(COUNT(", line.cost, ",", line.effect, f')<2,"{_UNDEFINED}",', *sound, ")"]

    def ratios(self) -> Sheet:
        sheet = Sheet("Ratios", (28, 16))
        sheet.head(
            "Extra cost per extra effect, of each row over each less effective column",
            "An ICER is the highest in its row. A strategy whose column holds one as low is "
            "extendedly dominated.",
        )
        sheet.add("", *self._result.names, style="heading")
        for line in self._lines:
            sheet.add(Cell(line.name.value, (), "label"), *line.over)
        return sheet

    def _total(self, at: int, side: str) -> Cell:
        terms: list[tuple[float, Formula]] = []
        for (_, criterion), cell in self._cohorts[at].totals.items():
            if criterion.side == side:
                scale = [] if criterion.scale == 1 else [literal(criterion.scale).formula]
                terms.append((criterion.scale * cell.number, joined("*", [[cell], *scale])))
        cell, expected = added(terms, "amount"), getattr(self._result.strategies[at], side)
        slack = _AGREEMENT * sum(abs(value) for value, _ in terms)
        if not isclose(cell.number, expected, rel_tol=_AGREEMENT, abs_tol=slack):
            raise PonderaError(
                f"the workbook was not written: its {side} of {self._result.names[at]!r} would be "
                f"{cell.number!r}, and cea gives {expected!r}. Please report this, with the model."
            )
        return cell

    def _increments(self, at: int, stored: dict[str, float | str]) -> list[Cell]:
        line, over = self._lines[at], Span(self._lines[at].over)
        status = Cell(stored["status"], self._status(at), "right")
        has_ratio: Formula = ["IF(AND(", status, '="frontier",MAX(', over, ")>0),"]
        icer = Cell(stored["icer"], [*has_ratio, "MAX(", over, '),"")'], "amount")

        def rival(field: str, value: float | str, lead: Formula, style: str) -> Cell:
            column = Span([getattr(other, field) for other in self._lines])
            found: Formula = ["INDEX(", column, ",MATCH(", icer, ",", over, ",0))"]
            formula: Formula = ["IF(", icer, '="","",', *lead, *found, ")"]
            return Cell("" if icer.value == "" else value, formula, style)

        return [
            status,
            rival("name", stored["versus"], [], "right"),
            rival("cost", stored["incremental_cost"], [line.cost, "-"], "amount"),
            rival("effect", stored["incremental_effect"], [line.effect, "-"], "amount"),
            icer,
        ]

    def _status(self, at: int) -> Formula:
        line, lines = self._lines[at], self._lines
        over, under = Span(line.over), Span([other.over[at] for other in lines])
        no_worse = _count(lines, line, "(c<=C+x)*(e>=E-y)*((c<C-x)+(e>E+y))")
        equal = _count(lines[:at], line, "(ABS(c-C)<=x)*(ABS(e-E)<=y)") if at else ["0"]
        passed: Formula = ["AND(COUNT(", under, ")>0,MAX(", over, ")>=MIN(", under, "))"]
        tests = {
            "dominated": [*no_worse, ">0"],
            "extendedly dominated": passed,
            "equivalent": [*equal, ">0"],
        }
        branches = [part for word, test in tests.items() for part in ("IF(", *test, f',"{word}",')]
        return [*branches, '"frontier")))']

    def _benefit(self, line: _Line) -> list[Cell]:
        if self._wtp is None:
            return []
        value = self._wtp.number * line.effect.number - line.cost.number
        return [Cell(value, [self._wtp, "*", line.effect, "-", line.cost], "amount")]

    def _break_down(self, sheet: Sheet) -> None:
        sheet.add()
        sheet.add("", "discounted totals", "criterion", *self._result.names, style="heading")
        for key in self._cohorts[0].totals:
            cells = (cohort.totals[key] for cohort in self._cohorts)
            sheet.add(None, Cell(key[0], (), "label"), key[1].name, *cells, style="right")


def _ratio(line: _Line, other: _Line) -> Cell:
    gain = line.effect.number - other.effect.number
    is_gain = gain > 2 * TIE * abs(line.effect.number)
    gained: Formula = [line.effect, "-", other.effect]
    test: Formula = ["IF(", *gained, f">{_NEAR}*ABS(", line.effect, "),"]
    formula: Formula = [*test, "(", line.cost, "-", other.cost, ")/(", *gained, '),"")']
    return Cell((line.cost.number - other.cost.number) / gain if is_gain else "", formula, "amount")


def _count(among: Sequence[_Line], line: _Line, pattern: str) -> Formula:
    """In `pattern`, c and e are everyone's totals, C and E the line's own, and x and y a hair."""
    meanings: dict[str, Formula] = {
        "c": [Span([other.cost for other in among])],
        "e": [Span([other.effect for other in among])],
        "C": [line.cost],
        "E": [line.effect],
        "x": [f"{_NEAR}*ABS(", line.cost, ")"],
        "y": [f"{_NEAR}*ABS(", line.effect, ")"],
    }
    return ["SUMPRODUCT(", *(p for letter in pattern for p in meanings.get(letter, letter)), ")"]
