"""A value that is certain."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Floats
from pondera.model.names import finite_number
from pondera.model.node import Axis
from pondera.model.relations.base import (
    Column,
    Decomposition,
    Family,
    Piece,
    Point,
    Relation,
    Renaming,
)
from pondera.model.relations.plain import whole_shape
from pondera.model.relations.table import blank_table


@dataclass(frozen=True, slots=True)
class Delta(Relation):
    """One state, or one number, whatever the parents. On a decision it is imposed.

    >>> import pondera
    >>> model = pondera.Model()
    >>> model.add_chance("State", ["well", "ill"], relation=Delta("well"))
    >>> model.column("State")
    {'well': 1.0, 'ill': 0.0}
    """

    value: str | float
    owner: str = field(default="", compare=False, repr=False)  # whose renamed states to follow

    def bound(self, family: Family) -> Self:
        node = family.node
        if family.is_numeric:
            return type(self)(finite_number(self.value, "the value of its delta"))
        return type(self)(node.states[node.index(self.value)], node.name)

    def tabulate(self, family: Family) -> Floats:
        return np.broadcast_to(self._column(family)[0], (1, *whole_shape(family))).copy()

    def decompose(self, family: Family, rank: Mapping[str, int]) -> Decomposition:
        scope = () if family.is_numeric else (family.node.name,)
        return Decomposition([Piece(scope, self._column(family))])

    def evaluate(self, family: Family, parents: Sequence[NDArray[Any]]) -> Floats:
        column = self._column(family)[0]
        shape = np.broadcast_shapes((1,), *(values.shape for values in parents))
        return np.broadcast_to(column, shape + column.shape).copy()

    def column(self, family: Family, point: Point) -> Column:
        if isinstance(self.value, str):
            return [float(state == self.value) for state in family.node.states]
        return [self.value]

    def fitted(self, family: Family) -> Relation:
        is_kept = family.is_numeric or self.value in family.node.states
        return self if is_kept else blank_table(family)

    def renamed(self, renaming: Renaming) -> Self:
        if not isinstance(self.value, str):
            return self
        owner, (state,) = renaming.axis(Axis(self.owner, (self.value,)))
        return type(self)(state, owner)

    def _column(self, family: Family) -> Floats:
        if family.is_numeric:
            return np.array([self.value], dtype=np.float64)
        return np.eye(1, len(family.node.states), family.node.index(self.value))
