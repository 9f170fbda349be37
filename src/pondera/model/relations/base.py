"""What every relation can do. Algorithms see only its tables, its pieces and its columns."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Floats
from pondera.base.errors import ModelError, remedy
from pondera.model.expressions import Expression, Use
from pondera.model.node import Axis, Node, Role
from pondera.model.parameter import Draws

# By parent: the position of its state, its number, or None for a number that is not yet known.
Point: TypeAlias = Mapping[str, Any]
Column: TypeAlias = Sequence[float | Expression]

# Names that no parameter can have.
SLICE, CYCLE_LENGTH = Use("time slice"), Use("cycle length")


class Family(NamedTuple):
    """A node, its parents, and the values of the model's parameters."""

    node: Node
    parents: tuple[Node, ...]
    draws: Draws
    may_not_exist: bool = False  # whether a column of zeros is allowed, and means that
    numbers: frozenset[str] = frozenset()  # the node's parents that are numeric chance nodes
    base: Draws | None = None  # the parameters' own values, where `draws` stands in for them
    may_guess: bool = True  # whether `fitted` may average or rescale, or must leave cells blank

    @property
    def is_utility(self) -> bool:
        return self.node.role is Role.UTILITY

    @property
    def is_numeric(self) -> bool:
        """Whether the node has a number in place of states, as a utility does."""
        return not self.node.domain.states

    @property
    def tabular(self) -> Family:
        """The family without its `numbers`, which a table has no axes for."""
        if not self.numbers:
            return self
        return self._replace(parents=tuple(p for p in self.parents if p.name not in self.numbers))

    @property
    def axes(self) -> tuple[Axis, ...]:
        """The axes of the whole table: the parents, then the node unless it is a number."""
        parents = self.tabular.parents
        members = parents if self.is_numeric else (*parents, self.node)
        return tuple([Axis(member.name, member.domain.states) for member in members])

    def only(self, names: Collection[str]) -> Family:
        """Return the family with just those of its parents that are named."""
        return self._replace(parents=tuple(p for p in self.parents if p.name in names))

    def in_order(self, names: Sequence[str]) -> Family:
        """Return the family with just these parents, in this order."""
        parents = {parent.name: parent for parent in self.parents}
        for name in names:
            if name not in parents:
                raise self.error(f"{name!r} is not one of its parents. {remedy(name, parents)}")
        return self._replace(parents=tuple(parents[name] for name in names))

    def error(self, cause: str, given: Mapping[str, str] | None = None) -> ModelError:
        return ModelError.at(self.node.name, cause, given)


@dataclass(frozen=True, slots=True)
class Renaming:
    """A new name for one node, for some of its states, or both."""

    old: str
    new: str
    states: Mapping[str, str] = field(default_factory=dict)

    def name(self, name: str) -> str:
        return self.new if name == self.old else name

    def axis(self, axis: Axis) -> Axis:
        if axis.name != self.old:
            return axis
        return Axis(self.new, tuple(self.states.get(state, state) for state in axis.states))


class Piece(NamedTuple):
    """The distribution of the last variable of `scope` given the others, as (draw, *scope).

    A number in `scope` is an auxiliary variable that exists only within its relation.
    """

    scope: tuple[str | int, ...]
    values: Floats


class Decomposition(NamedTuple):
    """A relation as small pieces, each after those that it depends on, and the node's last."""

    pieces: list[Piece]
    # A state of the node that leaves all auxiliaries only one state, and that state.
    settles: tuple[int, int] | None = None


class Recipe(ABC):
    """A relation as a user states it, before it meets its node's states."""

    __slots__ = ()

    @property
    def parents(self) -> tuple[str, ...]:
        """The parents that it names, so that the user need not list them again."""
        return ()

    def within(self, family: Family) -> Family:
        """Return the family with only the parents that it uses, as a leaf of a tree sees it."""
        return family.only(self.parents)

    @abstractmethod
    def bound(self, family: Family) -> Relation:
        """Return the relation for this family, or raise `ModelError` if it does not suit."""


class Relation(Recipe):
    """An immutable value that holds its numbers by label."""

    __slots__ = ()

    @abstractmethod
    def tabulate(self, family: Family) -> Floats:
        """Return the whole table as (draw, *family.axes), each distribution summing to 1.

        There is one draw unless a parameter that it uses has more.
        """

    def decompose(self, family: Family, rank: Mapping[str, int]) -> Decomposition:
        """Return conditional distributions whose product, less auxiliaries, is the table.

        Relations that take in their parents one by one all do so in the order of `rank`, so that
        chains over the same parents run side by side and do not tangle.
        """
        scope = (*[parent.name for parent in family.parents], family.node.name)
        return Decomposition(
            [Piece(scope[: len(scope) - family.is_numeric], self.tabulate(family))]
        )

    def evaluate(self, family: Family, parents: Sequence[NDArray[Any]]) -> Floats:
        """Return a utility's value, given each parent's: a utility's number, or a state's position.

        The arrays broadcast against each other, and their first axis is the draw.
        """
        table = self.tabulate(family)
        return np.asarray(table[(each_draw(table, parents), *parents)])

    @abstractmethod
    def column(self, family: Family, point: Point) -> Column:
        """Return the node's number, or each state's probability, at one point of its parents.

        A cell is a number, or an expression over parents, parameters, `SLICE` and `CYCLE_LENGTH`.
        A column is as it was written, and may need dividing by its sum.
        """

    def fitted(self, family: Family) -> Relation:
        """Follow states or parents that came, went or moved. New cells are left blank."""
        return self

    def renamed(self, renaming: Renaming) -> Self:
        return self

    def rewritten(self, change: Callable[[Expression], Expression]) -> Self:
        """Return the relation with `change` made to each term of its expressions."""
        return self

    def require_finished(self, family: Family) -> None:
        """Raise `ModelError` if a number is still missing."""

    @property
    def parameters(self) -> frozenset[str]:
        """The names of the parameters that it uses."""
        return frozenset()

    @property
    def is_timed(self) -> bool:
        """Whether its columns use `SLICE` or `CYCLE_LENGTH`."""
        return False

    @property
    def cuts(self) -> Mapping[str, Sequence[float]]:
        """By numeric parent, each number at which `column` starts to take another branch."""
        return {}

    def operands(self, family: Family) -> Collection[str]:
        """Return the parents whose values its cells may compute with."""
        return {*self.parents, *(parent.name for parent in self.within(family).parents)}


def each_draw(table: Floats, parents: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """Return an index of a table's draws that broadcasts against its parents' states."""
    return np.arange(len(table)).reshape(-1, *[1] * (parents[0].ndim - 1 if parents else 0))
