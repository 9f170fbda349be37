"""Walks over any graph, given as functions from a vertex to its neighbours.

d-separation follows Shachter (1998), "Bayes-Ball: the rational pastime", UAI 14:480-487.
"""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import TypeVar

from pondera.base.errors import ModelError

_Vertex = TypeVar("_Vertex")
Neighbours = Callable[[_Vertex], Iterable[_Vertex]]


def reachable(starts: Iterable[_Vertex], neighbours: Neighbours[_Vertex]) -> set[_Vertex]:
    """Return the nodes that lie one or more steps from any start."""
    found: set[_Vertex] = set()
    frontier = list(starts)
    while frontier:
        for name in neighbours(frontier.pop()):
            if name not in found:
                found.add(name)
                frontier.append(name)
    return found


def leads_to(
    starts: set[_Vertex],
    ends: set[_Vertex],
    forwards: Neighbours[_Vertex],
    backwards: Neighbours[_Vertex],
) -> bool:
    """Say whether a start is an end, or has a path to one.

    The search goes from both sides in turn, so it costs no more than twice the smaller side.
    """
    sides = [(set(starts), list(starts), forwards), (set(ends), list(ends), backwards)]
    if not starts.isdisjoint(ends):
        return True
    while all(frontier for _, frontier, _ in sides):
        (seen, frontier, step), (met, _, _) = sides
        for vertex in step(frontier.pop()):
            if vertex in met:
                return True
            if vertex not in seen:
                seen.add(vertex)
                frontier.append(vertex)
        sides.reverse()
    return False


def connected(
    starts: Iterable[_Vertex],
    given: set[_Vertex],
    parents: Neighbours[_Vertex],
    children: Neighbours[_Vertex],
) -> set[_Vertex]:
    """Return the nodes, given ones too, that an active trail joins to any start."""
    from_child, from_parent = set(starts), set[_Vertex]()
    rising, falling = set(from_child), set[_Vertex]()  # reached in the last round, by each way
    while rising or falling:
        passing = (rising | falling) - given
        rising = (rising & passing) | (falling - passing)
        rising = set(chain.from_iterable(map(parents, rising))) - from_child
        falling = set(chain.from_iterable(map(children, passing))) - from_parent
        from_child |= rising
        from_parent |= falling
    return from_child | from_parent


def parents_first(names: Iterable[_Vertex], parents: Neighbours[_Vertex]) -> list[_Vertex]:
    """Order the nodes as given, but each after its parents. A cycle is a `ModelError`."""
    order: dict[_Vertex, None] = {}
    for start in names:
        if all(map(order.__contains__, parents(start))):  # as in most models, so skip the walk
            order[start] = None
        path = {} if start in order else {start: iter(parents(start))}
        while path:
            name = next(reversed(path))
            parent = next((p for p in path[name] if p not in order), None)
            if parent is None:
                del path[name]
                order[name] = None
            elif parent in path:
                upstream = list(path)
                cycle = [parent, *reversed(upstream[upstream.index(parent) :])]
                links = " -> ".join(map(str, cycle))
                cause = f"the links {links} form a cycle. Remove or reverse one."
                raise ModelError.at(str(name), cause)
            else:
                path[parent] = iter(parents(parent))
    return list(order)
