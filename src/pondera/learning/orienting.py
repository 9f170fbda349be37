"""Giving a direction to each link that has none, without a cycle or a needless collider."""

from collections.abc import Iterator

from pondera.learning.constraints import Constraints
from pondera.learning.graphs import Pattern
from pondera.learning.moves import Move, Offer, Stepper

_ARBITRARY = "the cases do not say which way"


class Orienting(Stepper):
    """It begins with the links that must be there."""

    def __init__(self, constraints: Constraints) -> None:
        super().__init__(constraints)
        self.parents = [*map(constraints.required, range(len(self.parents)))]
        self._pattern = Pattern(list(constraints.joined), self.parents)

    @property
    def phase(self) -> str:
        return "orientation"

    def loose_links(self) -> list[tuple[int, int]]:
        return [(one, other) for one, other in self._pattern.loose_links() if one < other]

    def offers(self) -> Iterator[Offer]:
        ranked = []
        for source, target in self._pattern.loose_links():
            is_only_way = not self.constraints.allowed[source] >> target & 1
            reason = self._pattern.reason_for(source, target)
            rank = 0 if is_only_way else 1 if reason else 2
            reason = ("the other way is forbidden", reason, _ARBITRARY)[rank]
            ranked.append((rank, Offer(Move("orient", source, target), 0.0, reason=reason)))
        return (offer for _, offer in sorted(ranked))

    def usual(self, move: Move) -> Move:
        if move.verb == "collide":
            return Move("collide", min(move[1::2]), move.target, max(move[1::2]))
        return Move("remove", *sorted(move[1:3])) if move.verb == "remove" else move

    def misfit(self, move: Move) -> str:
        if move.verb in ("add", "reverse"):
            return super().misfit(move)
        ends = (end for end in (move.source, move.other) if end >= 0)
        is_there = all(self._pattern.way(end, move.target) for end in ends)
        return "" if is_there else "there is no such link"

    def obstacle(self, move: Move) -> str:
        verb, source, target, other = move
        if verb == "remove":
            return self.cannot_remove(source, target)
        if verb == "reverse":
            return self.cannot_point(target, source)
        ends = [end for end in (source, other) if end >= 0 and not self.parents[target] >> end & 1]
        if any(self.parents[end] >> target & 1 for end in ends):
            return "a link already points the other way"
        causes = (self.cannot_point(end, target, len(ends)) for end in ends)
        return next(filter(None, causes), "")

    def apply(self, move: Move) -> None:
        verb, source, target, other = move
        if verb in ("remove", "reverse"):
            for one, two in (source, target), (target, source):
                self._pattern.neighbours[one] &= ~(1 << two)
                self.parents[one] &= ~(1 << two)
            source, target = target, source
        for end in (source, other) if verb != "remove" else ():
            if end >= 0:
                self.join(end, target)
                self.parents[target] |= 1 << end

    def join(self, one: int, other: int) -> None:
        self._pattern.neighbours[one] |= 1 << other
        self._pattern.neighbours[other] |= 1 << one

    def complete_phase(self) -> None:
        """Orient each link in turn. One that can point neither way is removed."""
        has_acted = True
        while has_acted:
            has_acted = False
            for offer in filter(self._can_take, self.offers()):
                if has_acted and offer.reason == _ARBITRARY:
                    break  # what has just been done may force the rest
                self.apply(offer.move)
                has_acted = True
        for link in self.loose_links():
            self.apply(Move("remove", *link))

    def finish(self) -> None:
        self.complete_phase()

    def _can_take(self, offer: Offer) -> bool:
        move = offer.move
        return offer.is_positive and move not in self.blocked and not self.obstacle(move)
