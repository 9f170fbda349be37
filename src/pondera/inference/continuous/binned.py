"""Posteriors in any hybrid network, from exact inference on bins."""

from collections.abc import Mapping
from dataclasses import replace
from math import log
from typing import Any

import numpy as np

from pondera.base.errors import ImpossibleEvidence, PonderaError, TooLarge, assignments, listing
from pondera.inference.continuous.density import Binned, Density, Sampled
from pondera.inference.continuous.discretising import Binning, with_bins
from pondera.inference.continuous.partial_sums import with_partial_sums
from pondera.inference.continuous.question import Question
from pondera.inference.continuous.result import HybridPosterior, marginal_of, with_certain
from pondera.inference.marginal import Marginal
from pondera.inference.posterior import Posterior, marginals
from pondera.lowering.observations import Observations
from pondera.model import Intervals, Model, Node
from pondera.model.relations import Delta, Uniform

_TOLERANCE = 0.02  # the misplaced probability above which an answer warns


def binned_posterior(question: Question) -> "BinnedPosterior":
    staged = with_partial_sums(question.model.flattened())
    asked = Question(staged, question.evidence, question.targets, question.do)
    binning = Binning(asked)
    domains = binning.domains()
    try:
        model = with_bins(_needed(asked), domains, keeps_forms=False)
        known = Observations(model, question.evidence, question.do)
        answer = Posterior(known, *marginals(known, None))
    except TooLarge as error:
        advice = "For an answer that needs no bins, choose method='importance'."
        raise TooLarge(f"{error} {advice}", error.needed) from None
    except ImpossibleEvidence as error:
        if not domains:
            raise
        raise PonderaError(
            f"the bins leave no probability for {assignments(error.conflict)}. That does not prove "
            "the findings impossible: they may lie far out. Check them, or try method='importance'."
        ) from None
    measured = (question.evidence.keys() & domains.keys()) - binning.counted
    widths = sum(_log_width(domains[name], question.numbers[name]) for name in measured)
    unknown = (name for name in domains if name not in question.numbers)
    doubted = [n for n in unknown if _is_doubtful(answer[n], binning.sampled.get(n))]
    return BinnedPosterior(question, answer, domains, answer.log_evidence - widths, doubted)


class BinnedPosterior(HybridPosterior):
    """An approximate answer. `bins` holds the intervals of each continuous node."""

    is_exact = False
    method = "discretise"

    def __init__(
        self,
        question: Question,
        answer: Posterior,
        bins: dict[str, Intervals],
        log_evidence: float,
        doubted: list[str],
    ) -> None:
        unknown = [name for name in question.targets if name not in question.numbers]
        found = {name: _unbinned(question.model[name], answer[name], bins) for name in unknown}
        super().__init__(question, with_certain(question, found), log_evidence.__float__)
        self.bins = bins
        self.warnings = [
            f"Unreliable: the bins of {listing(doubted)} are too coarse for this question. Choose "
            "the method 'importance', or give discretise more bins."
        ] * bool(doubted)

    def summary(self) -> list[str]:
        most = max((len(bins.states) for bins in self.bins.values()), default=0)
        line = f"Approximate, by discretisation: up to {most} bins for a node"
        return [line, *self.warnings, *super().summary()]

    def to_dict(self) -> dict[str, Any]:
        return {**super().to_dict(), "warnings": self.warnings}


def _needed(question: Question) -> Model:
    """Return the nodes that the answer depends on, without links into those that are chosen."""

    def cut(node: Node) -> Node:
        relation = Uniform() if node.states else Delta(question.numbers[node.name])
        return replace(node, parents=(), relation=node.relation and relation)

    model = question.model
    nodes = [cut(model[n]) if question.is_chosen(n) else model[n] for n in question.order]
    return Model(model.name, nodes, kind=model.kind, parameters=model.parameters.values())


def _unbinned(node: Node, marginal: Marginal, bins: Mapping[str, Intervals]) -> Marginal | Density:
    chances = np.array([*marginal.values()])
    if node.states:
        return marginal_of(node, chances)
    return Binned(node, np.array(bins[node.name].edges), chances)


def _is_doubtful(marginal: Marginal, sampled: Sampled | None) -> bool:
    """Say whether the probability lies beyond the bins, or not where the samples found it."""
    bins = marginal.node.domain
    assert isinstance(bins, Intervals)
    below = np.cumsum([*marginal.values()])[:-1]
    if sampled is None:
        return bool(below[0] + 1 - below[-1] > _TOLERANCE)
    states = bins.find_all(sampled.values)
    found = np.bincount(states, sampled.weights, len(marginal)).cumsum()[:-1]
    allowed = _TOLERANCE + 2 * np.linalg.norm(sampled.weights)
    is_blurred = marginal.sd > sampled.sd * (1 + 2 * allowed) + 1e-9 * abs(sampled.mean)
    return bool(is_blurred or np.abs(found - below).max() > allowed)


def _log_width(bins: Intervals, number: float) -> float:
    at = bins.find(number) or 0
    return log(bins.edges[at + 1] - bins.edges[at] or 1)
