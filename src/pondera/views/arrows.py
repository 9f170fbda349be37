"""A link's SVG: its route, cut where it leaves one shape and meets the other, and a head."""

from collections.abc import Callable

from pondera.views.layout import Curve, Point
from pondera.views.layout.plan import point_on, split
from pondera.views.shapes import circle, path, points

_HEAD_LENGTH, _HEAD_WIDTH, _CLEARANCE = 8.5, 4.0, 1.0
_HALVINGS = 14
_COMMANDS = {2: "L", 3: "Q", 4: "C"}

Covers = Callable[[Point], bool]


def visible(route: list[Curve], in_source: Covers, in_target: Covers) -> list[Curve]:
    route = [_outside(route[0], in_source), *route[1:]]
    return [*route[:-1], _outside(route[-1][::-1], in_target)[::-1]]


def arrow(route: list[Curve], width: float | None = None) -> str:
    """Return the line, its head, and a dot that tells its start from a node that it only passes.

    The head is a path, because a marker would need an id.
    """
    start, last, way = route[0][0], route[-1], _heading(route[-1])
    tip = last[-1] - _CLEARANCE * way
    growth = max(0.0, (width or 0.0) - 2)  # or a wide line would hide its head
    base, wing = tip - (_HEAD_LENGTH + growth) * way, (_HEAD_WIDTH + growth) * 1j * way
    head = path("pd-head", f"M{points(tip, base + wing, base - wing)}Z")
    return _line([*route[:-1], (*last[:-1], base)], width) + _dot(start) + head


def headless(route: list[Curve], width: float | None = None) -> str:
    """Return a link that has no direction, and so starts at both its ends."""
    return _line(route, width) + _dot(route[0][0]) + _dot(route[-1][-1])


def along(route: list[Curve], share: float) -> tuple[Point, Point]:
    """Return the point about a share of the way along the line, and its direction there."""
    lengths = [abs(curve[-1] - curve[0]) for curve in route]
    left, at = max(0.0, sum(lengths) - _HEAD_LENGTH) * share, 0
    while left > lengths[at]:
        left, at = left - lengths[at], at + 1
    before = split(route[at], left / (lengths[at] or 1))[0]
    return before[-1], _heading(before)


def _line(route: list[Curve], width: float | None) -> str:
    steps = "".join(_COMMANDS[len(curve)] + points(*curve[1:]) for curve in route)
    return path("pd-line", f"M{points(route[0][0])}{steps}", width)


def _dot(at: Point) -> str:
    return circle("pd-head", at, 2.6)


def _outside(curve: Curve, covers: Covers) -> Curve:
    """Return what is left of a curve once it is out of the shape in which it starts."""
    inside, outside = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (inside + outside) / 2
        if covers(point_on(curve, middle)):
            inside = middle
        else:
            outside = middle
    return split(curve, inside)[1]


def _heading(curve: Curve) -> Point:
    way = curve[-1] - curve[-2]
    return way / abs(way) if way else 1j
