"""Running programs: on how many threads, in which memory, and again wide if need be."""

from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from pondera.base import memory, progress
from pondera.base.arrays import Codes, Floats, Ints
from pondera.engine import threads, workspace
from pondera.engine.kernels import LOG, MASS, run
from pondera.engine.network import Network
from pondera.engine.planner import ADVICE
from pondera.engine.program import Program
from pondera.engine.workspace import Workspace

_BRIEF = 1e6  # multiplications; less is not worth threads or a report of progress
_BETWEEN_REPORTS = 2e8
_STEP_OVERHEAD = 100  # in multiplications


class Job(NamedTuple):
    """A network and what is observed in it, row by row."""

    network: Network
    values: Codes  # (variable, row); an explanation is written back into it
    likelihoods: Mapping[int, Floats]  # by variable, none above 1


def execute(
    programs: Sequence[Program], job: Job, outputs: int, *, wide: bool = False
) -> tuple[Floats, Floats]:
    """Return the programs' output, (cell, row), and the log of each row's total.

    An impossible row has a log of -inf, and its output means nothing.
    """
    rows = job.values.shape[1]
    memory.require(8.0 * outputs * rows, "the answer", ADVICE)
    out = np.empty((outputs, rows))
    logs = _logs(programs[0], job, out, wide)
    for program in programs[1:]:
        if logs.max() > -np.inf:
            _logs(program, job, out, wide)
    return out, logs


def _logs(program: Program, job: Job, out: Floats, wide: bool) -> Floats:
    rows = out.shape[1]
    totals = np.zeros((2, rows))
    totals[MASS] = 1.0
    _run(program, job, out, totals, wide)
    mass, logs = totals[MASS], totals[LOG]
    if mass[0] if rows == 1 else mass.all():
        return logs + np.log(mass)
    doubtful = mass == 0
    logs += np.log(mass, where=~doubtful, out=np.full(rows, -np.inf))
    if not wide and rows == 1:
        return _logs(program, job, out, wide=True)
    if not wide:
        again = np.ascontiguousarray(out[:, doubtful])
        values = np.ascontiguousarray(job.values[:, doubtful])
        logs[doubtful] = _logs(program, job._replace(values=values), again, wide=True)
        out[:, doubtful] = again
    return logs


def _run(program: Program, job: Job, out: Floats, totals: Floats, wide: bool) -> None:
    rows, lanes = out.shape[1], program.lanes
    passes = -(-rows // lanes)
    work = program.work + _STEP_OVERHEAD * len(program.steps)
    kernel = run.costing(passes * work * (3 if wide else 1))

    def call(space: Workspace, steps: Ints, part: tuple[int, int], shares: int, share: int) -> None:
        # Threads that share a step each need their own table of offsets.
        offsets = np.empty_like(space.offsets) if share else space.offsets
        arrays = space.cells, space.scales, offsets, job.values, out, totals
        kernel(steps, program.axes, *arrays, (part[0], part[1], lanes), (share, shares))

    count = 1 if passes * work < _BRIEF else threads.available()
    by_rows = passes >= count > 1 and memory.fits(2 * count * _bytes(program, wide))
    spaces = [_workspace(program, job, wide) for _ in range(count if by_rows else 1)]
    if passes * work < _BRIEF:
        call(spaces[0], program.steps, (0, rows), 1, 0)
    elif by_rows or (count == 1 and passes > 1):
        with progress.task("Evaluating", rows) as advance:
            for start, stop in _spans(0, rows, lanes * count * int(1 + _BETWEEN_REPORTS // work)):
                parts = _spans(start, stop, lanes * -((start - stop) // (lanes * count)))
                calls = [partial(call, s, program.steps, p, 1, 0) for s, p in zip(spaces, parts)]  # noqa: B905
                threads.share_out(lambda share: calls[share](), len(calls))  # noqa: B023
                advance(stop - start)
    else:
        with progress.task("Evaluating", passes * program.work) as advance:
            for part in _spans(0, rows, lanes):
                for steps, is_large, done in program.stretches:
                    shares = count if is_large else 1
                    threads.share_out(partial(call, spaces[0], steps, part, shares), shares)
                    advance(done)
                    if not totals[MASS, part[0] : part[1]].any():
                        break
    for space in spaces:
        workspace.release(space)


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
    structure = job.network.structure
    for variable, weights in job.likelihoods.items():
        space.write(structure.likelihoods + int(structure.starts[variable]), weights)
    return space
