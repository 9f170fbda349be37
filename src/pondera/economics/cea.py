"""Deterministic cost-effectiveness analysis."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from math import inf
from typing import Any, Unpack

from pondera.base import text
from pondera.base.errors import PonderaError
from pondera.base.result import Result
from pondera.base.tidy import as_rows
from pondera.decisions.objective import TIE, checked_price
from pondera.decisions.options import Options
from pondera.decisions.solve import problem_for
from pondera.decisions.strategy import Strategy
from pondera.economics.basis import MOST_STRATEGIES, Basis
from pondera.economics.breakdown import Breakdown
from pondera.economics.dominance import Standing, ranked
from pondera.economics.frontier import frontier_of, listed, thresholds
from pondera.model import Model
from pondera.model.names import whole_number

_MOST_ROWS_SHOWN = 24  # besides the frontier


def cea(
    model: Model,
    *,
    wtp: float | None = None,
    most_strategies: int = MOST_STRATEGIES,
    **options: Unpack[Options],
) -> "CostEffectiveness":
    """Return every strategy's cost and effect, and the best one at each willingness to pay.

    Past `most_strategies`, only those on the frontier are listed. A `wtp` adds net benefits to the
    tables. The options are `solve`'s.

    >>> import pondera
    >>> [round(icer, 2) for icer in cea(pondera.example("hiv")).thresholds]
    [6275.96]
    """
    price, most = (
        None if wtp is None else checked_price(wtp),
        whole_number(most_strategies, "most_strategies", 1),
    )
    return CostEffectiveness(frontier_of(problem_for(model, options, True)), price, most)


@dataclass(frozen=True, repr=False, eq=False)
class CostEffectiveness(Result):
    """The `frontier` in rising order of effect. Each is the best between two `thresholds`."""

    frontier: Sequence[Strategy]
    wtp: float | None
    most_strategies: int

    @cached_property
    def basis(self) -> Basis:
        return listed(self.frontier, self.most_strategies).with_crossings()

    @property
    def model(self) -> Model:
        return self.frontier[0].model

    @property
    def strategies(self) -> Sequence[Strategy]:
        """All the distinct strategies in the order of the model's options, or else the frontier."""
        return self.basis.strategies

    @property
    def names(self) -> Sequence[str]:
        return self.basis.names

    @cached_property
    def standings(self) -> list[Standing]:
        """For each of the `strategies`, whether it is dominated, and if not its ICER."""
        strategies = self.strategies
        # The frontier's own come first, so that it is they that stand for their equals.
        order = sorted(range(len(strategies)), key=lambda at: strategies[at] not in self.frontier)
        found = ranked(
            [strategies[at].cost for at in order], [strategies[at].effect for at in order]
        )
        moved = (s if s.versus is None else s._replace(versus=order[s.versus]) for s in found)
        return [standing for _, standing in sorted(zip(order, moved, strict=True))]

    @property
    def thresholds(self) -> list[float]:
        """The incremental cost-effectiveness ratio of each on the frontier over the one before."""
        return thresholds(self.frontier)

    @property
    def intervals(self) -> list[tuple[float, float]]:
        """For each on the frontier, the lowest and the highest price at which it is best."""
        return list(pairwise([0.0, *self.thresholds, inf]))

    @property
    def is_optimal(self) -> bool:
        return all(strategy.is_optimal for strategy in self.frontier)

    def best(self, wtp: float) -> Strategy:
        """Return the strategy with the highest net benefit. A tie goes to the cheaper one."""
        return self.frontier[bisect_left(self.thresholds, checked_price(wtp) * (1 - TIE))]

    def __getitem__(self, name: str) -> Strategy:
        return self.strategies[self.basis.position(name)]

    def net_monetary_benefit(self, wtp: float) -> dict[str, float]:
        """Return, by strategy, wtp * effect - cost."""
        pairs = zip(self.names, self.strategies, strict=True)
        return {name: checked_price(wtp) * s.effect - s.cost for name, s in pairs}

    def net_health_benefit(self, wtp: float) -> dict[str, float]:
        """Return, by strategy, effect - cost / wtp."""
        if not checked_price(wtp):
            raise PonderaError("a net health benefit needs a willingness to pay above 0.")
        return {name: benefit / wtp for name, benefit in self.net_monetary_benefit(wtp).items()}

    def breakdown(self) -> Breakdown:
        """Return each strategy's cost and effect, split by utility node."""
        return Breakdown(self.basis)

    def summary(self) -> list[str]:
        """Return all that the result rests on, a line for each."""
        doubt = "Not proved optimal: no change to a single policy improves these strategies."
        cut = f"There are over {self.most_strategies} strategies. Only the frontier is listed."
        lines = [*self.basis.lines, *[doubt] * (not self.is_optimal)]
        return [*lines, *[cut] * (not self.basis.is_complete)]

    def to_columns(self) -> dict[str, list[Any]]:
        strategies, names, standings = self.strategies, self.names, self.standings
        versus = [
            None if s.icer is None or s.versus is None else strategies[s.versus] for s in standings
        ]
        pairs = list(zip(strategies, versus, strict=True))
        columns: dict[str, list[Any]] = {
            "strategy": list(names),
            "cost": [strategy.cost for strategy in strategies],
            "effect": [strategy.effect for strategy in strategies],
            "status": [standing.status for standing in standings],
            "versus": [None if s.versus is None else names[s.versus] for s in standings],
            "incremental_cost": [
                None if other is None else s.cost - other.cost for s, other in pairs
            ],
            "incremental_effect": [
                None if other is None else s.effect - other.effect for s, other in pairs
            ],
            "icer": [standing.icer for standing in standings],
        }
        if self.wtp is not None:
            columns["net_monetary_benefit"] = [*self.net_monetary_benefit(self.wtp).values()]
        if self.wtp:
            columns["net_health_benefit"] = [*self.net_health_benefit(self.wtp).values()]
        return columns

    def to_dict(self) -> dict[str, Any]:
        rows = [row | s.in_brief() for row, s in zip(self._rows(), self.strategies, strict=True)]
        frontier = [
            {"strategy": self._name(s), "wtp_from": low, "wtp_to": None if high == inf else high}
            for s, (low, high) in zip(self.frontier, self.intervals, strict=True)
        ]
        flags = {
            "wtp": self.wtp,
            "is_optimal": self.is_optimal,
            "is_complete": self.basis.is_complete,
        }
        return {**self.basis.about, **flags, "strategies": rows, "frontier": frontier}

    def shown(self) -> list[int]:
        """Return the strategies that a table shows, from the cheapest up."""
        strategies, standings = self.strategies, self.standings
        order = sorted(range(len(strategies)), key=lambda at: (strategies[at].cost, at))
        others = [at for at in order if standings[at].status != "frontier"]
        return [at for at in order if at not in others[_MOST_ROWS_SHOWN:]]

    def table(self) -> tuple[list[str], list[list[str | float]]]:
        """Return headings and rows for display."""
        basis, rows = self.basis, self._rows()
        benefits = {"net_monetary_benefit": "NMB", "net_health_benefit": "NHB"}
        fields = {
            "strategy": "strategy",
            "cost": basis.heading("cost"),
            "effect": basis.heading("effect"),
            "incremental_cost": "extra cost",
            "incremental_effect": "extra effect",
            "icer": "ICER",
            **{key: heading for key, heading in benefits.items() if key in rows[0]},
        }
        return [*fields.values(), ""], [
            [
                *("" if rows[at][key] is None else rows[at][key] for key in fields),
                _verdict(rows[at]),
            ]
            for at in self.shown()
        ]

    def verdict(self) -> list[str]:
        if self.wtp is None:
            return []
        best = self._name(self.best(self.wtp))
        return [text.printable(f"Best at a willingness to pay of {text.amount(self.wtp)}: {best}")]

    def __str__(self) -> str:
        headings, rows = self.table()
        cells = [[c if isinstance(c, str) else text.amount(c) for c in row] for row in rows]
        table = text.columns([headings, *cells], f"<{'>' * (len(headings) - 2)}<")
        table += text.omitted(len(self.strategies) - len(rows))
        parts = [self.summary(), [table], self.verdict(), self.basis.legend(self.shown())]
        return "\n\n".join("\n".join(part) for part in parts if part)

    def _rows(self) -> list[dict[str, Any]]:
        return as_rows(self.to_columns())

    def _name(self, strategy: Strategy) -> str:
        return self.names[self.strategies.index(strategy)]


def _verdict(row: dict[str, Any]) -> str:
    words = {"frontier": "", "dominated": "dominated by {}", "equivalent": "equivalent to {}"}
    return words.get(row["status"], row["status"]).format(row["versus"])
