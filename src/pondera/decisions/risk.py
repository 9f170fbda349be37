"""The distribution of the total utility under a strategy."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from math import prod
from typing import Any

import numpy as np

from pondera.base import memory, text
from pondera.base.arrays import Floats, Ints
from pondera.base.result import Result
from pondera.decisions.objective import TIE, Objective
from pondera.decisions.problem import Problem, finite
from pondera.inference.joint import joint_table
from pondera.lowering.observations import Observations
from pondera.lowering.utility import Payoff, Payoffs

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
    """Add the utilities one by one to a variable whose states are the totals reached so far."""
    model, factors = known.model, known.lowered.copy()
    payoffs = Payoffs(model, factors)
    waiting = [
        Payoff(payoffs.exact(name).scope, payoffs.exact(name).values * objective.net(weights))
        for name, weights in problem.weights.items()
    ]
    so_far = Payoff((), np.zeros(()))
    while True:
        is_last = prod(factors.sizes[v] for v in _scope([so_far, *waiting])) <= _AT_ONCE
        count = len(waiting) if is_last else 1
        added, waiting = [so_far, *waiting[:count]], waiting[count:]
        scope = _scope(added)
        chances = joint_table(Observations(model, known.evidence, None, factors), scope)
        totals = np.broadcast_to(reduce(np.add, (p.over(scope) for p in added)), chances.shape)
        size = sum(float(abs(payoff.values).max()) for payoff in added)
        values, which = _distinct(finite(totals[chances > 0]), TIE * size)
        if not waiting:
            return RiskProfile(values, np.bincount(which, chances[chances > 0]).astype(np.float64))
        advice = "Round the utilities, so that fewer different totals can occur."
        memory.require(3 * 8 * chances.size * len(values), "the risk profile", advice)
        states = np.zeros(chances.shape, dtype=np.int64)
        states[chances > 0] = which
        table = (states[..., None] == np.arange(len(values))).astype(np.float64)
        so_far = Payoff((factors.add(scope, table),), values)


def _scope(payoffs: Sequence[Payoff]) -> list[int]:
    return sorted({variable for payoff in payoffs for variable in payoff.scope})


def _distinct(totals: Floats, noise: float) -> tuple[Floats, Ints]:
    """Return the different totals, apart from rounding, and which of them each one is."""
    values, which = np.unique(totals, return_inverse=True)
    is_new = np.diff(values, prepend=-np.inf) > noise
    return values[is_new] + 0.0, (np.cumsum(is_new) - 1)[which]
