"""The combinations of states that a cohort can be in at one moment, and how a node extends them.

Only the combinations that can occur are listed, so work follows the transitions that are not zero.
Equal frames are one object and remember what became of them, so once a model has settled, another
slice costs only look-ups.
"""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np

from pondera.base.arrays import Codes, Ints
from pondera.base.errors import TooLarge
from pondera.engine.batch import distinct

MOST_ROWS, MOST_TERMS = 250_000, 100_000_000
_FEW_ROWS = 32

Places = tuple[int, ...]
Outcomes = tuple[tuple[int, ...], ...]  # for each configuration, the codes that it can lead to


class Crowded(TooLarge):
    """Too many variables are in play at once. Unrolled, the engine may keep them apart."""


class Frame:
    """A row of codes for each combination."""

    __slots__ = ("groupings", "mergers", "rows")

    def __init__(self, rows: Codes) -> None:
        self.rows = rows
        self.groupings: dict[Places, Grouping] = {}
        self.mergers: dict[int, Move] = {}  # by the first term of the step before

    def grouped(self, places: Places) -> "Grouping":
        """Group the rows by some columns. The place -1 stands for a column of zeros."""
        if (found := self.groupings.get(places)) is None:
            columns = np.zeros((len(self.rows), len(places)), dtype=np.int32)
            for at, place in enumerate(places):
                columns[:, at] = 0 if place < 0 else self.rows[:, place]
            first, inverse = _distinct(columns)
            found = Grouping(self, columns[first].T.tolist(), first, inverse)
            self.groupings[places] = found
        return found


class Grouping:
    """A frame's rows by the configurations of some of its columns."""

    __slots__ = ("codes", "first", "frame", "inverse", "moves")

    def __init__(self, frame: Frame, codes: list[list[int]], first: Ints, inverse: Ints) -> None:
        self.frame, self.codes = frame, codes  # by column, and then by configuration
        self.first, self.inverse = first, inverse  # a row of each, and each row's
        self.moves: dict[object, Move] = {}


class Move(NamedTuple):
    """The frame after a step, and the step's place among the terms."""

    frame: Frame
    start: int = 0
    stop: int = 0


class Frames:
    """Makes frames, and gathers the terms (row after, row before, cell) of the steps between."""

    def __init__(self) -> None:
        self._terms: dict[int, Codes] = {0: np.empty((0, 3), dtype=np.int32)}  # by their start
        self._count = self._cells = 0
        self._known: dict[tuple[int, bytes], Frame] = {}
        self.start = self._frame(np.zeros((1, 0), dtype=np.int32))

    def labelled(self, grouping: Grouping, codes: tuple[int, ...], kept: Places) -> Frame:
        """Return the same rows with only these columns, and then a code for each configuration."""
        if (move := grouping.moves.get(key := ("label", codes, kept))) is None:
            column = np.array(codes, dtype=np.int32)[grouping.inverse]
            frame = self._frame(np.column_stack([grouping.frame.rows[:, kept], column]))
            move = grouping.moves[key] = Move(frame)
        return move.frame

    def branched(self, grouping: Grouping, outcomes: Outcomes, kept: Places) -> Move:
        """Give each row its outcomes as a last column, drop all but `kept`, and merge equals."""
        if (move := grouping.moves.get(key := ("branch", outcomes, kept))) is None:
            before, cells = self._spread(grouping, [*map(len, outcomes)])
            codes = np.array([*chain.from_iterable(outcomes)], dtype=np.int32)
            rows = np.column_stack([grouping.frame.rows[:, kept][before], codes[cells]])
            first, after = _distinct(rows)
            move = grouping.moves[key] = self._move(self._frame(rows[first]), after, before, cells)
        return move

    def merged(self, frame: Frame, start: int, stop: int) -> Move:
        """Return the step that led to a frame's rows, with those that are equal made one."""
        if (move := frame.mergers.get(start)) is None:
            first, inverse = _distinct(frame.rows)
            move = Move(frame, start, stop)
            if len(first) < len(inverse):
                after, before, cells = self._terms[start].T
                self._spend(len(first), len(before))
                move = self._move(self._frame(frame.rows[first]), inverse[after], before, cells)
            frame.mergers[start] = move
        return move

    def tallied(self, grouping: Grouping, counts: tuple[int, ...], into: Grouping) -> Move:
        """Return terms that add each row, once for each of its cells, to its group of `into`."""
        if (move := grouping.moves.get(key := (counts, into))) is None:
            before, cells = self._spread(grouping, counts)
            move = self._move(grouping.frame, into.inverse[before], before, cells)
            grouping.moves[key] = move
        return move

    def closed(self) -> Codes:
        """Return all the terms, and let go of the frames, which refer to each other."""
        for frame in self._known.values():
            for grouping in frame.groupings.values():
                grouping.moves.clear()
            frame.groupings.clear()
            frame.mergers.clear()
        return np.concatenate(list(self._terms.values()))

    def _spread(self, grouping: Grouping, counts: Sequence[int]) -> tuple[Ints, Ints]:
        """Repeat each row for the cells of its configuration. Return the rows and the cells."""
        sizes = np.array(counts, dtype=np.int64)
        repeats = sizes[grouping.inverse]
        ends = np.cumsum(repeats)
        self._spend(int(ends[-1]), int(ends[-1]))
        before = np.repeat(np.arange(len(repeats)), repeats)
        shifts = np.cumsum(sizes)[grouping.inverse] - ends
        return before, np.arange(len(before)) + shifts[before]

    def _move(self, frame: Frame, after: Ints, before: Ints, cells: Ints) -> Move:
        terms = self._terms[self._count] = np.empty((len(before), 3), np.int32)
        terms[:, 0], terms[:, 1], terms[:, 2] = after, before, cells
        self._count += len(before)
        return Move(frame, self._count - len(before), self._count)

    def _frame(self, rows: Codes) -> Frame:
        if (key := (len(rows), rows.tobytes())) not in self._known:
            self._spend(len(rows), rows.size // 4)
            self._known[key] = Frame(np.frombuffer(key[1], np.int32).reshape(rows.shape))
        return self._known[key]

    def _spend(self, rows: int, terms: int) -> None:
        self._cells += terms
        if rows > MOST_ROWS:
            raise Crowded(
                f"the cohort can be in over {MOST_ROWS:,} combinations of states at once. Carry "
                "fewer variables from one slice to the next, or query the diagram of expand."
            )
        if self._cells > MOST_TERMS:
            raise TooLarge(
                f"the cohort makes over {MOST_TERMS:,} different moves. Cap any clock that "
                "resets, or shorten the horizon."
            )


def _distinct(rows: Codes) -> tuple[Ints, Ints]:
    """Return the first of each set of equal rows, in rising order, and which set each row is in."""
    if len(rows) <= _FEW_ROWS:  # NumPy's calls would cost more than the rows
        listed = [*map(tuple, rows.tolist())]
        places = {row: at for at, row in enumerate(sorted(set(listed)))}
        return np.array([*map(listed.index, places)]), np.array([*map(places.__getitem__, listed)])
    sizes = (rows.max(axis=0, initial=0) + 1).tolist()
    if not sizes or np.prod(sizes, dtype=np.float64) >= 2.0**62 or len(sizes) > 60:
        first, inverse = distinct(rows.astype(">u4").T)  # whose bytes sort as the numbers do
        return first, inverse
    keys = np.ravel_multi_index(tuple(rows.T), sizes)
    _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return first, inverse
