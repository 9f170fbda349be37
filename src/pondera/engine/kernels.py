"""The kernel that runs any program.

It first runs in plain floating point, with no scaling at all. Every adjoint in a Bayesian network
is at most 1, so a product that underflows changes a total by under 1e-323, and a total above
`TRUSTED` is right to rounding. A row with a smaller total is run again *wide*: each cell then
has a scale of its own, so nothing underflows, however far apart the cells of one table are, and
a total of zero proves that the evidence is impossible.

Indices are cast to unsigned, which spares Numba's test for negative ones and lets loops vectorise.
"""

from math import inf, log

import numpy as np
from numpy import uint64 as at

from pondera.base.arrays import Codes, Floats, Ints
from pondera.engine.codes import (
    BLOCKS,
    CLEARS,
    DOT,
    DOT_RUN,
    END,
    FIXED,
    GATHER,
    GUARD,
    INDICATE,
    INNER,
    LENGTH,
    LOOP,
    MAXIMISE,
    MIDDLE,
    OPERATION,
    OUTER,
    OUTPUT,
    PRODUCT_RUN,
    SCALED,
    SCALED_RUN,
    SIZE,
    TOTAL,
    VARIABLE,
    X,
    Y,
    Z,
)
from pondera.engine.jit import Kernel, helper, summing_helper

TRUSTED = 1e-200

# A wide cell stands for cells[i] * _UNIT ** scales[i], with cells[i] between _LOW and _HIGH.
_UNIT, _LOW, _HIGH = 2.0**200, 2.0**-100, 2.0**100
_DOWN = (1.0, 2.0**-200, 2.0**-400, 0.0)


@Kernel
def run(
    steps: Ints,
    axes: Ints,
    cells: Floats,
    scales: Ints,
    offsets: Ints,
    values: Codes,
    out: Floats,
    logs: Floats,
    start: int,
    stop: int,
    lanes: int,
    thread: int,
    threads: int,
) -> None:
    """Run `steps` on the rows from `start` to `stop`, `lanes` of them at a time.

    `cells` holds the tables and has room for the program. `scales` is as long for a wide run,
    and empty otherwise. `offsets` is scratch, (3, twice the longest table of offsets).
    `values` is (variable, row) with every observed value in range, and `out` is (cell, row).
    Of each step's blocks, only this `thread`'s share is done. The log of each total is added to
    the row's place in `logs`; one that is zero or cannot be trusted makes it -inf.
    """
    share = (thread, threads)
    for row in range(start, stop, lanes):
        count = min(lanes, stop - row)
        for step in range(len(steps)):
            operation = steps[step, OPERATION]
            if operation <= GATHER:
                _contract(steps, step, axes, cells, scales, offsets, values, row, count, share)
            elif operation == OUTPUT:
                _output(steps, step, axes, cells, scales, out, row, count)
            elif operation == TOTAL:
                _total(steps, step, axes, cells, scales, logs, row, count)
                if count == 1 and logs[row] == -inf:
                    break
            elif operation == INDICATE:
                _indicate(steps, step, axes, cells, scales, values, row, count)
            else:
                _trace(steps, step, axes, cells, scales, values, row)


@helper
def _contract(
    steps: Ints,
    step: int,
    axes: Ints,
    cells: Floats,
    scales: Ints,
    offsets: Ints,
    values: Codes,
    row: int,
    count: int,
    share: tuple[int, int],
) -> None:
    loop, first, half = steps[step, LOOP], steps[step, INNER], offsets.shape[1] // 2
    is_wide, x = len(scales) > 0, steps[step, X]
    if loop <= PRODUCT_RUN:
        inner = axes[first, LENGTH]
    else:
        inner = _tabulate(axes, first, steps[step, MIDDLE], offsets, 0)
    middle = half + _tabulate(axes, steps[step, MIDDLE], steps[step, OUTER], offsets, half)
    if steps[step, OPERATION] == GATHER:
        x += _observe(steps, step, axes, offsets, values, row, count)
    guard = steps[step, GUARD] - steps[step, Z] if steps[step, GUARD] else 0
    outer = _length(axes, steps[step, OUTER], steps[step, BLOCKS])
    blocks = _length(axes, steps[step, BLOCKS], steps[step, FIXED])
    size, begin, end = steps[step, SIZE], 0, 1
    if blocks > 1 or share[1] > 1:  # which spares small steps three divisions
        size, begin, end = size // blocks, blocks * share[0], blocks * (share[0] + 1)
        begin, end = begin // share[1], end // share[1]
    for block in range(begin, end):
        z = steps[step, Z] + block * size
        if steps[step, CLEARS]:
            for i in range(size):
                cells[at(z + i)] = 0.0
        for turn in range(block * outer, (block + 1) * outer):
            dz, dx, dy = _locate(axes, steps[step, OUTER], steps[step, FIXED], turn)
            place = (steps[step, Z] + dz, x + dx, steps[step, Y] + dy)
            if is_wide:
                _wide_tile(steps, step, axes, cells, scales, offsets, place, inner, half, middle)
            else:
                _tile(loop, cells, offsets, place, guard, inner, half, middle)
        if is_wide:
            _rescale(cells, scales, z, z + size)


@helper
def _length(axes: Ints, first: int, last: int) -> int:
    length = 1
    for axis in range(first, last):
        length *= axes[at(axis), LENGTH]
    return length


@helper
def _locate(axes: Ints, first: int, last: int, turn: int) -> tuple[int, int, int]:
    z = x = y = 0
    for axis in range(first, last):
        turn, index = turn // axes[axis, LENGTH], turn % axes[axis, LENGTH]
        z, x, y = z + index * axes[axis, Z], x + index * axes[axis, X], y + index * axes[axis, Y]
    return z, x, y


@helper
def _tabulate(axes: Ints, first: int, last: int, offsets: Ints, start: int) -> int:
    """List the offsets in z, x and y of every configuration of these axes. Return how many."""
    offsets[0, at(start)] = offsets[1, at(start)] = offsets[2, at(start)] = 0
    done = 1
    for axis in range(first, last):
        z, x, y = axes[at(axis), Z], axes[at(axis), X], axes[at(axis), Y]
        whole, i = done * axes[at(axis), LENGTH], start
        while i + done < start + whole:
            offsets[0, at(i + done)] = offsets[0, at(i)] + z
            offsets[1, at(i + done)] = offsets[1, at(i)] + x
            offsets[2, at(i + done)] = offsets[2, at(i)] + y
            i += 1
        done = whole
    return done


@helper
def _observe(
    steps: Ints, step: int, axes: Ints, offsets: Ints, values: Codes, row: int, count: int
) -> int:
    """Return the offset of the observed values in x. In a batch, give each lane its own."""
    shift, first = 0, steps[step, INNER]
    is_batch = first < steps[step, MIDDLE] and axes[first, X] == 0
    for axis in range(steps[step, FIXED], steps[step, END]):
        variable, stride = at(axes[axis, LENGTH]), axes[axis, X]
        if is_batch:
            for lane in range(count):
                offsets[1, lane] += stride * values[variable, at(row + lane)]
        else:
            shift += stride * values[variable, row]
    return shift


@summing_helper
def _tile(
    loop: int,
    cells: Floats,
    offsets: Ints,
    place: tuple[int, int, int],
    guard: int,
    inner: int,
    first: int,
    last: int,
) -> None:
    """Run the middle and inner loops. z overlaps neither x nor y."""
    for turn in range(first, last):
        z = place[0] + offsets[0, at(turn)]
        x = place[1] + offsets[1, at(turn)]
        y = place[2] + offsets[2, at(turn)]
        if loop == SCALED_RUN or loop == SCALED:  # noqa: SIM109
            weight = cells[at(y)]
            if weight == 0:
                continue
            if loop == SCALED_RUN:
                for i in range(inner):
                    cells[at(z + i)] += weight * cells[at(x + i)]
            else:
                for i in range(inner):
                    cells[at(z + offsets[0, i])] += weight * cells[at(x + offsets[1, i])]
        elif loop == DOT_RUN or loop == DOT:  # noqa: SIM109
            if guard and cells[at(z + guard)] == 0:
                continue
            total = 0.0
            if loop == DOT_RUN:
                for i in range(inner):
                    total += cells[at(x + i)] * cells[at(y + i)]
            else:
                for i in range(inner):
                    total += cells[at(x + offsets[1, i])] * cells[at(y + offsets[2, i])]
            cells[at(z)] += total
        elif loop == PRODUCT_RUN:
            for i in range(inner):
                cells[at(z + i)] += cells[at(x + i)] * cells[at(y + i)]
        else:
            for i in range(inner):
                term = cells[at(x + offsets[1, i])] * cells[at(y + offsets[2, i])]
                cells[at(z + offsets[0, i])] += term


@helper
def _wide_tile(
    steps: Ints,
    step: int,
    axes: Ints,
    cells: Floats,
    scales: Ints,
    offsets: Ints,
    place: tuple[int, int, int],
    inner: int,
    first: int,
    last: int,
) -> None:
    is_run, axis = steps[step, LOOP] <= PRODUCT_RUN, steps[step, INNER]
    maximises = steps[step, OPERATION] == MAXIMISE
    for turn in range(first, last):
        for i in range(inner):
            z = at(place[0] + offsets[0, turn] + (i * axes[axis, Z] if is_run else offsets[0, i]))
            x = at(place[1] + offsets[1, turn] + (i * axes[axis, X] if is_run else offsets[1, i]))
            y = at(place[2] + offsets[2, turn] + (i * axes[axis, Y] if is_run else offsets[2, i]))
            term = cells[x] * cells[y]
            if term != 0:
                old, new, scale = _aligned(cells[z], scales[z], term, scales[x] + scales[y])
                cells[z], scales[z] = max(old, new) if maximises else old + new, scale


@helper
def _aligned(old: float, old_scale: int, new: float, new_scale: int) -> tuple[float, float, int]:
    """Bring two wide numbers to one scale. The second is not zero."""
    if old == 0 or old_scale == new_scale:
        return old, new, new_scale
    if old_scale > new_scale:
        return old, new * _DOWN[min(old_scale - new_scale, 3)], old_scale
    return old * _DOWN[min(new_scale - old_scale, 3)], new, new_scale


@helper
def _rescale(cells: Floats, scales: Ints, start: int, stop: int) -> None:
    for i in range(start, stop):
        while 0 < abs(cells[i]) < _LOW:
            cells[i] *= _UNIT
            scales[i] -= 1
        while abs(cells[i]) > _HIGH:
            cells[i] /= _UNIT
            scales[i] += 1


def widen(cells: Floats) -> tuple[Floats, Ints]:
    """Return plain numbers as the cells and scales of a wide run."""
    mantissas, exponents = np.frexp(cells)
    scales = (exponents.astype(np.int64) + 99) // 200
    return np.ldexp(mantissas, exponents - 200 * scales), scales


@helper
def _sum(cells: Floats, scales: Ints, start: int, size: int, stride: int) -> tuple[float, int]:
    total, scale = 0.0, 0
    for i in range(size):
        cell = at(start + i * stride)
        if len(scales) == 0:
            total += cells[cell]
        elif cells[cell] != 0:
            total, term, scale = _aligned(total, scale, cells[cell], scales[cell])
            total += term
    return total, scale


@helper
def _total(
    steps: Ints,
    step: int,
    axes: Ints,
    cells: Floats,
    scales: Ints,
    logs: Floats,
    row: int,
    count: int,
) -> None:
    lanes = axes[steps[step, INNER], LENGTH]
    for lane in range(count):
        start = steps[step, X] + (lane if lanes > 1 else 0)
        total, scale = _sum(cells, scales, start, steps[step, SIZE], lanes)
        if total < TRUSTED:
            logs[row + lane] = -inf
        elif steps[step, VARIABLE]:
            logs[row + lane] += log(total) + scale * log(_UNIT)


@helper
def _output(
    steps: Ints,
    step: int,
    axes: Ints,
    cells: Floats,
    scales: Ints,
    out: Floats,
    row: int,
    count: int,
) -> None:
    axis, size, place = steps[step, INNER], steps[step, SIZE], steps[step, VARIABLE]
    x_lanes = axes[axis, LENGTH] if axes[axis, X] else 1
    y_lanes = axes[axis, LENGTH] if axes[axis, Y] else 1
    for lane in range(count):
        total, scale = _sum(cells, scales, steps[step, Y] + lane * axes[axis, Y], size, y_lanes)
        for i in range(size):
            cell = at(steps[step, X] + lane * axes[axis, X] + i * x_lanes)
            share = cells[cell] / total if total else 0.0
            if len(scales) and share:
                shift = scales[cell] - scale
                for _ in range(min(abs(shift), 8)):  # by then it is 0
                    share = share * _UNIT if shift > 0 else share / _UNIT
            out[at(place + i), at(row + lane)] = share


@helper
def _indicate(
    steps: Ints,
    step: int,
    axes: Ints,
    cells: Floats,
    scales: Ints,
    values: Codes,
    row: int,
    count: int,
) -> None:
    lanes, variable = axes[steps[step, INNER], LENGTH], at(steps[step, VARIABLE])
    for state in range(steps[step, SIZE] // lanes):
        z = steps[step, Z] + state * lanes
        for lane in range(count):
            value = values[variable, at(row + lane)]
            cells[at(z + lane)] = 1.0 if (value < 0) | (value == state) else 0.0
        for lane in range(count, lanes):
            cells[z + lane] = 0.0
        for lane in range(lanes if len(scales) else 0):
            scales[z + lane] = 0


@helper
def _trace(
    steps: Ints, step: int, axes: Ints, cells: Floats, scales: Ints, values: Codes, row: int
) -> None:
    """Pick the best state, given those picked so far. Only a wide run traces."""
    x, y, axis = steps[step, X], steps[step, Y], steps[step, INNER]
    for fixed in range(steps[step, FIXED], steps[step, END]):
        x += axes[fixed, X] * values[axes[fixed, LENGTH], row]
        y += axes[fixed, Y] * values[axes[fixed, LENGTH], row]
    best, scale = 0.0, 0
    for state in range(axes[axis, LENGTH]):
        term = cells[x] * cells[y]
        if term:
            best, term, scale = _aligned(best, scale, term, scales[x] + scales[y])
            if term > best:
                best, values[steps[step, VARIABLE], row] = term, state
        x, y = x + axes[axis, X], y + axes[axis, Y]
