"""The expected value of learning some parameters, by regression on the draws.

Net benefit is regressed on those parameters. The fit estimates what one would expect of each
strategy on learning them, and EVPPI is the mean gain from choosing by it (Strong, Oakley and
Brennan, 2014, Medical Decision Making 34:311-326). Cost and effect are fitted on the same terms,
so the fit at any price is a weighted sum of theirs.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise
from math import ceil, sqrt
from typing import TypeAlias

import numpy as np

from pondera.base import memory, progress
from pondera.base.arrays import Floats, Ints
from pondera.base.errors import PonderaError, UnknownName, remedy
from pondera.decisions.objective import TIE
from pondera.economics import smoothing
from pondera.economics.basis import Basis
from pondera.economics.benefit import Cloud, Prices
from pondera.economics.information import PartialInformation
from pondera.economics.population import Population
from pondera.economics.sampling import components
from pondera.model.names import as_names
from pondera.model.parameter import Draws

Groups: TypeAlias = str | Iterable[str] | Mapping[str, str | Iterable[str]] | None

_BLOCK = 50_000  # the most draws in one regression. The estimates of several are averaged.
_FEWEST_DRAWS = 100


def partial_information(
    cloud: Cloud,
    basis: Basis,
    seed: int,
    draws: Draws,
    parameters: Groups,
    wtp: Prices,
    population: Population | None,
) -> PartialInformation:
    prices, groups = cloud.prices(wtp, basis), _groups(parameters, draws, basis)
    inputs = [_inputs(members, draws, basis) for members in groups.values()]
    n, sweep = len(cloud.cost), cloud.sweep(prices)
    _require_feasible(cloud, max(map(len, inputs)))
    with progress.task("Regressing net benefit", n * len(inputs)) as advance:
        found = [_estimate(cloud, columns, prices, sweep.best, advance) for columns in inputs]
    values, errors = np.transpose(found, (1, 2, 0))
    values = np.clip(values, 0, sweep.regret[:, None])  # as the true value lies between these
    if parameters is None:
        order, names = np.argsort(-values.max(axis=0), kind="stable"), list(groups)
        groups = {names[at]: groups[names[at]] for at in order}
        values, errors = values[:, order], errors[:, order]
    return PartialInformation(
        basis, n, seed, prices, values, errors, population, groups, sweep.regret
    )


def _groups(parameters: Groups, draws: Draws, basis: Basis) -> dict[str, tuple[str, ...]]:
    if parameters is None:
        followers = {name for name, known in basis.model.parameters.items() if known.is_complement}
        groups = {name: as_names(name) for name in draws if name not in followers}
    elif isinstance(parameters, Mapping):
        groups = {str(name): as_names(members) for name, members in parameters.items()}
    else:
        members = as_names(parameters)
        groups = {", ".join(map(str, members)): members}
    if not groups or not all(groups.values()):
        raise PonderaError("a group has no parameters. Name some, or give none to rank them all.")
    return groups


def _inputs(members: Sequence[str], draws: Draws, basis: Basis) -> list[Floats]:
    """Return the draws of each number in a group, whose members are parameters or components."""
    columns, inputs = components(draws), dict[str, Floats]()
    for name in members:
        if not isinstance(name, str):
            raise PonderaError(f"{name!r} names no parameter. Give a price as wtp=.")
        if name not in draws and name not in columns:
            is_fixed = name in basis.model.parameters
            advice = "It is the same in every draw." if is_fixed else remedy(name, draws)
            raise UnknownName(f"no parameter {name!r} was drawn. {advice}")
        inputs |= components({name: draws[name]}) if name in draws else {name: columns[name]}
    return list(inputs.values())


def _require_feasible(cloud: Cloud, inputs: int) -> None:
    n, strategies = cloud.cost.shape
    if n < (needed := max(_FEWEST_DRAWS, 2 * smoothing.DRAWS_PER_TERM * inputs)):
        raise PonderaError(
            f"{n:,} draws are too few for this regression. Run at least {needed:,}, "
            "and preferably 10,000."
        )
    size = 8 * min(n, _BLOCK) * (smoothing.cells_needed(inputs) + 16 * strategies)
    memory.require(size, "the regression", "Use a smaller group, or fewer strategies.")


def _estimate(
    cloud: Cloud, inputs: list[Floats], prices: Floats, best: Ints, advance: progress.Advance
) -> tuple[Floats, Floats]:
    """Return EVPPI at each price, and its standard error."""
    n = len(cloud.cost)
    edges, blocks = np.linspace(0, n, ceil(n / _BLOCK) + 1).astype(int), []
    for start, stop in pairwise(edges.tolist()):
        rows = np.array([column[start:stop] for column in inputs])
        fit = _Fit(rows, cloud.rows(start, stop), cloud.means)
        blocks.append([fit.gain(price, chosen) for price, chosen in zip(prices, best, strict=True)])
        advance(stop - start)
    values, variances = np.mean(blocks, axis=0).T
    return values, np.sqrt(variances / n)


class _Fit:
    """Cost and effect, each as (strategy, draw), split into mean, explained part and residual."""

    def __init__(self, inputs: Floats, values: Floats, means: Floats) -> None:
        increments = values - values[:, :1]
        increments -= increments.mean(axis=2, keepdims=True)
        is_rounding = abs(increments).max(axis=2) <= TIE * abs(values).max(axis=2)
        increments[is_rounding] = 0.0
        self.space = smoothing.fitted_space(inputs, np.concatenate(increments))
        self.means = means[..., None]
        self.explained = smoothing.projected(increments, self.space)
        self.residuals = increments - self.explained
        leverage = np.einsum("ij,ij->j", self.space, self.space)
        self.noise = leverage / np.maximum(1 - leverage, 0.01)  # per unit of squared residual

    def gain(self, price: float, chosen: int) -> tuple[float, float]:
        """Return the mean gain over `chosen`, and the variance of one draw's influence on it."""
        mean, explained, residuals = (
            _net_over(chosen, price, part) for part in (self.means, self.explained, self.residuals)
        )
        expected = mean + explained
        gains = expected.max(axis=0)
        influence, misfit = self._errors(expected, gains, residuals)
        signal = mean + self._signal_shares(explained, residuals)[:, None] * explained
        correction = _beyond_chance(misfit)
        value = signal.max(axis=0).mean() + correction * misfit.mean()
        return float(value), float((gains + influence + correction * misfit).var(ddof=1))

    def _signal_shares(self, explained: Floats, residuals: Floats) -> Floats:
        """Return what to scale each fit by, to take out the variance that noise alone gives it.

        A fit within two standard deviations of that counts for nothing.
        """
        total, noise = np.einsum("ij,ij->i", explained, explained), residuals**2 @ self.noise
        is_real = total > noise * (1 + 2 * sqrt(2 / max(len(self.space), 1)))
        shares: Floats = np.divide(total - noise, total, out=np.zeros(len(total)), where=is_real)
        return np.sqrt(shares)

    def _errors(self, expected: Floats, gains: Floats, residuals: Floats) -> tuple[Floats, Floats]:
        """Split the residual of the strategy that each draw switches to.

        One part moves the estimate through the fit. The other has mean 0 if the fit is right.
        """
        switches = (expected == gains) & (gains > 0)
        switches &= switches.cumsum(axis=0) == 1
        used = switches.any(axis=1)
        choices, residuals = switches[used].astype(float), residuals[used]
        smooth = choices.mean(axis=1, keepdims=True) + smoothing.projected(choices, self.space)
        return (smooth * residuals).sum(axis=0), ((choices - smooth) * residuals).sum(axis=0)


def _net_over(chosen: int, price: float, values: Floats) -> Floats:
    net: Floats = price * values[1] - values[0]
    return np.asarray(net - net[chosen])


def _beyond_chance(misfit: Floats) -> float:
    """Return how much of a misfit to believe: none within three standard errors, then ever more."""
    squared, chance = float(misfit.sum()) ** 2, 9 * float(misfit @ misfit)
    return 1 - chance / squared if squared > chance else 0.0
