"""Expectation-maximisation, and the completion of cases.

The objective is the log-likelihood plus each cell's pseudo-count times the log of its number,
whose maximum is at the counts plus the pseudo-counts. After every other step, EM leaps along
its path as SQUAREM does (Varadhan and Roland, 2008), and keeps the leap only if the objective
has not fallen.
"""

from collections.abc import Callable
from dataclasses import replace
from math import inf, sqrt
from typing import NamedTuple

import numpy as np

from pondera.base import progress
from pondera.base.arrays import Floats
from pondera.data.dataset import Dataset
from pondera.learning.casework import Casework
from pondera.learning.matching import matched
from pondera.learning.starts import from_model
from pondera.learning.unknowns import Unknowns, is_plain
from pondera.model import Model, Role

_ROUNDING = 1e-13  # of the objective, relative to its size
_GROWTH = 4.0  # of the longest leap, each time that it is made


class Run(NamedTuple):
    """`numbers` are the shares of `counts` plus the pseudo-counts."""

    numbers: Floats
    counts: Floats
    log_likelihood: float
    trace: list[float]
    converged: bool


class _Point(NamedTuple):
    numbers: Floats
    log_likelihood: float
    objective: float
    counts: Floats  # expected under these numbers


def weighted_logs(weights: Floats, numbers: Floats) -> float:
    """Return the sum of each weight times the log of its number, in which 0 log 0 is 0."""
    with np.errstate(divide="ignore"):
        return float((weights * np.log(np.where(weights > 0, numbers, 1.0))).sum())


class Climb:
    """EM on one model and one set of cases, from any start."""

    def __init__(self, unknowns: Unknowns, data: Dataset, pseudo: Floats) -> None:
        self._unknowns, self._pseudo = unknowns, pseudo
        self._cases = Casework(unknowns, data)
        self.total = float(self._cases.weights.sum())

    def run(self, start: Floats, steps: int, tolerance: float, stepped: Callable[[], None]) -> Run:
        """Take up to `steps`, and stop at one that gains no more than `tolerance` for each case."""
        here = self._at(start)
        if here.log_likelihood == -inf:
            raise self._cases.impossible(self._cases.rows.logs(self._cases.cells(start)))
        trace, longest, may_leap = [here.objective], _GROWTH, False
        while True:
            before, here = here, self._at(self._maximised(here))
            gain, noise = here.objective - before.objective, _ROUNDING * abs(here.objective)
            if not -noise <= gain < 0:
                trace.append(here.objective)
            stepped()
            converged = gain <= max(tolerance * self.total, noise)
            if converged or len(trace) > steps:
                return Run(here.numbers, before.counts, here.log_likelihood, trace, converged)
            if may_leap and len(trace) < steps:  # the last step is always a plain one
                leap, length = self._leap(before, here, longest)
                if leap.objective >= here.objective:
                    here, longest = leap, longest * (_GROWTH if length == longest else 1)
                    trace.append(here.objective)
                else:
                    longest = max(2.0, length / _GROWTH)
            may_leap = not may_leap

    def _at(self, numbers: Floats) -> _Point:
        with progress.reported_to(None):
            likelihood, counts = self._cases.expected(numbers)
        return _Point(
            numbers, likelihood, likelihood + weighted_logs(self._pseudo, numbers), counts
        )

    def _maximised(self, point: _Point) -> Floats:
        return self._unknowns.normalised(point.counts + self._pseudo)

    def _leap(self, first: _Point, second: _Point, longest: float) -> tuple[_Point, float]:
        third, step = self._maximised(second), second.numbers - first.numbers
        bend = third - second.numbers - step
        # Weighted by counts, or distributions that few cases reach would set the length.
        weights = self._unknowns.totals(second.counts) / np.maximum(third, 1e-3)
        speed, curvature = (float((weights * v * v).sum()) for v in (step, bend))
        length = min(longest, max(1.0, sqrt(speed / curvature))) if curvature else longest
        numbers = first.numbers + 2 * length * step + length**2 * bend
        # A cell that overshoots stops short of zero, which it could not leave again.
        numbers = np.where(third > 0, np.maximum(numbers, third / 100), 0.0)
        return self._at(self._unknowns.normalised(numbers)), length


def refined(model: Model, data: Dataset, steps: int, *, prior: float = 0.5) -> Model:
    """Return the model after a few steps of EM from its own numbers. Reports and warns nothing."""
    names = [node.name for node in model if node.role is Role.CHANCE and is_plain(node)]
    unknowns = Unknowns(model, names)
    climb = Climb(unknowns, matched(model, data), unknowns.spread(prior * unknowns.allowed))
    numbers = climb.run(from_model(unknowns), steps, 0.0, lambda: None).numbers
    return unknowns.model_with(unknowns.tables(numbers))


def completed(model: Model, data: Dataset, seed: int) -> Dataset:
    """Return the cases with each one's blanks filled by an exact draw from their joint posterior.

    Every column must be a node. Cases in another order get the same draws, except that those
    which are alike may swap theirs.
    """
    cases = Casework(Unknowns(model, ()), data := matched(model, data), merged=False)
    with progress.reported_to(None):
        logs, values = cases.rows.drawn(cases.factors.network.cells, seed)
    if logs.min() == -inf:
        raise cases.impossible(logs)
    return replace(data, codes=np.ascontiguousarray(values[cases.places].T))
