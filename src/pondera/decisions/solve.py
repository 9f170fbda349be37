"""Solving a decision model of any kind."""

from collections.abc import Mapping
from typing import Any, Protocol

from pondera.decisions.induction import Induction
from pondera.decisions.objective import Objective, checked_price
from pondera.decisions.problem import Problem
from pondera.decisions.solution import Solution
from pondera.decisions.strategy import Strategy
from pondera.model import Evidence, Kind, Model


class Solver(Protocol):
    """Keeps all that one problem's solutions at different prices share."""

    def best(self, objective: Objective) -> Strategy: ...


def solve(
    model: Model,
    *,
    evidence: Evidence | None = None,
    policies: Mapping[str, Any] | None = None,
    wtp: float | None = None,
    exact: bool | None = None,
) -> Solution:
    """Return the best strategy of an influence diagram, a LIMID or a DAN, and its utility.

    `evidence` is known before every decision; without it, the model's "pre-resolution" case is.
    `policies` imposes an option, a table or an earlier solution's policy on some decisions. `wtp`
    is the price of a unit of effect, and makes the utility a net benefit. For a LIMID, `exact`
    says whether to search all strategies; by default that is done where it is cheap.

    >>> import pondera
    >>> best = solve(pondera.example("decide-therapy"))
    >>> round(best.utility, 4), best.policy("Therapy")[{"Test": "positive"}]
    (9.7032, 'yes')
    """
    objective = Objective(None if wtp is None else checked_price(wtp))
    problem = Problem(model, evidence, policies, is_priced=wtp is not None)
    return Solution(solver_for(problem, exact).best(objective))


def solver_for(problem: Problem, exact: bool | None) -> Solver:
    # Imported on demand, so that a short command loads one solver.
    if problem.model.kind is Kind.DAN:
        from pondera.decisions.dan import Dan

        return Dan(problem)
    if problem.model.kind is Kind.LIMID:
        from pondera.decisions.limid import Limid

        return Limid(problem, exact)
    return Induction(problem)
