"""One link of a network: its line, and the signs and arcs that are drawn on it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from pondera.model import Kind, Node, Role
from pondera.views import asymmetry, markings, statements
from pondera.views.arrows import along, arrow, headless, visible
from pondera.views.cards import Card
from pondera.views.layout import Curve, Layout, Pair, Point
from pondera.views.lettering import markup
from pondera.views.markings import Stroke, badge
from pondera.views.scene import Scene
from pondera.views.shapes import tooltip


def link_svg(scene: Scene, layout: Layout, link: Pair) -> str:
    source, target = (scene.cards[end] for end in link)
    ends, route = (source.node.name, target.node.name), route_of(scene.cards, layout, link)
    is_undirected = source.node.name in target.node.neighbours
    ways = [ends, ends[::-1]] if is_undirected else [ends]
    strokes = [scene.strokes[way] for way in ways if way in scene.strokes]
    stroke = markings.merged(strokes)
    stroke = stroke._replace(is_dim=stroke.is_dim or source.is_dim or target.is_dim)
    effects = asymmetry.effects_of(target.node.link_from(source.node.name))
    shapes = (headless if is_undirected else arrow)(route, stroke.width)
    shapes += _signs(route, effects, stroke, source.node, target.node)
    shapes += "".join(_synergies(scene.cards, layout, link))
    words = f"{asymmetry.in_words(source.node, target.node)} {stroke.words}".strip()
    informs = target.node.role is Role.DECISION and scene.model.kind is not Kind.DAN
    kinds = ["neighbours"] if is_undirected else ["informs"] * informs + ["cut"] * target.is_cut_off
    return link_group(["link", *effects, *kinds, *stroke.kinds], *ends, tooltip(words) + shapes)


def route_of(cards: Sequence[Card], layout: Layout, link: Pair) -> list[Curve]:
    """Return the part of a link that lies between its cards, whichever way it was laid out."""
    if link not in layout.routes:
        return [curve[::-1] for curve in reversed(route_of(cards, layout, link[::-1]))]
    source, target = (cards[end] for end in link)
    start, end = (layout.centres[end] for end in link)
    return visible(
        layout.routes[link], lambda p: source.holds(p - start), lambda p: target.holds(p - end)
    )


def link_group(kinds: Sequence[str], source: str, target: str, shapes: str) -> str:
    ends = f'data-source="{markup(source)}" data-target="{markup(target)}"'
    return f'<g class="{" ".join(f"pd-{kind}" for kind in kinds)}" {ends}>{shapes}</g>'


def _signs(
    route: list[Curve], effects: list[str], stroke: Stroke, source: Node, target: Node
) -> str:
    """Return all that is written on a link, evenly spread along it."""
    marks: list[Callable[[Point, Point], str]] = []
    for one, other in (source, target), (target, source):
        if sign := other.sign_from(one.name):
            marks.append(partial(statements.stated_sign, sign, one, other))
    if effects:
        marks.append(partial(asymmetry.signs, effects))
    if stroke.sign:
        marks.append(lambda at, _: badge(stroke.sign, at))
    room = 0.7 if statements.synergies_of(target) or statements.synergies_of(source) else 1.0
    shares = (room * (at + 0.5) / len(marks) for at in range(len(marks)))
    return "".join(mark(*along(route, share)) for mark, share in zip(marks, shares, strict=True))


def _synergies(cards: Sequence[Card], layout: Layout, link: Pair) -> Iterator[str]:
    """Yield the arcs that start on this link. Those of an undirected one may be for either end."""
    for start, end in link, link[::-1]:
        earlier: Counter[frozenset[str]] = Counter()
        for synergy in statements.synergies_of(cards[end].node):
            pair = frozenset(synergy.parents)
            if synergy.parents[0] == cards[start].node.name:
                ends = [at for at, card in enumerate(cards) if card.node.name in pair]
                routes = (route_of(cards, layout, (at, end)) for at in ends)
                yield statements.synergy_arc(synergy, earlier[pair], routes) if ends[1:] else ""
            earlier[pair] += 1
