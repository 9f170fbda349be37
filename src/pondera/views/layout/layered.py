"""The automatic layout: layers, then an order in each, then coordinates, then curves.

The four steps are those of Sugiyama's framework for drawing directed graphs.
"""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypeAlias

from pondera.views.layout.coordinates import across
from pondera.views.layout.layers import levels, with_waypoints
from pondera.views.layout.order import ordered
from pondera.views.layout.plan import Layout, Pair, Size, packed
from pondera.views.layout.routes import LEAST_GAP, routed

Direction: TypeAlias = Literal["auto", "down", "right"]

_WIDEST_DOWN = 1100.0  # pages scroll down more easily than sideways


class _Part(NamedTuple):
    """A connected part. Its links and levels go by position in `nodes`."""

    nodes: list[int]
    links: list[Pair]
    level: list[int]


def layered(sizes: Sequence[Size], links: Sequence[Pair], direction: Direction = "auto") -> Layout:
    """Lay out an acyclic graph so that every link points down, or every link to the right.

    >>> layered([Size(80, 30), Size(80, 30)], [(0, 1)]).centres
    {0: (40+15j), 1: (40+93j)}
    """
    parts = _parts(len(sizes), links)
    if direction == "auto" and parts:
        direction = _narrower(max(parts, key=lambda part: len(part.nodes)), sizes)
    if direction != "right":
        return packed([_downwards(part, sizes) for part in parts], sizes)
    turned = [Size(size.height, size.width) for size in sizes]
    layouts = (_downwards(part, turned) for part in parts)
    return packed([one.mapped(lambda p: complex(p.imag, p.real)) for one in layouts], sizes)


def _downwards(part: _Part, sizes: Sequence[Size]) -> Layout:
    own, nodes = [sizes[node] for node in part.nodes], part.nodes
    graph = with_waypoints(part.level, part.links)
    x = across(graph, ordered(graph), [size.width for size in own])
    centres, routes = routed(graph, x, own, part.links)
    return Layout(
        {nodes[at]: centre for at, centre in centres.items()},
        {(nodes[source], nodes[target]): route for (source, target), route in routes.items()},
    )


def _narrower(part: _Part, sizes: Sequence[Size]) -> Direction:
    total: Counter[int] = Counter()
    widest: Counter[int] = Counter()
    for node, level in zip(part.nodes, part.level, strict=True):
        width = round(sizes[node].width + LEAST_GAP)
        total[level], widest[level] = total[level] + width, max(widest[level], width)
    return "right" if max(total.values()) > max(_WIDEST_DOWN, 0.8 * widest.total()) else "down"


def _parts(count: int, links: Sequence[Pair]) -> list[_Part]:
    leader = list(range(count))

    def find(node: int) -> int:
        while leader[node] != node:
            leader[node] = leader[leader[node]]
            node = leader[node]
        return node

    for source, target in links:
        leader[find(target)] = find(source)
    members: dict[int, list[int]] = {}
    for node in range(count):
        members.setdefault(find(node), []).append(node)
    place = {node: at for nodes in members.values() for at, node in enumerate(nodes)}
    inner: dict[int, list[Pair]] = {key: [] for key in members}
    for source, target in links:
        inner[find(source)].append((place[source], place[target]))
    return [_Part(n, inner[key], levels(len(n), inner[key])) for key, n in members.items()]
