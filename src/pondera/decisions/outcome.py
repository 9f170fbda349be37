"""What to expect of every node when a strategy is followed."""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from pondera.base import text
from pondera.decisions.objective import Objective
from pondera.decisions.problem import Problem
from pondera.engine.codes import TARGET, VERIFY_SEPARATED
from pondera.engine.planner import Query
from pondera.inference.posterior import Posterior, marginals
from pondera.lowering.network import Lowered
from pondera.lowering.observations import Observations
from pondera.lowering.utility import Payoff, Payoffs
from pondera.model import Role
from pondera.model.relations import Sum


class Outcome(Posterior):
    """The posterior of each chance and decision node, and the mean of each utility."""

    def __init__(
        self,
        known: Observations,
        targets: str | Iterable[str] | None,
        problem: Problem,
        objective: Objective,
    ) -> None:
        super().__init__(known, *marginals(known, targets))
        self.problem, self.objective = problem, objective

    @cached_property
    def utilities(self) -> dict[str, float]:
        """The expected value of each utility node, in its own unit and before any weight."""
        model, factors = self.model, self._observations.lowered.copy()
        payoffs = Payoffs(model, factors)
        names = [name for name in model.topological_order() if model[name].role is Role.UTILITY]
        tables = {n: payoffs.in_expectation(n) for n in names if model[n].relation != Sum()}
        lotteries = {name: _as_lottery(factors, table) for name, table in tables.items()}
        known = Observations(model, self._observations.evidence, self.do, factors)
        query = Query(known.with_role(TARGET, (v for v, _ in lotteries.values())), VERIFY_SEPARATED)
        chances, starts = known.ask(query, factors.all_states)[0], np.cumsum([0, *factors.sizes])
        means = {
            n: float(chances[starts[v] :][:2] @ prizes) for n, (v, prizes) in lotteries.items()
        }
        for name in names:
            if name not in means:
                means[name] = float(sum(means[parent] for parent in model[name].parents))
        return {node.name: means[node.name] for node in model if node.name in means}

    @property
    def utility(self) -> float:
        """The expected total that was maximised: with a willingness to pay, the net benefit."""
        totals = np.zeros(self.problem.columns)
        for name, weights in self.problem.weights.items():
            totals += weights * self.utilities[name]
        return float(self.objective.net(totals))

    def to_dict(self) -> dict[str, Any]:
        means = {"utilities": self.utilities, "utility": self.utility}
        return {**super().to_dict(), "known_from_the_start": list(self.problem.evidence), **means}

    def __str__(self) -> str:
        total = f"Expected {self.objective.measure}"
        rows = [*self.utilities.items(), (total, self.utility)]
        means = text.columns([(name, text.amount(mean)) for name, mean in rows], "<>")
        return f"{super().__str__()}\n\n{means}".lstrip("\n")


def _as_lottery(factors: Lowered, payoff: Payoff) -> tuple[int, list[float]]:
    """Add a variable that pays the highest value, the lowest or nothing, with the same mean.

    One query of marginals then values every utility, where a query for each would be quadratic.
    """
    scope, values = payoff
    prizes = [max(values.max(), 0.0) or 1.0, min(values.min(), 0.0) or -1.0]
    gain, loss = (np.maximum(values / prize, 0) for prize in prizes)
    return factors.add(scope, np.stack([gain, loss, 1 - gain - loss], axis=-1)), prizes
