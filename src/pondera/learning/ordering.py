"""A search among orders of the variables, in which each takes its best parents from those before.

One move in the order turns and replaces many links at once, so this passes summits at which hill
climbing stops. It follows Andrews et al. (2023), "Fast scalable and accurate discovery of DAGs
using the best order score search and grow-shrink trees", NeurIPS 36. A variable's parents are
sought from those that it had, and the best order so far is shaken in one place at a time.
"""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from math import inf
from random import Random
from typing import NamedTuple

import numpy as np

from pondera.base import progress
from pondera.learning.climbing import HillClimb, summit
from pondera.learning.graphs import above, members, undirected
from pondera.learning.moves import Move
from pondera.learning.scores import Scorer
from pondera.model.graph import parents_first


class _Choice(NamedTuple):
    """Some parents, and the variables that it would pay to add or remove, the best first."""

    parents: int
    score: float
    better: list[int]  # each as a set of one
    any_better: int


_MOST_SHUFFLED = 4  # neighbours; a hub put after all its children would take long to settle
_BARRED = _Choice(0, -inf, [], 0)

_Changes = list[tuple[int, _Choice]]


def search_orders(scorer: Scorer, first: Scorer, restarts: int, random: Random) -> list[int]:
    """Return the best graph from two beginnings, which the scorer `first` makes.

    Hill climbing can leave a whole region pointing backwards, and so the second is from an order.
    """

    def improved(parents: list[int], *shakes: bool) -> list[int]:
        search = _Search(scorer.near(parents), parents, random)
        search.run(shakes, advance)
        return summit(scorer, search.parents)  # which can add the far links that `near` cannot

    start = scorer.constraints.start
    with progress.task("Searching", (5 + 2 * restarts) * len(start)) as advance:
        best = improved(summit(first, start), True, True)
        if not any(start):
            best = _crossed(scorer, best, improved(_causes_first(first, random), True))
        for _ in range(1 + restarts):
            best = improved(best, True, False)
    return _ties_broken(scorer, best)


def _ties_broken(scorer: Scorer, parents: list[int]) -> list[int]:
    """Turn each link that can go either way as the starting graph has it, or else by the names."""
    start, climb = scorer.constraints.start, HillClimb(scorer)
    order = parents_first(range(len(start)), lambda child: members(start[child]))
    place = {variable: at for at, variable in enumerate(order)}

    def is_wanted(move: Move) -> bool:
        is_backwards = move.verb == "reverse" and place[move.source] > place[move.target]
        return is_backwards and not climb.obstacle(move)

    climb.restore(parents)
    while True:
        ties = (o.move for o in takewhile(lambda o: o.value > -scorer.noise, climb.offers()))
        if (move := next(filter(is_wanted, ties), None)) is None:
            return climb.parents
        climb.apply(move)


def _causes_first(scorer: Scorer, random: Random) -> list[int]:
    """Whatever depends on a cause depends on its effects too, so causes have fewer dependants."""
    nothing = [0] * len(scorer.cases.names)
    dependants = [(scorer.family(child, 0).gains > 0).sum() for child in range(len(nothing))]
    order = sorted(range(len(nothing)), key=dependants.__getitem__)
    return summit(scorer, _Search(scorer, nothing, random, order).parents)


def _crossed(scorer: Scorer, one: list[int], other: list[int]) -> list[int]:
    """Return the better graph, with each region in which they differ from the other if it gains."""
    best, other = sorted([one, other], key=scorer.total, reverse=True)
    differing = [mine ^ theirs for mine, theirs in zip(best, other, strict=True)]
    joined = undirected(differing)
    for region in sorted({above(joined, mask) for mask in joined if mask}):
        mixed = [(other if region >> at & 1 else best)[at] for at in range(len(best))]
        has_cycle = any(above(mixed, mixed[at]) >> at & 1 for at in members(region))
        if not has_cycle and scorer.total(mixed) > scorer.total(best) + scorer.noise:
            best = mixed
    return best


class _Search:
    def __init__(
        self, scorer: Scorer, parents: list[int], random: Random, order: Sequence[int] = ()
    ) -> None:
        self._scorer, self._random = scorer, random
        self._joined, self._allowed = scorer.constraints.joined, scorer.constraints.allowed
        self._known: list[dict[int, _Choice]] = [{} for _ in parents]
        self._order = parents_first(
            order or range(len(parents)), lambda child: members(parents[child])
        )
        self._choices = [*map(self._choice, range(len(parents)), parents)]
        self._settle_all()

    @property
    def parents(self) -> list[int]:
        return [choice.parents for choice in self._choices]

    def run(self, shakes: Sequence[bool], advance: progress.Advance) -> None:
        """Find a summit, and then shake the order at each variable, gently or not, in rounds."""
        count = len(self._order)
        while self._descend((1 << count) - 1, advance):
            pass
        for is_gentle in shakes:
            for variable in self._random.sample(range(count), count):
                self._try(variable, is_gentle=is_gentle)
                advance(1)

    def _try(self, variable: int, *, is_gentle: bool) -> None:
        """Disturb the order around a variable, repair it, and keep the result if it is no worse."""
        order, choices = list(self._order), list(self._choices)
        self._turn_link(variable) if is_gentle else self._shuffle_around(variable)
        if self._order == order:
            return
        self._settle_all()
        if _BARRED not in self._choices:
            changed = 0
            for child, (old, new) in enumerate(zip(choices, self._choices, strict=True)):
                if old is not new:
                    changed |= 1 << child | (old.parents ^ new.parents)
            self._descend(changed, lambda _: None)
        if _total(self._choices) < _total(choices) - self._scorer.noise:
            self._order, self._choices = order, choices

    def _turn_link(self, child: int) -> None:
        """Put a variable, with its other ancestors, before one of its parents."""
        order, parents = self._order, self.parents
        if parents[child]:
            parent = self._random.choice(members(parents[child]))
            ahead = above(parents, parents[child] & ~(1 << parent)) & ~(1 << parent) | 1 << child
            span = slice(order.index(parent), order.index(child) + 1)
            order[span] = sorted(order[span], key=lambda variable: not ahead >> variable & 1)

    def _shuffle_around(self, variable: int) -> None:
        linked = members(undirected(self.parents)[variable])
        group = [variable, *self._random.sample(linked, min(len(linked), _MOST_SHUFFLED))]
        places = sorted(map(self._order.index, group))
        for place, member in zip(places, self._random.sample(group, len(group)), strict=True):
            self._order[place] = member

    def _descend(self, waiting: int, advance: progress.Advance) -> bool:
        """Move each of these variables to its best place, and again any that this affects."""
        has_gained = False
        while waiting:
            variable = self._random.choice(members(waiting))
            affected = self._move(variable)
            waiting = (waiting | affected) & ~(1 << variable)
            has_gained = has_gained or bool(affected)
            advance(0)
        return has_gained

    def _move(self, variable: int) -> int:
        """Move a variable to one of its best places. If that gains, return those affected."""
        at = self._order.index(variable)
        places = [(0.0, at, []), *self._places(at, 1), *self._places(at, -1)]
        top = max(gain for gain, _, _ in places)
        gain, place, changes = self._random.choice(
            [p for p in places if p[0] > top - self._scorer.noise / 2]
        )
        self._order.insert(place, self._order.pop(at))
        affected = 0
        for child, choice in changes:
            affected |= 1 << child | choice.parents | self._choices[child].parents
            self._choices[child] = choice
        return affected if gain > self._scorer.noise else 0

    def _places(self, at: int, way: int) -> Iterator[tuple[float, int, _Changes]]:
        """Yield the places in one direction that lose nothing, with their gains and changes."""
        order, choices = self._order, self._choices
        variable, changes = order[at], _Changes()
        bit, own, gain = 1 << variable, choices[variable], 0.0
        least = -self._scorer.noise
        earlier = sum(1 << other for other in order[:at])  # which never holds the variable
        for place in range(at + 1, len(order)) if way > 0 else range(at - 1, -1, -1):
            other = order[place]
            passed, theirs = 1 << other, choices[other]
            earlier ^= passed
            if way > 0:
                is_theirs, is_own = theirs.parents & bit, own.any_better & passed
            else:
                is_theirs, is_own = theirs.any_better & bit, own.parents & passed
            if is_theirs:
                before = earlier ^ passed if way > 0 else earlier | bit
                changes = [*changes, (other, new := self._settled(other, theirs.parents, before))]
                gain += new.score - theirs.score
            if is_own:
                changes = [
                    *changes,
                    (variable, new := self._settled(variable, own.parents, earlier)),
                ]
                gain, own = gain + new.score - own.score, new
            if gain > least:
                yield gain, place, changes
            elif gain == -inf:
                return

    def _settle_all(self) -> None:
        earlier = 0
        for variable in self._order:
            old = self._choices[variable]
            if old.parents & ~earlier or old.any_better & earlier:
                self._choices[variable] = self._settled(variable, old.parents, earlier)
            earlier |= 1 << variable

    def _settled(self, child: int, parents: int, earlier: int) -> _Choice:
        """Return the parents that greedy steps from these reach, among the earlier variables."""
        known, parents = self._known[child], (parents | self._joined[child]) & earlier
        while True:
            choice = known.get(parents) or self._choice(child, parents)
            if not choice.any_better & earlier:
                return choice
            parents ^= next(bit for bit in choice.better if bit & earlier)

    def _choice(self, child: int, parents: int) -> _Choice:
        scorer, joined = self._scorer, self._joined[child]
        room = scorer.constraints.most_parents - parents.bit_count()
        if room < 0 or parents & ~self._allowed[child] or not scorer.can_score(child, parents):
            return _BARRED
        family = scorer.family(child, parents)
        free = (self._allowed[child] if room else parents) & ~joined
        gaining = np.flatnonzero(family.gains > self._scorer.noise)
        ranked = gaining[(-family.gains[gaining]).argsort(kind="stable")].tolist()
        better = [1 << other for other in ranked if free >> other & 1]
        # One that must be linked counts as better, so that passing it is noticed.
        found = _Choice(parents, family.score, better, sum(better) | joined & ~parents)
        self._known[child][parents] = found
        return found


def _total(choices: list[_Choice]) -> float:
    return sum(choice.score for choice in choices)
