"""A number as an expression over its parents and the model's parameters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

from numpy.typing import NDArray

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.model import expressions
from pondera.model.domain import Intervals
from pondera.model.expressions import Expression, InState, Name, Parent, Use, state_numbers
from pondera.model.expressions.evaluation import NOT_FINITE, Given, named_number
from pondera.model.node import Axis, Node
from pondera.model.relations.base import Column, Family, Point, Renaming
from pondera.model.relations.computed import Computed


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Function(Computed):
    """A utility or a numeric node given by an expression. Its parents may have states or numbers.

    A name in braces is a parent, and brings its link. A bare one is a parameter, or a parent
    that is listed.

    >>> import pondera
    >>> model = pondera.Model()
    >>> model.add_decision("Dose", ["0", "5", "20"])
    >>> model.add_utility("Cost", relation=Function("3 * {Dose} + 10 if {Dose} > 0 else 0"))
    >>> model.table("Cost").tolist()
    [0.0, 25.0, 70.0]
    """

    expression: Expression

    def __init__(self, expression: str | Expression) -> None:
        if not isinstance(expression, str | Expression):
            raise PonderaError(f"give a function as text, such as 'a * b', not {expression!r}.")
        parsed = expressions.parse(expression) if isinstance(expression, str) else expression
        object.__setattr__(self, "expression", parsed)

    def __repr__(self) -> str:
        return f"Function({str(self.expression)!r})"

    @property
    def parents(self) -> tuple[str, ...]:
        return self.expression.parents

    @property
    def parameters(self) -> frozenset[str]:
        return self.expression.parameters

    def text(self, family: Family) -> str:
        """Return the expression, marking each parameter that has the name of a parent."""

        def marked(term: Expression) -> Expression:
            clashes = isinstance(term, Use) and term.parameter in family.node.parents
            return Name(f"${term}") if clashes else term

        return str(self.expression.rewritten(marked))

    def within(self, family: Family) -> Family:
        has_bare_names = any(isinstance(term, Name) for term in self.expression.terms())
        is_resolved = not has_bare_names and set(self.parents) <= set(family.node.parents)
        return family.only(self.parents) if is_resolved else family

    def bound(self, family: Family) -> Self:
        if not family.is_numeric:
            raise family.error("only a utility can be a function. Give it a table or a tree.")
        return self.resolved(family)

    def resolved(self, family: Family) -> Self:
        """Return the function with each name as a parent or a parameter that exists."""
        parents = {parent.name: parent for parent in family.parents}
        try:
            resolved = expressions.resolved(self.expression, parents, family.draws)
        except PonderaError as error:
            raise family.error(str(error)) from None
        for term in resolved.terms():
            if isinstance(term, Parent) and has_no_number(parents[term.parent]):
                raise family.error(
                    f"the states of {term.parent!r} are intervals, which are not one number. "
                    f"Compare it with a state, as in {term} == {term.states[-1]!r}."
                )
        return type(self)(resolved)

    def column(self, family: Family, point: Point) -> Column:
        return [self.expression]

    def attempt(self, family: Family, parents: Sequence[NDArray[Any]]) -> Floats:
        pairs = zip(family.parents, parents, strict=True)
        given = {parent.name: Given(parent.states, values) for parent, values in pairs}
        return expressions.evaluate(self.expression, family.draws, given)

    def fault(self, family: Family, point: Mapping[str, Any]) -> str:
        return f"{self.expression} is not a finite number. {NOT_FINITE}"

    def fitted(self, family: Family) -> Self:
        """Refuse an edit that takes away, or renumbers, what the expression uses."""
        states = {parent.name: parent.states for parent in family.parents}
        for term in self.expression.terms():
            if isinstance(term, Parent | InState) and (cause := _broken_by(term, states)):
                raise family.error(self._refusal(cause))
        return self

    def renamed(self, renaming: Renaming) -> Self:
        def follow(term: Expression) -> Expression:
            if isinstance(term, InState):
                name, (state,) = renaming.axis(Axis(term.parent, (term.state,)))
                return replace(term, parent=name, state=state)
            if not isinstance(term, Parent):
                return term
            name, states = renaming.axis(Axis(term.parent, term.states))
            if cause := _renumbered(name, states, state_numbers(term.states), states):
                raise PonderaError(self._refusal(cause))
            return Parent(name, states)

        return self.rewritten(follow)

    def rewritten(self, change: Callable[[Expression], Expression]) -> Self:
        return type(self)(self.expression.rewritten(change))

    def _refusal(self, cause: str) -> str:
        return f"the function {self.expression} {cause}. Change the function first."


def has_no_number(parent: Node) -> bool:
    """Say whether a reader would take the parent's position for its measurement."""
    return isinstance(parent.domain, Intervals) and None in map(named_number, parent.states)


def _broken_by(term: Parent | InState, states: Mapping[str, tuple[str, ...]]) -> str:
    name = term.parent
    if name not in states:
        return f"uses the parent {name!r}"
    if isinstance(term, InState):
        return "" if term.state in states[name] else f"uses the state {term.state!r} of {name!r}"
    return _renumbered(name, term.states, state_numbers(term.states), states[name])


def _renumbered(name: str, old: Sequence[str], numbers: Sequence[float], new: Sequence[str]) -> str:
    """Say which state would stand for another number, unless that number is its name."""
    before = dict(zip(old, numbers, strict=True))
    for at, state in enumerate(new):
        if named_number(state) is None and before.get(state, at) != at:
            change = f"would go from {before[state]:g} to {at}"
            return f"uses {name!r} as a number, and its state {state!r} {change}"
    return ""
