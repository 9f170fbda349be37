"""Graphs over numbered variables, in which a set of variables is the bits of an integer."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Self


def members(mask: int) -> list[int]:
    """Return the variables of a set, in rising order.

    >>> members(0b1010)
    [1, 3]
    """
    found = []
    while mask:
        lowest = mask & -mask
        found.append(lowest.bit_length() - 1)
        mask ^= lowest
    return found


def mask_of(variables: Iterable[int]) -> int:
    return sum(1 << variable for variable in set(variables))


def above(parents: Sequence[int], start: int) -> int:
    """Return a set of variables together with all their ancestors."""
    found = waiting = start
    while waiting:
        last = waiting.bit_length() - 1
        fresh = parents[last] & ~found
        found |= fresh
        waiting ^= 1 << last | fresh
    return found


def transposed(parents: Sequence[int]) -> list[int]:
    """Return each variable's children."""
    children = [0] * len(parents)
    for child, mask in enumerate(parents):
        for parent in members(mask):
            children[parent] |= 1 << child
    return children


def undirected(parents: Sequence[int]) -> list[int]:
    """Return each variable's parents and children."""
    return [up | down for up, down in zip(parents, transposed(parents), strict=True)]


class Reach:
    """Each variable with all its descendants, as `below`, while links come and go."""

    def __init__(self, parents: Sequence[int]) -> None:
        self.below = [1 << variable for variable in range(len(parents))]
        self._children: list[list[int]] = [[] for _ in parents]
        for child, mask in enumerate(parents):
            for parent in members(mask):
                self.add(parent, child)

    def add(self, source: int, target: int) -> None:
        self._children[source].append(target)
        gained, bit = self.below[target], 1 << source
        self.below = [mask | gained if mask & bit else mask for mask in self.below]

    def remove(self, source: int, target: int) -> None:
        self._children[source].remove(target)
        below, bit = self.below, 1 << source
        # A variable's set is a greater number than that of any of its descendants.
        for _, variable in sorted((mask, at) for at, mask in enumerate(below) if mask & bit):
            below[variable] = 1 << variable
            for child in self._children[variable]:
                below[variable] |= below[child]


@dataclass
class Pattern:
    """A graph whose links may have no direction yet."""

    neighbours: list[int]  # by links of any kind
    parents: list[int]

    @classmethod
    def of(cls, parents: Sequence[int], allowed: Sequence[int] = ()) -> Self:
        """Return what all networks with the same independences as this one have in common.

        `allowed` leaves only those in which each variable's parents are among these.
        """
        near = undirected(parents)
        colliding = [
            mask_of(p for p in members(mask) if mask & ~near[p] & ~(1 << p)) for mask in parents
        ]
        pattern = cls(near, colliding)
        for source, target in pattern.loose_links() if allowed else ():
            if not allowed[source] >> target & 1:
                pattern.parents[target] |= 1 << source
        while forced := [link for link in pattern.loose_links() if pattern.reason_for(*link)]:
            for source, target in forced:
                pattern.parents[target] |= 1 << source
        return pattern

    def copy(self) -> Self:
        return type(self)(list(self.neighbours), list(self.parents))

    def way(self, one: int, other: int) -> str:
        """Return how two variables are linked: "->", "<-", "-", or not at all."""
        if self.parents[other] >> one & 1:
            return "->"
        return "<-" if self.parents[one] >> other & 1 else "-" * (self.neighbours[one] >> other & 1)

    def loose(self, variable: int) -> list[int]:
        """Return the neighbours by links without a direction."""
        others = members(self.neighbours[variable] & ~self.parents[variable])
        return [other for other in others if not self.parents[other] >> variable & 1]

    def loose_links(self) -> list[tuple[int, int]]:
        """Return each link without a direction, once in either direction."""
        return [(one, other) for one in range(len(self.parents)) for other in self.loose(one)]

    def reason_for(self, source: int, target: int) -> str:
        """Say why a loose link can only point this way, if that is so.

        Follows Meek (1995), "Causal inference and causal explanation with background
        knowledge", UAI 11:403-410.
        """
        near, parents = self.neighbours, self.parents
        if parents[source] & ~near[target]:
            return "the other way would make a new collider"
        if any(parents[between] >> source & 1 for between in members(parents[target])):
            return "the other way would close a cycle"
        loose = mask_of(self.loose(source)) & ~(1 << target)
        for between in members(parents[target] & near[source]):
            apart = parents[target] & loose & ~near[between] & ~(1 << between)
            if (apart and loose >> between & 1) or parents[between] & loose & ~near[target]:
                return "the other way would make a cycle or a new collider"
        return ""
