"""What to choose at one decision, in each scenario that matters to it."""

from abc import abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, product
from typing import Any, NamedTuple

import numpy as np

from pondera.base import text
from pondera.base.arrays import Bools, Floats, Ints
from pondera.base.errors import ImpossibleEvidence, PonderaError, assignments, listing
from pondera.base.result import Result
from pondera.decisions.objective import Objective
from pondera.model import Evidence, Model
from pondera.model.findings import as_evidence
from pondera.model.relations import Table

_MOST_ROWS_SHOWN = 64


class Scenario(NamedTuple):
    """One row of a policy. If it cannot occur, it has no best options and no values."""

    given: dict[str, str]
    best: list[str]  # the chosen option, then those that tie with it
    values: dict[str, float]  # the expected utility of each option that is on offer


class Policy(Result):
    """The best option in each scenario: `policy[{"Test": "positive"}]`."""

    model: Model
    decision: str
    given: tuple[str, ...]  # the nodes whose states tell its scenarios apart
    size: int  # of scenarios, impossible ones too

    @property
    def options(self) -> tuple[str, ...]:
        return self.model[self.decision].states

    @abstractmethod
    def scenarios(self, matching: Mapping[str, str] | None = None) -> Iterator[Scenario]:
        """Yield the scenarios, or only those that agree with these states."""

    def __getitem__(self, scenario: Evidence) -> str:
        """Return the option to choose. Nodes that would not change it may be left out."""
        first, *others = self._possible(scenario)
        if any(other.best[0] != first.best[0] for other in others):
            raise self._too_vague(scenario)
        return first.best[0]

    def expected_utilities(self, scenario: Evidence | None = None) -> dict[str, float]:
        """Return the value of each option in one scenario."""
        first, *others = self._possible(scenario)
        if others:
            raise self._too_vague(scenario)
        return first.values

    def to_dict(self) -> dict[str, Any]:
        rows = [
            {
                "given": given,
                "possible": bool(best),
                "choice": best[0] if best else None,
                "tied": best[1:],
                "utilities": values,
            }
            for given, best, values in self.scenarios()
        ]
        return {"decision": self.decision, "given": list(self.given), "scenarios": rows}

    def to_columns(self) -> dict[str, list[Any]]:
        rows = list(self.scenarios())
        columns: dict[str, list[Any]] = {n: [row.given.get(n) for row in rows] for n in self.given}
        columns[self.decision] = [row.best[0] if row.best else None for row in rows]
        for option in self.options:
            columns[text.unused(f"value of {option}", columns)] = [
                r.values.get(option) for r in rows
            ]
        return columns

    def rows(self, most: int) -> tuple[list[str], list[list[str | float]]]:
        """Return headings and the first rows for display. A long table skips the impossible."""
        shown = (row for row in self.scenarios() if row.best or self.size <= most)
        return [*self.given, "choose", *(f"value of {option}" for option in self.options)], [
            [
                *(given.get(name, "") for name in self.given),
                " or ".join(best) + " (tie)" * bool(best[1:]) or "(impossible)",
                *(values.get(option, "") for option in self.options),
            ]
            for given, best, values in islice(shown, most)
        ]

    def __str__(self) -> str:
        headings, rows = self.rows(_MOST_ROWS_SHOWN)
        cells = [[c if isinstance(c, str) else text.amount(c) for c in row] for row in rows]
        table = text.columns(
            [headings, *cells], "<" * (len(self.given) + 1) + ">" * len(self.options)
        )
        table += text.omitted(self.size - len(rows))
        return text.printable(self.decision) + f"\n{table}".replace("\n", "\n  ")

    def _possible(self, scenario: Evidence | None) -> list[Scenario]:
        states = {}
        for name, state in as_evidence(scenario, "a scenario").items():
            node = self.model[name]
            states[name] = node.states[node.index(state)]
        if not (rows := [row for row in self.scenarios(states) if row.best]):
            conflict = {name: states[name] for name in self.given if name in states}
            where = f" with {assignments(conflict)}" if conflict else ""
            raise ImpossibleEvidence(f"{self.decision!r} is never decided{where}.", conflict)
        return rows

    def _too_vague(self, scenario: Evidence | None) -> PonderaError:
        missing = listing(name for name in self.given if name not in (scenario or {}))
        return PonderaError(
            f"at {self.decision!r}, the answer also depends on {missing}. Add that."
        )


class TablePolicy(Policy):
    """A policy with a row for every configuration of `given`. One not solved for has no values."""

    def __init__(
        self,
        model: Model,
        decision: str,
        given: Sequence[str],
        values: Floats | None,
        possible: Bools,
        objective: Objective,
        choices: Ints | None = None,
    ) -> None:
        self.model, self.decision, self.given = model, decision, tuple(given)
        self.possible, self.size = possible, possible.size  # (*given,)
        self._values, self._objective = values, objective  # (column, option, *given)
        if choices is not None:
            self.choices = choices

    @cached_property
    def choices(self) -> Ints:
        """The position of the chosen option in each scenario: of equally good ones, the first."""
        assert self._values is not None
        return self._objective.choose(self._values)

    @property
    def chances(self) -> Floats:
        """The policy as a distribution, (*given, option)."""
        return np.asarray(np.eye(len(self.options))[self.choices])

    def scenarios(self, matching: Mapping[str, str] | None = None) -> Iterator[Scenario]:
        nodes, fixed = [self.model[name] for name in self.given], matching or {}
        ranges = [
            [n.index(fixed[n.name])] if n.name in fixed else range(len(n.states)) for n in nodes
        ]
        for at in product(*ranges):
            given = {node.name: node.states[i] for node, i in zip(nodes, at, strict=True)}
            yield self._scenario(given, at) if self.possible[at] else Scenario(given, [], {})

    def impose_on(self, model: Model, name: str) -> None:
        """Make this the policy of a decision in another model, which gains links as needed."""
        model.set_parents(name, list(dict.fromkeys([*model[name].parents, *self.given])))
        axes = [self.model[member].axis for member in (*self.given, self.decision)]
        axes[-1] = axes[-1]._replace(name=name)
        model.set_relation(name, Table(axes, self.chances).fitted(model.family(name)))

    def _scenario(self, given: dict[str, str], at: tuple[int, ...]) -> Scenario:
        if self._values is None:
            return Scenario(given, [self.options[self.choices[at]]], {})
        values = np.moveaxis(self._values, (0, 1), (-2, -1))[at]
        best = dict.fromkeys([self.choices[at], *np.flatnonzero(self._objective.ties(values))])
        net = dict(zip(self.options, self._objective.net(values).tolist(), strict=True))
        return Scenario(given, [self.options[option] for option in best], net)


class ListedPolicy(Policy):
    """A policy with a row for each scenario in which a strategy comes to the decision."""

    def __init__(self, model: Model, decision: str, rows: Sequence[Scenario]) -> None:
        self.model, self.decision, self._rows, self.size = model, decision, rows, len(rows)
        names = {name for row in rows for name in row.given}
        self.given = tuple(name for name in model.topological_order() if name in names)

    def scenarios(self, matching: Mapping[str, str] | None = None) -> Iterator[Scenario]:
        asked = {name: state for name, state in (matching or {}).items() if name in self.given}
        exact = [row for row in self._rows if asked.items() <= row.given.items()]
        # Failing that, the scenario may name nodes that are true but unseen at the decision.
        unseen = (r for r in self._rows if all(r.given.get(n, s) == s for n, s in asked.items()))
        return iter(exact) if exact else unseen
