"""Bayes' rule, one finding at a time, in probabilities and in natural frequencies.

The latter follow Gigerenzer and Hoffrage (1995), Psychological Review 102:684-704.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from math import ceil, exp, log10
from typing import Any, NamedTuple

from pondera.base import text
from pondera.base.errors import PonderaError, TooLarge, assignments
from pondera.base.tidy import as_columns
from pondera.explaining.narrated import Narrated, lines
from pondera.explaining.titles import Titles, titles_in
from pondera.inference.joint import Joint, joint
from pondera.lowering.standing import in_force, unconditioned
from pondera.model import Evidence, Model, Role
from pondera.model.findings import as_evidence

MOST_FINDINGS, MOST_STATES = 8, 12
_MOST_DIGITS = 9  # of the imagined population


class Row(NamedTuple):
    state: str
    prior: float
    likelihood: float | None  # None for a state that is already ruled out
    product: float
    posterior: float


class Update(NamedTuple):
    """One finding. `total` is its probability given the earlier ones."""

    finding: str
    rows: Sequence[Row]
    total: float
    is_soft: bool  # a likelihood, whose scale is arbitrary, so that cases cannot be counted
    words: str  # the finding, by its node's title

    @property
    def population(self) -> int:
        """The least power of ten in which each group with the finding has ten cases."""
        least = min(row.product for row in self.rows if row.product)
        return int(10 ** min(max(2, ceil(1 - log10(least) - 1e-9)), _MOST_DIGITS))

    def cases(self, share: float) -> str:
        cases = share * self.population
        return "under 1" if 0 < cases < 0.5 else f"{cases:,.0f}"


def bayes(model: Model, target: str, evidence: Evidence | None) -> "Bayes":
    findings, model = in_force(model, as_evidence(evidence)), unconditioned(model)
    known = {name: f for name, f in findings.items() if model[name].role is Role.DECISION}
    decided, seen = dict(known), [name for name in findings if name not in known]
    _require_small(model, target, seen, findings)
    before, updates, titles = joint(model, target, known), [], titles_in(model)
    for name in seen:
        known[name] = findings[name]
        after = joint(model, target, known)
        updates.append(_update(name, before, after, titles))
        before = after
    return Bayes(target, decided, updates, titles)


def _require_small(model: Model, target: str, seen: Sequence[str], findings: Evidence) -> None:
    if model[target].name in findings or not seen:
        raise PonderaError(f"Bayes' rule needs a finding, and none on {target!r} itself. Give one.")
    if len(seen) > MOST_FINDINGS or len(model[target].states) > MOST_STATES:
        raise TooLarge(
            f"at most {MOST_FINDINGS} findings and {MOST_STATES} states can be followed step by "
            "step. Give fewer, or use infer."
        )


def _update(name: str, before: Joint, after: Joint, titles: Titles) -> Update:
    total, finding = exp(after.log_evidence - before.log_evidence), after.evidence[name]
    rows = [
        Row(state, prior, total * after[state] / prior if prior else None, total * p, p)
        for ((state,), prior), p in zip(before.items(), after.values(), strict=True)
    ]
    seen, is_soft = {name: finding}, isinstance(finding, Mapping)
    return Update(assignments(seen), rows, total, is_soft, titles.assignments(seen))


@dataclass(frozen=True, repr=False, eq=False)
class Bayes(Narrated):
    """One of the `updates` for each finding. Its posterior is the prior of the next."""

    target: str
    decided: Evidence
    updates: Sequence[Update]
    titles: Titles

    @property
    def posterior(self) -> dict[str, float]:
        return {row.state: row.posterior for row in self.updates[-1].rows}

    def summary(self) -> list[str]:
        decided = [f"Decided: {self.titles.assignments(self.decided)}"] * bool(self.decided)
        return [f"Bayes' rule for {self.titles[self.target]}", *decided]

    def sentences(self) -> list[str]:
        return [line for at in range(len(self.updates)) for line in self._told(at)]

    def sections(self) -> list[str]:
        return [
            part
            for at, update in enumerate(self.updates)
            for part in (
                lines([f"Step {at + 1}: {update.words}"]),
                self._table(update),
                lines(self._told(at)),
            )
        ]

    def to_columns(self) -> dict[str, list[Any]]:
        rows = ((u.finding, *row) for u in self.updates for row in u.rows)
        return as_columns(("finding", *Row._fields), rows)

    def to_dict(self) -> dict[str, Any]:
        steps = [
            {"finding": u.finding, "total": u.total, "states": [row._asdict() for row in u.rows]}
            for u in self.updates
        ]
        return {"target": self.target, "decided": dict(self.decided), "steps": steps}

    def _table(self, update: Update) -> str:
        rows = [
            [state, *("" if figure is None else f"{figure:.4g}" for figure in figures)]
            for state, *figures in update.rows
        ]
        total = ["total", "1", "", f"{update.total:.4g}", "1"]
        return text.columns([[self.titles[self.target], *Row._fields[1:]], *rows, total], "<>>>>")

    def _told(self, at: int) -> Iterator[str]:
        update = self.updates[at]
        yield (
            f"Multiply each prior by the likelihood of {update.words}, and divide by the total, "
            f"{update.total:.4g}."
        )
        if update.is_soft:
            return
        count, rows = update.cases, [row for row in update.rows if row.prior]
        yield f"Imagine {update.population:,} cases{' with the earlier findings' * bool(at)}."
        for row in rows:
            state = self.titles.assignments({self.target: row.state})
            yield (
                f"{count(row.prior).capitalize()} have {state}, "
                f"and {count(row.product)} of those have {update.words}."
            )
        shares = (f"{count(r.product)} are {r.state!r} ({r.posterior:.4g})" for r in rows)
        yield f"So of the {count(update.total)} with {update.words}, {', '.join(shares)}."
