"""Each strategy's cost and effect, split by utility node."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pondera.base import text
from pondera.base.tidy import as_columns
from pondera.economics.reported import Reported

_SIDES = ("cost", "effect")


@dataclass(frozen=True, repr=False, eq=False)
class Breakdown(Reported):
    """What each utility adds to a total, after all its weights and discounts."""

    @cached_property
    def cost(self) -> dict[str, dict[str, float]]:
        """By strategy and then by utility."""
        return self._side(0)

    @cached_property
    def effect(self) -> dict[str, dict[str, float]]:
        return self._side(1)

    def to_columns(self) -> dict[str, list[Any]]:
        rows = [
            (name, side, utility, value)
            for name in self.basis.names
            for side in _SIDES
            for utility, value in getattr(self, side)[name].items()
        ]
        headings = ("strategy", "side", "utility", "value")
        return as_columns(headings, rows)

    def to_dict(self) -> dict[str, Any]:
        return {**self.basis.about, "cost": self.cost, "effect": self.effect}

    def rows(self) -> list[list[str]]:
        """Return the table for display: each total and then its parts, by strategy."""
        rows = [["", *self.basis.names]]
        for side in _SIDES:
            parts = list(getattr(self, side).values())
            rows.append([self.basis.heading(side), *(text.amount(sum(p.values())) for p in parts)])
            rows += [[f"  {name}", *(text.amount(p[name]) for p in parts)] for name in parts[0]]
        return rows

    def sections(self) -> list[str]:
        table = text.columns(self.rows(), "<" + ">" * len(self.basis.names))
        return [table, "\n".join(self.basis.legend())]

    def _side(self, column: int) -> dict[str, dict[str, float]]:
        problem = self.basis.strategies[0].problem
        counted = {problem.parts[n]: None for n, w in problem.weights.items() if w[column]}
        return {
            name: {part: float(strategy.parts[part][column]) + 0.0 for part in counted}
            for name, strategy in zip(self.basis.names, self.basis.strategies, strict=True)
        }
