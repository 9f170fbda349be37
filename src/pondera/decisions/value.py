"""What it is worth to know a node before deciding (Howard, 1966, "Information value theory")."""

from dataclasses import dataclass
from typing import Any, Unpack

from pondera.base import text
from pondera.base.result import Result
from pondera.decisions.conditions import conditions
from pondera.decisions.objective import TIE
from pondera.decisions.options import Options
from pondera.decisions.solution import Solution
from pondera.decisions.solve import solve
from pondera.decisions.testing import Accuracy, accuracy_of, with_observation
from pondera.model import Model
from pondera.model.relations.cells import Cell


def value_of_information(
    model: Model,
    node: str,
    *,
    before: str | None = None,
    sensitivity: Cell = None,
    specificity: Cell = None,
    table: Accuracy | None = None,
    wtp: float | None = None,
    **options: Unpack[Options],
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
    return valued(solve(model, wtp=wtp, **options), node, before, sensitivity, specificity, table)


def valued(
    without: Solution,
    node: str,
    before: str | None,
    sensitivity: Cell,
    specificity: Cell,
    table: Accuracy | None = None,
) -> "InformationValue":
    problem = without.strategy.problem.in_full  # with its policies imposed, and its slices unrolled
    accuracy = accuracy_of(problem.model, node, sensitivity, specificity, table)
    informed = with_observation(problem.model, node, before, accuracy)
    options: Options = {"evidence": problem.evidence, "exact": problem.options.get("exact")}
    if problem.model is problem.origin:  # or unrolling has left them out already
        options["exclude"] = problem.options.get("exclude")
    knowing = solve(informed, wtp=without.wtp, **options)
    return InformationValue(node, before, sensitivity is None and table is None, without, knowing)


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
        figures = (
            f"{text.amount(self.knowing.utility)} with it, {text.amount(self.without.utility)}"
        )
        doubt = ["Not proved: at least one of the two strategies may not be the best."]
        return [
            text.printable(f"Value of {subject}{moment}: {text.amount(self.value)}"),
            f"Expected {self.without.strategy.objective.measure}: {figures} without",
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
