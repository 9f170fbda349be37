"""What to choose at one decision, in each scenario that matters to it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from pondera.base import text
from pondera.base.arrays import Bools, Floats, Ints
from pondera.base.errors import ImpossibleEvidence, PonderaError, assignments, listing
from pondera.base.result import Result
from pondera.model import Evidence, Model
from pondera.model.findings import as_evidence
from pondera.model.relations import Family, Relation
from pondera.model.relations.base import Decomposition, Piece

_TIE = 1e-12  # relative to the largest expected utility of the scenario
_MOST_ROWS_SHOWN = 64


@dataclass(frozen=True, slots=True, eq=False)
class Rule(Relation):
    """A decision's distribution over some of what is known at it, parents or not."""

    given: tuple[str, ...]
    chances: Floats  # (*given, option)

    def bound(self, family: Family) -> Self:
        raise family.error("a rule exists only while a model is solved. Give it a table.")

    def tabulate(self, family: Family) -> Floats:
        return self.chances[None]

    def decompose(self, family: Family, rank: Mapping[str, int]) -> Decomposition:
        return Decomposition([Piece((*self.given, family.node.name), self.tabulate(family))])

    @property
    def option(self) -> int | None:
        """The position of the option that it always takes, if there is one."""
        return int(self.chances.argmax()) if not self.given and self.chances.max() == 1 else None

    def simplified(self) -> "Rule":
        """Return the same rule without what it ignores."""
        for at, name in enumerate(self.given):
            first = self.chances.take([0], axis=at)
            if (self.chances == first).all():
                others = tuple(other for other in self.given if other != name)
                return Rule(others, first.squeeze(at)).simplified()
        return self


class Policy(Result):
    """The best option in each scenario: `policy[{"Test": "positive"}]`.

    A scenario is a state of each node in `given`, which holds only what can matter to the choice.
    `utilities` is (*given, option): the expected total of the utilities that the decision can
    affect, when later decisions are made as well as possible. `possible` is (*given,).
    """

    def __init__(
        self, model: Model, decision: str, given: Sequence[str], utilities: Floats, possible: Bools
    ) -> None:
        self.model, self.decision, self.given = model, decision, tuple(given)
        self.options = model[decision].states
        self.utilities, self.possible = utilities, possible

    @cached_property
    def is_best(self) -> Bools:
        """By scenario and option, whether no other option is better."""
        slack = _TIE * abs(self.utilities).max(axis=-1, keepdims=True)
        return np.asarray(self.utilities >= self.utilities.max(axis=-1, keepdims=True) - slack)

    @property
    def choices(self) -> Ints:
        """The position of the chosen option in each scenario: of equally good ones, the first."""
        return np.asarray(self.is_best.argmax(axis=-1))

    def as_rule(self) -> Rule:
        return Rule(self.given, np.eye(len(self.options))[self.choices])

    def __getitem__(self, scenario: Evidence) -> str:
        """Return the option to choose. Nodes that would not change it may be left out."""
        chosen: set[int] = set(self.choices[self._matching(scenario)].tolist())
        if len(chosen) > 1:
            raise self._too_vague(scenario)
        return self.options[chosen.pop()]

    def expected_utilities(self, scenario: Evidence | None = None) -> dict[str, float]:
        """Return the value of each option in one scenario. See `utilities`."""
        rows = self.utilities[self._matching(scenario)]
        if len(rows) > 1:
            raise self._too_vague(scenario)
        return dict(zip(self.options, rows[0].tolist(), strict=True))

    def scenarios(self) -> Iterator[tuple[dict[str, str], list[str], list[float]]]:
        """Yield each possible scenario, its best options, and the value of every option."""
        states = [self.model[name].states for name in self.given]
        for cell in np.flatnonzero(self.possible):
            at = np.unravel_index(cell, self.possible.shape)
            scenario = {name: s[i] for name, s, i in zip(self.given, states, at, strict=True)}
            best = [self.options[option] for option in np.flatnonzero(self.is_best[at])]
            yield scenario, best, self.utilities[at].tolist()

    def to_dict(self) -> dict[str, Any]:
        rows = [
            {
                "given": scenario,
                "choice": best[0],
                "tied": best[1:],
                "utilities": dict(zip(self.options, values, strict=True)),
            }
            for scenario, best, values in self.scenarios()
        ]
        return {"decision": self.decision, "given": list(self.given), "scenarios": rows}

    def to_columns(self) -> dict[str, list[Any]]:
        rows = list(self.scenarios())
        columns: dict[str, list[Any]] = {
            name: [row[0][name] for row in rows] for name in self.given
        }
        columns[self.decision] = [best[0] for _, best, _ in rows]
        for at, option in enumerate(self.options):
            columns[text.unused(f"value of {option}", columns)] = [row[2][at] for row in rows]
        return columns

    def __str__(self) -> str:
        rows = [[*self.given, "choose", *(f"value of {option}" for option in self.options)]]
        for _, (scenario, best, values) in zip(
            range(_MOST_ROWS_SHOWN), self.scenarios(), strict=False
        ):
            rows.append([*scenario.values(), " or ".join(best), *map(text.amount, values)])
        table = text.columns(rows, "<" * (len(self.given) + 1) + ">" * len(self.options))
        table += text.omitted(int(self.possible.sum()) - _MOST_ROWS_SHOWN)
        return text.printable(self.decision) + f"\n{table}".replace("\n", "\n  ")

    def _matching(self, scenario: Evidence | None) -> Bools:
        known = as_evidence(scenario, "a scenario")
        states = {name: self.model[name].index(state) for name, state in known.items()}
        matches = np.zeros(self.possible.shape, dtype=bool)
        where = tuple(states.get(name, slice(None)) for name in self.given)
        matches[where] = self.possible[where]
        if not matches.any():
            conflict = {name: known[name] for name in self.given if name in known}
            raise ImpossibleEvidence(
                f"the scenario {assignments(conflict)} cannot occur.", conflict
            )
        return matches

    def _too_vague(self, scenario: Evidence | None) -> PonderaError:
        missing = listing(name for name in self.given if name not in (scenario or {}))
        return PonderaError(
            f"at {self.decision!r}, the answer also depends on {missing}. Add that."
        )
