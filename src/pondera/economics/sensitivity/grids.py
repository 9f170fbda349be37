"""One-way and two-way analyses: every strategy on a grid of parameter values."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, replace
from itertools import product
from typing import Any, Unpack

import numpy as np

from pondera.base import memory, text
from pondera.base.arrays import Floats, Ints
from pondera.base.errors import PonderaError, listing
from pondera.decisions.objective import Objective
from pondera.decisions.options import Options, configured
from pondera.economics.basis import MOST_STRATEGIES
from pondera.economics.sensitivity.analysis import Analysis
from pondera.economics.sensitivity.inputs import Ends, Input, by_input, numbers, one_input, use_of
from pondera.economics.sensitivity.measure import price_of
from pondera.economics.sensitivity.sweep import Sweep
from pondera.model import Model
from pondera.model.names import whole_number

_MOST_ROWS, _MOST_COLUMNS = 250, 41


def one_way(
    model: Model,
    parameter: str,
    values: Iterable[float] | None = None,
    *,
    wtp: float | None = None,
    between: Ends | None = None,
    spread: float | None = None,
    points: int = 11,
    most_strategies: int = MOST_STRATEGIES,
    **options: Unpack[Options],
) -> "OneWay":
    """Return every strategy's cost and effect along a parameter, and with `wtp` the best one.

    The parameter takes `values`, or else `points` even steps over the range `between`, which by
    default is found as in `tornado`.
    """
    based = configured(model, options)
    one, grid = _axis(based, parameter, values, between, spread, points)
    sweep = Sweep(model, based, [one], grid[:, None], options, most_strategies)
    price = price_of(sweep.basis, wtp, is_needed=False)
    cost, effect = sweep.at(grid[:, None]).transpose(0, 2, 1)
    return OneWay(sweep.basis, None if wtp is None else price, [one], [grid], cost, effect)


def two_way(
    model: Model,
    first: str,
    second: str,
    *,
    wtp: float | None = None,
    values: Mapping[str, Iterable[float]] | None = None,
    ranges: Mapping[str, Ends] | None = None,
    spread: float | None = None,
    points: int = 11,
    most_strategies: int = MOST_STRATEGIES,
    **options: Unpack[Options],
) -> "TwoWay":
    """Return the best strategy, and all net benefits, at each pair of values of two parameters.

    Each takes its own `values`, or else `points` even steps over its range, as in `one_way`.
    """
    based = configured(model, options)
    names = [str(use_of(based, name)) for name in (first, second)]
    listed, ends = by_input(based, values, "values"), by_input(based, ranges, "ranges")
    if len({*names}) != 2 or {*names, *listed, *ends} != {*names}:
        named = listing(dict.fromkeys([*names, *listed, *ends]))
        raise PonderaError(f"a two-way analysis varies two parameters, and was given {named}.")
    axes = [_axis(based, n, listed.get(n), ends.get(n), spread, points) for n in names]
    inputs, grids = [one for one, _ in axes], [grid for _, grid in axes]
    pairs = _points(grids)
    sweep = Sweep(model, based, inputs, pairs, options, most_strategies)
    price = price_of(sweep.basis, wtp, is_needed=True)
    cost, effect = sweep.at(pairs).transpose(0, 2, 1).reshape(2, *map(len, grids), -1)
    return TwoWay(sweep.basis, None if wtp is None else price, inputs, grids, cost, effect)


@dataclass(frozen=True, repr=False, eq=False)
class Grid(Analysis):
    """`cost` and `effect` have an axis for each of the `inputs`, and last one for the strategy.

    In a model without criteria, the effect and the net benefit are both the utility.
    """

    inputs: Sequence[Input]
    axes: Sequence[Floats]  # the values of each input
    cost: Floats
    effect: Floats

    @property
    def is_ranked(self) -> bool:
        """Whether there is a `net_benefit` and a `best`, which a priced model owes to `wtp`."""
        return self.wtp is not None or not self.basis.is_priced

    @property
    def net_benefit(self) -> Floats:
        return self.basis.price(self.wtp) * self.effect - self.cost

    @property
    def best(self) -> Ints:
        """The position of the best strategy at each point. A tie goes to the cheaper one."""
        totals = np.moveaxis(np.stack([self.cost, self.effect]), -1, 1)
        return Objective(self.basis.price(self.wtp)).choose(totals)

    def to_columns(self) -> dict[str, list[Any]]:
        names = list(self.basis.names)
        own: dict[str, list[Any]] = {"strategy": names * self.cost[..., 0].size}
        own |= {heading: values.ravel().tolist() for heading, values in self._figures().items()}
        if self.is_ranked:
            own["best"] = (self.best[..., None] == np.arange(len(names))).ravel().tolist()
        points = np.repeat(_points(self.axes), len(names), axis=0).T.tolist()
        taken = [one.name for one in self.inputs]
        renamed = {text.unused(heading, taken): column for heading, column in own.items()}
        return dict(zip(taken, points, strict=True)) | renamed

    def _figures(self) -> dict[str, Floats]:
        if not self.basis.is_priced:
            return {"utility": self.effect}
        benefit = {"net_benefit": self.net_benefit} if self.is_ranked else {}
        return {"cost": self.cost, "effect": self.effect, **benefit}

    def _data(self) -> dict[str, Any]:
        axes = zip(self.inputs, self.axes, strict=True)
        return {
            "parameters": [{**asdict(one), "values": axis.tolist()} for one, axis in axes],
            **{heading: values.tolist() for heading, values in self._figures().items()},
            "best": np.array(self.basis.names)[self.best].tolist() if self.is_ranked else None,
        }


class OneWay(Grid):
    """Its arrays are (point, strategy), at the `values` of one `input`."""

    @property
    def input(self) -> Input:
        return self.inputs[0]

    @property
    def values(self) -> Floats:
        return self.axes[0]

    @property
    def title(self) -> str:
        return f"Strategies along {self.input.name} (base value {text.amount(self.input.base)})"

    def legend(self) -> list[str]:
        return self.basis.legend()

    def _body(self) -> list[str]:
        figures, names = self._figures(), self.basis.names
        best = self.best if self.is_ranked else np.full(len(self.values), -1)
        rows = [[self.input.name, "strategy", *(h.replace("_", " ") for h in figures), ""]]
        shown_points = min(len(best), max(1, _MOST_ROWS // len(names)))
        for point, at in product(range(shown_points), range(len(names))):
            value = "" if at else text.amount(self.values[point])
            shown = (text.amount(values[point, at]) for values in figures.values())
            rows.append([value, names[at], *shown, "best" if best[point] == at else ""])
        table = text.columns(rows, "><" + ">" * len(figures) + "<")
        return [table, text.omitted(self.cost.size + 1 - len(rows)).lstrip()]


class TwoWay(Grid):
    """Its arrays are (value of the first input, value of the second, strategy)."""

    @property
    def title(self) -> str:
        return "Best strategy by {} (rows) and {} (columns)".format(*(i.name for i in self.inputs))

    def legend(self) -> list[str]:
        return self.basis.legend(np.unique(self.best).tolist())

    def _body(self) -> list[str]:
        best, (down, across) = self.best, self.axes
        marks = {int(at): _letters(rank) for rank, at in enumerate(np.unique(best))}
        columns = _thinned(len(across), _MOST_COLUMNS)
        rows = [["", *(f"{across[j]:.4g}" for j in columns)]]
        for i in _thinned(len(down), _MOST_COLUMNS):
            rows.append([f"{down[i]:.4g}", *(marks[best[i, j]] for j in columns)])
        key = [[f"{mark} stands for", self.basis.names[at]] for at, mark in marks.items()]
        is_thinned = max(best.shape) > _MOST_COLUMNS
        remark = f"Only some of the {len(down)} by {len(across)} points are shown." * is_thinned
        return [text.columns(rows, ">" * len(rows[0])), text.columns(key, "<<"), remark]


def _axis(
    model: Model,
    name: str,
    values: Iterable[float] | None,
    between: Ends | None,
    spread: float | None,
    points: int,
) -> tuple[Input, Floats]:
    if values is None:
        one, count = one_input(model, name, between, spread), whole_number(points, "'points'", 2)
        _require_room(count)
        return one, one.grid(count)
    listed = numbers(values, f"the values of {name!r}")
    if between is not None or not listed:
        raise PonderaError(f"give either some values of {name!r}, or its range.")
    any_range = one_input(model, name, (0, 1), None)  # as a list, one value will do
    return replace(any_range, low=min(listed), high=max(listed)), np.array(listed)


def _points(axes: Sequence[Floats]) -> Floats:
    _require_room(np.prod([len(axis) for axis in axes], dtype=float))
    return np.stack(np.meshgrid(*axes, indexing="ij"), axis=-1).reshape(-1, len(axes))


def _require_room(points: float) -> None:
    memory.require(128 * points, f"a grid of {points:,.0f} points", "Ask for fewer.")


def _thinned(count: int, most: int) -> list[int]:
    return [round(at) for at in np.linspace(0, count - 1, min(count, most))]


def _letters(rank: int) -> str:
    return (_letters(rank // 26 - 1) if rank >= 26 else "") + chr(ord("A") + rank % 26)
