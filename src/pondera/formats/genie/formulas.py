"""A continuous node, or a combination of utilities, as the text of a formula."""

from collections.abc import Callable, Mapping, Sequence
from math import prod

from pondera.base.errors import PonderaError
from pondera.formats.genie.language import GENIE
from pondera.formats.infix import Untranslatable, require_modest, spelt
from pondera.model import Node
from pondera.model.expressions import (
    Apply,
    Expression,
    InState,
    Name,
    Number,
    Parent,
    Quoted,
    Use,
    Word,
    as_term,
    constant,
    evaluate,
    state_numbers,
)
from pondera.model.relations import Family, Function, Sum
from pondera.model.relations.points import measured

MOST_CASES = 2000  # configurations of discrete parents that one formula tells apart


def formula(
    family: Family, identifier: Callable[[str], str], states: Callable[[Node], Mapping[str, str]]
) -> str:
    """Write a node's value, or raise `Untranslatable`."""
    parents = {parent.name: parent for parent in family.parents}

    def theirs(term: Expression) -> Expression:
        match term:
            case InState(name, sign, state):
                return Apply(sign, (Name(identifier(name)), Quoted(states(parents[name])[state])))
            case Parent(name):
                return Name(identifier(name))
        return term

    try:
        term = require_modest(require_modest(_value(family)).rewritten(lambda t: _plain(t, family)))
    except PonderaError:  # too long, or with a step that has no written form
        raise Untranslatable from None
    return spelt(term.rewritten(theirs), GENIE).replace(" ", "")


def weights(family: Family) -> list[float] | None:
    """Return each parent's weight, if the node is a weighted sum of them."""
    relation, names = family.node.relation, family.node.parents
    if isinstance(relation, Sum):
        return [1.0] * len(names)
    found = _weighted(relation.expression) if isinstance(relation, Function) else None
    if found is None or sorted(name for name, _ in found) != sorted(names):
        return None
    return [*map(dict(found).__getitem__, names)]


def _weighted(term: Expression) -> list[tuple[str, float]] | None:
    match term:
        case Parent(name):
            return [(name, 1.0)]
        case Apply("*", (Number(weight), Parent(name))):
            return [(name, weight)]
        case Apply("*", (Apply("negative", (Number(weight),)), Parent(name))):
            return [(name, -weight)]
        case Apply("+", (left, right)):
            one, other = _weighted(left), _weighted(right)
            return one + other if one and other else None
    return None


def _value(family: Family) -> Expression:
    relation = family.node.relation
    if isinstance(relation, Function) and not measured(relation.expression, family):
        return relation.expression
    discrete = [parent for parent in family.parents if parent.states]
    if prod([len(parent.states) for parent in discrete]) > MOST_CASES:
        raise Untranslatable
    return _by_cases(family, discrete, dict.fromkeys(family.node.parents))


def _by_cases(family: Family, open_: Sequence[Node], point: Mapping[str, int | None]) -> Expression:
    assert family.node.relation
    if not open_:
        return as_term(family.node.relation.column(family, point)[0])
    parent, *others = open_
    places = range(len(parent.states))
    values = [_by_cases(family, others, {**point, parent.name: at}) for at in places]
    return _chosen(parent.name, parent.states, values)


def _chosen(parent: str, states: Sequence[str], values: Sequence[Expression]) -> Expression:
    choice = values[-1]
    for state, value in zip(states[::-1], values[::-1], strict=True):
        if value != values[-1]:
            choice = Apply("if", (value, InState(parent, "==", state), choice))
    return choice


def _plain(term: Expression, family: Family) -> Expression:
    """Replace what GeNIe has no word for. There, a parent with states counts as its position."""
    match term:
        case Use(parameter) if parameter in family.draws:
            return constant(evaluate(term, family.draws, {}).item())
        case Word(value, "true" | "false"):
            return Number(value)
        case Parent(name, states, numbers) if states:
            values = list(numbers or state_numbers(states))
            is_position = values == list(range(len(states)))
            return term if is_position else _chosen(name, states, [*map(constant, values)])
        case Apply("position", (operand,)):
            return operand
        case Apply("not", (operand,)):
            return Apply("==", (operand, Number(0.0)))
    return term
