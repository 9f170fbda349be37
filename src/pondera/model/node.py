"""Nodes: immutable values that copies of a model share."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import StrEnum
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

from pondera.base.errors import UnknownName
from pondera.model.domain import Domain
from pondera.model.link import Link

if TYPE_CHECKING:
    from pondera.model.relations.base import Relation
    from pondera.model.statements import Statement

End: TypeAlias = Literal["first", "last"]
Properties: TypeAlias = tuple[tuple[str, str], ...]  # other programs' notes, kept as they came


class Role(StrEnum):
    CHANCE = "chance"
    DECISION = "decision"
    UTILITY = "utility"


class Axis(NamedTuple):
    """The labels of one dimension of a table."""

    name: str
    states: tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Node:
    """A variable, with its parents by name and its relation to them.

    A decision's parents are what is known when it is made, and its relation, if it has one,
    is an imposed policy. Any other node without a relation is unfinished.
    """

    name: str
    role: Role
    domain: Domain
    parents: tuple[str, ...] = ()
    relation: Relation | None = None
    position: tuple[float, float] | None = None  # of the centre, in pixels, y downwards
    comment: str = ""
    title: str = ""  # a caption, which need not be unique
    purpose: str = ""  # such as "Symptom"
    relevance: float | None = None  # nodes at or above a threshold are drawn expanded
    high: End = "last"  # the end of the states that means more
    unit: str = ""
    precision: float | None = None  # for display only
    points: int | None = None  # that its expression takes in each interval of a parent
    criterion: str | None = None  # of a utility; None means the model's first
    properties: Properties = ()
    # In a decision analysis network:
    always_observed: bool = False  # known as soon as the decisions above it are made
    conditions: frozenset[Link] = frozenset()  # its incoming links that restrict or reveal
    # In a chain graph:
    neighbours: frozenset[str] = frozenset()  # the other ends of its undirected links
    # In a qualitative model:
    statements: tuple[Statement, ...] = ()  # the signs, synergies and constraints about it

    @property
    def states(self) -> tuple[str, ...]:
        return self.domain.states

    @property
    def axis(self) -> Axis:
        return Axis(self.name, self.domain.states)

    @property
    def is_number(self) -> bool:
        """Whether it is a chance node without states."""
        return self.role is Role.CHANCE and not self.domain.states

    @property
    def is_imposed(self) -> bool:
        return self.role is Role.DECISION and self.relation is not None

    def link_from(self, parent: str) -> Link:
        link = self.condition_from(parent)
        return replace(link, sign=self.sign_from(parent)) if self.statements else link

    def sign_from(self, source: str) -> str | None:
        """Return the stated sign of a parent's or a neighbour's influence on it."""
        return next(filter(None, (one.sign_from(source) for one in self.statements)), None)

    def condition_from(self, parent: str) -> Link:
        """Return a link as `conditions` holds it, which is without its sign."""
        found = (link for link in self.conditions if link.source == parent)
        return next(found, None) or Link(parent, self.name)

    def index(self, value: object) -> int:
        """Return the position of the state that a label or a number stands for."""
        at = self.domain.find(value)
        if at is None:
            advice = self.domain.remedy(value)
            raise UnknownName(f"node {self.name!r} has no state {value!r}. {advice}")
        return at
