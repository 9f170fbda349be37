"""Solving a decision analysis network by rolling its scenarios back."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import NamedTuple

import numpy as np

from pondera.base.arrays import Bools, Floats, Ints
from pondera.decisions.dan_rules import UNKNOWN
from pondera.decisions.dan_strategies import every_strategy
from pondera.decisions.moves import Move, Position, Turn
from pondera.decisions.objective import Objective
from pondera.decisions.plans import TreePlan
from pondera.decisions.policy import ListedPolicy, Policy, Scenario
from pondera.decisions.problem import Problem
from pondera.decisions.scenarios import Scenarios
from pondera.decisions.strategy import Solved, Strategy
from pondera.engine.batch import distinct


class _Forks(NamedTuple):
    """Scenarios of one layer and one kind. The other arrays are (move, scenario), and padded."""

    scenarios: Ints
    targets: Ints
    exists: Bools
    chances: Floats | None


class Dan:
    def __init__(self, problem: Problem) -> None:
        self.problem, self.scenarios = problem, Scenarios(problem)
        self._forks = list(self._from_the_end())

    def best(self, objective: Objective) -> "TreeStrategy":
        totals = self.roll_back(objective)[0][:, 0].copy()
        return TreeStrategy(Solved(self.problem, objective, totals), self)

    def roll_back(
        self, objective: Objective, fixed: Mapping[int, int] | None = None
    ) -> tuple[Floats, Ints]:
        """Return the values as (column, scenario), and which of its moves each scenario chooses.

        That is the best, unless it is `fixed`.
        """
        count = len(self.scenarios.rows)
        values, chosen = np.empty((self.problem.columns, count)), np.full(count, -1)
        chosen[list(fixed or ())] = list((fixed or {}).values())
        values[:, self.scenarios.ends] = self.scenarios.end_values
        for scenarios, targets, exists, chances in self._forks:
            beyond = values.take(targets, axis=1)
            if chances is None:
                best = objective.choose(beyond, exists)
                if fixed:
                    best = np.where(chosen[scenarios] < 0, best, chosen[scenarios])
                chosen[scenarios] = best
                values[:, scenarios] = beyond[:, best, np.arange(len(best))]
            else:
                values[:, scenarios] = (beyond * chances).sum(axis=1)
        return values, chosen

    def _from_the_end(self) -> Iterator[_Forks]:
        first, moves = self.scenarios.first_move, self.scenarios.moves
        layers = self.scenarios.layers
        for start, stop in zip(layers[-2::-1], layers[:0:-1], strict=True):
            inner = start + np.flatnonzero(np.diff(first[start : stop + 1]))
            is_choice = np.isnan(moves.probability[first[inner]])
            for scenarios, decides in ((inner[is_choice], True), (inner[~is_choice], False)):
                if len(scenarios):
                    counts = first[scenarios + 1] - first[scenarios]
                    places = np.arange(counts.max())[:, None]
                    exists, at = places < counts, first[scenarios] + np.minimum(places, counts - 1)
                    chances = None if decides else moves.probability[at] * exists
                    yield _Forks(scenarios, moves.target[at], exists, chances)


class TreeStrategy(Strategy):
    """A move for each scenario, which also says which decision comes next."""

    def __init__(self, solved: Solved, dan: Dan, fixed: Mapping[int, int] | None = None) -> None:
        super().__init__(solved)
        self._dan, self._scenarios, self._fixed = dan, dan.scenarios, fixed

    @cached_property
    def _rolled_back(self) -> tuple[Floats, Ints]:
        # Done again on demand, since a frontier holds many strategies and reads few of them.
        return self._dan.roll_back(self.objective, self._fixed)

    @cached_property
    def _reached(self) -> list[int]:
        """The scenarios that the strategy can lead to."""
        reached = [0]
        for scenario in reached:
            targets = self._scenarios.moves.target[self._moves(scenario)]
            chosen = self._rolled_back[1][scenario]
            reached += (targets if chosen < 0 else targets[[chosen]]).tolist()
        return reached

    @cached_property
    def policies(self) -> Mapping[str, Policy]:
        nodes, rows = self.problem.lowered.nodes, defaultdict[str, list[Scenario]](list)
        for scenario in self._reached:
            position = self._position(scenario)
            if (turn := self.turn(position, everything=True)) and turn.chosen is not None:
                taken = turn.moves[turn.chosen]
                rows[nodes[taken.variable].name].append(self._row(position, turn, taken))
        decisions = self.problem.lowered.open_decisions
        return {name: ListedPolicy(self.problem.model, name, rows[name]) for name in decisions}

    @cached_property
    def plan(self) -> TreePlan:
        known, is_free = self.problem.known, self._scenarios.rules.is_free
        is_known = np.array([known.state(variable) is not None for variable in range(len(is_free))])
        return TreePlan(self._scenarios.rows[list(self.key)], is_free, is_known)

    @cached_property
    def key(self) -> tuple[int, ...]:
        """Its ends, which orders of decisions that make no difference share."""
        return tuple(np.intersect1d(self._reached, self._scenarios.ends).tolist())

    def alternatives(self, most: int) -> list[Strategy] | None:
        found = every_strategy(self._scenarios, most)
        return None if found is None else [*map(self._following, found)]

    def adopting(self, other: Strategy) -> Strategy:
        assert isinstance(other, TreeStrategy)
        ours, theirs = self._scenarios, other._scenarios
        first, groups = distinct(np.concatenate([ours.rows, theirs.rows[other._reached]]).T)
        choices = {}
        for scenario, same in zip(other._reached, first[groups[len(ours.rows) :]], strict=True):
            if (chosen := other._rolled_back[1][scenario]) >= 0 and same < len(ours.rows):
                move, own = theirs.first_move[scenario] + chosen, self._moves(same)
                is_it = ours.moves.variable[own] == theirs.moves.variable[move]
                is_it &= ours.moves.state[own] == theirs.moves.state[move]
                choices[int(same)] = int(is_it.argmax())
        return self._following(choices)

    def _following(self, choices: Mapping[int, int]) -> Strategy:
        return TreeStrategy(Solved(self.problem, self.objective, None, False), self._dan, choices)

    @property
    def start(self) -> Position:
        return self._position(0)

    def turn(self, position: Position, *, everything: bool) -> Turn | None:
        if position.scenario is None:
            return None
        columns = (
            column[self._moves(position.scenario)].tolist() for column in self._scenarios.moves
        )
        chosen = int(self._rolled_back[1][position.scenario])
        moves = [
            Move(variable, state, probability if chosen < 0 else None, self._position(target))
            for _, variable, state, probability, target in zip(*columns, strict=True)
        ]
        return Turn(moves, chosen if chosen >= 0 else None) if moves else None

    def values(self, position: Position) -> Floats:
        if position.scenario is not None:
            return self._rolled_back[0][:, position.scenario]
        known = self.problem.known.given(position.known)
        return self.problem.expected(known, self.problem.terms)[1]

    def _moves(self, scenario: int) -> slice:
        return slice(*self._scenarios.first_move[scenario : scenario + 2])

    def _position(self, scenario: int) -> Position:
        row = self._scenarios.rows[scenario].tolist()
        return Position({v: state for v, state in enumerate(row) if state != UNKNOWN}, scenario)

    def _row(self, position: Position, turn: Turn, taken: Move) -> Scenario:
        nodes, absent = self.problem.lowered.nodes, self._scenarios.rules.absent
        given = {
            nodes[v].name: nodes[v].states[s] for v, s in position.known.items() if s < absent[v]
        }
        moves = [move for move in turn.moves if move.variable == taken.variable]
        options = [nodes[taken.variable].states[move.state] for move in moves]
        values = np.stack([self.values(move.position) for move in moves], axis=1)
        tied = [
            option
            for option, ties in zip(options, self.objective.ties(values), strict=True)
            if ties
        ]
        best = dict.fromkeys([nodes[taken.variable].states[taken.state], *tied])
        return Scenario(
            given, list(best), dict(zip(options, self.objective.net(values).tolist(), strict=True))
        )
