"""A flat list of steps that knows its cost before anything is allocated."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pondera.base import memory, text
from pondera.base.arrays import Ints
from pondera.engine.codes import OPERATION, SIZE, WORK, X, Y, Z

_OPERATIONS = ("contract", "maximise", "gather", "indicate", "total", "output", "trace")
_WORTH_THREADS = 400_000  # multiplications in one step; waking a thread takes about 50 µs


@dataclass(frozen=True)
class Program:
    """Steps and their loops, laid out as in `codes`."""

    steps: Ints
    axes: Ints
    cells: int  # that it needs, with the network's tables
    lanes: int  # rows that one pass does

    @cached_property
    def work(self) -> float:
        """Multiplications in one pass."""
        return float(np.add.reduce(self.steps[:, WORK], dtype=np.float64))

    @cached_property
    def stretches(self) -> list[tuple[Ints, bool, float]]:
        """The steps in runs: each with whether threads should share it, and its work."""
        is_large = (self.steps[:, WORK] >= _WORTH_THREADS) & (self.steps[:, OPERATION] <= 2)
        cuts = sorted({cut for step in np.flatnonzero(is_large) for cut in (step, step + 1)})
        return [
            (steps, bool(large[0]), float(steps[:, WORK].sum()))
            for steps, large in zip(
                np.split(self.steps, cuts), np.split(is_large, cuts), strict=True
            )
            if len(steps)
        ]

    def __str__(self) -> str:
        rows = [["step", "z", "x", "y", "cells", "multiplications"]] + [
            [_OPERATIONS[step[OPERATION]], *(str(step[column]) for column in (Z, X, Y, SIZE, WORK))]
            for step in self.steps.tolist()
        ]
        summary = f"{self.work:,.0f} multiplications in {memory.in_units(8 * self.cells)}"
        return f"{text.columns(rows, '<>>>>>')}\n{summary}"
