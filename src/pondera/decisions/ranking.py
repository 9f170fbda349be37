"""Which node is most worth finding out about."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Unpack

from pondera.base import progress, text
from pondera.base.errors import PonderaError
from pondera.base.result import Result
from pondera.decisions.conditions import conditions
from pondera.decisions.options import Options
from pondera.decisions.solution import Solution
from pondera.decisions.solve import solve
from pondera.decisions.value import valued
from pondera.model import Model, Role
from pondera.model.relations.cells import Cell


def rank_information(
    model: Model,
    *,
    before: str | None = None,
    sensitivity: Cell = None,
    specificity: Cell = None,
    wtp: float | None = None,
    **options: Unpack[Options],
) -> "Ranking":
    """Return the `value_of_information` of each chance node on its own, the highest first.

    A node that has none, as when it follows from every decision, is left out with the reason.

    >>> import pondera
    >>> ranking = rank_information(pondera.example("decide-therapy"))
    >>> {node: round(value, 4) for node, value in ranking.values.items()}
    {'Disease': 0.1368, 'Test': 0.0}
    """
    without = solve(model, wtp=wtp, **options)
    values, skipped, is_optimal = _each_node(without, before, sensitivity, specificity)
    if not values:
        raise PonderaError(next(iter(skipped.values()), "the model has no chance node to observe."))
    ranked = dict(sorted(values.items(), key=lambda pair: -pair[1]))
    return Ranking(ranked, skipped, before, sensitivity is None, is_optimal, without)


def _each_node(
    without: Solution, before: str | None, sensitivity: Cell, specificity: Cell
) -> tuple[dict[str, float], dict[str, str], bool]:
    """Keep only the figures, since each solution of a DAN holds all of its scenarios."""
    values, skipped, is_optimal = {}, {}, True
    nodes = [node.name for node in without.model if node.role is Role.CHANCE and node.states]
    with progress.task("Valuing each node", len(nodes)) as advance:
        for node in nodes:
            try:
                worth = valued(without, node, before, sensitivity, specificity)
                values[node], is_optimal = worth.value, is_optimal and worth.is_optimal
            except PonderaError as error:
                skipped[node] = str(error)
            advance(1)
    return values, skipped, is_optimal


@dataclass(frozen=True, repr=False, eq=False)
class Ranking(Result):
    """The `values` by node, and for each node that was `skipped` the reason."""

    values: Mapping[str, float]
    skipped: Mapping[str, str]
    before: str | None
    is_perfect: bool
    is_optimal: bool
    without: Solution

    def summary(self) -> list[str]:
        verb = "knowing" if self.is_perfect else "testing"
        moment = f" before {self.before}" if self.before else ""
        measure = self.without.strategy.objective.measure
        return [
            text.printable(f"Value of {verb} one node{moment}"),
            f"Expected {measure} without: {text.amount(self.without.utility)}",
            *conditions(self.without.strategy.problem),
            *["Not proved: some of the strategies may not be the best."] * (not self.is_optimal),
        ]

    def notes(self) -> list[str]:
        return [text.printable(f"{node} is left out: {why}") for node, why in self.skipped.items()]

    def to_columns(self) -> dict[str, list[Any]]:
        return {"node": list(self.values), "value": list(self.values.values())}

    def to_dict(self) -> dict[str, Any]:
        fields = ("before", "is_perfect", "is_optimal", "values", "skipped")
        return {"without": self.without.utility, **{key: getattr(self, key) for key in fields}}

    def __str__(self) -> str:
        largest = max(self.values.values()) or 1.0
        rows = [(n, text.amount(v), text.bar(v / largest)) for n, v in self.values.items()]
        parts = ["\n".join(self.summary()), text.columns(rows, "<><"), "\n".join(self.notes())]
        return "\n\n".join(filter(None, parts))
