"""Hill climbing: add, remove or reverse the link that gains most.

A tabu walk and restarts follow Koller and Friedman (2009), section 18.4.3.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from heapq import heapify, heappop, heapreplace
from math import inf
from random import Random

from pondera.base import progress
from pondera.learning.graphs import Reach, members
from pondera.learning.moves import CYCLE, Move, Offer, Stepper
from pondera.learning.scores import Scorer

_REVERSAL = -1  # in place of a rank among a family's gains


class HillClimb(Stepper):
    def __init__(self, scorer: Scorer) -> None:
        super().__init__(scorer.constraints)
        self.scorer = scorer

    @property
    def phase(self) -> str:
        return "search"

    def offers(self, barred: Sequence[int] = ()) -> Iterator[Offer]:
        """`barred` holds, for each variable, others that are not to be offered as its parents."""
        families = [*map(self.scorer.family, range(len(self.parents)), self.parents)]
        barred = barred or [0] * len(families)

        def entry(child: int, rank: int) -> tuple[float, int, int, int]:
            ranked, skipped = families[child].ranked, barred[child]
            loss, source = ranked[rank]
            while skipped >> source & 1 and loss < inf:  # as the child's own loss is
                loss, source = ranked[rank := rank + 1]
            return loss, source, child, rank

        heap = [entry(child, 0) for child in range(len(families))]
        heap += [
            (-(gain + families[parent].gains.item(child)), parent, child, _REVERSAL)
            for child, own in enumerate(families)
            for parent, gain in own.removals
        ]
        heapify(heap)
        while heap and heap[0][0] < inf:
            loss, source, target, rank = heap[0]
            if rank == _REVERSAL:
                verb = "reverse"
                heappop(heap)
            else:
                verb = "remove" if self.parents[target] >> source & 1 else "add"
                heapreplace(heap, entry(target, rank + 1))
            yield Offer(Move(verb, source, target), -loss, -loss > self.scorer.noise)

    def obstacle(self, move: Move) -> str:
        verb, source, target, _ = move
        if verb == "add" and self.parents[source] >> target & 1:
            return CYCLE
        if verb == "remove":
            return self.cannot_remove(source, target)
        ends = (source, target) if verb == "add" else (target, source)
        if self.scorer.family(ends[1], self.parents[ends[1]]).gains[ends[0]] == -inf:
            return "its target's table would be too large for these cases"
        return self.cannot_point(*ends)

    def apply(self, move: Move) -> None:
        self.parents[move.target] ^= 1 << move.source
        if move.verb == "reverse":
            self.parents[move.source] |= 1 << move.target

    def complete_phase(self) -> None:
        self.climb(0)

    def finish(self) -> None:
        self.climb(0)

    def climb(self, tabu: int) -> None:
        """Go to a summit, and walk on until `tabu` steps in a row have found no higher one.

        A tie goes to the graph with fewer links.
        """
        self._walk(tabu)
        while self._remove_idle_links():
            self._walk(0)

    def _remove_idle_links(self) -> bool:
        """Take from each variable a parent that adds nothing. Say whether any had one."""
        before = list(self.parents)
        for child, parents in enumerate(before):
            for parent, gain in self.scorer.family(child, parents).removals:
                move = Move("remove", parent, child)
                if gain >= 0 and not (move in self.blocked or self.obstacle(move)):
                    self.apply(move)
                    break
        return self.parents != before

    def _walk(self, tabu: int) -> None:
        recent: deque[set[int]] = deque(maxlen=tabu)
        best, below, idle = self.save(), 0.0, 0
        reach = Reach(self.parents)
        with progress.task("Climbing") as advance:
            while offer := self._next(reach, recent, below, may_fall=idle < tabu):
                verb, source, target, _ = offer.move
                self.apply(offer.move)
                (reach.add if verb == "add" else reach.remove)(source, target)
                if verb == "reverse":
                    reach.add(target, source)
                below, idle = below - offer.value, idle + 1
                if below < -self.scorer.noise:
                    best, below, idle = self.save(), 0.0, 0
                else:
                    recent.append({source, target})
                advance(1)
        self.restore(best)

    def restart(self, tabu: int, random: Random) -> None:
        """Remove or reverse some links at random, climb again, and keep the higher summit."""
        before = self.save()
        links = [(parent, child) for child, mask in enumerate(before) for parent in members(mask)]
        for link in random.sample(links, min(len(links), 2 + len(links) // 3)):
            move = Move(random.choice(["remove", "reverse"]), *link)
            if not self.obstacle(move):
                self.apply(move)
        self.climb(tabu)
        if self.scorer.total(self.parents) < self.scorer.total(before) + self.scorer.noise:
            self.restore(before)

    def _next(
        self, reach: Reach, recent: deque[set[int]], below: float, *, may_fall: bool
    ) -> Offer | None:
        # Most of the best offers would close a cycle, and are passed over without a search.
        for offer in self.offers(reach.below):
            move, is_record = offer.move, offer.value > below + self.scorer.noise
            if not (is_record or may_fall):
                break
            is_tabu = not is_record and {move.source, move.target} in recent
            if not (is_tabu or move in self.blocked or self.obstacle(move)):
                return offer
        return None


def summit(scorer: Scorer, parents: list[int]) -> list[int]:
    """Return where plain hill climbing from this graph ends."""
    climb = HillClimb(scorer)
    climb.restore(parents)
    climb.climb(0)
    return climb.parents
