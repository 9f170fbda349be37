"""Running a tape for many draws at once."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

import numpy as np

from pondera.base.arrays import Floats
from pondera.markov.tape import Slot, Value
from pondera.model.expressions import Use
from pondera.model.expressions.evaluation import applied, draws_of
from pondera.model.expressions.operations import OPERATIONS, Binding
from pondera.model.parameter import Draws

# Its source, its operands (an int is the place of an earlier line), its row of the output or -1,
# and the lines that nothing later needs.
_Line = tuple[Use | str, list[Any], int, list[int]]


class Listing:
    """What some slots need of a tape, in a form that can be sent to another process."""

    def __init__(self, wanted: Sequence[Slot]) -> None:
        needed, waiting = set(wanted), list(wanted)
        self._has_gaps = False
        for slot in waiting:
            for operand in slot.operands:
                if type(operand) is not Slot:
                    self._has_gaps |= operand != operand
                elif operand not in needed:
                    needed.add(operand)
                    waiting.append(operand)
        slots = sorted(needed, key=attrgetter("number"))
        places: dict[Value, int] = {slot: at for at, slot in enumerate(slots)}
        rows = {slot: row for row, slot in enumerate(wanted)}
        self.rows = len(wanted)
        self._lines: list[_Line] = [
            (slot.source, [*map(places.get, slot.operands, slot.operands)], rows.get(slot, -1), [])
            for slot in slots
        ]
        last_use = {o: spent for _, given, _, spent in self._lines for o in given if type(o) is int}
        for place, spent in last_use.items():
            spent.append(place)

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
