"""A traced Markov model, ready to run for any values of the parameters that vary."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple, NoReturn

import numpy as np

from pondera.base.arrays import Codes, Floats
from pondera.base.errors import ImpossibleEvidence, PonderaError
from pondera.engine.sweep import TALLY, Sweep
from pondera.markov.faults import Check
from pondera.markov.listing import Listing
from pondera.markov.tape import Slot, Value
from pondera.model.parameter import Draws
from pondera.model.relations.table import EXACT, RESIDUE

_SMALLEST = 1e-250  # probability of the findings; below it, digits are lost
_SLOTS_IN_A_STAGE = 64


class Step(NamedTuple):
    """Terms that move the cohort on, or add it to the outputs. Steps share their lists of cells."""

    start: int
    stop: int
    rows: int  # that it leaves, or `TALLY`
    cells: Sequence[tuple[Value, int]]  # each with its output
    scale: float
    checks: int  # how many there were by then


class Program:
    """Both ways of running it give (output, scenario, draw).

    It runs in stages that each work out their own cells, so memory does not grow with the horizon.
    A copy that is sent to another process leaves the checks behind: it can tell that a draw is
    impossible, but only the original can say where.
    """

    def __init__(
        self, steps: Sequence[Step], terms: Codes, checks: Sequence[Check], shape: tuple[int, int]
    ) -> None:
        self._checks, self._shape = list(checks), shape
        self._stages = [
            _Stage(
                steps[a:b], terms, checks[a and steps[a - 1].checks : steps[b - 1].checks], shape[1]
            )
            for a, b in pairwise([0, *_cuts(steps), len(steps)])
        ]
        carried = (stage.sweep.rows_left for stage in self._stages[:-1])
        # About how many numbers each draw holds in memory, and how many multiplications it takes.
        self.size = 2 * max(len(stage.base) for stage in self._stages) + shape[0] * shape[1] + 8
        self.size += 2 * max(carried, default=0)
        self.work = sum(stage.sweep.work + 4 * len(stage.listing) for stage in self._stages)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_checks": []}

    def at_base(self) -> Floats:
        return self._swept((stage.base for stage in self._stages), {}, 1)

    def run(self, draws: Draws, count: int) -> Floats:
        room = np.empty((max(len(stage.base) for stage in self._stages), count))

        def cells(stage: _Stage) -> Floats:
            stage.listing.run(draws, drawn := room[: len(stage.base)])
            return drawn if stage.allows(drawn) else self._refuse(draws)

        return self._swept(map(cells, self._stages), draws, count)

    def _swept(self, cells: Iterator[Floats], draws: Draws, count: int) -> Floats:
        out, weights = np.zeros((*self._shape, count)), np.ones((1, count))
        for stage, drawn in zip(self._stages, cells, strict=True):
            weights = stage.sweep.run(weights, drawn, out, is_last=stage is self._stages[-1])
        if not np.isfinite(out).all():
            self._refuse(draws)
        if out[0].max(axis=0).min() < _SMALLEST:
            raise ImpossibleEvidence(
                f"the findings have a probability of zero, or below {_SMALLEST:g}. Remove some."
            )
        return out

    def _refuse(self, draws: Draws) -> NoReturn:
        """Say what is wrong in the first draw."""
        slots = {c: None for check in self._checks for c in check.cells if isinstance(c, Slot)}
        if draws:
            values = np.empty((len(slots), 1))
            Listing(list(slots)).run({name: drawn[:1] for name, drawn in draws.items()}, values)
            found: dict[Any, Any] = dict(zip(slots, values[:, 0].tolist(), strict=True))
            for check in self._checks:
                if error := check.error(lambda value: found.get(value, value)):
                    raise error
        raise PonderaError("a total is beyond 1e308, or not a number. Use a larger unit.")


class _Stage:
    """Some steps, with the arithmetic of their cells and of the columns first met among them."""

    def __init__(
        self, steps: Sequence[Step], terms: Codes, checks: Sequence[Check], scenarios: int
    ) -> None:
        firsts: dict[int, int] = {}
        cells: list[tuple[Value, int]] = []
        for step in steps:
            if firsts.setdefault(id(step.cells), len(cells)) == len(cells):
                cells += step.cells
        columns = [check.cells for check in checks if check.instance.node.states]
        chances = {cell: None for column in columns for cell in column if type(cell) is Slot}
        totals = {check.total: None for check in checks if check.total}
        slots = list(chances | totals | {cell: None for cell, _ in cells if type(cell) is Slot})
        rows: dict[Value, int] = {slot: at for at, slot in enumerate(slots)}
        self._chances, self._totals = len(chances), [rows[total] for total in totals]
        self.base, self.listing = np.array([s.base for s in slots]).reshape(-1, 1), Listing(slots)
        self.sweep = Sweep(
            np.array([(s.start, s.stop, firsts[id(s.cells)], s.rows) for s in steps], np.int64),
            np.array([step.scale for step in steps]),
            terms,
            np.array([1.0 if type(cell) is Slot else cell for cell, _ in cells]),
            np.array([(rows.get(c, -1), at * scenarios) for c, at in cells], np.int64).reshape(
                -1, 2
            ),
        )

    def allows(self, drawn: Floats) -> bool:
        """Say whether no probability is negative or missing, and each column has its sum."""
        if not drawn[: self._chances].min(initial=0) >= -RESIDUE:
            return False
        totals, usual = drawn[self._totals], self.base[self._totals]
        return not (np.minimum(abs(totals - 1), abs(totals - usual)) > EXACT).any()


def _cuts(steps: Sequence[Step]) -> Iterator[int]:
    """Start a stage once most of the slots in the last one are needed no more."""
    lasts = {id(step.cells): (at, step.cells) for at, step in enumerate(steps)}
    spans: dict[Value, int] = {}
    for at, cells in sorted(lasts.values(), key=lambda pair: pair[0]):
        spans |= {cell: at for cell, _ in cells if type(cell) is Slot}
    ending = np.bincount(list(spans.values()), minlength=len(steps)).tolist()
    held: set[Value] = set()
    spent = 0
    for at, step in enumerate(steps[:-1] if len(spans) > _SLOTS_IN_A_STAGE else ()):
        held.update([cell for cell, _ in step.cells if type(cell) is Slot])
        spent += ending[at]
        if step.rows != TALLY and spent >= max(_SLOTS_IN_A_STAGE, len(held) / 2):
            held, spent = set(), 0
            yield at + 1
