"""The arithmetic of a model's cells, with all that is the same in every draw done beforehand.

A value is a plain number, or a `Slot` that stands for one number in each draw. Equal operations
on equal values share a slot, so what many slices and strategies have in common is worked out once.
"""

from collections.abc import Collection, Mapping, Sequence
from math import isinf, nan
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.model.expressions import Apply, Expression, InState, Number, Parent, Use, constant
from pondera.model.expressions.evaluation import applied, draws_of
from pondera.model.expressions.operations import OPERATIONS, Binding
from pondera.model.parameter import Draws

_NOISE = 1e-13  # of arithmetic, relative to the operands
_LARGEST_EXPRESSION, _DEEPEST_EXPRESSION = 3000, 90  # what a file can hold


class Slot:
    """A parameter or an operation. Each comes after its operands in the order of `number`."""

    __slots__ = ("base", "number", "operands", "size", "source")

    def __init__(
        self, number: int, source: Use | str, operands: "tuple[Value, ...]", base: float
    ) -> None:
        self.number, self.source, self.operands = number, source, operands
        self.base = base  # its value at the parameters' base values
        self.size = 1.0  # in terms, once it is written out
        for operand in operands:
            self.size += operand.size if isinstance(operand, Slot) else 1


Value: TypeAlias = float | Slot


def base_of(value: Value) -> float:
    return value.base if isinstance(value, Slot) else value


def settled(value: Value) -> Value:
    """Take the noise off a short decimal, so that twelve twelfths meet a threshold of 1."""
    if isinstance(value, Slot) or value.is_integer():
        return value
    short = float(f"{value:.10g}")
    return short if abs(short - value) <= _NOISE * abs(value) else value


def identity(value: Value) -> Value:
    """Return what values share if they differ only by noise."""
    return float(f"{value:.13g}") if type(value) is float else value


def as_expression(value: Value, depth: int = 0) -> Expression:
    """Return a value as an expression over the parameters."""
    if not isinstance(value, Slot):
        return constant(value) if value == value else Apply("/", (Number(0.0), Number(0.0)))
    if isinstance(value.source, Use):
        return Use(value.source.parameter, value.source.component)
    if value.size > _LARGEST_EXPRESSION or depth > _DEEPEST_EXPRESSION:
        raise PonderaError(
            "its value builds on parameters over too many slices to be written out. "
            "Shorten the horizon, or put numbers in their place."
        )
    return Apply(value.source, tuple(as_expression(o, depth + 1) for o in value.operands))


class Tape:
    def __init__(self, base: Draws, varying: Collection[str]) -> None:
        self._base, self._varying = base, varying
        self._known: dict[object, Value] = {}

    def value(
        self, term: Expression, given: Mapping[object, Value], done: dict[int, Value]
    ) -> Value:
        """Return a term's value. `given` holds parents by name, and states by (name, state)."""
        if isinstance(term, Apply):
            if (found := done.get(id(term))) is None:  # a gate's terms share their operands
                found = done[id(term)] = self._of_operation(term, given, done)
            return found
        if isinstance(term, Number):
            return term.value
        if isinstance(term, Parent):
            return given[term.parent]
        if isinstance(term, InState):
            return float(((term.parent, term.state) in given) == (term.operator == "=="))
        assert isinstance(term, Use)
        return given[term.parameter] if " " in term.parameter else self._parameter(term)

    def apply(self, operation: str, *operands: Value) -> Value:
        if (found := self._known.get(key := (operation, *operands))) is None:
            found = self._known[key] = self._simplified(operation, operands)
        return found

    def _of_operation(
        self, term: Apply, given: Mapping[object, Value], done: dict[int, Value]
    ) -> Value:
        if term.operation == "if":
            then, test, otherwise = term.operands
            holds = self.value(test, given, done)
            if not isinstance(holds, Slot) and holds == holds:
                return self.value(then if holds else otherwise, given, done)
        return self.apply(term.operation, *[self.value(o, given, done) for o in term.operands])

    def _parameter(self, use: Use) -> Value:
        if (found := self._known.get(key := (use.component, use.parameter))) is None:
            found = base = float(draws_of(use, self._base)[0])
            if use.parameter in self._varying:
                found = Slot(len(self._known), use, (), base)
            self._known[key] = found
        return found

    def _simplified(self, operation: str, operands: tuple[Value, ...]) -> Value:
        if Slot not in map(type, operands):
            return _folded(operation, operands)  # type: ignore[arg-type]
        if len(operands) == 2 and (simple := self._with_number(operation, *operands)) is not None:
            return simple
        base = _folded(operation, [*map(base_of, operands)])
        return Slot(len(self._known), operation, operands, base)

    def _with_number(self, operation: str, left: Value, right: Value) -> Value | None:
        if isinstance(right, Slot):
            is_swapped = not isinstance(left, Slot) and operation in ("+", "*")
            return self.apply(operation, right, left) if is_swapped else None
        assert isinstance(left, Slot)
        if operation == "-":
            return self.apply("+", left, -right)
        if operation == "+" and left.source == "+" and not isinstance(left.operands[1], Slot):
            # A clock that starts at a parameter stays one addition away from it.
            offset = settled(self.apply("+", left.operands[1], right))
            return self.apply("+", left.operands[0], offset)
        if (operation, right) in (("+", 0), ("*", 1), ("/", 1), ("**", 1)):
            return left
        return 0.0 if (operation, right) == ("*", 0) else None


def _folded(name: str, operands: Sequence[float]) -> float:
    """Do as `applied`, on plain numbers. The caller silences NumPy."""
    operation = OPERATIONS[name]
    result = float(operation.compute(*operands))
    if isinf(result) or (not operation.is_lazy and any(x != x for x in operands)):
        return nan
    cancels = name in ("+", "-") and abs(result) < 1e-2 * _NOISE * abs(operands[0])
    return 0.0 if cancels else result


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
