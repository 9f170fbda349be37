"""A greedy order in which to eliminate variables.

The next variable is the one that adds the least fill between its neighbours (Kjærulff, 1990,
"Triangulation of graphs: algorithms giving small total state space"). Each trial weighs the
fill differently. Scores are updated edge by edge, so a hub with thousands of neighbours costs
no more than its edges.
"""

from math import inf, log2

import numpy as np

from pondera.base.arrays import Bools, Floats, Ints
from pondera.engine.codes import FIRST, KEPT, LAST, MAXIMISED, OBSERVED
from pondera.engine.jit import Kernel, helper

# Columns of `graph`, by variable.
_NEWEST = 0  # its latest entry in `arcs`, or 0
_DEGREE = 1
_WEIGHT = 2
_AROUND = 3  # the weight of its neighbours
_FILL = 4  # over pairs of neighbours that are not joined, the product of their weights
_BITS = 5  # log2 of its size, in 256ths
_CLIQUE = 6  # the same for it and its neighbours
_WAITING = 7  # 1 until it is eliminated
# Columns of `arcs`, which are linked lists. Row 0 holds how many rows are in use.
_TO, _NEXT = 0, 1

_LATER = 1e200  # added to the scores of maximised variables, which go after all sums


@Kernel
def elimination_order(
    factors: Ints, scopes: Ints, sizes: Ints, roles: Ints, needed: Bools, trial: int, bound: float
) -> tuple[Ints, float, int, int]:
    """Return an order, the cells in its cliques, the most variables in one, and the edges made.

    It stops, with an unfinished order, once the cells exceed `bound`.
    """
    count, leaves, room = len(sizes), 1, 64
    while leaves < count:
        leaves *= 2
    while room < 4 * len(scopes):
        room *= 2
    order, around = np.empty(count, np.int64), np.empty(count, np.int64)
    graph, winners = np.empty((count, 8), np.int64), np.empty(2 * leaves, np.int64)
    scores = np.empty(leaves, np.float64)
    while True:
        arcs, edges = np.empty((room, 2), np.int64), np.empty(2 * room, np.int64)
        _start(graph, arcs, edges, sizes, trial)
        if _moralise(graph, arcs, edges, factors, scopes, roles, needed):
            done, cells, width = _eliminate(
                graph, arcs, edges, scores, winners, order, around, sizes, roles, trial, bound
            )
            if done >= 0:
                return order[:done], cells, width, arcs[0, _TO] // 2
        room *= 4


@helper
def _start(graph: Ints, arcs: Ints, edges: Ints, sizes: Ints, trial: int) -> None:
    arcs[0, _TO] = 1
    for slot in range(len(edges)):
        edges[slot] = -1
    for variable in range(len(graph)):
        for column in range(graph.shape[1]):
            graph[variable, column] = 0
        bits = int(256 * log2(sizes[variable]))
        graph[variable, _BITS] = graph[variable, _CLIQUE] = bits
        style = trial % 3
        graph[variable, _WEIGHT] = sizes[variable] if style == 0 else 1 if style == 1 else bits


@helper
def _moralise(
    graph: Ints, arcs: Ints, edges: Ints, factors: Ints, scopes: Ints, roles: Ints, needed: Bools
) -> bool:
    """Join the free variables of each factor. False if `arcs` is too small."""
    for factor in range(len(factors)):
        for at in range(factors[factor, FIRST], factors[factor, LAST]):
            if needed[factor] and roles[scopes[at]] & OBSERVED == 0:
                graph[scopes[at], _WAITING] = 1
                for before in range(factors[factor, FIRST], at):
                    is_free = roles[scopes[before]] & OBSERVED == 0
                    if is_free and _join(graph, arcs, edges, scopes[at], scopes[before]) < 0:
                        return False
    return True


@helper
def _eliminate(
    graph: Ints,
    arcs: Ints,
    edges: Ints,
    scores: Floats,
    winners: Ints,
    order: Ints,
    around: Ints,
    sizes: Ints,
    roles: Ints,
    trial: int,
    bound: float,
) -> tuple[int, float, int]:
    """Fill `order`. Return its length (-1 if `arcs` is too small), its cells and its width."""
    for variable in range(len(scores)):
        winners[len(scores) + variable] = variable
        scores[variable] = _score(graph, roles, variable, trial) if variable < len(graph) else inf
    for match in range(len(scores) - 1, 0, -1):
        _play(scores, winners, match)
    done, cells, width = 0, 1.0, 0
    for variable in range(len(graph)):  # the kept ones are a clique in the end
        if roles[variable] & KEPT:
            cells, width = cells * sizes[variable], width + 1
    while scores[winners[1]] < inf:
        variable = winners[1]
        degree = _neighbours(graph, arcs, variable, around)
        clique = float(sizes[variable])
        for at in range(degree):
            clique *= sizes[around[at]]
        cells, width = cells + clique, max(width, degree + 1)
        if cells > bound:
            break
        for at in range(degree):
            for before in range(at if graph[variable, _FILL] else 0):
                a, b = around[at], around[before]
                common = _join(graph, arcs, edges, a, b)
                if common < 0:
                    return -1, cells, width
                if common > 1:  # some other variable than this one has lost fill
                    arc = graph[a if graph[a, _DEGREE] < graph[b, _DEGREE] else b, _NEWEST]
                    while arc:
                        _rescore(graph, roles, scores, winners, arcs[arc, _TO], trial)
                        arc = arcs[arc, _NEXT]
        _remove(graph, variable, around, degree)
        _rescore(graph, roles, scores, winners, variable, trial)
        for at in range(degree):
            _rescore(graph, roles, scores, winners, around[at], trial)
        order[done] = variable
        done += 1
    return done, cells, width


@helper
def _score(graph: Ints, roles: Ints, variable: int, trial: int) -> float:
    if not graph[variable, _WAITING] or roles[variable] & KEPT:
        return inf
    score = graph[variable, _FILL] + graph[variable, _CLIQUE] * 1e-5
    if trial >= 3:  # the same styles again, shaken
        noise = (variable + 1) * (trial * 7919 % 65521) % 65521
        score *= 1 + (noise * noise % 65521) / 65521
    return float(_LATER * (1 + score) if roles[variable] & MAXIMISED else score)


@helper
def _rescore(
    graph: Ints, roles: Ints, scores: Floats, winners: Ints, variable: int, trial: int
) -> None:
    score = _score(graph, roles, variable, trial)
    if score != scores[variable]:
        scores[variable] = score
        match = (len(scores) + variable) // 2
        while match and (_play(scores, winners, match) or winners[match] == variable):
            match //= 2


@helper
def _play(scores: Floats, winners: Ints, match: int) -> bool:
    """Decide one match of the tournament for the lowest score. True if its winner changed."""
    left, right, before = winners[2 * match], winners[2 * match + 1], winners[match]
    winners[match] = left if scores[left] <= scores[right] else right
    return bool(winners[match] != before)


@helper
def _neighbours(graph: Ints, arcs: Ints, variable: int, around: Ints) -> int:
    degree, arc = 0, graph[variable, _NEWEST]
    while arc:
        if graph[arcs[arc, _TO], _WAITING]:
            around[degree] = arcs[arc, _TO]
            degree += 1
        arc = arcs[arc, _NEXT]
    return degree


@helper
def _slot(edges: Ints, a: int, b: int) -> int:
    """Return where the hash set `edges` holds the edge, or else the empty slot for it."""
    low, high = min(a, b), max(a, b)
    slot = (low * 2654435761 + high * 40503) & (len(edges) - 1)
    while edges[slot] >= 0 and edges[slot] != (low << 32) + high:
        slot = (slot + 1) & (len(edges) - 1)
    return slot


@helper
def _join(graph: Ints, arcs: Ints, edges: Ints, a: int, b: int) -> int:
    """Add an edge. Return its ends' common neighbours: 0 if it was there, -1 if it cannot fit."""
    slot = _slot(edges, a, b)
    if edges[slot] >= 0:
        return 0
    if arcs[0, _TO] + 2 > len(arcs):
        return -1
    if graph[a, _DEGREE] > graph[b, _DEGREE]:
        a, b = b, a
    common, shared, arc, previous = 0, 0, graph[a, _NEWEST], 0
    while arc:
        other = arcs[arc, _TO]
        if graph[other, _WAITING] or not previous:
            previous = arc
        else:
            arcs[previous, _NEXT] = arcs[arc, _NEXT]  # so that no later walk meets it
        if graph[other, _WAITING] and edges[_slot(edges, other, b)] >= 0:
            graph[other, _FILL] -= graph[a, _WEIGHT] * graph[b, _WEIGHT]
            common, shared = common + 1, shared + graph[other, _WEIGHT]
        arc = arcs[arc, _NEXT]
    edges[slot] = (min(a, b) << 32) + max(a, b)
    _add_arc(graph, arcs, a, b, shared)
    _add_arc(graph, arcs, b, a, shared)
    return common


@helper
def _add_arc(graph: Ints, arcs: Ints, source: int, target: int, shared: int) -> None:
    arc = arcs[0, _TO]
    arcs[0, _TO] += 1
    arcs[arc, _TO], arcs[arc, _NEXT] = target, graph[source, _NEWEST]
    graph[source, _NEWEST] = arc
    graph[source, _DEGREE] += 1
    graph[source, _FILL] += graph[target, _WEIGHT] * (graph[source, _AROUND] - shared)
    graph[source, _AROUND] += graph[target, _WEIGHT]
    graph[source, _CLIQUE] += graph[target, _BITS]


@helper
def _remove(graph: Ints, variable: int, around: Ints, degree: int) -> None:
    """Take out a variable whose neighbours are all joined to each other."""
    graph[variable, _WAITING] = 0
    weight = graph[variable, _WEIGHT]
    for at in range(degree):
        other = around[at]
        graph[other, _DEGREE] -= 1
        graph[other, _AROUND] -= weight
        graph[other, _CLIQUE] -= graph[variable, _BITS]
        strangers = graph[other, _AROUND] - (graph[variable, _AROUND] - graph[other, _WEIGHT])
        graph[other, _FILL] -= weight * strangers
