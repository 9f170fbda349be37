"""A search among orders of the variables, in which each takes its best parents from those before.

One move in the order turns and replaces many links at once, so this passes summits at which hill
climbing stops. It follows Andrews et al. (2023), "Fast scalable and accurate discovery of DAGs
using the best order score search and grow-shrink trees", NeurIPS 36. A variable's parents are
sought from those that it had, and the best order so far is shaken in one place at a time.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from math import inf
from random import Random

from pondera.base import progress
from pondera.learning.climbing import HillClimb, summit
from pondera.learning.graphs import above, members, undirected
from pondera.learning.moves import Move
from pondera.learning.scores import Scorer
from pondera.model.graph import parents_first


@dataclass(slots=True, eq=False)
class _Choice:
    """Some parents, and the variables that it would pay to add or remove, the best first."""

    parents: int
    score: float
    better: list[int]  # each as a set of one
    any_better: int


_MOST_SHUFFLED = 4  # neighbours; a hub put after all its children would take long to settle
_BARRED = _Choice(0, -inf, [], 0)

_Changes = tuple[tuple[int, _Choice], ...]
_Stretch = tuple[float, range, _Changes]  # places that gain the same, by the same changes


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
        self._bits = [1 << variable for variable in range(len(parents))]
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
        parents = self.parents
        children = [child for child, mask in enumerate(parents) if mask >> variable & 1]
        linked = members(parents[variable]) + children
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
        order, noise = self._order, self._scorer.noise
        at = order.index(variable)
        del order[at]
        before = [0, *accumulate(map(self._bits.__getitem__, order))]
        stretches = self._stretches(variable, range(at, len(order)), before)
        stretches += self._stretches(variable, range(at - 1, -1, -1), before)
        top = max([gain for gain, _, _ in stretches])
        best = [stretch for stretch in stretches if stretch[0] > top - noise / 2]
        [(gain, places, changes)] = self._random.choices(best, [len(own) for _, own, _ in best])
        order.insert(self._random.choice(places), variable)
        affected = 0
        for child, choice in changes:
            affected |= 1 << child | choice.parents | self._choices[child].parents
            self._choices[child] = choice
        return affected if gain > noise else 0

    def _stretches(self, variable: int, passed: range, before: list[int]) -> list[_Stretch]:
        """Return the places that lose nothing, as a variable passes others in one direction.

        It is out of the order meanwhile. `before` holds the variables before each place.
        """
        order, choices, bits, least = self._order, self._choices, self._bits, -self._scorer.noise
        bit, own, way = bits[variable], choices[variable], passed.step
        is_forward, gain = way > 0, 0.0
        changes: _Changes = ()
        found, first = [], passed.start
        watched = own.any_better if is_forward else own.parents
        for at in passed:
            theirs = choices[other := order[at]]
            is_theirs = (theirs.parents if is_forward else theirs.any_better) & bit
            if not (is_theirs or watched & bits[other]):
                continue
            place = at + is_forward
            if gain > least:
                found.append((gain, range(first, place, way), changes))
            if is_theirs:
                earlier = before[at] if is_forward else before[at] | bit
                new = self._settled(other, theirs.parents, earlier)
                gain, changes = gain + new.score - theirs.score, (*changes, (other, new))
            if watched & bits[other]:
                new = self._settled(variable, own.parents, before[place])
                gain, changes = gain + new.score - own.score, (*changes, (variable, new))
                own, watched = new, new.any_better if is_forward else new.parents
            first = place
            if gain == -inf:
                return found
        if gain > least:
            found.append((gain, range(first, passed.stop + is_forward, way), changes))
        return found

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
            for bit in choice.better:
                if bit & earlier:
                    parents ^= bit
                    break

    def _choice(self, child: int, parents: int) -> _Choice:
        scorer, joined = self._scorer, self._joined[child]
        room = scorer.constraints.most_parents - parents.bit_count()
        is_allowed = room >= 0 and not parents & ~self._allowed[child]
        if not is_allowed or not (family := scorer.family_if_small(child, parents)):
            return _BARRED
        free = (self._allowed[child] if room else parents) & ~joined
        gaining = (family.gains > scorer.noise).nonzero()[0].tolist()
        gaining.sort(key=family.gains.item, reverse=True)
        better = [1 << other for other in gaining if free >> other & 1]
        # One that must be linked counts as better, so that passing it is noticed.
        found = _Choice(parents, family.score, better, sum(better) | joined & ~parents)
        self._known[child][parents] = found
        return found


def _total(choices: list[_Choice]) -> float:
    return sum([choice.score for choice in choices])
