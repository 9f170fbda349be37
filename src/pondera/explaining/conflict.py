"""Whether the findings fit together.

Findings of one coherent case tend to make each other more probable. The measure is that of Jensen,
Chamberlain, Nordahl and Jensen (1990), "Analysis in HUGIN of data conflict", UAI 6.
"""

from math import exp
from typing import Any, NamedTuple

import numpy as np

from pondera.base import text
from pondera.base.tidy import as_columns
from pondera.explaining.report import MOST_TOLD, Report, denoised, signed
from pondera.explaining.subsets import Subsets, findings_of, observations
from pondera.model import Evidence, Model


class Surprise(NamedTuple):
    """One finding's probability alone and given the others, with a likelihood scaled to 1."""

    conflict: float  # log(alone / given_others), by which the measure falls without it
    alone: float
    given_others: float
    conflict_without: float


def conflict(model: Model, evidence: Evidence, *, do: Evidence | None = None) -> "Conflict":
    """Return log(P(f1) ... P(fn) / P(f1, ..., fn)), and each finding's part in it.

    A positive measure says that the findings are less probable together than if they were
    unrelated: one may be wrong, the case may be rare, or the model may not cover it.

    >>> import pondera
    >>> found = conflict(pondera.example("disease-test"), {"Disease": "absent", "Test": "positive"})
    >>> round(found.measure, 4)  # log(0.0968 / 0.04)
    0.8838
    """
    known = observations(model, evidence, do)
    known.require_decided(())
    return Conflict(Subsets(known, findings_of(known, evidence), None))


class Conflict(Report):
    """The `measure`, and by node the `findings`, from the one that fits worst."""

    def __init__(self, subsets: Subsets) -> None:
        super().__init__(subsets.known)
        every, without, alone = (
            np.logaddexp.reduce(logs, axis=-1)
            for logs in (subsets.every, subsets.without, subsets.alone)
        )
        self.measure = denoised(alone.sum() - every)
        each = zip(subsets.names, alone, every - without, strict=True)
        found = {name: self._surprise(own, given) for name, own, given in each}
        self.findings = dict(sorted(found.items(), key=lambda pair: -pair[1].conflict))

    def _surprise(self, alone: float, given: float) -> Surprise:
        part = denoised(alone - given)
        chances = exp(min(alone, 0)), exp(min(given, 0))
        return Surprise(part, *chances, denoised(self.measure - part))

    @property
    def culprits(self) -> list[str]:
        """The findings that the others make less probable, the worst first."""
        return [name for name, surprise in self.findings.items() if surprise.conflict > 0]

    def to_dict(self) -> dict[str, Any]:
        each = {name: surprise._asdict() for name, surprise in self.findings.items()}
        return {**self._premises(), "measure": self.measure, "findings": each}

    def to_columns(self) -> dict[str, list[Any]]:
        return as_columns(["node", *Surprise._fields], ((n, *s) for n, s in self.findings.items()))

    def titled(self) -> list[tuple[str, str]]:
        header = ["finding", "conflict", "P alone", "P given the others", "measure without it"]
        rows = [
            [self.label(name), signed(part), *map(text.probability, chances), signed(rest)]
            for name, (part, *chances, rest) in self.findings.items()
        ]
        title = f"Conflict among the findings: {signed(self.measure)}"
        return [(title, text.columns([header, *rows], "<>>>>") if rows[1:] else "")]

    def sentences(self) -> list[str]:
        if len(self.findings) < 2:
            return ["A conflict takes at least two findings."]
        how = "conflict" if self.measure > 0 else "do not conflict"
        verdict = f"As a whole the findings {how}: the measure is {signed(self.measure)}."
        return [verdict, *map(self._blame, self.culprits[:MOST_TOLD])]

    def _blame(self, name: str) -> str:
        own = self.findings[name]
        return (
            f"The other findings make {self.label(name)} less probable: "
            f"{text.probability(own.given_others)}, against {text.probability(own.alone)} alone."
        )
