"""Posteriors in any hybrid network, from weighted samples."""

from collections.abc import Mapping
from math import hypot

from pondera.inference.approximate.results import Estimates
from pondera.inference.approximate.weights import Sampling, Weights
from pondera.inference.continuous.density import Density, Sampled
from pondera.inference.continuous.question import Question
from pondera.inference.continuous.result import (
    HybridPosterior,
    marginal_of,
    with_certain,
)
from pondera.inference.continuous.sampler import Sampler
from pondera.inference.marginal import Marginal

_BEYOND_LUCK = 5  # standard errors


def sampled_posterior(question: Question, method: str, samples: int, seed: int) -> "SampledHybrid":
    sampler = Sampler(question, seed)
    # The pilot runs are thrown away, so the samples are independent and their errors hold.
    draws = sampler.draw(samples, sampler.adapted() if method == "importance" else {})
    weights = Weights(draws.logs, method)
    found: dict[str, Marginal | Density] = {}
    for name in question.targets:
        node, values = question.model[name], draws.values.pop(name)
        if node.states and question.state(name) is None:
            found[name] = marginal_of(node, *weights.probabilities(values, len(node.states)))
        elif not node.states and name not in question.numbers:
            found[name] = Sampled(node, values, weights)
    marginals = with_certain(question, found, is_sampled=True)
    run = weights.sampling(method, seed)
    if method == "weighting" and (scout := sampler.scouted()):
        # Evidence that only the scout finds comes from a cause that no sample drew.
        error = hypot(run.log_evidence_error, scout.sampling(method, seed).log_evidence_error)
        gain = scout.log_evidence - weights.log_evidence
        run = run._replace(is_outweighable=gain > _BEYOND_LUCK * error)
    return SampledHybrid(question, marginals, weights.log_evidence, run)


class SampledHybrid(Estimates, HybridPosterior):
    """Estimates, each with a `standard_error`: by state, or of a continuous node's mean."""

    def __init__(
        self,
        question: Question,
        marginals: Mapping[str, Marginal | Density],
        log_evidence: float,
        sampling: Sampling,
    ) -> None:
        super().__init__(question, marginals, log_evidence.__float__)
        self._run = sampling
