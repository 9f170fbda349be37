"""Running a tape for many draws at once."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from pondera.base.arrays import Floats
from pondera.markov.tape import Slot
from pondera.model.expressions import Use
from pondera.model.expressions.evaluation import applied, draws_of
from pondera.model.expressions.operations import OPERATIONS, Binding
from pondera.model.parameter import Draws


class _Line(NamedTuple):
    source: Use | str
    operands: tuple[int | float, ...]  # an int is the place of an earlier line
    row: int  # of the output, or -1
    spent: list[int]  # lines that nothing later needs


class Listing:
    """What some slots need of a tape, in a form that can be sent to another process."""

    def __init__(self, wanted: Sequence[Slot]) -> None:
        needed, waiting = set(wanted), list(wanted)
        for slot in waiting:
            fresh = {o for o in slot.operands if isinstance(o, Slot)} - needed
            needed |= fresh
            waiting += fresh
        slots = sorted(needed, key=lambda slot: slot.number)
        places = {slot: at for at, slot in enumerate(slots)}
        rows = {slot: row for row, slot in enumerate(wanted)}
        self.rows = len(wanted)
        self._lines = [
            _Line(
                slot.source,
                tuple([places[o] if isinstance(o, Slot) else o for o in slot.operands]),
                rows.get(slot, -1),
                [],
            )
            for slot in slots
        ]
        self._has_gaps = any(o != o for line in self._lines for o in line.operands)
        last_use = {o: line for line in self._lines for o in line.operands if type(o) is int}
        for place, line in last_use.items():
            line.spent.append(place)

    def __len__(self) -> int:
        return len(self._lines)

    def run(self, draws: Draws, out: Floats) -> None:
        """Fill `out` as (wanted slot, draw), with NaN wherever a step is not finite."""
        values: list[Any] = []
        # Looking for NaN costs more than the arithmetic, so it starts only once NumPy flags one.
        flags = ["a number that is missing"] * self._has_gaps
        with np.errstate(all="call", under="ignore", call=lambda flag, _: flags.append(flag)):
            for source, places, row, spent in self._lines:
                operands: list[Any] = [values[at] if type(at) is int else at for at in places]
                target, result = out[row] if row >= 0 else None, None
                if isinstance(source, Use):
                    result = draws_of(source, draws)
                elif not flags and source in _PLAIN:
                    result = _PLAIN[source](*operands, out=target)
                if result is None or (flags and isinstance(source, str)):
                    result = applied(OPERATIONS[str(source)], operands)
                if target is not None and result is not target:
                    target[:] = result
                values.append(result)
                for place in spent:
                    values[place] = None


# Functions from numbers to numbers that can write into a given array.
_PLAIN = {
    name: operation.compute
    for name, operation in OPERATIONS.items()
    if isinstance(operation.compute, np.ufunc)
    and operation.binding not in (Binding.NOT, Binding.COMPARISON)
}
