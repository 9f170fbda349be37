"""The best strategy of an influence diagram, and what follows from it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pondera.base import text
from pondera.base.errors import PonderaError, UnknownName, assignments, listing, remedy
from pondera.base.result import Result
from pondera.decisions.policy import Policy, Rule
from pondera.inference.posterior import Posterior, posterior
from pondera.lowering.network import Lowered
from pondera.lowering.observations import Observations
from pondera.model import Evidence, Model
from pondera.model.findings import as_evidence, settled


@dataclass(frozen=True, repr=False, eq=False)
class Solution(Result):
    """The maximum expected `utility`, and the `policies` of the free decisions, in their order."""

    model: Model
    utility: float
    policies: Mapping[str, Policy]
    imposed: Mapping[str, Rule]
    evidence: Evidence  # known before every decision
    evidence_is_stored: bool
    wtp: float | None

    def policy(self, decision: str) -> Policy:
        if decision in self.imposed:
            raise PonderaError(f"the policy of {decision!r} was imposed, and not solved for.")
        if decision not in self.policies:
            raise UnknownName(
                f"there is no decision {decision!r}. {remedy(decision, self.policies)}"
            )
        return self.policies[decision]

    def infer(
        self, evidence: Evidence | None = None, *, targets: str | Iterable[str] | None = None
    ) -> Posterior:
        """Return posteriors when every decision follows its policy.

        These findings are the analyst's. They do not change what is decided.
        """
        later = {name: settled(self.model[name], f) for name, f in as_evidence(evidence).items()}
        if changed := [name for name, f in later.items() if self.evidence.get(name, f) != f]:
            raise PonderaError(
                f"{listing(changed)} already had another finding when the model was solved. "
                "Solve it again with the new one."
            )
        known = Observations(self.model, {**self.evidence, **later}, None, self._under_strategy)
        return posterior(known, targets)

    @cached_property
    def _under_strategy(self) -> Lowered:
        rules = {name: policy.as_rule() for name, policy in self.policies.items()}
        return Lowered(self.model, policies={**self.imposed, **rules})

    def to_dict(self) -> dict[str, Any]:
        return {
            "utility": self.utility,
            "wtp": self.wtp,
            "evidence": dict(self.evidence),
            "evidence_is_stored": self.evidence_is_stored,
            "imposed": {name: self._imposed_as_text(name) for name in self.imposed},
            "policies": {name: policy.to_dict() for name, policy in self.policies.items()},
        }

    def to_columns(self) -> dict[str, list[Any]]:
        rows = [
            (name, assignments(scenario), option, value, option in best)
            for name, policy in self.policies.items()
            for scenario, best, values in policy.scenarios()
            for option, value in zip(policy.options, values, strict=True)
        ]
        headings = ("decision", "scenario", "option", "value", "best")
        return {heading: [row[at] for row in rows] for at, heading in enumerate(headings)}

    def summary(self) -> list[str]:
        """Return the result and all that it rests on, a line for each."""
        measure = "utility" if self.wtp is None else "net benefit"
        lines = [f"Maximum expected {measure}: {text.amount(self.utility)}"]
        if self.wtp is not None:
            lines.append(f"Willingness to pay: {text.amount(self.wtp)}")
        if self.evidence:
            origin = " (stored in the model)" if self.evidence_is_stored else ""
            lines.append(f"Known from the start{origin}: {assignments(self.evidence)}")
        if self.imposed:
            rules = {name: self._imposed_as_text(name) for name in self.imposed}
            lines.append(f"Imposed: {assignments(rules)}")
        return lines

    def __str__(self) -> str:
        parts = ["\n".join(map(text.printable, self.summary())), *map(str, self.policies.values())]
        if self.policies:
            parts.append("A value is the expected total of the utilities that the choice affects.")
        return "\n\n".join(parts)

    def _imposed_as_text(self, name: str) -> str:
        rule = self.imposed[name]
        if rule.given:
            return f"(depending on {', '.join(rule.given)})"
        return "(at random)" if rule.option is None else self.model[name].states[rule.option]
