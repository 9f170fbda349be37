"""A flat list of steps that knows its cost before anything is allocated."""

from functools import cached_property

import numpy as np

from pondera.base import memory, text
from pondera.base.arrays import Ints
from pondera.engine.codes import GATHER, OPERATION, SIZE, WORK, X, Y, Z

_OPERATIONS = ("contract", "maximise", "gather", "indicate", "total", "output", "trace")
# In multiplications:
_STEP_OVERHEAD = 60
_WORTH_THREADS = 1_500_000  # below this, waking a thread and moving cells to its cache cost more
_LONGEST_STRETCH = 2e8  # between chances to report progress or be interrupted


class Program:
    """Steps and their loops, laid out as in `codes`."""

    def __init__(self, steps: Ints, axes: Ints, cells: int, lanes: int, work: float) -> None:
        self.steps, self.axes = steps, axes
        self.cells = cells  # that it needs, with the network's tables
        self.lanes = lanes  # rows that one pass does
        self.work = work  # multiplications in one pass
        self.effort = work + _STEP_OVERHEAD * len(steps)

    @cached_property
    def stretches(self) -> list[tuple[Ints, bool, float]]:
        """The steps in runs: each with whether threads should share it, and its work."""
        work = self.steps[:, WORK]
        is_large = (work >= _WORTH_THREADS) & (self.steps[:, OPERATION] <= GATHER)
        is_overdue = np.diff(np.cumsum(work) // _LONGEST_STRETCH) > 0
        cuts = 1 + np.flatnonzero(is_large[:-1] | is_large[1:] | is_overdue)
        runs = zip(np.split(self.steps, cuts), np.split(is_large, cuts), strict=True)
        return [(steps, bool(large[0]), float(steps[:, WORK].sum())) for steps, large in runs]

    def __str__(self) -> str:
        rows = [["step", "z", "x", "y", "cells", "multiplications"]] + [
            [_OPERATIONS[step[OPERATION]], *(str(step[column]) for column in (Z, X, Y, SIZE, WORK))]
            for step in self.steps.tolist()
        ]
        summary = f"{self.work:,.0f} multiplications in {memory.in_units(8 * self.cells)}"
        return f"{text.columns(rows, '<>>>>>')}\n{summary}"
