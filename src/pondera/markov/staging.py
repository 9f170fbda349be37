"""Cells that are worked out as far as they can be without some inputs, to be finished often."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from operator import itemgetter
from typing import Any, NamedTuple, cast

import numpy as np

from pondera.base.arrays import Floats
from pondera.markov.tape import Slot, Tape, Value, folded_together
from pondera.model.expressions import Apply, Expression, Number, Use

_Line = tuple[int, str, tuple[int, ...]]  # the result's place, the operation, the operands' places


class _Group(NamedTuple):
    """The lines that rest on the same inputs, so that age is not redone for each stay."""

    lines: list[_Line]
    inputs: Callable[[list[Any]], Any]
    known: dict[Any, list[tuple[int, Value]]]  # by those inputs, the result in each place


class Staged:
    """`meaning` gives a name's number, an input's place as an int, or None for a parameter."""

    def __init__(
        self,
        tape: Tape,
        cells: Sequence[float | Expression],
        meaning: Callable[[Expression], Value | int | None],
    ) -> None:
        self._tape, self._meaning = tape, meaning
        self.inputs: list[int] = []
        # A value that waits for the inputs is None here, and goes by its place, an int.
        self._values: list[Any] = []
        self._entries: list[int] = []  # the place of each input
        self._resting: dict[int, int] = {}  # by place, a bit for each input that it rests on
        self._lines = defaultdict[int, list[_Line]](list)  # by those bits
        self._places: dict[object, int] = {}
        self._done: dict[int, Any] = {}  # a gate's terms share their operands
        found = [self._of(c) if isinstance(c, Expression) else float(c) for c in cells]
        self._cells: list[Any] = [*map(self._place, found)] if self.inputs else found
        del self._meaning, self._done, self._places, self._resting

    @property
    def is_plain(self) -> bool:
        """Whether it has inputs, and nothing else in it differs between draws."""
        return bool(self.inputs) and Slot not in map(type, self._values)

    def given(self, inputs: Sequence[Value]) -> list[Value]:
        if not self.inputs:
            return self._cells
        values, apply = self._entered(inputs), self._tape.apply
        value_at = values.__getitem__
        for lines, inputs_of, known in self._groups:
            if (results := known.get(key := inputs_of(values))) is None:
                results = known[key] = []
                for place, operation, operands in lines:
                    values[place] = result = apply(operation, *map(value_at, operands))
                    results.append((place, result))
            else:
                for place, result in results:
                    values[place] = result
        for place, operation, operands in self._lines[2 ** len(inputs) - 1]:
            values[place] = apply(operation, *map(value_at, operands))
        return [*map(value_at, self._cells)]

    def given_many(self, inputs: Sequence[Floats]) -> Floats:
        """Return plain cells as (case, cell), from each input's number in each case."""
        values = self._entered(inputs)
        for bits in sorted(self._lines):
            for place, operation, operands in self._lines[bits]:
                values[place] = folded_together(operation, [values[at] for at in operands])
        cells = np.empty((len(inputs[0]), len(self._cells)))
        for at, place in enumerate(self._cells):
            cells[:, at] = values[place]
        return cells

    @cached_property
    def _groups(self) -> list[_Group]:
        """Those that rest on only some of the inputs, each after any that it needs."""
        entries = list(enumerate(self._entries))
        return [
            _Group(lines, itemgetter(*(p for n, p in entries if bits >> n & 1)), {})
            for bits, lines in sorted(self._lines.items())
            if bits.bit_count() < len(self.inputs)
        ]

    def _entered(self, inputs: Sequence[Any]) -> list[Any]:
        values = self._values.copy()
        for place, value in zip(self._entries, inputs, strict=True):
            values[place] = value
        return values

    def _of(self, term: Expression) -> Any:
        if isinstance(term, Number):
            return term.value
        if isinstance(term, Apply):
            if id(term) not in self._done:
                self._done[id(term)] = self._of_operation(term)
            return self._done[id(term)]
        found = self._meaning(term)
        if type(found) is not int:
            return self._tape.parameter(cast("Use", term)) if found is None else found
        if found not in self.inputs:
            self._entries.append(self._waiting(1 << len(self.inputs)))
            self.inputs.append(found)
        return self._entries[self.inputs.index(found)]

    def _of_operation(self, term: Apply) -> Any:
        operands = [self._of(operand) for operand in term.operands]
        if int not in map(type, operands):
            return self._tape.apply(term.operation, *operands)
        if (line := (term.operation, tuple(map(self._place, operands)))) not in self._places:
            bits = 0
            for place in line[1]:
                bits |= self._resting.get(place, 0)
            self._places[line] = self._waiting(bits)
            self._lines[bits].append((self._places[line], *line))
        return self._places[line]

    def _waiting(self, bits: int) -> int:
        self._resting[len(self._values)] = bits
        self._values.append(None)
        return len(self._values) - 1

    def _place(self, value: Any) -> int:
        if type(value) is int:
            return value
        if value not in self._places:
            self._places[value] = len(self._values)
            self._values.append(value)
        return self._places[value]
