"""Posteriors that are not exact, and say so in every form that they take."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from pondera.base.arrays import Floats
from pondera.inference.approximate.marginal import SampledMarginal
from pondera.inference.approximate.weights import Sampling
from pondera.inference.posterior import Posterior
from pondera.lowering.observations import Observations


class Convergence(NamedTuple):
    """How loopy propagation ended. `change` is the most that its last round moved a probability."""

    converged: bool
    rounds: int
    change: float
    damping: float

    @property
    def method(self) -> str:
        return "loopy"

    @property
    def warnings(self) -> list[str]:
        doubt = (
            f"Unreliable: it did not converge, and its last round moved a probability by "
            f"{self.change:.2g}. Choose the method 'importance'."
        )
        return [] if self.converged else [doubt]

    def lines(self) -> list[str]:
        end = "converged in" if self.converged else "stopped after"
        rounds = f"{self.rounds} round{'s' * (self.rounds != 1)}"
        how = f"Approximate, by loopy belief propagation: {end} {rounds}; its error is not known"
        return [how, *self.warnings]

    def to_dict(self) -> dict[str, Any]:
        return {**self._asdict(), "warnings": self.warnings}


class ApproximatePosterior(Posterior):
    __slots__ = ("_run",)

    is_exact = False
    _run: Sampling | Convergence

    @property
    def method(self) -> str:  # type: ignore[override]
        return self._run.method

    @property
    def warnings(self) -> list[str]:
        """What makes this answer doubtful, if anything does."""
        return self._run.warnings

    def summary(self) -> list[str]:
        return [*self._run.lines(), *super().summary()]

    def _conditions(self) -> dict[str, Any]:
        return {**super()._conditions(), **self._run.to_dict()}

    def _column_marks(self) -> dict[str, Any]:
        return {"method": self.method}

    def to_columns(self) -> dict[str, list[Any]]:
        columns = super().to_columns()
        return columns | {k: [v] * len(columns["node"]) for k, v in self._column_marks().items()}


class LoopyPosterior(ApproximatePosterior):
    """Beliefs from loopy propagation. `log_evidence` is Bethe's estimate."""

    __slots__ = ()

    _run: Convergence

    def __init__(
        self,
        observations: Observations,
        variables: Mapping[str, int],
        cells: Floats,
        log_evidence: float,
        convergence: Convergence,
    ) -> None:
        super().__init__(observations, variables, cells, log_evidence)
        self._run = convergence

    @property
    def converged(self) -> bool:
        return self._run.converged

    @property
    def rounds(self) -> int:
        return self._run.rounds

    def _column_marks(self) -> dict[str, Any]:
        return {**super()._column_marks(), "converged": self.converged}


class Estimates(ApproximatePosterior):
    """What posteriors from weighted samples share, whether or not all nodes have states."""

    __slots__ = ()

    _run: Sampling

    @property
    def samples(self) -> int:
        return self._run.samples

    @property
    def seed(self) -> int:
        """The seed that gives this answer again, whether it was given or drawn."""
        return self._run.seed

    @property
    def effective_samples(self) -> float:
        """How many samples from the posterior itself would be about as good."""
        return self._run.effective_samples

    @property
    def log_evidence_error(self) -> float:
        """The standard error of `log_evidence`."""
        return self._run.log_evidence_error

    def to_dict(self) -> dict[str, Any]:
        errors = {n: m.standard_error for n, m in self.items() if isinstance(m, SampledMarginal)}
        return {**super().to_dict(), "standard_errors": errors}

    def _log_evidence_text(self) -> str:
        return f"{super()._log_evidence_text()} ± {self.log_evidence_error:.2g}"


class SampledPosterior(Estimates):
    """Estimates from weighted samples: `post["lung"].standard_error["yes"]`."""

    __slots__ = ("_errors",)

    def __init__(
        self,
        observations: Observations,
        variables: Mapping[str, int],
        cells: Floats,
        log_evidence: float,
        errors: Floats,
        sampling: Sampling,
    ) -> None:
        super().__init__(observations, variables, cells, log_evidence)
        self._errors, self._run = errors.tolist(), sampling

    def __getitem__(self, name: str) -> SampledMarginal:
        plain, variable = super().__getitem__(name), self._variables[name]
        _, states, place = self._observations.lowered.places[variable]
        marginal = SampledMarginal(plain)
        marginal.node = plain.node
        marginal.standard_error = dict(zip(states, self._errors[place], strict=True))
        return marginal

    def to_columns(self) -> dict[str, list[Any]]:
        columns = super().to_columns()
        errors = [error for name in self for error in self[name].standard_error.values()]
        first = {key: columns.pop(key) for key in ("node", "state", "probability")}
        return {**first, "standard_error": errors, **columns}

    def _column_marks(self) -> dict[str, Any]:
        return {**super()._column_marks(), "effective_samples": self.effective_samples}
