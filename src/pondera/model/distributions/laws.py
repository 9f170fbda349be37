"""Each family of distributions in one standard form: its mean, its quantiles and its draws.

A law trusts its numbers. `forms` has checked them.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import reduce
from math import exp, sqrt
from typing import TypeAlias

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, listing
from pondera.model.formula import Use

Value: TypeAlias = float | tuple[float, ...]
# Independent streams by number. Each serves one array, so that more draws extend fewer.
Streams: TypeAlias = Callable[[int], "np.random.Generator"]


class Law(ABC):
    """A vector's `expectation` and `quantile` are those of each component alone."""

    @property
    def components(self) -> int | None:
        """The length of a vector, or None for a single number."""
        return None

    @abstractmethod
    def expectation(self) -> Value: ...

    @abstractmethod
    def quantile(self, share: float) -> Value: ...

    @abstractmethod
    def draw(self, streams: Streams, n: int) -> Floats:
        """Return (draw,), or (component, draw)."""


def normal_quantile(share: float) -> float:
    from statistics import NormalDist

    return NormalDist().inv_cdf(share)


@dataclass(frozen=True)
class Exact(Law):
    value: float

    def expectation(self) -> float:
        return self.value

    def quantile(self, share: float) -> float:
        return self.value

    def draw(self, streams: Streams, n: int) -> Floats:
        return np.full(n, self.value)


@dataclass(frozen=True)
class Beta(Law):
    alpha: float
    beta: float

    def expectation(self) -> float:
        return self.alpha / (self.alpha + self.beta)

    def quantile(self, share: float) -> float:
        from scipy.special import betaincinv

        return float(betaincinv(self.alpha, self.beta, share))

    def draw(self, streams: Streams, n: int) -> Floats:
        return streams(0).beta(self.alpha, self.beta, n)


@dataclass(frozen=True)
class Gamma(Law):
    shape: float
    scale: float

    def expectation(self) -> float:
        return self.shape * self.scale

    def quantile(self, share: float) -> float:
        from scipy.special import gammaincinv

        return float(gammaincinv(self.shape, share)) * self.scale

    def draw(self, streams: Streams, n: int) -> Floats:
        return streams(0).standard_gamma(self.shape, n) * self.scale


@dataclass(frozen=True)
class Normal(Law):
    mean: float
    sd: float

    def expectation(self) -> float:
        return self.mean

    def quantile(self, share: float) -> float:
        return self.mean + self.sd * normal_quantile(share)

    def draw(self, streams: Streams, n: int) -> Floats:
        return streams(0).normal(self.mean, self.sd, n)


@dataclass(frozen=True)
class LogNormal(Law):
    mu: float
    sigma: float

    def expectation(self) -> float:
        return exp(self.mu + self.sigma**2 / 2)

    def quantile(self, share: float) -> float:
        return exp(self.mu + self.sigma * normal_quantile(share))

    def draw(self, streams: Streams, n: int) -> Floats:
        return np.exp(streams(0).normal(self.mu, self.sigma, n))


@dataclass(frozen=True)
class Uniform(Law):
    low: float
    high: float

    def expectation(self) -> float:
        return (self.low + self.high) / 2

    def quantile(self, share: float) -> float:
        return self.low + share * (self.high - self.low)

    def draw(self, streams: Streams, n: int) -> Floats:
        return streams(0).uniform(self.low, self.high, n)


@dataclass(frozen=True)
class Triangular(Law):
    low: float
    high: float
    mode: float

    def expectation(self) -> float:
        return (self.low + self.high + self.mode) / 3

    def quantile(self, share: float) -> float:
        width = self.high - self.low
        below_mode = (self.mode - self.low) / width
        if share <= below_mode:
            return self.low + width * sqrt(share * below_mode)
        return self.high - width * sqrt((1 - share) * (1 - below_mode))

    def draw(self, streams: Streams, n: int) -> Floats:
        return streams(0).triangular(self.low, self.mode, self.high, n)


@dataclass(frozen=True)
class Dirichlet(Law):
    """A component whose alpha is 0 is always 0, as for a transition that cannot happen."""

    alpha: tuple[float, ...]

    @property
    def components(self) -> int:
        return len(self.alpha)

    def expectation(self) -> tuple[float, ...]:
        return tuple(margin.expectation() for margin in self._margins())

    def quantile(self, share: float) -> tuple[float, ...]:
        return tuple(margin.quantile(share) for margin in self._margins())

    def draw(self, streams: Streams, n: int) -> Floats:
        weights = self._gammas(streams, n) if max(self.alpha) >= 1 else self._ratios(streams, n)
        weights /= reduce(np.add, weights)
        return weights

    def _margins(self) -> list[Beta | Exact]:
        total = sum(self.alpha)
        return [Beta(a, total - a) if 0 < a < total else Exact(a / total) for a in self.alpha]

    def _gammas(self, streams: Streams, n: int) -> Floats:
        gammas = np.empty((len(self.alpha), n))
        for at, alpha in enumerate(self.alpha):
            streams(at).standard_gamma(alpha, out=gammas[at])
        return gammas

    def _ratios(self, streams: Streams, n: int) -> Floats:
        """Return each gamma over the largest, as with small shapes all may underflow to 0.

        Gamma(a) is Gamma(a + 1) * U ** (1 / a). Its logarithm is kept times the largest shape.
        """
        largest, logs = max(self.alpha), np.full((len(self.alpha), n), -np.inf)
        for at, alpha in enumerate(self.alpha):
            if alpha > 0:
                logs[at] = largest * np.log(streams(2 * at).standard_gamma(alpha + 1, n))
                logs[at] -= largest / alpha * streams(2 * at + 1).standard_exponential(n)
        return np.asarray(np.exp((logs - logs.max(axis=0)) / largest))


@dataclass(frozen=True)
class MultivariateNormal(Law):
    mean: tuple[float, ...]
    factor: tuple[tuple[float, ...], ...]  # times its transpose, the covariance

    @property
    def components(self) -> int:
        return len(self.mean)

    def expectation(self) -> tuple[float, ...]:
        return self.mean

    def quantile(self, share: float) -> tuple[float, ...]:
        spread = np.linalg.norm(self.factor, axis=1)
        return tuple((self.mean + spread * normal_quantile(share)).tolist())

    def draw(self, streams: Streams, n: int) -> Floats:
        values = np.repeat(np.array(self.mean)[:, None], n, axis=1)
        # Not a matrix product, whose rounding could depend on the number of draws.
        for at, column in enumerate(np.transpose(self.factor)):
            noise = streams(at).standard_normal(n)
            for component in np.flatnonzero(column):
                values[component] += column[component] * noise
        return values


@dataclass(frozen=True)
class Complement(Law):
    """`share` of what `fixed` and the parameters `of` leave of 1. It has no chance of its own."""

    of: tuple[Use, ...]
    fixed: float
    share: float

    def given(self, values: list[Floats], n: int) -> Floats:
        """Return its draws, from those of each of `of`."""
        return np.asarray(self.share * reduce(np.subtract, values, np.full(n, 1 - self.fixed)))

    def expectation(self) -> float:
        raise self._follows()

    def quantile(self, share: float) -> float:
        raise self._follows()

    def draw(self, streams: Streams, n: int) -> Floats:
        raise self._follows()

    def _follows(self) -> PonderaError:
        others = listing(map(str, self.of)) or "the rest of its column"
        return PonderaError(f"a complement only follows {others}. Ask about those instead.")
