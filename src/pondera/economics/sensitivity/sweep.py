"""Every strategy's cost and effect as inputs move, many points to a batch."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pondera.base.arrays import Floats
from pondera.decisions.options import Options
from pondera.economics.comparison import PILOT_DRAWS, Comparison
from pondera.economics.sensitivity.inputs import Input, stated, use_of, wholes, with_complements
from pondera.model import Model


@dataclass(frozen=True, eq=False)
class Line:
    """`totals` is (cost or effect, strategy, point), at rising `values` of one input."""

    input: Input
    values: Floats
    totals: Floats

    def merged(self, other: "Line") -> "Line":
        values, order = np.unique(np.append(self.values, other.values), return_index=True)
        return Line(self.input, values, np.append(self.totals, other.totals, axis=2)[..., order])


class Sweep:
    """The same strategies at every point. `pilot` holds typical points, to choose them by.

    `model` is as the user gave it, and `based` has the options applied.
    """

    def __init__(
        self,
        model: Model,
        based: Model,
        inputs: Sequence[Input],
        pilot: Floats,
        options: Options,
        most_strategies: int,
    ) -> None:
        self.inputs, self._based = inputs, based
        draws = self._draws(_spread_out(pilot, inputs))
        self._comparison = Comparison(model, draws, options, most_strategies=most_strategies)
        self.basis = self._comparison.basis
        self.base = self.at(np.full((1, len(inputs)), np.nan))

    def at(self, points: Floats) -> Floats:
        """Return (cost or effect, strategy, point). In (point, input), NaN is the base value."""
        draws = self._draws(points)
        totals = self._comparison.evaluate(draws, label=lambda at: self._label(points[at]))
        return np.stack(totals).transpose(0, 2, 1)

    def along(self, grids: Sequence[Floats]) -> list[Line]:
        """Move each input over its own grid, while the others stay at their base values."""
        totals = self.at(one_at_a_time(grids))
        cuts = pairwise(np.cumsum([0, *map(len, grids)]))
        parts = (totals[..., start:stop] for start, stop in cuts)
        return list(map(Line, self.inputs, grids, parts))

    def _draws(self, points: Floats) -> dict[str, Floats]:
        uses = (use_of(self._based, one.name) for one in self.inputs)
        settings = dict(zip(uses, points.T, strict=True))
        return with_complements(self._based, wholes(self._based, settings))

    def _label(self, point: Floats) -> str:
        pairs = zip(self.inputs, point, strict=True)
        moves = [f"{stated({i.name: v})} (of {i.span})" for i, v in pairs if not np.isnan(v)]
        return f"with {' and '.join(moves) or 'the base values'}"


def one_at_a_time(grids: Sequence[Floats]) -> Floats:
    """Return the points, as (point, input), that move one input each."""
    owners = np.repeat(np.arange(len(grids)), [len(grid) for grid in grids])
    points = np.full((len(owners), len(grids)), np.nan)
    points[np.arange(len(owners)), owners] = np.concatenate(grids)
    return points


def _spread_out(points: Floats, inputs: Sequence[Input]) -> Floats:
    """Put first the points that lie farthest apart, as strategies are chosen by the first few."""
    bases, widths = np.transpose([(one.base, one.high - one.low or 1.0) for one in inputs])
    places = np.nan_to_num((points - bases) / widths)
    distances, first = np.linalg.norm(places, axis=1), []
    for _ in range(PILOT_DRAWS):
        first.append(at := int(distances.argmax()))
        distances = np.minimum(distances, np.linalg.norm(places - places[at], axis=1))
    return points[list(dict.fromkeys([*first, *range(len(points))]))]
