"""Which variables can matter to a decision, from the links between factors alone."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from pondera.engine.codes import OBSERVED
from pondera.lowering.observations import Observations
from pondera.lowering.utility import Payoff
from pondera.model.graph import connected, reachable


class Dependence:
    """The graph of a problem's factors, in which an open decision has no parents until given some.

    A likelihood is an observed child, numbered `~variable`, which no variable is.
    """

    def __init__(self, known: Observations) -> None:
        self.parents: dict[int, Sequence[int]] = defaultdict(tuple)
        self.children: dict[int, set[int]] = defaultdict(set)
        for variable, factor in known.lowered.own.items():
            self.link(factor.scope[:-1], variable)
        for variable in known.likelihoods:
            self.link([variable], ~variable)
        self.observed = {v for v, role in enumerate(known.roles) if role & OBSERVED}
        self.observed.update(~variable for variable in known.likelihoods)

    def link(self, parents: Sequence[int], child: int) -> None:
        for parent in self.parents[child]:
            self.children[parent].discard(child)
        for parent in parents:
            self.children[parent].add(child)
        self.parents[child] = parents

    def at_or_below(self, variable: int) -> set[int]:
        return {variable, *reachable([variable], self.children.__getitem__)}

    def above(self, variable: int) -> set[int]:
        return reachable([variable], self.parents.__getitem__)

    def affected(self, decision: int, terms: Iterable[Payoff]) -> list[Payoff]:
        below = self.at_or_below(decision)
        return [term for term in terms if not below.isdisjoint(term.scope)]

    def joined(self, terms: Iterable[Payoff], given: Collection[int]) -> set[int]:
        """Return the variables that an active trail joins to these utilities."""
        return connected(
            {variable for term in terms for variable in term.scope},
            self.observed.union(given),
            self.parents.__getitem__,
            self.children.__getitem__,
        )

    def requisite(self, decision: int, terms: Iterable[Payoff], known: set[int]) -> list[int]:
        """Return those of the known variables that can tell anything about these utilities."""
        return sorted(self.joined(terms, {decision, *known}) & (known - self.observed))
