"""Probabilities for one node, case by case, against the states that the cases really have."""

from dataclasses import dataclass
from functools import cached_property
from math import fsum
from typing import NamedTuple

import numpy as np

from pondera.base.arrays import Floats, Ints
from pondera.base.errors import PonderaError, UnknownName, remedy
from pondera.model.names import whole_number

_TIE = 1e-9  # in log odds. Equal forecasts differ by rounding, which must not rank them.
_CERTAIN = 1e6  # log odds that stand for infinite ones


class Roc(NamedTuple):
    """Rates when a state is called from each threshold upwards. The first calls no case."""

    false_positive: Floats
    true_positive: Floats
    threshold: Floats

    @property
    def area(self) -> float:
        """The chance that a case in the state outranks one that is not, with ties as halves."""
        heights = (self.true_positive[1:] + self.true_positive[:-1]) / 2
        return fsum(np.diff(self.false_positive) * heights)


class Calibration(NamedTuple):
    """By bin that has cases: its mean forecast, the share that had the state, and its weight."""

    forecast: Floats
    observed: Floats
    cases: Floats


@dataclass(frozen=True, eq=False)
class Forecasts:
    """`logs` is (case, state), and holds logs of probabilities. `actual` holds positions."""

    states: tuple[str, ...]
    logs: Floats
    actual: Ints
    weights: Floats

    @cached_property
    def predicted(self) -> Ints:
        """The most probable state, and of several the first."""
        return np.asarray((self.logs >= self.logs.max(axis=1, keepdims=True) - _TIE).argmax(axis=1))

    @cached_property
    def confusion(self) -> Floats:
        count = len(self.states)
        cells = np.bincount(self.actual * count + self.predicted, self.weights, count**2)
        return cells.reshape(count, count).astype(np.float64)

    @property
    def accuracy(self) -> float:
        return self._mean(self.actual == self.predicted)

    @property
    def brier(self) -> float:
        errors = np.exp(self.logs) - (self.actual[:, None] == np.arange(len(self.states)))
        return self._mean((errors**2).sum(axis=1)) / (2 if len(self.states) == 2 else 1)

    @property
    def log_loss(self) -> float:
        return 0.0 - self._mean(self.logs[np.arange(len(self.actual)), self.actual])

    @cached_property
    def curves(self) -> dict[str, Roc]:
        """The curve of each state that some cases have and others do not."""
        found = np.unique(self.actual).tolist()
        return {self.states[at]: self._roc(at) for at in found if len(found) > 1}

    def roc(self, state: str) -> Roc:
        if self.states[self._position(state)] not in self.curves:
            raise PonderaError(
                f"a ROC curve needs cases that are {state!r} and cases that are not. Add some."
            )
        return self.curves[state]

    def calibration(self, state: str, bins: int) -> Calibration:
        at, bins = self._position(state), whole_number(bins, "the number of bins", 1)
        chances = np.exp(self.logs[:, at])
        places = np.minimum((chances + _TIE) * bins, bins - 1).astype(np.int64)
        forecast, observed, cases = (
            np.bincount(places, self.weights * amount) for amount in (chances, self.actual == at, 1)
        )
        used = cases > 0
        totals = cases[used].astype(np.float64)
        return Calibration(forecast[used] / totals, observed[used] / totals, totals)

    def _roc(self, at: int) -> Roc:
        # Log odds still tell apart forecasts whose probabilities have both rounded to 1.
        odds = self.logs[:, at] - np.logaddexp.reduce(np.delete(self.logs, at, axis=1), axis=1)
        order = np.argsort(-odds, kind="stable")
        is_last = np.diff(odds[order].clip(-_CERTAIN, _CERTAIN), append=-np.inf) < -_TIE
        is_state, weights = self.actual[order] == at, self.weights[order]
        wrong, right = (np.cumsum(weights * side)[is_last] for side in (~is_state, is_state))
        thresholds = np.exp(self.logs[order[is_last], at])
        return Roc(
            np.r_[0, wrong / wrong[-1]], np.r_[0, right / right[-1]], np.r_[np.inf, thresholds]
        )

    def _mean(self, values: np.ndarray) -> float:
        return fsum(values * self.weights) / fsum(self.weights)

    def _position(self, state: str) -> int:
        if state not in self.states:
            raise UnknownName(f"the target has no state {state!r}. {remedy(state, self.states)}")
        return self.states.index(state)
