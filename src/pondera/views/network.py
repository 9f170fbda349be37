"""A picture of a model's graph, alone or with a result written into its nodes."""

from collections.abc import Callable, Container, Mapping, Sequence
from functools import partial
from typing import Literal, TypeAlias

from pondera.views import asymmetry, markings, statements
from pondera.views.boxes import Box, cards_in, links_among, name_of, stored_centres, units_of
from pondera.views.cards import Card
from pondera.views.frame import Drawing, Frame
from pondera.views.layout import Layout, Pair, Point, Size, around_stored, layered
from pondera.views.layout.stored import exactly_at
from pondera.views.links import link_svg
from pondera.views.scene import Scene
from pondera.views.style import Theme

Arrangement: TypeAlias = Literal["stored", "auto", "down", "right"]

_SIGN_ROOM = 20.0  # keeps the ends of a link far enough apart for its signs


def network_drawing(
    scene: Scene, arrangement: Arrangement, theme: Theme, opened: Container[str] = ()
) -> Drawing:
    model, cards = scene.model, scene.cards
    key = asymmetry.key_to(link for node in model for link in node.conditions)
    key |= statements.key_to(model)
    key |= markings.key_to(scene.strokes.values(), (card.tint for card in cards if card.tint))
    frame = Frame(model.name or "Network", 0j, scene.captions, key)
    if model.instances:
        return _boxed_drawing(scene, units_of(model, cards, opened), frame, arrangement, theme)
    return graph_drawing(cards, partial(link_svg, scene), frame, arrangement, theme)


def _boxed_drawing(
    scene: Scene, units: Sequence[Card | Box], frame: Frame, way: Arrangement, theme: Theme
) -> Drawing:
    sizes, links, stored = [unit.size for unit in units], links_among(units), stored_centres(units)
    if way == "stored" and stored:
        outer = around_stored(sizes, links, stored)
    else:  # inputs are on the left of a box
        outer = layered(sizes, links, "down" if way == "down" else "right")
    scene, layout = unboxed(scene, units, outer.centres)
    corners = (
        *outer._replace(routes={}).bounds(sizes),
        *layout.bounds([c.size for c in scene.cards]),
    )
    low, high = Layout(dict(enumerate(corners)), {}).bounds([Size(0, 0)] * len(corners))
    frame = frame._replace(extent=high - low)
    outer, layout = (one.shifted(frame.corner - low) for one in (outer, layout))
    contents = [u.svg(outer.centres[at]) for at, u in enumerate(units) if isinstance(u, Box)]
    contents += [link_svg(scene, layout, link) for link in layout.routes]
    contents += [card.svg(layout.centres[at]) for at, card in enumerate(scene.cards)]
    return frame.filled(
        contents, theme, {name_of(u): outer.centres[at] for at, u in enumerate(units)}
    )


def unboxed(
    scene: Scene, units: Sequence[Card | Box], centres: Mapping[int, Point]
) -> tuple[Scene, Layout]:
    """Return the scene of the cards that are shown, and their places and links."""
    placed = [pair for at, unit in enumerate(units) for pair in cards_in(unit, centres[at])]
    cards, places = [card for card, _ in placed], dict(enumerate(at for _, at in placed))
    layout = exactly_at([card.size for card in cards], links_of(cards), places)
    return scene._replace(cards=cards), layout


def graph_drawing(
    cards: Sequence[Card],
    svg_of: Callable[[Layout, Pair], str],
    frame: Frame,
    arrangement: Arrangement,
    theme: Theme,
) -> Drawing:
    """Lay out the cards by their nodes' parents, and fit the frame to them."""
    layout = _arranged(cards, arrangement)
    low, high = layout.bounds([card.size for card in cards])
    frame = frame._replace(extent=high - low)
    layout = layout.shifted(frame.corner - low)
    contents = [svg_of(layout, link) for link in layout.routes]
    contents += [card.svg(layout.centres[at]) for at, card in enumerate(cards)]
    centres = {card.node.name: layout.centres[at] for at, card in enumerate(cards)}
    return frame.filled(contents, theme, centres)


def links_of(cards: Sequence[Card]) -> list[Pair]:
    number = {card.node.name: at for at, card in enumerate(cards)}
    arrows = [(number[p], at) for at, card in enumerate(cards) for p in card.node.parents]
    pairs = sorted((number[n], at) for at, card in enumerate(cards) for n in card.node.neighbours)
    return [*arrows, *(pair for pair in pairs if pair[0] < pair[1])]  # which makes no cycle


def room_for(cards: Sequence[Card]) -> list[Size]:
    signed = {end for c in cards for at in c.node.conditions for end in (at.source, at.target)}
    signed |= statements.signed_ends(card.node for card in cards)
    rooms = [_SIGN_ROOM * (card.node.name in signed) for card in cards]
    return [Size(c.size.width + r, c.size.height + r) for c, r in zip(cards, rooms, strict=True)]


def _arranged(cards: Sequence[Card], layout: Arrangement) -> Layout:
    links, sizes = links_of(cards), room_for(cards)
    if layout != "stored":
        return layered(sizes, links, layout)
    stored = {at: complex(*c.node.position) for at, c in enumerate(cards) if c.node.position}
    return around_stored(sizes, links, stored)
