"""Programs as one flat list of sums, for one network's numbers and any observed values."""

from collections.abc import Sequence
from math import inf, log

import numpy as np
from numpy import uint64 as at

from pondera.base import memory
from pondera.base.arrays import Codes, Floats, Ints
from pondera.engine import specialising
from pondera.engine.codes import END, FIXED, GATHER, LENGTH, OPERATION, OUTPUT, SIZE, TOTAL, WORK, X
from pondera.engine.jit import Kernel, summing_helper
from pondera.engine.kernels import TRUSTED
from pondera.engine.network import Network
from pondera.engine.program import Program
from pondera.engine.specialising import COUNTED, DEPTH, ORIGIN, SLICING, STOP, Sketch

# `code` starts with where each of its parts ends. They are rows of:
_SHIFTS = 0  # a gather, an observed variable, and its stride in the table
_INPUTS = 1  # a gather, and an address in the tables
_GROUPS = 2  # how many wires, and how many terms each of them has
_FACTORS = 3  # a term's two wires
_RESULTS = 4  # as in a sketch
_GATHERS, _WIRES = 5, 6  # and then it holds how many there are of these
_HEADER = 7
_BYTES_A_TERM = 160  # at most, while a circuit is made


class Circuit:
    """What is left of some programs once a network's numbers are known. See `specialising`."""

    __slots__ = ("code", "effort", "weights")

    def __init__(self, programs: Sequence[Program], sketch: Sketch) -> None:
        live = specialising.live_wires.costing(sketch.counts[specialising.TERMS])(sketch)
        wires = sketch.wires[: len(live)]
        used = 1 + np.flatnonzero(live[1:])
        lengths = (wires[used, STOP] - wires[used - 1, STOP]) * (wires[used, DEPTH] > 0)
        # Sums of one length come together, so that the processor foresees where each one ends.
        keys = wires[used, DEPTH].astype(np.int64) << 32 | lengths
        order = keys.argsort(kind="stable")
        used, lengths, keys = used[order], lengths[order], keys[order]
        numbers = np.zeros(len(live), np.int32)
        numbers[used] = np.arange(1, len(used) + 1)
        inputs = np.count_nonzero(keys == 0)
        groups, members = np.unique(keys[inputs:], return_counts=True)
        terms = np.repeat(wires[used, STOP] - lengths.cumsum(), lengths) + np.arange(lengths.sum())
        results = sketch.results[: sketch.counts[specialising.RESULTS]]
        parts = [
            np.array(_shifts(programs)),
            wires[used[:inputs]][:, [SLICING, ORIGIN]],
            np.column_stack([members, groups & 0xFFFFFFFF]),
            numbers[sketch.factors[terms]],
            np.column_stack([results[:, 0], numbers[results[:, 1:]]]),
        ]
        ends = _HEADER + np.cumsum([part.size for part in parts])
        header = [*ends, sketch.counts[specialising.GATHERS], len(used) + 1]
        self.code = np.concatenate([header, *parts], axis=None, dtype=np.int32, casting="unsafe")
        self.weights = sketch.weights[terms]
        self.effort = len(terms) + len(used) + len(results)


def circuit_of(programs: Sequence[Program], network: Network, most_terms: int) -> Circuit | None:
    """Return the circuit of programs that only sum and multiply, unless it is too large."""
    steps = np.concatenate([program.steps for program in programs])
    results = steps[np.isin(steps[:, OPERATION], (TOTAL, OUTPUT)), SIZE].sum()
    size, tables = max(program.cells for program in programs), len(network.cells)
    longest = np.maximum(steps[:, SIZE], steps[:, WORK] // steps[:, SIZE]).max(initial=tables)
    if not memory.fits(12.0 * size + 48.0 * longest + _BYTES_A_TERM * most_terms):
        return None  # the programs have answered so far, and can go on
    sketch = Sketch(
        wires=np.zeros((most_terms + 1, specialising.WIRE_COLUMNS), np.int32),
        weights=np.empty(most_terms),
        factors=np.empty((most_terms, 2), np.int32),
        results=np.empty((results, 3), np.int32),
        slots=np.zeros(2 << most_terms.bit_length(), np.int32),
        counts=np.array([1, 0, 0, 0]),
    )
    cells, carried = np.empty(size), np.zeros(size, np.int32)
    cells[:tables] = network.cells
    spans, sizes = np.empty((2, longest, 3), np.int64), network.structure.sizes
    for program in programs:
        first, follow = (
            sketch.counts[specialising.RESULTS],
            specialising.specialise.costing(5 * program.work),
        )
        if not follow(program.steps, program.axes, sizes, cells, carried, spans, sketch):
            return None
        if program is not programs[0]:  # whose totals are the evidence's
            places = sketch.results[first : sketch.counts[specialising.RESULTS], 0]
            places[places == COUNTED] = specialising.CHECKED
    return Circuit(programs, sketch)


def _shifts(programs: Sequence[Program]) -> list[tuple[int, int, int]]:
    gathers = [
        program.axes[first:last].tolist()
        for program in programs
        for first, last in program.steps[program.steps[:, OPERATION] == GATHER][:, [FIXED, END]]
    ]
    return [(gather, axis[LENGTH], axis[X]) for gather, axes in enumerate(gathers) for axis in axes]


@Kernel
def evaluate(code: Codes, weights: Floats, tables: Floats, values: Codes, out: Floats) -> float:
    """Fill in `out`, and return the log of the total: -inf if it is zero or cannot be trusted.

    `tables` are the cells of the circuit's network, and `values` is by variable.
    """
    wires, shifts = np.empty(code[_WIRES]), np.zeros(code[_GATHERS], np.int64)
    _read(code, tables, values, shifts, wires)
    _add_up(code, weights, wires)
    log_total = 0.0
    for row in range(code[_FACTORS], code[_RESULTS], 3):
        place, total = code[at(row)], wires[at(code[at(row + 2)])]
        if place >= 0:
            out[at(place)] = wires[at(code[at(row + 1)])] / total if total else 0.0
        elif total < TRUSTED:
            return -inf
        elif place == COUNTED:
            log_total += log(total)
    return log_total


@summing_helper
def _read(code: Codes, tables: Floats, values: Codes, shifts: Ints, wires: Floats) -> None:
    for row in range(_HEADER, code[_SHIFTS], 3):
        shifts[code[row]] += values[code[row + 1]] * code[row + 2]
    wires[0], wire = 1.0, 1
    for row in range(code[_SHIFTS], code[_INPUTS], 2):
        wires[at(wire)] = tables[at(shifts[at(code[at(row)])] + code[at(row + 1)])]
        wire += 1


@summing_helper
def _add_up(code: Codes, weights: Floats, wires: Floats) -> None:
    wire, term, factor = 1 + (code[_INPUTS] - code[_SHIFTS]) // 2, 0, int(code[_GROUPS])
    for row in range(code[_INPUTS], code[_GROUPS], 2):
        length = code[row + 1]
        for _ in range(code[row]):
            total = 0.0
            for _ in range(length):
                one, other = wires[at(code[at(factor)])], wires[at(code[at(factor + 1)])]
                total += weights[at(term)] * one * other
                term, factor = term + 1, factor + 2
            wires[at(wire)] = total
            wire += 1
