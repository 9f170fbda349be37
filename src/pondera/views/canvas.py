"""A network in its model's own coordinates, as parts that a page can replace one by one."""

import json
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from pondera.model import Instance, Model, Node
from pondera.views.arrows import visible
from pondera.views.boxes import Box, cards_in, position_of, units_of
from pondera.views.cards import Card
from pondera.views.drawing import draw
from pondera.views.layout import Layout, Point, Size
from pondera.views.layout.stored import covering, least_stretch
from pondera.views.links import link_svg
from pondera.views.network import Arrangement, room_for, unboxed
from pondera.views.scene import Scene, scene_of
from pondera.views.shapes import path, points, rect

Stretch = tuple[float, float]  # of the positions, across and down

_ROOM_FOR_A_MARK = 18.0


class _Part(NamedTuple):
    key: str
    basis: object
    svg: str


def arrange(model: Model, layout: Arrangement) -> None:
    """Store in each node the position at which `draw` would put it."""
    for name, position in draw(model, layout=layout).positions.items():
        put(model, name, position)


def put(model: Model, name: str, position: tuple[float, float]) -> None:
    """Move a node, or an instance."""
    describe = model.describe_instance if name in model.instances else model.describe
    describe(name, position=position)


def place_all(model: Model) -> None:
    """Give every node a position, unless all have one."""
    things: list[Node | Instance] = [*model.own_nodes, *model.instances.values()]
    if any(thing.position is None for thing in things):
        arrange(model, "stored")


def uncover(model: Model) -> None:
    """Move things apart if an instance covers any. Other programs draw instances far smaller."""
    if model.instances:
        place_all(model)
        units = _folded(model)
        pairs = covering(_centres(units, (1.0, 1.0)), [unit.size for unit in units])
        if any(isinstance(units[at], Box) for pair in pairs for at in pair):
            arrange(model, "stored")


def height_of(model: Model) -> float:
    """Return how tall a model is on the canvas, with its instances folded."""
    units = _folded(model)
    low, high = Layout(_centres(units, (1.0, 1.0)), {}).bounds([unit.size for unit in units])
    return (high - low).imag


def _folded(model: Model) -> list[Card | Box]:
    return units_of(model, scene_of(model).cards, ())


def stretch_for(scene: Scene, opened: Container[str] = ()) -> Stretch:
    """Return how far to spread the nodes, so that their bars and later findings have room."""
    units = units_of(scene.model, scene.cards, opened)
    rooms = [unit.size for unit in units] if scene.model.instances else room_for(scene.cards)
    sizes = [Size(width, height + _ROOM_FOR_A_MARK) for width, height in rooms]
    return least_stretch(_centres(units, (1.0, 1.0)), sizes)


def owners_in(scene: Scene, opened: Container[str]) -> dict[str, str]:
    """Return the instance of each card that lies in a box."""
    boxes = (u for u in units_of(scene.model, scene.cards, opened) if isinstance(u, Box))
    return {card.node.name: box.name for box in boxes for card, _ in cards_in(box)}


class Painter:
    """Makes one picture after another, and draws again only the nodes and links that differ."""

    def __init__(self) -> None:
        self._cards: dict[str, Card] = {}
        self._drawn: dict[tuple[str, ...], _Part] = {}

    def parts_of(
        self,
        scene: Scene,
        stretch: Stretch,
        undirected: Iterable[tuple[str, str]] = (),
        opened: Container[str] = (),
    ) -> dict[str, str]:
        """Return the SVG of each box, node and link, by the JSON list of its one or two names."""
        # An equal card of the last picture has been measured already.
        known = self._cards
        cards = [old if (old := known.get(c.node.name)) == c else c for c in scene.cards]
        self._cards = {card.node.name: card for card in cards}
        units = units_of(scene.model, cards, opened)
        outer = _centres(units, stretch)
        scene, layout = unboxed(scene, units, outer)
        parts = {_key(u.name): u.svg(outer[at]) for at, u in enumerate(units) if isinstance(u, Box)}
        ends = {card.node.name: (card, layout.centres[at]) for at, card in enumerate(scene.cards)}
        before, self._drawn = self._drawn, {}
        for names, basis, svg in _pieces(scene, layout):
            part = before.get(names)
            if part is None or part.basis != basis:
                part = _Part(_key(*names), basis, svg())
            self._drawn[names], parts[part.key] = part, part.svg
        return parts | {_key(a, b): _line(*ends[a], *ends[b]) for a, b in undirected}


def _pieces(
    scene: Scene, layout: Layout
) -> Iterator[tuple[tuple[str, ...], object, Callable[[], str]]]:
    """Yield each node's and link's names, all that its SVG depends on, and how to make that."""
    cards, strokes = scene.cards, scene.strokes
    for at, centre in layout.centres.items():
        yield (cards[at].node.name,), (cards[at], centre), partial(cards[at].svg, centre)
    for link, route in layout.routes.items():
        source, target = cards[link[0]], cards[link[1]]
        names = source.node.name, target.node.name
        # The arc of a synergy also follows another link.
        others = object() if source.node.statements or target.node.statements else None
        look = strokes.get(names), strokes.get(names[::-1]), scene.model.kind
        yield names, (source, target, route, look, others), partial(link_svg, scene, layout, link)


def _line(one: Card, start: Point, other: Card, end: Point) -> str:
    """Return a link that has no direction, and so no head."""
    [seen] = visible([(start, end)], lambda p: one.holds(p - start), lambda p: other.holds(p - end))
    return f'<g class="pd-link pd-undirected">{path("pd-line", f"M{points(*seen)}")}</g>'


def swatch(case: int) -> str:
    """Return a piece of bar in the colour of one of the cases that are side by side."""
    bar = rect("pd-bar", 0j, Size(20, 8), 2)
    return f'<svg class="pd-auto" width="20" height="8"><g class="pd-case-{case}">{bar}</g></svg>'


def _centres(units: Sequence[Card | Box], stretch: Stretch) -> dict[int, Point]:
    positions = (position_of(unit) or (0.0, 0.0) for unit in units)
    return {at: complex(x * stretch[0], y * stretch[1]) for at, (x, y) in enumerate(positions)}


def _key(*names: str) -> str:
    return json.dumps(names)
