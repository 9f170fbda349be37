"""The tornado: how far each parameter alone can move one outcome."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from math import isclose
from typing import Any, Unpack

import numpy as np

from pondera.base import text
from pondera.base.arrays import Bools
from pondera.base.tidy import as_columns
from pondera.decisions.options import Options, configured
from pondera.economics.basis import MOST_STRATEGIES
from pondera.economics.sensitivity.analysis import OneAtATime
from pondera.economics.sensitivity.inputs import Ends, Input, selected
from pondera.economics.sensitivity.measure import (
    Compare,
    Measure,
    Outcome,
    Reading,
    measure_for,
    price_of,
)
from pondera.economics.sensitivity.search import Change, Contest, first_grid, hollows, refined
from pondera.economics.sensitivity.sweep import Line, Sweep, one_at_a_time
from pondera.model import Model

_POINTS = 33


def tornado(
    model: Model,
    vary: str | Iterable[str] | None = None,
    *,
    wtp: float | None = None,
    outcome: Outcome = "net_benefit",
    compare: Compare | None = None,
    ranges: Mapping[str, Ends] | None = None,
    spread: float | None = None,
    most_strategies: int = MOST_STRATEGIES,
    **options: Unpack[Options],
) -> "Tornado":
    """Return how far each parameter in `vary`, or every one, moves an outcome over its range.

    The `outcome` is that of the best strategy less that of the runner-up at base values, or of the
    one or two that `compare` gives by name or position. A range comes from `ranges`, or else is
    the parameter's own, its distribution's central 95%, or its base value times 1 ± `spread`.
    """
    based = configured(model, options)
    inputs, skipped = selected(based, vary, ranges, spread)
    grids = [first_grid(one, _POINTS) for one in inputs]
    sweep = Sweep(model, based, inputs, one_at_a_time(grids), options, most_strategies)
    measure = measure_for(sweep.basis, sweep.base, outcome, compare, wtp)
    price = price_of(sweep.basis, wtp, is_needed=False)
    lines = refined(sweep, sweep.along(grids), lambda line: _doubtful(line, measure, price))
    lines.sort(key=lambda line: -_reach(line, measure))
    bars = [_bar(line, measure, price, sweep.basis.names) for line in lines]
    [base] = measure.readings(sweep.base)
    return Tornado(sweep.basis, measure.wtp, measure, base, skipped, bars)


@dataclass(frozen=True)
class Bar:
    """The outcome at the two ends of an input's range, and its extremes anywhere in the range.

    `lowest` or `highest` is None where an ICER stops being a number on that side, and `labels`
    says what it becomes.
    """

    input: Input
    at_low: Reading
    at_high: Reading
    lowest: float | None
    highest: float | None
    turns: Sequence[tuple[float, float]]  # input and outcome, at each extreme inside the range
    labels: Sequence[str]
    changes: Sequence[Change]  # of the best of all strategies

    @property
    def swing(self) -> float | None:
        if self.lowest is None or self.highest is None:
            return None
        is_noise = isclose(self.lowest, self.highest, rel_tol=1e-10)
        return 0.0 if is_noise else self.highest - self.lowest

    def notes(self) -> list[str]:
        """Return what the two ends do not show."""
        amount, at_ends = text.amount, (self.at_low.label, self.at_high.label)
        notes = [f"reaches {amount(y)} at {amount(x)}" for x, y in self.turns]
        notes += [f"{label} within the range" for label in self.labels if label not in at_ends]
        notes += [
            f"{c.below!r} gives way to {c.above!r} at {amount(c.value)}" for c in self.changes
        ]
        if not self.input.low <= self.input.base <= self.input.high:
            notes.append("the base value lies outside the range")
        return notes

    def to_dict(self) -> dict[str, Any]:
        return {
            **asdict(self.input),
            "at_low": self.at_low._asdict(),
            "at_high": self.at_high._asdict(),
            "lowest": self.lowest,
            "highest": self.highest,
            "swing": self.swing,
            "turns": [{"value": value, "outcome": outcome} for value, outcome in self.turns],
            "labels": list(self.labels),
            "changes": [asdict(change) for change in self.changes],
        }


@dataclass(frozen=True, repr=False, eq=False)
class Tornado(OneAtATime):
    """`bars`, from the widest down."""

    bars: Sequence[Bar]

    def to_columns(self) -> dict[str, list[Any]]:
        ranges = ("parameter", "base", "low", "high", "range_from")
        ends = ("at_low", "label_at_low", "at_high", "label_at_high")
        rows = (
            (
                *(b.input.name, b.input.base, b.input.low, b.input.high, b.input.origin),
                *(*b.at_low, *b.at_high, b.lowest, b.highest, b.swing, "; ".join(b.notes())),
            )
            for b in self.bars
        )
        return as_columns([*ranges, *ends, "lowest", "highest", "swing", "notes"], rows)

    def notes(self) -> list[str]:
        return [f"{bar.input.name}: {note}" for bar in self.bars for note in bar.notes()]

    def legend(self) -> list[str]:
        named = [n for bar in self.bars for c in bar.changes for n in (c.below, c.above)]
        return self.basis.legend(sorted({*self.measure.compared, *map(self.basis.position, named)}))

    def _data(self) -> dict[str, Any]:
        return {**super()._data(), "bars": [bar.to_dict() for bar in self.bars]}

    def _body(self) -> list[str]:
        rows = [["parameter", "base", "low", "high", "at low", "at high", "swing", ""]]
        for bar in self.bars:
            values = map(text.amount, (bar.input.base, bar.input.low, bar.input.high))
            outcomes = map(str, (bar.at_low, bar.at_high, Reading(bar.swing, "-")))
            rows.append([bar.input.name, *values, *outcomes, "*" * bool(bar.changes)])
        notes = self.notes()
        if any(bar.changes for bar in self.bars):
            notes.insert(0, "* The best strategy changes within the range.")
        remarks = "\n".join(map(text.printable, notes))
        return [text.columns(rows, "<>>>>>><"), remarks, self.not_varied()]


def _doubtful(line: Line, measure: Measure, price: float | None) -> Bools:
    scores, noise = measure.scores(line.totals)
    noises = np.stack([noise, noise])
    cells = hollows(line.values, np.stack([scores, -scores]), noises, noises)
    return cells if price is None else cells | Contest(line, price).doubtful()


def _reach(line: Line, measure: Measure) -> float:
    scores = measure.scores(line.totals)[0]
    finite = scores[np.isfinite(scores)]
    if not finite.size:
        return 0.0
    return np.inf if np.isinf(scores).any() else float(np.ptp(finite))


def _bar(line: Line, measure: Measure, price: float | None, names: Sequence[str]) -> Bar:
    readings = measure.readings(line.totals)
    extremes, turns = [], []
    for sign in (-1, 1):
        at, is_inside = _extreme(line, measure, sign)
        extremes.append(value := readings[at].value)
        if is_inside and value is not None:
            turns.append((float(line.values[at]), value))
    labels = [label for label in dict.fromkeys(reading.label for reading in readings) if label]
    changes = [] if price is None else Contest(line, price).changes(names)
    lowest, highest = extremes
    return Bar(line.input, readings[0], readings[-1], lowest, highest, turns, labels, changes)


def _extreme(line: Line, measure: Measure, sign: int) -> tuple[int, bool]:
    """Return where the outcome times `sign` is highest, and whether it is beyond both ends."""
    scores, noise = measure.scores(line.totals)
    scores = np.where(np.isnan(scores), -np.inf, sign * scores)
    at, end = int(scores.argmax()), (0 if scores[0] >= scores[-1] else -1)
    is_inside = bool(scores[at] > scores[end] + np.nan_to_num(noise[at], posinf=0))
    return (at if is_inside else end), is_inside
