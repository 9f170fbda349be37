"""The distribution of the total utility under a strategy."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple

import numpy as np

from pondera.base import memory, text
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.base.result import Result
from pondera.decisions.objective import TIE, Objective
from pondera.decisions.problem import Problem, finite
from pondera.engine.codes import SET
from pondera.engine.network import Factor
from pondera.engine.sampling import Sampler
from pondera.engine.totals import distribution_of_sum, runs
from pondera.inference.approximate.methods import settled
from pondera.inference.joint import joint_table
from pondera.lowering.observations import Observations
from pondera.lowering.utility import Payoff, Payoffs
from pondera.model.names import finite_number
from pondera.model.walks import parents_first

_AT_ONCE = 2**20  # scenarios
_MOST_ROWS_SHOWN = 60


class Simulation(NamedTuple):
    samples: int
    seed: int
    effective_samples: float  # fewer, where findings weigh the cases

    def __str__(self) -> str:
        counts = f"{self.samples:,} simulated cases ({self.effective_samples:,.0f} effective)"
        return f"Approximate, from {counts}, seed {self.seed}"


@dataclass(frozen=True, repr=False, eq=False)
class RiskProfile(Result):
    """Each total that can occur, from the lowest up, and its probability."""

    values: Floats
    probabilities: Floats
    simulation: Simulation | None = None  # unless it is exact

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

    def summary(self) -> list[str]:
        title = f"Mean {text.amount(self.mean)}, standard deviation {text.amount(self.sd)}"
        return [title, str(self.simulation)] if self.simulation else [title]

    def to_columns(self) -> dict[str, list[Any]]:
        return {
            "value": self.values.tolist(),
            "probability": self.probabilities.tolist(),
            "cumulative": np.minimum(np.cumsum(self.probabilities), 1).tolist(),
        }

    def to_dict(self) -> dict[str, Any]:
        simulation = self.simulation and self.simulation._asdict()
        return {"mean": self.mean, "sd": self.sd, "simulation": simulation, **self.to_columns()}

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
        title = "\n".join(self.summary())
        return f"{title}\n\n{table}{text.omitted(len(self.values) - len(rows))}"


def risk_profile(
    known: Observations,
    problem: Problem,
    objective: Objective,
    samples: int | None,
    seed: int | None,
) -> RiskProfile:
    lowered, payoffs = known.lowered, Payoffs(known.model, known.lowered)
    terms = [
        Payoff(payoffs.exact(name).scope, payoffs.exact(name).values * objective.net(weights))
        for name, weights in problem.weights.items()
    ]
    if (samples, seed) != (None, None):
        return _simulated(known, terms, *settled(samples, seed))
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


def _simulated(known: Observations, terms: Sequence[Payoff], count: int, seed: int) -> RiskProfile:
    """Draw cases with the findings fixed, and weigh each by how probable it makes them."""
    lowered, fixed = known.lowered, known.states()
    memory.require(
        (len(lowered.sizes) + 64.0) * count, f"simulating {count:,} cases", "Draw fewer."
    )
    factors = [lowered.own[variable] for variable in parents_first(lowered.own, lowered.parents)]
    cases = Sampler(lowered.sizes, factors).draw(count, seed, fixed)
    findings = [lowered.own[v] for v in fixed if not known.roles[v] & SET]
    findings += [Factor((variable,), weights) for variable, weights in known.likelihoods.items()]

    def in_cases(table: Factor | Payoff) -> Floats:
        return np.broadcast_to(table.values[tuple(cases[list(table.scope)])], count)

    with np.errstate(divide="ignore"):
        logs = sum((np.log(in_cases(finding)) for finding in findings), np.zeros(count))
    if logs.max() == -np.inf:
        joint_table(known, [])  # refuses impossible findings
        raise PonderaError(f"none of the {count:,} cases agrees with the findings. Draw more.")
    shares = np.exp(logs - logs.max())
    shares /= shares.sum()
    values, chances = _from_joint(shares, map(in_cases, terms))
    simulation = Simulation(count, seed, float(1 / (shares @ shares)))
    return RiskProfile(finite(values) + 0.0, chances, simulation)


def _from_joint(chances: Floats, terms: Iterable[Floats]) -> tuple[Floats, Floats]:
    totals, sizes, occurs = np.zeros(chances.shape), np.zeros(chances.shape), chances > 0
    for term in terms:
        totals += term
        sizes += abs(term)
    totals, sizes = totals[occurs], sizes[occurs]
    order, starts = runs(totals, sizes)
    return totals[order[starts]], np.add.reduceat(chances[occurs][order], starts)
