"""The distribution of the total utility under a strategy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from math import prod
from typing import Any

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.result import Result
from pondera.decisions.objective import TIE, Objective
from pondera.decisions.problem import Problem, finite
from pondera.engine.network import Factor
from pondera.engine.totals import distribution_of_sum, runs
from pondera.inference.joint import joint_table
from pondera.lowering.observations import Observations
from pondera.lowering.utility import Payoff, Payoffs
from pondera.model.names import finite_number

_AT_ONCE = 2**20  # scenarios
_MOST_ROWS_SHOWN = 60


@dataclass(frozen=True, repr=False, eq=False)
class RiskProfile(Result):
    """Each total that can occur, from the lowest up, and its probability."""

    values: Floats
    probabilities: Floats

    @property
    def mean(self) -> float:
        return float(self.values @ self.probabilities)

    @property
    def sd(self) -> float:
        return float(np.sqrt((self.values - self.mean) ** 2 @ self.probabilities))

    def at_most(self, value: float) -> float:
        """Return the probability that the total is no more than `value`."""
        value = finite_number(value, "the total")
        return min(1.0, float(self.probabilities[self.values <= value + TIE * abs(value)].sum()))

    def to_columns(self) -> dict[str, list[Any]]:
        return {
            "value": self.values.tolist(),
            "probability": self.probabilities.tolist(),
            "cumulative": np.minimum(np.cumsum(self.probabilities), 1).tolist(),
        }

    def to_dict(self) -> dict[str, Any]:
        return {"mean": self.mean, "sd": self.sd, **self.to_columns()}

    def __str__(self) -> str:
        shown = zip(
            *(column[:_MOST_ROWS_SHOWN] for column in self.to_columns().values()), strict=True
        )
        rows = [
            [
                text.amount(value),
                text.probability(p),
                text.probability(round(up_to, 12)),
                text.bar(p),
            ]
            for value, p, up_to in shown
        ]
        table = text.columns([["total", "probability", "cumulative", ""], *rows], ">>><")
        title = f"Mean {text.amount(self.mean)}, standard deviation {text.amount(self.sd)}"
        return f"{title}\n\n{table}{text.omitted(len(self.values) - len(rows))}"


def risk_profile(known: Observations, problem: Problem, objective: Objective) -> RiskProfile:
    lowered, payoffs = known.lowered, Payoffs(known.model, known.lowered)
    terms = [
        Payoff(payoffs.exact(name).scope, payoffs.exact(name).values * objective.net(weights))
        for name, weights in problem.weights.items()
    ]
    scope = sorted({variable for term in terms for variable in term.scope})
    if prod(lowered.sizes[variable] for variable in scope) <= _AT_ONCE:
        values, chances = _from_joint(joint_table(known, scope), [t.over(scope) for t in terms])
    else:
        joint_table(known, [])  # refuses impossible findings
        utilities = [Factor(*term, is_utility=True) for term in terms]
        network, factors = lowered.network.extended(utilities), [*lowered.own.values(), *utilities]
        about = bytes(known.roles), known.states(), known.likelihoods
        values, chances = distribution_of_sum(network, factors, *about)
    return RiskProfile(finite(values) + 0.0, chances)


def _from_joint(chances: Floats, terms: Sequence[Floats]) -> tuple[Floats, Floats]:
    zeros, occurs = np.zeros(chances.shape), chances > 0
    totals, sizes = (reduce(np.add, parts, zeros)[occurs] for parts in (terms, map(abs, terms)))
    order, starts = runs(totals, sizes)
    return totals[order[starts]], np.add.reduceat(chances[occurs][order], starts)
