"""Ordering each layer so that few links cross.

Barycentre sweeps with exchanges of neighbours, the best of a few starts.
"""

from bisect import bisect_right
from random import Random
from typing import TypeAlias

from pondera.views.layout.layers import Layers

Rows: TypeAlias = list[list[int]]

_SWEEPS = 6
_MOST_STARTS = 12
_EFFORT = 2500  # vertices times starts
_MOST_COMPARED = 400  # pairs of links weighed for one exchange


def ordered(graph: Layers) -> Rows:
    """Return the vertices of each layer, from one side to the other."""
    starts = list(range(graph.nodes))
    random = Random(0)  # seeded, so that a model always looks the same
    fewest, best = _improved(graph, _depth_first(graph, starts))
    for _ in range(min(_MOST_STARTS, _EFFORT // len(graph.level))):
        if fewest == 0:
            break
        starts.sort(key=lambda _: random.random())
        count, rows = _improved(graph, _depth_first(graph, starts))
        if count < fewest:
            fewest, best = count, rows
    return best


def crossings(graph: Layers, rows: Rows) -> int:
    """Count the pairs of steps that cross."""
    place, count = _places(graph, rows), 0
    for row in rows:
        ends: list[int] = []
        for vertex in row:
            for end in sorted(place[lower] for lower in graph.below[vertex]):
                at = bisect_right(ends, end)
                count += len(ends) - at
                ends.insert(at, end)
    return count


def _depth_first(graph: Layers, starts: list[int]) -> Rows:
    """Order by a walk along the links, which draws any tree without a crossing."""
    rows: Rows = [[] for _ in range(max(graph.level) + 1)]
    turn = {node: at for at, node in enumerate(starts)}
    seen, stack = set(), starts[::-1]
    while stack:
        vertex = stack.pop()
        if vertex not in seen:
            seen.add(vertex)
            rows[graph.level[vertex]].append(vertex)
            for side in graph.above, graph.below:
                stack += sorted(side[vertex], key=lambda v: turn.get(v, v), reverse=True)
    return rows


def _improved(graph: Layers, rows: Rows) -> tuple[int, Rows]:
    fewest, best = crossings(graph, rows), [row[:] for row in rows]
    place = _places(graph, rows)
    for sweep in range(2 * _SWEEPS):
        if fewest == 0:
            break
        for row in rows[::-1] if sweep % 2 else rows:
            _sort(row, graph.below if sweep % 2 else graph.above, place)
        for row in rows + rows[::-1]:
            _exchange(row, graph, place)
        if (count := crossings(graph, rows)) < fewest:
            fewest, best = count, [row[:] for row in rows]
    return fewest, best


def _sort(row: list[int], neighbours: list[list[int]], place: list[int]) -> None:
    """Sort by the mean place of the neighbours. A vertex that has none stays where it is."""
    mean = {v: sum(place[n] for n in near) / len(near) for v in row if (near := neighbours[v])}
    slots = [place[vertex] for vertex in mean]
    for slot, vertex in zip(slots, sorted(mean, key=mean.__getitem__), strict=True):
        row[slot], place[vertex] = vertex, slot


def _exchange(row: list[int], graph: Layers, place: list[int]) -> None:
    for at in range(len(row) - 1):
        left, right = row[at], row[at + 1]
        gain = 0
        for side in graph.above, graph.below:
            if len(side[left]) * len(side[right]) <= _MOST_COMPARED:
                for a in side[left]:
                    for b in side[right]:
                        gain += (place[a] > place[b]) - (place[a] < place[b])
        if gain > 0:
            row[at], row[at + 1], place[right], place[left] = right, left, at, at + 1


def _places(graph: Layers, rows: Rows) -> list[int]:
    place = [0] * len(graph.level)
    for row in rows:
        for at, vertex in enumerate(row):
            place[vertex] = at
    return place
