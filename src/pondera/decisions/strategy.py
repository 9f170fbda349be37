"""A complete way of deciding, and all that follows from it."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, TooLarge, UnknownName, assignments, listing, remedy
from pondera.base.result import Result
from pondera.decisions.course import Course, course_of
from pondera.decisions.moves import Move, Position, Turn
from pondera.decisions.objective import Objective
from pondera.decisions.policy import Policy, TablePolicy
from pondera.decisions.problem import Problem
from pondera.lowering.network import Lowered
from pondera.lowering.observations import Observations
from pondera.model import Evidence, Model, Role
from pondera.model.findings import as_evidence
from pondera.model.names import checked_name

if TYPE_CHECKING:  # imported on use, so that a plain solve starts sooner
    from pondera.decisions.outcome import Outcome
    from pondera.decisions.risk import RiskProfile

_FORKS_IN_PRINT, _MOST_FORKS = 300, 50_000


class Solved(NamedTuple):
    """What every solver finds."""

    problem: Problem
    objective: Objective
    totals: Floats  # by column
    is_optimal: bool = True  # whether that is proved


class Strategy(Result):
    """What to do at every decision. It prints as a short tree."""

    def __init__(self, solved: Solved) -> None:
        self.problem, self.objective, self.totals, self.is_optimal = solved

    @property
    def model(self) -> Model:
        return self.problem.model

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
    def factors(self) -> Lowered:
        """The Bayesian network in which every decision follows this strategy."""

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

    def policy(self, decision: str) -> Policy:
        if checked_name(decision, "a decision") in self.problem.imposed:
            raise PonderaError(f"the policy of {decision!r} was imposed, and not solved for.")
        if decision not in self.policies:
            advice = remedy(decision, self.policies)
            raise UnknownName(f"there is no decision {decision!r}. {advice}")
        return self.policies[decision]

    @cached_property
    def choices(self) -> dict[str, str]:
        """The option of each decision at which it always takes the same one."""
        decisions = [node.name for node in self.model if node.role is Role.DECISION]
        taken = {
            n: [s for s, p in m.items() if p] for n, m in self.infer(targets=decisions).items()
        }
        return {n: s[0] for n, s in taken.items() if len(s) == 1 and s[0] in self.model[n].states}

    def course(self, most_forks: int = _MOST_FORKS) -> Course:
        """Return the strategy as a compact tree of the observations that change a choice."""
        return course_of(self.problem, self.start, self.turn, most_forks)

    def infer(
        self, evidence: Evidence | None = None, *, targets: str | Iterable[str] | None = None
    ) -> Outcome:
        """Return posteriors and expected utilities when every decision follows this strategy.

        These findings are the analyst's. They do not change what is decided.
        """
        from pondera.decisions.outcome import Outcome

        return Outcome(self._observations(evidence), targets, self.problem, self.objective)

    def risk_profile(self, evidence: Evidence | None = None) -> RiskProfile:
        """Return the distribution of the total utility, given the analyst's findings."""
        from pondera.decisions.risk import risk_profile

        return risk_profile(self._observations(evidence), self.problem, self.objective)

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
        return {heading: [row[at] for row in rows] for at, heading in enumerate(headings)}

    def __str__(self) -> str:
        course = self.in_print()
        return "\n\n".join(map(str, self.policies.values())) if course is None else str(course)

    def _column(self, column: int) -> float:
        if self.objective.wtp is None:
            raise PonderaError(
                "cost and effect are kept apart only with a price. Give solve a wtp."
            )
        return float(self.totals[column]) + 0.0

    def _observations(self, evidence: Evidence | None) -> Observations:
        before, later = self.problem.known, Observations(self.model, evidence, None, self.factors)
        both = as_evidence(evidence).keys() & before.evidence.keys()
        if changed := [name for name in both if not later.agrees_with(before, name)]:
            raise PonderaError(
                f"{listing(sorted(changed))} had another finding when the model was solved. "
                "Solve it again with the new one."
            )
        return Observations(self.model, {**later.evidence, **before.evidence}, None, self.factors)


class TableStrategy(Strategy):
    """A table for each decision, as in an influence diagram or a LIMID."""

    def __init__(self, solved: Solved, policies: Mapping[str, TablePolicy]) -> None:
        super().__init__(solved)
        self._policies = policies  # in the order in which they are made

    @property
    def policies(self) -> Mapping[str, TablePolicy]:
        return self._policies

    @cached_property
    def factors(self) -> Lowered:
        factors = self.problem.lowered.copy()
        for name, policy in self._policies.items():
            given = [factors.variables[node] for node in policy.given]
            factors.decide(factors.variables[name], given, policy.chances)
        return factors

    @property
    def start(self) -> Position:
        return Position(self.problem.known.states())

    def turn(self, position: Position, *, everything: bool) -> Turn | None:
        known, lowered = position.known, self.problem.lowered
        variable = next((v for v in self._sequences[everything] if v not in known), None)
        if variable is None:
            return None
        policy = self._policies.get(lowered.nodes[variable].name)
        if policy is None:
            return position.observing(variable, self.problem.known)
        options = range(lowered.sizes[variable])
        moves = [Move(variable, at, None, position.after(variable, at)) for at in options]
        at = tuple(known[lowered.variables[name]] for name in policy.given)
        return Turn(moves, int(policy.choices[at]))

    def values(self, position: Position) -> Floats:
        free = [self.factors.variables[name] for name in self._policies]
        known = self._followed.given(position.known, chosen=free)
        return self.problem.expected(known, self.problem.terms)[1]

    @cached_property
    def _followed(self) -> Observations:
        return self._observations(None)

    @cached_property
    def _sequences(self) -> Sequence[list[int]]:
        """Observations and decisions in their order: only those that matter, and then all."""
        model, variables = self.model, self.problem.lowered.variables
        rank = {name: at for at, name in enumerate(model.topological_order())}
        short: list[str] = []
        whole: list[str] = []
        for name, policy in self._policies.items():
            imposed = model.ancestors(name).intersection(self.problem.imposed)
            seen = imposed.union(policy.given, *map(model.parents, [name, *imposed]))
            short += [*sorted(policy.given, key=rank.__getitem__), name]
            whole += [*sorted(seen, key=rank.__getitem__), name]
        return [[variables[name] for name in dict.fromkeys(names)] for names in (short, whole)]


def conditions(problem: Problem) -> list[str]:
    """Return what an answer rests on besides the model, a line for each."""
    lines = []
    if problem.evidence:
        origin = " (stored in the model)" if problem.evidence_is_stored else ""
        lines.append(f"Known from the start{origin}: {assignments(problem.evidence)}")
    if imposed := problem.imposed:
        lines.append(f"Imposed: {assignments(imposed)}")
    return [text.printable(line) for line in lines]
