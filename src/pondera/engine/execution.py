"""Running programs: on how many threads, in which memory, and again wide if need be."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from math import inf

import numpy as np

from pondera.base import memory, progress
from pondera.base.arrays import Codes, Floats, Ints
from pondera.engine import threads, workspace
from pondera.engine.kernels import run
from pondera.engine.network import Network
from pondera.engine.planner import ADVICE
from pondera.engine.program import Program
from pondera.engine.workspace import Workspace

_BRIEF = 2e6  # multiplications; less is not worth threads or a report of progress
_BETWEEN_REPORTS = 2e8


class Job:
    """A network, what is observed in it row by row, and the answers as they are filled in.

    `values` is (variable, row), and an explanation is written back into it. `likelihoods` is by
    variable, with none above 1. `out` is (cell, row). `logs` is the log of each row's total:
    -inf if the row is impossible, when its output means nothing.
    """

    __slots__ = ("likelihoods", "logs", "network", "out", "values")

    def __init__(
        self, network: Network, values: Codes, likelihoods: Mapping[int, Floats], outputs: int
    ) -> None:
        self.network, self.values, self.likelihoods = network, values, likelihoods
        rows = values.shape[1]
        memory.require(8.0 * outputs * rows, "the answer", ADVICE)
        self.out, self.logs = np.empty((outputs, rows)), np.zeros(rows)


def execute(programs: Sequence[Program], job: Job, *, wide: bool = False) -> Job:
    """Fill in the job's answers, and return it."""
    _run_until_trusted(programs[0], job, wide)
    if len(programs) > 1 and job.logs.max() > -inf:
        logs = job.logs
        for program in programs[1:]:
            job.logs = np.zeros_like(logs)
            _run_until_trusted(program, job, wide)
        job.logs = logs
    return job


def _run_until_trusted(program: Program, job: Job, wide: bool) -> None:
    _run(program, job, wide)
    logs = job.logs
    if wide or (logs[0] if len(logs) == 1 else logs.min()) > -inf:
        return
    doubtful = logs == -inf
    again = Job(job.network, job.values.compress(doubtful, axis=1), job.likelihoods, len(job.out))
    again.out[:] = job.out[:, doubtful]  # which other programs may have filled in part
    _run(program, again, wide=True)
    job.out[:, doubtful], logs[doubtful] = again.out, again.logs


def _run(program: Program, job: Job, wide: bool) -> None:
    rows, lanes = len(job.logs), program.lanes
    passes = (rows + lanes - 1) // lanes
    space = _workspace(program, job, wide)
    if passes * program.effort < _BRIEF:
        _call(program, job, space, program.steps, (0, rows), 1, 0)
    elif passes >= 2 * threads.available() and memory.fits(_bytes(program, wide) * 4):
        _share_rows(program, job, space)
    else:
        _share_steps(program, job, space)
    workspace.release(space)


def _call(
    program: Program,
    job: Job,
    space: Workspace,
    steps: Ints,
    rows: tuple[int, int],
    shares: int,
    share: int,
) -> None:
    start, stop = rows
    kernel = run.costing(program.effort * (1 + (stop - start) // program.lanes))
    offsets = np.empty_like(space.offsets) if share else space.offsets  # a thread's own scratch
    kernel(
        steps,
        program.axes,
        space.cells,
        space.scales,
        offsets,
        job.values,
        job.out,
        job.logs,
        start,
        stop,
        program.lanes,
        share,
        shares,
    )


def _share_rows(program: Program, job: Job, first: Workspace) -> None:
    """Give each thread a workspace, and rows of its own."""
    wide, spaces = len(first.scales) > 0, [first]
    while len(spaces) < threads.available() and memory.fits(
        _bytes(program, wide) * 2 * len(spaces)
    ):
        spaces.append(_workspace(program, job, wide))
    rows, round_ = len(job.logs), program.lanes * len(spaces)
    with progress.task("Evaluating", rows) as advance:
        for start, stop in _spans(0, rows, round_ * int(1 + _BETWEEN_REPORTS // program.effort)):
            parts = _spans(start, stop, program.lanes * ((stop - start + round_ - 1) // round_))
            threads.at_once(
                [
                    partial(_call, program, job, space, program.steps, part, 1, 0)
                    for space, part in zip(spaces, parts, strict=False)
                ]
            )
            advance(stop - start)
    for space in spaces[1:]:
        workspace.release(space)


def _share_steps(program: Program, job: Job, space: Workspace) -> None:
    """Go through the steps in one workspace, with every thread working on each large one."""
    parts = _spans(0, len(job.logs), program.lanes)
    with progress.task("Evaluating", len(parts) * program.work) as advance:
        for start, stop in parts:
            for steps, is_large, work in program.stretches:
                shares = threads.available() if is_large else 1
                call = partial(_call, program, job, space, steps, (start, stop), shares)
                threads.at_once([partial(call, share) for share in range(shares)])
                advance(work)
                if job.logs[start:stop].max() == -inf:
                    break


def _spans(start: int, stop: int, step: int) -> list[tuple[int, int]]:
    return list(pairwise([*range(start, stop, step), stop]))


def _bytes(program: Program, wide: bool) -> float:
    return (16.0 if wide else 8.0) * program.cells


def _workspace(program: Program, job: Job, wide: bool) -> Workspace:
    space = None if wide else workspace.reuse(program.cells)
    if space is None:
        memory.require(_bytes(program, wide), "the query", ADVICE)
        space = Workspace(program.cells, wide=wide)
    space.load(job.network)
    for variable, weights in job.likelihoods.items():
        structure = job.network.structure
        space.write(structure.likelihoods + int(structure.starts[variable]), weights)
    return space
