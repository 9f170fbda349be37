"""Which strategies are worth considering, from their costs and effects alone."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple

import numpy as np

from pondera.base.arrays import Floats
from pondera.decisions.objective import TIE, Objective

Status = Literal["frontier", "dominated", "extendedly dominated", "equivalent"]
_Point = tuple[float, float]  # cost, effect


class Standing(NamedTuple):
    """`versus` is the cheaper neighbour on the frontier, or else what dominates or equals it."""

    status: Status
    icer: float | None = None
    versus: int | None = None


def ranked(cost: Sequence[float] | Floats, effect: Sequence[float] | Floats) -> list[Standing]:
    """Return each strategy's standing. Of equal ones, the first stands for the others.

    >>> [(s.status, s.icer) for s in ranked([0, 100, 300, 400], [1, 1.5, 1.6, 2])]
    [('frontier', None), ('frontier', 200.0), ('extendedly dominated', None), ('frontier', 600.0)]
    """
    points = [(float(c), float(e)) for c, e in zip(cost, effect, strict=True)]
    best = frontier(points)
    standings = {best[0]: Standing("frontier")} if best else {}
    for before, at in pairwise(best):
        standings[at] = Standing("frontier", icer(points[before], points[at]), before)
    return [standings.get(at) or _beaten(at, points, best) for at in range(len(points))]


def frontier(points: Sequence[_Point]) -> list[int]:
    """Return the points that are best over some range of prices, from the cheapest up."""
    kept: list[int] = []
    for at in sorted(range(len(points)), key=lambda at: (points[at][0], -points[at][1])):
        point = points[at]
        if kept and not _exceeds(point[1], points[kept[-1]][1]):
            continue
        if kept and not _exceeds(point[0], points[kept[-1]][0]):
            kept.pop()
        while len(kept) > 1 and not _ever_beats(points[kept[-1]], points[kept[-2]], point):
            kept.pop()
        kept.append(at)
    # Rounding must not decide which of several equal ones is named.
    return [next(at for at, p in enumerate(points) if _equal(p, points[k])) for k in kept]


def icer(cheaper: _Point, dearer: _Point) -> float:
    return (dearer[0] - cheaper[0]) / (dearer[1] - cheaper[1])


def _beaten(at: int, points: Sequence[_Point], best: list[int]) -> Standing:
    cost, effect = point = points[at]
    for other in best:
        if _equal(point, points[other]):
            return Standing("equivalent", versus=other)
    for other in (*best, *range(len(points))):
        is_no_worse = not _exceeds(points[other][0], cost) and not _exceeds(
            effect, points[other][1]
        )
        if is_no_worse and not _equal(point, points[other]):
            return Standing("dominated", versus=other)
    return Standing("extendedly dominated")


def _equal(one: _Point, other: _Point) -> bool:
    return not any(_exceeds(a, b) or _exceeds(b, a) for a, b in zip(one, other, strict=True))


def _exceeds(value: float, other: float) -> bool:
    return value - other > TIE * (abs(value) + abs(other))


def _ever_beats(middle: _Point, first: _Point, last: _Point) -> bool:
    """Say whether a point is better than its neighbours at the price where they are equal."""
    return not Objective(icer(first, last)).ties(np.array([middle, last]).T)[1]
