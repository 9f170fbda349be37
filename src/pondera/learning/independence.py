"""Tests of whether two variables are independent given others."""

from collections.abc import Iterator, Sequence
from itertools import chain, combinations, compress, islice
from math import comb

import numpy as np

from pondera.base import progress
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.learning.counting import MOST_CELLS, Counter
from pondera.learning.graphs import members
from pondera.learning.kernels import CHI_SQUARE, G

TESTS = {"g": G, "chi2": CHI_SQUARE}
MOST_TESTS = 50_000_000  # with conditioning sets of one size

_JOBS_AT_ONCE = 2000

Given = tuple[int, ...]
Separations = dict[tuple[int, int], tuple[float, Given]]  # by pair, the lower variable first
_Job = tuple[Given, list[int]]  # a conditioning set and one variable, and the others to test


class Independence:
    """The degrees of freedom are nominal. A case is left out of a test that it has a blank in."""

    def __init__(self, cases: Counter, kind: int) -> None:
        self.cases, self._kind = cases, kind
        self.untested: set[tuple[int, int]] = set()  # pairs of which some table was too sparse
        self._freedoms = np.array(cases.sizes) - 1

    def p_values(self, jobs: Sequence[_Job]) -> Floats:
        from scipy.special import chdtrc

        cases = self.cases
        statistics = cases.measure(jobs, self._kind).clip(0)
        own = [cases.cells(known[:-1]) * (cases.sizes[known[-1]] - 1) for known, _ in jobs]
        others = [other for _, others in jobs for other in others]
        freedoms = np.repeat(own, [len(others) for _, others in jobs]) * self._freedoms[others]
        # Rounded, so that a pair gets one p-value whichever of the two is tested against the other.
        return np.where(freedoms > 0, chdtrc(np.maximum(freedoms, 1), statistics.round(8)), 1.0)

    def each(self, tests: Sequence[tuple[Given, int]]) -> list[float]:
        """Return the p-value of each test, or 1 if its table is too large."""
        fits = [self.cases.cells((*known, other)) <= MOST_CELLS for known, other in tests]
        jobs = [(known, [other]) for known, other in compress(tests, fits)]
        values = iter(self.p_values(jobs).tolist() if jobs else ())
        return [next(values) if is_made else 1.0 for is_made in fits]

    def best_separations(self, neighbours: list[int], size: int) -> Separations:
        """Return each linked pair's highest p-value, given `size` neighbours of either."""
        degrees = [mask.bit_count() for mask in neighbours]
        count = sum(degree * comb(degree - 1, size) for degree in degrees if degree)
        if count > MOST_TESTS:
            hub = self.cases.names[degrees.index(max(degrees))]
            raise PonderaError(
                f"{hub!r} keeps {max(degrees)} neighbours, so conditioning on {size} takes "
                f"{count:,} tests, and the limit is {MOST_TESTS:,}. Set 'max_given' to "
                f"{size - 1}, or use another method."
            )
        best: Separations = {}
        jobs = self._jobs(neighbours, size)
        with progress.task(f"Testing given {size}", sum(comb(d, size) for d in degrees)) as advance:
            while some := list(islice(jobs, _JOBS_AT_ONCE)):
                self._keep_best(some, best)
                advance(len(some))
        return best

    def _jobs(self, neighbours: list[int], size: int) -> Iterator[_Job]:
        sizes = self.cases.sizes
        largest, most = max(sizes), self.cases.most_cells if size else MOST_CELLS
        for one, near in enumerate(neighbours):
            listed = members(near)
            for given in combinations(listed, size):
                others, shared = near, (1 << one) - 1
                for known in given:
                    others ^= 1 << known
                    shared &= neighbours[known]  # who have made this very test already
                if others := others & ~shared:
                    tested = [other for other in listed if others >> other & 1]
                    cells = self.cases.cells((*given, one))
                    if cells * largest > most:  # a test would find independence for want of cases
                        sparse = {other for other in tested if cells * sizes[other] > most}
                        self.untested.update((min(one, o), max(one, o)) for o in sparse)
                        tested = [other for other in tested if other not in sparse]
                    if tested:
                        yield (*given, one), tested

    def _keep_best(self, jobs: list[_Job], best: Separations) -> None:
        values, lengths = self.p_values(jobs), [len(others) for _, others in jobs]
        ones = np.repeat([known[-1] for known, _ in jobs], lengths)
        others = np.fromiter(chain.from_iterable(others for _, others in jobs), np.int64)
        pairs = np.minimum(ones, others) * len(self._freedoms) + np.maximum(ones, others)
        ranked = (-values).argsort(kind="stable")
        keys, firsts = np.unique(pairs[ranked], return_index=True)
        tops = ranked[firsts]
        homes = np.repeat(np.arange(len(jobs)), lengths)[tops]
        for key, value, home in zip(
            keys.tolist(), values[tops].tolist(), homes.tolist(), strict=True
        ):
            pair = divmod(key, len(self._freedoms))
            if pair not in best or value > best[pair][0]:
                best[pair] = value, jobs[home][0][:-1]
