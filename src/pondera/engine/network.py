"""Factors over integer variables, packed for the kernels."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from pondera.base.arrays import Floats, Ints
from pondera.engine.codes import ADDRESS, HEAD, POSITIVE, UTILITY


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

    def __init__(
        self, sizes: Ints, starts: Ints, own: Ints, factors: Ints, scopes: Ints, likelihoods: int
    ) -> None:
        self.sizes, self.factors, self.scopes = sizes, factors, scopes
        self.starts = starts  # of each variable's states, in a list of all states
        self.own = own  # each variable's distribution, or -1
        self.likelihoods = likelihoods  # the address of a cell for every state
        self.first_free = likelihoods + int(starts[-1])
        self._key = (sizes.tobytes(), factors.tobytes(), scopes.tobytes())

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Structure) and self._key == other._key


class Network:
    """A structure and its numbers. Cell 0 holds the number 1, and the tables follow."""

    __slots__ = ("__weakref__", "_sizes", "cells", "structure")

    def __init__(self, sizes: Sequence[int], distributions: Sequence[Factor]) -> None:
        self._sizes = sizes = list(sizes)
        self.cells, factors, scopes = _packed(sizes, distributions, np.ones(1), 0)
        factors[:, POSITIVE] = np.logical_and.reduceat(self.cells > 0, factors[:, ADDRESS])
        own = np.full(len(sizes), -1)
        own[factors[:, HEAD]] = range(len(factors))
        starts = np.array([0, *accumulate(sizes)], dtype=np.int64)
        self.structure = Structure(np.diff(starts), starts, own, factors, scopes, len(self.cells))

    def extended(self, utilities: Sequence[Factor]) -> "Network":
        """Return this network with utilities, whose expected sum its queries then give."""
        base, twin = self.structure, object.__new__(Network)
        twin.cells, factors, scopes = _packed(self._sizes, utilities, self.cells, len(base.scopes))
        tables = np.concatenate([base.factors, factors]), np.concatenate([base.scopes, scopes])
        twin.structure = Structure(base.sizes, base.starts, base.own, *tables, len(twin.cells))
        twin._sizes = self._sizes
        return twin


def _packed(
    sizes: Sequence[int], factors: Sequence[Factor], before: Floats, first: int
) -> tuple[Floats, Ints, Ints]:
    """Return `before` followed by these factors' cells, and their rows and scopes."""
    if 1 in sizes:
        factors = [_without_constants(factor, sizes) for factor in factors]
    rows: list[int] = []
    scopes: list[int] = []
    address = len(before)
    for scope, values, is_utility in factors:
        rows += first, first + len(scope), UTILITY if is_utility else scope[-1], address, 0
        scopes += scope
        first, address = first + len(scope), address + values.size
    cells = np.concatenate([before, *(factor.values for factor in factors)], axis=None)
    return cells, np.array(rows, dtype=np.int64).reshape(-1, 5), np.array(scopes, dtype=np.int64)


def _without_constants(factor: Factor, sizes: Sequence[int]) -> Factor:
    """Unlink variables that have one state. They carry nothing, and would widen every clique."""
    if not factor.is_utility and sizes[factor.scope[-1]] == 1:
        return Factor(factor.scope[-1:], np.ones(1))
    return factor._replace(scope=tuple(v for v in factor.scope if sizes[v] > 1))
