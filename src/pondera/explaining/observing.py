"""Which observation would tell most about a target.

The mutual information of a node X with the target T is the mean, over T's states, of how far
P(X | t) lies from P(X). One pass for each state of T gives that for every node at once.
"""

from collections.abc import Iterable, Iterator, Mapping
from math import log
from typing import Any

import numpy as np
from scipy.special import entr, rel_entr

from pondera.base import progress, text
from pondera.base.arrays import Floats
from pondera.base.errors import UnknownName, remedy
from pondera.base.tidy import as_columns
from pondera.explaining.reasons import unobserved
from pondera.explaining.report import Report, in_words
from pondera.explaining.subsets import observations
from pondera.inference.posterior import marginals
from pondera.lowering.observations import Observations
from pondera.model import Evidence, Model, Role
from pondera.model.names import as_names

_NOISE = 1e-13  # bits


def rank_observations(
    model: Model,
    evidence: Evidence | None,
    target: str,
    *,
    candidates: str | Iterable[str] | None = None,
    do: Evidence | None = None,
) -> "Informativeness":
    """Return each candidate's mutual information with `target`, in bits, given the findings.

    By default the candidates are the chance nodes that are not observed and wait for no decision.
    Costs and consequences play no part; for those, see `rank_information`.

    >>> import pondera
    >>> ranking = rank_observations(pondera.example("disease-test"), {}, "Disease")
    >>> round(ranking["Test"], 4)  # H(0.0968) - 0.08 H(0.75) - 0.92 H(0.04)
    0.171
    """
    known = observations(model, evidence, do)
    variable = unobserved(known, target, "target")
    names = _open_nodes(known, target) if candidates is None else as_names(candidates)
    places = {name: known.lowered.places[unobserved(known, name, "candidate")][2] for name in names}
    chances = marginals(known, target)[1][known.lowered.places[variable][2]]
    terms = _terms(known, variable, chances, places)
    bits = {name: float(terms[place].sum()) / log(2) for name, place in places.items()}
    entropy = max(0.0, float(entr(chances).sum()) / log(2))
    bits = {name: min(own, entropy) if own > _NOISE else 0.0 for name, own in bits.items()}
    return Informativeness(known, target, entropy, bits)


def _open_nodes(known: Observations, target: str) -> list[str]:
    def is_open(name: str) -> bool:
        return known.state(known.variable(name)) is None

    waiting = known.model.descendants(*filter(is_open, known.lowered.open_decisions))
    chance = (node.name for node in known.model if node.role is Role.CHANCE)
    return [name for name in chance if is_open(name) and name != target and name not in waiting]


def _terms(
    known: Observations, target: int, chances: Floats, places: Mapping[str, slice]
) -> Floats:
    """Return each state's term of its node's mutual information, where marginals are written."""
    possible = np.flatnonzero(chances)
    given = np.zeros((len(possible), known.lowered.all_states))
    with progress.task("Ranking", len(possible)) as advance:
        for row, state in zip(given, possible.tolist(), strict=True):
            supposed = known.given({target: state})
            cells = marginals(supposed, places)[1]
            for name, place in places.items():
                is_target = known.variable(name) == target
                row[place] = np.arange(len(chances)) == state if is_target else cells[place]
            advance(1)
    shares = chances[possible]
    joint = shares[:, None] * given
    # The joint and not the conditional, which could meet a marginal that has rounded to 0.
    terms = rel_entr(joint, joint.sum(axis=0)) - joint * np.log(shares)[:, None]
    return np.asarray(terms.sum(axis=0))


class Informativeness(Report, Mapping[str, float]):
    """Bits by node, from the most telling. `entropy` is all that there is to learn."""

    def __init__(
        self, known: Observations, target: str, entropy: float, bits: Mapping[str, float]
    ) -> None:
        super().__init__(known)
        self.target, self.entropy = target, entropy
        self._bits = dict(sorted(bits.items(), key=lambda pair: -pair[1]))

    def __getitem__(self, name: str) -> float:
        if name not in self._bits:
            raise UnknownName(f"node {name!r} is not a candidate. {remedy(name, self._bits)}")
        return self._bits[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._bits)

    def __len__(self) -> int:
        return len(self._bits)

    def share(self, name: str) -> float:
        """Return the part of the target's entropy that observing a node is expected to remove."""
        return self[name] / self.entropy if self.entropy else 0.0

    def to_dict(self) -> dict[str, Any]:
        figures = {"target": self.target, "entropy": self.entropy, "bits": dict(self)}
        return {**self._premises(), **figures}

    def to_columns(self) -> dict[str, list[Any]]:
        return as_columns(
            ["node", "bits", "share"], ((n, b, self.share(n)) for n, b in self.items())
        )

    def titled(self) -> list[tuple[str, str]]:
        rows = [
            [self.called(n), text.probability(b), f"{self.share(n):.1%}"] for n, b in self.items()
        ]
        target = self.called(self.target)
        title = f"Mutual information with {target}, whose entropy is {self.entropy:.4g} bits"
        return [(title, text.columns([["observe", "bits", "of the entropy"], *rows], "<>>"))]

    def sentences(self) -> list[str]:
        target = self.called(self.target)
        if not (useful := [name for name, bits in self.items() if bits]):
            return [f"No one candidate would tell anything more about {target}."]
        best, *others = useful
        first = (
            f"Observing {self.called(best)} would tell most about {target}: {self[best]:.4g} bits, "
            f"or {self.share(best):.1%} of what is still unknown."
        )
        rest = f"Next {'come' if others[1:] else 'comes'} {in_words(map(self.called, others))}."
        return [first, *[rest] * bool(others)]
