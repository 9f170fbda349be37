"""A complete way of deciding, and all that follows from it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from pondera.base.arrays import Floats
from pondera.base.errors import (
    ImpossibleEvidence,
    PonderaError,
    TooLarge,
    assignments,
    listing,
)
from pondera.base.result import Result
from pondera.base.tidy import as_columns
from pondera.decisions.course import Course, course_of
from pondera.decisions.moves import Position, Turn
from pondera.decisions.objective import Objective
from pondera.decisions.plans import Plan
from pondera.decisions.policy import Policy
from pondera.decisions.problem import Problem
from pondera.lowering.network import Lowered
from pondera.lowering.observations import Observations
from pondera.model import Evidence, Model, Role
from pondera.model.contents import require_known
from pondera.model.names import checked_name

if TYPE_CHECKING:  # imported on use, so that a plain solve starts sooner
    from pondera.decisions.outcome import Outcome
    from pondera.decisions.risk import RiskProfile

_FORKS_IN_PRINT, _MOST_FORKS = 300, 50_000


class Solved(NamedTuple):
    """What every solver finds."""

    problem: Problem
    objective: Objective
    totals: Floats | None  # by column, if they are known already
    is_optimal: bool = True  # whether that is proved


class Strategy(Result):
    """What to do at every decision. It prints as a short tree."""

    def __init__(self, solved: Solved) -> None:
        self.problem, self.objective, totals, self.is_optimal = solved
        if totals is not None:
            self.totals = totals

    @cached_property
    def totals(self) -> Floats:
        return self.values(self.start)

    @property
    def model(self) -> Model:
        return self.problem.origin

    @property
    def cost(self) -> float:
        return self._column(0)

    @property
    def effect(self) -> float:
        return self._column(1)

    @property
    @abstractmethod
    def policies(self) -> Mapping[str, Policy]:
        """The policy of each decision that was solved for."""

    @property
    @abstractmethod
    def plan(self) -> Plan: ...

    @property
    @abstractmethod
    def key(self) -> Hashable:
        """What two strategies of one problem share if they act alike wherever they can come."""

    @cached_property
    def factors(self) -> Lowered:
        """The Bayesian network in which every decision follows this strategy."""
        return self.plan.applied(self.problem.lowered)

    @property
    @abstractmethod
    def start(self) -> Position:
        """The root of the decision tree."""

    @abstractmethod
    def turn(self, position: Position, *, everything: bool) -> Turn | None:
        """Return what happens next, or None once all is decided.

        Without `everything`, observations on which no choice depends may be passed over.
        """

    @abstractmethod
    def values(self, position: Position) -> Floats:
        """Return each column's expected total, if this strategy is followed from there on."""

    @abstractmethod
    def alternatives(self, most: int) -> list[Strategy] | None:
        """Return all the distinct strategies of the same problem, unless there are over `most`."""

    @abstractmethod
    def adopting(self, other: Strategy) -> Strategy:
        """Return the strategy of this problem that acts as one found at other parameters does."""

    def policy(self, decision: str) -> Policy:
        if checked_name(decision, "a decision") in self.problem.imposed:
            raise PonderaError(f"the policy of {decision!r} was imposed, and not solved for.")
        require_known(decision, self.policies, "decision")
        return self.policies[decision]

    @cached_property
    def choices(self) -> dict[str, str]:
        """The option of each decision at which it always takes the same one."""
        model = self.problem.model
        decisions = [node.name for node in model if node.role is Role.DECISION]
        marginals = self.outcome(None, decisions, self.problem).items()
        taken = {
            name: [state for state, p in marginal.items() if p] for name, marginal in marginals
        }
        return {n: s[0] for n, s in taken.items() if len(s) == 1 and s[0] in model[n].states}

    @cached_property
    def parts(self) -> dict[str, Floats]:
        """What each utility adds to each column. All the slices of one count together."""
        problem, means = self.problem, self.outcome(None, [], self.problem).utilities
        parts: dict[str, Floats] = {}
        for name, weights in problem.weights.items():
            part = problem.parts[name]
            parts[part] = parts.get(part, 0.0) + weights * means[name]
        return parts

    def course(self, most_forks: int = _MOST_FORKS) -> Course:
        """Return the strategy as a compact tree of the observations that change a choice."""
        return course_of(self.problem, self.start, self.turn, most_forks)

    def infer(
        self, evidence: Evidence | None = None, *, targets: str | Iterable[str] | None = None
    ) -> Outcome:
        """Return posteriors and expected utilities when every decision follows this strategy.

        These findings are the analyst's. They do not change what is decided.
        """
        return self.outcome(evidence, targets, self.problem.in_full)

    def risk_profile(
        self,
        evidence: Evidence | None = None,
        *,
        samples: int | None = None,
        seed: int | None = None,
    ) -> RiskProfile:
        """Return the distribution of the total utility, given the analyst's findings.

        It is exact, unless `samples` or a `seed` asks for an estimate from simulated cases. A
        Markov model needs that, as its totals multiply with each cycle.
        """
        from pondera.decisions.risk import risk_profile

        problem = self.problem.in_full
        return risk_profile(
            self.observations(evidence, problem), problem, self.objective, samples, seed
        )

    def in_print(self) -> Course | None:
        """Return the course, unless it is too long to be read."""
        try:
            return self.course(_FORKS_IN_PRINT)
        except TooLarge:
            return None

    def in_brief(self) -> dict[str, Any]:
        """Return `to_dict` without the policies, which may be long."""
        figures = {} if self.objective.wtp is None else {"cost": self.cost, "effect": self.effect}
        course = self.in_print()
        return {**figures, "choices": self.choices, "course": course and course.to_dict()}

    def to_dict(self) -> dict[str, Any]:
        policies = {name: policy.to_dict() for name, policy in self.policies.items()}
        return {**self.in_brief(), "policies": policies}

    def to_columns(self) -> dict[str, list[Any]]:
        rows = [
            (name, assignments(given), option, value, option in best)
            for name, policy in self.policies.items()
            for given, best, values in policy.scenarios()
            for option, value in values.items()
        ]
        headings = ("decision", "scenario", "option", "value", "best")
        return as_columns(headings, rows)

    def __str__(self) -> str:
        course = self.in_print()
        return "\n\n".join(map(str, self.policies.values())) if course is None else str(course)

    def _column(self, column: int) -> float:
        if self.objective.wtp is None:
            raise PonderaError(
                "cost and effect are kept apart only with a price. Give solve a wtp."
            )
        return float(self.totals[column]) + 0.0

    def outcome(
        self,
        evidence: Evidence | None,
        targets: str | Iterable[str] | None,
        problem: Problem,
        do: Evidence | None = None,
    ) -> Outcome:
        from pondera.decisions.outcome import Outcome

        try:
            known = self.observations(evidence, problem, do)
            return Outcome(known, targets, problem, self.objective)
        except ImpossibleEvidence as error:
            model, found = problem.model, error.conflict
            above = {cause for name in found for cause in (name, *model.ancestors(name))}
            if decisions := [n.name for n in model if n.role is Role.DECISION and n.name in above]:
                raise ImpossibleEvidence(
                    f"{assignments(found)} has probability zero under this strategy. Change the "
                    f"findings, or impose another policy on {listing(decisions)}.",
                    found,
                ) from None
            raise

    def observations(
        self, evidence: Evidence | None, problem: Problem, do: Evidence | None = None
    ) -> Observations:
        factors = self.factors if problem is self.problem else self.plan.applied(problem.lowered)
        before, later = problem.known, Observations(problem.model, evidence, None, factors)
        both = later.evidence.keys() & before.evidence.keys()
        if changed := [name for name in both if not later.agrees_with(before, name)]:
            raise PonderaError(
                f"{listing(sorted(changed))} had another finding when the model was solved. "
                "Solve it again with the new one."
            )
        return Observations(problem.model, {**later.evidence, **before.evidence}, do, factors)
