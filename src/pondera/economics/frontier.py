"""The best strategy at every willingness to pay.

The cheapest and the most effective strategy are found first. Any other on the frontier beats two
neighbours at the price where they are equal, so the model is solved there (Eisner and Severance,
1976, Journal of the ACM 23:619-635). That takes about two solves for each strategy found.
"""

from collections.abc import Sequence
from itertools import pairwise
from math import inf

from pondera.base import progress
from pondera.base.errors import TooLarge
from pondera.decisions.objective import Objective
from pondera.decisions.problem import Problem
from pondera.decisions.solve import solver_for
from pondera.decisions.strategy import Strategy
from pondera.decisions.table_strategy import TableStrategy
from pondera.economics import dominance
from pondera.economics.basis import Basis

MOST_ROWS = 100_000_000


def frontier_of(problem: Problem) -> list[Strategy]:
    """Return the strategies that are best over some range of prices, from the cheapest up."""
    solver = solver_for(problem)
    if not problem.is_priced:
        return [solver.best(Objective())]
    spent = 0

    def best(price: float) -> Strategy:
        nonlocal spent
        strategy = solver.best(Objective(price))
        advance(1)
        if isinstance(strategy, TableStrategy):  # each is kept, and there may be thousands
            spent += sum(policy.size for policy in strategy.policies.values())
        if spent > MOST_ROWS:
            raise TooLarge(
                f"the policies along the frontier have over {MOST_ROWS:,} rows, so solve at one "
                f"willingness to pay, or make them smaller. {problem.advice}"
            )
        return strategy

    with progress.task("Tracing the frontier", None) as advance:
        found = {price: best(price) for price in (0.0, inf)}
        while True:
            tried = list(found.values())
            frontier = [tried[at] for at in dominance.frontier([(s.cost, s.effect) for s in tried])]
            untried = [price for price in thresholds(frontier) if price not in found]
            if not untried:
                return frontier
            found |= {price: best(price) for price in untried}


def listed(frontier: Sequence[Strategy], most: int) -> Basis:
    """Return all the distinct strategies, or if there are over `most` those of the frontier."""
    if (every := frontier[0].alternatives(most)) is None:
        return Basis.of(frontier, is_complete=False)
    solved = {strategy.key: strategy for strategy in frontier}  # which know each option's value
    return Basis.of([solved.get(strategy.key, strategy) for strategy in every], is_complete=True)


def thresholds(frontier: Sequence[Strategy]) -> list[float]:
    return [dominance.icer(*pair) for pair in pairwise((s.cost, s.effect) for s in frontier)]
