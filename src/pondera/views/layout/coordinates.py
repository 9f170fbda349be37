"""Placing the vertices of each layer, in their order, so that links are short and straight."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from math import inf

from pondera.views.layout.layers import Layers
from pondera.views.layout.order import Rows

_NODE_GAP, _LINK_GAP = 26.0, 14.0
_LEAST_SWEEPS, _MOST_SWEEPS = 16, 60
_EFFORT = 30_000  # vertices times sweeps
_PULL = (1.0, 2.0, 8.0)  # by how many of a step's ends are waypoints
_NEAR = 40.0  # pixels within which a pull stops growing
_SNAP = 14.0


def across(graph: Layers, rows: Rows, widths: Sequence[float]) -> list[float]:
    """Return each vertex's coordinate along its layer."""
    line = _Line(graph, rows, widths)
    sweeps = min(max(_LEAST_SWEEPS, _EFFORT // len(graph.level)), _MOST_SWEEPS)
    for sweep in range(2 * sweeps):
        for row in rows[::-1] if sweep % 2 else rows:
            line.relax(row, evenly=sweep < sweeps)
    for row in rows:
        for vertex in row:
            line.straighten(vertex)
    return line.x


def nearest_rising(wishes: Sequence[float], weights: Sequence[float]) -> list[float]:
    """Return the rising sequence nearest to `wishes`, by pooling adjacent violators.

    >>> nearest_rising([1, 5, 3], [1, 1, 1])
    [1, 4.0, 4.0]
    """
    pools: list[tuple[float, float, int]] = []
    for mean, weight in zip(wishes, weights, strict=True):
        count = 1
        while pools and pools[-1][0] > mean:
            other, other_weight, others = pools.pop()
            mean = (mean * weight + other * other_weight) / (weight + other_weight)
            weight, count = weight + other_weight, count + others
        pools.append((mean, weight, count))
    return [mean for mean, _, count in pools for _ in range(count)]


class _Line:
    """Coordinates that always keep each layer's order and gaps."""

    def __init__(self, graph: Layers, rows: Rows, widths: Sequence[float]) -> None:
        self.graph, count = graph, len(graph.level)
        self.offset, self.x = [0.0] * count, [0.0] * count  # offset: when packed tight
        self.left = {b: a for row in rows for a, b in pairwise(row)}
        self.right = {a: b for b, a in self.left.items()}
        self.pulls = [self._pulls_on(vertex) for vertex in range(count)]
        self.settled: set[int] = set()
        for row in rows:
            steps = (self._distance(a, b, widths) for a, b in pairwise(row))
            offsets = list(accumulate(steps, initial=0.0))
            for vertex, offset in zip(row, offsets, strict=True):
                self.offset[vertex], self.x[vertex] = offset, offset - offsets[-1] / 2

    def relax(self, row: list[int], *, evenly: bool) -> None:
        """Move a layer towards its neighbours: to their mean, or else nearer to their median."""
        x, wishes, weights = self.x, [], []
        for vertex in row:
            here, total, moment = x[vertex], 1e-9, 0.0
            for other, pull in self.pulls[vertex]:
                way = x[other] - here
                weight = pull if evenly else pull / (abs(way) + _NEAR)
                total, moment = total + weight, moment + weight * way
            wishes.append(here + moment / total - self.offset[vertex])
            weights.append(total)
        for vertex, at in zip(row, nearest_rising(wishes, weights), strict=True):
            x[vertex] = at + self.offset[vertex]

    def straighten(self, vertex: int) -> None:
        """Line up a run of waypoints, and remove a slight kink below any vertex."""
        if vertex in self.settled:
            return
        run, low, high = self._run_from(vertex)
        wish = sum(self.x[v] for v in run) / len(run)
        uppers = [self.x[upper] for upper in self.graph.above[vertex]]
        wish = next((x for x in uppers if abs(x - wish) < _SNAP and low <= x <= high), wish)
        for member in run:
            self.x[member] = min(max(wish, low), high)
        self.settled.update(run)

    def _run_from(self, vertex: int) -> tuple[list[int], float, float]:
        """Return the waypoints from here down that have room on one line, and that room."""
        run, (low, high), nodes = [vertex], self._room(vertex), self.graph.nodes
        while run[-1] >= nodes and (lower := max(self.graph.below[run[-1]])) >= nodes:
            least, most = self._room(lower)
            if least > high or most < low:
                break
            run.append(lower)
            low, high = max(low, least), min(high, most)
        return run, low, high

    def _room(self, vertex: int) -> tuple[float, float]:
        def limit(other: int | None, default: float) -> float:
            if other is None:
                return default
            return self.x[other] + self.offset[vertex] - self.offset[other]

        return limit(self.left.get(vertex), -inf), limit(self.right.get(vertex), inf)

    def _pulls_on(self, vertex: int) -> list[tuple[int, float]]:
        graph = self.graph
        others = graph.above[vertex] + graph.below[vertex]
        return [(o, _PULL[(vertex >= graph.nodes) + (o >= graph.nodes)]) for o in others]

    def _distance(self, a: int, b: int, widths: Sequence[float]) -> float:
        real = [widths[vertex] for vertex in (a, b) if vertex < self.graph.nodes]
        return sum(real) / 2 + (_NODE_GAP if len(real) == 2 else _LINK_GAP)
