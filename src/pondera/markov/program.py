"""A traced Markov model, ready to run for any values of the parameters that vary."""

from array import array
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, pairwise
from operator import itemgetter
from typing import Any, NamedTuple, NoReturn

import numpy as np

from pondera.base.arrays import Codes, Floats
from pondera.base.errors import ImpossibleEvidence, PonderaError
from pondera.engine.sweep import TALLY, Sweep
from pondera.markov.faults import Check
from pondera.markov.lines import Cells, Needs, needs_of, written
from pondera.markov.listing import Listing
from pondera.markov.tape import Slot, Value
from pondera.model.parameter import Draws
from pondera.model.relations.table import EXACT, RESIDUE

_SMALLEST = 1e-250  # probability of the findings; below it, digits are lost
_SLOTS_IN_A_STAGE = 64
_MOVES_IN_A_STAGE = 4  # since each stage works out anew what its slots have in common
_IN_A_LINE = 6  # numbers


class Step(NamedTuple):
    """Terms that move the cohort on, or add it to the outputs. Steps share their lists of cells."""

    start: int
    stop: int
    rows: int  # that it leaves, or `TALLY`
    cells: Cells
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
        needs = needs_of([step.cells for step in steps])
        self._stages = []
        for a, b in pairwise([0, *_cuts(steps, needs), len(steps)]):
            own = checks[a and steps[a - 1].checks : steps[b - 1].checks]
            self._stages.append(_Stage(steps[a:b], terms, own, shape[1], needs))
        self._most_given = max(stage.listing.rows for stage in self._stages)
        carried = (stage.sweep.rows_left for stage in self._stages[:-1])
        # About how many numbers each draw holds in memory, and how many multiplications it takes.
        self.size = 2 * self._most_given + shape[0] * shape[1] + 8
        self.size += 2 * max(carried, default=0)
        self.work = sum(stage.sweep.work + 4 * len(stage.listing) for stage in self._stages)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_checks": []}

    def at_base(self) -> Floats:
        return self._swept(map(_Stage.at_base, self._stages), {}, 1)

    def run(self, draws: Draws, count: int) -> Floats:
        room = np.empty((self._most_given, count))

        def prepared(stage: _Stage) -> tuple[Sweep, Floats]:
            stage.listing.run(draws, drawn := room[: stage.listing.rows])
            return (stage.sweep, drawn) if stage.allows(drawn) else self._refuse(draws)

        return self._swept(map(prepared, self._stages), draws, count)

    def _swept(self, stages: Iterator[tuple[Sweep, Floats]], draws: Draws, count: int) -> Floats:
        out, weights = np.zeros((*self._shape, count)), np.ones((1, count))
        for done, (sweep, drawn) in enumerate(stages, 1):
            left = sweep.run(weights, drawn, out, is_last=done == len(self._stages))
            weights = self._refuse(draws) if left is None else left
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
        self,
        steps: Sequence[Step],
        terms: Codes,
        checks: Sequence[Check],
        scenarios: int,
        needs: Mapping[int, Needs],
    ) -> None:
        lists = {id(step.cells): step.cells for step in steps}
        columns = [check.cells for check in checks if check.instance.node.states]
        chances = {cell: None for column in columns for cell in column if type(cell) is Slot}
        own = {slot for key in lists for slot in needs[key].own}
        watched = {slot: None for slot in chances if slot not in own}
        totals = {check.total: None for check in checks if check.total}
        slots = list(watched | totals | {s: None for key in lists for s in needs[key].given})
        rows = dict(zip(slots, count()))
        self._chances, self._totals = len(watched), [rows[total] for total in totals]
        self._usual = np.array([total.base for total in totals]).reshape(-1, 1)
        self.listing = Listing(slots)
        first_given = max(len(needs[key].own) for key in lists)
        given: dict[Value, int] = dict(zip(slots, count(first_given)))
        places, lines = {}, array("d")
        values, outputs, varying = list[Value](), list[int](), list[int]()
        for key, cells in lists.items():
            needed, first_line = needs[key], len(lines) // _IN_A_LINE
            registers: dict[Value, int] = {slot: given[slot] for slot in needed.given}
            registers.update(zip(needed.own, count()))
            lines.extend(written(needed.own, registers, chances))
            places[key] = len(values), first_line, first_line + len(needed.own)
            values += map(itemgetter(0), cells)
            outputs += map(itemgetter(1), cells)
            varying += [registers.get(c, -1) for c, _ in cells] if registers else [-1] * len(cells)
        self._base = np.array([v.base if type(v) is Slot else v for v in values], np.float64)
        table = np.array([varying, outputs], np.int64).T * [1, scenarios]
        self.sweep = Sweep(
            np.array([(s.start, s.stop, s.rows, *places[id(s.cells)]) for s in steps], np.int64),
            np.array([step.scale for step in steps]),
            terms,
            np.where(table[:, 0] < 0, self._base, 1.0),
            np.ascontiguousarray(table),
            np.array(lines).reshape(-1, _IN_A_LINE),
        )

    def at_base(self) -> tuple[Sweep, Floats]:
        return self.sweep.at_constants(self._base), np.empty((0, 1))

    def allows(self, drawn: Floats) -> bool:
        """Say whether no probability is negative or missing, and each column has its sum."""
        if not drawn[: self._chances].min(initial=0) >= -RESIDUE:
            return False
        totals = drawn[self._totals]
        if totals.min(initial=1) >= 1 - EXACT and totals.max(initial=1) <= 1 + EXACT:
            return True
        return not (np.minimum(abs(totals - 1), abs(totals - self._usual)) > EXACT).any()


def _cuts(steps: Sequence[Step], needs: Mapping[int, Needs]) -> Iterator[int]:
    """Start a stage once most of the slots in the last one are needed no more."""
    given = [needs[id(step.cells)].given for step in steps]
    spans = {slot: at for at, slots in enumerate(given) for slot in slots}
    ending = np.bincount(list(spans.values()), minlength=len(steps)).tolist()
    held: set[Value] = set()
    spent = moves = 0
    for at, step in enumerate(steps[:-1] if len(spans) > _SLOTS_IN_A_STAGE else ()):
        held.update(given[at])
        spent += ending[at]
        moves += step.rows != TALLY
        may_end = step.rows != TALLY and moves >= _MOVES_IN_A_STAGE
        if may_end and spent >= max(_SLOTS_IN_A_STAGE, len(held) / 2):
            held, spent, moves = set(), 0, 0
            yield at + 1
