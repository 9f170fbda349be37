"""Why a hypothesis is as probable as it is: what each finding adds, and by which way."""

from collections.abc import Iterator
from functools import cached_property
from math import inf, isfinite
from typing import Any, NamedTuple

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.base.tidy import as_columns
from pondera.explaining.chains import Chains
from pondera.explaining.changes import Changes
from pondera.explaining.conflict import Conflict
from pondera.explaining.link_words import high_state
from pondera.explaining.report import MOST_TOLD, Report, as_json, denoised, in_words, signed
from pondera.explaining.subsets import Subsets, findings_of, observations
from pondera.lowering.observations import Observations
from pondera.lowering.standing import unconditioned
from pondera.model import Evidence, Model
from pondera.model.dominance import Verdict, compared, rising


class Shift(NamedTuple):
    """What the findings did to one state."""

    prior: float
    posterior: float
    log_ratio: float  # of the posterior to the prior
    prior_or_higher: float
    posterior_or_higher: float


class Weight(NamedTuple):
    """What one finding does to the hypothesis, given all the others."""

    weight: float  # the log likelihood ratio of the state against the other states
    alone: float  # the same, were it the only finding
    without: float  # the state's probability without it
    verdict: Verdict  # of the posterior against that without it
    distance: float


def explain(
    model: Model,
    evidence: Evidence | None,
    hypothesis: str | tuple[str, str],
    *,
    do: Evidence | None = None,
) -> "Reasons":
    """Return what the findings say of a node, or of (node, state), and why. See `infer`.

    A finding's weight is log(P(finding | state, others) / P(finding | not state, others)), which
    is what it adds to the state's log odds. Given only a node, the state is the one whose
    probability rose most, and verdicts compare the node's whole distribution.

    >>> import pondera
    >>> why = explain(pondera.example("disease-test"), {"Test": "positive"}, "Disease")
    >>> why.state, round(why.weights["Test"].weight, 4)  # log(0.75 / 0.04)
    ('present', 2.9312)
    """
    known = observations(model, evidence, do)
    name, state = _parts(hypothesis)
    variable = unobserved(known, name, "hypothesis")
    position = None if state is None else model[name].index(state)
    return Reasons(Subsets(known, findings_of(known, evidence), variable), name, position)


def _parts(hypothesis: object) -> tuple[str, str | None]:
    if isinstance(hypothesis, str):
        return hypothesis, None
    if isinstance(hypothesis, tuple) and len(hypothesis) == 2:
        return hypothesis
    raise PonderaError(f"a hypothesis is a node's name or (node, state), not {hypothesis!r}.")


def unobserved(known: Observations, name: Any, what: str) -> int:
    """Return the variable of a node that is asked about, which must still be in doubt."""
    variable = known.variable(name)
    known.require_decided([name])
    if known.state(variable) is not None:
        raise PonderaError(
            f"the state of {name!r} is given, so it cannot be the {what}. "
            "Remove that finding, or choose another node."
        )
    return variable


class Reasons(Report):
    """`shifts` by state, `weights` by finding from the heaviest, `chains` and `conflict`."""

    def __init__(self, subsets: Subsets, hypothesis: str, position: int | None) -> None:
        super().__init__(subsets.known)
        self.hypothesis, self._subsets, self._is_whole = hypothesis, subsets, position is None
        node = self.model[hypothesis]
        self._rising = list(rising(node))
        prior, posterior = _chances(subsets.none), _chances(subsets.every)
        gains = (posterior - prior).round(12)
        self._at = max(self._rising[::-1], key=gains.item) if position is None else position
        self.state = node.states[self._at]
        self.shifts = dict(zip(node.states, self._shifts(prior, posterior), strict=True))
        found = {name: self._weight(at) for at, name in enumerate(subsets.names)}
        self.weights = dict(sorted(found.items(), key=lambda pair: -abs(pair[1].weight)))
        self.chains = Chains(subsets.known, subsets.names, hypothesis)
        self.conflict = Conflict(subsets)

    @property
    def subject(self) -> str:
        return self.called(self.hypothesis)

    @property
    def claim(self) -> str:
        return f"{self.subject}={self.state}"

    @cached_property
    def changes(self) -> Changes:
        """How the nodes on the chains moved from the prior."""
        known, weighed = self._subsets.known, self.weights
        granted = {name: f for name, f in known.evidence.items() if name not in weighed}
        prior = Observations(unconditioned(self.model), granted, known.do)
        return Changes(known, prior, self.chains.nodes)

    def _shifts(self, prior: Floats, posterior: Floats) -> Iterator[Shift]:
        before, after = _normalised(self._subsets.none), _normalised(self._subsets.every)
        for at in range(len(prior)):
            higher = self._rising[self._rising.index(at) :]
            tails = (min(1.0, float(chances[higher].sum())) for chances in (prior, posterior))
            ratio = _gain(after.item(at), before.item(at))
            yield Shift(prior.item(at), posterior.item(at), ratio, *tails)

    def _weight(self, at: int) -> Weight:
        subsets = self._subsets
        every, without = subsets.every, subsets.without[at]
        weight = _gain(self._log_odds(every), self._log_odds(without))
        alone = _gain(self._log_odds(subsets.alone[at]), self._log_odds(subsets.none))
        verdict, distance = compared(self._ordered(every), self._ordered(without))
        distance *= verdict != "equal"
        return Weight(weight, alone, _chances(without).item(self._at), verdict, distance)

    def _log_odds(self, logs: Floats) -> float:
        others = np.logaddexp.reduce(np.delete(logs, self._at), initial=-inf)
        return logs.item(self._at) - float(others)

    def _ordered(self, logs: Floats) -> Floats:
        chances = _chances(logs)
        own = chances[self._at]
        return chances[self._rising] if self._is_whole else np.array([1 - own, own])

    def to_dict(self) -> dict[str, Any]:
        shifts = {
            s: v._asdict() | {"log_ratio": as_json(v.log_ratio)} for s, v in self.shifts.items()
        }
        chains = {"nodes": list(self.chains.nodes), "links": list(map(list, self.chains.links))}
        conflict = self.conflict.to_dict()
        return {
            **self._premises(),
            "hypothesis": self.hypothesis,
            "state": self.state,
            "shifts": shifts,
            "weights": {name: self._plain(name) for name in self.weights},
            "chains": chains,
            "conflict": {key: conflict[key] for key in ("measure", "findings")},
            "sentences": self.sentences(),
        }

    def _plain(self, name: str) -> dict[str, Any]:
        own = self.weights[name]
        way = list(self.chains.between(name)) if self.chains.reaches(name) else None
        logs = {"weight": as_json(own.weight), "alone": as_json(own.alone)}
        return own._asdict() | logs | {"by_way_of": way}

    def to_columns(self) -> dict[str, list[Any]]:
        rows = ((n, *w, self.conflict.findings[n].conflict) for n, w in self.weights.items())
        return as_columns(["node", *Weight._fields, "conflict"], rows)

    def titled(self) -> list[tuple[str, str]]:
        parts = [(f"What the findings did to {self.subject}", self._shift_table())]
        if self.weights:
            title = f"Each finding's weight for {self.claim}, as a log likelihood ratio"
            parts += [(title, self._weight_table()), ("Chains of reasoning", self._chain_table())]
        return parts + self.conflict.titled() * (len(self.weights) > 1)

    def _shift_table(self) -> str:
        rows = [
            [state, text.probability(s.prior), text.probability(s.posterior), signed(s.log_ratio)]
            for state, s in self.shifts.items()
        ]
        return text.columns([["state", "prior", "posterior", "log ratio"], *rows], "<>>>")

    def _weight_table(self) -> str:
        high = high_state(self.model[self.hypothesis])
        moved = f"{self.subject} (high: {high})" if self._is_whole else "it"
        header = ["finding", "weight", "alone", "P without it", f"moves {moved}", "by"]
        rows = [
            [self.label(n), signed(weight), signed(alone), text.probability(p), how, f"{gap:.4f}"]
            for n, (weight, alone, p, how, gap) in self.weights.items()
        ]
        return text.columns([header, *rows], "<>>><>")

    def _chain_table(self) -> str:
        rows = [[self.label(name), self._way(name)] for name in self.weights]
        return text.columns([["finding", f"reaches {self.subject}"], *rows], "<<")

    def _way(self, name: str) -> str:
        if not self.chains.reaches(name):
            return "not at all, given the others"
        between = self.chains.between(name)
        ways = ["directly"] * self.chains.is_direct(name)
        return " and ".join(
            ways + [f"by way of {in_words(map(self.called, between))}"] * bool(between)
        )

    def sentences(self) -> list[str]:
        weighty = [name for name, own in self.weights.items() if own.weight]
        told = [self._headline(), *map(self._told, weighty[:MOST_TOLD])]
        if len(weighty) > MOST_TOLD:
            told.append(f"{len(weighty) - MOST_TOLD:,} more findings weigh no more than these.")
        return [*told, *self._of_the_idle(), *self.conflict.sentences() * (len(self.weights) > 1)]

    def _of_the_idle(self) -> Iterator[str]:
        """Findings that stand in for each other have no weight, though they may explain it all."""
        idle = {self.label(name): w.alone for name, w in self.weights.items() if not w.weight}
        if idle:
            verb = "each add" if len(idle) > 1 else "adds"
            yield f"Given the other findings, {in_words(idle)} {verb} nothing."
        for side, sign in ("for", 1), ("against", -1):
            if own := [label for label, alone in idle.items() if sign * alone > 0]:
                yield f"Alone, {in_words(own)} would{' each' * bool(own[1:])} speak {side} it."

    def _headline(self) -> str:
        prior, posterior, ratio, *_ = self.shifts[self.state]
        before, after = text.probability(prior), text.probability(posterior)
        if not ratio:
            return f"The probability of {self.claim} stays at {after}."
        verb = "raise" if ratio > 0 else "lower"
        return f"The findings {verb} the probability of {self.claim} from {before} to {after}."

    def _told(self, name: str) -> str:
        own = self.weights[name]
        if isfinite(own.weight):
            side, verb = ("for", "multiplies") if own.weight > 0 else ("against", "divides")
            effect = f"speaks {side} it, {self._way(name)}, and {verb} its odds by "
            effect += _factor(abs(own.weight))
        else:
            effect = (
                f"{'makes it certain' if own.weight > 0 else 'rules it out'}, {self._way(name)}"
            )
        without = text.probability(own.without)
        return f"{self.label(name)} {effect}. Without it the probability would be {without}."


def _normalised(logs: Floats) -> Floats:
    return logs - float(np.logaddexp.reduce(logs))


def _chances(logs: Floats) -> Floats:
    return np.exp(_normalised(logs))


def _gain(after: float, before: float) -> float:
    """Subtract logarithms. What was certain or impossible already gains nothing."""
    return 0.0 if after == before else denoised(after - before)


def _factor(log: float) -> str:
    if log > 700:
        return f"exp({log:.4g})"
    return f"{np.exp(log):.4g}" if log > 0.001 else "less than 1.001"
