"""The arithmetic of a model's cells, with all that is the same in every draw done beforehand.

A value is a plain number, or a `Slot` that stands for one number in each draw. Equal operations
on equal values share a slot, so what many slices and strategies have in common is worked out once.
"""

from collections.abc import Collection, Mapping, Sequence
from math import isinf, isnan, nan
from typing import Any, TypeAlias

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.model.expressions import Apply, Expression, Number, Use, constant
from pondera.model.expressions.evaluation import applied, draws_of
from pondera.model.expressions.operations import OPERATIONS
from pondera.model.parameter import Draws
from pondera.model.relations.table import RESIDUE

_NOISE = 1e-13  # of arithmetic, relative to the operands
_SUMS = {"+": 1, "-": -1}
_LEEWAYS = {">": 1, "<=": 1, ">=": -1, "<": -1}
_LARGEST_EXPRESSION, _DEEPEST_EXPRESSION = 3000, 90  # what a file can hold


class Slot:
    """A parameter or an operation. Each comes after its operands in the order of `number`."""

    __slots__ = ("base", "number", "operands", "source")

    def __init__(
        self, number: int, source: Use | str, operands: "tuple[Value, ...]", base: float
    ) -> None:
        self.number, self.source, self.operands = number, source, operands
        self.base = base  # its value at the parameters' base values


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
    if type(value) is not float or (value.is_integer() and abs(value) < 1e13):
        return value
    return float(f"{value:.13g}")


def as_expression(value: Value) -> Expression:
    """Return a value as an expression over the parameters."""
    room = iter(range(_LARGEST_EXPRESSION))

    def written(value: Value, depth: int) -> Expression:
        if next(room, None) is None or depth > _DEEPEST_EXPRESSION:
            raise PonderaError(
                "its value builds on parameters over too many slices to be written out. "
                "Shorten the horizon, or put numbers in their place."
            )
        if not isinstance(value, Slot):
            return Apply("/", (Number(0.0), Number(0.0))) if isnan(value) else constant(value)
        if isinstance(value.source, Use):
            return Use(value.source.parameter, value.source.component)
        return Apply(value.source, tuple(written(o, depth + 1) for o in value.operands))

    return written(value, 0)


class Tape:
    def __init__(self, base: Draws, varying: Collection[str]) -> None:
        self._base, self._varying = base, varying
        self._known: dict[object, Value] = {}
        self._summands: dict[Slot, dict[Slot | None, float]] = {}  # None stands for the number 1

    def apply(self, operation: str, *operands: Value) -> Value:
        if (found := self._known.get(key := (operation, *operands))) is None:
            found = self._known[key] = self._simplified(operation, operands)
        return found

    def merged(self, value: Value) -> Value:
        """Return the first slot that adds up the same things, in whatever order.

        Otherwise a running total would have a value for every history.
        """
        if not isinstance(value, Slot) or value.source not in _SUMS:
            return value
        counts = frozenset((slot, identity(n)) for slot, n in self._summed(value).items() if n)
        return self._known.setdefault(counts, value)

    def _summed(self, value: Value) -> Mapping[Slot | None, float]:
        if not isinstance(value, Slot):
            return {None: value}
        if value.source not in _SUMS:
            return {value: 1.0}
        if value not in self._summands:
            left, right = map(self._summed, value.operands)
            sign = _SUMS[str(value.source)]
            both = {slot: left.get(slot, 0.0) + sign * count for slot, count in right.items()}
            self._summands[value] = {**left, **both}
        return self._summands[value]

    def parameter(self, use: Use) -> Value:
        if (found := self._known.get(key := (use.component, use.parameter))) is None:
            found = base = float(draws_of(use, self._base)[0])
            if use.parameter in self._varying:
                found = Slot(len(self._known), use, (), base)
            self._known[key] = found
        return found

    def _simplified(self, operation: str, operands: tuple[Value, ...]) -> Value:
        if Slot not in map(type, operands):
            return _folded(operation, operands)  # type: ignore[arg-type]
        if operation == "if" and not isinstance(test := operands[1], Slot):
            return operands[0 if test else 2] if test == test else nan
        if len(operands) == 2 and (simple := self._with_number(operation, *operands)) is not None:
            return simple
        if operation in _LEEWAYS:
            operands = _with_leeway(operation, *operands)
        base = _folded(operation, [o.base if isinstance(o, Slot) else o for o in operands])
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


def _with_leeway(comparison: str, left: Value, right: Value) -> tuple[Value, Value]:
    """Move a threshold by a hair, so that a slot that misses it only by noise counts as on it."""
    leeway = _LEEWAYS[comparison] * _NOISE
    return (
        left if isinstance(left, Slot) else left - leeway * abs(left),
        right if isinstance(right, Slot) else right + leeway * abs(right),
    )


def _folded(name: str, operands: Sequence[float]) -> float:
    """Do as `applied`, on plain numbers. The caller silences NumPy."""
    if name in _SUMS:  # the usual cases, without NumPy's overhead
        result = operands[0] + _SUMS[name] * operands[1]
        return 0.0 if abs(result) < RESIDUE * abs(operands[0]) else nan if isinf(result) else result
    if name == "negative":
        return nan if isinf(operands[0]) else -operands[0]
    if name == "*":
        return nan if isinf(result := operands[0] * operands[1]) else result
    operation = OPERATIONS[name]
    result = float(operation.compute(*operands))
    is_missing = isinf(result) or (not operation.is_lazy and any(map(isnan, operands)))
    return nan if is_missing else result


def folded_together(name: str, operands: Sequence[Any]) -> Floats:
    """Do as a tape does with plain numbers, where some operands are arrays of them."""
    result = applied(OPERATIONS[name], operands)
    if name in _SUMS:
        result[abs(result) < RESIDUE * abs(operands[0])] = 0.0
    return result
