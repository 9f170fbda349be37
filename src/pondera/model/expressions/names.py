"""What the names in an expression stand for."""

from collections.abc import Mapping
from dataclasses import replace

from pondera.base.arrays import Floats
from pondera.base.errors import remedy
from pondera.model.expressions.evaluation import draws_of
from pondera.model.expressions.terms import Apply, Expression, InState, Name, Parent, Quoted, Use
from pondera.model.node import Node


def resolved(
    expression: Expression, parents: Mapping[str, Node], draws: Mapping[str, Floats]
) -> Expression:
    """Return the expression with each name as a parent or a parameter that exists."""

    def resolve(term: Expression) -> Expression:
        if isinstance(term, Name):
            term = _meaning(term, parents, draws)
        if isinstance(term, Apply):
            term = _comparison(term)
        if isinstance(term, Use):
            draws_of(term, draws)
        return _checked(term, parents) if isinstance(term, Parent | InState) else term

    expression = expression.rewritten(resolve)
    for term in expression.terms():
        if isinstance(term, Quoted):
            raise term.place.error(
                f"a state can only be compared with a parent, as in Test == {term}. "
                "For a parent's name, use braces and not quotes."
            )
    return expression


def _meaning(term: Name, parents: Mapping[str, Node], draws: Mapping[str, Floats]) -> Expression:
    name = term.name
    if name in parents and name in draws:
        raise term.place.error(
            f"both a parent and a parameter are named {name!r}. "
            f"Write {{{name}}} for the parent, or ${name} for the parameter."
        )
    if name not in parents and name not in draws:
        known = [*parents, *draws]
        advice = remedy(name, known) if known else "List it among the parents, or define it."
        raise term.place.error(f"there is no parent or parameter {name!r}. {advice}")
    return Parent(name, place=term.place) if name in parents else Use(name, place=term.place)


def _comparison(term: Apply) -> Expression:
    if term.operation in ("==", "!="):
        for one, other in (term.operands, term.operands[::-1]):
            if isinstance(one, Parent) and isinstance(other, Quoted):
                return InState(one.parent, term.operation, other.state, place=other.place)
    return term


def _checked(term: Parent | InState, parents: Mapping[str, Node]) -> Expression:
    name = term.parent
    if name not in parents:
        raise term.place.error(f"there is no parent {name!r}. {remedy(name, parents)}")
    states = parents[name].states
    if isinstance(term, Parent):
        return replace(term, states=states)
    if term.state not in states:
        advice = remedy(term.state, states) if states else "Compare it with a number."
        raise term.place.error(f"its parent {name!r} has no state {term.state!r}. {advice}")
    return term
