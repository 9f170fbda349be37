"""How probable some cases are under a model."""

from dataclasses import dataclass
from math import fsum, isfinite
from typing import Any, Unpack

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats, Ints
from pondera.base.errors import listing
from pondera.base.result import Result
from pondera.data.dataset import Dataset
from pondera.data.measurements import measurements
from pondera.data.preparation import Reading
from pondera.learning.casework import Casework
from pondera.learning.matching import matched, weights_of
from pondera.learning.unknowns import Unknowns
from pondera.lowering.hybrid import is_hybrid
from pondera.model import Model


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class Likelihood(Result):
    """The natural log of each case's probability, which is -inf for an impossible case."""

    per_case: Floats
    weights: Floats
    rows: Ints  # of the cases: as their file shows them, or else counting from 0
    notes: tuple[str, ...] = ()

    @property
    def total(self) -> float:
        return fsum(self.per_case * self.weights)

    @property
    def cases(self) -> float:
        """Their total weight."""
        return fsum(self.weights)

    @property
    def mean(self) -> float:
        return self.total / self.cases

    @property
    def impossible(self) -> Ints:
        """The `rows` whose probability is 0."""
        return np.unique(self.rows.compress(self.per_case == -np.inf))

    def __float__(self) -> float:
        return self.total

    def facts(self) -> list[tuple[str, str]]:
        facts = [("Cases", f"{self.cases:,.10g}"), ("Log-likelihood", text.amount(self.total))]
        if not len(rows := self.impossible):
            return [*facts, ("For each case", text.amount(self.mean))]
        others = fsum((self.per_case * self.weights)[self.per_case > -np.inf])
        facts.append(("Impossible rows", f"{len(rows):,} in all: {listing(rows.tolist())}"))
        return [*facts, ("Without those", text.amount(others))]

    def to_dict(self) -> dict[str, Any]:
        """Return the totals. The log-likelihood is None if a case is impossible."""
        return {
            "cases": self.cases,
            "log_likelihood": finite_or_none(self.total),
            "impossible": self.impossible.tolist(),
            "notes": list(self.notes),
        }

    def to_columns(self) -> dict[str, list[Any]]:
        return {
            "row": self.rows.tolist(),
            "weight": self.weights.tolist(),
            "log_likelihood": self.per_case.tolist(),
        }

    def __str__(self) -> str:
        return "\n".join([text.columns(self.facts(), "<<"), *sentences(self.notes)])


def log_likelihood(model: Model, cases: Any, **reading: Unpack[Reading]) -> Likelihood:
    """Return the log of the probability of the cases, as `total` and `per_case`.

    Blanks and nodes without a column are summed out, and decisions are conditioned on.
    With continuous nodes it is the log of a density.

    >>> import pondera, polars
    >>> cases = polars.DataFrame({"Disease": ["present", None]})
    >>> log_likelihood(pondera.example("disease-test"), cases).per_case.round(4).tolist()  # ln 0.08
    [-2.5257, 0.0]
    """
    if isinstance(model, Model) and is_hybrid(model):
        from pondera.inference.continuous.scoring import log_densities

        given = measurements(model, cases, **reading)
        return Likelihood(log_densities(model, given), given.weights, given.rows, given.notes)
    data = matched(model, cases, **reading)
    return Likelihood(case_logs(model, data), weights_of(data), data.rows, data.notes)


def case_logs(model: Model, data: Dataset) -> Floats:
    cases = Casework(Unknowns(model, ()), data)
    return cases.rows.logs(cases.factors.network.cells)[cases.places]


def finite_or_none(number: float) -> float | None:
    return number if isfinite(number) else None


def sentences(notes: tuple[str, ...]) -> list[str]:
    return [text.printable(note[:1].upper() + note[1:]) for note in notes]
