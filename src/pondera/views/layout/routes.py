"""Turning layers into points and curves. Links bend only in the gaps between layers."""

from collections.abc import Sequence
from itertools import pairwise
from math import sqrt

from pondera.views.layout.layers import Layers
from pondera.views.layout.plan import Curve, Layout, Pair, Point, Size

LEAST_GAP, _MOST_GAP = 48.0, 420.0
_STUB = 10.0  # straight, for the arrowhead
_PORT_GAP, _PORT_SHARE = 14.0, 0.6


def routed(
    graph: Layers, x: Sequence[float], sizes: Sequence[Size], links: Sequence[Pair]
) -> Layout:
    """Return the layout from top to bottom. A link without a chain is a plain line."""
    bands = _bands(graph, x, sizes)
    centres = {n: complex(x[n], sum(bands[graph.level[n]]) / 2) for n in range(graph.nodes)}
    ports = _ports(graph, x, sizes)

    def route(chain: list[int]) -> list[Curve]:
        corners = [complex(x[chain[0]], centres[chain[0]].imag)]
        for upper, lower in pairwise(chain):
            corners.append(complex(x[upper], bands[graph.level[upper]][1]))
            arrival = ports.get((upper, lower), x[lower])
            corners.append(complex(arrival, bands[graph.level[lower]][0] - _STUB))
        return _curves([*corners, complex(corners[-1].real, centres[chain[-1]].imag)])

    lines: dict[Pair, list[Curve]] = {(s, t): [(centres[s], centres[t])] for s, t in links}
    return Layout(centres, lines | {link: route(chain) for link, chain in graph.chains.items()})


def _bands(graph: Layers, x: Sequence[float], sizes: Sequence[Size]) -> list[tuple[float, float]]:
    """Return each layer's top and bottom. Links that travel far sideways get a deeper gap."""
    count = max(graph.level) + 1
    heights, travel = [0.0] * count, [0.0] * count
    for vertex, level in enumerate(graph.level):
        if vertex < graph.nodes:
            heights[level] = max(heights[level], sizes[vertex].height)
        travel[level] += sum(abs(x[vertex] - x[lower]) for lower in graph.below[vertex])
    bands, top = [], 0.0
    for height, sideways in zip(heights, travel, strict=True):
        bands.append((top, top + height))
        top += height + min(max(LEAST_GAP, 2.2 * sqrt(sideways)), _MOST_GAP)
    return bands


def _ports(graph: Layers, x: Sequence[float], sizes: Sequence[Size]) -> dict[Pair, float]:
    """Spread the arrowheads along each node's side, in the order in which links arrive."""
    ports = {}
    for node in range(graph.nodes):
        uppers = sorted(graph.above[node], key=x.__getitem__)
        gaps = max(len(uppers) - 1, 1)
        step = min(_PORT_GAP, _PORT_SHARE * sizes[node].width / gaps)
        if step < _PORT_GAP / 2:
            step = 0.0  # heads that would overlap look better as one
        for at, upper in enumerate(uppers):
            ports[upper, node] = x[node] + step * (at - (len(uppers) - 1) / 2)
    return ports


def _curves(corners: list[Point]) -> list[Curve]:
    curves: list[Curve] = []
    for start, end in pairwise(corners):
        if abs(start.real - end.real) > 0.01:
            half = 0.5j * (end.imag - start.imag)
            curves.append((start, start + half, end - half, end))
        elif curves and len(curves[-1]) == 2:
            curves[-1] = (curves[-1][0], end)
        else:
            curves.append((start, end))
    return curves
