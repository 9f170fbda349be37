"""Posteriors in any hybrid network, from weighted samples."""

from collections.abc import Mapping
from typing import Any

from pondera.inference.approximate.marginal import SampledMarginal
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
    return SampledHybrid(question, marginals, weights.log_evidence, weights.sampling(method, seed))


class SampledHybrid(HybridPosterior):
    """Estimates, each with a `standard_error`: by state, or of a continuous node's mean."""

    is_exact = False

    def __init__(
        self,
        question: Question,
        marginals: Mapping[str, Marginal | Density],
        log_evidence: float,
        sampling: Sampling,
    ) -> None:
        super().__init__(question, marginals, log_evidence.__float__)
        self.method, self.samples, self.seed, self.effective_samples, _ = self._sampling = sampling
        self.log_evidence_error, self.warnings = sampling.log_evidence_error, sampling.warnings

    def summary(self) -> list[str]:
        return [*self._sampling.lines(), *super().summary()]

    def _log_evidence_text(self) -> str:
        return f"{super()._log_evidence_text()} ± {self.log_evidence_error:.2g}"

    def to_dict(self) -> dict[str, Any]:
        errors = {n: m.standard_error for n, m in self.items() if isinstance(m, SampledMarginal)}
        return {**self._sampling.to_dict(), **super().to_dict(), "standard_errors": errors}
