"""The graph of a model with undirected links: its components, their order, and separation.

Links mean what they do in Lauritzen and Wermuth (1989), Annals of Statistics 17:31-57, and
Frydenberg (1990), Scandinavian Journal of Statistics 17:333-353.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import pairwise

from pondera.base.errors import ModelError
from pondera.model.node import Node
from pondera.model.walks import Neighbours, parents_first, reachable

_UP, _DOWN, _ACROSS = range(3)


def components_of(nodes: Mapping[str, Node]) -> list[tuple[str, ...]]:
    """Group all nodes by their undirected links, keeping the order that they have."""
    leaders: dict[str, str] = {}
    members: dict[str, list[str]] = {}
    for name in nodes:
        if name not in leaders:
            leaders |= dict.fromkeys(reachable([name], lambda n: nodes[n].neighbours), name)
        members.setdefault(leaders.get(name, name), []).append(name)
    return [tuple(names) for names in members.values()]


def chain_order(nodes: Mapping[str, Node]) -> list[str]:
    """List each component after all its parents. A partly directed cycle is a `ModelError`."""
    members = {names[0]: names for names in components_of(nodes)}
    leaders = {name: leader for leader, names in members.items() for name in names}
    above = {
        leader: [leaders[parent] for name in names for parent in nodes[name].parents]
        for leader, names in members.items()
    }
    try:
        return [
            name for leader in parents_first(above, above.__getitem__) for name in members[leader]
        ]
    except ModelError as error:
        raise _cycle_through(members[error.node], nodes) from None


def _cycle_through(members: Collection[str], nodes: Mapping[str, Node]) -> ModelError:
    def before(name: str) -> list[str]:
        return [*nodes[name].parents, *sorted(nodes[name].neighbours)]

    onward = {name: list(nodes[name].neighbours) for name in nodes}
    for name, node in nodes.items():
        for parent in node.parents:
            onward[parent].append(name)
    below = reachable(members, onward.__getitem__)
    parent, child = next((p, m) for m in members for p in nodes[m].parents if p in below)
    steps = pairwise([parent, *_shortest_path(child, parent, before)])
    links = parent + "".join(f" {'->' if a in nodes[b].parents else '-'} {b}" for a, b in steps)
    what = "a partly directed cycle" if " - " in links else "a cycle"
    return ModelError.at(child, f"the links {links} form {what}. Remove or reverse one.")


def _shortest_path(start: str, end: str, before: Neighbours[str]) -> list[str]:
    following, queue = {end: end}, [end]
    for name in queue:
        for earlier in before(name):
            if earlier not in following:
                following[earlier] = name
                queue.append(earlier)
    path = [start]
    while path[-1] != end:
        path.append(following[path[-1]])
    return path


def joined(
    starts: Iterable[str],
    given: set[str],
    parents: Neighbours[str],
    children: Neighbours[str],
    neighbours: Neighbours[str],
    weighed: Collection[str] = (),
) -> set[str]:
    """Return the nodes, given ones too, that an active route joins to any start.

    A route is active if each undirected stretch that it enters and leaves by arrowheads holds a
    given node, and no other does: Studeny (1998), "Bayesian networks from the point of view of
    chain graphs", UAI 14:496-503. Without undirected links, that is d-separation.

    A `weighed` node has a likelihood, which is a given child that is not drawn.
    """
    opened = given | reachable(given, neighbours)

    def onward(step: tuple[str, int]) -> Iterator[tuple[str, int]]:
        name, way = step
        if way == _DOWN and name in opened:
            yield name, _ACROSS
        if way == _DOWN and name in weighed:
            yield name, _UP
        if way == _ACROSS or name not in given:
            yield from ((other, way) for other in neighbours(name))
            yield from ((parent, _UP) for parent in parents(name) if way != _DOWN)
            yield from ((child, _DOWN) for child in children(name) if way != _ACROSS)

    first = {(name, _UP) for name in starts}
    return {name for name, way in first | reachable(first, onward) if way != _ACROSS}
