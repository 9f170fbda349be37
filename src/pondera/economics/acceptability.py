"""How often each strategy is the best, and what choosing it loses when it is not.

Follows the definitions of Barton, Briggs and Fenwick (2008), Value in Health 11:886-897.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats, Ints
from pondera.economics.basis import Basis
from pondera.economics.benefit import Cloud, Prices
from pondera.economics.sampled import Sampled, rounded, shown_prices

_MOST_CURVES_SHOWN = 8


@dataclass(frozen=True, repr=False, eq=False)
class Acceptability(Sampled):
    """Curves over the prices `wtp`. `probability` and `loss` are (price, strategy).

    `best` is the strategy with the highest mean net benefit at each price, which is the one to
    choose. It need not be the one most often best.
    """

    wtp: Floats
    probability: Floats
    loss: Floats
    best: Ints

    @classmethod
    def of(cls, cloud: Cloud, basis: Basis, seed: int, wtp: Prices) -> Self:
        prices, n = cloud.prices(wtp, basis), len(cloud.cost)
        sweep = cloud.sweep(prices)
        cost, effect = cloud.means[:, sweep.best, None] - cloud.means[:, None]
        behind = np.maximum(prices[:, None] * effect - cost, 0)
        return cls(
            basis, n, seed, prices, sweep.wins / n, sweep.regret[:, None] + behind, sweep.best
        )

    @property
    def error(self) -> Floats:
        """The Monte Carlo error of each probability."""
        return np.sqrt(self.probability * (1 - self.probability) / self.n)

    @property
    def frontier(self) -> Floats:
        """At each price, the probability that `best` is indeed the best."""
        return self.probability[np.arange(len(self.wtp)), self.best]

    def to_columns(self) -> dict[str, list[Any]]:
        count = len(self.names)
        return self._priced(
            {
                "wtp": np.repeat(self.wtp, count).tolist(),
                "strategy": list(self.names) * len(self.wtp),
                "probability": self.probability.ravel().tolist(),
                "error": self.error.ravel().tolist(),
                "expected_loss": self.loss.ravel().tolist(),
                "is_best_on_average": (self.best[:, None] == np.arange(count)).ravel().tolist(),
            }
        )

    def _figures(self) -> dict[str, Any]:
        curves = {"probability": self.probability, "error": self.error, "expected_loss": self.loss}
        strategies = [
            {"strategy": name} | {key: values[:, at].tolist() for key, values in curves.items()}
            for at, name in enumerate(self.names)
        ]
        best = [self.names[at] for at in self.best]
        frontier = {"best_on_average": best, "frontier": self.frontier.tolist()}
        return self._priced({"wtp": self.wtp.tolist(), **frontier, "strategies": strategies})

    def sections(self) -> list[str]:
        tables = [self._at_one_price()] if len(self.wtp) == 1 else self._curves()
        return [*tables, "\n".join(self.basis.legend(np.unique(self.best).tolist()))]

    def _at_one_price(self) -> str:
        title = f"at {text.amount(self.wtp[0])}" if self.basis.is_priced else ""
        rows = [[title, "P(best)", "MC error", "expected loss", ""]]
        for at, (name, error) in enumerate(zip(self.names, self.error[0], strict=True)):
            chances = map(text.probability, (self.probability[0, at], error))
            mark = "best on average" if at == self.best[0] else ""
            rows.append([name, *chances, rounded(self.loss[0, at]), mark])
        return text.columns(rows, "<>>><")

    def _curves(self) -> list[str]:
        peaks = self.probability.max(axis=0) + np.isin(np.arange(len(self.names)), self.best)
        curves = sorted(np.argsort(-peaks, kind="stable")[:_MOST_CURVES_SHOWN])
        prices, thinned = shown_prices(len(self.wtp))
        rows = [["wtp", *(self.names[at] for at in curves), "best on average", "its expected loss"]]
        for at in prices:
            best = self.best[at]
            choice = self.names[best], rounded(self.loss[at, best])
            chances = map(text.probability, self.probability[at, curves])
            rows.append([text.amount(self.wtp[at]), *chances, *choice])
        notes = [
            f"The probability of being best. Its MC error is at most {self.error.max():.2g}.",
            f"Showing {len(curves)} of {len(peaks)} strategies." * (len(curves) < len(peaks)),
            thinned,
        ]
        table = text.columns(rows, ">" * (len(curves) + 1) + "<>")
        return [table, "\n".join(filter(None, notes))]
