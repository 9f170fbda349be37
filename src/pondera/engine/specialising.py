"""Following programs cell by cell on one network's numbers, with the observed values left open.

Each cell is a known weight times a *wire*, which is a number that depends on the observed values.
Wire 0 is the number 1. So zeros drop out, work that no finding touches is done once, and a sum
that repeated values make twice gets one wire. What is left is an arithmetic circuit (Darwiche,
2003, Journal of the ACM 50:280-305).
"""

from typing import NamedTuple

import numpy as np

from pondera.base.arrays import Codes, Floats, Ints
from pondera.engine.codes import (
    CLEARS,
    END,
    FIXED,
    GATHER,
    GUARD,
    INNER,
    LENGTH,
    OPERATION,
    OUTPUT,
    SIZE,
    TOTAL,
    VARIABLE,
    X,
    Y,
    Z,
)
from pondera.engine.jit import Kernel, helper

# Columns of `wires`. A wire's terms run from the STOP of the one before it to its own.
STOP = 0
DEPTH = 1  # 0 for an input, which is a cell of a table at the observed values
SLICING, ORIGIN = 2, 3  # of an input: its gather, and its address when all those values are 0
_PLACE = 4  # the latest term whose first factor it is
WIRE_COLUMNS = 5
# Places in `counts`.
WIRES, TERMS, RESULTS, GATHERS = range(4)
# In place of an address in `results`: a total whose log counts, and one that is only checked.
COUNTED, CHECKED = -1, -2
_HEAVY = 1e6  # a larger weight goes into its wire, which might otherwise underflow beside it


class Sketch(NamedTuple):
    """A circuit in the making. The arrays have room for all that it may come to hold."""

    wires: Codes
    weights: Floats  # by term
    factors: Codes  # by term, its two wires
    results: Codes  # an address in the output, a wire, and the wire that divides it
    slots: Codes  # a hash set of the wires, with a power of two places and never half full
    counts: Ints


@Kernel
def specialise(
    steps: Ints, axes: Ints, sizes: Ints, cells: Floats, carried: Codes, spans: Ints, sketch: Sketch
) -> bool:
    """Add a program of one lane to the sketch. False if it does not fit.

    `cells` holds the tables and has room for the program. `carried`, as long and all 0, is each
    cell's wire. `spans` is scratch, (2, the most cells in a tensor or terms in a sum, 3).
    """
    for step in range(len(steps)):
        operation = steps[step, OPERATION]
        if operation == TOTAL or operation == OUTPUT:  # noqa: SIM109
            fits = _report(steps, step, cells, carried, sketch)
        elif operation == GATHER:
            fits = _gather(steps, step, axes, sizes, cells, carried, spans, sketch)
        else:
            fits = _contract(steps, step, axes, cells, carried, spans, sketch)
        if not fits:
            return False
    return True


@helper
def _contract(
    steps: Ints, step: int, axes: Ints, cells: Floats, carried: Codes, spans: Ints, sketch: Sketch
) -> bool:
    kept, summed = _list_spans(steps, step, axes, spans)
    guard = steps[step, GUARD]
    for cell in range(kept):
        z = steps[step, Z] + spans[0, cell, 0]
        x, y = steps[step, X] + spans[0, cell, 1], steps[step, Y] + spans[0, cell, 2]
        if guard and cells[guard + spans[0, cell, 0]] == 0:
            cells[z], carried[z] = 0.0, 0
            continue
        if not _has_room(sketch, summed + 1):
            return False
        first = stop = sketch.counts[TERMS]
        if not steps[step, CLEARS] and cells[z]:
            stop = _add_term(sketch, first, stop, cells[z], carried[z], 0)
        for term in range(summed):
            i, j = x + spans[1, term, 1], y + spans[1, term, 2]
            weight = cells[i] * cells[j]
            if weight:
                stop = _add_term(sketch, first, stop, weight, carried[i], carried[j])
        if stop == first:
            cells[z], carried[z] = 0.0, 0
        elif stop > first + 1 or (abs(sketch.weights[first]) > _HEAVY and sketch.factors[first, 0]):
            cells[z], carried[z] = 1.0, _wire(sketch, stop)
        else:  # the weight stays outside, so that multiples of one product share it
            cells[z], sketch.weights[first] = sketch.weights[first], 1.0
            is_product = sketch.factors[first, 1] != 0
            carried[z] = _wire(sketch, stop) if is_product else sketch.factors[first, 0]
    return True


@helper
def _gather(
    steps: Ints,
    step: int,
    axes: Ints,
    sizes: Ints,
    cells: Floats,
    carried: Codes,
    spans: Ints,
    sketch: Sketch,
) -> bool:
    """Make an input of each cell that the observed values can change. Equal ones share it."""
    kept, cases = _list_spans(steps, step, axes, spans)
    for axis in range(steps[step, FIXED], steps[step, END]):
        cases = _lengthen(spans, 1, cases, sizes[axes[axis, LENGTH]], axes, axis)
    gather = sketch.counts[GATHERS]
    sketch.counts[GATHERS] += 1
    for cell in range(kept):
        if not _has_room(sketch, cases):
            return False
        z, x = steps[step, Z] + spans[0, cell, 0], steps[step, X] + spans[0, cell, 1]
        first, varies = sketch.counts[TERMS], False
        for case in range(cases):  # terms that only tell one input from another
            sketch.weights[first + case] = cells[x + spans[1, case, 1]]
            sketch.factors[first + case, 0], sketch.factors[first + case, 1] = -1 - gather, 0
            varies = varies or sketch.weights[first + case] != cells[x]
        cells[z], carried[z] = cells[x], 0
        if varies:
            wire = _wire(sketch, first + cases)
            sketch.wires[wire, SLICING], sketch.wires[wire, ORIGIN] = gather, x
            cells[z], carried[z] = 1.0, wire
    return True


@helper
def _report(steps: Ints, step: int, cells: Floats, carried: Codes, sketch: Sketch) -> bool:
    size, is_total = steps[step, SIZE], steps[step, OPERATION] == TOTAL
    if not _has_room(sketch, 2 * size + 1):
        return False
    total = _sum(sketch, cells, carried, steps[step, X if is_total else Y], size)
    for i in range(1 if is_total else size):
        row = sketch.counts[RESULTS]
        sketch.counts[RESULTS] += 1
        sketch.results[row, 1] = sketch.results[row, 2] = total
        if is_total:
            sketch.results[row, 0] = COUNTED if steps[step, VARIABLE] else CHECKED
        else:
            sketch.results[row, 0] = steps[step, VARIABLE] + i
            sketch.results[row, 1] = _sum(sketch, cells, carried, steps[step, X] + i, 1)
    return True


@helper
def _sum(sketch: Sketch, cells: Floats, carried: Codes, start: int, size: int) -> int:
    if size == 1 and cells[start] == 1:
        return int(carried[start])
    first = stop = sketch.counts[TERMS]
    for i in range(start, start + size):
        stop = _add_term(sketch, first, stop, cells[i], carried[i], 0)
    return _wire(sketch, stop)


@helper
def _list_spans(steps: Ints, step: int, axes: Ints, spans: Ints) -> tuple[int, int]:
    """List the offsets in z, x and y of z's cells, and of the terms of each. Return how many."""
    kept = summed = 1
    for column in range(3):
        spans[0, 0, column] = spans[1, 0, column] = 0
    for axis in range(steps[step, INNER], steps[step, FIXED]):
        if axes[axis, Z]:
            kept = _lengthen(spans, 0, kept, axes[axis, LENGTH], axes, axis)
        else:
            summed = _lengthen(spans, 1, summed, axes[axis, LENGTH], axes, axis)
    return kept, summed


@helper
def _lengthen(spans: Ints, side: int, done: int, length: int, axes: Ints, axis: int) -> int:
    for i in range(done * (length - 1)):
        for column in range(3):
            spans[side, done + i, column] = spans[side, i, column] + axes[axis, Z + column]
    return done * length


@helper
def _has_room(sketch: Sketch, terms: int) -> bool:
    """Every wire has a term, so there is room for as many wires."""
    return bool(sketch.counts[TERMS] + terms <= len(sketch.weights))


@helper
def _add_term(sketch: Sketch, first: int, stop: int, weight: float, one: int, other: int) -> int:
    """Add to the sum in the terms from `first` to `stop`, and return where it then stops."""
    high, low = max(one, other), min(one, other)
    like = sketch.wires[high, _PLACE]
    if first <= like < stop and sketch.factors[like, 0] == high and sketch.factors[like, 1] == low:
        sketch.weights[like] += weight
        return stop
    sketch.weights[stop], sketch.factors[stop, 0], sketch.factors[stop, 1] = weight, high, low
    sketch.wires[high, _PLACE] = stop
    return stop + 1


@helper
def _wire(sketch: Sketch, stop: int) -> int:
    """Return the wire for the terms up to `stop` that no wire has yet: a like one, or a new one."""
    first, mask = sketch.counts[TERMS], len(sketch.slots) - 1
    slot = depth = 0
    for term in range(first, stop):
        one, other = int(sketch.factors[term, 0]), int(sketch.factors[term, 1])
        digits = int(min(abs(sketch.weights[term]), 1e6) * 1099511627689.0)
        slot = (slot * 1000003 + one * 2654435761 + other * 40503 + digits) & 0x3FFFFFFFFF
        if one >= 0:
            depth = max(depth, 1 + sketch.wires[one, DEPTH], 1 + sketch.wires[other, DEPTH])
    slot = (slot ^ slot >> 17) & mask
    while sketch.slots[slot]:
        if _is_same(sketch, sketch.slots[slot], first, stop):
            return int(sketch.slots[slot])
        slot = (slot + 1) & mask
    wire = int(sketch.counts[WIRES])
    sketch.slots[slot], sketch.wires[wire, STOP], sketch.wires[wire, DEPTH] = wire, stop, depth
    sketch.counts[WIRES], sketch.counts[TERMS] = wire + 1, stop
    return wire


@helper
def _is_same(sketch: Sketch, wire: int, first: int, stop: int) -> bool:
    shift = sketch.wires[wire - 1, STOP] - first
    if sketch.wires[wire, STOP] != stop + shift:
        return False
    for term in range(first, stop):
        if (
            sketch.weights[term] != sketch.weights[term + shift]
            or sketch.factors[term, 0] != sketch.factors[term + shift, 0]
            or sketch.factors[term, 1] != sketch.factors[term + shift, 1]
        ):
            return False
    return True


@Kernel
def live_wires(sketch: Sketch) -> Codes:
    """Return 1 for each wire that a result depends on, and 0 for the others."""
    live = np.zeros(sketch.counts[WIRES], np.int32)
    for row in range(sketch.counts[RESULTS]):
        live[sketch.results[row, 1]] = live[sketch.results[row, 2]] = 1
    for wire in range(len(live) - 1, 0, -1):
        if live[wire] and sketch.wires[wire, DEPTH]:
            for term in range(sketch.wires[wire - 1, STOP], sketch.wires[wire, STOP]):
                live[sketch.factors[term, 0]] = live[sketch.factors[term, 1]] = 1
    return live
