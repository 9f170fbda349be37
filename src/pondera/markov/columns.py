"""One column of one node in one slice, as values on a tape, and checked."""

from collections.abc import Callable, Collection, Mapping, Sequence
from math import isfinite
from typing import Any, NamedTuple

from pondera.base.errors import ModelError, PonderaError
from pondera.markov.tape import Slot, Tape, Value, base_of, settled
from pondera.markov.unrolling import Instance
from pondera.model import Model, rules
from pondera.model.expressions import Expression, state_numbers
from pondera.model.expressions.evaluation import NOT_FINITE
from pondera.model.formula import Balanced
from pondera.model.relations import Family
from pondera.model.relations.base import CYCLE_LENGTH, SLICE
from pondera.model.relations.table import EXACT, RESIDUE, TOLERANCE

# For each parent, the position of its state or its number.
Configuration = tuple[Any, ...]


class Check(NamedTuple):
    """A column that must be checked again in each draw."""

    instance: Instance
    configuration: Configuration
    cells: Sequence[Value]
    total: Slot | None  # of the cells, unless that is 1 in any draw
    strategy: Callable[[], str]

    def error(self, value_of: Callable[[Value], float]) -> ModelError | None:
        """Return what is wrong with the column in one draw, if anything."""
        totals = (1.0,) if self.total is None else (1.0, self.total.base)
        cause = _fault(self.instance.family, [*map(value_of, self.cells)], totals, EXACT)
        return placed(self.instance, self.configuration, cause, self.strategy()) if cause else None


class Columns:
    def __init__(self, model: Model, varying: Collection[str]) -> None:
        self.tape = Tape({n: p.as_draw for n, p in model.parameters.items()}, varying)
        self.checks: list[Check] = []
        self._cycle = float(model.timing.cycle_length)
        self._timed: dict[int, tuple[Family, bool]] = {}
        self._known: dict[tuple[Any, ...], Sequence[Value]] = {}
        self._checked: dict[tuple[Any, ...], Sequence[Value]] = {}

    def key(self, instance: Instance) -> tuple[int, int | None]:
        """Return what tells this instance's relation from others, given the same parents."""
        family = instance.family
        if id(family) not in self._timed:
            rules.require_finished(family)
            relation = family.node.relation
            self._timed[id(family)] = family, relation is not None and relation.is_timed
        return id(family), instance.time if self._timed[id(family)][1] else None

    def of(
        self, instance: Instance, configuration: Configuration, strategy: Callable[[], str] = str
    ) -> Sequence[Value]:
        """Return the node's number, or each state's probability. `strategy` is for an error."""
        key = (self.key(instance), configuration)
        if (cells := self._known.get(key)) is None:
            try:
                cells = self._known[key] = self._worked_out(instance, configuration, strategy)
            except PonderaError as error:
                cause = str(error).removeprefix(str(instance.family.error("")))
                raise placed(instance, configuration, cause, strategy()) from None
        return cells

    def _worked_out(
        self, instance: Instance, configuration: Configuration, strategy: Callable[[], str]
    ) -> Sequence[Value]:
        family, relation = instance.family, instance.node.relation
        if relation is None:  # each option is followed in full
            return [1.0] * len(family.node.states)
        pairs = zip(family.node.parents, configuration, strict=True)
        column = relation.column(family, {n: None if type(v) is Slot else v for n, v in pairs})
        cells: Any = column
        is_rounded = True
        if terms := [cell for cell in column if isinstance(cell, Expression)]:
            given, done = self._given(instance, configuration), dict[int, Value]()
            cells = [c if type(c) is float else self.tape.value(c, given, done) for c in cells]
            is_rounded = isinstance(column, Balanced) or not any(term.parents for term in terms)
        key = (family.is_numeric, family.is_utility, type(column), is_rounded, *cells)
        if (found := self._checked.get(key)) is None:
            if cause := _fault(family, [*map(base_of, cells)], (1.0,), TOLERANCE * is_rounded):
                raise PonderaError(cause)
            found, total = self._normalised(family, cells, isinstance(column, Balanced))
            if Slot in map(type, cells):
                self.checks.append(Check(instance, configuration, cells, total, strategy))
            self._checked[key] = found
        return found

    def _normalised(
        self, family: Family, cells: Sequence[Value], is_balanced: bool
    ) -> tuple[Sequence[Value], Slot | None]:
        """Return the cells as they are used, and their total if that may differ in a draw."""
        if family.is_numeric:
            return cells if family.is_utility else [settled(cells[0])], None
        cells = [0.0 if type(cell) is float and cell < 0 else cell for cell in cells]  # a residue
        if is_balanced:
            return cells, None
        total: Value = 0.0
        for cell in cells:
            total = self.tape.apply("+", total, cell)
        if abs(base_of(total) - 1) > RESIDUE:
            cells = [self.tape.apply("/", cell, total) if cell else 0.0 for cell in cells]
        return cells, total if isinstance(total, Slot) else None

    def _given(self, instance: Instance, configuration: Configuration) -> Mapping[object, Value]:
        time = 1.0 if instance.time is None else float(instance.time)
        given: dict[object, Value] = {SLICE.parameter: time, CYCLE_LENGTH.parameter: self._cycle}
        for parent, value in zip(instance.family.parents, configuration, strict=True):
            if states := parent.states:
                given[parent.name, states[value]] = 1.0
                value = state_numbers(states)[value]
            given[parent.name] = value
        return given


def _fault(family: Family, cells: Sequence[float], totals: Sequence[float], slack: float) -> str:
    if family.is_numeric:
        return "" if isfinite(cells[0]) else f"its value is not a finite number. {_NO_VALUE}"
    slack = max(slack, EXACT)
    outside = [at for at, cell in enumerate(cells) if not -RESIDUE <= cell <= 1 + slack]
    for at in outside:
        subject = f"the probability of {family.node.states[at]!r}"
        if not isfinite(cells[at]):
            return f"{subject} is not a finite number. {_NO_VALUE}"
    if outside:
        states = family.node.states
        wrong = " and ".join(f"of {states[at]!r} is {cells[at]:g}" for at in outside[:3])
        return f"the probability {wrong}. Each must lie between 0 and 1."
    if all(abs(sum(cells) - total) > slack + 1e-9 for total in totals):
        return f"the probabilities sum to {sum(cells):.9g}. Make them sum to 1, as 'rest' does."
    return ""


_NO_VALUE = NOT_FINITE.replace("Look for", "Look for a gap between a tree's branches,")


def placed(
    instance: Instance, configuration: Configuration, cause: str, strategy: str
) -> ModelError:
    """Return an error that names the strategy, the cycle, the node and its parents' states."""
    parents = zip(instance.parents, instance.family.parents, configuration, strict=True)
    given = {
        name: parent.states[value] if parent.states else f"{value:.12g}"
        for name, parent, value in parents
        if not isinstance(value, Slot)
    }
    where = [f"under the strategy {strategy}, " * bool(strategy)]
    where += [] if instance.time is None else [f"in cycle {instance.time}, "]
    message = "".join(where) + str(ModelError.at(instance.name, cause, given))
    return ModelError(message, instance.node.name, given)
