"""Every state of knowledge that a decision analysis network can reach, listed once.

Orders of decisions that lead to the same knowledge meet in one scenario. Scenarios are made a
layer at a time, by how much they know, and the engine gives the probabilities of a whole layer
in one batch. None of this depends on the willingness to pay.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pondera.base import progress
from pondera.base.arrays import Floats, Ints
from pondera.base.errors import PonderaError, TooLarge
from pondera.decisions.dan_rules import UNKNOWN, Rows, Rules
from pondera.decisions.problem import Problem, finite
from pondera.engine.batch import distinct, joint_by_row
from pondera.engine.network import Network
from pondera.lowering.utility import Payoff

MOST_CELLS = 400_000_000  # moves times nodes


class Moves(NamedTuple):
    """Arrays with an entry for each move. A choice has a `probability` of NaN."""

    source: Ints
    variable: Ints
    state: Ints
    probability: Floats
    target: Ints


class Scenarios:
    """`rows` by scenario, `moves` sorted by source, and the columns' means at the `ends`."""

    def __init__(self, problem: Problem) -> None:
        self.problem, self.rules = problem, Rules(problem)
        problem.expected(problem.known, [])  # refuses impossible findings
        self._made: list[Moves] = []
        self._cells = 0
        # By the number of known nodes: rows, and the places where their numbers are to be put.
        self._waiting: dict[int, list[tuple[Rows, Ints, Ints]]] = defaultdict(list)
        layers = self._explore()
        self.rows = np.concatenate(layers)
        self.layers = np.cumsum([0, *map(len, layers)])  # where each starts
        self._add(np.zeros(0, np.int64), self.rows[:0], 0, np.zeros(0, np.int64), np.zeros(0))
        self.moves = Moves(*map(np.concatenate, zip(*self._made, strict=True)))
        self._keep(np.argsort(self.moves.source, kind="stable"))
        for decision in problem.imposed:
            if breaches := self.rules.breaches(problem.lowered.variables[decision]):
                self._avoid(decision, breaches)
        self.end_values = finite(self._means(problem.terms))

    def _explore(self) -> list[Rows]:
        start = np.full((1, len(self.rules.nodes)), UNKNOWN, dtype=np.int16)
        for variable, state in self.problem.known.states().items():
            if variable < start.shape[1]:
                start[0, variable] = state
        self.rules.mark_absent(start, list(range(start.shape[1])))
        self._queue(start, np.zeros(1, np.int64))
        layers, count = [], 0
        with progress.task("Listing scenarios", start.shape[1]) as advance:
            for level in range(start.shape[1] + 1):
                if level in self._waiting:
                    layers.append(self._numbered(self._waiting.pop(level), count))
                    self._expand(layers[-1], count)
                    count += len(layers[-1])
                advance(1)
        return layers

    def _numbered(self, waiting: list[tuple[Rows, Ints, Ints]], count: int) -> Rows:
        rows = np.concatenate([part for part, _, _ in waiting])
        first, numbers = distinct(rows.T)
        done = 0
        for part, targets, places in waiting:
            targets[places] = count + numbers[done : done + len(part)]
            done += len(part)
        return rows.take(first, axis=0)

    def _expand(self, rows: Rows, offset: int) -> None:
        if not len(self.rules.free):
            return
        observed, ready = self.rules.next_observation(rows)
        for variable in np.unique(observed[observed >= 0]).tolist():
            which = np.flatnonzero(observed == variable)
            chances = self._ask(self.problem.lowered.network, rows[which], [variable]).T
            row, state = np.nonzero(chances)
            self._add(offset + which[row], rows[which[row]], variable, state, chances[row, state])
        offered = self.rules.worth_deciding(ready) & (observed < 0)[:, None]
        for at in np.flatnonzero(offered.any(axis=0)):
            which, variable = np.flatnonzero(offered[:, at]), int(self.rules.free[at])
            row, state = np.nonzero(self.rules.options(rows[which], variable))
            self._add(
                offset + which[row], rows[which[row]], variable, state, np.full(len(row), np.nan)
            )

    def _add(self, source: Ints, rows: Rows, variable: int, state: Ints, chance: Floats) -> None:
        self._cells += rows.size + 20 * len(rows)
        if self._cells > MOST_CELLS:
            raise TooLarge(
                "the network has too many scenarios to list. Order some decisions with links, "
                "impose some policies, or write it as an influence diagram if it is symmetric."
            )
        targets = np.empty(len(rows), dtype=np.int64)
        self._made.append(Moves(source, np.full(len(rows), variable), state, chance, targets))
        if len(rows):
            rows[:, variable] = state
            self.rules.mark_absent(rows, [variable])
            self._queue(rows, targets)

    def _queue(self, rows: Rows, targets: Ints) -> None:
        levels = (rows != UNKNOWN).sum(axis=1)
        for level in np.flatnonzero(np.bincount(levels)).tolist():
            places = np.flatnonzero(levels == level)
            self._waiting[level].append((rows[places], targets, places))

    def _ask(self, network: Network, rows: Rows, kept: list[int]) -> Floats:
        """Return the engine's answer as (cell, row), given what each row knows."""
        known = self.problem.known
        values = np.repeat(known.values[:, None], len(rows), axis=1)
        values[: rows.shape[1]] = rows.T
        given = [variable for variable in range(rows.shape[1]) if variable not in kept]
        return joint_by_row(network, values, given, kept, bytes(known.roles), known.likelihoods)[0]

    def _means(self, terms: Sequence[Payoff]) -> Floats:
        """Return the expected sum of these terms as (column, end)."""
        networks = self.problem.networks(self.problem.known, terms)
        return np.array([self._ask(network, self.rows[self.ends], [])[1] for network in networks])

    def _keep(self, kept: Ints) -> None:
        self.moves = Moves._make(array[kept] for array in self.moves)
        self.first_move = np.searchsorted(self.moves.source, np.arange(len(self.rows) + 1))
        self.ends = np.flatnonzero(np.diff(self.first_move) == 0)

    def _avoid(self, decision: str, breaches: Sequence[Payoff]) -> None:
        """Drop the choices after which an imposed policy might fail."""
        is_doomed = np.zeros(len(self.rows), dtype=bool)
        is_doomed[self.ends] = self._means(breaches)[0] > 0
        source, _, _, probability, target = self.moves
        for layer in reversed([*pairwise(self.first_move[self.layers])]):
            moves, bad = slice(*layer), is_doomed[target[slice(*layer)]]
            is_doomed[source[moves][bad]] = True
            is_doomed[source[moves][~bad & np.isnan(probability[moves])]] = False
        if is_doomed[0]:
            raise PonderaError(
                f"the policy imposed on {decision!r} can take an option that is not allowed, or "
                "depend on a node that does not exist, whatever else is decided. Impose a table "
                "that keeps to its restrictions, and ignores a parent wherever that is absent."
            )
        self._keep(np.flatnonzero(~is_doomed[target]))
