"""A sparse vector of weights, carried through a list of sparse matrices, for many draws at once."""

from typing import NamedTuple

import numpy as np
from numpy import uint64 as at

from pondera.base.arrays import Codes, Floats, Ints
from pondera.engine.jit import Kernel

TALLY = -1  # in place of a step's number of rows: it adds to the output, and moves nothing
_CACHED = 2**12  # weights in one buffer
_NARROWEST, _WIDEST = 16, 256  # draws in one pass


class Sweep(NamedTuple):
    """Each term (z, x, y) of a step does `new[z] += old[x] * cell[y]`, from one weight of 1.

    Steps that differ only in their cells share their terms.
    """

    steps: Ints  # (step, 4): first term, last term, first cell, rows that it leaves or `TALLY`
    terms: Codes  # (term, 3)
    factors: Floats  # by cell, its constant part
    cells: Ints  # (cell, 2): the row of `drawn` that multiplies it or -1, and what it adds to z
    outputs: int

    @property
    def work(self) -> int:
        """The multiplications in one draw."""
        return int((self.steps[:, 1] - self.steps[:, 0]).sum())

    def run(self, drawn: Floats) -> Floats:
        """Return the output as (row, draw), given the cells that vary as (row, draw) in C order."""
        draws, rows = drawn.shape[1], int(self.steps[:, 3].max(initial=1))
        lanes = min(draws, max(_NARROWEST, min(_WIDEST, _CACHED // rows // 8 * 8)))
        out, weights = np.zeros(self.outputs * draws), np.empty((2, rows * lanes))
        kernel = _sweep.costing(self.work * (3.0 + draws))
        with np.errstate(all="ignore"):  # the caller looks at the output
            kernel(*self[:4], drawn.reshape(-1), weights[0], weights[1], out, draws, lanes)
        return out.reshape(self.outputs, draws)


@Kernel
def _sweep(
    steps: Ints,
    terms: Codes,
    factors: Floats,
    cells: Ints,
    drawn: Floats,
    old: Floats,
    new: Floats,
    out: Floats,
    draws: int,
    lanes: int,
) -> None:
    """Add to `out`, with `old` and `new` as scratch for `lanes` draws of the most rows.

    The caller guarantees that every index is in range. No draw's result depends on another's.
    """
    for start in range(0, draws, lanes):
        count = min(lanes, draws - start)
        old[:count] = 1.0
        for step in range(len(steps)):
            is_tally = steps[step, 3] == TALLY
            target, stride, shift = (out, draws, start) if is_tally else (new, lanes, 0)
            for i in range(steps[step, 3] * lanes):
                new[at(i)] = 0.0
            for term in range(steps[step, 0], steps[step, 1]):
                cell = steps[step, 2] + terms[term, 2]
                z = at((terms[term, 0] + cells[cell, 1]) * stride + shift)
                x, factor = at(terms[term, 1] * np.int64(lanes)), factors[cell]
                if cells[cell, 0] < 0:
                    for i in range(count):
                        target[z + at(i)] += factor * old[x + at(i)]
                else:
                    y = at(cells[cell, 0] * draws + start)
                    for i in range(count):
                        target[z + at(i)] += factor * drawn[y + at(i)] * old[x + at(i)]
            if not is_tally:
                old, new = new, old
