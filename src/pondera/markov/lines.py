"""The sums and products that one step alone needs, which the kernel works out as it goes.

Where cells depend on both age and time in state, these are nearly all of the arithmetic.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from math import inf
from operator import attrgetter
from typing import NamedTuple

from pondera.markov.tape import Slot, Value
from pondera.model.relations.table import RESIDUE

Cells = Sequence[tuple[Value, int]]  # each with its output

# In these, what is not finite stays so, and need not be looked for on the way.
_IN_KERNEL = {"+", "-", "*", "negative"}


class Needs(NamedTuple):
    own: list[Slot]  # for the kernel, each after its operands
    given: list[Slot]  # to the kernel


def needs_of(steps: Sequence[Cells]) -> dict[int, Needs]:
    """Return the slots that each step needs, by the `id` of its cells."""
    uses, met = Counter(map(id, steps)), set[Slot]()
    found = {}
    for key, cells in {id(cells): cells for cells in steps}.items():
        reached = {cell: None for cell, _ in cells if type(cell) is Slot}
        waiting, own, given = list(reached), list[Slot](), list[Slot]()
        for slot in waiting:
            if uses[key] > 1 or slot in met or slot.source not in _IN_KERNEL:
                given.append(slot)
                continue
            own.append(slot)
            for operand in slot.operands:
                if type(operand) is Slot and operand not in reached:
                    reached[operand] = None
                    waiting.append(operand)
        met.update(waiting)
        found[key] = Needs(sorted(own, key=attrgetter("number")), given)
    return found


def written(
    own: Sequence[Slot], registers: Mapping[Value, int], chances: Collection[Value]
) -> Iterator[float]:
    """Give the numbers of these slots' lines, as `Sweep` takes them."""
    for slot in own:
        least = -RESIDUE if slot in chances else -inf
        left, right = (0.0, *slot.operands)[-2:]  # a negative is a difference from 0
        x, y = registers.get(left), registers.get(right)
        if x is None:  # the tape puts a plain number first only in a difference
            yield from (y, y, -1.0, 0.0, left, least)  # type: ignore[misc]
        elif y is None:  # and last only in a sum, or a product that is not zero
            a, c = (right, 0.0) if slot.source == "*" else (1.0, right)
            yield from (x, x, a, 0.0, c, least)  # type: ignore[misc]
        else:
            yield from (x, y, slot.source != "*", 1.0 if slot.source == "+" else -1.0, 0.0, least)
