"""Why a decision's best option beats the second: by utility, and by scenario."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import prod
from typing import Any, NamedTuple, Unpack

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, assignments
from pondera.base.tidy import as_columns
from pondera.decisions.conditions import conditions
from pondera.decisions.junctures import Future, Juncture, juncture
from pondera.decisions.objective import TIE
from pondera.decisions.options import Options
from pondera.decisions.solution import Solution
from pondera.decisions.solve import solve
from pondera.decisions.strategy import Strategy
from pondera.explaining.narrated import Narrated, lines
from pondera.explaining.titles import Titles, titles_in
from pondera.lowering.observations import require_model
from pondera.lowering.utility import Payoff
from pondera.model import Evidence, Kind, Model, Role
from pondera.model.findings import as_evidence

_MOST_SCENARIOS, _MOST_SHOWN, _MOST_TOLD = 1024, 8, 2


class Part(NamedTuple):
    """What one utility is expected to add under each of the two options, after its weight."""

    utility: str
    best: float
    second: float
    difference: float


class Scenario(NamedTuple):
    """Pairs hold the best option's figure and then the second's. The impossible has no value.

    Contributions add up to the margin. Each is the probability times the gain, or where the choice
    changes the probability, the difference of probability times value above the second option's.
    """

    given: dict[str, str]
    probabilities: tuple[float, ...]
    values: tuple[float | None, ...]
    contribution: float


def explain_decision(
    subject: Model | Solution,
    decision: str | None = None,
    *,
    wtp: float | None = None,
    **options: Unpack[Options],
) -> "Advantage":
    """Return why the best option of a decision, by default the first, beats the second.

    `evidence` says what is known when it is made. Whatever else it would know is taken at its
    most probable. A model takes the other options of `solve`.

    >>> import pondera
    >>> model = pondera.example("decide-therapy")
    >>> why = explain_decision(model, "Therapy", evidence={"Test": "positive"})
    >>> why.best, why.second
    ('yes', 'no')
    """
    solution, findings = _solved(subject, wtp, options)
    strategy = solution.strategy
    name = _first_decision(strategy) if decision is None else strategy.policy(decision).decision
    return _advantage(strategy, name, juncture(strategy, name, findings))


def _solved(
    subject: Model | Solution, wtp: float | None, options: Options
) -> tuple[Solution, Evidence]:
    """Return the solution, and those findings that cannot be known from the start."""
    given = as_evidence(options.get("evidence"))
    if isinstance(subject, Solution):
        if wtp not in (None, subject.wtp) or options.keys() - {"evidence"}:
            raise PonderaError("a solution is already priced and set. Give these options to solve.")
        return subject, given
    model, imposed = require_model(subject), as_evidence(options.get("policies"), "policies")
    free = {n.name for n in model if n.role is Role.DECISION and not n.is_imposed} - {*imposed}
    names = () if model.kind is Kind.MID else given
    later = {n: given[n] for n in names if free.intersection([n, *model.ancestors(n)])}
    if later:
        before = {name: finding for name, finding in given.items() if name not in later}
        options = {**options, "evidence": before}
    return solve(model, wtp=wtp, **options), later


def _first_decision(strategy: Strategy) -> str:
    if not strategy.policies:
        raise PonderaError("there is no decision left to explain. Add one, or impose fewer.")
    if strategy.model.kind is not Kind.DAN:
        return next(iter(strategy.policies))
    position = strategy.start
    while turn := strategy.turn(position, everything=True):
        if turn.chosen is not None:
            return strategy.problem.lowered.nodes[turn.moves[turn.chosen].variable].name
        position = max(turn.moves, key=lambda move: move.probability or 0.0).position
    return next(iter(strategy.policies))


def _advantage(strategy: Strategy, decision: str, at: Juncture) -> "Advantage":
    problem, nodes = strategy.problem, strategy.problem.lowered.nodes
    states, known = problem.model[decision].states, {}
    for variable, state in at.known.items():
        if state < len(problem.model[nodes[variable].name].states):  # or it does not exist
            known[nodes[variable].name] = nodes[variable].states[state]
    values = {k: _mean(strategy, future, problem.terms) for k, future in at.futures.items()}
    others = [option for option in values if option != at.chosen]
    if not others:
        where = f" when {assignments(known)}" * bool(known)
        raise PonderaError(f"{decision!r} has only one option{where}. Name another decision.")
    ranked = [at.chosen, *sorted(others, key=lambda option: -values[option])]
    pair = [at.futures[option] for option in ranked[:2]]
    scenarios = _scenarios(strategy, pair, _telling(strategy, decision, at), values[ranked[1]])
    named = {states[option]: values[option] for option in ranked}
    parts = _parts(strategy, pair)
    return Advantage(strategy, decision, known, at.is_assumed, named, parts, scenarios)


def _mean(strategy: Strategy, future: Future, terms: Sequence[Payoff]) -> float:
    totals = sum(p * strategy.problem.expected(known, terms)[1] for p, known in future)
    return float(strategy.objective.net(np.asarray(totals))) + 0.0


def _parts(strategy: Strategy, pair: Sequence[Future]) -> list[Part]:
    problem, terms = strategy.problem, defaultdict[str, list[Payoff]](list)
    for name, term in zip(problem.weights, problem.terms, strict=True):
        terms[problem.parts[name]].append(term)
    means = {name: [_mean(strategy, future, own) for future in pair] for name, own in terms.items()}
    parts = [Part(name, best, second, _gap(best, second)) for name, (best, second) in means.items()]
    return sorted(parts, key=lambda part: -abs(part.difference))


def _gap(best: float, second: float) -> float:
    return 0.0 if abs(best - second) <= TIE * (abs(best) + abs(second)) else best - second


def _telling(strategy: Strategy, decision: str, at: Juncture) -> list[int]:
    """Return the unknown causes of what the decision affects, or else the effects that count."""
    model, lowered = strategy.problem.model, strategy.problem.lowered
    below = set(model.descendants(decision))
    settled = {*at.known, *strategy.problem.known.states()}
    unknown = [n.name for n in model if n.role is Role.CHANCE]
    unknown = [name for name in unknown if lowered.variables[name] not in settled]
    feeds = {name: below.intersection(model.children(name)) for name in unknown}
    causes = [name for name in unknown if name not in below and feeds[name]]
    effects = [n for n in unknown if any(model[child].role is Role.UTILITY for child in feeds[n])]
    variables = [lowered.variables[name] for name in causes or effects]
    while prod(lowered.sizes[variable] for variable in variables) > _MOST_SCENARIOS:
        variables.pop()
    return variables


def _scenarios(
    strategy: Strategy, pair: Sequence[Future], variables: Sequence[int], level: float
) -> list[Scenario]:
    if not variables:
        return []
    nodes = [strategy.problem.lowered.nodes[variable] for variable in variables]
    chances, sums = np.stack([_by_scenario(strategy, f, variables) for f in pair], axis=-1)
    found = []
    for at in map(tuple, np.argwhere(chances.any(axis=-1)).tolist()):
        own, totals = chances[at].tolist(), sums[at].tolist()
        values = tuple(total / p if p else None for p, total in zip(own, totals, strict=True))
        share = _gap(totals[0] + level * own[1], totals[1] + level * own[0])
        given = {node.name: node.states[k] for node, k in zip(nodes, at, strict=True)}
        found.append(Scenario(given, tuple(own), values, share))
    return sorted(found, key=lambda scenario: -abs(scenario.contribution))


def _by_scenario(strategy: Strategy, future: Future, variables: Sequence[int]) -> Floats:
    """Return each scenario's probability, and that times its value."""
    problem = strategy.problem
    found = np.zeros((2, *(problem.lowered.sizes[variable] for variable in variables)))
    for chance, known in future:
        kept = [variable for variable in variables if known.state(variable) is None]
        chances, means = problem.expected(known, problem.terms, kept)
        at = [slice(None) if v in kept else known.values[v] for v in variables]
        both = np.stack([chances, chances * strategy.objective.net(means)])
        found[(slice(None), *at)] += chance * both
    return found


@dataclass(frozen=True, repr=False, eq=False)
class Advantage(Narrated):
    """`values` is by option, from the best down. `parts` and `scenarios` each sum to `margin`."""

    strategy: Strategy
    decision: str
    known: Mapping[str, str]
    is_assumed: bool
    values: Mapping[str, float]
    parts: Sequence[Part]
    scenarios: Sequence[Scenario]

    @property
    def best(self) -> str:
        return next(iter(self.values))

    @property
    def second(self) -> str:
        return list(self.values)[1]

    @property
    def margin(self) -> float:
        return _gap(self.values[self.best], self.values[self.second])

    @property
    def titles(self) -> Titles:
        return titles_in(self.strategy.model)

    @property
    def utility_shares(self) -> list[tuple[str, float]]:
        """Each utility in words, with its part of the margin."""
        return [(self.titles[part.utility], part.difference) for part in self.parts]

    @property
    def scenario_shares(self) -> list[tuple[str, float]]:
        """Each scenario in words, with its part of the margin."""
        return [(self.titles.assignments(one.given), one.contribution) for one in self.scenarios]

    def summary(self) -> list[str]:
        verb, price = "beats" if self.margin else "ties with", self.strategy.objective.wtp
        found = [f"Why {self.best!r} {verb} {self.second!r} at {self.titles[self.decision]}"]
        if self.known:
            guess = " (the most probable scenario; give findings for another)" * self.is_assumed
            found.append(f"Known at the decision: {self.titles.assignments(self.known)}{guess}")
        found += [] if price is None else [f"Willingness to pay: {text.amount(price)}"]
        if self.strategy.model.kind is Kind.LIMID:
            found.append("A LIMID: every other policy stays as it is.")
        return [*found, *conditions(self.strategy.problem)]

    def sentences(self) -> list[str]:
        first, second = (text.amount(self.values[name]) for name in (self.best, self.second))
        lead = f"better by {text.amount(self.margin)}" if self.margin else "no better"
        told = [
            f"At {self.titles[self.decision]}, {self.best!r} has an expected "
            f"{self.strategy.objective.measure} of {first} and {self.second!r} of {second}, "
            f"so {self.best!r} is {lead}."
        ]
        for places, word in (self.utility_shares, "in"), (self.scenario_shares, "when"):
            for verb, sign in ("gains", 1), ("loses", -1):
                own = [f"{text.amount(abs(x))} {word} {n}" for n, x in places if sign * x > 0]
                more = ", among others" * (len(own) > _MOST_TOLD)
                start = "It" if word == "in" else "Weighed by probability, it"
                told += [f"{start} {verb} {' and '.join(own[:_MOST_TOLD])}{more}."] * bool(own)
        return told

    def sections(self) -> list[str]:
        total = Part("total", self.values[self.best], self.values[self.second], self.margin)
        parts = [part._replace(utility=self.titles[part.utility]) for part in self.parts]
        rows = [[name, *map(text.amount, figures)] for name, *figures in (*parts, total)]
        table = text.columns([["utility", self.best, self.second, "difference"], *rows], "<>>>")
        others = ", ".join(f"{n!r} {text.amount(v)}" for n, v in list(self.values.items())[2:])
        remarks = [*self.sentences(), *[f"The other options: {others}."] * bool(others)]
        return [table, *self._scenario_table(), lines(remarks)]

    def to_columns(self) -> dict[str, list[Any]]:
        return as_columns(Part._fields, self.parts)

    def to_dict(self) -> dict[str, Any]:
        return {
            "decision": self.decision,
            "known": dict(self.known),
            "is_assumed": self.is_assumed,
            "best": self.best,
            "second": self.second,
            "margin": self.margin,
            "values": dict(self.values),
            "parts": [part._asdict() for part in self.parts],
            "scenarios": [scenario._asdict() for scenario in self.scenarios],
        }

    def _scenario_table(self) -> list[str]:
        rows = [
            [
                self.titles.assignments(given),
                " or ".join(dict.fromkeys(map(text.probability, chances))),
                *("" if value is None else text.amount(value) for value in values),
                text.amount(contribution),
            ]
            for given, chances, values, contribution in self.scenarios[:_MOST_SHOWN]
        ]
        headings = ["scenario", "probability", self.best, self.second, "contribution"]
        more = text.omitted(len(self.scenarios) - len(rows)).strip()
        return [text.columns([headings, *rows], "<>>>>"), more] if rows else []
