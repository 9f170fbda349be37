"""Probabilities, expected counts and joint draws for many rows with scattered blanks."""

from collections.abc import Iterator, Sequence
from functools import partial
from math import inf
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pondera.base import memory
from pondera.base.arrays import Floats
from pondera.engine import chunks
from pondera.engine.blanks import COUNT, DRAW, SCORE, run_rows
from pondera.engine.codes import OBSERVED, OPTIONAL
from pondera.engine.network import Structure
from pondera.engine.ordering import elimination_order

Values: TypeAlias = NDArray[np.int16]  # states by position, as (row, column); -1 is blank

_CHUNK = 2**17  # axes of factors, over all its rows. Fixed, so that threads cannot change a sum.
_FEWEST_ROWS = 256
_ROOM = 4096  # cells, to begin with
_ADVICE = "Leave fewer nodes hidden or blank, or give the densest nodes fewer parents."


class Rows:
    """Rows of states of the `given` variables, planned once and run with any numbers.

    The structure's factors come parents first. `cells` are laid out as its network's are.
    """

    def __init__(self, structure: Structure, given: Sequence[int], values: Values) -> None:
        self._structure, self._values = structure, values
        self._given = np.array(given, dtype=np.int64)
        roles = np.full(len(structure.sizes), OPTIONAL)
        roles[self._given[values.min(axis=0, initial=0) >= 0]] = OBSERVED
        tables = structure.factors, structure.scopes, structure.sizes
        search = elimination_order.costing(40 * len(structure.scopes))
        # Without a bound: a row can be easy where the whole network is hopeless.
        self._order = search(*tables, roles, np.ones(len(structure.factors), bool), 0, inf)[0]
        work = max(_CHUNK, 4 * structure.first_free)  # each chunk has a copy of the tables
        step = max(_FEWEST_ROWS, work // max(len(structure.scopes), 1))
        self._spans = [slice(start, start + step) for start in range(0, len(values), step)]

    def logs(self, cells: Floats) -> Floats:
        """Return the log of each row's probability, which is -inf for an impossible one."""
        return self._run(SCORE, cells, self._values, np.empty(0), 0)[0]

    def counts(self, cells: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Return `logs`, and each cell's expected count over the possible rows.

        A row adds nothing to the table of a variable with nothing given at or below it.
        """
        return self._run(COUNT, cells, self._values, weights, 0)

    def drawn(self, cells: Floats, seed: int) -> tuple[Floats, Values]:
        """Return `logs`, and the values with each possible row's blanks drawn together."""
        values = self._values.copy()
        return self._run(DRAW, cells, values, np.empty(0), seed)[0], values

    def _run(
        self, task: int, cells: Floats, values: Values, weights: Floats, seed: int
    ) -> tuple[Floats, Floats]:
        with np.errstate(divide="ignore"):
            tables = np.stack([cells, np.log(cells), np.zeros(len(cells))])
        logs, counts = np.empty(len(values)), np.zeros(len(cells))
        jobs: Iterator[partial[Floats]] = (
            partial(self._chunk, tables, task, values[s], weights[s], logs[s], (seed, s.start))
            for s in self._spans
        )
        with chunks.results(jobs, len(self._spans), None, "Evaluating") as parts:
            for part in parts:
                counts += part
        return logs, counts

    def _chunk(
        self,
        tables: Floats,
        task: int,
        values: Values,
        weights: Floats,
        logs: Floats,
        seed: tuple[int, int],
    ) -> Floats:
        structure, size, room = self._structure, tables.shape[1], _ROOM
        plan = structure.factors, structure.scopes, structure.sizes, self._order, self._given
        chances = np.empty((0, 0))
        if task == DRAW:
            chances = np.random.default_rng(seed).random((len(values), len(structure.sizes)))
        while True:
            numbers, offsets = np.empty((3, size + room)), np.empty(room, dtype=np.int64)
            numbers[:, :size] = tables
            kernel = run_rows.costing(20.0 * len(values) * len(structure.scopes) + room - _ROOM)
            done, needed = kernel(task, *plan, values, weights, chances, numbers, offsets, logs)
            tables = numbers[:, :size].copy()
            if done == len(values):
                return tables[2]  # type: ignore[no-any-return]
            values, weights = values[done:], weights[done:]
            chances, logs = chances[done:], logs[done:]
            memory.require(2 * 32 * needed, "a case with many blanks", _ADVICE)
            room = 2 * int(needed)
