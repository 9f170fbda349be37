"""Estimates from weighted samples, and how far they can be trusted.

Means are self-normalised, and their standard errors come from the delta method. The effective
sample size is Kish's: the squared sum of the weights over the sum of their squares.
"""

from math import inf, log, sqrt
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError

FEW_EFFECTIVE = 100  # with fewer, the standard errors are themselves guesses
_NAMES = {"weighting": "likelihood weighting", "importance": "importance sampling"}
_OUTWEIGHABLE = (
    "Unreliable: the findings are so unlikely that a cause too rare to be drawn could change the "
    "answer. Choose the method 'importance'."
)


class Weights:
    """Samples' weights, from their logarithms. `shares` sum to 1.

    >>> weights = Weights(np.log([1.0, 1.0, 2.0]))
    >>> round(weights.effective_samples, 3), weights.mean(np.array([0.0, 4.0, 8.0]))[0]
    (2.667, 5.0)
    """

    def __init__(self, logs: Floats, method: str = "weighting") -> None:
        self.count, largest = len(logs), float(logs.max())
        if largest == -inf:
            raise nothing_drawn(method, self.count)
        scaled = np.exp(logs - largest)
        self.shares: Floats = scaled / scaled.sum()
        self.log_evidence = largest + log(scaled.mean())
        self.effective_samples = float(1 / np.square(self.shares).sum())

    def mean(self, values: Floats) -> tuple[float, float]:
        """Return the mean of a value for each sample, and its standard error."""
        values = np.where(self.shares > 0, values, 0.0)  # an impossible sample may hold anything
        mean = float((self.shares * values).sum())
        variance = float(np.square(self.shares * (values - mean)).sum())
        # Bessel's correction. One sample that holds all the weight shows nothing of the spread.
        spare = 1 - 1 / self.effective_samples
        return mean, sqrt(variance / spare) if spare > 0 else inf

    def probabilities(self, codes: NDArray[Any], states: int) -> tuple[Floats, Floats]:
        """Return each state's probability and standard error, from each sample's state."""
        chances = np.bincount(codes, self.shares, states).astype(float)
        squares = np.bincount(codes, np.square(self.shares), states).astype(float)
        return chances, standard_errors(chances, squares, self.effective_samples, self.shares.max())

    def sampling(self, method: str, seed: int) -> "Sampling":
        return Sampling(method, self.count, seed, self.effective_samples)


def standard_errors(
    chances: Floats, squares: Floats, effective_samples: float, largest_share: float
) -> Floats:
    """Return the errors of probabilities. `squares` sums the squared shares in each state.

    As in Agresti and Coull's interval, two more samples are imagined in the state and two outside
    it: one typical, and one as heavy as any. So a state that was never drawn has an error.
    """
    imagined = 1 / effective_samples**2 + largest_share**2
    inside, outside = squares + imagined, (1 / effective_samples - squares).clip(0) + imagined
    errors: Floats = np.sqrt(inside * (1 - chances) ** 2 + outside * chances**2)
    return errors.clip(0, 0.5)


def nothing_drawn(method: str, samples: int) -> PonderaError:
    """Return the error for samples that all have weight zero."""
    other = ", or choose the method 'importance'" * (method != "importance")
    return PonderaError(
        f"none of the {samples:,} samples agrees with the findings. That does not prove them "
        f"impossible: they may only be unlikely. Draw more samples{other}."
    )


class Sampling(NamedTuple):
    """How a sampled answer was made, as every form of it says."""

    method: str
    samples: int
    seed: int
    effective_samples: float
    is_outweighable: bool = False  # whether causes too rare to be drawn could outweigh all the rest

    @property
    def log_evidence_error(self) -> float:
        """The standard error of the log evidence, which is the evidence's relative error."""
        unseen = 2 / self.samples**2  # equal weights do not show that there are no others
        return sqrt(max(1 / self.effective_samples - 1 / self.samples, 0) + unseen)

    @property
    def warnings(self) -> list[str]:
        if self.effective_samples >= FEW_EFFECTIVE:
            return [_OUTWEIGHABLE] * self.is_outweighable
        is_uneven = self.method == "weighting" and self.effective_samples < self.samples / 2
        other = ", or choose the method 'importance'" * is_uneven
        return [
            f"Unreliable: with under {FEW_EFFECTIVE} effective samples, the answer may be off by "
            f"far more than its standard errors. Draw more samples{other}."
        ]

    def lines(self) -> list[str]:
        effective = f"{self.effective_samples:,.{int(self.effective_samples < FEW_EFFECTIVE)}f}"
        counts = f"{self.samples:,} samples ({effective} effective), seed {self.seed}"
        return [f"Approximate, by {_NAMES[self.method]}: {counts}", *self.warnings]

    def to_dict(self) -> dict[str, Any]:
        more = {"log_evidence_error": self.log_evidence_error, "warnings": self.warnings}
        run = {key: value for key, value in self._asdict().items() if key != "is_outweighable"}
        return {**run, "is_exact": False, **more}
