"""What a stepwise search can do next, and what every such search offers."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, NamedTuple

from pondera.learning.constraints import Constraints
from pondera.learning.graphs import above

CYCLE, FORBIDDEN, REQUIRED = (
    "it would close a cycle",
    "the link is forbidden",
    "the link is required",
)


class Move(NamedTuple):
    """An edit of the link from `source` to `target`. A collider has a second source, `other`."""

    verb: str  # add, remove, reverse, orient or collide
    source: int
    target: int
    other: int = -1


class Offer(NamedTuple):
    move: Move
    value: float  # a gain, or a p-value
    is_positive: bool = True
    given: tuple[int, ...] | None = None  # the conditioning set of a test
    reason: str = ""


class Stepper(ABC):
    """Automatic learning loops a stepper, and interactive learning steps it."""

    def __init__(self, constraints: Constraints) -> None:
        self.constraints = constraints
        self.parents = list(constraints.start)
        self.blocked: set[Move] = set()

    @property
    @abstractmethod
    def phase(self) -> str: ...

    @abstractmethod
    def offers(self) -> Iterator[Offer]:
        """Yield the edits of this phase, the best first, whether or not they can be made."""

    @abstractmethod
    def obstacle(self, move: Move) -> str:
        """Say why an edit cannot be made, if it cannot."""

    @abstractmethod
    def apply(self, move: Move) -> None:
        """Make an edit that has no obstacle."""

    @abstractmethod
    def complete_phase(self) -> None: ...

    @abstractmethod
    def finish(self) -> None: ...

    def move_on(self) -> None:  # noqa: B027 - a search may have only one phase
        """Leave any phase that has nothing more to offer."""

    def usual(self, move: Move) -> Move:
        """Return an edit as `offers` would spell it."""
        return move

    def misfit(self, move: Move) -> str:
        """Say why a user's edit is none that this graph could have, if so."""
        is_there = self.parents[move.target] >> move.source & 1
        if move.verb == "add":
            return "the link is already there" if is_there else ""
        if move.verb in ("remove", "reverse"):
            return "" if is_there else "there is no such link"
        return "only PC has links to orient"

    def loose_links(self) -> list[tuple[int, int]]:
        """Return the links that have no direction yet."""
        return []

    def save(self) -> Any:
        return list(self.parents)

    def restore(self, saved: Any) -> None:
        self.parents = list(saved)

    def cannot_remove(self, source: int, target: int) -> str:
        return REQUIRED if self.constraints.joined[target] >> source & 1 else ""

    def cannot_point(self, source: int, target: int, count: int = 1) -> str:
        """Say why a link, one of `count`, cannot point this way instead of the other."""
        constraints, parents = self.constraints, self.parents
        if not constraints.allowed[target] >> source & 1:
            is_required = constraints.joined[target] >> source & 1
            return "the opposite link is required" if is_required else FORBIDDEN
        if parents[target].bit_count() + count > constraints.most_parents:
            return "its target has all the parents that it may have"
        return CYCLE if above(parents, parents[source] & ~(1 << target)) >> target & 1 else ""
