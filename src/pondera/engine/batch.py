"""One query over many rows of findings, in which each row may leave different ones blank."""

from collections.abc import Sequence
from math import prod

import numpy as np

from pondera.base import memory, progress
from pondera.base.arrays import Bools, Codes, Floats
from pondera.base.errors import TooLarge
from pondera.engine.codes import KEPT, OBSERVED, OPTIONAL, TILE, VERIFY_SEPARATED
from pondera.engine.execution import Job, execute
from pondera.engine.network import Network
from pondera.engine.planner import Query, plan
from pondera.engine.program import Program

_CACHED_CELLS = 2**17  # what one pass should fit in
_FEWEST_LANES = 16  # with fewer, the loop over rows is too short to vectorise
_MOST_CELLS = 2**23  # for that many lanes; beyond, a pass does one row
_WORTH_SORTING = 20_000  # multiplications a row, from which equal rows are looked for
_PLANNING = 3_000  # multiplications that could be done while one step is planned


def joint_by_row(
    network: Network, values: Codes, given: Sequence[int], kept: Sequence[int], roles: bytes
) -> tuple[Floats, Bools]:
    """Return the posterior of the `kept` variables as (cell, row), and which rows are possible.

    `values` is (variable, row), and for the `given` variables holds -1 where a row is blank.
    `roles` holds for every row.
    """
    batch = _Batch(network, given, kept, roles)
    try:
        program = batch.program(values)
    except TooLarge:
        return batch.by_pattern(values)
    if program.work < _WORTH_SORTING * program.lanes:
        return batch.run(program, values)
    first, inverse = _distinct(values[given])
    values = np.ascontiguousarray(values[:, first])
    # A blank in any row keeps that variable in the plan for all, which can cost far more than
    # a plan for each set of blanks.
    patterns = len(_distinct(values[given] < 0)[0])
    together = len(first) * program.work / program.lanes
    apart = patterns * _PLANNING * len(program.steps)
    if patterns > 1 and (apart < together or not memory.fits(8 * program.cells)):
        out, possible = batch.by_pattern(values)
    else:
        out, possible = batch.run(batch.program(values), values)
    return out[:, inverse], possible[inverse]


class _Batch:
    def __init__(
        self, network: Network, given: Sequence[int], kept: Sequence[int], roles: bytes
    ) -> None:
        self.network, self.given = network, list(given)
        self.roles = np.frombuffer(roles, dtype=np.uint8).copy()
        self.roles[list(kept)] |= KEPT
        self.outputs = prod(network.structure.sizes[list(kept)].tolist())

    def program(self, values: Codes) -> Program:
        roles, rows = self.roles.copy(), values.shape[1]
        always, sometimes = values.min(axis=1) >= 0, values.max(axis=1) >= 0
        roles[self.given] = np.where(always, OBSERVED, sometimes * OPTIONAL)[self.given]
        query = Query(roles.tobytes(), VERIFY_SEPARATED, runs=2 ** (rows.bit_length() - 1))
        [single] = plan(self.network.structure, query)
        cells = max(1, single.cells - self.network.structure.first_free)
        if rows < 4 or cells * _FEWEST_LANES > _MOST_CELLS:
            return single
        lanes = min(TILE, max(_FEWEST_LANES, _CACHED_CELLS // cells // 16 * 16), rows)
        return plan(self.network.structure, query._replace(lanes=lanes))[0]

    def run(self, program: Program, values: Codes) -> tuple[Floats, Bools]:
        job = execute([program], Job(self.network, values, {}, self.outputs))
        return job.out, job.logs > -np.inf

    def by_pattern(self, values: Codes) -> tuple[Floats, Bools]:
        """Plan apart for each set of blanks."""
        rows = values.shape[1]
        out, possible = np.empty((self.outputs, rows)), np.empty(rows, dtype=bool)
        _, patterns = _distinct(values[self.given] < 0)
        order = np.argsort(patterns, kind="stable")
        with progress.task("Evaluating", rows) as advance, progress.reported_to(None):
            for group in np.split(order, np.flatnonzero(np.diff(patterns[order])) + 1):
                part = np.ascontiguousarray(values[:, group])
                out[:, group], possible[group] = self.run(self.program(part), part)
                advance(len(group))
        return out, possible


def _distinct(table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return the first of each set of equal columns, and which set each column is in."""
    padded = np.vstack([table, np.zeros((1, table.shape[1]), dtype=table.dtype)])  # if it is empty
    rows = np.ascontiguousarray(padded.T)
    keys = rows.view(np.dtype((np.void, rows.strides[0] if len(rows) > 1 else rows.nbytes))).ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first, inverse
