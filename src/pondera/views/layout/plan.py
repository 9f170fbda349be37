"""A finished layout, and the geometry of its curves."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from math import sqrt
from typing import NamedTuple, Self, TypeAlias

Point: TypeAlias = complex  # x + yj in pixels, y downwards
Curve: TypeAlias = tuple[Point, ...]  # the two to four control points of a Bezier curve
Pair: TypeAlias = tuple[int, int]  # a link's source and target

_PART_GAP = 36.0
_PAGE_WIDTH = 720.0


class Size(NamedTuple):
    width: float
    height: float

    @property
    def half(self) -> Point:
        return complex(self.width, self.height) / 2


class Layout(NamedTuple):
    """Each node's centre, and each link's curves from inside its source to inside its target."""

    centres: dict[int, Point]
    routes: dict[Pair, list[Curve]]

    def mapped(self, move: Callable[[Point], Point]) -> Self:
        return type(self)(
            {node: move(centre) for node, centre in self.centres.items()},
            {link: [tuple(map(move, c)) for c in route] for link, route in self.routes.items()},
        )

    def shifted(self, by: Point) -> Self:
        return self.mapped(lambda point: point + by)

    def bounds(self, sizes: Sequence[Size]) -> tuple[Point, Point]:
        """Return the top left and the bottom right corner."""
        points = [c + side * sizes[n].half for n, c in self.centres.items() for side in (-1, 1)]
        for route in self.routes.values():
            points += [point_on(curve, t) for curve in route for t in _extremes(curve)]
        xs, ys = [p.real for p in points] or [0.0], [p.imag for p in points] or [0.0]
        return complex(min(xs), min(ys)), complex(max(xs), max(ys))


def split(curve: Curve, t: float) -> tuple[Curve, Curve]:
    """Cut a curve in two at the share `t` of its way, by de Casteljau's construction.

    >>> split((0j, 4 + 8j), 0.25)
    ((0j, (1+2j)), ((1+2j), (4+8j)))
    """
    rows = [curve]
    while len(rows[-1]) > 1:
        rows.append(tuple(a + (b - a) * t for a, b in pairwise(rows[-1])))
    return tuple(row[0] for row in rows), tuple(row[-1] for row in reversed(rows))


def point_on(curve: Sequence[Point], t: float) -> Point:
    """Return the point at which `split` would cut, which takes far less work."""
    while len(curve) > 2:
        curve = [a + (b - a) * t for a, b in pairwise(curve)]
    return curve[0] + (curve[1] - curve[0]) * t


def packed(parts: Sequence[Layout], sizes: Sequence[Size]) -> Layout:
    """Set unconnected parts on shelves, the tallest first."""
    corners = [part.bounds(sizes) for part in parts]
    extents = [high - low + _PART_GAP * (1 + 1j) for low, high in corners]
    area = sum(extent.real * extent.imag for extent in extents)
    width = max(_PAGE_WIDTH, 1.3 * sqrt(area), *(extent.real for extent in extents))
    whole, x, top, bottom = Layout({}, {}), 0.0, 0.0, 0.0
    for at in sorted(range(len(parts)), key=lambda at: -extents[at].imag):
        if x + extents[at].real > width:
            x, top = 0.0, bottom
        part = parts[at].shifted(complex(x, top) - corners[at][0])
        whole.centres.update(part.centres)
        whole.routes.update(part.routes)
        x, bottom = x + extents[at].real, max(bottom, top + extents[at].imag)
    return whole


def _extremes(curve: Curve) -> tuple[float, ...]:
    # Only a bow, which has three points, reaches beyond its ends.
    return (0.2, 0.35, 0.5, 0.65, 0.8) if len(curve) == 3 else (1.0,)
