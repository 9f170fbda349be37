"""One branch of a tree, and the rules that the branches on one parent obey together."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from pondera.base.errors import PonderaError, listing
from pondera.model.node import Node
from pondera.model.relations.base import Family, Recipe, Relation
from pondera.model.relations.cells import ANY_OTHER, Cells, table_of
from pondera.model.relations.delta import Delta
from pondera.model.span import Span


@dataclass(frozen=True, slots=True)
class Reference:
    """The very relation of the branch with this label, anywhere in the same tree."""

    label: str


@dataclass(frozen=True, slots=True)
class Branch:
    """What holds when the parent is in one of some states, or within a span of numbers."""

    when: tuple[str, ...] | Span
    then: Relation | Reference
    label: str = ""

    def __post_init__(self) -> None:
        if not isinstance(self.label, str) or self.label != self.label.strip():
            raise PonderaError(f"a label must be text with no space around it, not {self.label!r}.")

    @property
    def states(self) -> tuple[str, ...]:
        return () if isinstance(self.when, Span) else self.when

    @property
    def condition(self) -> str:
        return str(self.when) if isinstance(self.when, Span) else " or ".join(self.when)


@dataclass(frozen=True, slots=True)
class Rows(Recipe):
    """A leaf as a table is written: over some parents, or with none a single row."""

    over: tuple[str, ...]
    cells: Cells

    @property
    def parents(self) -> tuple[str, ...]:
        return self.over

    def within(self, family: Family) -> Family:
        return family.in_order(self.over)

    def bound(self, family: Family) -> Relation:
        if not self.over and isinstance(self.cells, str) and self.cells in family.node.states:
            return Delta(self.cells).bound(family)
        return table_of(family, self.cells)


def arranged(branches: Sequence[Branch], parent: Node, reachable: Collection[str]) -> list[Branch]:
    """Return the branches in the parent's order, once each `reachable` state has just one."""
    if not parent.states:
        return _by_span(branches, parent)
    branches = _spelt_out(branches, parent, reachable)
    taken = [state for branch in branches for state in branch.states]
    if len(set(taken)) < len(taken):
        twice = [state for state in parent.states if taken.count(state) > 1]
        raise PonderaError(
            f"its tree has more than one branch for {listing(twice)} of {parent.name!r}. Keep one."
        )
    if missing := unclaimed(branches, reachable):
        raise PonderaError(
            f"its tree has no branch for {listing(missing)} of {parent.name!r}. "
            f"Add one, or one for {ANY_OTHER!r}."
        )
    return sorted(branches, key=lambda branch: parent.states.index(branch.states[0]))


def surviving(branches: Sequence[Branch], parent: Node) -> list[Branch]:
    """Return the branches without the states that the parent has lost."""
    if not parent.states:
        return list(branches)
    cut = (replace(b, when=tuple(s for s in b.states if s in parent.states)) for b in branches)
    return [branch for branch in cut if branch.when]


def unclaimed(branches: Sequence[Branch], states: Collection[str]) -> tuple[str, ...]:
    taken = {state for branch in branches for state in branch.states}
    return tuple(state for state in states if state not in taken)


def _spelt_out(
    branches: Sequence[Branch], parent: Node, reachable: Collection[str]
) -> list[Branch]:
    others = [b for b in branches if b.when == (ANY_OTHER,) and ANY_OTHER not in parent.states]
    named = [_with_states(b, parent) for b in branches if not any(b is o for o in others)]
    left = unclaimed(named, reachable)
    if others and not left:
        raise PonderaError(f"no state of {parent.name!r} is left for {ANY_OTHER!r}. Remove it.")
    return [*named, *(replace(branch, when=left) for branch in others)]


def _with_states(branch: Branch, parent: Node) -> Branch:
    if not branch.states:
        raise PonderaError(f"a branch on {parent.name!r} needs some of {listing(parent.states)}.")
    try:
        places = sorted(map(parent.index, branch.states))
    except PonderaError as error:
        raise PonderaError(f"its parent {error}") from None
    return replace(branch, when=tuple(parent.states[at] for at in places))


def _by_span(branches: Sequence[Branch], parent: Node) -> list[Branch]:
    pairs = [(_span(branch, parent), branch) for branch in branches]
    pairs.sort(key=lambda pair: (pair[0].low, not pair[0].has_low))
    for (one, _), (other, _) in pairwise(pairs):
        if not one.ends_before(other):
            raise PonderaError(
                f"the branches {one} and {other} on {parent.name!r} overlap. Shorten one."
            )
    return [replace(branch, when=span) for span, branch in pairs]


def _span(branch: Branch, parent: Node) -> Span:
    if isinstance(branch.when, Span):
        return branch.when
    try:
        return Span.parse(branch.when[0] if len(branch.when) == 1 else branch.when)
    except PonderaError as error:
        raise PonderaError(f"its parent {parent.name!r} is a number, and {error}") from None
