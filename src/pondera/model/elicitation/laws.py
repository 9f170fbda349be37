"""The distributions that can be fitted to quantiles, each with a first guess to search around."""

from collections.abc import Callable
from math import exp, inf, log, pi
from typing import Any, NamedTuple

import numpy as np
from scipy import special

from pondera.base.arrays import Floats


class Stated(NamedTuple):
    """Rising shares and values, within bounds that may be infinite."""

    shares: Floats
    values: Floats
    low: float
    high: float

    @property
    def floor(self) -> float:
        return 0.0 if self.low == -inf else self.low

    @property
    def ceiling(self) -> float:
        return 1.0 if self.high == inf else self.high

    @property
    def gaps(self) -> Floats:
        """From each value to the nearest other one."""
        steps = np.diff(self.values)
        return np.asarray(np.minimum(np.append(steps, inf), np.insert(steps, 0, inf)))

    def normal(self, values: Floats) -> tuple[float, float]:
        """Return the mean and sd of a normal distribution through the first and last of these."""
        scores = special.ndtri(self.shares)
        sd = (values[-1] - values[0]) / (scores[-1] - scores[0])
        return float(values[0] - sd * scores[0]), float(sd)

    @property
    def logs(self) -> tuple[float, float]:
        return self.normal(np.log(self.values - self.floor))


class Law(NamedTuple):
    """`guess` makes valid arguments of any three numbers, and its best guess of three zeros."""

    arguments: str  # as they are written
    guess: Callable[[Stated, Floats], tuple[float, ...]]
    quantile: Callable[..., Any]
    below: Callable[..., Any] | None = None  # None if its arguments hold both bounds
    is_shifted: bool = False  # to start at the lower bound


def _located(stated: Stated, steps: Floats) -> tuple[float, ...]:
    return _moved(*stated.normal(stated.values), steps)


def _moved(centre: float, spread: float, steps: Floats) -> tuple[float, ...]:
    return centre + spread * steps[0], spread * exp(steps[1])


def _gamma(stated: Stated, steps: Floats) -> tuple[float, ...]:
    centre, spread = _moved(*stated.logs, steps)
    shape = 1 / spread**2 + 1 / spread / 2
    return shape, np.exp(centre - special.digamma(shape))


def _weibull(stated: Stated, steps: Floats) -> tuple[float, ...]:
    centre, spread = _moved(*stated.logs, steps)
    return 1.28 / spread, np.exp(centre + 0.45 * spread)  # from the moments of its logarithm


def _exponential(stated: Stated, steps: Floats) -> tuple[float, ...]:
    return (exp(stated.logs[0] + steps[0]) / log(2),)


def _beta(stated: Stated, steps: Floats) -> tuple[float, ...]:
    odds = (stated.values - stated.floor) / (stated.ceiling - stated.values)
    centre, spread = _moved(*stated.normal(np.log(odds)), steps)
    a, b = ((1 + np.exp(sign * centre)) / spread**2 for sign in (1, -1))
    return a, b, stated.floor, stated.ceiling


def _ends(stated: Stated, steps: Floats) -> tuple[float, ...]:
    centre, spread = stated.normal(stated.values)
    low = min(centre, stated.high) - 2 * spread * exp(steps[0])
    high = max(centre, stated.low) + 2 * spread * exp(steps[1])
    return low if stated.low == -inf else stated.low, high if stated.high == inf else stated.high


def _peaked(stated: Stated, steps: Floats) -> tuple[float, ...]:
    low, high = _ends(stated, steps)
    return low, low + (high - low) * special.expit(steps[2]), high


def _beta_quantile(share: Floats, a: float, b: float, low: float, high: float) -> Any:
    return low + (high - low) * special.betaincinv(a, b, share)


def _pert_quantile(share: Floats, low: float, mode: float, high: float) -> Any:
    peak = (mode - low) / (high - low)
    return _beta_quantile(share, 1 + 4 * peak, 5 - 4 * peak, low, high)


def _triangular_quantile(share: Floats, low: float, mode: float, high: float) -> Any:
    peak = (mode - low) / (high - low)
    along = np.where(share < peak, np.sqrt(share * peak), 1 - np.sqrt((1 - share) * (1 - peak)))
    return low + (high - low) * along


LAWS = {
    "Normal": Law(
        "{}, sd={}",
        _located,
        lambda p, mean, sd: mean + sd * special.ndtri(p),
        lambda x, mean, sd: special.ndtr((x - mean) / sd),
    ),
    "LogNormal": Law(
        "{}, sd={}",
        lambda stated, steps: _moved(*stated.logs, steps),
        lambda p, mean, sd: np.exp(mean + sd * special.ndtri(p)),
        lambda x, mean, sd: special.ndtr((np.log(x) - mean) / sd),
        is_shifted=True,
    ),
    "Gamma": Law(
        "{}, scale={}",
        _gamma,
        lambda p, shape, scale: scale * special.gammaincinv(shape, p),
        lambda x, shape, scale: special.gammainc(shape, x / scale),
        is_shifted=True,
    ),
    "Weibull": Law(
        "{}, scale={}",
        _weibull,
        lambda p, shape, scale: scale * (-np.log1p(-p)) ** (1 / shape),
        lambda x, shape, scale: -np.expm1(-((x / scale) ** shape)),
        is_shifted=True,
    ),
    "Exponential": Law(
        "mean={}",
        _exponential,
        lambda p, mean: -mean * np.log1p(-p),
        lambda x, mean: -np.expm1(-x / mean),
        is_shifted=True,
    ),
    "Cauchy": Law(
        "{}, {}",
        _located,
        lambda p, median, scale: median + scale * np.tan(pi * (p - 0.5)),
        lambda x, median, scale: 0.5 + np.arctan((x - median) / scale) / pi,
    ),
    "Beta": Law("{}, {}, low={}, high={}", _beta, _beta_quantile),
    "Uniform": Law("{}, {}", _ends, lambda p, low, high: low + (high - low) * p),
    "Triangular": Law("{}, {}, {}", _peaked, _triangular_quantile),
    "PERT": Law("{}, {}, {}", _peaked, _pert_quantile),
}
