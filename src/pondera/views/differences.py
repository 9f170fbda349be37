"""A picture of two networks in one graph, which shows where their links differ."""

from dataclasses import replace

from pondera.learning.comparison import Comparison, Pair
from pondera.model import Node
from pondera.model.graph import reachable
from pondera.views.arrows import arrow, headless
from pondera.views.cards import Card
from pondera.views.frame import SAMPLE, Drawing, Frame
from pondera.views.layout import Curve, Layout
from pondera.views.links import link_group, route_of
from pondera.views.network import Arrangement, graph_drawing
from pondera.views.shapes import placed, tooltip
from pondera.views.style import Theme

_LOOKS = {  # by verdict: the style, and the words in the key
    "same": ("same", "in both"),
    "only in the first": ("first", "only in the first"),
    "only in the second": ("second", "only in the second"),
    "other direction": ("turned", "other direction in the second"),
}


def comparison_drawing(comparison: Comparison, arrangement: Arrangement, theme: Theme) -> Drawing:
    cards = [Card(node) for node in _united(comparison)]
    pairs = {frozenset((pair.one, pair.other)): pair for pair in comparison.pairs}

    def link_svg(layout: Layout, link: tuple[int, int]) -> str:
        start, end = (cards[at].node.name for at in link)
        pair = pairs[frozenset((start, end))]  # written so that its first arrow points forwards
        route = route_of(cards, layout, link if start == pair.one else link[::-1])
        shapes = tooltip("First: {}. Second: {}.".format(*pair.spelt_out()))
        shapes += headless(route) if _is_headless(pair) else arrow(route)
        return link_group(["link", _LOOKS[pair.verdict][0]], pair.one, pair.other, shapes)

    frame = Frame("Comparison of two networks", 0j, [comparison.headline], _key(comparison))
    return graph_drawing(cards, link_svg, frame, arrangement, theme)


def _is_headless(pair: Pair) -> bool:
    return (pair.first or pair.second) == "-"


def _united(comparison: Comparison) -> list[Node]:
    """Return nodes with the links of both. Layers allow no cycle, so one that closes any turns."""
    first, second = comparison.first, comparison.second
    parents = {node.name: list(node.parents) for node in first}
    for link in second.links:
        source, target = link.source, link.target
        if source in parents[target] or target in parents[source]:
            continue
        if target in reachable([source], parents.__getitem__):
            source, target = target, source
        parents[target].append(source)
    places = first if any(node.position for node in first) else second
    bare = (Node(node.name, node.role, node.domain, tuple(parents[node.name])) for node in first)
    return [replace(node, position=places[node.name].position) for node in bare]


def _key(comparison: Comparison) -> dict[str, str]:
    line: list[Curve] = [(0j, complex(SAMPLE))]
    verdicts = {pair.verdict for pair in comparison.pairs}
    key = {
        words: placed(arrow(line), 0j, f"pd-{style}")
        for verdict, (style, words) in _LOOKS.items()
        if verdict in verdicts
    }
    if any(_is_headless(pair) for pair in comparison.pairs):
        key["direction not determined"] = headless(line)
    return key
