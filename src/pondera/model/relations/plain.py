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
from pondera.model.expressions import Parent, joined
from pondera.model.relations.base import Column, Decomposition, Family, Piece, Point, Relation


@dataclass(frozen=True, slots=True)
class Uniform(Relation):
    """Every state is equally probable, whatever the parents."""

    def bound(self, family: Family) -> Self:
        if family.is_numeric:
            what = "a utility" if family.is_utility else "a numeric node"
            raise family.error(f"{what} has no states to be uniform over. Give it a table.")
        return self

    def column(self, family: Family, point: Point) -> Column:
        return [1 / len(family.node.states)] * len(family.node.states)

    def tabulate(self, family: Family) -> Floats:
        shape = whole_shape(family)
        return np.full((1, *shape), 1 / shape[-1])

    def decompose(self, family: Family, rank: Mapping[str, int]) -> Decomposition:
        count = len(family.node.states)
        return Decomposition([Piece((family.node.name,), np.full((1, count), 1 / count))])


class _Aggregate(Relation):
    """A number made of its parents, which are all numbers."""

    __slots__ = ()

    def _joined(self, operator: str, neutral: float, family: Family) -> Column:
        operands = [Parent(parent.name) for parent in self.within(family).parents]
        return [joined(operator, operands) if operands else neutral]

    def bound(self, family: Family) -> Self:
        word = type(self).__name__.lower()
        if not family.is_numeric:
            raise family.error(f"only a utility can be a {word}. Give it a table.")
        for parent in family.parents:
            if parent.states:
                raise family.error(
                    f"a {word} is of utilities, and its parent {parent.name!r} is not one. "
                    "Give that parent a utility node of its own, and link that."
                )
        return self

    def within(self, family: Family) -> Family:
        return family.only([p.name for p in family.parents if not p.states])

    def tabulate(self, family: Family) -> Floats:
        raise family.error("it has no table of its own. Ask for the tables of its parents.")


@dataclass(frozen=True, slots=True)
class Sum(_Aggregate):
    """A utility that adds up its parents, which are utilities."""

    def evaluate(self, family: Family, parents: Sequence[NDArray[Any]]) -> Floats:
        return reduce(np.add, parents, np.zeros(1))

    def column(self, family: Family, point: Point) -> Column:
        return self._joined("+", 0.0, family)


@dataclass(frozen=True, slots=True)
class Product(_Aggregate):
    """A utility that multiplies its parents within each scenario, before any expectation."""

    def evaluate(self, family: Family, parents: Sequence[NDArray[Any]]) -> Floats:
        return reduce(np.multiply, parents, np.ones(1))

    def column(self, family: Family, point: Point) -> Column:
        return self._joined("*", 1.0, family)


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
