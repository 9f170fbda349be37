"""The best strategy of a decision model, and its value."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pondera.base import text
from pondera.base.result import Result
from pondera.decisions import departing
from pondera.decisions.conditions import as_data, conditions
from pondera.decisions.policy import Policy
from pondera.decisions.strategy import Strategy
from pondera.model import Evidence, Kind, Model, Role
from pondera.model.findings import as_evidence

if TYPE_CHECKING:  # imported on use, so that a plain solve starts sooner
    from pondera.decisions.outcome import Outcome
    from pondera.decisions.risk import RiskProfile
    from pondera.decisions.tree import DecisionTree


@dataclass(frozen=True, repr=False, eq=False)
class Solution(Result):
    """The best `strategy`, and its expected `utility`."""

    strategy: Strategy

    @property
    def utility(self) -> float:
        """The maximum expected utility: with a willingness to pay, the net benefit."""
        return float(self.strategy.objective.net(self.strategy.totals)) + 0.0

    @property
    def cost(self) -> float:
        return self.strategy.cost

    @property
    def effect(self) -> float:
        return self.strategy.effect

    @property
    def is_optimal(self) -> bool:
        """False only for a LIMID whose strategy no change of one policy improves, but two might."""
        return self.strategy.is_optimal

    @property
    def model(self) -> Model:
        return self.strategy.model

    @property
    def wtp(self) -> float | None:
        return self.strategy.objective.wtp

    @property
    def evidence(self) -> Evidence:
        """The findings that were known before every decision."""
        return self.strategy.problem.stated_evidence

    @property
    def policies(self) -> Mapping[str, Policy]:
        return self.strategy.policies

    def policy(self, decision: str) -> Policy:
        return self.strategy.policy(decision)

    def infer(
        self,
        evidence: Evidence | None = None,
        *,
        targets: str | Iterable[str] | None = None,
        do: Evidence | None = None,
    ) -> Outcome:
        """Return posteriors and expected utilities under the strategy. See `Strategy.infer`.

        In an influence diagram, `do` takes an option at some decisions, in place of their policies.
        """
        departing.require_open(self.strategy, as_evidence(do, "do"))
        return self.strategy.outcome(evidence, targets, self.strategy.problem.in_full, do)

    def option_values(
        self, decision: str, evidence: Evidence | None = None, *, do: Evidence | None = None
    ) -> dict[str, float]:
        """Return the expected total utility of each option, if it is taken whatever is seen.

        Other decisions follow the strategy, or `do`. No finding may depend on this one.

        >>> import pondera
        >>> best = pondera.solve(pondera.example("decide-therapy-100"))
        >>> values = best.option_values("Therapy", {"Test": "positive"})
        >>> round(values["yes"], 2), round(values["no"], 2)
        (83.8, 56.61)
        """
        return departing.option_values(self.strategy, decision, evidence, do)

    def risk_profile(
        self,
        evidence: Evidence | None = None,
        *,
        samples: int | None = None,
        seed: int | None = None,
    ) -> RiskProfile:
        """Return the distribution of the total utility. See `Strategy.risk_profile`."""
        return self.strategy.risk_profile(evidence, samples=samples, seed=seed)

    def tree(self, *, fold: bool = False, depth: int | None = None) -> DecisionTree:
        """Return the equivalent decision tree. `fold` closes the branches that are never taken."""
        from pondera.decisions.tree import decision_tree

        return decision_tree(self.strategy, fold, depth)

    def headline(self) -> list[str]:
        measure = self.strategy.objective.measure
        claim = "Maximum expected" if self.is_optimal else "Expected"
        lines = [f"{claim} {measure}: {text.amount(self.utility)}"]
        if self.wtp is not None:
            lines.append(
                f"Cost {text.amount(self.cost)} and effect {text.amount(self.effect)}, "
                f"at a willingness to pay of {text.amount(self.wtp)}"
            )
        if self.model.is_network:
            lines.append("This network has no decisions or utilities. Use infer to query it.")
        decisions = sum(node.role is Role.DECISION for node in self.model)
        if self.model.kind in departing.KINDS and decisions > 1:
            lines.append("No forgetting: each decision knows all that earlier ones knew and chose.")
        if self.model.kind is Kind.LIMID:
            lines.append("A LIMID: each decision knows only its parents.")
            local = "Not proved optimal: no change to a single policy improves it."
            lines.append("Proved optimal." if self.is_optimal else local)
        return lines

    def summary(self) -> list[str]:
        """Return the result and all that it rests on, a line for each."""
        return [*self.headline(), *conditions(self.strategy.problem)]

    def note_on_values(self) -> str:
        if self.model.kind in (Kind.INFLUENCE_DIAGRAM, Kind.CHAIN_GRAPH, Kind.MID):
            return "A value is the expected total of the utilities that the choice affects."
        return "A value is the expected total of all utilities."

    def to_dict(self) -> dict[str, Any]:
        return {
            "utility": self.utility,
            "is_optimal": self.is_optimal,
            "kind": self.model.kind.value,
            "wtp": self.wtp,
            **as_data(self.strategy.problem),
            **self.strategy.to_dict(),
        }

    def to_columns(self) -> dict[str, list[Any]]:
        return self.strategy.to_columns()

    def __str__(self) -> str:
        parts = ["\n".join(self.summary())]
        course = self.strategy.in_print() if self.policies else None
        if course is not None:
            parts.append(str(course))
        # A DAN's policies only spread its course over tables.
        if self.policies and (course is None or self.model.kind is not Kind.DAN):
            parts += [*map(str, self.policies.values()), self.note_on_values()]
        return "\n\n".join(parts)
