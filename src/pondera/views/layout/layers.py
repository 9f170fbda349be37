"""Assigning nodes to layers, and giving each long link a waypoint in the layers it passes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import pairwise
from math import sqrt

from pondera.views.layout.plan import Pair

_SLIDES = 4
_LEAST_TRUNK = 4  # this many long links with a common end run together
_WAYPOINTS_EACH = 8  # for each node and link, so that the work stays linear
_WAYPOINTS_FREE = 4000
_LEAST_FULL_LAYER = 14


@dataclass(slots=True)
class Layers:
    """A graph whose every step joins adjacent layers. Vertices from `nodes` on are waypoints."""

    nodes: int
    level: list[int]
    above: list[list[int]]
    below: list[list[int]]
    chains: dict[Pair, list[int]] = field(default_factory=dict)  # each link's vertices

    def add_waypoint(self, level: int) -> int:
        self.level.append(level)
        self.above.append([])
        self.below.append([])
        return len(self.level) - 1


def levels(count: int, links: Sequence[Pair]) -> list[int]:
    """Put each node below its parents, with short links and no layer far too full."""
    parents: list[list[int]] = [[] for _ in range(count)]
    children: list[list[int]] = [[] for _ in range(count)]
    for source, target in links:
        parents[target].append(source)
        children[source].append(target)
    order = list(TopologicalSorter(dict(enumerate(parents))).static_order())
    level = [0] * count
    for node in order:
        level[node] = 1 + max((level[parent] for parent in parents[node]), default=-1)
    for _ in range(_SLIDES):
        _slide(level, order[::-1], children, parents, 1)
        _slide(level, order, parents, children, -1)
    _spill(level, children, 1)
    _spill(level, parents, -1)
    rank = {value: at for at, value in enumerate(sorted(set(level)))}
    return [rank[value] for value in level]


def with_waypoints(level: Sequence[int], links: Sequence[Pair]) -> Layers:
    """Return the layered graph. Links beyond a budget of waypoints get no chain."""
    graph = Layers(len(level), list(level), [[] for _ in level], [[] for _ in level])
    budget = _WAYPOINTS_FREE + _WAYPOINTS_EACH * (len(level) + len(links))
    for bundle in sorted(_bundles(level, links), key=lambda b: len(_span(level, b)) / len(b)):
        span = _span(level, bundle)
        steps = sum(level[target] - level[source] for source, target in bundle)
        cost = len(span) + steps // _WAYPOINTS_EACH  # following a trunk is cheap, but not free
        if span and cost > budget:
            continue
        budget -= cost
        trunk = [graph.add_waypoint(at) for at in span]
        for source, target in bundle:
            passed = trunk[level[source] + 1 - span.start : level[target] - span.start]
            graph.chains[source, target] = [source, *passed, target]
    for upper, lower in dict.fromkeys(s for c in graph.chains.values() for s in pairwise(c)):
        graph.below[upper].append(lower)
        graph.above[lower].append(upper)
    return graph


def _slide(
    level: list[int], order: list[int], ahead: list[list[int]], behind: list[list[int]], way: int
) -> None:
    """Move each node up to its nearest neighbour ahead, if that makes links no longer in all."""
    for node in order:
        if ahead[node] and len(ahead[node]) >= len(behind[node]):
            level[node] = way * (min(way * level[other] for other in ahead[node]) - 1)


def _spill(level: list[int], ahead: list[list[int]], way: int) -> None:
    """Deal the loose ends of an overfull layer among the layers beyond it."""
    full = max(_LEAST_FULL_LAYER, 2 * sqrt(len(level)))
    population, loose = Counter(level), defaultdict(list)
    for node, at in enumerate(level):
        if not ahead[node]:
            loose[at].append(node)
    for at, nodes in loose.items():
        rows = round(len(nodes) / full) if population[at] > full else 1
        for turn, node in enumerate(nodes):
            level[node] += way * (turn % max(rows, 1))


def _bundles(level: Sequence[int], links: Sequence[Pair]) -> list[list[Pair]]:
    """Group links that share a trunk. They share one end, so none can be misread."""
    long = [(source, target) for source, target in links if level[target] - level[source] > 1]
    leaving, arriving = Counter(s for s, _ in long), Counter(t for _, t in long)
    bundles = defaultdict(list)
    for source, target in links:
        key: tuple[int | None, int | None] = source, target
        most = max(leaving[source], arriving[target])
        if level[target] - level[source] > 1 and most >= _LEAST_TRUNK:
            key = (source, None) if leaving[source] == most else (None, target)
        bundles[key].append((source, target))
    return list(bundles.values())


def _span(level: Sequence[int], bundle: list[Pair]) -> range:
    return range(min(level[s] for s, _ in bundle) + 1, max(level[t] for _, t in bundle))
