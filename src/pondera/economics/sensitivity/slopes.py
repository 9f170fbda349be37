"""The spider: one outcome against the relative change of each parameter."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Unpack

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, listing
from pondera.base.tidy import as_columns
from pondera.decisions.options import Options, configured
from pondera.economics.basis import MOST_STRATEGIES
from pondera.economics.sensitivity.analysis import OneAtATime
from pondera.economics.sensitivity.inputs import Ends, Input, selected
from pondera.economics.sensitivity.measure import Compare, Outcome, Reading, measure_for
from pondera.economics.sensitivity.sweep import Sweep, one_at_a_time
from pondera.model import Model
from pondera.model.names import whole_number

_HEADINGS = ("parameter", "value", "change", "outcome", "label")


def spider(
    model: Model,
    vary: str | Iterable[str] | None = None,
    *,
    wtp: float | None = None,
    outcome: Outcome = "net_benefit",
    compare: Compare | None = None,
    ranges: Mapping[str, Ends] | None = None,
    spread: float | None = None,
    points: int = 11,
    most_strategies: int = MOST_STRATEGIES,
    **options: Unpack[Options],
) -> "Spider":
    """Return the outcome of `tornado` at `points` values of each parameter, and at its base."""
    based = configured(model, options)
    inputs, skipped = selected(based, vary, ranges, spread)
    zeros = [one.name for one in inputs if not one.base]
    if not (inputs := [one for one in inputs if one.base]):
        raise PonderaError(f"{listing(zeros)} cannot change by a share of 0. Use a tornado.")
    grids = [one.grid_with_base(whole_number(points, "'points'", 2)) for one in inputs]
    sweep = Sweep(model, based, inputs, one_at_a_time(grids), options, most_strategies)
    measure = measure_for(sweep.basis, sweep.base, outcome, compare, wtp)
    lines = sweep.along(grids)
    legs = [Leg(line.input, line.values, measure.readings(line.totals)) for line in lines]
    [base] = measure.readings(sweep.base)
    skipped |= dict.fromkeys(zeros, "base value of 0")
    return Spider(sweep.basis, measure.wtp, measure, base, skipped, legs)


@dataclass(frozen=True, eq=False)
class Leg:
    """The outcome at rising `values` of one input."""

    input: Input
    values: Floats
    outcomes: Sequence[Reading]

    @property
    def changes(self) -> Floats:
        """Each value's distance from the base value, as a share of its size: 0.2 is 20% more."""
        return (self.values - self.input.base) / abs(self.input.base)

    def rows(self) -> list[tuple[Any, ...]]:
        points = zip(self.values.tolist(), self.changes.tolist(), self.outcomes, strict=True)
        return [(self.input.name, value, change, *outcome) for value, change, outcome in points]


@dataclass(frozen=True, repr=False, eq=False)
class Spider(OneAtATime):
    """One of the `legs` for each input."""

    legs: Sequence[Leg]

    def to_columns(self) -> dict[str, list[Any]]:
        return as_columns(_HEADINGS, (row for leg in self.legs for row in leg.rows()))

    def _data(self) -> dict[str, Any]:
        legs = [
            {**asdict(leg.input), **as_columns(_HEADINGS[1:], (row[1:] for row in leg.rows()))}
            for leg in self.legs
        ]
        return {**super()._data(), "legs": legs}

    def _body(self) -> list[str]:
        rows = [list(_HEADINGS[:4])]
        for leg in self.legs:
            for at, (name, value, change, *_) in enumerate(leg.rows()):
                figures = [text.amount(value), f"{change:+.1%}", str(leg.outcomes[at])]
                rows.append(["" if at else name, *figures])
        return [text.columns(rows, "<>>>"), self.not_varied()]
