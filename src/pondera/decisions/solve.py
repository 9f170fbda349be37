"""Solving a decision model of any kind."""

from collections.abc import Collection
from typing import Protocol, Unpack

from pondera.decisions.induction import Induction
from pondera.decisions.objective import Objective, checked_price
from pondera.decisions.options import Options, detached
from pondera.decisions.problem import Problem
from pondera.decisions.solution import Solution
from pondera.decisions.strategy import Strategy
from pondera.lowering.observations import require_model
from pondera.model import Kind, Model


class Solver(Protocol):
    """Keeps all that one problem's solutions at different prices share."""

    def best(self, objective: Objective) -> Strategy: ...


def solve(model: Model, *, wtp: float | None = None, **options: Unpack[Options]) -> Solution:
    """Return the best strategy of a decision model of any kind, and its utility.

    `evidence` is known before every decision; without it, the model's "pre-resolution" case is.
    `policies` imposes an option, a table or an earlier solution's policy on some decisions. `wtp`
    is the price of a unit of effect, and makes the utility a net benefit. For a LIMID, `exact`
    says whether to search all strategies; by default that is done where it is cheap. `Options`
    lists the rest.

    >>> import pondera
    >>> best = solve(pondera.example("decide-therapy"))
    >>> round(best.utility, 4), best.policy("Therapy")[{"Test": "positive"}]
    (9.7032, 'yes')
    """
    objective = Objective(None if wtp is None else checked_price(wtp))
    return Solution(solver_for(problem_for(model, options, wtp is not None)).best(objective))


def problem_for(
    model: Model, options: Options, is_priced: bool, varying: Collection[str] = ()
) -> Problem:
    """Pose a model for a solver. `varying` names the parameters that will take other values."""
    model, options = require_model(model).snapshot(), detached(options)
    if model.kind is Kind.MID:
        from pondera.decisions.markov import markov_problem

        return markov_problem(model, options, is_priced, varying)
    return Problem(model, options, is_priced)


def solver_for(problem: Problem) -> Solver:
    # Imported on demand, so that a short command loads one solver.
    if problem.model.kind is Kind.DAN:
        from pondera.decisions.dan import Dan

        return Dan(problem)
    if problem.model.kind is Kind.LIMID:
        from pondera.decisions.limid import Limid

        return Limid(problem, problem.options.get("exact"))
    return Induction(problem)
