"""Giving a node another type or other bins, and keeping what still has a meaning."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import pairwise
from math import inf, isinf

from pondera.base.errors import ModelError, PonderaError
from pondera.base.text import unused
from pondera.model.domain import (
    Boolean,
    Domain,
    Intervals,
    Labelled,
    Numbered,
    Numeric,
    Side,
    numbers_of,
)
from pondera.model.expressions import state_numbers
from pondera.model.model import Model
from pondera.model.node import Node, Role
from pondera.model.relations import Function, Relation, Tree
from pondera.model.relations.gate_recipes import runs_downwards
from pondera.model.relations.member import is_member
from pondera.model.span import Span

TYPES: dict[type, str] = {
    Labelled: "Labelled",
    Boolean: "Boolean",
    Numbered: "Numbered",
    Intervals: "Interval",
    Numeric: "Continuous",
}

FIRST_STATES = {Role.CHANCE: ("absent", "present"), Role.DECISION: ("no", "yes")}  # of a new node
_UNNAMED: dict[type, Domain] = {Numbered: Numbered([0, 1]), Intervals: Intervals([0, 1, 2])}


def retype(model: Model, name: str, kind: type) -> None:
    node = model[name]
    if kind in _UNNAMED and _is_untouched(model, node):
        set_domain(model, name, _UNNAMED[kind])
        return
    with model.atomic():
        if kind is Boolean and len(node.states) == 2:
            model.set_states(name, _rising(node.domain))
        set_domain(model, name, _CONVERSIONS[kind](model[name]))


def set_domain(model: Model, name: str, domain: Domain) -> None:
    """Keep an expression, and any other numbers if there are as many states as before.

    An expression, the node's or a child's, that would no longer fit refuses the change.
    """
    old, before = model[name], model.derived(Model.problems_by_node)
    with model.atomic():
        if len(domain.states) != len(old.states):
            if not is_expression(old.relation) and not is_member(old):
                model.set_relation(name, None)  # or the states that stay would share all the mass
        elif not (isinstance(domain, Numbered) and {*domain.states} == {*old.states}):
            _rename_states(model, name, domain.states)  # values that only move keep their numbers
        model.set_states(name, domain)
        for member, problem in model.problems_by_node().items():
            if member not in before and is_expression(model[member].relation):
                raise PonderaError(problem)


def is_expression(relation: Relation | None) -> bool:
    if isinstance(relation, Tree):
        return all(isinstance(leaf, Function) for leaf, _ in relation.leaves())
    return isinstance(relation, Function)


def own_names(domain: Domain) -> list[str]:
    """Return each state's name, or nothing for one that only spells its interval or its number."""
    if isinstance(domain, Intervals):
        return [s * (s != domain.written(at)) for at, s in enumerate(domain.states)]
    numbers = numbers_of(domain)
    spelt = [f"{number:.15g}" for number in numbers] if numbers else [""] * len(domain.states)
    return [state * (state != number) for state, number in zip(domain.states, spelt, strict=True)]


def named(domain: Domain, names: Sequence[str]) -> Domain:
    """Give the states those of the names that are not blank, if there is one for each."""
    if len(names) != len(domain.states):
        return domain
    return domain.relabelled([n.strip() or s for n, s in zip(names, domain.states, strict=True)])


def with_edges(old: Intervals, edges: Sequence[float]) -> Intervals:
    """Return the intervals, closed on the side that the old ones were."""
    if len(edges) < 2:
        return Intervals(edges)  # which says what is wrong
    if len(edges) == len(old.edges):
        return Intervals(edges, belongs=old.belongs)
    usual: Side = "left" if {*old.belongs[1:-1]} == {"left"} else "right"
    inner = dict(zip(old.edges[1:-1], old.belongs[1:-1], strict=True))
    sides = [old.belongs[0], *(inner.get(edge, usual) for edge in edges[1:-1]), old.belongs[-1]]
    for at, (low, high) in enumerate(pairwise(edges)):
        if low == high:  # a single point, which holds both its ends
            sides[at : at + 2] = "right", "left"
    return Intervals(edges, belongs=sides)


def _is_untouched(model: Model, node: Node) -> bool:
    """Say whether its states are those that it started with, and no numbers have gone by them."""
    family = (node.name, *model.children(node.name))
    is_first = type(node.domain) is Labelled and node.states == FIRST_STATES[node.role]
    return is_first and all(model[name].relation is None for name in family)


def _rename_states(model: Model, name: str, states: Sequence[str]) -> None:
    """By way of free names, since a state may take the name that another is giving up."""
    old = model[name].states
    moves = [(before, after) for before, after in zip(old, states, strict=True) if before != after]
    spare = [unused(f"#{at}#", (*old, *states)) for at in range(len(moves))]
    for (before, _), between in zip(moves, spare, strict=True):
        model.rename_state(name, before, between)
    for (_, after), between in zip(moves, spare, strict=True):
        model.rename_state(name, between, after)


def _rising(domain: Domain) -> Domain:
    """Return two states with "no", or the smaller number, first."""
    states, numbers = domain.states, numbers_of(domain)
    is_falling = runs_downwards(states) or (numbers and numbers[0] > numbers[1])
    if isinstance(domain, Boolean) or not is_falling:
        return domain
    return Numbered(numbers[::-1], states[::-1]) if numbers else Labelled(states[::-1])


def _labelled(node: Node) -> Domain:
    return Labelled(node.states or FIRST_STATES[Role.CHANCE])


def _boolean(node: Node) -> Domain:
    if len(node.states) not in (0, 2):
        cause = f"a boolean node has 2 states, and it has {len(node.states)}. Change those first."
        raise ModelError.at(node.name, cause)
    return named(Boolean(), own_names(node.domain))


def _numbered(node: Node) -> Domain:
    """An interval becomes its middle, or its finite end."""
    values: Sequence[float] = numbers_of(node.domain) or state_numbers(node.states) or [0, 1]
    if isinstance(node.domain, Intervals):
        ends = [
            [end for end in pair if not isinf(end)] or [0] for pair in pairwise(node.domain.edges)
        ]
        middles = [sum(pair) / len(pair) for pair in ends]
        values = middles if len(set(middles)) == len(middles) else values
    return named(Numbered(values), own_names(node.domain))


def _intervals(node: Node) -> Domain:
    """States that spell intervals become them, and rising numbers each get one round them."""
    if not node.states:
        return Intervals([-inf, 0, inf])  # which hold whatever its expression gives
    with suppress(PonderaError):
        spans = [Span.parse(state) for state in node.states]
        if all(lower.high == upper.low for lower, upper in pairwise(spans)):
            closed = [*(span.has_low for span in spans), not spans[-1].has_high]
            edges = [*(span.low for span in spans), spans[-1].high]
            return Intervals(edges, node.states, ["right" if c else "left" for c in closed])
    numbers = numbers_of(node.domain) or ()
    if numbers[1:] and list(numbers) == sorted(set(numbers)):
        cuts = [(low + high) / 2 for low, high in pairwise(numbers)]
        edges = [2 * numbers[0] - cuts[0], *cuts, 2 * numbers[-1] - cuts[-1]]
        return named(Intervals(edges), own_names(node.domain))
    return Intervals(range(len(node.states) + 1), node.states)


_CONVERSIONS: dict[type, Callable[[Node], Domain]] = {
    Labelled: _labelled,
    Boolean: _boolean,
    Numbered: _numbered,
    Intervals: _intervals,
    Numeric: lambda _: Numeric(),
}
