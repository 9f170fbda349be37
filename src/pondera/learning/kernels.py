"""Counting cases, and reducing the counts to a score or a test statistic.

A table of some `members` against a `candidate` is laid out as (state of the candidate, state of
the last member, configuration of the others), so that its margins are sums of long rows. A small
table is counted 64 cases at a time, from a row of bits for each state. A large one, or one with
weights, goes case by case. The last variable is a constant, so that counting against it gives the
members' own table.

A log-likelihood and G are differences of sums of n log n, each over the table of one set of
variables. A search meets a set in many families, and so these sums are remembered by set.
"""

from math import lgamma, log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Floats, Ints
from pondera.data.dataset import Cells
from pondera.engine.jit import Kernel, helper, summing_helper

Words = NDArray[np.uint64]
Key = tuple[Any, Any]  # of a set of variables: where its sum is kept, and what marks it
Tallies = NDArray[Any]  # int32 if all cases weigh the same, and otherwise float64

BLOCK = 160  # words that are counted together; a row of bits is a multiple of it
MOST_MASKS = 256  # configurations times states, beyond which counting case by case is quicker
LIKELIHOOD, EQUIVALENT, DIRICHLET, G, CHI_SQUARE = range(5)

_FEW_CELLS, _FEW_CANDIDATES = 32, 4  # with which empty configurations are not worth finding
_STRETCH = 1024  # cases whose cells are worked out together
_DIGITS = 1e6  # of a gain, so that equal gains tie, and the names then decide


class Counts(NamedTuple):
    """What all threads share. Variables are numbered by `rows`, and then comes the constant."""

    codes: Cells
    rows: Ints  # of `codes`, for each variable but the constant
    weights: Floats  # empty if every case weighs `scale`
    scale: float
    sizes: Ints
    counted: Ints  # states to count. If none is missing, the last state has what is left.
    starts: Ints  # each variable's first row of `bits`, or -1 if it has none
    bits: Words  # (state, word). The last row has a bit for each case.
    entropies: Floats  # n log n in whole quanta, for each number of cases; empty with weights
    quantum: float  # so coarse that no sum of those is rounded, in whatever order it is taken
    gammas: Floats  # log gamma(n / 2), for small whole n
    keys: Ints  # (variable, 2), random. A set's are the exclusive or of its members'.
    known: Ints  # (a power of 2 or none, 2): by one key, a set's sum and its other key


class Room(NamedTuple):
    """What one thread writes."""

    tables: Tallies  # holds at least the largest one table that is asked for
    margins: Tallies  # three times as many
    ratios: Floats  # twice as many
    slots: Ints  # as many: where each configuration is in a table that leaves out the empty ones
    turns: Ints  # (candidate, 3): its place in the output, its variable, and its place in `tables`
    masks: Words  # (mask, BLOCK)
    cells: Ints  # the configuration of each mask
    sizes: Ints  # as many: its number of cases
    found: NDArray[np.int32]  # each case's slot or -1, and then `_STRETCH` more


def room_for(counts: Counts, cells: int) -> Room:
    masks = 2 * (MOST_MASKS + 1)  # two sets, each with a spare for a mask that turns out empty
    kind = np.float64 if len(counts.weights) else np.int32
    return Room(
        np.empty(cells, kind),
        np.empty(3 * cells, kind),
        np.empty(2 * cells),
        np.empty(cells, np.int64),
        np.empty((len(counts.sizes), 3), np.int64),
        np.empty((masks, BLOCK), np.uint64),
        np.empty(masks, np.int64),
        np.empty(masks, np.int64),
        np.empty(counts.codes.shape[1] + _STRETCH, np.int32),
    )


@helper
def _ones(word: Any) -> Any:
    """Count a word's bits, in the idiom that the compiler turns into one instruction."""
    word = word - ((word >> np.uint64(1)) & np.uint64(0x5555555555555555))
    pairs = np.uint64(0x3333333333333333)
    word = (word & pairs) + ((word >> np.uint64(2)) & pairs)
    word = (word + (word >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return (word * np.uint64(0x0101010101010101)) >> np.uint64(56)


@helper
def _shared(mask: Words, bits: Words) -> Any:
    total = np.uint64(0)
    for word in range(BLOCK):
        total += _ones(mask[word] & bits[word])
    return np.int64(total)


@helper
def _intersect(mask: Words, bits: Words, out: Words) -> Any:
    total = np.uint64(0)
    for word in range(BLOCK):
        both = mask[word] & bits[word]
        out[word] = both
        total += _ones(both)
    return np.int64(total)


@helper
def _split(counts: Counts, room: Room, members: Ints, block: int) -> tuple[int, int]:
    """Make a mask for each configuration that occurs in a block, and return their range."""
    bits, masks = counts.bits, room.masks
    first, end = 0, 1
    every = bits[len(bits) - 1, block : block + BLOCK]
    for word in range(BLOCK):
        masks[0, word] = every[word]
    room.cells[0], room.sizes[0] = 0, _shared(every, every)
    for member in members[::-1]:
        fresh = start = MOST_MASKS + 1 if first == 0 else 0
        for old in range(first, end):
            for state in range(counts.sizes[member]):
                own = bits[counts.starts[member] + state, block : block + BLOCK]
                size = _intersect(masks[old], own, masks[fresh])
                if size > 0:
                    room.cells[fresh] = room.cells[old] * counts.sizes[member] + state
                    room.sizes[fresh] = size
                    fresh += 1
        first, end = start, fresh
    return first, end


@helper
def _count_bits(counts: Counts, room: Room, members: Ints, turns: Ints, slots: int) -> None:
    bits, tables, masks = counts.bits, room.tables, room.masks
    for block in range(0, bits.shape[1], BLOCK):
        first, end = _split(counts, room, members, block)
        for turn in range(len(turns)):
            variable = turns[turn, 1]
            size, counted = counts.sizes[variable], counts.counted[variable]
            start = counts.starts[variable]
            for mask in range(first, end):
                place = turns[turn, 2] + room.slots[room.cells[mask]]
                left = room.sizes[mask]
                for state in range(counted):
                    found = _shared(masks[mask], bits[start + state, block : block + BLOCK])
                    tables[place + state * slots] += found
                    left -= found
                if counted < size:
                    tables[place + counted * slots] += left


@helper
def _locate(counts: Counts, room: Room, members: Ints) -> None:
    """Find each case's configuration, or -1 if it has a blank."""
    found = room.found[:-_STRETCH]
    for case in range(len(found)):
        found[case] = 0
    for member in members[::-1]:
        own, size = counts.codes[counts.rows[member]], np.int32(counts.sizes[member])
        for case in range(len(found)):
            so_far = found[case]
            found[case] = so_far * size + own[case] if (so_far | own[case]) >= 0 else -1


@helper
def _count_cases(counts: Counts, room: Room, variable: int, slots: int, is_whole: bool) -> None:
    """Start `tables` with a variable's table against the slots found, of which some may be -1."""
    size, is_constant = counts.sizes[variable], variable == len(counts.rows)
    table, found = room.tables[: slots * size], room.found[:-_STRETCH]
    own, stride = counts.codes[0 if is_constant else counts.rows[variable]], np.int32(slots)
    _clear(table)
    if not is_whole or counts.counted[variable] == size:
        for case in range(len(found)):
            state = 0 if is_constant else int(own[case])
            if found[case] >= 0 and state >= 0:
                weight = counts.weights[case] if len(counts.weights) else 1
                table[np.uint64(state * slots + found[case])] += weight
        return
    stride *= np.int32(not is_constant)
    for start in range(0, len(found), _STRETCH):
        some, states = found[start : start + _STRETCH], own[start : start + _STRETCH]
        cells = room.found[len(found) : len(found) + len(some)]
        for case in range(len(cells)):  # apart from the counting, so that it vectorises
            cells[case] = states[case] * stride + some[case]
        weights = counts.weights[start : start + _STRETCH]
        for case in range(len(weights)):
            table[np.uint32(cells[case])] += weights[case]
        for case in range(len(weights), len(cells)):  # all of them, if there are no weights
            table[np.uint32(cells[case])] += 1


@helper
def _clear(table: Tallies) -> None:
    for cell in range(len(table)):
        table[cell] = 0


@helper
def _add_rows(table: Tallies, part: int, out: Tallies, width: int) -> None:
    """Sum the rows of each `part` of a table, which are of this `width`, into a row of `out`."""
    for turn in range(len(table) // part):
        first, row = turn * part, turn * width
        for at in range(width):
            out[np.uint64(row + at)] = table[np.uint64(first + at)]
        start = first + width
        while start < first + part:  # a range with a step would cost a division
            for at in range(width):
                out[np.uint64(row + at)] += table[np.uint64(start + at)]
            start += width


@helper
def _compact(room: Room, table: Tallies, own: int) -> tuple[int, int]:
    """Give slots only where the members but the last occur, from the table of them all.

    Return the number of those configurations, and that of the cells that are not empty.
    """
    given = len(table) // own
    totals, width, filled = room.margins, 0, 0
    _add_rows(table, len(table), totals, given)
    for at in range(given):
        room.slots[at] = width
        width += int(totals[at] > 0)
    for state in range(1, own):
        for at in range(given):
            room.slots[np.uint64(state * given + at)] = state * width + room.slots[at]
    for cell in range(len(table)):
        filled += int(table[cell] > 0)
    return max(width, 1), filled


@summing_helper
def _entropy(entropies: Floats, table: Tallies) -> float:
    """Return the sum of n log n."""
    total = 0.0
    if len(entropies):
        for cell in range(len(table)):
            total += entropies[np.uint32(table[cell])]
        return total
    for count in table:
        if count > 0:
            total += count * log(count)
    return total


@helper
def _log_gamma(gammas: Floats, value: float) -> float:
    twice = int(2 * value)
    if twice == 2 * value and twice < len(gammas):
        return gammas[twice]  # type: ignore[no-any-return]
    return lgamma(value)


@helper
def _log_rising(counts: Counts, table: Tallies, prior: float) -> float:
    """Return the sum of log gamma(n + prior) - log gamma(prior)."""
    total, of_empty = 0.0, _log_gamma(counts.gammas, prior)
    for count in table:
        if count > 0:
            total += _log_gamma(counts.gammas, count * counts.scale + prior) - of_empty
    return total


@summing_helper
def _pearson(
    table: Tallies, downs: Tallies, across: Tallies, totals: Tallies, ratios: Floats
) -> float:
    """Return chi-square, as the sum of observed squared over expected, less the cases."""
    width, total = len(totals), 0.0
    shares, inverses = ratios[: len(across)], ratios[len(across) :]
    for start in range(0, len(across), width):
        for at in range(width):
            count = across[np.uint64(start + at)]
            shares[np.uint64(start + at)] = totals[at] / count if count > 0 else 0.0
    for at in range(len(downs)):
        inverses[at] = 1 / downs[at] if downs[at] > 0 else 0.0
    for state in range(len(downs) // width):
        cells, own = table[state * len(across) :], inverses[state * width :]
        for start in range(0, len(across), width):
            for at in range(width):
                count = float(cells[np.uint64(start + at)])
                total += count * count * shares[np.uint64(start + at)] * own[at]
    for at in range(width):
        total -= totals[at]
    return total


@helper
def _joined(key: Key, keys: Ints, variable: int) -> Key:
    return key[0] ^ keys[variable, 0], key[1] ^ keys[variable, 1]


@helper
def _recalled(known: Ints, key: Key) -> float:
    """Return a set's sum of n log n in quanta, or NaN if it is not known."""
    place = np.uint64(key[0] & (len(known) - 1))
    quanta = known[place, 0]
    # The key is stored mixed with the sum, so that what another thread has half written is unknown.
    return float(quanta) if known[place, 1] ^ quanta == key[1] else np.nan


@helper
def _remembered(known: Ints, key: Key, quanta: float) -> float:
    if len(known):
        place = np.uint64(key[0] & (len(known) - 1))
        known[place, 0], known[place, 1] = int(quanta), key[1] ^ int(quanta)
    return quanta


@helper
def _set_keys(keys: Ints, members: Ints) -> tuple[Key, Key]:
    """Return the key of the members, and that of all but the last."""
    given = np.int64(0), np.int64(-1)  # or a place that was never written would pass for this one
    for member in members[:-1]:
        given = _joined(given, keys, member)
    return _joined(given, keys, members[-1]), given


@helper
def _recall(counts: Counts, members: Ints, candidates: Ints, kind: int, out: Floats) -> int:
    """Write the statistics that need no counting. Return how many do, which get NaN."""
    keys, known, unknown = counts.keys, counts.known, 0
    if not len(known) or kind not in (LIKELIHOOD, G):
        for at in range(len(candidates)):
            out[at] = np.nan
        return len(candidates)
    whole, given = _set_keys(keys, members)
    without = _recalled(known, whole) - _recalled(known, given)
    for at in range(len(candidates)):
        quanta = _recalled(known, _joined(whole, keys, candidates[at]))
        quanta -= _recalled(known, _joined(given, keys, candidates[at]))
        out[at] = counts.quantum * (2 * (quanta - without) if kind == G else quanta)
        unknown += int(np.isnan(out[at]))
    return unknown


@helper
def _reduce(
    counts: Counts,
    room: Room,
    members: Ints,
    turns: Ints,
    slots: int,
    kind: int,
    prior: float,
    out: Floats,
) -> None:
    """Write a score of the last member given the rest and each candidate, or a test of the two.

    `prior` is that of a cell, or for `EQUIVALENT` that of a cell of the members' own table.
    """
    keys, known, entropies, margins = counts.keys, counts.known, counts.entropies, room.margins
    whole, given = _set_keys(keys, members)
    own = counts.sizes[members[-1]]
    width = slots // own
    for turn in range(len(turns)):
        at, variable, start = turns[turn, 0], turns[turn, 1], turns[turn, 2]
        size = counts.sizes[variable]
        table, downs = room.tables[start : start + size * slots], margins[: size * width]
        _add_rows(table, slots, downs, width)
        if kind in (EQUIVALENT, DIRICHLET):
            each = prior / size if kind == EQUIVALENT else prior
            out[at] = _log_rising(counts, table, each) - _log_rising(counts, downs, own * each)
            continue
        quanta = 0.0
        if kind != CHI_SQUARE:
            quanta = _remembered(known, _joined(whole, keys, variable), _entropy(entropies, table))
            quanta -= _remembered(known, _joined(given, keys, variable), _entropy(entropies, downs))
        if kind == LIKELIHOOD:
            out[at] = counts.quantum * quanta
            continue
        across, totals = margins[len(downs) :][:slots], margins[len(downs) + slots :][:width]
        _add_rows(table, len(table), across, slots)
        _add_rows(downs, len(downs), totals, width)
        if kind == CHI_SQUARE:
            out[at] = counts.scale * _pearson(table, downs, across, totals, room.ratios)
            continue
        without = _remembered(known, whole, _entropy(entropies, across))
        without -= _remembered(known, given, _entropy(entropies, totals))
        out[at] = counts.quantum * 2 * (quanta - without)


@helper
def _cells(counts: Counts, members: Ints) -> int:
    cells = 1
    for member in members:
        cells *= counts.sizes[member]
    return cells


@helper
def _measure(
    counts: Counts,
    room: Room,
    members: Ints,
    candidates: Ints,
    kind: int,
    prior: float,
    out: Floats,
) -> None:
    """Write each candidate's statistic, from memory or by the quicker way of counting."""
    unknown = _recall(counts, members, candidates, kind, out)
    if not unknown:
        return
    turns, own, constant = room.turns, counts.sizes[members[-1]], len(counts.rows)
    slots = masks = cells = _cells(counts, members)
    prior = prior / cells if kind == EQUIVALENT else prior
    has_bits, is_whole, is_located = True, True, False
    for member in members:
        has_bits = has_bits and counts.starts[member] >= 0
        is_whole = is_whole and counts.counted[member] < counts.sizes[member]
    for cell in range(min(cells, MOST_MASKS)):
        room.slots[cell] = cell
    if cells > _FEW_CELLS and unknown > _FEW_CANDIDATES:
        if has_bits and cells <= MOST_MASKS:
            turns[0, 1], turns[0, 2] = constant, 0
            _clear(room.tables[:cells])
            _count_bits(counts, room, members, turns[:1], cells)
        else:
            _locate(counts, room, members)
            _count_cases(counts, room, constant, cells, is_whole)
            is_located = True
        width, filled = _compact(room, room.tables[:cells], own)
        slots, masks = own * width, filled if is_whole else cells  # a blank may end a mask half way

    few, many, used = 0, len(turns), 0  # by bits from the top of `turns`, by cases from the bottom
    for at in range(len(candidates)):
        variable = candidates[at]
        if not np.isnan(out[at]):
            continue
        end = used + slots * counts.sizes[variable]
        is_small = masks * max(1, counts.counted[variable]) <= MOST_MASKS
        if has_bits and counts.starts[variable] >= 0 and is_small and end <= len(room.tables):
            turns[few, 0], turns[few, 1], turns[few, 2] = at, variable, used
            few, used = few + 1, end
        else:
            many -= 1
            turns[many, 0], turns[many, 1], turns[many, 2] = at, variable, 0
    if few:
        _clear(room.tables[:used])
        _count_bits(counts, room, members, turns[:few], slots)
        _reduce(counts, room, members, turns[:few], slots, kind, prior, out)
    if few == unknown:
        return
    if not is_located:
        _locate(counts, room, members)
    found = room.found[:-_STRETCH]
    for case in range(len(found) if slots < cells else 0):
        if found[case] >= 0:
            found[case] = room.slots[np.uint32(found[case])]
    for turn in range(many, len(turns)):
        _count_cases(counts, room, turns[turn, 1], slots, is_whole)
        _reduce(counts, room, members, turns[turn : turn + 1], slots, kind, prior, out)


@Kernel
def measure(counts: Counts, room: Room, jobs: Ints, ends: Ints, kind: int, out: Floats) -> None:
    """Write to `out` the statistic of each candidate of each job, in order.

    `jobs` holds each job's members, of which there is at least one, and then its candidates.
    `ends` holds where each of those lists ends. The caller guarantees that each table fits.
    """
    start = written = 0
    for job in range(0, len(ends), 2):
        middle, end = ends[job], ends[job + 1]
        _measure(counts, room, jobs[start:middle], jobs[middle:end], kind, 0.0, out[written:])
        start, written = end, written + end - middle


@Kernel
def toggle(
    counts: Counts,
    room: Room,
    family: Ints,
    most: int,
    kind: int,
    amount: float,
    link_cost: float,
    out: Floats,
) -> None:
    """Find what a family, whose child comes last, gains by each variable added or taken from it.

    `out` comes with 0 for each variable that may be added. Any other, or one that would make over
    `most` cells, gets -inf. The constant's place gets the family's own score.
    `amount` is the penalty of a free parameter, the equivalent sample size, or a cell's prior.
    The caller guarantees that the family's own table fits in the room.
    """
    constant, cells, own = len(counts.rows), _cells(counts, family), counts.sizes[family[-1]]
    penalty = amount * (cells // own * (own - 1)) if kind == LIKELIHOOD else 0.0
    for member in family:
        out[member] = -np.inf
    candidates, scores = np.empty(constant + 1, np.int64), np.empty(constant + 1)
    count = 0
    for variable in range(constant + 1):
        if variable == constant or (out[variable] == 0 and cells * counts.sizes[variable] <= most):
            candidates[count] = variable
            count += 1
        out[variable] = -np.inf
    _measure(counts, room, family, candidates[:count], kind, amount, scores)
    fit, others = scores[count - 1], np.empty(len(family) - 1, np.int64)
    for at in range(count - 1):
        cost = penalty * (counts.sizes[candidates[at]] - 1) + link_cost
        out[candidates[at]] = np.rint((scores[at] - fit - cost) * _DIGITS) / _DIGITS
    for at in range(len(others)):
        for other in range(len(others)):
            others[other] = family[other + (other >= at)]
        _measure(counts, room, others, candidates[count - 1 : count], kind, amount, scores)
        cost = penalty - penalty / counts.sizes[family[at]] + link_cost
        out[family[at]] = np.rint((scores[0] - fit + cost) * _DIGITS) / _DIGITS
    out[constant] = fit - penalty - link_cost * len(others)
