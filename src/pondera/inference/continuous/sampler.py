"""Weighted samples of a hybrid network, drawn node by node for all samples at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pondera.base import memory, progress
from pondera.base.arrays import Floats
from pondera.inference.approximate.weights import Weights
from pondera.inference.continuous.conditionals import (
    Conditional,
    NoDensity,
    drawn_states,
    evaluated,
)
from pondera.inference.continuous.proposals import Regression, Tilt, features_of
from pondera.inference.continuous.question import Question
from pondera.inference.continuous.rows import Rows
from pondera.model.findings import likelihood
from pondera.model.relations import Family
from pondera.model.relations.base import Piece

Proposals: TypeAlias = Mapping[str, Tilt | Regression]

_STAGES, _PILOT = 12, 4000
_MOST_SPARE = 0.05
_GOOD_ENOUGH = 0.5  # effective share of the samples
_LEAST_SHARE = 0.05  # effective, that a stage learns from


@dataclass
class Draws:
    """Each node's values, and the samples' log weights. One of weight 0 may hold anything."""

    logs: Floats
    values: dict[str, NDArray[Any]] = field(default_factory=dict)
    # In a pilot, a discrete node's own probabilities, and a continuous one's own log density.
    own: dict[str, Floats] | None = None


class Sampler:
    def __init__(self, question: Question, seed: int | None) -> None:
        self.question, self.random = question, np.random.default_rng(seed)
        self._rank = {name: at for at, name in enumerate(question.model.topological_order())}
        self._pieces: dict[str, list[Piece]] = {}
        self.counted: set[str] = set()  # continuous nodes whose finding is a count

    def draw(self, count: int, proposals: Proposals | None = None) -> Draws:
        """Draw the nodes that the question needs, weighing the findings."""
        return self._walk(self.question.order, Draws(self._zeros(count)), proposals or {})

    def adapted(self) -> Proposals:
        """Return the best proposals of a few pilot runs, each fitted to the weights of the last.

        This is the cross-entropy method, with the weights tempered while they are very uneven.
        """
        names, tilts = self._first_tilts()
        proposals: Proposals = tilts
        best, most = proposals, 0.0
        for _ in range(_STAGES):
            pilot = self._walk(names, Draws(self._zeros(_PILOT), own={}), proposals)
            if pilot.logs.max() == -inf:
                continue
            if (effective := Weights(pilot.logs).effective_samples) > most:
                best, most = proposals, effective
            if effective > _GOOD_ENOUGH * _PILOT:
                break
            proposals = self._fitted(pilot, tilts)
        return best

    def scouted(self) -> Weights | None:
        """Return the weights of a short run that tries every state, if it has any to try."""
        names, tilts = self._first_tilts()
        if all(self.question.state(name) is not None for name in tilts):
            return None
        logs = self._walk(names, Draws(self._zeros(_PILOT)), tilts).logs
        return Weights(logs) if logs.max() > -inf else None

    def _first_tilts(self) -> tuple[list[str], dict[str, Tilt]]:
        """Return the nodes above the findings, and for those with states an even spare share."""
        above = self.question.above(self.question.evidence)
        names = [name for name in self.question.order if name in above]
        sizes = {name: size for name in names if (size := len(self.question.model[name].states))}
        spare = min(_MOST_SPARE, 1 / (len(sizes) + 1))
        return names, {name: Tilt(np.ones(size), spare) for name, size in sizes.items()}

    def _zeros(self, count: int) -> Floats:
        widths = [len(self.question.model[name].states) for name in self.question.order]
        size = 8 * count * (3 * len(widths) + 4 * max(widths, default=0) + 12)
        memory.require(size, f"a sample of {count:,} cases", "Draw fewer, or name some targets.")
        return np.zeros(count)

    def _walk(self, names: Sequence[str], draws: Draws, proposals: Proposals) -> Draws:
        question = self.question
        with progress.task("Sampling", len(names)) as advance:
            for name in names:
                family = question.model.family(name)
                fixed = question.state(name) if family.node.states else question.numbers.get(name)
                kind = np.int64 if family.node.states else np.float64
                draws.values[name] = np.full(len(draws.logs), fixed or 0, dtype=kind)
                if not question.is_chosen(name) and draws.logs.max(initial=-inf) > -inf:
                    self._step(family, draws, proposals.get(name), fixed)
                advance(1)
        return draws

    def _step(self, family: Family, draws: Draws, proposal: Any, fixed: Any) -> None:
        name, is_live = family.node.name, draws.logs > -inf
        live = slice(None) if is_live.all() else np.flatnonzero(is_live)
        rows = {parent.name: draws.values[parent.name][live] for parent in family.parents}
        count = int(is_live.sum())
        if family.node.states:
            own = self._chances(family, rows, count)
            values, logs = self._states(name, own, proposal, fixed)
        else:
            keeps = draws.own is not None
            values, own, logs = self._numbers(family, rows, count, proposal, fixed, keeps=keeps)
        draws.values[name][live] = values
        draws.logs[live] += logs
        if draws.own is not None and fixed is None and own is not None:
            draws.own[name] = np.zeros((len(is_live), *own.shape[1:]))
            draws.own[name][live] = own

    def _chances(self, family: Family, rows: Rows, count: int) -> Any:
        """Return a discrete node's probabilities, once any auxiliaries of its gate are drawn."""
        name, relation = family.node.name, family.node.relation
        assert relation is not None
        if family.numbers:
            return evaluated(family, rows, count)
        if name not in self._pieces:
            self._pieces[name] = relation.decompose(family, self._rank).pieces
        known: dict[Any, Any] = dict(rows)
        for (*parents, head), cells in self._pieces[name]:
            chances = cells[0][tuple(known[parent] for parent in parents)]
            chances = np.broadcast_to(chances, (count, cells.shape[-1]))
            known[head] = None if head == name else drawn_states(chances, self.random)
        return chances

    def _states(
        self, name: str, chances: Floats, tilt: Tilt | None, fixed: int | None
    ) -> tuple[Any, Floats]:
        proposed = tilt.applied(chances) if tilt and fixed is None else chances
        states = drawn_states(proposed, self.random) if fixed is None else fixed
        at = np.arange(len(chances)), states
        weights = chances[at] / (proposed[at] if fixed is None else 1)
        if isinstance(finding := self.question.evidence.get(name), Mapping):
            weights *= likelihood(self.question.model[name], finding)[states]
        with np.errstate(divide="ignore"):
            return states, np.log(weights)

    def _numbers(
        self,
        family: Family,
        rows: Rows,
        count: int,
        proposal: Regression | None,
        fixed: float | None,
        *,
        keeps: bool,
    ) -> tuple[Any, Any, Any]:
        """Return values, their own log density if it `keeps` that, and their log weights."""
        own = Conditional(family, rows, count, self.random)
        if fixed is not None:
            logs = own.log_density(np.full(count, fixed))
            self.counted.update([family.node.name] * own.is_count)
            return fixed, None, logs
        if proposal is not None and (drawn := self._proposed(proposal, own, family, rows, count)):
            return drawn
        values = own.draws()
        return values, _smooth_logs(own, values) if keeps else None, 0.0

    def _proposed(
        self, proposal: Regression, own: Conditional, family: Family, rows: Rows, count: int
    ) -> tuple[Floats, Floats, Floats] | None:
        """Return nothing if some row takes a branch without a density that the pilot never met."""
        try:
            drawn = proposal.drawn(own, features_of(family, rows, count), self.random)
        except NoDensity:
            return None
        return None if own.is_count else drawn

    def _fitted(self, pilot: Draws, tilts: Mapping[str, Tilt]) -> Proposals:
        live = np.flatnonzero(pilot.logs > -inf)
        shares, found = _tempered(pilot.logs[live]), dict[str, Tilt | Regression]()
        rows = {name: values[live] for name, values in pilot.values.items()}
        for name, own in (pilot.own or {}).items():
            family = self.question.model.family(name)
            if family.node.states:
                found[name] = tilts[name].refitted(own[live], rows[name], shares)
                continue
            features = features_of(family, rows, len(live))
            if regression := Regression.fitted(features, rows[name], own[live], shares):
                found[name] = regression
        return found


def _smooth_logs(own: Conditional, values: Floats) -> Floats | None:
    try:
        logs = own.log_density(values)
    except NoDensity:
        return None
    return logs if np.isfinite(logs).all() and not own.is_count else None


def _tempered(logs: Floats) -> Floats:
    """Return the shares of the samples, evened out until enough of them count."""
    enough = min(_LEAST_SHARE * _PILOT, len(logs) / 2)
    while (weights := Weights(logs)).effective_samples < enough:
        logs = 0.7 * logs
    return weights.shares
