"""Net benefit across draws and prices, with no more than a slice of it in memory at once."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from math import ceil, floor, log10
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pondera.base import progress
from pondera.base.arrays import Floats, Ints
from pondera.base.errors import PonderaError
from pondera.decisions.objective import TIE, Objective
from pondera.economics.basis import Basis
from pondera.economics.dominance import ranked

Prices: TypeAlias = float | Iterable[float] | None

LARGEST = 1e140  # beyond it, a sum of squares could overflow
_CELLS = 2**15  # of net benefit at once, so that they stay in the processor's cache
_REACH = 3  # how far the default prices go, as a multiple of the highest ICER
_FEWEST_STEPS = 40


class Sweep(NamedTuple):
    """At each price: who wins how often, who is best on average, and what choosing that loses."""

    wins: Ints  # (price, strategy)
    best: Ints
    regret: Floats
    error: Floats  # of `regret`


@dataclass(frozen=True, eq=False)
class Cloud:
    """The cost and the effect of each strategy in each draw, as (draw, strategy)."""

    cost: Floats
    effect: Floats

    @cached_property
    def means(self) -> Floats:
        """(cost and effect, strategy). A column at a time, as only that is summed pairwise."""
        return np.array([[column.mean() for column in side.T] for side in (self.cost, self.effect)])

    def rows(self, start: int, stop: int) -> Floats:
        """Return some draws as (cost and effect, strategy, draw)."""
        return np.array([self.cost[start:stop].T, self.effect[start:stop].T], order="C")

    def best_on_average(self, prices: Floats) -> Ints:
        return np.array([Objective(price).choose(self.means) for price in prices])

    def prices(self, wtp: Prices, basis: Basis) -> Floats:
        """Return checked prices: those given, or else round ones that cover the ICERs."""
        if not basis.is_priced and wtp is not None:
            raise PonderaError("this model has no criteria, so nothing to price. Leave out wtp.")
        if wtp is None:
            return self._round_prices() if basis.is_priced else np.array([basis.price(None)])
        given: Any = wtp.tolist() if isinstance(wtp, np.ndarray) else wtp
        listed = given if isinstance(given, Iterable) and not isinstance(given, str) else [given]
        prices = [basis.price(price) for price in listed]
        if not prices:
            raise PonderaError("give at least one willingness to pay, or none for a default range.")
        if max(prices) * float(max(self.effect.max(), -self.effect.min())) > LARGEST:
            raise PonderaError(f"a willingness to pay of {max(prices):g} is too large. Lower it.")
        return np.array(prices)

    def sweep(self, prices: Floats) -> Sweep:
        n, strategies = self.cost.shape
        best, step = self.best_on_average(prices), max(_CELLS // strategies, 1024)
        wins, sums = np.zeros((len(prices), strategies), np.int64), np.zeros((2, len(prices)))
        with progress.task("Comparing net benefits", n) as advance:
            for start in range(0, n, step):
                values = self.rows(start, start + step)
                margins = 2 * TIE * abs(values).max(axis=(1, 2))
                for at, price in enumerate(prices):
                    winners, regret = _contest(values, margins, price, best[at])
                    wins[at] += winners
                    sums[:, at] += regret.sum(), np.einsum("i,i", regret, regret)
                advance(values.shape[-1])
        mean, square = sums / n
        return Sweep(wins, best, mean, np.sqrt(np.maximum(square - mean**2, 0) / (n - 1)))

    def _round_prices(self) -> Floats:
        """Return even steps past the highest ICER, and finer ones where they would skip another."""
        icers = [standing.icer for standing in ranked(*self.means) if standing.icer]
        prices, step = set[float](), np.inf
        for icer in sorted(icers or [self._typical_ratio()], reverse=True):
            if icer < 2 * step:
                step = _round_below(_REACH * icer / _FEWEST_STEPS)
                steps = range(ceil(_REACH * icer / step) + 1)
                prices |= {float(f"{at * step:.6g}") for at in steps}
        return np.array(sorted(prices))

    def _typical_ratio(self) -> float:
        """Return the price at which differences in cost and in effect weigh about the same."""
        cost, effect = (float(np.ptp(side, axis=1).mean()) for side in (self.cost, self.effect))
        sizes = TIE * abs(self.means).max(axis=1)
        return cost / effect if cost > sizes[0] and effect > sizes[1] else 1.0


def _contest(values: Floats, margins: Floats, price: float, chosen: int) -> tuple[Ints, Floats]:
    """Return how many draws each strategy wins, and what `chosen` loses in each draw."""
    net = price * values[1]
    net -= values[0]
    highest = net.max(axis=0)
    regret = highest - net[chosen]
    # `margins` bound any that `Objective` allows, so only draws that fail this need its rule.
    is_near = net >= highest - (margins[0] + price * margins[1])
    wins = np.array([np.count_nonzero(row) for row in is_near])
    if wins.sum() > len(regret):
        close = np.flatnonzero(is_near.sum(axis=0) > 1)
        is_best = Objective(price).best(values.take(close, axis=2))
        wins -= is_near.take(close, axis=1).sum(axis=1)
        wins += np.bincount(is_best.argmax(axis=0), minlength=len(wins))
        regret[close[is_best[chosen]]] = 0.0
    return wins, regret


def _round_below(value: float) -> float:
    power = 10.0 ** floor(log10(value))
    return power * max((digit for digit in (2, 5) if digit * power <= value), default=1)
