"""The totals of fixed strategies in many draws at once. Each can be sent to another process."""

from collections.abc import Sequence
from functools import reduce
from typing import Protocol

import numpy as np

from pondera.base.arrays import Floats, Ints
from pondera.base.errors import ImpossibleEvidence, PonderaError
from pondera.decisions.markov import Summed
from pondera.decisions.plans import TablePlan
from pondera.decisions.problem import Problem, finite
from pondera.decisions.strategy import Strategy
from pondera.engine.batch import joint_by_row
from pondera.engine.network import Factor
from pondera.lowering.network import Lowered
from pondera.lowering.observations import Observations
from pondera.lowering.utility import Payoffs
from pondera.model import Kind
from pondera.model.parameter import Draws


class Evaluator(Protocol):
    size: int  # about how many numbers one draw holds in memory
    work: int  # and how many multiplications it takes

    def __call__(self, draws: Draws, count: int) -> Floats:
        """Return the totals as (column, strategy, draw)."""


def evaluator_for(problem: Problem, strategies: Sequence[Strategy]) -> Evaluator:
    if isinstance(problem, Summed):
        return _OfCohort(problem, strategies)
    return _OfDiagram(problem, strategies)


class _OfCohort:
    """One run of the cohort gives every scenario, and a strategy adds up those that it leads to."""

    def __init__(self, problem: Summed, strategies: Sequence[Strategy]) -> None:
        self._program, self._columns = problem.program, problem.columns
        self._weights = [problem.weights[name].tolist() for name in problem.parts]
        self._scenarios = [_scenarios_of(problem, strategy) for strategy in strategies]
        self.size = self._program.size + 4 * len(strategies)
        self.work = self._program.work + 3 * sum(map(len, self._scenarios))

    def __call__(self, draws: Draws, count: int) -> Floats:
        # Added up one by one, so that no bit of a draw's result depends on the chunk.
        chances, *parts = self._program.run(draws, count)
        sums = np.zeros((self._columns, *chances.shape))
        for part, weights in zip(parts, self._weights, strict=True):
            for column, weight in enumerate(weights):
                if weight:
                    sums[column] += part if weight == 1 else weight * part
        totals = np.empty((self._columns, len(self._scenarios), count))
        for at, scenarios in enumerate(self._scenarios):
            mass = reduce(np.add, (chances[scenario] for scenario in scenarios))
            np.divide(reduce(np.add, (sums[:, s] for s in scenarios)), mass, out=totals[:, at])
        return totals


def _scenarios_of(problem: Summed, strategy: Strategy) -> Ints:
    assert isinstance(strategy.plan, TablePlan)
    states = dict(zip(problem.kept, problem.scenarios.T, strict=True))
    agrees = np.ones(len(problem.scenarios), dtype=bool)
    for decision, (given, choices) in strategy.plan.rules.items():
        agrees &= choices[tuple(states[name] for name in given)] == states[decision]
    return np.flatnonzero(agrees)


class _OfDiagram:
    """The draw is one more variable of the network, and each row of a batch observes it."""

    def __init__(self, problem: Problem, strategies: Sequence[Strategy]) -> None:
        self._model, self._evidence, self._weights = (
            problem.model,
            problem.evidence,
            problem.weights,
        )
        self._plans, self._columns = [strategy.plan for strategy in strategies], problem.columns
        tables = [f.values for f in problem.lowered.own.values()] + [
            t.values for t in problem.terms
        ]
        self.size = 6 * sum(table.size for table in tables) + 8
        self.work = 20 * self.size * len(strategies)
        # A DAN's strategies say nothing of scenarios that could not occur when they were listed.
        is_dan = problem.model.kind is Kind.DAN
        factors = problem.lowered.own.items() if is_dan else ()
        self._zeros = {v: f.values == 0 for v, f in factors if v < len(problem.lowered.nodes)}

    def __call__(self, draws: Draws, count: int) -> Floats:
        lowered = Lowered(self._model, _without_repeats(draws))
        self._require_foreseen(lowered)
        payoffs = Payoffs(self._model, lowered)
        terms = [(payoffs.in_expectation(name), w) for name, w in self._weights.items()]
        totals = np.zeros((self._columns, len(self._plans), count))
        for at, plan in enumerate(self._plans):
            known = Observations(self._model, self._evidence, None, plan.applied(lowered))
            for column in range(self._columns):
                with np.errstate(over="ignore"):
                    weighted = [Factor(s, w[column] * v, True) for (s, v), w in terms if w[column]]
                if weighted:
                    totals[column, at] = _means(known, weighted, count)
        return finite(totals)

    def _require_foreseen(self, lowered: Lowered) -> None:
        for variable, is_zero in self._zeros.items():
            values = lowered.own[variable].values
            shape = values.shape[values.ndim - is_zero.ndim :]
            if shape != is_zero.shape or (values * is_zero).any():
                raise PonderaError(
                    f"node {lowered.nodes[variable].name!r} can take a state here that it cannot "
                    "at the base values, so no strategy provides for it. Give it a base "
                    "probability above 0."
                )


def _without_repeats(draws: Draws) -> Draws:
    """Keep one draw of each parameter that stands still, so that its tables are made once."""
    still = {name: values[:1] for name, values in draws.items() if (values == values[0]).all()}
    return {**draws, **still} if len(still) < len(draws) else draws


def _means(known: Observations, utilities: Sequence[Factor], count: int) -> Floats:
    values, given = known.in_each_draw(count)
    network = known.lowered.network.extended(utilities)
    out, possible = joint_by_row(network, values, given, [], bytes(known.roles), known.likelihoods)
    if not possible.all():
        raise ImpossibleEvidence("the findings have probability zero. Remove or change one.")
    return np.asarray(out[1])
