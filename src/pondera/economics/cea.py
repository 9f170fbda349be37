"""The best strategy at every willingness to pay.

The cheapest and the most effective strategy are found first. Any other on the frontier beats two
neighbours at the price where they are equal, so the model is solved there (Eisner and Severance,
1976, Journal of the ACM 23:619-635). That takes about two solves for each strategy found.
"""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf
from typing import Any

import numpy as np

from pondera.base import progress, text
from pondera.base.errors import assignments
from pondera.base.result import Result
from pondera.decisions.objective import TIE, Objective, checked_price
from pondera.decisions.problem import Problem
from pondera.decisions.solve import solver_for
from pondera.decisions.strategy import Strategy, conditions
from pondera.model import Evidence, Model

_MOST_LINES_SHOWN = 12  # of one strategy


def cea(
    model: Model,
    *,
    evidence: Evidence | None = None,
    policies: Mapping[str, Any] | None = None,
    exact: bool | None = None,
) -> "Frontier":
    """Return the strategies that have the highest net benefit at some price. See `solve`."""
    solver = solver_for(Problem(model, evidence, policies, is_priced=True), exact)
    with progress.task("Tracing the frontier", None):
        found = {price: solver.best(Objective(price)) for price in (0.0, inf)}
        while True:
            frontier = _convex(list(found.values()))
            untried = [price for price in _thresholds(frontier) if price not in found]
            if not untried:
                return Frontier(frontier)
            found |= {price: solver.best(Objective(price)) for price in untried}


@dataclass(frozen=True, repr=False, eq=False)
class Frontier(Result):
    """`strategies` in rising order of effect. Each is the best between two `thresholds`."""

    strategies: Sequence[Strategy]

    @property
    def model(self) -> Model:
        return self.strategies[0].model

    @property
    def thresholds(self) -> list[float]:
        """The incremental cost-effectiveness ratio of each strategy over the one before it."""
        return _thresholds(self.strategies)

    @property
    def intervals(self) -> list[tuple[float, float]]:
        """For each strategy, the lowest and the highest willingness to pay at which it is best."""
        return list(pairwise([0.0, *self.thresholds, inf]))

    @property
    def is_optimal(self) -> bool:
        return all(strategy.is_optimal for strategy in self.strategies)

    def best(self, wtp: float) -> Strategy:
        """Return the strategy with the highest net benefit. A tie goes to the cheaper one."""
        return self.strategies[bisect_left(self.thresholds, checked_price(wtp) * (1 - TIE))]

    def summary(self) -> list[str]:
        """Return all that the frontier rests on, a line for each."""
        doubt = ["Not proved optimal: no change to a single policy improves these strategies."]
        return [*conditions(self.strategies[0].problem), *doubt * (not self.is_optimal)]

    def to_columns(self) -> dict[str, list[Any]]:
        return {
            "strategy": list(range(1, len(self.strategies) + 1)),
            "cost": [strategy.cost for strategy in self.strategies],
            "effect": [strategy.effect for strategy in self.strategies],
            "wtp_from": [0.0, *self.thresholds],
            "wtp_to": [*self.thresholds, None],
            "always": [assignments(strategy.choices) for strategy in self.strategies],
        }

    def to_dict(self) -> dict[str, Any]:
        problem = self.strategies[0].problem
        rows = [
            {"wtp_from": low, "wtp_to": None if high == inf else high, **strategy.in_brief()}
            for strategy, (low, high) in zip(self.strategies, self.intervals, strict=True)
        ]
        about = {"evidence": dict(problem.evidence), "imposed": problem.imposed}
        return {**about, "is_optimal": self.is_optimal, "strategies": rows}

    def __str__(self) -> str:
        rows = [["", "cost", "effect", "best from", "up to"]]
        courses = []
        for at, (strategy, ends) in enumerate(zip(self.strategies, self.intervals, strict=True), 1):
            figures = (strategy.cost, strategy.effect, *ends)
            rows.append([str(at), *("" if x == inf else text.amount(x) for x in figures)])
            courses.append(f"{at:<3} " + "\n    ".join(_lines(strategy, at)))
        parts = ["\n".join(self.summary()), text.columns(rows, "<>>>>"), "\n".join(courses)]
        return "\n\n".join(filter(None, parts))


def _lines(strategy: Strategy, number: int) -> list[str]:
    course = strategy.in_print()
    lines = str(course).splitlines() if course else [text.printable(assignments(strategy.choices))]
    if course and len(lines) <= _MOST_LINES_SHOWN:
        return lines
    return [
        *filter(None, lines[:_MOST_LINES_SHOWN]),
        "... solve at a price in its range for the rest",
    ]


def _thresholds(frontier: Sequence[Strategy]) -> list[float]:
    return [(b.cost - a.cost) / (b.effect - a.effect) for a, b in pairwise(frontier)]


def _convex(strategies: list[Strategy]) -> list[Strategy]:
    """Return those that are best over some range of prices, from the cheapest up."""
    frontier: list[Strategy] = []
    for strategy in sorted(strategies, key=lambda s: (s.cost, -s.effect)):
        if frontier and not _exceeds(strategy.effect, frontier[-1].effect):
            continue
        if frontier and not _exceeds(strategy.cost, frontier[-1].cost):
            frontier.pop()
        while len(frontier) > 1 and not _ever_beats(frontier[-1], frontier[-2], strategy):
            frontier.pop()
        frontier.append(strategy)
    return frontier


def _exceeds(value: float, other: float) -> bool:
    return value - other > TIE * (abs(value) + abs(other))


def _ever_beats(middle: Strategy, first: Strategy, last: Strategy) -> bool:
    """Say whether a strategy is better than its neighbours at the price where they are equal."""
    [price] = _thresholds([first, last])
    return not Objective(price).ties(np.stack([middle.totals, last.totals], axis=1))[1]
