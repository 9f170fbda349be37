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
    """Each term (z, x, y) of a step does `new[z] += old[x] * cell[y]`.

    Steps that differ only in their cells share their terms.
    """

    steps: Ints  # (step, 4): first term, last term, first cell, rows that it leaves or `TALLY`
    scales: Floats  # by step
    terms: Codes  # (term, 3)
    factors: Floats  # by cell, its constant part
    cells: Ints  # (cell, 2): the row of `drawn` that multiplies it or -1, and what it adds to z

    @property
    def work(self) -> int:
        """The multiplications in one draw."""
        return int((self.steps[:, 1] - self.steps[:, 0]).sum())

    @property
    def rows_left(self) -> int:
        """The number of weights at the end, if the last step moves them."""
        return int(self.steps[-1, 3])

    def run(self, weights: Floats, drawn: Floats, out: Floats, *, is_last: bool) -> Floats:
        """Add to `out`, and return the weights. All are in C order, with the draw last."""
        draws, rows = drawn.shape[1], int(self.steps[:, 3].max(initial=len(weights)))
        lanes = min(draws, max(_NARROWEST, min(_WIDEST, _CACHED // rows // 8 * 8)))
        left, scratch = (
            np.empty((0 if is_last else self.rows_left, draws)),
            np.empty((2, rows * lanes)),
        )
        kernel = _sweep.costing(self.work * (3.0 + draws))
        with np.errstate(all="ignore"):  # the caller looks at the output
            kernel(*self, drawn.reshape(-1), weights, left, scratch, out.reshape(-1), lanes)
        return left


@Kernel
def _sweep(
    steps: Ints,
    scales: Floats,
    terms: Codes,
    factors: Floats,
    cells: Ints,
    drawn: Floats,
    before: Floats,
    after: Floats,
    scratch: Floats,
    out: Floats,
    lanes: int,
) -> None:
    """Add to `out` and fill `after`. `scratch` twice holds `lanes` draws of the most rows.

    The caller guarantees that every index is in range. No draw's result depends on another's.
    """
    old, new, draws = scratch[0], scratch[1], before.shape[1]
    for start in range(0, draws, lanes):
        count = min(lanes, draws - start)
        for row in range(len(before)):
            for i in range(count):
                old[at(row * lanes + i)] = before[row, at(start + i)]
        for step in range(len(steps)):
            is_tally = steps[step, 3] == TALLY
            target, stride, shift = (out, draws, start) if is_tally else (new, lanes, 0)
            for i in range(steps[step, 3] * lanes):
                new[at(i)] = 0.0
            for term in range(steps[step, 0], steps[step, 1]):
                cell = steps[step, 2] + terms[term, 2]
                z = at((terms[term, 0] + cells[cell, 1]) * stride + shift)
                x, factor = at(terms[term, 1] * np.int64(lanes)), factors[cell] * scales[step]
                if cells[cell, 0] < 0:
                    for i in range(count):
                        target[z + at(i)] += factor * old[x + at(i)]
                else:
                    y = at(cells[cell, 0] * draws + start)
                    for i in range(count):
                        target[z + at(i)] += factor * drawn[y + at(i)] * old[x + at(i)]
            if not is_tally:
                old, new = new, old
        for row in range(len(after)):
            for i in range(count):
                after[row, at(start + i)] = old[at(row * lanes + i)]
