"""Each strategy's mean cost and effect over the draws, and the ICERs of those means."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import starmap
from math import sqrt
from typing import Any, NamedTuple, Self

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.tidy import as_rows
from pondera.economics.basis import Basis
from pondera.economics.benefit import Cloud
from pondera.economics.dominance import Standing, ranked
from pondera.economics.sampled import Sampled, rounded
from pondera.model.parameter import tail_of

_Table = tuple[list[list[str]], str]


class Spread(NamedTuple):
    """By strategy. `low` and `high` are quantiles of the draws; `error` is that of the mean."""

    mean: Floats
    sd: Floats
    error: Floats
    low: Floats
    high: Floats


@dataclass(frozen=True, repr=False, eq=False)
class Estimates(Sampled):
    """A row for each strategy. In a model without criteria, `effect` is the utility."""

    level: float
    cost: Spread
    effect: Spread
    standings: Sequence[Standing]
    icer_errors: Sequence[float | None]

    @classmethod
    def of(cls, cloud: Cloud, basis: Basis, seed: int, level: float) -> Self:
        cost, effect = map(_spread, (cloud.cost, cloud.effect), cloud.means, [tail_of(level)] * 2)
        standings = ranked(*cloud.means)
        errors = [_icer_error(cloud, at, standing) for at, standing in enumerate(standings)]
        return cls(basis, len(cloud.cost), seed, float(level), cost, effect, standings, errors)

    def to_columns(self) -> dict[str, list[Any]]:
        columns: dict[str, list[Any]] = {"strategy": list(self.names)}
        for side, spread in self._sides().items():
            for figure, values in spread._asdict().items():
                columns[side if figure == "mean" else f"{side}_{figure}"] = values.tolist()
        if not self.basis.is_priced:
            return columns
        return columns | {
            "status": [standing.status for standing in self.standings],
            "icer": [standing.icer for standing in self.standings],
            "icer_error": list(self.icer_errors),
            "versus": [None if s.versus is None else self.names[s.versus] for s in self.standings],
        }

    def _sides(self) -> dict[str, Spread]:
        priced = {"cost": self.cost, "effect": self.effect}
        return priced if self.basis.is_priced else {"utility": self.effect}

    def _figures(self) -> dict[str, Any]:
        return {"level": self.level, "strategies": as_rows(self.to_columns())}

    def tables(self) -> list[_Table]:
        """Return the tables for display: the rows of each, and the side of each column."""
        tables = [self._table(side, spread) for side, spread in self._sides().items()]
        return [*tables, self._icers()] if self.basis.is_priced else tables

    def sections(self) -> list[str]:
        return [*starmap(text.columns, self.tables()), "\n".join(self.basis.legend())]

    def _table(self, side: str, spread: Spread) -> _Table:
        rows = [[self.basis.heading(side), "mean", "MC error", f"{100 * self.level:g}% interval"]]
        for name, mean, _, error, low, high in zip(self.names, *spread, strict=True):
            interval = f"{rounded(low)} to {rounded(high)}"
            rows.append([name, rounded(mean), rounded(error, 2), interval])
        return rows, "<>>>"

    def _icers(self) -> _Table:
        rows = [["by the means", "ICER", "MC error", ""]]
        for at in np.lexsort((self.cost.mean, self.effect.mean)):
            standing, error = self.standings[at], self.icer_errors[at]
            is_ratio = standing.icer is not None and error is not None
            figures = [rounded(standing.icer or 0), rounded(error or 0, 2)]
            rows.append(
                [self.names[at], *(figures if is_ratio else ["", ""]), self._rank(standing)]
            )
        return rows, "<>><"

    def _rank(self, standing: Standing) -> str:
        if standing.versus is None:
            return "cheapest" if standing.status == "frontier" else standing.status
        words = {"frontier": "over", "dominated": "dominated by", "equivalent": "equivalent to"}
        return f"{words.get(standing.status, standing.status)} {self.names[standing.versus]}"


def _spread(values: Floats, means: Floats, tail: float) -> Spread:
    sd = np.array([(column - column[0]).std(ddof=1) for column in values.T])  # 0 if constant
    low, high = np.transpose([np.quantile(column, [tail, 1 - tail]) for column in values.T])
    return Spread(means, sd, sd / sqrt(len(values)), low, high)


def _icer_error(cloud: Cloud, at: int, standing: Standing) -> float | None:
    """Return the Monte Carlo error of a ratio of means, by the delta method."""
    if standing.icer is None or standing.versus is None:
        return None
    cost, effect = (side[:, at] - side[:, standing.versus] for side in (cloud.cost, cloud.effect))
    return float((cost - standing.icer * effect).std(ddof=1) / sqrt(len(cost)) / effect.mean())
