"""An address for each tensor, reusing the cells of those that are no longer needed."""

import numpy as np

from pondera.base.arrays import Bools, Ints
from pondera.engine.codes import ADDRESS, CELLS, GUARD, KIND, LIKELIHOOD, SOURCE, TABLE, Z
from pondera.engine.jit import Kernel, helper

_SMALL = 64  # cells; so few are not worth reusing
_LINE = 8  # cells in a cache line
# Columns of `gaps`, which are sorted by address. Row 0 holds their count and the highest end.
_START, _END = 0, 1
_UNBOUNDED = 2**62


@Kernel
def allocate(
    steps: Ints,
    varies: Bools,
    nodes: Ints,
    factors: Ints,
    starts: Ints,
    first_free: int,
    lanes: int,
) -> tuple[Ints, int]:
    """Return each tensor's address and the cells that the program needs, tables included."""
    addresses, last_use = np.empty(len(varies), np.int64), np.empty(len(varies), np.int64)
    lengths, gaps = np.empty(len(varies), np.int64), np.empty((len(steps) + 3, 2), np.int64)
    for tensor in range(len(varies)):
        addresses[tensor] = last_use[tensor] = -1
        lengths[tensor] = nodes[tensor // 3, CELLS] * (lanes if varies[tensor] else 1)
    _place_constants(addresses, nodes, factors, starts, first_free)
    top = _place_small(steps, addresses, last_use, lengths, first_free)
    return addresses, _place_large(steps, addresses, last_use, lengths, gaps, top)


@helper
def _place_constants(
    addresses: Ints, nodes: Ints, factors: Ints, starts: Ints, first_free: int
) -> None:
    addresses[0] = 0
    for node in range(1, len(nodes)):
        if nodes[node, KIND] == TABLE:
            addresses[3 * node] = factors[nodes[node, SOURCE], ADDRESS]
        elif nodes[node, KIND] == LIKELIHOOD:
            addresses[3 * node] = first_free - starts[len(starts) - 1] + starts[nodes[node, SOURCE]]


@helper
def _place_small(steps: Ints, addresses: Ints, last_use: Ints, lengths: Ints, top: int) -> int:
    """Lay small tensors end to end, and note the last step that uses each of the others."""
    for step in range(len(steps)):
        for column in range(Z, GUARD + 1):
            tensor = steps[step, column]
            if addresses[tensor] < 0 and lengths[tensor] <= _SMALL:
                addresses[tensor] = top
                top += lengths[tensor]
            elif addresses[tensor] < 0:
                last_use[tensor] = step
    return top


@helper
def _place_large(
    steps: Ints, addresses: Ints, last_use: Ints, lengths: Ints, gaps: Ints, top: int
) -> int:
    gaps[0, _START], gaps[0, _END] = 1, top
    gaps[1, _START], gaps[1, _END] = _rounded(top), _UNBOUNDED
    for step in range(len(steps)):
        z = steps[step, Z]
        if addresses[z] < 0:
            addresses[z] = _take(gaps, _rounded(lengths[z]))
        for column in range(Z, GUARD + 1):
            tensor = steps[step, column]
            if last_use[tensor] == step:
                last_use[tensor] = -1
                _release(gaps, addresses[tensor], addresses[tensor] + _rounded(lengths[tensor]))
    return int(gaps[0, _END])


@helper
def _rounded(cells: int) -> int:
    return (cells + _LINE - 1) // _LINE * _LINE


@helper
def _take(gaps: Ints, length: int) -> int:
    gap = 1
    while gaps[gap, _END] - gaps[gap, _START] < length:
        gap += 1
    address = int(gaps[gap, _START])
    gaps[gap, _START] += length
    gaps[0, _END] = max(gaps[0, _END], address + length)
    if gaps[gap, _START] == gaps[gap, _END]:
        _delete(gaps, gap)
    return address


@helper
def _release(gaps: Ints, start: int, end: int) -> None:
    gap = 1
    while gaps[gap, _START] < end:
        gap += 1
    if gap > 1 and gaps[gap - 1, _END] == start:
        gap -= 1
        start = gaps[gap, _START]
        _delete(gaps, gap)
    if gaps[gap, _START] > end:
        for later in range(gaps[0, _START], gap - 1, -1):
            gaps[later + 1, _START], gaps[later + 1, _END] = gaps[later, _START], gaps[later, _END]
        gaps[0, _START] += 1
        gaps[gap, _END] = end
    gaps[gap, _START] = start


@helper
def _delete(gaps: Ints, gap: int) -> None:
    for later in range(gap, gaps[0, _START]):
        gaps[later, _START], gaps[later, _END] = gaps[later + 1, _START], gaps[later + 1, _END]
    gaps[0, _START] -= 1
