"""How each posterior moved from one case to another."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pondera.base import text
from pondera.base.errors import PonderaError, UnknownName, assignments, remedy
from pondera.base.tidy import as_columns
from pondera.explaining.report import MOST_TOLD, Report, in_words
from pondera.explaining.subsets import observations
from pondera.inference.posterior import Posterior, marginals
from pondera.lowering.observations import Observations
from pondera.model import Evidence, Model, Node
from pondera.model.dominance import Verdict, compared, rising_states
from pondera.model.names import as_names, finite_number

THRESHOLD = 0.001


class Change(NamedTuple):
    """`before` and `after` are the node's probabilities by state."""

    verdict: Verdict
    distance: float
    is_observed: bool
    before: Mapping[str, float]
    after: Mapping[str, float]

    @property
    def gainer(self) -> str:
        """The state whose probability rose most."""
        return max(self.after, key=lambda state: self.after[state] - self.before[state])


def changes(
    model: Model,
    evidence: Evidence | None = None,
    *,
    against: Evidence | None = None,
    targets: str | Iterable[str] | None = None,
    do: Evidence | None = None,
    against_do: Evidence | None = None,
    threshold: float = THRESHOLD,
) -> "Changes":
    """Return how each posterior lies against the prior, or against that of other findings.

    A node is "higher" if, at every state, that state or a higher one is at least as probable as
    it was. The distance is the largest such gap, and up to `threshold` a node counts as "equal".
    `do` holds in the first case, and `against_do` in the one that it is compared with.

    >>> import pondera
    >>> moved = changes(pondera.example("disease-test"), {"Test": "positive"})
    >>> moved["Disease"].gainer, round(moved["Disease"].distance, 4)  # 0.6198 - 0.08
    ('present', 0.5398)
    """
    if not 0 <= finite_number(threshold, "the threshold") < 1:
        raise PonderaError(f"the threshold must be 0 or more and under 1, not {threshold!r}.")
    known, reference = observations(model, evidence, do), observations(model, against, against_do)
    return Changes(known, reference, None if targets is None else as_names(targets), threshold)


class Changes(Report, Mapping[str, Change]):
    """Each node's change, the largest first: `moved["lung"].verdict`."""

    def __init__(
        self,
        known: Observations,
        reference: Observations,
        targets: Iterable[str] | None,
        threshold: float = THRESHOLD,
    ) -> None:
        super().__init__(known)
        self.posterior, self.reference = (
            Posterior(case, *marginals(case, targets)) for case in (known, reference)
        )
        self.threshold = threshold
        found = {n: self._change(n, known.state(known.variable(n))) for n in self.posterior}
        self._each = dict(sorted(found.items(), key=lambda p: (p[1].is_observed, -p[1].distance)))

    def _change(self, name: str, known_state: int | None) -> Change:
        before, after = self.reference[name], self.posterior[name]
        states = rising_states(self.model[name])
        verdict, distance = compared([after[s] for s in states], [before[s] for s in states])
        verdict = verdict if distance > self.threshold else "equal"
        return Change(verdict, distance, known_state is not None, before, after)

    def __getitem__(self, name: str) -> Change:
        if name not in self._each:
            raise UnknownName(f"node {name!r} was not compared. {remedy(name, self._each)}")
        return self._each[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._each)

    def __len__(self) -> int:
        return len(self._each)

    @property
    def moved(self) -> dict[str, Change]:
        """The nodes that are not observed, and moved by more than the threshold."""
        return {n: c for n, c in self.items() if not c.is_observed and c.verdict != "equal"}

    @property
    def basis(self) -> str:
        """What the posteriors are compared with, in words."""
        found = [assignments({self.called(n): f}) for n, f in self.reference.evidence.items()]
        found += [f"{self.called(n)} set to {state}" for n, state in self.reference.do.items()]
        return f"the case {in_words(found)}" if found else "the prior"

    def to_dict(self) -> dict[str, Any]:
        each = {name: change._asdict() for name, change in self.items()}
        basis = {"against": self.reference.evidence, "against_do": self.reference.do}
        return {**self._premises(), **basis, "threshold": self.threshold, "changes": each}

    def to_columns(self) -> dict[str, list[Any]]:
        rows = (
            (name, c.verdict, c.distance, c.is_observed, state, c.before[state], c.after[state])
            for name, c in self.items()
            for state in c.after
        )
        return as_columns(
            ["node", "verdict", "distance", "is_observed", "state", "before", "after"], rows
        )

    def titled(self) -> list[tuple[str, str]]:
        header = ["node", "high", "moved", "distance", "gains most", "before", "after"]
        rows = [[self.called(n), *_row(self.model[n], change)] for n, change in self.items()]
        return [(f"Posteriors against {self.basis}", text.columns([header, *rows], "<<<><>>"))]

    def sentences(self) -> list[str]:
        moved, free = self.moved, sum(not change.is_observed for change in self.values())
        count = f"Against {self.basis}, {len(moved):,} of {free:,} unobserved nodes moved."
        return [count, *(_sentence(self.called(n), moved[n]) for n in list(moved)[:MOST_TOLD])]


def _row(node: Node, change: Change) -> list[str]:
    verdict = "observed" if change.is_observed else change.verdict
    figures = [change.gainer, *_ends(change)] if change.verdict != "equal" else [""] * 3
    return [rising_states(node)[-1], verdict, f"{change.distance:.4f}", *figures]


def _ends(change: Change) -> list[str]:
    return [text.probability(case[change.gainer]) for case in (change.before, change.after)]


def _sentence(name: str, change: Change) -> str:
    before, after = _ends(change)
    return f"The probability of {name}={change.gainer} rose from {before} to {after}."
