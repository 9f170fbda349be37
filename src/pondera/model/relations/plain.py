"""Relations that hold no numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from math import prod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pondera.base import memory
from pondera.base.arrays import Floats
from pondera.model.node import Role
from pondera.model.relations.base import Decomposition, Family, Piece, Relation


@dataclass(frozen=True, slots=True)
class Uniform(Relation):
    """Every state is equally probable, whatever the parents."""

    def bound(self, family: Family) -> Self:
        if family.is_utility:
            raise family.error("a utility has no states to be uniform over. Give it a table.")
        return self

    def tabulate(self, family: Family) -> Floats:
        shape = whole_shape(family)
        return np.full((1, *shape), 1 / shape[-1])

    def decompose(self, family: Family, rank: Mapping[str, int]) -> Decomposition:
        count = len(family.node.states)
        return Decomposition([Piece((family.node.name,), np.full((1, count), 1 / count))])


class _Aggregate(Relation):
    """A utility made of its parents, which are all utilities."""

    __slots__ = ()

    def bound(self, family: Family) -> Self:
        word = type(self).__name__.lower()
        if not family.is_utility:
            raise family.error(f"only a utility can be a {word}. Give it a table.")
        for parent in family.parents:
            if parent.role is not Role.UTILITY:
                raise family.error(
                    f"a {word} is of utilities, and its parent {parent.name!r} is not one. "
                    "Give that parent a utility node of its own, and link that."
                )
        return self

    def within(self, family: Family) -> Family:
        return family.only([p.name for p in family.parents if p.role is Role.UTILITY])

    def tabulate(self, family: Family) -> Floats:
        raise family.error("it has no table of its own. Ask for the tables of its parents.")


@dataclass(frozen=True, slots=True)
class Sum(_Aggregate):
    """A utility that adds up its parents, which are utilities."""

    def evaluate(self, family: Family, parents: Sequence[NDArray[Any]]) -> Floats:
        return reduce(np.add, parents, np.zeros(1))


@dataclass(frozen=True, slots=True)
class Product(_Aggregate):
    """A utility that multiplies its parents within each scenario, before any expectation."""

    def evaluate(self, family: Family, parents: Sequence[NDArray[Any]]) -> Floats:
        return reduce(np.multiply, parents, np.ones(1))


MOST_AXES = 60  # NumPy stops at 64


def whole_shape(family: Family) -> tuple[int, ...]:
    """Return the shape of the family's whole table, once it is known to fit in memory."""
    shape = tuple(len(axis.states) for axis in family.axes)
    job = f"the whole table of node {family.node.name!r}"
    advice = "Give it fewer parents, or keep it as a noisy gate."
    memory.require(3 * 8 * prod(shape), job, advice)  # room for two working copies
    if len(shape) > MOST_AXES:
        raise family.error(f"a table can have at most {MOST_AXES - 1} parents. {advice}")
    return shape
