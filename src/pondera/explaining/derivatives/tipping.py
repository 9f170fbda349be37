"""The smallest change of one number that alters the conclusion.

Two answers to one query share their denominator, so the lead of one is linear in a cell, and
vanishes at one value (Chan and Darwiche, 2002, JAIR 17:265-287). A number that is used in several
places has no such formula, and is searched. Every change that is listed has been tried.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple

import numpy as np

from pondera.base import progress, text
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.explaining.derivatives.blocks import KINDS, PARAMETER, POTENTIAL
from pondera.explaining.derivatives.number import BOUNDS, VANISHED, Number
from pondera.explaining.derivatives.questions import Question
from pondera.explaining.derivatives.swings import leaders
from pondera.explaining.narrated import Narrated, by_column, lines
from pondera.model import Model

_HEADINGS = ("number", "kind", "value", "tipping_point", "change", "then")
_RELATIVE = (POTENTIAL, PARAMETER)  # whose units differ from one to the next
_REACHES, _HALVINGS = 2.0 ** np.arange(-3, 8), 32  # the former in straight-line estimates
_Test = Callable[[Model], str]
_Lead = tuple[float, Floats, Floats]  # now; the slopes of its numerator; those of the total


class Change(NamedTuple):
    """Just beyond `tipping_point`, the conclusion is `then`."""

    number: Number
    tipping_point: float
    then: str

    @property
    def change(self) -> float:
        return self.tipping_point - self.number.value

    @property
    def size(self) -> float:
        if self.number.kind not in _RELATIVE:
            return abs(self.change)
        return abs(self.change / self.number.value) if self.number.value else np.inf

    def to_dict(self) -> dict[str, Any]:
        own = self.number.label, self.number.kind, self.number.value
        return dict(zip(_HEADINGS, (*own, self.tipping_point, self.change, self.then), strict=True))


def tipping_points(question: Question, threshold: float | None, most: int) -> "TippingPoints":
    if threshold is None:
        search = _Search(question, _leads(question), question.altered_in)
        return TippingPoints(
            question, question.conclusion, search.found(most), question.is_complete
        )
    gap, slopes = question.base.value - threshold, question.slopes
    now, then = ("above", "below") if gap >= 0 else ("below", "above")
    sign, level = 1 if gap >= 0 else -1, text.amount(threshold)

    def crossed(model: Model) -> str:
        is_across = sign * (question.value_in(model) - threshold) < 0
        return f"{question.title} is {then} {level}{question.proviso}" * is_across

    lead = abs(gap), sign * (slopes[0] - threshold * slopes[1]), slopes[1]
    found = _Search(question, [lead], crossed).found(most)
    return TippingPoints(question, f"{question.title} is {now} {level}", found, True)


def _leads(question: Question) -> Iterator[_Lead]:
    known, ours = question.base, question.slopes
    with progress.task("Comparing conclusions") as advance:
        for best, rival in question.rivals():
            ours = ours if best is known else question.catalogue.slopes(known := best)
            rates = ours[0] - question.catalogue.slopes(rival)[0]
            rates[abs(rates) <= 1e-12 * abs(ours[0])] = 0.0
            yield max(best.value - rival.value, 0.0), rates, ours[1]
            advance(1)


class _Search:
    def __init__(self, question: Question, leads: Iterable[_Lead], test: _Test) -> None:
        self._question, self._test = question, test
        catalogue = self._catalogue = question.catalogue
        bounds = np.array([BOUNDS.get(kind, (-np.inf, np.inf)) for kind in KINDS])
        self._lows, self._highs = bounds[catalogue.kinds.astype(int)].T
        # How far each number must go, and which way. It is a guess where the lead is not linear.
        self._far, self._ways = np.full(len(catalogue.values), np.inf), np.zeros(len(self._lows))
        for lead in leads:
            self._consider(*lead)

    def found(self, most: int) -> list[Change]:
        """Return the smallest of each kind."""
        catalogue, found = self._catalogue, []
        for at, kind in enumerate(KINDS):
            units = np.maximum(abs(catalogue.values), 1e-100) if kind in _RELATIVE else 1.0
            ease = (catalogue.kinds == at) * catalogue.is_distinct / (self._far / units + 1e-300)
            exact = map(self._tried, leaders(ease * catalogue.is_linear, 4 * most))
            searched = map(self._searched, leaders(ease * ~catalogue.is_linear, 2 * most))
            own = [*islice(filter(None, exact), most), *filter(None, searched)]
            found += sorted(own, key=lambda change: change.size)[:most]
        return found

    def _consider(self, lead: float, rates: Floats, totals: Floats) -> None:
        is_linear = self._catalogue.is_linear
        rates = np.where(is_linear, rates, rates - lead * totals)
        with np.errstate(all="ignore"):
            shifts = -lead / rates
            ends = self._catalogue.values + shifts
            has_room = np.where(rates < 0, ends < self._highs - 1e-12, ends > self._lows)
            is_sound = ~is_linear | (has_room & (1 + totals * shifts > VANISHED))
            is_nearer = is_sound & (abs(shifts) < self._far)
        self._far[is_nearer], self._ways[is_nearer] = abs(shifts[is_nearer]), -rates[is_nearer]

    def _outcome(self, number: Number, value: float) -> str | None:
        """Return the test's answer, or None if the model cannot take the value."""
        try:
            return self._test(number.model_at(value))
        except PonderaError:
            return None

    def _tried(self, at: int) -> Change | None:
        number, far, way = Number(self._question, at), self._far[at], np.sign(self._ways[at])
        point = float(number.value + way * far)
        room = abs(number.bounds[int(way > 0)] - point)
        beyond = min(1e-3 * far + 1e-6 * (abs(number.value) or 1.0), room / 2)
        then = self._outcome(number, point + way * beyond)
        return Change(number, point, then) if then else None

    def _searched(self, at: int) -> Change | None:
        number = Number(self._question, at)
        shift = max(self._far[at], 1e-9 * (abs(number.value) or 1.0)) * np.sign(self._ways[at])
        shift = min(abs(shift), 1.0) * np.sign(shift) if number.bounds[1] == 1 else shift
        return self._along(number, float(shift)) or self._along(number, -float(shift))

    def _along(self, number: Number, shift: float) -> Change | None:
        near = number.value
        for far in (number.value + shift * _REACHES).tolist():
            if (then := self._outcome(number, far)) != "":
                break
            near = far
        else:
            return None
        for _ in range(_HALVINGS):
            if (found := self._outcome(number, middle := (near + far) / 2)) == "":
                near = middle
            else:
                far, then = middle, found
        return Change(number, far, then) if then else None


@dataclass(frozen=True, repr=False, eq=False)
class TippingPoints(Narrated):
    """The smallest `changes` of each kind of number, with probabilities first."""

    question: Question
    conclusion: str
    changes: Sequence[Change]
    is_complete: bool  # whether every other strategy was compared

    def summary(self) -> list[str]:
        doubt = "Only strategies that differ in one choice were compared, so less may be enough."
        title = f"The smallest changes that would alter the conclusion that {self.conclusion}"
        return [title, *self.question.conditions(), *[doubt] * (not self.is_complete)]

    def sentences(self) -> list[str]:
        firsts = {change.number.kind: change for change in reversed(self.changes)}
        return [
            f"If {c.number.words} {'rises' if c.change >= 0 else 'falls'} from "
            f"{c.number.value:.6g} past {c.tipping_point:.6g}, {c.then}."
            for c in reversed(firsts.values())
        ] or ["No change of a single number was found that alters the conclusion."]

    def sections(self) -> list[str]:
        rows = [
            [c.number.words, f"{c.number.value:.6g}", f"{c.tipping_point:.6g}", c.then]
            for c in self.changes
        ]
        table = text.columns([["number", "value", "tipping point", "beyond it"], *rows], "<>><")
        return [table] if rows else [lines(self.sentences())]

    def to_columns(self) -> dict[str, list[Any]]:
        return by_column(_HEADINGS, map(Change.to_dict, self.changes))

    def to_dict(self) -> dict[str, Any]:
        about = {"conclusion": self.conclusion, "is_complete": self.is_complete}
        return about | {"changes": [change.to_dict() for change in self.changes]}
