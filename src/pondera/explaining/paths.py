"""The nodes that lie on some simple path to a root.

There can be exponentially many paths. A node lies on a simple path between two others just if it
is in a biconnected component between them, and one depth-first search finds those (Hopcroft and
Tarjan, 1973, Communications of the ACM 16:372-378).
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, TypeAlias

_Graph: TypeAlias = Mapping[str, Sequence[str]]


class _Block(NamedTuple):
    top: str  # the node by which it hangs from the root
    members: list[str]


class Paths:
    """The simple paths to a root, whatever the directions of the links."""

    def __init__(self, links: Iterable[tuple[str, str]], root: str) -> None:
        graph: dict[str, list[str]] = {root: []}
        for one, other in links:
            graph.setdefault(one, []).append(other)
            graph.setdefault(other, []).append(one)
        self._blocks = _blocks_of(graph, root)

    def nodes_from(self, starts: Iterable[str]) -> set[str]:
        found, climbed = set[str](), set[int]()
        for name in starts:
            block = self._blocks.get(name)
            while block and id(block) not in climbed:
                climbed.add(id(block))
                found.update(block.members)
                block = self._blocks.get(block.top)
        return found


def _blocks_of(graph: _Graph, root: str) -> dict[str, _Block]:
    """Return for each node but the root the component that leads from it towards the root."""
    above, depth, low = _searched(graph, root)
    blocks: dict[str, _Block] = {}
    for name, parent in above.items():
        hangs = low[name] >= depth[parent]
        blocks[name] = _Block(parent, [parent]) if hangs else blocks[parent]
        blocks[name].members.append(name)
    return blocks


def _searched(graph: _Graph, root: str) -> tuple[dict[str, str], dict[str, int], dict[str, int]]:
    """Return in preorder each node's parent, its depth, and the least that its subtree touches."""
    above, depth, low = dict[str, str](), {root: 0}, {root: 0}
    path = [(root, iter(graph[root]))]
    while path:
        name, onward = path[-1]
        if (other := next(onward, None)) is None:
            path.pop()
            if name in above:
                low[above[name]] = min(low[above[name]], low[name])
        elif other in depth:
            low[name] = min(low[name], depth[other])
        else:
            above[other], depth[other], low[other] = name, len(path), len(path)
            path.append((other, iter(graph[other])))
    return above, depth, low
