"""Relations that hold no numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import prod
from typing import Self

import numpy as np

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


@dataclass(frozen=True, slots=True)
class Sum(Relation):
    """A utility that adds up its parents, which are utilities."""

    def bound(self, family: Family) -> Self:
        if not family.is_utility:
            raise family.error("only a utility can be a sum. Give it a table.")
        for parent in family.parents:
            if parent.role is not Role.UTILITY:
                raise family.error(
                    f"a sum adds utilities, and its parent {parent.name!r} is not one. "
                    "Give that parent a utility node of its own, and add that."
                )
        return self

    def tabulate(self, family: Family) -> Floats:
        raise family.error("a sum has no table. Ask for the tables of its parents.")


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
