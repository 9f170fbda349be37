"""The PC algorithm: remove the links that tests do not support, find colliders, orient the rest.

Follows Colombo and Maathuis (2014), "Order-independent constraint-based causal structure
learning", JMLR 15:3741-3782: the conditioning sets of one size are all chosen before any link
goes. A pair's separating set is the one with the highest p-value.
"""

from collections.abc import Iterator
from itertools import combinations, takewhile
from typing import Any

from pondera.learning.constraints import Constraints
from pondera.learning.counting import MOST_CELLS
from pondera.learning.graphs import members, undirected
from pondera.learning.independence import Independence, Separations
from pondera.learning.moves import Move, Offer
from pondera.learning.orienting import Orienting

PHASES = ("independence", "colliders", "orientation", "done")


class PC(Orienting):
    """A phase, or a size of conditioning set, ends when it has nothing left that can be done."""

    def __init__(
        self, tester: Independence, constraints: Constraints, significance: float, most_given: int
    ) -> None:
        super().__init__(constraints)
        self._tester, self._significance, self._most_given = tester, significance, most_given
        self._pattern.neighbours = undirected(constraints.allowed)
        self._stage, self._size = 0, 0
        self._tests = tester.best_separations(self._pattern.neighbours, 0)
        self._separations: Separations = {}  # of the pairs whose link has gone

    @property
    def phase(self) -> str:
        return PHASES[self._stage]

    def untested(self) -> list[tuple[int, int]]:
        """Return the pairs that no test separated, though some were too sparse to be made."""
        return sorted(self._tester.untested - self._separations.keys())

    def save(self) -> Any:
        return self._pattern.copy(), self._stage, self._size, self._tests, dict(self._separations)

    def restore(self, saved: Any) -> None:
        pattern, self._stage, self._size, self._tests, separations = saved
        self._pattern, self._separations = pattern.copy(), dict(separations)
        self.parents = self._pattern.parents

    def offers(self) -> Iterator[Offer]:
        lists = self._removals, self._colliders, super().offers, list[Offer]
        return iter(lists[self._stage]())

    def obstacle(self, move: Move) -> str:
        if cause := super().obstacle(move):
            return cause
        child = move.source if move.verb == "reverse" else move.target
        family = {*members(self.parents[child]), *move[1:]} - {-1}
        is_vast = move.verb != "remove" and self._tester.cases.cells(family) > MOST_CELLS
        return f"its target's table would have over {MOST_CELLS:,} cells" * is_vast

    def apply(self, move: Move) -> None:
        if move.verb == "remove" and (pair := (move.source, move.target)) in self._tests:
            self._separations[pair] = self._tests[pair]
        super().apply(move)

    def move_on(self) -> None:
        while self._stage < len(PHASES) - 1 and not any(map(self._can_take, self.offers())):
            self._next_step()

    def complete_phase(self) -> None:
        stage = self._stage
        while self._stage == stage < len(PHASES) - 1:
            if self.phase != "orientation":
                supported = takewhile(lambda offer: offer.is_positive, self.offers())
                for offer in filter(self._can_take, supported):
                    self.apply(offer.move)
            self._next_step()

    def finish(self) -> None:
        while self.phase != "done":
            self.complete_phase()

    def _next_step(self) -> None:
        near = self._pattern.neighbours
        largest = min(self._most_given, max(mask.bit_count() for mask in near) - 1)
        if self.phase == "independence" and self._size < largest:
            self._tests = self._tester.best_separations(near, self._size + 1)
            self._size += 1
            return
        if self.phase == "orientation":
            super().complete_phase()
        self._stage += 1

    def _removals(self) -> Iterator[Offer]:
        near = self._pattern.neighbours
        ranked = sorted((-p, pair, given) for pair, (p, given) in self._tests.items())
        return (
            Offer(Move("remove", one, other), -lack, -lack > self._significance, given)
            for lack, (one, other), given in ranked
            if near[one] >> other & 1
        )

    def _colliders(self) -> list[Offer]:
        """Offer A -> C <- B where A and B are not linked, and C is not what separates them.

        Given C they must also be dependent, and the most dependent come first. Weakly related pairs
        are often separated before that test is reached, and would make many false colliders.
        """
        found = []
        for middle, near in enumerate(self._pattern.neighbours):
            for one, other in combinations(members(near), 2):
                p, given = self._separations.get((one, other), (0.0, (middle,)))
                is_made = self.parents[middle] >> one & self.parents[middle] >> other & 1
                is_apart = not self._pattern.neighbours[one] >> other & 1
                if middle not in given and is_apart and not is_made:
                    found.append(Offer(Move("collide", one, middle, other), p, True, given))
        tests = [((*(o.given or ()), o.move.target, o.move.source), o.move.other) for o in found]
        ranked = sorted(zip(self._tester.each(tests), found, strict=True))
        return [offer for p, offer in ranked if p <= self._significance]
