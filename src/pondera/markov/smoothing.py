"""The forward-backward algorithm on the steps of a cohort (Rabiner, 1989, Proc. IEEE 77:257-286).

Weights are kept as logarithms. One scale for each step would not do: the weights of two
combinations can drift further apart than floating point reaches, and come back.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby
from math import fsum, inf
from typing import Any, NamedTuple

import numpy as np

from pondera.base import memory, progress
from pondera.base.arrays import Codes, Floats, Ints
from pondera.base.errors import ImpossibleEvidence, assignments
from pondera.markov.columns import Columns
from pondera.markov.order import in_order, latest_slices
from pondera.markov.program import Step
from pondera.markov.trace import Cohort
from pondera.markov.unrolling import Unrolling
from pondera.model import Evidence

_SAFE_RANGE = 600.0  # of logarithms that can be added as plain numbers


class Belief(NamedTuple):
    """The positions of a node's possible states, or its numbers, and their probabilities."""

    values: Sequence[Any]
    chances: Floats


class _Reading(NamedTuple):
    """Where a node can be read: by row, once some steps are made, the code of its value."""

    name: str
    steps: int
    codes: Ints
    values: Sequence[Any]


class Passes:
    """One pass forward through all slices, and any number back."""

    def __init__(self, unrolling: Unrolling, evidence: Evidence, targets: Collection[str]) -> None:
        self._readings: list[_Reading] = []
        self._ends: dict[str, int] = {}  # by target, the steps made when its slice is complete
        self._cells: dict[int, Floats] = {}
        with np.errstate(all="ignore"):
            self._steps, self._terms = self._traced(unrolling, evidence, set(targets))
            self._weights, total = self._forward()
        self.log_evidence = total + sum(map(_log_scale, evidence.values()))

    def smoothed(self, names: Collection[str]) -> dict[str, Belief]:
        """Return these targets given all the findings."""
        readings = [reading for reading in self._readings if reading.name in names]
        return dict(self._backward(readings, len(self._steps)))

    def filtered(self, names: Collection[str]) -> dict[str, Belief]:
        """Return each of these targets given the findings up to the end of its own slice."""
        readings = (reading for reading in self._readings if reading.name in names)
        slices = groupby(readings, key=lambda reading: self._ends[reading.name])
        return dict(pair for end, own in slices for pair in self._backward(list(own), end))

    def _traced(
        self, unrolling: Unrolling, evidence: Evidence, targets: Collection[str]
    ) -> tuple[list[Step], Codes]:
        latest = latest_slices(unrolling, {*evidence, *targets})
        order = sorted(in_order(unrolling, evidence, targets), key=latest.__getitem__)
        cohort = Cohort(unrolling, Columns(unrolling.model, ()), [], order, ())
        with progress.task("Following the findings", len(order)) as advance:
            for time, group in groupby(order, key=latest.__getitem__):
                for name in (names := list(group)):
                    _meet(cohort, name, evidence, time)
                    if name in targets:
                        self._readings.append(_reading(cohort, name))
                self._ends |= dict.fromkeys(names, len(cohort.steps))
                advance(len(names))
        return cohort.steps, cohort.frames.closed()

    def _forward(self) -> tuple[list[Floats], float]:
        """Return the weights before the first step and after each, and the log of their total."""
        needed = 8 * sum(step.rows for step in self._steps)
        memory.require(needed, "following every slice", "Shorten the horizon.")
        weights, scales = [np.zeros(1)], []
        for step in self._steps:
            after, before, cells = self._parts(step)
            sums = _added(weights[-1][before] + cells, after, step.rows)
            if (top := sums.max()) == -inf:
                raise ImpossibleEvidence("the likelihoods are too far apart. Bring them closer.")
            weights.append(sums - top)
            scales.append(top)
        return weights, fsum([*scales, np.log(np.exp(weights[-1]).sum())])

    def _backward(self, readings: Sequence[_Reading], end: int) -> Iterator[tuple[str, Belief]]:
        """Read each node as if the steps stopped at `end`."""
        ahead = np.zeros(len(self._weights[end]))
        for name, steps, codes, values in reversed(readings):
            while end > steps:
                end -= 1
                after, before, cells = self._parts(self._steps[end])
                with np.errstate(all="ignore"):
                    ahead = _added(ahead[after] + cells, before, len(self._weights[end]))
                ahead -= ahead.max()
            logs = self._weights[end] + ahead
            masses = np.bincount(codes, np.exp(logs - logs.max()), len(values))
            yield name, Belief(values, masses / masses.sum())

    def _parts(self, step: Step) -> tuple[Codes, Codes, Floats]:
        """Return, for each term, its row after, its row before, and the log of its cell."""
        if (logs := self._cells.get(id(step.cells))) is None:
            logs = self._cells[id(step.cells)] = np.log(np.array([c for c, _ in step.cells]))
        after, before, cells = self._terms[step.start : step.stop].T
        return after, before, logs[cells]


def impossible(name: str, evidence: Evidence, time: int) -> ImpossibleEvidence:
    """Return the error for the first finding that those before it rule out."""
    place, finding = f"in slice {time}, " * (time >= 0), {name: evidence[name]}
    return ImpossibleEvidence(
        f"{place}the finding {assignments(finding)} has probability zero, given the others up to "
        "there. Remove or change it or one of those, or check the model's zeros.",
        finding,
    )


def _meet(cohort: Cohort, name: str, evidence: Evidence, time: int) -> None:
    try:
        cohort.meet(cohort.unrolling.instances[name], evidence.get(name))
    except ImpossibleEvidence:
        raise impossible(name, evidence, time) from None


def _reading(cohort: Cohort, name: str) -> _Reading:
    grouping, values = cohort.grouped([name]), cohort.values[name]
    possible = [values[code] for code in grouping.codes[0]]
    return _Reading(name, len(cohort.steps), grouping.inverse, possible)


def _log_scale(finding: object) -> float:
    """Return what the cohort took off a likelihood, to make its largest weight 1."""
    return float(np.log(max(finding.values()))) if isinstance(finding, Mapping) else 0.0


def _added(logs: Floats, groups: Codes, count: int) -> Floats:
    """Return the log of the sum in each group."""
    top = logs.max()
    if logs.min(where=logs > -inf, initial=top) > top - _SAFE_RANGE:
        return np.asarray(np.log(np.bincount(groups, np.exp(logs - top), count)) + top)
    sums = np.full(count, -inf)
    np.logaddexp.at(sums, groups, logs)
    return sums
