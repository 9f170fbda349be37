"""A state diagram: states round a circle, and an arrow for each move that someone makes."""

from cmath import exp, pi
from collections.abc import Iterator
from math import copysign, sin

from pondera.base.errors import TooLarge
from pondera.base.text import probability
from pondera.economics.transitions import Transitions
from pondera.views.arrows import along, arrow, visible
from pondera.views.frame import Drawing, Frame
from pondera.views.layout import Curve, Point, Size
from pondera.views.lettering import plain, told_apart, width
from pondera.views.shapes import placed, rect, text, tooltip
from pondera.views.style import SMALL_SIZE, TITLE_SIZE, Theme

MOST_STATES, MOST_LEGIBLE = 30, 12  # the second, in a panel or on paper
_HEIGHT, _LONGEST_NAME, _GAP, _LOOP, _BOW = 36.0, 170.0, 110.0, 52.0, 30.0
_ROOM_FOR_LABEL = 16.0
# Of the way along an arrow, best first: off the middle, where the long arrows cross.
_LABEL_PLACES = (0.33, 0.45, 0.22, 0.57, 0.68, 0.12, 0.78)


def state_drawing(found: Transitions, theme: Theme = "auto") -> Drawing:
    if (count := len(found.states)) > MOST_STATES:
        raise TooLarge(f"a state diagram holds {MOST_STATES} states, not {count}. Use the table.")
    names = told_apart([*map(plain, found.states)], _LONGEST_NAME, TITLE_SIZE)
    size = Size(max(36.0, *(width(name, TITLE_SIZE, bold=True) for name in names)) + 28, _HEIGHT)
    frame, centres, outward = _laid_out(found, size)
    matrix, moves = found.matrix, [*zip(*found.flows.nonzero(), strict=True)]
    routes = [_route(centres[a], centres[b], outward[a], size) for a, b in moves]
    parts = [f'<g class="pd-link">{arrow(route)}</g>' for route in routes]
    parts += _labels(routes, [matrix[move] for move in moves])
    parts += [_state(*one, size) for one in zip(names, found.states, centres, strict=True)]
    return frame.filled(parts, theme, dict(zip(found.states, centres, strict=True)))


def _laid_out(found: Transitions, size: Size) -> tuple[Frame, list[Point], list[Point]]:
    """Return the frame, each state's centre, and the side on which its loop lies."""
    count = len(found.states)
    radius = (size.width + _GAP) / (2 * sin(pi / max(count, 2)))
    ways = [-exp(1j * pi * (2 * at + (count > 2)) / count) for at in range(count)]
    xs, ys = [radius * way.real for way in ways], [radius * way.imag for way in ways]
    sides = [_side(way, count) for way in ways]
    sideways = (_LOOP + _ROOM_FOR_LABEL) * any(side.real for side in sides)
    margin = complex(size.width / 2 + max(10, sideways), size.height / 2 + _LOOP)
    low, high = complex(min(xs), min(ys)) - margin, complex(max(xs), max(ys)) + margin
    empty = [f"States with no arrow out are empty in cycle {found.cycle - 1}."]
    frame = Frame(found.title, high - low, [found.title, *empty * (not found.is_full)])
    centres = [radius * way - low + frame.corner for way in ways]
    return frame, centres, sides


def _side(way: Point, count: int) -> Point:
    """Return the side of a state that faces away from its neighbours."""
    if count > 4 and abs(way.real) > abs(way.imag):
        return copysign(1, way.real)
    return 1j if way.imag > 1e-9 else -1j


def _route(start: Point, end: Point, outward: Point, size: Size) -> list[Curve]:
    def covers(offset: Point) -> bool:
        return abs(offset.real) < size.width / 2 and abs(offset.imag) < size.height / 2

    if start == end:
        edge = start + outward * (size.width if outward.real else size.height) / 2
        top, across = edge + outward * _LOOP, 1j if outward.real else 1
        return [(edge - 12 * across, top - 42 * across, top + 42 * across, edge + 12 * across)]
    # Each arrow bows to its own side, so that the two of a pair lie apart.
    bend = (start + end) / 2 - 1j * _BOW * (end - start) / abs(end - start)
    return visible([(start, bend, end)], lambda p: covers(p - start), lambda p: covers(p - end))


def _labels(routes: list[list[Curve]], chances: list[float]) -> Iterator[str]:
    """Put each probability on its arrow, where it covers the fewest of those before it."""

    def clashes(at: Point) -> int:
        near = ((at - other, (size.width + wide) / 2) for other, wide in taken)
        return sum(abs(gap.real) < room and abs(gap.imag) < size.height for gap, room in near)

    taken: list[tuple[Point, float]] = []
    for route, chance in zip(routes, chances, strict=True):
        words = probability(chance)
        size = Size(width(words, SMALL_SIZE) + 6, 15)
        shares = (0.75,) if len(route[0]) == 4 else _LABEL_PLACES  # a loop has four control points
        at = min((along(route, share)[0] for share in shares), key=clashes)
        taken.append((at, size.width))
        paper = rect("pd-paper", at - complex(*size) / 2, size, 4)
        yield paper + text(words, at + 4j, "pd-number", "middle")


def _state(name: str, in_full: str, centre: Point, size: Size) -> str:
    shape = rect("pd-shape", -complex(*size) / 2, size, size.height / 2)
    words = text(name, 4.5j, "pd-title", "middle")
    return placed(tooltip(in_full) + shape + words, centre, "pd-chance")
