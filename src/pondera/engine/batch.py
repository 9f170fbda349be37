"""One query over many rows of findings, in which each row may leave different ones blank."""

from collections.abc import Iterator, Mapping, Sequence
from math import prod

import numpy as np

from pondera.base import progress
from pondera.base.arrays import Bools, Codes, Floats, Ints
from pondera.engine.codes import (
    EVALUATE_SEPARATED,
    HEAD,
    KEPT,
    OBSERVED,
    OPTIONAL,
    TILE,
    UTILITY,
    VERIFY_SEPARATED,
    WEIGHED,
)
from pondera.engine.drafts import Draft, draft
from pondera.engine.execution import Job, execute
from pondera.engine.network import Network
from pondera.engine.planner import Query, plan

# In cells of cliques, as in `drafts`:
_CACHED = 2**16  # what one pass should fit in
_MOST_IN_A_PASS = 2**23
_LIGHT = 20_000  # a row; it is not worth looking for equal rows or cheaper plans
_ANOTHER_GROUP = 1_000_000  # besides its plan
_FEWEST_LANES = 16  # with fewer, the loop over rows is too short to vectorise


def joint_by_row(
    network: Network,
    values: Codes,
    given: Sequence[int],
    kept: Sequence[int],
    roles: bytes,
    likelihoods: Mapping[int, Floats],
) -> tuple[Floats, Bools]:
    """Return the posterior of the `kept` variables as (cell, row), and which rows are possible.

    `values` is (variable, row), and for the `given` variables holds -1 where a row is blank.
    `roles` and `likelihoods` hold for every row. If the network has utilities, further cells hold
    the posterior times their mean.
    """
    batch = _Batch(network, given, kept, roles, likelihoods, VERIFY_SEPARATED)
    whole = batch.draft(values)
    if whole.cells < _LIGHT:
        out, logs = batch.run(whole, values)
        return out, logs > -np.inf
    first, inverse = distinct(values[given])
    # Rows with the same blanks come together.
    order = np.argsort(distinct(values[given][:, first] < 0)[1], kind="stable")
    out, logs = batch.run_in_groups(whole, values.take(first[order], axis=1))
    places = order.argsort()[inverse]
    return out[:, places], logs[places] > -np.inf


def log_joint(
    network: Network, values: Codes, given: Sequence[int], kept: Sequence[int], roles: bytes
) -> tuple[Floats, Floats]:
    """Return the posterior of the `kept` as (cell, row), and the log of each row's probability.

    That is -inf for an impossible row. The arguments are as in `joint_by_row`. Neighbouring rows
    should leave much the same blank.
    """
    batch = _Batch(network, given, kept, roles, {}, EVALUATE_SEPARATED)
    return batch.run_in_groups(batch.draft(values), values)


class _Batch:
    def __init__(
        self,
        network: Network,
        given: Sequence[int],
        kept: Sequence[int],
        roles: bytes,
        likelihoods: Mapping[int, Floats],
        separated: int,
    ) -> None:
        self.separated = separated
        self.network, self.given, self.likelihoods = network, list(given), likelihoods
        self.roles = np.frombuffer(roles, dtype=np.uint8).astype(np.int64)
        self.roles[list(kept)] |= KEPT
        has_utilities = bool((network.structure.factors[:, HEAD] == UTILITY).any())
        self.outputs = prod(network.structure.sizes[list(kept)].tolist()) * (1 + has_utilities)

    def draft(self, values: Codes) -> Draft:
        always, sometimes = values.min(axis=1) >= 0, values.max(axis=1) >= 0
        roles = self.roles.copy()
        partly = (roles & WEIGHED) | sometimes * OPTIONAL
        roles[self.given] = np.where(always, OBSERVED, partly)[self.given]
        return draft(self.network.structure, roles, self.separated)

    def groups(self, values: Codes, rows: slice, together: Draft) -> Iterator[tuple[slice, Draft]]:
        """Halve the rows while that pays: one blank keeps its variable in the plan for all."""
        count, middle = rows.stop - rows.start, (rows.start + rows.stop) // 2
        planning = 3 * (together.cost - together.cells + together.trial_cost) + _ANOTHER_GROUP
        is_dear = count > 1 and count * together.cells > 2 * planning
        if is_dear and together.cells > 4 * self.draft(values[:, middle : middle + 1]).cells:
            for half in (slice(rows.start, middle), slice(middle, rows.stop)):
                yield from self.groups(values, half, self.draft(values[:, half]))
        else:
            yield rows, together

    def run_in_groups(self, whole: Draft, values: Codes) -> tuple[Floats, Floats]:
        count = values.shape[1]
        out, logs = np.empty((self.outputs, count)), np.empty(count)
        with progress.task("Evaluating", count) as advance:
            for rows, group in self.groups(values, slice(0, count), whole):
                out[:, rows], logs[rows] = self.run(group, np.ascontiguousarray(values[:, rows]))
                advance(rows.stop - rows.start)
        return out, logs

    def run(self, group: Draft, values: Codes) -> tuple[Floats, Floats]:
        """Return the outputs as (cell, row), and the log of each row's total."""
        rows = values.shape[1]
        lanes = min(TILE, max(_FEWEST_LANES, int(_CACHED / group.cells) // 16 * 16), rows)
        lanes = 1 if rows < 4 or group.cells * lanes > _MOST_IN_A_PASS else lanes
        roles = group.roles.astype(np.uint8).tobytes()
        query = Query(roles, self.separated, lanes, runs=2 ** (rows.bit_length() - 1))
        job = Job(self.network, values, self.likelihoods, self.outputs)
        execute(plan(self.network.structure, query), job)
        return job.out, job.logs


def distinct(table: np.ndarray) -> tuple[Ints, Ints]:
    """Return the first of each set of equal columns, and which set each column is in."""
    rows = np.zeros((table.shape[1], table.shape[0] + 1), dtype=table.dtype)  # never 0 wide
    rows[:, :-1] = table.T
    keys = rows.view(np.dtype((np.void, rows.shape[1] * rows.itemsize))).ravel()
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first, inverse
