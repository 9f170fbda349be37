"""Cutting measurements into intervals.

The supervised rule follows Fayyad and Irani (1993), Multi-interval discretization of
continuous-valued attributes for classification learning, IJCAI 13:1022-1027.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from math import inf, log2

import numpy as np

from pondera.base.arrays import Floats
from pondera.model import Intervals

_DIGITS = range(6, 16)  # that an edge may show


def equal_width(values: Floats, count: int) -> list[float]:
    """Return the cut points for distinct, rising `values`, as the other rules do.

    >>> equal_width(np.array([0.0, 1.0, 10.0]), 3)
    [3.33333, 6.66667]
    """
    low, width = values[0], (values[-1] - values[0]) / count
    return [_short(low + step * width, width, values) for step in range(1, count) if width]


def equal_frequency(values: Floats, weights: Floats, count: int) -> list[float]:
    """Cut in the gap nearest to each quantile. Equal values stay together, so cuts may merge."""
    if len(values) < 2:
        return []
    below = weights.cumsum()[:-1]
    gaps = {int(np.abs(below - weights.sum() * step / count).argmin()) for step in range(1, count)}
    return _midpoints(values, gaps)


def least_description(values: Floats, counts: Floats) -> list[float]:
    """Cut while it shortens the description of a target. `counts` is (value, target's state)."""
    seen = counts.any(axis=1)
    return _midpoints(values[seen], _informative_gaps(counts[seen]))


def spanning(values: Floats, cuts: Iterable[float]) -> Intervals:
    """Return intervals named for the range of `values`, whose ends also take what lies beyond.

    >>> sizes = spanning(np.array([1.0, 9.0]), [5])
    >>> sizes.states, sizes.find(9.5)
    (('[1, 5)', '[5, 9]'), 1)
    """
    inner = sorted({cut for cut in cuts if values[0] < cut <= values[-1]})
    shown = [values[0], *inner, values[-1]]
    steps = np.diff(shown)
    shown[0], shown[-1] = _short(shown[0], steps[0]), _short(shown[-1], steps[-1])
    names = [f"[{low:.15g}, {high:.15g})" for low, high in pairwise(shown)]
    return Intervals([-inf, *inner, inf], [*names[:-1], f"{names[-1][:-1]}]"])


def _informative_gaps(counts: Floats) -> Iterator[int]:
    parts = [(0, len(counts))]
    while parts:
        start, stop = parts.pop()
        if stop - start > 1 and (gap := _best_gap(counts[start:stop])) is not None:
            yield start + gap
            parts += [(start, start + gap + 1), (start + gap + 1, stop)]


def _best_gap(counts: Floats) -> int | None:
    """Return the gap that leaves the least entropy, if the gain pays for describing the cut."""
    left, right = counts.cumsum(axis=0)[:-1], counts[::-1].cumsum(axis=0)[-2::-1]
    bits = _bits(left) + _bits(right)
    gap = int(np.argmax(bits <= bits.min() * (1 + 1e-12)))  # rounding must not break a tie
    parts = np.array([left[gap] + right[gap], left[gap], right[gap]])
    sizes, classes = parts.sum(axis=1), np.count_nonzero(parts, axis=1)
    whole, first, second = classes * _bits(parts) / sizes
    cost = log2(max(sizes[0] - 1, 1)) + log2(3 ** int(classes[0]) - 2) - whole + first + second
    return gap if _bits(parts)[0] - bits[gap] > max(cost, 0) else None


def _bits(counts: Floats) -> Floats:
    """Return the entropy of each row times its total."""
    shares = np.where(counts > 0, counts / counts.sum(axis=1, keepdims=True), 1)
    bits: Floats = -(counts * np.log2(shares)).sum(axis=1)
    return bits


def _midpoints(values: Floats, gaps: Iterable[int]) -> list[float]:
    pairs = (values[gap : gap + 2] for gap in sorted(gaps))
    return [_short(pair.mean(), pair[1] - pair[0], pair) for pair in pairs]


def _short(edge: float, scale: float, values: Floats | None = None) -> float:
    """Round an edge for its label, by little against `scale` and past none of `values`."""
    *shorter, full = (float(f"{edge:.{digits}g}") for digits in _DIGITS)
    for short in shorter:
        is_same = values is None or values.searchsorted(short) == values.searchsorted(full)
        if is_same and abs(short - full) <= scale / 1000:
            return short
    return full
