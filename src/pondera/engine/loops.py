"""From steps over tensors to loops over addresses.

Each step gets a nest of four loops. The inner one is chosen to be contiguous, or failing that to
hold one operand still, so that its zeros can be skipped. The middle one follows a table of
offsets, the outer one counts through what is left, and around them all the result is cut into
blocks that threads can share.
"""

import numpy as np

from pondera.base.arrays import Bools, Ints
from pondera.engine.codes import (
    ADDRESS,
    BLOCKS,
    CELLS,
    DOT_RUN,
    END,
    FIRST,
    FIXED,
    GATHER,
    GUARD,
    INNER,
    LAST,
    LENGTH,
    LOOP,
    MIDDLE,
    OPERATION,
    OUTER,
    PRODUCT,
    PRODUCT_RUN,
    SCALED,
    SCALED_RUN,
    SIZE,
    TILE,
    TRACE,
    VARIABLE,
    WORK,
    X,
    Y,
    Z,
)
from pondera.engine.jit import Kernel, helper

# `spans` is like `axes`, for one step while it is sorted, with two more columns.
_NAME = 4  # the variable; the batch is the one after the last
_RANK = 5

_IN_Z, _IN_X, _IN_Y = 1, 2, 4
_LARGE = 2**16  # multiplications from which a step is cut into blocks
_ENOUGH_BLOCKS = 8
_INNER_TILE = 64  # a longer strided loop would not stay in the first cache


@Kernel
def assemble(
    steps: Ints,
    varies: Bools,
    addresses: Ints,
    nodes: Ints,
    layouts: Ints,
    factors: Ints,
    scopes: Ints,
    sizes: Ints,
    lanes: int,
) -> tuple[Ints, float]:
    """Rewrite `steps` in place from tensors to addresses. Return their `axes` and their work."""
    rows = len(scopes)
    for step in range(len(steps)):
        for column in range(Z, Y + 1):
            rows += (
                1 + nodes[steps[step, column] // 3, LAST] - nodes[steps[step, column] // 3, FIRST]
            )
    axes, spans = np.empty((rows, 4), np.int64), np.empty((len(sizes) + 1, 6), np.int64)
    places = np.empty(len(sizes) + 1, np.int64)
    for variable in range(len(places)):
        places[variable] = -1
    row, work = 0, 0.0
    for step in range(len(steps)):
        count = _collect(steps, step, varies, nodes, layouts, sizes, lanes, spans, places)
        operation, free = steps[step, OPERATION], count
        for column in range(Z, GUARD + 1):
            steps[step, column] = addresses[steps[step, column]]
        if operation == GATHER:
            count = _add_table(steps, step, factors, scopes, sizes, spans, places, count)
        for span in range(count):
            places[spans[span, _NAME]] = -1
        if operation <= GATHER:
            row = _nest(steps, step, spans, free, axes, row, len(sizes))
        else:
            row = _single_loop(steps, step, spans, count, axes, row, len(sizes))
            free = 0 if operation == TRACE else count
        for span in range(free, count):
            if operation == GATHER or spans[span, _NAME] != steps[step, VARIABLE]:
                row = _copy(spans, span, axes, row)
                axes[row - 1, LENGTH] = spans[span, _NAME]
        steps[step, END] = row
        work += steps[step, WORK]
    return axes[:row], work


@helper
def _collect(
    steps: Ints,
    step: int,
    varies: Bools,
    nodes: Ints,
    layouts: Ints,
    sizes: Ints,
    lanes: int,
    spans: Ints,
    places: Ints,
) -> int:
    """List the step's variables with their strides, z's first and from its innermost out."""
    count = 0
    for column in range(Z, Y + 1):
        tensor, stride = steps[step, column], 1
        if varies[tensor]:
            count = _span(spans, places, count, len(sizes), lanes, column, stride)
            stride = lanes
        for at in range(nodes[tensor // 3, LAST] - 1, nodes[tensor // 3, FIRST] - 1, -1):
            count = _span(spans, places, count, layouts[at], sizes[layouts[at]], column, stride)
            stride *= sizes[layouts[at]]
        if column == Z:
            steps[step, SIZE] = stride
    if steps[step, Z] == 0:
        steps[step, SIZE] = nodes[steps[step, X] // 3, CELLS]
    steps[step, WORK] = 1
    for span in range(count):
        steps[step, WORK] *= spans[span, LENGTH]
    return count


@helper
def _span(
    spans: Ints, places: Ints, count: int, variable: int, length: int, column: int, stride: int
) -> int:
    if places[variable] < 0:
        places[variable] = count
        spans[count, LENGTH], spans[count, _NAME] = length, variable
        spans[count, Z] = spans[count, X] = spans[count, Y] = 0
        count += 1
    spans[places[variable], column] = stride
    return count


@helper
def _add_table(
    steps: Ints,
    step: int,
    factors: Ints,
    scopes: Ints,
    sizes: Ints,
    spans: Ints,
    places: Ints,
    count: int,
) -> int:
    """Make x the table that a gather reads. Its observed variables are listed last."""
    factor, stride = steps[step, VARIABLE], 1
    steps[step, X] = factors[factor, ADDRESS]
    for at in range(factors[factor, LAST] - 1, factors[factor, FIRST] - 1, -1):
        count = _span(spans, places, count, scopes[at], sizes[scopes[at]], X, stride)
        stride *= sizes[scopes[at]]
    return count


@helper
def _single_loop(
    steps: Ints, step: int, spans: Ints, count: int, axes: Ints, row: int, batch: int
) -> int:
    """Give a trace the axis of its variable, and any other bookkeeping that of the batch."""
    wanted = steps[step, VARIABLE] if steps[step, OPERATION] == TRACE else batch
    steps[step, INNER], steps[step, LOOP] = row, PRODUCT
    axes[row, LENGTH], axes[row, Z], axes[row, X], axes[row, Y] = 1, 0, 0, 0
    for span in range(count):
        if spans[span, _NAME] == wanted:
            _copy(spans, span, axes, row)
    for column in range(MIDDLE, FIXED + 1):
        steps[step, column] = row + 1
    return row + 1


@helper
def _nest(steps: Ints, step: int, spans: Ints, count: int, axes: Ints, row: int, batch: int) -> int:
    """Write the step's loops to `axes` from `row` on, and return the next free row."""
    work = steps[step, WORK]
    steps[step, INNER] = row
    if steps[step, OPERATION] == GATHER and count and spans[0, _NAME] == batch:
        steps[step, LOOP] = PRODUCT  # over the rows, each with an offset of its own
        row = _take(spans, 0, axes, row)
    else:
        row = _inner_loop(steps, step, spans, count, axes, row)
    blocks = _rank_outer_axes(steps, step, spans, count)
    tile, steps[step, MIDDLE], steps[step, OUTER] = 1, row, row
    while True:
        span = _lowest_rank(spans, count)
        if span < 0:
            break
        tile *= spans[span, LENGTH]
        fits = tile <= TILE or row == steps[step, MIDDLE]
        is_block = spans[span, _RANK] > work * 2
        row = _take(spans, span, axes, row)
        if fits and not is_block:
            steps[step, OUTER] = row
    steps[step, BLOCKS], steps[step, FIXED] = row - blocks, row
    return row


@helper
def _inner_loop(steps: Ints, step: int, spans: Ints, count: int, axes: Ints, row: int) -> int:
    """Choose the loop with the fewest estimated cycles for each multiplication."""
    work = steps[step, WORK]
    loop, members = PRODUCT, 0
    cycles = 2.5 + 10 / min(work, _INNER_TILE)
    for candidate in (_IN_Z | _IN_X, _IN_Z | _IN_Y, _IN_X | _IN_Y, _IN_Z | _IN_X | _IN_Y):
        run = DOT_RUN if candidate == _IN_X | _IN_Y else SCALED_RUN
        if candidate == _IN_Z | _IN_X | _IN_Y:
            run = PRODUCT_RUN
        length, scattered = 1, 1
        span = _continuing(spans, count, candidate, length)
        while span >= 0:
            length *= spans[span, LENGTH]
            span = _continuing(spans, count, candidate, length)
        for span in range(count):
            scattered *= spans[span, LENGTH] if _members(spans, span) == candidate else 1
        if 0.35 + 14 / length < cycles:
            loop, members, cycles = run, candidate, 0.35 + 14 / length
        if run != PRODUCT_RUN and 1.2 + 10 / min(scattered, _INNER_TILE) < cycles:
            loop, members, cycles = run + SCALED, candidate, 1.2 + 10 / min(scattered, _INNER_TILE)
    if members == _IN_Z | _IN_Y:  # the operand that is held still is always y
        members = _IN_Z | _IN_X
        steps[step, X], steps[step, Y] = steps[step, Y], steps[step, X]
        for span in range(count):
            spans[span, X], spans[span, Y] = spans[span, Y], spans[span, X]
    steps[step, LOOP] = loop
    if loop <= PRODUCT_RUN:
        return _take_run(spans, count, members, axes, row)
    return _take_scattered(spans, count, members, axes, row, work)


@helper
def _take_run(spans: Ints, count: int, members: int, axes: Ints, row: int) -> int:
    """Merge contiguous axes into one, but leave some for the outer loops if there are many."""
    length = 1
    while length < 4 * TILE:
        span = _continuing(spans, count, members, length)
        if span < 0:
            break
        length *= spans[span, LENGTH]
        spans[span, LENGTH] = 0
    axes[row, LENGTH], axes[row, Z] = length, members & _IN_Z
    axes[row, X], axes[row, Y] = 1, members // _IN_Y
    return row + 1


@helper
def _take_scattered(spans: Ints, count: int, members: int, axes: Ints, row: int, work: int) -> int:
    for span in range(count):
        suits = members == 0 or _members(spans, span) == members
        spans[span, _RANK] = spans[span, Z] + spans[span, X] + spans[span, Y] if suits else -1
    tile = 1
    while tile < _INNER_TILE:
        span = _lowest_rank(spans, count)
        if span < 0:
            break
        # Building a table costs as much as using it once, so a small step keeps it short.
        if tile > 1 and (tile * spans[span, LENGTH] > TILE or (not members and tile**2 > work)):
            break
        tile *= spans[span, LENGTH]
        row = _take(spans, span, axes, row)
    return row


@helper
def _rank_outer_axes(steps: Ints, step: int, spans: Ints, count: int) -> int:
    """Rank the axes to walk the largest tensor in memory order. Return how many cut blocks."""
    largest, most = Z, 0
    for column in range(Z, Y + 1):
        for span in range(count):
            if spans[span, column] * spans[span, LENGTH] > most:
                largest, most = column, spans[span, column] * spans[span, LENGTH]
    work, block, blocks = steps[step, WORK], steps[step, SIZE], 0
    for span in range(count - 1, -1, -1):  # so z's outermost come first
        spans[span, _RANK] = min(spans[span, largest], work)
        wanted = work >= _LARGE and block * _ENOUGH_BLOCKS > steps[step, SIZE]
        if wanted and spans[span, Z] * spans[span, LENGTH] == block:
            spans[span, _RANK] = 2 * work + block
            block, blocks = spans[span, Z], blocks + 1
    return blocks


@helper
def _members(spans: Ints, span: int) -> int:
    z, x, y = spans[span, Z] != 0, spans[span, X] != 0, spans[span, Y] != 0
    return int(z * _IN_Z + x * _IN_X + y * _IN_Y)


@helper
def _continuing(spans: Ints, count: int, members: int, stride: int) -> int:
    """Return the axis that has this stride in each of these operands and is in no other, or -1."""
    z, x, y = (members & _IN_Z) * stride, (members >> 1 & 1) * stride, (members >> 2) * stride
    for span in range(count):
        if spans[span, Z] == z and spans[span, X] == x and spans[span, Y] == y:  # noqa: SIM102
            if spans[span, LENGTH] > 1:
                return span
    return -1


@helper
def _lowest_rank(spans: Ints, count: int) -> int:
    lowest = -1
    for span in range(count):
        is_open = spans[span, LENGTH] > 0 and spans[span, _RANK] >= 0
        if is_open and (lowest < 0 or spans[span, _RANK] < spans[lowest, _RANK]):
            lowest = span
    return lowest


@helper
def _take(spans: Ints, span: int, axes: Ints, row: int) -> int:
    row = _copy(spans, span, axes, row)
    spans[span, LENGTH] = 0
    return row


@helper
def _copy(spans: Ints, span: int, axes: Ints, row: int) -> int:
    for column in range(LENGTH, Y + 1):
        axes[row, column] = spans[span, column]
    return row + 1
