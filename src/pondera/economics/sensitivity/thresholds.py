"""The values of a parameter at which the best strategy changes."""

from collections.abc import Sequence
from dataclasses import asdict, astuple, dataclass
from typing import Any, Unpack

from pondera.base import text
from pondera.base.tidy import as_columns
from pondera.decisions.options import Options, configured
from pondera.economics.basis import MOST_STRATEGIES
from pondera.economics.sensitivity.analysis import Analysis
from pondera.economics.sensitivity.inputs import Ends, Input, one_input
from pondera.economics.sensitivity.measure import price_of
from pondera.economics.sensitivity.search import Change, Contest, first_grid, refined
from pondera.economics.sensitivity.sweep import Sweep
from pondera.model import Model
from pondera.model.names import whole_number


def threshold(
    model: Model,
    parameter: str,
    between: Ends | None = None,
    *,
    wtp: float | None = None,
    spread: float | None = None,
    points: int = 257,
    most_strategies: int = MOST_STRATEGIES,
    **options: Unpack[Options],
) -> "Thresholds":
    """Return every value of a parameter at which the best strategy changes, to about nine digits.

    The range `between` is by default found as in `tornado`. The search starts from `points` even
    steps, and looks closer wherever the lead changes or narrows.
    """
    based = configured(model, options)
    one = one_input(based, parameter, between, spread)
    grid = first_grid(one, whole_number(points, "'points'", 2))
    sweep = Sweep(model, based, [one], grid[:, None], options, most_strategies)
    price = price_of(sweep.basis, wtp, is_needed=True)
    assert price is not None
    [line] = refined(sweep, sweep.along([grid]), lambda line: Contest(line, price).doubtful())
    contest, names = Contest(line, price), sweep.basis.names
    shown = None if wtp is None else price
    return Thresholds(sweep.basis, shown, one, names[contest.first], contest.changes(names))


@dataclass(frozen=True, repr=False, eq=False)
class Thresholds(Analysis):
    """The strategy that is best at the low end of the range, and the `changes` from there up."""

    input: Input
    first: str
    changes: Sequence[Change]

    @property
    def values(self) -> list[float]:
        return [change.value for change in self.changes]

    @property
    def intervals(self) -> list[tuple[float, float, str]]:
        """The two ends of each stretch of the range, and the strategy that is best in it."""
        starts, stops = [self.input.low, *self.values], [*self.values, self.input.high]
        best = [self.first, *(change.above for change in self.changes)]
        return list(zip(starts, stops, best, strict=True))

    @property
    def title(self) -> str:
        one = self.input
        return f"Thresholds of {one.name} from {one.span} (base value {text.amount(one.base)})"

    def to_columns(self) -> dict[str, list[Any]]:
        rows = ((self.input.name, *interval) for interval in self.intervals)
        return as_columns(("parameter", "from", "to", "best"), rows)

    def legend(self) -> list[str]:
        return self.basis.legend(sorted({self.basis.position(n) for *_, n in self.intervals}))

    def _data(self) -> dict[str, Any]:
        changes = [asdict(change) for change in self.changes]
        return {"parameter": asdict(self.input), "first": self.first, "changes": changes}

    def _body(self) -> list[str]:
        if not self.changes:
            return [text.printable(f"There is none: {self.first!r} is best over the whole range.")]
        rows = [[f"{value:.9g}", *best] for value, *best in map(astuple, self.changes)]
        return [text.columns([[self.input.name, "best below", "best above"], *rows], "><<")]
