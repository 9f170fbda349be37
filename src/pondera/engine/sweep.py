"""A sparse vector of weights, carried through a list of sparse matrices, for many draws at once."""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as at

from pondera.base.arrays import Codes, Floats, Ints
from pondera.engine.jit import Kernel, helper

TALLY = -1  # in place of a step's number of rows: it adds to the output, and moves nothing
_CACHED = 2**17  # numbers in one buffer
_NARROWEST, _WIDEST = 32, 256  # draws in one pass; fewer would not fill the vector loop
_LINE = 8  # numbers in a cache line


class Sweep(NamedTuple):
    """Each term (z, x, y) of a step does `new[z] += old[x] * cell[y]`.

    Steps that differ only in their cells share their terms. A cell is a constant, times a register
    if it varies. The rows of `drawn` fill the last registers, and a step's lines fill the first
    ones just before it, so what only one step needs never leaves the cache.
    """

    # (step, 6): first term, last term, rows that it leaves or `TALLY`, first cell, and its first
    # and last line
    steps: Ints
    scales: Floats  # by step
    terms: Codes  # (term, 3)
    factors: Floats  # by cell, its constant part
    cells: Ints  # (cell, 2): its register or -1, and what it adds to z
    # (line, 6): registers x and y, then a, b and c, and the least that the result may be. The
    # result is a * x + b * y + c, or x * y if `a` is 0. A step's nth line fills register n.
    lines: Floats

    @property
    def work(self) -> int:
        """The multiplications in one draw."""
        return int((self.steps[:, 1] - self.steps[:, 0]).sum()) + len(self.lines)

    @property
    def rows_left(self) -> int:
        """The number of weights at the end, if the last step moves them."""
        return int(self.steps[-1, 2])

    def at_constants(self, factors: Floats) -> "Sweep":
        """Return the same steps with a plain number for every cell."""
        steps, cells = self.steps.copy(), self.cells.copy()
        steps[:, 4:], cells[:, 0] = 0, -1
        return Sweep(steps, self.scales, self.terms, factors, cells, self.lines[:0])

    def run(self, weights: Floats, drawn: Floats, out: Floats, *, is_last: bool) -> Floats | None:
        """Add to `out`, and return the weights, or None if a line falls below its least.

        All are in C order, with the draw last.
        """
        draws, rows = drawn.shape[1], int(self.steps[:, 2].max(initial=len(weights)))
        registers = int((self.steps[:, 5] - self.steps[:, 4]).max()) + len(drawn)
        fitting = _CACHED // max(rows, registers) // _NARROWEST * _NARROWEST
        lanes = min(draws, max(_NARROWEST, min(_WIDEST, fitting)))
        left = np.empty((0 if is_last else self.rows_left, draws))
        scratch = _aligned(rows * lanes), _aligned(rows * lanes), _aligned(registers * lanes)
        kernel = _sweep.costing(self.work * (3.0 + draws))
        with np.errstate(all="ignore"):  # the caller looks at the output
            is_sound = kernel(*self, drawn, weights, left, *scratch, out.reshape(-1), lanes)
        return left if is_sound else None


def _aligned(size: int) -> Floats:
    room = np.empty(size + _LINE)
    return room[-room.ctypes.data // room.itemsize % _LINE :][:size]


@Kernel
def _sweep(
    steps: Ints,
    scales: Floats,
    terms: Codes,
    factors: Floats,
    cells: Ints,
    lines: Floats,
    drawn: Floats,
    before: Floats,
    after: Floats,
    old: Floats,
    new: Floats,
    registers: Floats,
    out: Floats,
    lanes: int,
) -> bool:
    """Add to `out`, fill `after`, and say whether every line reached its least.

    `old` and `new` hold `lanes` draws of the most rows, and `registers` as many of each register.
    The caller guarantees that every index is in range. No draw's result depends on another's.
    """
    draws, is_sound = before.shape[1], True
    for start in range(0, draws, lanes):
        count = min(lanes, draws - start)
        _load(before, start, count, old, 0, lanes)
        _load(drawn, start, count, registers, len(registers) - len(drawn) * lanes, lanes)
        for step in range(len(steps)):
            is_sound &= _work_out(lines, steps[step, 4], steps[step, 5], registers, count, lanes)
            is_tally = steps[step, 2] == TALLY
            target, stride, shift = (out, draws, start) if is_tally else (new, lanes, 0)
            for i in range(steps[step, 2] * lanes):
                new[at(i)] = 0.0
            for term in range(steps[step, 0], steps[step, 1]):
                cell = steps[step, 3] + terms[term, 2]
                z = at((terms[term, 0] + cells[cell, 1]) * stride + shift)
                x, factor = at(terms[term, 1] * np.int64(lanes)), factors[cell] * scales[step]
                if cells[cell, 0] < 0:
                    for i in range(count):
                        target[z + at(i)] += factor * old[x + at(i)]
                else:
                    y = at(cells[cell, 0] * lanes)
                    for i in range(count):
                        target[z + at(i)] += factor * registers[y + at(i)] * old[x + at(i)]
            if not is_tally:
                old, new = new, old
        for row in range(len(after)):
            for i in range(count):
                after[row, at(start + i)] = old[at(row * lanes + i)]
    return is_sound


@helper
def _load(rows: Floats, start: int, count: int, into: Floats, first: int, lanes: int) -> None:
    for row in range(len(rows)):
        for i in range(count):
            into[at(first + row * lanes + i)] = rows[row, at(start + i)]


@helper
def _work_out(
    lines: Floats, first: int, last: int, registers: Floats, count: int, lanes: int
) -> bool:
    sound = 0
    for line in range(first, last):
        x, y = at(lines[line, 0] * lanes), at(lines[line, 1] * lanes)
        a, b, c, least = lines[line, 2], lines[line, 3], lines[line, 4], lines[line, 5]
        z = at((line - first) * lanes)
        for i in range(count):
            left, right = registers[x + at(i)], registers[y + at(i)]
            result = left * right if a == 0 else a * left + b * right + c
            registers[z + at(i)] = result
            sound += 1 if result >= least else 0
    return sound == (last - first) * count
