"""Edits that are made of other edits: reversing a link, copying nodes, adding a slice."""

from collections.abc import Collection, Container, Iterable, Sequence
from dataclasses import replace
from itertools import count
from typing import TypeVar

import numpy as np

from pondera.base.errors import ModelError, PonderaError
from pondera.model.instance import Instance, Renamings, following
from pondera.model.kind import Kind
from pondera.model.model import Model
from pondera.model.node import Node, Role
from pondera.model.relations import Table
from pondera.model.relations.gate_recipes import runs_downwards
from pondera.model.relations.member import Member, is_member, kept_by
from pondera.model.timing import in_slice, split

_SLICE_WIDTH = 260.0

_Placed = TypeVar("_Placed", Node, Instance)


def reverse_link(model: Model, source: str, target: str) -> None:
    """Turn a link round. A chance node at either end is left without numbers.

    Its sign stays if both ends have two states, since only then is an influence symmetric.
    """
    if source in model[target].neighbours:
        raise ModelError.at(target, f"its link with {source!r} has no direction to reverse.")
    sign = _sign_either_way(model, source, target)
    with model.atomic():
        for name in source, target:
            if model[name].role is Role.CHANCE and not is_member(model[name]):
                model.set_relation(name, None)
        model.remove_link(source, target)
        model.add_link(target, source)
        if sign:
            model.set_sign(target, source, sign)


def _sign_either_way(model: Model, source: str, target: str) -> str | None:
    ends = model[source], model[target]
    is_symmetric = all(node.role is Role.CHANCE and len(node.states) == 2 for node in ends)
    return model[target].sign_from(source) if is_symmetric else None


def reverse_by_bayes(model: Model, source: str, target: str) -> None:
    """Turn a link round and keep the joint distribution. Each end gains the other's parents.

    Their statements were about other tables, and go, except a sign that `reverse_link` keeps.
    Follows Shachter (1986), Operations Research 34:871-882.
    """
    cause, effect = model[source], model[target]
    for node in cause, effect:
        if node.role is not Role.CHANCE or model.kind in (Kind.DAN, Kind.MID):
            raise ModelError.at(node.name, "Bayes' rule cannot reverse this link. Just reverse it.")
        if node.relation and node.relation.parameters:
            raise ModelError.at(node.name, "Bayes' rule would lose its parameters. Remove them.")
    others = [p for p in dict.fromkeys((*cause.parents, *effect.parents)) if p != source]
    with model.atomic():
        for name, parents in (source, others), (target, [*others, source]):
            model.set_relation(name, Table(model.family(name).axes, model.table(name)))
            model.set_parents(name, parents)
        prior = model.table(source)[..., None]
        joint = prior * model.table(target)
        margin = joint.sum(axis=-2, keepdims=True)
        # Given what cannot happen, any distribution will do: the prior is the least surprising.
        posterior = np.repeat(prior, joint.shape[-1], axis=-1)
        np.divide(joint, margin, out=posterior, where=margin > 0)
        reverse_link(model, source, target)
        model.set_table(target, margin[..., 0, :])
        model.set_table(source, posterior.swapaxes(-1, -2))
        sign = model[source].sign_from(target)
        model.remove_statements(source)
        model.remove_statements(target)
        model.set_sign(target, source, sign)


def free_name(stem: str, taken: Container[str]) -> str:
    """Return `stem`, or else the first of "stem 2", "stem 3" and so on that is free."""
    names = (stem if number == 1 else f"{stem} {number}" for number in count(1))
    return next(name for name in names if name not in taken)


def relabel(model: Model, name: str, states: Sequence[str]) -> None:
    """Give a node these states. Those that go hand their numbers to those that come, in order."""
    going = [state for state in model[name].states if state not in states]
    coming = [state for state in states if state not in model[name].states]
    if runs_downwards(model[name].states) != runs_downwards(states):
        going.reverse()  # so that "yes, no" becomes "present, absent"
    with model.atomic():
        for old, new in zip(going, coming, strict=False):
            model.rename_state(name, old, new)
        model.set_states(name, states)


def fragment(model: Model, names: Collection[str]) -> Model:
    """Return a model of these nodes and instances alone.

    A node that loses a parent loses its numbers too, and an input that loses its node is unbound.
    A node of an instance that is not named becomes an ordinary node. A potential comes only
    with all of its nodes.
    """
    chosen = [one for one in model.instances.values() if one.name in names]
    own = [name for name in names if name not in model.instances]
    inside = {name for one in chosen for name in model.members(one.name)}
    part, kept = model.flattened(), inside.union(own)
    for name in set(own) - inside:
        parents = [parent for parent in part[name].parents if parent in kept]
        if len(parents) < len(part[name].parents) and not is_member(part[name]):
            part.set_relation(name, None)
            part.set_parents(name, parents)
    nodes = [_cut_out(node, kept) for node in part if node.name in kept and node.name not in inside]
    used = {
        name
        for n in (*nodes, *map(part.__getitem__, inside))
        if n.relation
        for name in n.relation.parameters
    }
    measured = {n: part.criterion_of(n) for n in kept if part[n].role is Role.UTILITY}
    return Model(
        nodes=[replace(n, criterion=c.name) if (c := measured.get(n.name)) else n for n in nodes],
        kind=model.kind,
        parameters=[model.parameters[name] for name in model.parameters if name in used],
        criteria=[c for c in model.criteria.values() if c in measured.values()],
        classes=[model.classes[one.of] for one in chosen],
        instances=[
            replace(one, bindings={name: n for name, n in one.bindings.items() if n in kept})
            for one in chosen
        ],
        files=model.files,
    )


def _cut_out(node: Node, kept: set[str]) -> Node:
    if not is_member(node):
        return node
    whole = Member(tuple(one for one in kept_by(node) if kept.issuperset(one.nodes)))
    parents = tuple(parent for parent in node.parents if parent in kept)
    return replace(node, parents=parents, neighbours=node.neighbours & kept, relation=whole)


def pasted(model: Model, part: Model, offset: float, drop: float = 0.0) -> Model:
    """Return the model with a `fragment` added under free names, `offset` away and `drop` lower."""
    for name, parameter in part.parameters.items():
        if model.parameters.get(name, parameter) != parameter:
            raise PonderaError(f"the two models differ on parameter {name!r}. Make them agree.")
    _require_same_measures(model, part)
    part = part.copy()
    in_use = {split(node.name)[0] for node in model}.union(model.instances)
    taken = in_use | {split(node.name)[0] for node in part} | {*part.instances}
    for name in [name for name in part.instances if name in in_use]:
        taken.add(fresh := free_name(name, taken))
        part.rename_instance(name, fresh)
    renaming = _apart(part.own_nodes, in_use, taken)
    nodes = [_shifted(following(n, renaming), offset, offset + drop) for n in part.own_nodes]
    criteria = [c for name, c in part.criteria.items() if name not in model.criteria]
    rebound = (
        replace(one, bindings={name: renaming.name(n) for name, n in one.bindings.items()})
        for one in part.instances.values()
    )
    moved = [_shifted(one, offset, offset + drop) for one in rebound]
    return model.remade(
        [*model.own_nodes, *nodes],
        parameters={**model.parameters, **part.parameters}.values(),
        criteria=[*model.criteria.values(), *criteria],
        classes=[*model.classes.values(), *part.classes.values()],
        instances=[*model.instances.values(), *moved],
        files={**part.files, **model.files},
    )


def _apart(nodes: Iterable[Node], in_use: Container[str], taken: set[str]) -> Renamings:
    """Return free names for the variables that are in use. Their slices are renamed together."""
    places, fresh = {node.name: split(node.name) for node in nodes}, dict[str, str]()
    for variable, _ in places.values():
        if variable in in_use and variable not in fresh:
            fresh[variable] = free_name(variable, taken)
            taken.add(fresh[variable])
    return Renamings(names={n: in_slice(fresh[v], t) for n, (v, t) in places.items() if v in fresh})


def with_next_slice(model: Model, name: str) -> Model:
    """Return the model with a node's variable one slice later, as yet without links or numbers."""
    variable, time = split(name)
    if time is None or model.kind is not Kind.MID:
        raise ModelError.at(name, f"it is in no slice. In a Markov model, name it '{name} [0]'.")
    later = replace(
        model[name], name=in_slice(variable, time + 1), parents=(), relation=None, statements=()
    )
    return model.remade([*model.own_nodes, _shifted(later, _SLICE_WIDTH, 0)])


def _require_same_measures(model: Model, part: Model) -> None:
    """A utility with no criterion counts as the first, so a payoff could turn into a cost."""
    for one, other in (model, part), (part, model):
        if other.criteria and not one.criteria and any(n.role is Role.UTILITY for n in one):
            raise PonderaError(
                "only one of the two models has criteria. Give the other some first."
            )
    for name, criterion in part.criteria.items():
        if model.criteria.get(name, criterion) != criterion:
            raise PonderaError(f"the two models differ on criterion {name!r}. Make them agree.")


def _shifted(thing: _Placed, across: float, down: float) -> _Placed:
    at = thing.position
    return replace(thing, position=(at[0] + across, at[1] + down)) if at else thing
