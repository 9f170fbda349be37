"""Counting cases, and reducing the counts to a score or a test statistic.

A table of some `members` against a `candidate` is laid out as (configuration of the members,
state of the candidate), the last member changing fastest. A small table is counted 64 cases at
a time, from a row of bits for each state. A large one, or one with weights, goes case by case.
The last variable is a constant, so that counting against it gives the members' own table.
"""

from math import lgamma, log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Floats, Ints
from pondera.data.dataset import Cells
from pondera.engine.jit import Kernel, helper

Words = NDArray[np.uint64]

BLOCK = 160  # words that are counted together; a row of bits is a multiple of it
MOST_MASKS = 512  # configurations times states, beyond which counting case by case is quicker
LIKELIHOOD, EQUIVALENT, DIRICHLET, G, CHI_SQUARE = range(5)

_FEW_CELLS, _FEW_CANDIDATES = 32, 4  # with which empty configurations are not worth finding
_STRETCH = 4096  # cases that are counted together


class Counts(NamedTuple):
    """What the kernels read. Variables are numbered as the rows of `codes`, then the constant."""

    codes: Cells
    rows: Ints  # of `codes`, for each variable but the constant
    weights: Floats  # empty if every case weighs `scale`
    scale: float
    sizes: Ints
    counted: Ints  # states with bits. If none is missing, the last state has what is left.
    starts: Ints  # each variable's first row of `bits`
    bits: Words  # (state, word), or empty. The last row has a bit for each case.
    entropies: Floats  # n log n, for small whole n
    gammas: Floats  # log gamma(n / 2), likewise


class Room(NamedTuple):
    """What the kernels write. `tables` holds at least the largest one table that is asked for."""

    tables: Floats
    slots: Ints  # as many: where each configuration is in a table that leaves out the empty ones
    places: Ints  # one more than the variables: where each candidate's table starts
    masks: Words  # (mask, BLOCK)
    cells: Ints  # the configuration of each mask
    sizes: Ints  # as many: its number of cases
    configurations: Ints  # _STRETCH
    margins: Floats  # as many as any variable has states


def room_for(counts: Counts, cells: int) -> Room:
    masks = 2 * (MOST_MASKS + 1)  # two sets, each with a spare for a mask that turns out empty
    return Room(
        np.empty(cells),
        np.empty(cells, np.int64),
        np.empty(len(counts.sizes) + 1, np.int64),
        np.empty((masks, BLOCK), np.uint64),
        np.empty(masks, np.int64),
        np.empty(masks, np.int64),
        np.empty(_STRETCH, np.int64),
        np.empty(counts.sizes.max()),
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
    for member in members:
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
def _count_bits(counts: Counts, room: Room, members: Ints, candidates: Ints) -> None:
    bits, tables, masks = counts.bits, room.tables, room.masks
    for block in range(0, bits.shape[1], BLOCK):
        first, end = _split(counts, room, members, block)
        for at in range(len(candidates)):
            variable = candidates[at]
            size, counted = counts.sizes[variable], counts.counted[variable]
            start = counts.starts[variable]
            for mask in range(first, end):
                place, left = (
                    room.places[at] + room.slots[room.cells[mask]] * size,
                    room.sizes[mask],
                )
                for state in range(counted):
                    found = _shared(masks[mask], bits[start + state, block : block + BLOCK])
                    tables[place + state] += found
                    left -= found
                if counted < size:
                    tables[place + counted] += left


@helper
def _locate(counts: Counts, room: Room, members: Ints, start: int, found: Ints) -> bool:
    """Put in `found` the slot of each case from `start` on, or -1. Say whether all have one."""
    found[:] = 0
    is_whole = True
    for member in members:
        own = counts.codes[counts.rows[member], start : start + len(found)]
        size = counts.sizes[member]
        is_whole = is_whole and counts.counted[member] < size
        for case in range(len(found)):
            so_far = found[case]
            found[case] = so_far * size + own[case] if (so_far | own[case]) >= 0 else -1
    for case in range(len(found)):
        if found[case] >= 0:
            found[case] = room.slots[np.uint64(found[case])]
    return is_whole


@helper
def _count_cases(counts: Counts, room: Room, members: Ints, candidates: Ints) -> None:
    codes = counts.codes
    for start in range(0, codes.shape[1], _STRETCH):
        end = min(start + _STRETCH, codes.shape[1])
        found, weights = room.configurations[: end - start], counts.weights[start:end]
        is_plain = _locate(counts, room, members, start, found) and len(weights) == 0
        for at in range(len(candidates)):
            variable, table = candidates[at], room.tables[room.places[at] :]
            size, is_constant = counts.sizes[variable], variable == len(counts.rows)
            own = codes[0 if is_constant else counts.rows[variable], start:end]
            if is_plain and not is_constant and counts.counted[variable] < size:
                for case in range(len(found)):  # the usual case, with nothing to test
                    table[np.uint64(found[case] * size + own[case])] += 1.0
                continue
            for case in range(len(found)):
                state = 0 if is_constant else int(own[case])
                if found[case] >= 0 and state >= 0:
                    table[np.uint64(found[case] * size + state)] += (
                        weights[case] if len(weights) else 1.0
                    )


@helper
def _count(
    counts: Counts, room: Room, members: Ints, candidates: Ints, cells: int, masks: int
) -> int:
    """Count as many candidates as there is room for, and return how many that is.

    The members have `cells` slots, and at most `masks` of their configurations occur.
    """
    done = used = states = 0
    for variable in candidates:
        if used + cells * counts.sizes[variable] > len(room.tables):
            break
        room.places[done] = used
        used += cells * counts.sizes[variable]
        states += max(1, counts.counted[variable])
        done += 1
    room.tables[:used] = 0.0
    if len(counts.bits) and masks * states <= MOST_MASKS * done:
        _count_bits(counts, room, members, candidates[:done])
    else:
        _count_cases(counts, room, members, candidates[:done])
    if counts.scale != 1:
        for cell in range(used):
            room.tables[cell] *= counts.scale
    return done


@helper
def _compact(counts: Counts, room: Room, members: Ints, cells: int) -> tuple[int, int]:
    """Give slots only where the members but the last occur. Return what `_count` needs."""
    constant, own = room.places[-1:], counts.sizes[members[-1]]
    constant[0] = len(counts.rows)
    _count(counts, room, members, constant, cells, cells)
    used = masks = 0
    for start in range(0, cells, own):
        before = masks
        for at in range(own):
            room.slots[start + at] = used + at
            masks += room.tables[start + at] > 0
        used += own * (masks > before)
    for member in members:
        if counts.counted[member] == counts.sizes[member]:  # a blank may end a mask half way
            masks = cells
    return used, masks


@helper
def _log_gamma(gammas: Floats, value: float) -> float:
    twice = int(2 * value)
    if twice == 2 * value and twice < len(gammas):
        return gammas[twice]  # type: ignore[no-any-return]
    return lgamma(value)


@helper
def _entropy(entropies: Floats, count: float) -> float:
    whole = int(count)
    if whole == count and whole < len(entropies):
        return entropies[np.uint64(whole)]  # type: ignore[no-any-return]
    return count * log(count)


@helper
def _likelihood(table: Floats, own: int, size: int, entropies: Floats) -> float:
    """Return the log-likelihood of the last member given the others and the candidate."""
    total = 0.0
    for start in range(0, len(table), own * size):
        for state in range(size):
            together = 0.0
            for at in range(own):
                count = table[start + at * size + state]
                together += count
                total += _entropy(entropies, count)
            total -= _entropy(entropies, together)
    return total


@helper
def _evidence(table: Floats, own: int, size: int, prior: float, gammas: Floats) -> float:
    """Return the same with the probabilities integrated out, `prior` counts being in each cell."""
    total, of_cell, of_column = 0.0, _log_gamma(gammas, prior), _log_gamma(gammas, own * prior)
    for start in range(0, len(table), own * size):
        for state in range(size):
            together = 0.0
            for at in range(own):
                count = table[start + at * size + state]
                together += count
                if count > 0:
                    total += _log_gamma(gammas, count + prior) - of_cell
            if together > 0:
                total -= _log_gamma(gammas, together + own * prior) - of_column
    return total


@helper
def _dependence(table: Floats, own: int, downs: Floats, kind: int, entropies: Floats) -> float:
    """Return G or chi-square between the last member and the candidate, given the others.

    `downs` is scratch, with a place for each of the candidate's states.
    """
    total, size = 0.0, len(downs)
    for start in range(0, len(table), own * size):
        downs[:] = 0.0
        for at in range(own):
            row = table[start + at * size : start + (at + 1) * size]
            for state in range(size):
                downs[state] += row[state]
        whole = downs.sum()
        for at in range(own if whole else 0):
            row, across, terms = table[start + at * size : start + (at + 1) * size], 0.0, 0.0
            for state in range(size):
                count = row[state]
                if count > 0:
                    across += count
                    terms += _entropy(entropies, count) if kind == G else count**2 / downs[state]
            if across > 0:
                total += (
                    terms - _entropy(entropies, across) if kind == G else terms * whole / across
                )
        total += _entropy(entropies, whole) if kind == G else -whole
        for state in range(size if kind == G else 0):
            total -= _entropy(entropies, downs[state])
    return max(0.0, 2 * total if kind == G else total)


@helper
def _measure(
    counts: Counts,
    room: Room,
    members: Ints,
    candidates: Ints,
    kind: int,
    amount: float,
    out: Floats,
) -> None:
    cells, own, first = 1, counts.sizes[members[-1]], 0
    for member in members:
        cells *= counts.sizes[member]
    for cell in range(cells):
        room.slots[cell] = cell
    slots = masks = cells
    if cells > _FEW_CELLS and len(candidates) > _FEW_CANDIDATES:
        slots, masks = _compact(counts, room, members, cells)
    while first < len(candidates):
        done = _count(counts, room, members, candidates[first:], slots, masks)
        for at in range(done):
            size = counts.sizes[candidates[first + at]]
            table = room.tables[room.places[at] : room.places[at] + slots * size]
            if kind == LIKELIHOOD:
                free = cells // own * (own - 1) * size
                out[first + at] = _likelihood(table, own, size, counts.entropies) - amount * free
            elif kind in (EQUIVALENT, DIRICHLET):
                prior = amount / (cells * size) if kind == EQUIVALENT else amount
                out[first + at] = _evidence(table, own, size, prior, counts.gammas)
            else:
                out[first + at] = _dependence(
                    table, own, room.margins[:size], kind, counts.entropies
                )
        first += done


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
    counts: Counts, room: Room, family: Ints, most: int, kind: int, amount: float, out: Floats
) -> None:
    """Score a family, whose child comes last, with each variable added to or taken from it.

    `out` comes with 0 for each variable that may be added, and for the constant, whose place gets
    the family's own score. Any other, or one that would make over `most` cells, gets -inf.
    `amount` is the penalty of a free parameter, the equivalent sample size, or a cell's prior.
    The caller guarantees that the family's own table fits in the room.
    """
    constant, cells = len(counts.rows), 1
    for member in family:
        cells *= counts.sizes[member]
        out[member] = -np.inf
    candidates, scores = np.empty(constant + 1, np.int64), np.empty(constant + 1)
    count = 0
    for variable in range(constant + 1):
        if out[variable] == 0 and (variable == constant or cells * counts.sizes[variable] <= most):
            candidates[count] = variable
            count += 1
        out[variable] = -np.inf
    _measure(counts, room, family, candidates[:count], kind, amount, scores)
    for at in range(count):
        out[candidates[at]] = scores[at]
    for parent in family[:-1]:
        alone = candidates[count - 1 : count]
        _measure(counts, room, family[family != parent], alone, kind, amount, out[parent:])
