"""A link's SVG: its route, cut where it leaves one shape and meets the other, and a head."""

from collections.abc import Callable

from pondera.views.layout import Curve, Point
from pondera.views.layout.plan import split

_HEAD_LENGTH, _HEAD_WIDTH, _CLEARANCE = 8.5, 4.0, 1.0
_HALVINGS = 14
_COMMANDS = {2: "L", 3: "Q", 4: "C"}

Covers = Callable[[Point], bool]


def arrow(route: list[Curve], in_source: Covers, in_target: Covers) -> str:
    """Return the line, its head, and a dot that tells its start from a node that it only passes.

    The head is a path, because a marker would need an id.
    """
    route = [_outside(route[0], in_source), *route[1:]]
    last = _outside(route[-1][::-1], in_target)[::-1]
    start, way = route[0][0], _heading(last)
    tip = last[-1] - _CLEARANCE * way
    base, wing = tip - _HEAD_LENGTH * way, _HEAD_WIDTH * 1j * way
    route[-1] = (*last[:-1], base)
    line = "".join(_COMMANDS[len(curve)] + _points(*curve[1:]) for curve in route)
    return (
        f'<path class="pd-line" d="M{_points(start)}{line}"/>'
        f'<circle class="pd-head" cx="{start.real:.1f}" cy="{start.imag:.1f}" r="2.6"/>'
        f'<path class="pd-head" d="M{_points(tip, base + wing, base - wing)}Z"/>'
    )


def _outside(curve: Curve, covers: Covers) -> Curve:
    """Return what is left of a curve once it is out of the shape in which it starts."""
    inside, outside = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        if covers(split(curve, middle)[1][0]):
            inside = middle
        else:
            outside = middle
    return split(curve, inside)[1]


def _heading(curve: Curve) -> Point:
    way = curve[-1] - curve[-2]
    return way / abs(way) if way else 1j


def _points(*points: Point) -> str:
    return " ".join(f"{point.real:.1f} {point.imag:.1f}" for point in points)
