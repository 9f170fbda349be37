"""Factors over integer variables, packed for the kernels."""

from collections.abc import Sequence
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np

from pondera.base.arrays import Floats, Ints
from pondera.engine.codes import ADDRESS, FIRST, HEAD, LAST, POSITIVE, UTILITY


class Factor(NamedTuple):
    """A table in C order over `scope`: the distribution of its last variable, or a utility.

    Parameter draws need nothing special. They are one more variable, with no factor of its own,
    that each row of a batch observes.
    """

    scope: tuple[int, ...]
    values: Floats
    is_utility: bool = False


class Structure:
    """All that a plan depends on. Networks that differ only in their numbers share plans."""

    __slots__ = ("_key", "factors", "first_free", "likelihoods", "own", "scopes", "sizes", "starts")

    def __init__(self, sizes: Ints, factors: Ints, scopes: Ints, likelihoods: int) -> None:
        self.sizes, self.factors, self.scopes = sizes, factors, scopes
        self.own = np.full(len(sizes), -1)  # each variable's distribution
        distributions = np.flatnonzero(factors[:, HEAD] != UTILITY)
        self.own[factors[distributions, HEAD]] = distributions
        # Where each variable's states start in a list of all states.
        self.starts = np.concatenate([[0], np.cumsum(sizes)]).astype(np.int64)
        self.likelihoods = likelihoods  # the address of a cell for every state
        self.first_free = likelihoods + int(self.starts[-1])
        self._key = (sizes.tobytes(), factors.tobytes(), scopes.tobytes())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Structure) and self._key == other._key


class Network:
    """A structure and its numbers. Cell 0 holds the number 1, and the tables follow."""

    __slots__ = ("__weakref__", "cells", "structure")

    def __init__(self, sizes: Sequence[int], factors: Sequence[Factor]) -> None:
        if 1 in sizes:
            factors = [_without_constants(factor, sizes) for factor in factors]
        self.cells: Floats = np.concatenate([[1.0], *(f.values.ravel() for f in factors)])
        ends = list(accumulate((len(factor.scope) for factor in factors), initial=0))
        addresses = list(accumulate((factor.values.size for factor in factors), initial=1))
        packed = np.empty((len(factors), 5), dtype=np.int64)
        packed[:, FIRST], packed[:, LAST], packed[:, ADDRESS] = ends[:-1], ends[1:], addresses[:-1]
        packed[:, HEAD] = [UTILITY if f.is_utility else f.scope[-1] for f in factors]
        packed[:, POSITIVE] = np.logical_and.reduceat(self.cells > 0, packed[:, ADDRESS])
        scopes = np.fromiter(chain.from_iterable(f.scope for f in factors), dtype=np.int64)
        self.structure = Structure(np.array(sizes, dtype=np.int64), packed, scopes, len(self.cells))


def _without_constants(factor: Factor, sizes: Sequence[int]) -> Factor:
    """Unlink variables that have one state. They carry nothing, and would widen every clique."""
    if not factor.is_utility and sizes[factor.scope[-1]] == 1:
        return Factor(factor.scope[-1:], np.ones(1))
    return factor._replace(scope=tuple(v for v in factor.scope if sizes[v] > 1))
