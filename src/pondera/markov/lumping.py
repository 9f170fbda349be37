"""Making one row of all those that have the same future, and dropping those that earn nothing.

The dead, say, need no row for each age of a device. This is ordinary lumping (Kemeny and Snell,
1960, Finite Markov Chains, section 6.3), found from the last step back to the first.
"""

from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Codes
from pondera.engine.sweep import TALLY
from pondera.markov.frames import MOST_TERMS
from pondera.markov.program import Step

_WORTH_LUMPING = 1000  # terms in the mean step
_SPENT = -1  # the lump of rows that add nothing more to any output


class _Lumped(NamedTuple):
    lumps: Codes  # of each row before some steps
    spans: list[tuple[int, int]]  # of each step's new terms


def lumped(steps: Sequence[Step], terms: Codes) -> tuple[Sequence[Step], Codes]:
    """Return steps and terms that give the same outputs, with less work if there is much."""
    if sum(step.stop - step.start for step in steps) < _WORTH_LUMPING * len(steps):
        return steps, terms
    lumping, backward = _Lumping(terms), list[Step]()
    ahead = np.full(max(1, *(step.rows for step in steps)), _SPENT, np.int32)
    for rows, group in reversed(list(_between_moves(steps))):
        lumps, spans = lumping.of(rows, group, ahead)
        if lumping.count > MOST_TERMS // 4:  # slices that shared their terms no longer do
            return steps, terms
        for step, (start, stop) in zip(group[::-1], spans[::-1], strict=True):
            left = TALLY if step.rows == TALLY else max(int(ahead.max()) + 1, 1)
            backward.append(step._replace(start=start, stop=stop, rows=left))
        ahead = lumps
    return backward[::-1], np.concatenate(lumping.terms)


def _between_moves(steps: Sequence[Step]) -> Iterator[tuple[int, Sequence[Step]]]:
    """Give the steps that read the same rows, with the number of those."""
    ends = [at for at, step in enumerate(steps[:-1], 1) if step.rows != TALLY]
    for start, stop in pairwise([0, *ends, len(steps)]):
        yield steps[start - 1].rows if start else 1, steps[start:stop]


class _Lumping:
    def __init__(self, terms: Codes) -> None:
        self._old, self.terms, self.count = terms, list[Codes](), 0
        self._known: dict[object, _Lumped] = {}

    def of(self, rows: int, steps: Sequence[Step], ahead: Codes) -> _Lumped:
        """Lump the rows that these steps read, given the lumps `ahead` of the last one."""
        alike = [_first_equals(step) for step in steps]
        key = rows, ahead.tobytes(), *((s.start, s.stop) for s in steps), *alike
        if key not in self._known:
            own = [self._live(s, cells, ahead) for s, cells in zip(steps, alike, strict=True)]
            lumps, is_first = _with_equal_terms(rows, own)
            kept = [terms[is_first[terms[:, 1]]] for terms in own]
            for terms in kept:
                terms[:, 1] = lumps[terms[:, 1]]
            bounds = [*accumulate(map(len, kept), initial=self.count)]
            self.terms += kept
            self._known[key], self.count = _Lumped(lumps, [*pairwise(bounds)]), bounds[-1]
        return self._known[key]

    def _live(self, step: Step, cells: Sequence[int], ahead: Codes) -> Codes:
        """Return a step's terms that matter, each with its lump and the first cell of its value."""
        terms = self._old[step.start : step.stop].copy()
        terms[:, 2] = np.array(cells, np.int32)[terms[:, 2]]
        if step.rows != TALLY:
            terms[:, 0] = ahead[terms[:, 0]]
        return np.asarray(terms[terms[:, 0] != _SPENT])


def _first_equals(step: Step) -> tuple[int, ...]:
    firsts: dict[object, int] = {}
    return tuple([firsts.setdefault(cell, at) for at, cell in enumerate(step.cells)])


def _with_equal_terms(rows: int, steps: Sequence[Codes]) -> tuple[Codes, NDArray[np.bool_]]:
    """Return each row's lump, and whether it is the first row of that."""
    terms = np.concatenate(steps)
    before = terms[:, 1].copy()
    terms[:, 1] = np.repeat(np.arange(len(steps)), [*map(len, steps)])
    written = terms[np.argsort(before, kind="stable")].tobytes()
    ends = np.cumsum(np.bincount(before, minlength=rows)) * terms.itemsize * terms.shape[1]
    known = {b"": _SPENT}
    futures = (written[start:stop] for start, stop in pairwise([0, *ends.tolist()]))
    lumps = np.array([known.setdefault(future, len(known) - 1) for future in futures], np.int32)
    return lumps, np.diff(np.maximum.accumulate(lumps), prepend=_SPENT) > 0
