"""The kernel for rows that each leave a few variables blank, and not the same ones.

A program keeps an axis for every variable that any row leaves blank, which in a table with
scattered blanks is all of them. So here the planner's order is followed one row at a time, with
what that row gives sliced away. Its blanks then fall into small groups that never meet, and a
family without blanks is one look-up. As in `kernels`, the forward pass is unscaled, and a row
whose total cannot be trusted is run again, here in logarithms. The reverse pass gives every
table's expected counts, or a joint draw of the blanks.
"""

from math import exp, inf, log

import numpy as np
from numpy import uint64 as at
from numpy.typing import NDArray

from pondera.base.arrays import Floats, Ints
from pondera.engine.codes import ADDRESS, FIRST, HEAD, LAST
from pondera.engine.jit import Kernel, helper
from pondera.engine.kernels import TRUSTED

SCORE, COUNT, DRAW = range(3)  # what to do besides finding each row's probability

# Columns of `about`, by variable.
_SIZE, _TURN, _STATE = 0, 1, 2
_NEEDED = 3  # 1 if it, or anything below it, is given
_BUCKET = 4  # the first of the tensors that wait for it, or -1
_STEP = 5  # scratch, 0 between uses
_CLIQUE = 6  # the address of its bucket's product, which has it as the innermost axis
_SPAN = 7  # cells in its message
# Columns of `tensors`, which are the factors and then each variable's message. After FIRST and
# LAST, which are rows of `axes`:
_BASE = 2  # its address, at the given states; -1 for a barren factor
_NEXT = 3  # in its bucket
# Columns of `axes`, which hold only blank variables.
_VARIABLE, _STRIDE = 0, 1

_WIDEST = 50  # variables in a message; more would never fit in memory


@Kernel
def run_rows(
    task: int,
    factors: Ints,
    scopes: Ints,
    sizes: Ints,
    order: Ints,
    given: Ints,
    values: NDArray[np.int16],
    weights: Floats,
    chances: Floats,
    numbers: Floats,
    offsets: Ints,
    logs: Floats,
) -> tuple[int, float]:
    """Write the log of each row's probability to `logs`, and do the `task` for the possible ones.

    `factors` come parents first, and `order` lists every variable that can be blank. `values` is
    (row, `given` variable) with -1 for a blank. `numbers` has three rows: the tables, their logs
    and their counts, each followed by as much room as `offsets` is long. COUNT adds `weights` to
    the counts. DRAW fills the blanks in by `chances`, (row, variable), which lie in [0, 1).
    Return how many rows were done, and the room that the next one needs.
    """
    about = np.zeros((len(sizes), 8), np.int64)
    tensors = np.empty((len(factors) + len(sizes), 4), np.int64)
    axes = np.empty((len(scopes) + (_WIDEST + 1) * len(sizes), 2), np.int64)
    blanks = np.empty(len(sizes), np.int64)
    plain, wide, counts = numbers[0], numbers[1], numbers[2]
    for variable in range(len(sizes)):
        about[variable, _SIZE] = sizes[variable]
    for turn in range(len(order)):
        about[order[turn], _TURN] = turn
    for row in range(len(values)):
        _observe(about, given, values, row)
        used, known = _slice(about, tensors, axes, factors, scopes, wide)
        count, room = _connect(about, tensors, axes, order, blanks, used, len(plain) - len(offsets))
        if room > len(offsets):
            return row, room
        rest = _forward(about, tensors, axes, blanks, count, plain, offsets, False)
        is_wide = rest == -inf
        if is_wide:
            rest = _forward(about, tensors, axes, blanks, count, wide, offsets, True)
        logs[row], cells = known + rest, wide if is_wide else plain
        if logs[row] > -inf and task == COUNT:
            _seed(tensors, about, blanks, count, counts, weights[row])
            _reverse(about, tensors, axes, blanks, count, cells, counts, offsets)
        elif logs[row] > -inf and task == DRAW:
            _draw(about, tensors, axes, blanks, count, cells, chances[row])
            _draw_barren(about, factors, scopes, plain, chances[row])
            for column in range(len(given)):
                values[row, column] = about[given[column], _STATE]
    return len(values), 0.0


@helper
def _observe(about: Ints, given: Ints, values: NDArray[np.int16], row: int) -> None:
    for variable in range(len(about)):
        about[variable, _STATE], about[variable, _NEEDED], about[variable, _BUCKET] = -1, 0, -1
    for column in range(len(given)):
        about[at(given[column]), _STATE] = values[at(row), column]
        about[at(given[column]), _NEEDED] = values[at(row), column] >= 0


@helper
def _slice(
    about: Ints, tensors: Ints, axes: Ints, factors: Ints, scopes: Ints, logs: Floats
) -> tuple[int, float]:
    """Put each factor in its bucket. Return the axes used, and the log of those with no blanks."""
    used, known = 0, 0.0
    for done in range(len(factors)):
        factor = at(len(factors) - 1 - done)
        first, base, stride = used, -1, 1
        if about[at(factors[factor, HEAD]), _NEEDED]:
            base = factors[factor, ADDRESS]
            for place in range(factors[factor, LAST] - 1, factors[factor, FIRST] - 1, -1):
                variable = scopes[at(place)]
                state = about[at(variable), _STATE]
                # Without a branch, as scattered blanks would have it mispredicted.
                axes[at(used), _VARIABLE], axes[at(used), _STRIDE] = variable, stride
                used += int(state < 0)
                base += max(state, 0) * stride
                stride *= about[at(variable), _SIZE]
                about[at(variable), _NEEDED] = 1
        tensors[factor, FIRST], tensors[factor, LAST], tensors[factor, _BASE] = first, used, base
        if used > first:
            _file(about, tensors, axes, len(factors) - 1 - done)
        elif base >= 0:
            known += logs[at(base)]
    return used, known


@helper
def _file(about: Ints, tensors: Ints, axes: Ints, tensor: int) -> None:
    """Put a tensor in the bucket of its earliest variable, and list that axis first."""
    first = at(tensors[at(tensor), FIRST])
    for axis in range(tensors[at(tensor), FIRST] + 1, tensors[at(tensor), LAST]):
        variable, stride = axes[at(axis), _VARIABLE], axes[at(axis), _STRIDE]
        if about[at(variable), _TURN] < about[at(axes[first, _VARIABLE]), _TURN]:
            axes[at(axis), _VARIABLE] = axes[first, _VARIABLE]
            axes[at(axis), _STRIDE] = axes[first, _STRIDE]
            axes[first, _VARIABLE], axes[first, _STRIDE] = variable, stride
    tensors[at(tensor), _NEXT] = about[at(axes[first, _VARIABLE]), _BUCKET]
    about[at(axes[first, _VARIABLE]), _BUCKET] = tensor


@helper
def _connect(
    about: Ints, tensors: Ints, axes: Ints, order: Ints, blanks: Ints, used: int, start: int
) -> tuple[int, float]:
    """List the `blanks` that matter and lay out their messages. Return how many, and the room."""
    count, room = 0, 0.0
    for variable in order:
        tensor = about[at(variable), _BUCKET]
        if tensor < 0:
            continue
        first, span = used, 1.0
        while tensor >= 0:
            for axis in range(tensors[at(tensor), FIRST] + 1, tensors[at(tensor), LAST]):
                other = axes[at(axis), _VARIABLE]
                if not about[at(other), _STEP]:
                    if span > 2.0**_WIDEST:
                        return count, span
                    about[at(other), _STEP], axes[at(used), _VARIABLE] = 1, other
                    span *= about[at(other), _SIZE]
                    used += 1
            tensor = tensors[at(tensor), _NEXT]
        message = len(tensors) - len(about) + variable
        tensors[at(message), FIRST], tensors[at(message), LAST] = first, used
        if used > first:
            _file(about, tensors, axes, message)
        stride = 1
        for axis in range(first, used):
            other = axes[at(axis), _VARIABLE]
            about[at(other), _STEP], axes[at(axis), _STRIDE] = 0, stride
            stride *= about[at(other), _SIZE]
        tensors[at(message), _BASE] = start + int(room)
        about[at(variable), _CLIQUE] = start + int(room) + stride
        about[at(variable), _SPAN], blanks[at(count)] = stride, variable
        count += 1
        room += span * (1 + about[at(variable), _SIZE])
        if room > 2.0**_WIDEST:
            break
    return count, room


@helper
def _align(
    about: Ints, tensors: Ints, axes: Ints, tensor: int, message: int, offsets: Ints
) -> None:
    """Write the address in a tensor that goes with each cell of its bucket's message."""
    offsets[0] = tensors[at(tensor), _BASE]
    for axis in range(tensors[at(tensor), FIRST] + 1, tensors[at(tensor), LAST]):
        about[at(axes[at(axis), _VARIABLE]), _STEP] = axes[at(axis), _STRIDE]
    for axis in range(tensors[at(message), FIRST], tensors[at(message), LAST]):
        variable, done = at(axes[at(axis), _VARIABLE]), axes[at(axis), _STRIDE]
        step, i = about[variable, _STEP], 0
        while i + done < done * about[variable, _SIZE]:
            offsets[at(i + done)] = offsets[at(i)] + step
            i += 1
        about[variable, _STEP] = 0


@helper
def _forward(
    about: Ints,
    tensors: Ints,
    axes: Ints,
    blanks: Ints,
    count: int,
    cells: Floats,
    offsets: Ints,
    is_wide: bool,
) -> float:
    """Return the log of the product of the groups' totals, or -inf if one cannot be trusted."""
    total = 0.0
    for turn in range(count):
        variable = at(blanks[turn])
        size, span, clique = (
            about[variable, _SIZE],
            about[variable, _SPAN],
            about[variable, _CLIQUE],
        )
        message, tensor = len(tensors) - len(about) + blanks[turn], about[variable, _BUCKET]
        for i in range(size * span):
            cells[at(clique + i)] = 0.0 if is_wide else 1.0
        while tensor >= 0:
            _align(about, tensors, axes, tensor, message, offsets)
            stride = axes[at(tensors[at(tensor), FIRST]), _STRIDE]
            for i in range(span):
                z, x, end = clique + i * size, offsets[i], clique + (i + 1) * size
                while z < end:  # too short to repay the vector code of a `for`
                    old, new = cells[at(z)], cells[at(x)]
                    cells[at(z)] = old + new if is_wide else old * new
                    z, x = z + 1, x + stride
            tensor = tensors[at(tensor), _NEXT]
        base = tensors[at(message), _BASE]
        for i in range(span):
            cells[at(base + i)] = _sum(cells, clique + i * size, size, is_wide)
        if span == 1:
            if not is_wide and cells[at(base)] < TRUSTED:
                return -inf
            total += cells[at(base)] if is_wide else log(cells[at(base)])
    return total


@helper
def _sum(cells: Floats, start: int, size: int, is_wide: bool) -> float:
    """Add up a run of cells. Logarithms are left as plain numbers, in proportion."""
    largest, total = -inf, 0.0
    if is_wide:
        for i in range(start, start + size):
            largest = max(largest, cells[i])
        for i in range(start, start + size):
            cells[i] = exp(cells[i] - largest) if largest > -inf else 0.0
    for i in range(start, start + size):
        total += cells[at(i)]
    if is_wide:
        return largest + log(total) if total else -inf
    return total


@helper
def _seed(
    tensors: Ints, about: Ints, blanks: Ints, count: int, counts: Floats, weight: float
) -> None:
    """Count the factors that have no blanks, and give each group's total the row's weight."""
    messages = len(tensors) - len(about)
    for factor in range(messages):
        is_whole = tensors[factor, FIRST] == tensors[factor, LAST]
        if tensors[factor, _BASE] >= 0:
            counts[at(tensors[factor, _BASE])] += weight * is_whole
    for turn in range(count):
        base, span = tensors[at(messages + blanks[turn]), _BASE], about[at(blanks[turn]), _SPAN]
        for i in range(span):
            counts[at(base + i)] = weight if span == 1 else 0.0


@helper
def _reverse(
    about: Ints,
    tensors: Ints,
    axes: Ints,
    blanks: Ints,
    count: int,
    cells: Floats,
    counts: Floats,
    offsets: Ints,
) -> None:
    """Share the counts of each message among its bucket's cells, and so among their tensors."""
    for turn in range(count - 1, -1, -1):
        variable = at(blanks[turn])
        size, span, clique = (
            about[variable, _SIZE],
            about[variable, _SPAN],
            about[variable, _CLIQUE],
        )
        message, tensor = len(tensors) - len(about) + blanks[turn], about[variable, _BUCKET]
        base = tensors[at(message), _BASE]
        for i in range(span):
            if counts[at(base + i)]:
                counts[at(base + i)] /= _sum(cells, clique + i * size, size, False)
        while tensor >= 0:
            _align(about, tensors, axes, tensor, message, offsets)
            stride = axes[at(tensors[at(tensor), FIRST]), _STRIDE]
            for i in range(span):
                z, x, end = clique + i * size, offsets[i], clique + (i + 1) * size
                share = counts[at(base + i)]
                while z < end:
                    counts[at(x)] += share * cells[at(z)]
                    z, x = z + 1, x + stride
            tensor = tensors[at(tensor), _NEXT]


@helper
def _draw(
    about: Ints, tensors: Ints, axes: Ints, blanks: Ints, count: int, cells: Floats, chances: Floats
) -> None:
    """Draw each blank from its bucket's product, at the states of those drawn before it."""
    for turn in range(count - 1, -1, -1):
        variable, cell = blanks[turn], 0
        message, size = len(tensors) - len(about) + variable, about[variable, _SIZE]
        for axis in range(tensors[message, FIRST], tensors[message, LAST]):
            cell += axes[axis, _STRIDE] * about[axes[axis, _VARIABLE], _STATE]
        start = about[variable, _CLIQUE] + cell * size
        about[variable, _STATE] = _pick(cells, start, size, chances[variable])


@helper
def _draw_barren(about: Ints, factors: Ints, scopes: Ints, cells: Floats, chances: Floats) -> None:
    for factor in range(len(factors)):
        head, cell = factors[factor, HEAD], 0
        if about[head, _STATE] < 0:
            for place in range(factors[factor, FIRST], factors[factor, LAST]):
                cell = cell * about[scopes[place], _SIZE] + max(about[scopes[place], _STATE], 0)
            start = factors[factor, ADDRESS] + cell
            about[head, _STATE] = _pick(cells, start, about[head, _SIZE], chances[head])


@helper
def _pick(cells: Floats, start: int, size: int, chance: float) -> int:
    left, picked = chance * _sum(cells, start, size, False), 0
    for state in range(size):
        if cells[start + state] > 0 and left >= 0:  # so rounding never picks an impossible one
            picked = state
        left -= cells[start + state]
    return picked
