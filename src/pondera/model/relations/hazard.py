"""The chance of an event within one cycle, from a Weibull or an exponential hazard."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Floats
from pondera.base.errors import listing
from pondera.model import expressions
from pondera.model.expressions import Apply, Expression, Number, Parent
from pondera.model.expressions.evaluation import NOT_FINITE, Given
from pondera.model.formula import Balanced
from pondera.model.names import finite_number
from pondera.model.node import Axis
from pondera.model.relations.base import SLICE, Column, Family, Point, Renaming
from pondera.model.relations.computed import Computed
from pondera.model.relations.function import Function
from pondera.model.relations.gate_recipes import present_state
from pondera.model.timing import split

_ZERO, _ONE = Number(0.0), Number(1.0)
_Term = str | float | Expression | Function


@dataclass(frozen=True, slots=True, init=False)
class Hazard(Computed):
    """P(event) = 1 - exp(rate * ((t - 1) ** shape - t ** shape)), and 0 until t is above 0.

    `rate` and `shape` are numbers or expressions, as in a `Function`. With no shape the hazard is
    constant. t is the node's slice, or the value of the numeric parent `clock` plus the slices
    since that parent's; outside a slice it is 1. The node has two states. The `event` is the one
    whose name says so, as "yes" does, or else the second.

    >>> import pondera
    >>> model = pondera.Model()
    >>> model.add_chance("Failure", ["no", "yes"], relation=Hazard(rate="exp(-3)"))
    >>> round(model.column("Failure")["yes"], 5)
    0.04857
    """

    rate: Function
    shape: Function | None
    clock: str | None
    event: str | None
    owner: str = field(compare=False, repr=False)  # whose renamed states to follow

    def __init__(
        self,
        rate: _Term,
        shape: _Term | None = None,
        *,
        clock: str | None = None,
        event: str | None = None,
        owner: str = "",
    ) -> None:
        object.__setattr__(self, "rate", _as_function(rate))
        object.__setattr__(self, "shape", None if shape is None else _as_function(shape))
        for name, value in {"clock": clock, "event": event, "owner": owner}.items():
            object.__setattr__(self, name, value)

    @property
    def _functions(self) -> list[Function]:
        return [self.rate, self.shape] if self.shape else [self.rate]

    @property
    def parents(self) -> tuple[str, ...]:
        named = [parent for function in self._functions for parent in function.parents]
        return tuple(dict.fromkeys([*named, self.clock] if self.clock else named))

    @property
    def parameters(self) -> frozenset[str]:
        return frozenset[str]().union(*(function.parameters for function in self._functions))

    @property
    def is_timed(self) -> bool:
        return True

    def within(self, family: Family) -> Family:
        used = (p.name for function in self._functions for p in function.within(family).parents)
        return family.only({*self.parents, *used})

    def bound(self, family: Family) -> Self:
        node = family.node
        if len(node.states) != 2:
            raise family.error("a hazard needs two states: that of the event, and one other.")
        if self.clock is not None and self.clock not in family.numbers:
            numbers = listing(sorted(family.numbers)) or "it has none"
            raise family.error(f"its clock {self.clock!r} must be a numeric parent: {numbers}.")
        event = present_state(node) if self.event is None else node.index(self.event)
        state = node.states[1 if event is None else event]
        return self._with(lambda f: f.resolved(family), self.clock, state, node.name)

    def fitted(self, family: Family) -> Self:
        return self._with(lambda f: f.fitted(family), self.clock, self.event, "").bound(family)

    def renamed(self, renaming: Renaming) -> Self:
        owner, (event,) = renaming.axis(Axis(self.owner, (self.event or "",)))
        clock = self.clock and renaming.name(self.clock)
        return self._with(lambda f: f.renamed(renaming), clock, event, owner)

    def rewritten(self, change: Callable[[Expression], Expression]) -> Self:
        return self._with(lambda f: f.rewritten(change), self.clock, self.event, self.owner)

    def column(self, family: Family, point: Point) -> Column:
        chance = self._chance(family)
        cells = [Apply("-", (_ONE, chance)), chance]
        return Balanced(cells if family.node.states[1] == self.event else cells[::-1])

    def attempt(self, family: Family, parents: Sequence[NDArray[Any]]) -> Floats:
        pairs = zip(family.parents, parents, strict=True)
        given = {parent.name: Given(parent.states, values) for parent, values in pairs}
        draws = {**family.draws, SLICE.parameter: np.ones(1)}
        cells = [expressions.evaluate(cell, draws, given) for cell in self.column(family, {})]  # type: ignore[arg-type]
        table = np.stack(cells, axis=-1)
        return np.where(table < 0, np.nan, table)

    def fault(self, family: Family, point: Mapping[str, Any]) -> str:
        return f"its hazard is negative, or not a finite number. {NOT_FINITE}"

    def _chance(self, family: Family) -> Expression:
        time: Expression = SLICE
        if self.clock:
            own, theirs = split(family.node.name)[1], split(self.clock)[1]
            lag = 0 if own is None or theirs is None else own - theirs
            time = Apply("+", (Parent(self.clock), Number(float(lag))))
        exposure: Expression = Apply("negative", (_ONE,))
        if self.shape:
            ends = (Apply("-", (time, _ONE)), time)
            exposure = Apply("-", tuple(Apply("**", (t, self.shape.expression)) for t in ends))
        survival_less_one = Apply("expm1", (Apply("*", (self.rate.expression, exposure)),))
        return Apply(
            "if", (Apply("negative", (survival_less_one,)), Apply(">", (time, _ZERO)), _ZERO)
        )

    def _with(
        self,
        change: Callable[[Function], Function],
        clock: str | None,
        event: str | None,
        owner: str,
    ) -> Self:
        return type(self)(*map(change, self._functions), clock=clock, event=event, owner=owner)


def _as_function(term: _Term) -> Function:
    if isinstance(term, Real):
        return Function(expressions.constant(finite_number(term, "a hazard's rate or shape")))
    return term if isinstance(term, Function) else Function(term)  # type: ignore[arg-type]
