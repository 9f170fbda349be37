"""What it is worth to know a node before deciding (Howard, 1966, "Information value theory")."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pondera.base import text
from pondera.base.result import Result
from pondera.decisions.conditions import conditions
from pondera.decisions.objective import TIE
from pondera.decisions.solution import Solution
from pondera.decisions.solve import solve
from pondera.decisions.testing import Accuracy, accuracy_of, with_observation
from pondera.model import Evidence, Model
from pondera.model.relations.cells import Cell


def value_of_information(
    model: Model,
    node: str,
    *,
    before: str | None = None,
    sensitivity: Cell = None,
    specificity: Cell = None,
    table: Accuracy | None = None,
    evidence: Evidence | None = None,
    policies: Mapping[str, Any] | None = None,
    wtp: float | None = None,
    exact: bool | None = None,
) -> "InformationValue":
    """Return by how much the best expected utility rises if `node` is observed for free.

    It is observed `before` that decision, or else before every decision that does not affect it.
    With `sensitivity` and `specificity`, or a `table`, it is seen through a test, as in
    `add_test`. The other arguments are `solve`'s.

    >>> import pondera
    >>> worth = value_of_information(pondera.example("decide-therapy"), "Disease")
    >>> round(worth.value, 4)  # 0.92 * 10 + 0.08 * 8 - 9.7032
    0.1368
    """
    accuracy = accuracy_of(model, node, sensitivity, specificity, table)
    without = solve(model, evidence=evidence, policies=policies, wtp=wtp, exact=exact)
    informed = with_observation(without.model, node, before, accuracy)  # with its policies imposed
    is_perfect = sensitivity is None and table is None
    knowing = solve(informed, evidence=evidence, wtp=wtp, exact=exact)
    return InformationValue(node, before, is_perfect, without, knowing)


@dataclass(frozen=True, repr=False, eq=False)
class InformationValue(Result):
    """The `value` of an observation, and the solutions `without` it and `knowing` it."""

    node: str
    before: str | None
    is_perfect: bool
    without: Solution
    knowing: Solution

    @property
    def value(self) -> float:
        """The most that the observation should cost, in units of utility or of net benefit."""
        gain = self.knowing.utility - self.without.utility
        # Information can be ignored, so only rounding or a local optimum can make it seem to harm.
        return gain if gain > TIE * abs(self.without.utility) else 0.0

    @property
    def is_optimal(self) -> bool:
        return self.without.is_optimal and self.knowing.is_optimal

    def summary(self) -> list[str]:
        subject = f"{'knowing' if self.is_perfect else 'testing'} {self.node}"
        moment = f" before {self.before}" if self.before else ""
        measure = "utility" if self.without.wtp is None else "net benefit"
        figures = (
            f"{text.amount(self.knowing.utility)} with it, {text.amount(self.without.utility)}"
        )
        doubt = ["Not proved: at least one of the two strategies may not be the best."]
        return [
            text.printable(f"Value of {subject}{moment}: {text.amount(self.value)}"),
            f"Expected {measure}: {figures} without",
            *conditions(self.without.strategy.problem),
            *doubt * (not self.is_optimal),
        ]

    def to_dict(self) -> dict[str, Any]:
        fields = ("node", "before", "is_perfect", "value", "is_optimal")
        utilities = {"with": self.knowing.utility, "without": self.without.utility}
        return {**{field: getattr(self, field) for field in fields}, **utilities}

    def to_columns(self) -> dict[str, list[Any]]:
        return {field: [value] for field, value in self.to_dict().items()}

    def __str__(self) -> str:
        return "\n".join(self.summary())
