"""Cases arranged so that many tables can be counted quickly."""

from collections.abc import Iterable, Sequence
from functools import cache, partial
from itertools import accumulate, chain
from math import frexp, inf, lgamma, log, prod
from typing import NamedTuple

import numpy as np

from pondera.base import memory
from pondera.base.arrays import Floats, Ints
from pondera.data.dataset import Cells, Dataset
from pondera.engine import threads
from pondera.engine.jit import Kernel
from pondera.learning import kernels

Job = tuple[Sequence[int], Sequence[int]]  # some variables, and candidates to cross with them

MOST_CELLS = 2**18  # of a table that is scored or tested
_WORTH_THREADS = 2e7  # microseconds if interpreted, which is about a millisecond compiled
_USUAL_CELLS = 64  # of the table that `_effort` is for
_TALL = 50_000  # cases, from which one family may be worth threads
_MOST_TABULATED = 2**15
_MOST_STATES_WITH_BITS = 24  # a variable with more is seldom in a table that is small enough
_SETS_PER_PAIR, _MOST_SETS = 32, 2**18  # whose sums are remembered


class Score(NamedTuple):
    """See `kernels.toggle`."""

    kind: int
    amount: float
    link_cost: float = 0.0


def table_counts(data: Dataset, names: Sequence[str]) -> Floats:
    """Return the weight of the cases in each cell, leaving out those with a blank in these."""
    shape = [len(data.domains[name].states) for name in names]
    cells = prod(shape)
    memory.require(24 * cells, f"the table of {names[-1]!r}", "Give it fewer parents or states.")
    codes = data.codes[[data.places[name] for name in names]]
    index = codes[0].astype(np.intp)
    for own, size in zip(codes[1:], shape[1:], strict=True):
        index *= size
        index += own
    if codes.size and codes.min() < 0:
        index[codes.min(axis=0) < 0] = cells
    return np.bincount(index, data.weights, cells + 1)[:cells].astype(np.float64).reshape(shape)


class Counter:
    """Numbers the variables in the order of their names, so that no column order can matter."""

    def __init__(self, data: Dataset) -> None:
        self.names = sorted(data.domains)
        self.sizes = [len(data.domains[name].states) for name in self.names]
        self.total = data.total
        # A table with far more cells than cases says nothing, and is slow to count.
        self.most_cells = int(min(MOST_CELLS, 2 * self.total))
        self._counts = _arranged(data, [data.places[name] for name in self.names], self.sizes)
        self._rooms = [kernels.room_for(self._counts, MOST_CELLS)]
        self._is_tall = len(data) >= _TALL
        self._effort = 2.0 * (len(data) + 500)  # microseconds for a table, if interpreted

    def cells(self, variables: Iterable[int]) -> int:
        return prod(map(self.sizes.__getitem__, variables))

    def measure(self, jobs: Sequence[Job], kind: int) -> Floats:
        """Return a statistic for each candidate of each job. See `kernels.measure`."""
        out = np.empty(sum(len(candidates) for _, candidates in jobs))
        shares, calls, done = min(len(jobs), self._shares(len(out))), [], 0
        for share in range(shares):
            own = jobs[len(jobs) * share // shares : len(jobs) * (share + 1) // shares]
            lists = [*chain.from_iterable(own)]
            ends = np.fromiter(accumulate(map(len, lists)), np.int64, len(lists))
            flat = np.fromiter(chain.from_iterable(lists), np.int64)
            part = out[done : (done := done + sum(map(len, lists[1::2])))]
            calls.append(
                partial(self._run, kernels.measure, self._rooms[share], part, flat, ends, kind)
            )
        threads.at_once(calls)
        return out

    def toggle(self, family: list[int], most: int, score: Score, out: Floats) -> None:
        """Score a family and its neighbours. See `kernels.toggle`."""
        arguments = np.array(family, np.int64), most, *score
        cells = min(self.cells(family), kernels.MOST_MASKS) if self._is_tall else 0
        if not cells or (shares := self._shares((out == 0).sum() * cells / _USUAL_CELLS)) == 1:
            self._run(kernels.toggle, self._rooms[0], out, *arguments)
            return
        parts = np.full((shares, len(out)), -inf)
        for share, part in enumerate(parts):
            part[share::shares] = out[share::shares]
        run = partial(self._run, kernels.toggle)
        threads.at_once(
            [partial(run, self._rooms[at], parts[at], *arguments) for at in range(shares)]
        )
        parts.max(axis=0, out=out)

    def _shares(self, tables: float) -> int:
        """Return how many threads some tables are worth, once each has a room."""
        shares = threads.available() if tables * self._effort > _WORTH_THREADS else 1
        while len(self._rooms) < shares:
            self._rooms.append(kernels.room_for(self._counts, MOST_CELLS))
        return shares

    def _run(
        self, kernel: Kernel[..., None], room: kernels.Room, out: Floats, *arguments: object
    ) -> None:
        run, counts = kernel.costing(len(out) * self._effort), self._counts
        if run is kernel.interpreted:  # for which a word is slower than its cases
            counts = counts._replace(starts=np.full_like(counts.starts, -1))
        run(counts, room, *arguments, out)


def _arranged(data: Dataset, rows: list[int], sizes: list[int]) -> kernels.Counts:
    codes, weights, scale = np.ascontiguousarray(data.codes), np.empty(0), 1.0
    if data.weights is not None and data.weights.min() == data.weights.max():
        scale = float(data.weights[0])
    elif data.weights is not None:
        order = data.weights.argsort()  # so that no sum depends on the order of the rows
        codes, weights = codes.take(order, axis=1), data.weights[order]
    is_whole = codes.min(axis=1)[rows] >= 0
    keys = np.random.SeedSequence(0).generate_state(2 * len(rows) + 2, np.uint64).view(np.int64)
    keys[-2:] = 0  # the constant adds nothing to a set
    # With a blank, a table's margin is not the table of fewer variables.
    is_exact = is_whole.all() and not len(weights)
    sets = min(_MOST_SETS, 1 << (_SETS_PER_PAIR * len(rows) ** 2).bit_length()) if is_exact else 0
    return kernels.Counts(
        codes,
        np.array(rows, np.int64),
        weights,
        scale,
        np.array([*sizes, 1], np.int64),
        np.array([*(sizes - is_whole), 0], np.int64),
        *_bits(codes, rows, sizes, 0 if len(weights) else _MOST_STATES_WITH_BITS),
        *((np.empty(0), 1.0) if len(weights) else _entropies(len(data), scale)),
        _log_gammas(),
        keys.reshape(-1, 2),
        np.zeros((sets, 2), np.int64),
    )


def _entropies(cases: int, scale: float) -> tuple[Floats, float]:
    """Return n log n in whole quanta, and the quantum. See `kernels.Counts`."""
    amounts = np.arange(cases + 1.0) * scale
    largest = amounts[-1] * (log(cases) + abs(log(scale)) + 1)
    quantum = 2.0 ** max(frexp(largest)[1] - 52, -1000)
    amounts[1:] *= np.log(amounts[1:])
    return np.rint(amounts / quantum), quantum


@cache
def _log_gammas() -> Floats:
    return np.array([inf, *(lgamma(twice / 2) for twice in range(1, _MOST_TABULATED))])


def _bits(codes: Cells, rows: list[int], sizes: list[int], most: int) -> tuple[Ints, kernels.Words]:
    """Return where each variable's bits start, and those of the ones with at `most` states."""
    cases, sizes = codes.shape[1], [size * (size <= most) for size in sizes]
    words = -(-cases // (64 * kernels.BLOCK)) * kernels.BLOCK
    bits = np.zeros((sum(sizes) + 1, 8 * words), np.uint8)
    used, starts = bits[:, : -(-cases // 8)], np.array([0, *accumulate(sizes)], np.int64)
    states = np.arange(most, dtype=np.int16)[:, None]
    for row, size, start in zip(rows, sizes, starts.tolist(), strict=False):
        used[start : start + size] = np.packbits(codes[row] == states[:size], axis=1)
    used[-1] = np.packbits(np.ones(cases, bool))
    return np.where([*sizes, 1], starts, -1), bits.view(np.uint64)
