"""The distribution of a sum of utilities, by convolution along a contraction tree."""

from collections.abc import Mapping, Sequence
from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np

from pondera.base import memory
from pondera.base.arrays import Floats, Ints
from pondera.base.errors import TooLarge
from pondera.engine.codes import EVALUATE_SEPARATED, FIRST, LAST, LEFT, RIGHT
from pondera.engine.network import Factor, Network
from pondera.engine.planner import planned_tree
from pondera.engine.unpacking import leaves

_ROUNDING = 1e-13  # of a sum, relative to the size of its terms
_MANY_TOTALS, _MOST_CELLS = 10_000, 2**21  # past both, each further utility multiplies the work
_MANY_PAIRS, _MOST_WORK = 100, 2**27  # of one product, where the network is dense as well
_ADVICE = "Give a number of samples, such as 100,000, to estimate it from simulated cases."


class _Part(NamedTuple):
    """The totals that some factors can come to, and each one's weight as (total, *scope)."""

    scope: tuple[int, ...]
    totals: Floats
    sizes: Floats  # of the terms in each total
    cells: Floats


_NOTHING = _Part((), np.zeros(1), np.zeros(1), np.ones(1))


def distribution_of_sum(
    network: Network,
    factors: Sequence[Factor],
    roles: bytes,
    observed: Mapping[int, int],
    likelihoods: Mapping[int, Floats],
) -> tuple[Floats, Floats]:
    """Return each possible total of the network's utilities, and its probability."""
    nodes, layouts = planned_tree(network.structure, roles, EVALUATE_SEPARATED)
    tables = leaves(network.structure, nodes, factors, observed, likelihoods)
    parts = {node: _leaf(factor) for node, factor in tables.items()}
    for node, row in enumerate(nodes.tolist()):
        if row[LEFT]:
            left, right = parts.pop(row[LEFT]), parts.pop(row[RIGHT], _NOTHING)
            parts[node] = _product(left, right, tuple(layouts[row[FIRST] : row[LAST]].tolist()))
    whole = reduce(lambda left, right: _product(left, right, ()), parts.values(), _NOTHING)
    return whole.totals, whole.cells / whole.cells.sum()


def runs(totals: Floats, sizes: Floats) -> tuple[Ints, Ints]:
    """Return the order that sorts the totals, and where in it each different one starts."""
    order = np.argsort(totals, kind="stable")
    noise = _ROUNDING * (sizes[order][1:] + sizes[order][:-1])
    return order, np.flatnonzero(np.concatenate([[True], np.diff(totals[order]) > noise]))


def _leaf(factor: Factor) -> _Part:
    if not factor.is_utility:
        return _NOTHING._replace(scope=factor.scope, cells=factor.values[None])
    totals = np.unique(factor.values)
    memory.require(8 * len(totals) * factor.values.size, "the risk profile", _ADVICE)
    cells = np.equal.outer(totals, factor.values).astype(np.float64)
    return _Part(factor.scope, totals, abs(totals), cells)


def _product(left: _Part, right: _Part, kept: tuple[int, ...]) -> _Part:
    lengths = dict(
        zip(left.scope + right.scope, left.cells.shape[1:] + right.cells.shape[1:], strict=True)
    )
    scope, pairs = tuple(v for v in kept if v in lengths), len(left.totals) * len(right.totals)
    sides = left, right
    is_long = any(len(p.totals) > _MANY_TOTALS and p.cells.size > _MOST_CELLS for p in sides)
    if is_long or (pairs > _MANY_PAIRS and pairs * prod(lengths.values()) > _MOST_WORK):
        raise TooLarge(f"the risk profile has too many different totals to list. {_ADVICE}")
    memory.require(
        8 * pairs * (6 + 3 * prod(lengths[v] for v in scope)), "the risk profile", _ADVICE
    )
    labels = {variable: at for at, variable in enumerate(lengths, 2)}
    ours, theirs, out = ([labels[v] for v in axes] for axes in (left.scope, right.scope, scope))
    einsum: Any = np.einsum  # whose annotations lack the form with lists
    cells = einsum(left.cells, [0, *ours], right.cells, [1, *theirs], [0, 1, *out])
    cells = cells.reshape(pairs, *cells.shape[2:])
    occurs = cells.reshape(pairs, -1).any(axis=1)
    totals = np.add.outer(left.totals, right.totals).ravel()[occurs]
    sizes = np.add.outer(left.sizes, right.sizes).ravel()[occurs]
    order, starts = runs(totals, sizes)
    cells = np.add.reduceat(cells[occurs][order], starts)
    return _Part(scope, totals[order[starts]], sizes[order[starts]], cells / cells.max())
