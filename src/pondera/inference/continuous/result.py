"""The posterior of each node of a hybrid network."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.inference.approximate.marginal import SampledMarginal
from pondera.inference.continuous.density import Density, Mixture
from pondera.inference.continuous.question import Question
from pondera.inference.marginal import Marginal
from pondera.inference.posterior import Posterior, finite, with_moments
from pondera.model import Evidence, Model, Node


class HybridPosterior(Posterior):
    """A `Marginal` for each discrete node, and a `Density` for each continuous one.

    With a finding on a continuous node, `log_evidence` is the logarithm of a density.
    """

    def __init__(
        self,
        question: Question,
        marginals: Mapping[str, Marginal | Density],
        log_evidence: Callable[[], float],
    ) -> None:
        self._observations, self._log_evidence = question.known, None
        self._question, self._marginals, self._find_log_evidence = question, marginals, log_evidence
        self._variables = {name: question.known.variable(name) for name in marginals}

    @property
    def model(self) -> Model:
        return self._question.model

    @property
    def evidence(self) -> Evidence:
        return dict(self._question.evidence)

    @property
    def do(self) -> Evidence:
        return dict(self._question.do)

    @property
    def log_evidence(self) -> float:
        if self._log_evidence is None:
            self._log_evidence = self._find_log_evidence() if self._question.evidence else 0.0
        return self._log_evidence

    def __getitem__(self, name: str) -> Any:
        if isinstance(name, str) and name in self._marginals:
            return self._marginals[name]
        return self._refuse(name)

    def summary(self) -> list[str]:
        is_density = any(name in self._question.numbers for name in self._question.evidence)
        usual, lines = "Probability of the findings", super().summary()
        if is_density and lines[-1].startswith(usual):
            lines[-1] = "Density of the findings" + lines[-1].removeprefix(usual)
        return lines

    def to_dict(self) -> dict[str, Any]:
        posteriors = {
            name: finite(m.to_dict()) if isinstance(m, Density) else dict(m)
            for name, m in self._marginals.items()
        }
        numeric = {
            name: m for name, m in self._marginals.items() if isinstance(m, Density) or m.is_numeric
        }
        return with_moments({**self._conditions(), "posteriors": posteriors}, numeric)

    def to_columns(self) -> dict[str, list[Any]]:
        """Return a row for each state, and one for each continuous node."""
        rows = [row for name, marginal in self._marginals.items() for row in _rows(name, marginal)]
        headings = dict.fromkeys(["node", "state", "probability", *(k for r in rows for k in r)])
        columns = {heading: [row.get(heading) for row in rows] for heading in headings}
        return columns if self.is_exact else {**columns, "method": [self.method] * len(rows)}

    def _printed(self, name: str) -> list[list[str]]:
        if not isinstance(density := self[name], Density):
            return super()._printed(name)
        if name in self._question.numbers:
            return [["value", text.amount(density.mean), ""]]
        low, high = (text.amount(density.quantile(share)) for share in (0.025, 0.975))
        error = density.standard_error
        return [
            ["mean", text.amount(density.mean), f"± {error:.2g}" if error else ""],
            ["sd", text.amount(density.sd), f"95% from {low} to {high}"],
        ]


def marginal_of(node: Node, chances: Floats, errors: Floats | None = None) -> Marginal:
    marginal = Marginal(zip(node.states, chances.tolist(), strict=True))
    if errors is not None:
        marginal = sampled = SampledMarginal(marginal)
        sampled.standard_error = dict(zip(node.states, errors.tolist(), strict=True))
    marginal.node = node
    return marginal


def with_certain(
    question: Question, found: Mapping[str, Marginal | Density], *, is_sampled: bool = False
) -> dict[str, Marginal | Density]:
    """Return the marginals of all targets in their order, given those of the unknown ones."""

    def certain(node: Node) -> Marginal | Density:
        if node.states:
            chances = np.eye(1, len(node.states), question.state(node.name) or 0)[0]
            return marginal_of(node, chances, 0 * chances if is_sampled else None)
        density = Mixture.certain(node, question.numbers[node.name])
        density.standard_error = 0.0 if is_sampled else None
        return density

    return {n: found[n] if n in found else certain(question.model[n]) for n in question.targets}


def _rows(name: str, marginal: Marginal | Density) -> Iterator[dict[str, Any]]:
    if isinstance(marginal, Density):
        yield {"node": name, **marginal.to_dict()}
        return
    errors = marginal.standard_error if isinstance(marginal, SampledMarginal) else {}
    for state, chance in marginal.items():
        row = {"node": name, "state": state, "probability": chance}
        yield {**row, "standard_error": errors[state]} if errors else row
