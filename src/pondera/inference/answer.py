"""What the results of all queries on a network share."""

from collections.abc import Mapping
from math import exp
from typing import Any

from pondera.base import text
from pondera.base.errors import TooLarge, assignments
from pondera.base.result import Result
from pondera.lowering.approximation import caveats
from pondera.lowering.observations import Observations
from pondera.model import Evidence, Model
from pondera.model.findings import settled


class Answer(Result):
    """A result that keeps its model and its findings."""

    __slots__ = ("_log_evidence", "_log_normaliser", "_observations")

    method = "exact"

    def __init__(self, observations: Observations, log_evidence: float | None = None) -> None:
        self._observations, self._log_evidence = observations, log_evidence

    @property
    def model(self) -> Model:
        """The model as it was when it was asked."""
        return self._observations.model

    @property
    def is_exact(self) -> bool:
        return not caveats(self.model)

    @property
    def evidence(self) -> Evidence:
        return self._labelled(self._observations.evidence)

    @property
    def do(self) -> Evidence:
        """The interventions."""
        return self._labelled(self._observations.do)

    @property
    def log_evidence(self) -> float:
        """The natural logarithm of the probability of the findings, after any interventions."""
        # Rounding leaves a total of 1 a little off.
        return self._normalised(self._log_total()) if self._observations.evidence else 0.0

    @property
    def evidence_probability(self) -> float:
        """The probability of the findings. With thousands, use `log_evidence`."""
        return exp(min(self.log_evidence, 709))

    def _log_total(self) -> float:
        if self._log_evidence is None:  # the query skipped what its targets did not need
            self._log_evidence = self._observations.log_evidence()
        return self._log_evidence

    def _normalised(self, log_total: float) -> float:
        if not hasattr(self, "_log_normaliser"):  # which can cost more than the query did
            self._log_normaliser = self._observations.log_normaliser()
        return log_total - self._log_normaliser

    def _log_if_it_fits(self) -> float | None:
        try:
            return self.log_evidence
        except TooLarge:  # in a part of the network that the targets did not need
            return None

    def _labelled(self, findings: Evidence) -> Evidence:
        codes = self._observations.lowered.codes
        return {
            name: f if isinstance(f, str) and f in codes[name][1] else settled(self.model[name], f)
            for name, f in findings.items()
        }

    def _conditions(self) -> dict[str, Any]:
        given = {"evidence": self.evidence, "do": self.do, "log_evidence": self._log_if_it_fits()}
        return {"method": self.method, "is_exact": self.is_exact, **given}

    def summary(self) -> list[str]:
        """Return what was known, and how probable that was, a line for each."""
        lines = caveats(self.model) + ([f"Set: {_brief(self.do)}"] if self.do else [])
        if self.evidence:
            lines.append(f"Findings: {_brief(self.evidence)}")
        if self.evidence and self._log_if_it_fits() is not None:
            chance = self.evidence_probability
            figure = f"{chance:.4g} " if chance > 1e-300 else ""
            figure = figure if self.is_exact else f"about {figure}"
            lines.append(f"Probability of the findings: {figure}(log {self._log_evidence_text()})")
        return lines

    def _log_evidence_text(self) -> str:
        return f"{self.log_evidence:.4f}"

    def _below_summary(self, table: str) -> str:
        return "\n\n".join(filter(None, ["\n".join(map(text.printable, self.summary())), table]))


def _brief(findings: Mapping[str, object]) -> str:
    return assignments(findings) if len(findings) <= 12 else f"{len(findings):,} nodes"
