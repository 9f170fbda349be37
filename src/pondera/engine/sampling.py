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
from pondera.base.arrays import Floats, Ints
from pondera.engine import threads
from pondera.engine.codes import ADDRESS, FIRST, LAST
from pondera.engine.jit import Kernel, helper
from pondera.engine.network import Factor, Network

_BLOCK = 1024  # rows; a block of every variable stays in the cache
_WORTH_THREADS = 200_000  # values
_BETWEEN_REPORTS = 50_000_000


def cumulative(sizes: Sequence[int], factors: Sequence[Factor]) -> Network:
    """Return the network to sample from. Each factor must come after those of its parents."""
    sums = [np.cumsum(factor.values, axis=-1) for factor in factors]
    # Dividing makes the last possible state end at exactly 1, so no impossible one is drawn.
    return Network(
        sizes, [f._replace(values=s / s[..., -1:]) for f, s in zip(factors, sums, strict=True)]
    )


def code_type(network: Network) -> type[np.uint8] | type[np.uint32]:
    return np.uint8 if network.structure.sizes.max(initial=0) <= 256 else np.uint32


def draw(network: Network, rows: int, seed: int | None, fixed: Mapping[int, int]) -> NDArray[Any]:
    """Return states by position, as (variable, row). `fixed` variables are set, not drawn."""
    structure = network.structure
    count = len(structure.sizes)
    codes: NDArray[Any] = np.empty((count, rows), dtype=code_type(network))
    for variable, state in fixed.items():
        codes[variable] = state
    factors = np.delete(structure.factors, structure.own[list(fixed)], axis=0)
    keys = np.random.SeedSequence(seed).generate_state(count, np.uint64).astype(np.uint64)
    kernel = _draw_rows.costing(8.0 * codes.size)
    shares = threads.available() if codes.size >= _WORTH_THREADS else 1
    stride = max(_BLOCK * shares, _BETWEEN_REPORTS // max(count, 1))

    def draw_rows(first: int, last: int) -> None:
        with np.errstate(over="ignore"):  # the generator wraps on purpose
            kernel(
                factors, structure.scopes, structure.sizes, network.cells, keys, codes, first, last
            )

    with progress.task("Sampling", rows) as advance:
        for start in range(0, rows, stride):
            stop = min(rows, start + stride)
            edges = [start + (stop - start) * edge // shares for edge in range(shares + 1)]
            threads.at_once([partial(draw_rows, *part) for part in pairwise(edges)])
            advance(stop - start)
    return codes


@Kernel
def _draw_rows(
    factors: Ints,
    scopes: Ints,
    sizes: Ints,
    cells: Floats,
    keys: NDArray[np.uint64],
    codes: NDArray[Any],
    first: int,
    last: int,
) -> None:
    """Write codes[:, first:last] for the variable of each factor, whose table is cumulative."""
    columns, chances = np.empty(_BLOCK, np.int64), np.empty(_BLOCK, np.float64)
    for start in range(first, last, _BLOCK):
        count = min(_BLOCK, last - start)
        for factor in range(len(factors)):
            variable = scopes[factors[factor, LAST] - 1]
            for i in range(count):
                columns[i] = factors[factor, ADDRESS]
                chances[i] = _uniform(keys[variable], start + i)
            stride = sizes[variable]
            for place in range(factors[factor, LAST] - 2, factors[factor, FIRST] - 1, -1):
                parent = at(scopes[place])
                for i in range(count):
                    columns[i] += stride * codes[parent, at(start + i)]
                stride *= sizes[parent]
            _invert(cells, columns, chances, sizes[variable], codes, variable, start, count)


@helper
def _uniform(key: np.uint64, row: int) -> float:
    bits = key + at(row + 1) * at(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> at(30))) * at(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> at(27))) * at(0x94D049BB133111EB)
    return float(np.int64((bits ^ (bits >> at(31))) >> at(11))) * 2.0**-53


@helper
def _invert(
    cells: Floats,
    columns: Ints,
    chances: Floats,
    size: int,
    codes: NDArray[Any],
    variable: int,
    start: int,
    count: int,
) -> None:
    """Pick in each row the first state whose cumulative probability is above its chance."""
    for i in range(count):
        codes[at(variable), at(start + i)] = 0
    left = size
    while left > 1:  # a binary search with no branches, a level at a time over all rows
        half = left // 2
        for i in range(count):
            step = half * int(cells[at(columns[i] + half - 1)] <= chances[i])
            columns[i] += step
            codes[at(variable), at(start + i)] += step
        left -= half
