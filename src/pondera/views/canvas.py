"""A network in its model's own coordinates, as parts that a page can replace one by one."""

import json
from collections.abc import Iterable

from pondera.model import Model
from pondera.views.arrows import visible
from pondera.views.cards import Card
from pondera.views.drawing import draw
from pondera.views.layout import Point, Size
from pondera.views.layout.stored import exactly_at, least_stretch
from pondera.views.network import Arrangement, link_svg, links_of, room_for
from pondera.views.scene import Scene
from pondera.views.shapes import path, points, rect

Stretch = tuple[float, float]  # of the positions, across and down

_ROOM_FOR_A_MARK = 18.0


def arrange(model: Model, layout: Arrangement) -> None:
    """Store in each node the position at which `draw` would put it."""
    for name, position in draw(model, layout=layout).positions.items():
        model.describe(name, position=position)


def place_all(model: Model) -> None:
    """Give every node a position, unless all have one."""
    if any(node.position is None for node in model):
        arrange(model, "stored")


def stretch_for(scene: Scene) -> Stretch:
    """Return how far to spread the nodes, so that their bars and later findings have room."""
    sizes = [Size(width, height + _ROOM_FOR_A_MARK) for width, height in room_for(scene.cards)]
    return least_stretch(_centres(scene, (1.0, 1.0)), sizes)


def parts_of(
    scene: Scene, stretch: Stretch, undirected: Iterable[tuple[str, str]] = ()
) -> dict[str, str]:
    """Return the SVG of each node and link. A key is the JSON list of its one or two names."""
    cards, centres = scene.cards, _centres(scene, stretch)
    layout = exactly_at([card.size for card in cards], links_of(cards), centres)
    parts = {_key(card.node.name): card.svg(centres[at]) for at, card in enumerate(cards)}
    for link in layout.routes:
        parts[_key(*(cards[end].node.name for end in link))] = link_svg(scene, layout, link)
    ends = {card.node.name: (card, centres[at]) for at, card in enumerate(cards)}
    return parts | {_key(one, other): _line(*ends[one], *ends[other]) for one, other in undirected}


def _line(one: Card, start: Point, other: Card, end: Point) -> str:
    """Return a link that has no direction, and so no head."""
    [seen] = visible([(start, end)], lambda p: one.holds(p - start), lambda p: other.holds(p - end))
    return f'<g class="pd-link pd-undirected">{path("pd-line", f"M{points(*seen)}")}</g>'


def swatch(case: int) -> str:
    """Return a piece of bar in the colour of one of the cases that are side by side."""
    bar = rect("pd-bar", 0j, Size(20, 8), 2)
    return f'<svg class="pd-auto" width="20" height="8"><g class="pd-case-{case}">{bar}</g></svg>'


def _centres(scene: Scene, stretch: Stretch) -> dict[int, Point]:
    positions = (card.node.position or (0.0, 0.0) for card in scene.cards)
    return {at: complex(x * stretch[0], y * stretch[1]) for at, (x, y) in enumerate(positions)}


def _key(*names: str) -> str:
    return json.dumps(names)
