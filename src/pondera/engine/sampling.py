"""Forward sampling. A value depends only on the seed, its variable and its row.

The random numbers are SplitMix64 (Steele, Lea and Flood, 2014), a stream for each variable,
indexed by row. So threads cannot change a sample, and a longer one starts with the shorter.
"""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy import uint64 as at
from numpy.typing import NDArray

from pondera.base import progress
from pondera.base.arrays import Ints
from pondera.engine import threads
from pondera.engine.codes import ADDRESS, FIRST, HEAD, LAST
from pondera.engine.jit import Kernel, helper
from pondera.engine.network import Factor, Network

_CERTAIN = 2**53
_BLOCK = 512  # rows; a block of every variable stays in the cache
_WORTH_THREADS = 200_000  # values
_BETWEEN_REPORTS = 50_000_000


class Sampler:
    """Factors as cumulative thresholds. Each factor must come after those of its parents."""

    def __init__(self, sizes: Sequence[int], factors: Sequence[Factor]) -> None:
        sums = [np.cumsum(factor.values, axis=-1) for factor in factors]
        # Dividing makes the last possible state end at exactly 1, so no impossible one is drawn.
        shares = [f._replace(values=s / s[..., -1:]) for f, s in zip(factors, sums, strict=True)]
        network = Network(sizes, shares)
        self._structure = network.structure
        self._thresholds = np.ceil(network.cells * _CERTAIN).astype(np.int64)
        self.code_type = np.dtype(np.uint8 if max(sizes, default=0) <= 256 else np.uint32)

    def draw(self, rows: int, seed: int | None, fixed: Mapping[int, int]) -> NDArray[Any]:
        """Return states by position, as (variable, row). `fixed` variables are set, not drawn."""
        structure = self._structure
        codes = np.empty((len(structure.sizes), rows), dtype=self.code_type)
        for variable, state in fixed.items():
            codes[variable] = state
        drawn = np.delete(structure.factors, structure.own[list(fixed)], axis=0)
        keys = np.random.SeedSequence(seed).generate_state(len(codes), np.uint64)[drawn[:, HEAD]]
        tables = drawn, structure.scopes, structure.sizes, self._thresholds, keys.astype(np.uint64)
        kernel = _draw_rows.costing(8.0 * codes.size)

        def draw_rows(first: int, last: int) -> None:
            with np.errstate(over="ignore"):  # the generator wraps on purpose
                kernel(*tables, codes, first, last)

        shares = threads.available() if codes.size >= _WORTH_THREADS else 1
        stride = max(_BLOCK * shares, _BETWEEN_REPORTS // max(len(codes), 1))
        with progress.task("Sampling", rows) as advance:
            for start in range(0, rows, stride):
                count = min(stride, rows - start)
                edges = [start + count * edge // shares for edge in range(shares + 1)]
                threads.at_once([partial(draw_rows, *part) for part in pairwise(edges)])
                advance(count)
        return codes


@Kernel
def _draw_rows(
    factors: Ints,
    scopes: Ints,
    sizes: Ints,
    thresholds: Ints,
    keys: NDArray[np.uint64],
    codes: NDArray[Any],
    first: int,
    last: int,
) -> None:
    """Write codes[:, first:last] for the variable of each factor, in their order."""
    scratch = np.empty((3, _BLOCK), np.int64)
    columns, chances, states = scratch[0], scratch[1], scratch[2]
    for start in range(first, last, _BLOCK):
        count = min(_BLOCK, last - start)
        for factor in range(len(factors)):
            variable, key = scopes[factors[factor, LAST] - 1], keys[factor]
            _find_columns(factors, factor, scopes, sizes, codes, start, count, columns)
            for i in range(count):
                chances[i] = _uniform(key, start + i)
            _invert(thresholds, columns, chances, sizes[variable], count, states)
            for i in range(count):
                codes[at(variable), at(start + i)] = states[i]


@helper
def _find_columns(
    factors: Ints,
    factor: int,
    scopes: Ints,
    sizes: Ints,
    codes: NDArray[Any],
    start: int,
    count: int,
    columns: Ints,
) -> None:
    address, stride = factors[factor, ADDRESS], sizes[scopes[factors[factor, LAST] - 1]]
    for i in range(count):
        columns[i] = address
    for place in range(factors[factor, LAST] - 2, factors[factor, FIRST] - 1, -1):
        parent = at(scopes[place])
        for i in range(count):
            columns[i] += stride * codes[parent, at(start + i)]
        stride *= sizes[parent]


@helper
def _uniform(key: np.uint64, row: int) -> np.int64:
    """Return a whole number below `_CERTAIN`."""
    bits = key + at(row + 1) * at(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> at(30))) * at(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> at(27))) * at(0x94D049BB133111EB)
    return np.int64((bits ^ (bits >> at(31))) >> at(11))


@helper
def _invert(
    thresholds: Ints, columns: Ints, chances: Ints, size: int, count: int, states: Ints
) -> None:
    """Find in each row the first state whose threshold is above its chance.

    A binary search, a level at a time over all rows. It takes the sign by a shift, because a
    comparison is compiled to a branch, and a random branch is mispredicted.
    """
    for i in range(count):
        states[i] = 0
    while size > 1:
        half = size // 2
        for i in range(count):
            threshold = thresholds[at(columns[i] + states[i] + half - 1)]
            states[i] += half * ((chances[i] - threshold) >> 63) + half
        size -= half
