"""The tornado: how far each number alone moves the answer."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pondera.base import text
from pondera.base.arrays import Bools, Floats
from pondera.base.errors import PonderaError
from pondera.economics.sensitivity.inputs import one_input
from pondera.explaining.derivatives.blocks import KINDS, PARAMETER, PROBABILITY
from pondera.explaining.derivatives.number import VANISHED, Number
from pondera.explaining.derivatives.questions import Question
from pondera.explaining.narrated import Narrated, by_column

_HEADINGS = ("number", "value", "low", "high", "at_low", "at_high", "swing")
_HALVINGS = 30


class Swing(NamedTuple):
    number: Number
    low: float
    high: float
    at_low: float
    at_high: float

    @property
    def swing(self) -> float:
        return abs(self.at_high - self.at_low)

    def to_dict(self) -> dict[str, Any]:
        figures = self.number.label, self.number.value, *self[1:], self.swing
        return dict(zip(_HEADINGS, figures, strict=True))


def swings(question: Question, spread: float, most: int) -> "Swings":
    """Rank by the exact swing. Where that needs a query, only the steepest are tried."""
    catalogue, (lows, highs) = question.catalogue, _ranges(question, spread)
    slopes = question.slopes
    rates, shifts = question.base.derivatives(slopes), np.stack([lows, highs]) - catalogue.values
    totals = np.maximum(1 + catalogue.is_linear * slopes[1] * shifts, VANISHED)
    reach = abs(rates) * np.ptp(shifts / totals, axis=0)
    reach *= catalogue.is_distinct & matters(question)
    tried = [*leaders(reach * catalogue.is_linear, most)]
    tried += leaders(reach * ~catalogue.is_linear, 2 * most)
    bars = [_swing(Number(question, at), lows[at], highs[at]) for at in tried]
    return Swings(question, spread, sorted(bars, key=lambda bar: -bar.swing)[:most])


def matters(question: Question) -> Bools:
    """Say which derivatives are more than what rounding leaves of two terms that cancel."""
    slopes = question.slopes
    return np.asarray(abs(question.base.derivatives(slopes)) > 1e-13 * abs(slopes[0]))


def leaders(scores: Floats, most: int) -> list[int]:
    """Return the places of the highest scores above 0, from the highest down."""
    places = np.flatnonzero(scores > 0)
    return [int(at) for at in places[np.argsort(-scores[places], kind="stable")[:most]]]


def _ranges(question: Question, spread: float) -> tuple[Floats, Floats]:
    catalogue = question.catalogue
    values, is_chance = catalogue.values, catalogue.kinds == KINDS.index(PROBABILITY)
    steps = spread * np.where(is_chance, np.minimum(values, 1 - values), abs(values))
    lows, highs = values - steps, values + steps
    for block, at in zip(catalogue.blocks, catalogue.starts, strict=False):
        if block.kind == PARAMETER:
            with suppress(PonderaError):  # if its range is a single value
                own = one_input(catalogue.model, block.name, None, spread)
                lows[at], highs[at] = own.low, own.high
    return lows, highs


def _swing(number: Number, low: float, high: float) -> Swing:
    (low, at_low), (high, at_high) = _end(number, float(low)), _end(number, float(high))
    return Swing(number, low, high, at_low, at_high)


def _end(number: Number, value: float) -> tuple[float, float]:
    """Return a value and the answer there, drawing back from one that the model refuses."""
    for _ in range(_HALVINGS):
        with suppress(PonderaError):
            return value, number.answer_at(value)
        value = (value + number.value) / 2
    return number.value, number.answer_at(number.value)


@dataclass(frozen=True, repr=False, eq=False)
class Swings(Narrated):
    """`bars`, from the widest down."""

    question: Question
    spread: float
    bars: Sequence[Swing]

    @property
    def value(self) -> float:
        return self.question.base.value

    def summary(self) -> list[str]:
        return [
            f"Tornado of {self.question.title}, which is {text.amount(self.value)}"
            + self.question.proviso,
            *self.question.conditions(),
            f"Each number moves by {100 * self.spread:g}% of itself, a probability by that share "
            "of the way to 0 or 1, whichever is nearer, and a parameter over any range it has.",
        ]

    def sentences(self) -> list[str]:
        return [
            f"As {bar.number.words} goes from {bar.low:.4g} to {bar.high:.4g}, "
            f"{self.question.title} goes from {bar.at_low:.6g} to {bar.at_high:.6g}"
            f"{self.question.proviso}."
            for bar in self.bars
        ] or ["No number moves the answer within its range."]

    def sections(self) -> list[str]:
        cells = [
            [bar.number.words, *(f"{x:.6g}" for x in (bar.number.value, *bar[1:], bar.swing))]
            for bar in self.bars
        ]
        headings = [heading.replace("_", " ") for heading in _HEADINGS]
        return [text.columns([headings, *cells], "<>>>>>>")] if cells else self.sentences()

    def to_columns(self) -> dict[str, list[Any]]:
        return by_column(_HEADINGS, map(Swing.to_dict, self.bars))

    def to_dict(self) -> dict[str, Any]:
        about = {"of": self.question.name, "value": self.value, "spread": self.spread}
        return about | {"bars": [bar.to_dict() for bar in self.bars]}
