"""Relations that only make sense from one time slice to the next."""

from dataclasses import dataclass
from typing import Self

from pondera.base.arrays import Floats
from pondera.model.expressions import Apply, Expression, Parent
from pondera.model.relations.base import CYCLE_LENGTH, Column, Family, Point, Relation
from pondera.model.timing import in_slice, split

ONLY_WHOLE = "a whole node can be the same as in the previous slice, but no branch. Spell it out."


class _Temporal(Relation):
    __slots__ = ()

    def tabulate(self, family: Family) -> Floats:
        raise family.error("it has a table only in each slice. Use expand to get those.")


@dataclass(frozen=True, slots=True)
class Shift(_Temporal):
    """A clock: its own value one slice earlier, plus the length of a cycle. See `cycle_in`."""

    @property
    def is_timed(self) -> bool:
        return True

    def within(self, family: Family) -> Family:
        return family.only([_previous(family)])

    def bound(self, family: Family) -> Self:
        if not family.is_numeric or _previous(family) not in family.numbers:
            raise family.error(
                "a shift adds the cycle length to the same numeric variable one slice earlier, "
                "as from 'Age [0]' to 'Age [1]'. Make that a parent."
            )
        return self

    def fitted(self, family: Family) -> Self:
        return self.bound(family)

    def column(self, family: Family, point: Point) -> Column:
        return [self.adding(CYCLE_LENGTH, family)]

    def adding(self, step: Expression, family: Family) -> Expression:
        return Apply("+", (Parent(_previous(family)), step))


@dataclass(frozen=True, slots=True)
class SameAsPrevious(_Temporal):
    """The relation of the nearest earlier slice, moved on. The node's own links are ignored."""

    def bound(self, family: Family) -> Self:
        if not split(family.node.name)[1]:
            raise family.error("only a node in slice 1 or later has a previous slice to follow.")
        return self

    def column(self, family: Family, point: Point) -> Column:
        raise family.error(ONLY_WHOLE)


def _previous(family: Family) -> str:
    variable, time = split(family.node.name)
    return in_slice(variable, time - 1) if time else ""
