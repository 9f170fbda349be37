"""Putting the policies that a user imposes on a model, or on the slices of a Markov model."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import pairwise
from math import inf
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import ModelError
from pondera.decisions.policy import Policy, TablePolicy
from pondera.model import Model, Node, Role
from pondera.model.relations import Delta, Family, Recipe, Relation, Table, Tree
from pondera.model.relations.branch import Branch
from pondera.model.span import Span
from pondera.model.timing import split

if TYPE_CHECKING:
    from pondera.markov.unrolling import Instance, Unrolling


def with_policies(model: Model, policies: Mapping[str, Any]) -> Model:
    """Return a snapshot of the model in which these decisions follow these policies."""
    if not policies:
        return model.snapshot()
    model = model.flattened()  # a decision may belong to an instance
    for name, policy in policies.items():
        _impose(model, name, policy)
    return model.snapshot()


def impose_in_time(unrolling: "Unrolling", policies: Mapping[str, Any]) -> None:
    """Have each policy hold from the slice it names on. A function gives each cycle its own."""
    solved = {name: policy for name, policy in policies.items() if isinstance(policy, TablePolicy)}
    named = sorted((n for n in policies if n not in solved), key=lambda n: split(str(n))[1] or -1)
    spans = {name: unrolling.slices_of(name) for name in named}
    latest = {one.name: name for name, slices in spans.items() for one in slices}
    for name, slices in spans.items():
        _impose_on(unrolling, [one for one in slices if latest[one.name] == name], policies[name])
    for name, policy in solved.items():  # whose nodes are those of one slice
        unrolling.instances[name] = _by_table(unrolling, unrolling[name], policy)


def _impose_on(unrolling: "Unrolling", slices: Sequence["Instance"], policy: Any) -> None:
    made: dict[tuple[str, object], Family] = {}  # shared by slices, and so is the work on it
    for one in slices:
        own = policy(one.time) if callable(policy) and one.time is not None else policy
        if own is None and policy is not None:  # most likely a function that forgot to return
            raise ModelError.at(
                one.name, "its function gives no policy for this cycle. Return one."
            )
        # A rule names its parents as the first declaration does, and they move on from there.
        names_slices = isinstance(own, Recipe) and any(split(p)[1] is not None for p in own.parents)
        declared = unrolling.declaration(slices[0] if names_slices else one).name
        key = (declared, own if isinstance(own, str) else None if own is policy else one.time)
        if key not in made:
            model = unrolling.model.flattened()
            _impose(model, declared, own)
            made[key] = model.family(declared)
        unrolling.instances[one.name] = ruled = one.following(made[key])
        if not set(one.parents) <= set(ruled.parents):
            raise one.family.error(
                f"it has other parents than {declared!r}. Give it a policy of its own."
            )


def _require_decision(node: Node) -> None:
    if node.role is not Role.DECISION:
        raise ModelError.at(node.name, "only a decision has a policy. Give it as a finding.")


def _impose(model: Model, name: str, policy: Any) -> None:
    _require_decision(node := model[name])
    if isinstance(policy, TablePolicy):
        policy.impose_on(model, name)
    elif isinstance(policy, Policy):
        raise model.family(name).error(
            "a DAN's policy holds only along its own strategy. Impose an option or a table."
        )
    elif callable(policy):
        raise model.family(name).error("it is in no slice, so its policy cannot follow the cycle.")
    elif isinstance(policy, str | int | float):
        model.set_relation(name, Delta(node.states[node.index(policy)]))
    elif isinstance(policy, Recipe | None):  # None lifts a stored policy
        model.set_relation(name, policy)
    elif isinstance(policy, Mapping) and all(isinstance(p, Real) for p in policy.values()):
        model.set_relation(name, None)
        model.set_column(name, {}, policy)  # the same chances in every scenario
    else:
        model.set_table(name, policy)


def _by_table(unrolling: "Unrolling", one: "Instance", policy: TablePolicy) -> "Instance":
    """Return a decision that follows a solved policy, whose nodes are named by their own slices."""
    names = tuple(dict.fromkeys((*one.parents, *policy.given)))
    parents = tuple(replace(unrolling[name].node, name=name) for name in names)
    node = replace(one.node, name=one.name, parents=names)
    numbers = frozenset(parent.name for parent in parents if not parent.states)
    family = Family(node, parents, one.family.draws, numbers=numbers)
    _require_decision(node)
    if one.name in names or set(policy.options) != set(node.states):
        raise family.error(f"the policy of {policy.decision!r} does not fit it. Give it its own.")
    given = [policy.model[name] for name in policy.given]
    own = replace(policy.model[policy.decision], name=one.name)
    relation = _by_number([*given, own], policy.chances, numbers)
    node = replace(node, relation=relation.bound(relation.within(family)))
    return one._replace(family=family._replace(node=node), parents=names)


def _by_number(nodes: Sequence[Node], chances: Floats, numbers: frozenset[str]) -> Relation:
    """Return a table, below a branch for each value of those nodes whose states were numbers."""
    at = next((at for at, node in enumerate(nodes) if node.name in numbers), None)
    if at is None:
        return Table([node.axis for node in nodes], chances)
    values = [float(state.rstrip("_")) for state in nodes[at].states]
    edges = [-inf, *((low + high) / 2 for low, high in pairwise(values)), inf]
    others = [*nodes[:at], *nodes[at + 1 :]]
    branches = [
        Branch(Span(low, high), _by_number(others, np.moveaxis(chances, at, 0)[state], numbers))
        for state, (low, high) in enumerate(pairwise(edges))
    ]
    return Tree(nodes[at].name, branches)
