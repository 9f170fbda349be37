"""Finding where the best strategy changes, and where an outcome turns, by batched refinement.

Each round cuts up every cell of the grid that holds a change, or that lies beside a hollow which
could be deep enough to matter. All cells of all inputs are evaluated in one batch.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from pondera.base.arrays import Bools, Floats
from pondera.base.errors import PonderaError
from pondera.decisions.objective import TIE, Objective
from pondera.economics.sensitivity.inputs import Input
from pondera.economics.sensitivity.sweep import Line, Sweep

_CUTS = 15  # shared among an input's cells: fewer in each take less work, but more rounds
_PRECISION = 1e-10  # relative
_MOST_CELLS = 6_000  # of one input in one round


@dataclass(frozen=True)
class Change:
    """A value of an input, and the strategies that are best just `below` and just `above` it."""

    value: float
    below: str
    above: str


def first_grid(one: Input, points: int) -> Floats:
    """Add a point just inside each end, without which a turn in an outer cell would not show."""
    inset = 1e-4 * (one.high - one.low) / points
    return np.union1d(one.grid_with_base(points), [one.low + inset, one.high - inset])


def refined(sweep: Sweep, lines: Sequence[Line], doubtful: Callable[[Line], Bools]) -> list[Line]:
    """Add points until no cell that is `doubtful` is wide enough to be cut."""
    lines = list(lines)
    while any(map(len, grids := [_cuts(line, doubtful(line)) for line in lines])):
        lines = list(map(Line.merged, lines, sweep.along(grids)))
    return lines


def _cuts(line: Line, cells: Bools) -> Floats:
    values, widths = line.values, np.diff(line.values)
    floor = 1e-7 * (values[-1] - values[0])  # or a change at 0 would be chased for ever
    cells = cells & (widths > _PRECISION * np.maximum(abs(values[1:]), floor))
    if (count := int(cells.sum())) > _MOST_CELLS:
        raise PonderaError(
            f"the result turns too often along {line.input.name!r} to be followed. "
            "Narrow its range, or look at it in a one-way analysis."
        )
    shares = np.linspace(0, 1, 2 + max(2, _CUTS // max(count, 1)))[1:-1]
    return np.ravel(values[:-1][cells, None] + widths[cells, None] * shares)


def hollows(values: Floats, curves: Floats, noise: Floats, depth: Floats) -> Bools:
    """Return the cells where a curve may sink by more than `depth` below one of its low points.

    The last three are (curve, point). A convex curve stays above the line that continues it from
    the cell on the other side of the point.
    """
    widths, noise, depth = np.diff(values), noise[:, 1:-1], depth[:, 1:-1]
    with np.errstate(invalid="ignore"):  # a ratio may be infinite
        left, right = curves[:, :-2] - curves[:, 1:-1], curves[:, 2:] - curves[:, 1:-1]
    is_low = (left >= -noise) & (right >= -noise) & np.isfinite(left) & np.isfinite(right)
    cells = np.zeros(len(widths), dtype=bool)
    cells[1:] |= (is_low & (left > noise) & (left * widths[1:] / widths[:-1] > depth)).any(axis=0)
    cells[:-1] |= (is_low & (right > noise) & (right * widths[:-1] / widths[1:] > depth)).any(0)
    return cells


class Contest:
    """Which strategy is best along a line. One that only ties does not take the lead."""

    def __init__(self, line: Line, price: float) -> None:
        self._line, self._objective = line, Objective(price)
        self._benefit = self._objective.net(line.totals)
        self._reigns = list(self._found_reigns())

    @property
    def first(self) -> int:
        """The strategy that is best at the low end."""
        return self._reigns[0][1]

    def doubtful(self) -> Bools:
        """Return the cells that hold a change, or in which a strategy might lead unseen."""
        cost, effect = abs(self._line.totals)
        gaps = self._benefit.max(axis=0) - self._benefit
        noise = 2 * TIE * self._objective.net(np.stack([-cost, effect]))
        cells = hollows(self._line.values, gaps, noise, np.where(gaps > noise, gaps, np.inf))
        for before, after in pairwise(self._reigns):
            cells[[after[0] - 1, self._crossing(before, after)[0]]] = True
        return cells

    def changes(self, names: Sequence[str]) -> list[Change]:
        return [
            Change(self._crossing(before, after)[1], names[before[1]], names[after[1]])
            for before, after in pairwise(self._reigns)
        ]

    def _found_reigns(self) -> Iterator[tuple[int, int]]:
        """Yield the first point and the strategy of each longest stretch that one leads."""
        totals, start = self._line.totals, 0
        ties = self._objective.ties(totals)
        while start < ties.shape[1]:
            lengths = np.logical_and.accumulate(ties[:, start:], axis=1).sum(axis=1)
            middle = totals[..., start + lengths.max() // 2]
            yield start, int(self._objective.choose(middle, lengths == lengths.max()))
            start += int(lengths.max())

    def _crossing(self, before: tuple[int, int], after: tuple[int, int]) -> tuple[int, float]:
        """Return the cell and the value at which two net benefits are equal, and not just tied."""
        (start, old), (stop, new) = before, after
        lead = self._benefit[new] - self._benefit[old]
        cell = start + int(np.flatnonzero(lead[start:stop] <= 0).max(initial=0))
        ends = slice(cell, cell + 2)
        return cell, float(np.interp(0, lead[ends], self._line.values[ends]))
