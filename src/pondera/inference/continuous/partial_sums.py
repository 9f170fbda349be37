"""Long sums as chains of short ones.

A table over many continuous parents leaves each only a few bins, which widens the result. Two
parents at a time can each keep many.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import count

from pondera.base.text import unused
from pondera.model import Model, Node, Numeric, Role
from pondera.model.expressions import Apply, Expression, Number, Parent, Use
from pondera.model.relations import Function

_ALWAYS_DEFINED = ("+", "-", "*", "negative")  # so a part is sound even where an `if` passes it by


def with_partial_sums(model: Model) -> Model:
    """Return a flat model with a node for each pair of continuous parents that can be merged."""
    taken = set(model.nodes)
    nodes = [part for node in model for part in _in_parts(node, model, taken)]
    return model if len(nodes) == len(model) else model.remade(nodes)


def _in_parts(node: Node, model: Model, taken: set[str]) -> Iterator[Node]:
    """Yield the new nodes, and then the node that now rests on them."""
    numbers = {name for name in node.parents if model[name].is_number}
    for number in count(1):
        if len(numbers) <= 2 or node.role is Role.DECISION or node.statements:
            break
        if not isinstance(node.relation, Function):
            break
        name = unused(f"{node.name}, part {number}", taken)
        if (found := _merged(node.relation.expression, numbers, name)) is None:
            break
        part, rest = found
        yield Node(name, Role.CHANCE, Numeric(), part.parents, Function(part))
        parents = (*(parent for parent in node.parents if parent not in part.parents), name)
        node = replace(node, parents=parents, relation=Function(rest))
        numbers = numbers.difference(part.parents) | {name}
        taken.add(name)
    yield node


def _merged(
    whole: Expression, numbers: set[str], name: str
) -> tuple[Expression, Expression] | None:
    """Return a term that alone uses two of the `numbers`, and `whole` with `name` in its place."""
    for part in whole.terms():
        if len(part.parents) == 2 and numbers.issuperset(part.parents) and _is_arithmetic(part):
            rest = _replaced(whole, part, Parent(name))
            if set(rest.parents).isdisjoint(part.parents):
                return part, rest
    return None


def _replaced(whole: Expression, old: Expression, new: Expression) -> Expression:
    return whole.rewritten(lambda term: new if term == old else term)


def _is_arithmetic(part: Expression) -> bool:
    return all(
        term.operation in _ALWAYS_DEFINED
        if isinstance(term, Apply)
        else isinstance(term, Parent | Number | Use)
        for term in part.terms()
    )
