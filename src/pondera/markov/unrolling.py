"""Every node in every slice up to the horizon, without copying any relation.

`X [t]` takes the relation of the latest declared `X [s]` with s <= t, and its temporal parents
move on by t - s.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import NamedTuple

from pondera.base.errors import ModelError, UnknownName, listing, remedy
from pondera.lowering.utility import counted_terms, left_out
from pondera.model import Model, Node, Role
from pondera.model.criterion import PLAIN, Criterion
from pondera.model.relations import Family, Relation, SameAsPrevious, Sum
from pondera.model.timing import in_slice, split


class Instance(NamedTuple):
    """A node in one slice. `parents` are instances, in the order of the family's parents."""

    name: str
    variable: str
    time: int | None
    family: Family  # as it was declared
    parents: tuple[str, ...]

    @property
    def node(self) -> Node:
        return self.family.node

    @property
    def is_free(self) -> bool:
        return self.node.role is Role.DECISION and self.node.relation is None

    def given(self, relation: Relation) -> "Instance":
        return self._replace(
            family=self.family._replace(node=replace(self.node, relation=relation))
        )

    def following(self, family: Family) -> "Instance":
        """Return this instance as made from another declaration, which may have more parents."""
        shift = (self.time or 0) - (split(family.node.name)[1] or 0)
        parents = map(split, family.node.parents)
        moved = [in_slice(v, None if time is None else time + shift) for v, time in parents]
        return self._replace(family=family, parents=tuple(moved))


class Term(NamedTuple):
    """What one utility in one slice is multiplied by, apart from its criterion's scale."""

    criterion: Criterion
    paths: int  # along which sums reach it
    weight: float = 1.0
    discount: float = 1.0

    @property
    def factor(self) -> float:
        return self.paths * self.weight * self.discount


class Unrolling:
    """`instances` by name: the atemporal ones, and then slice after slice."""

    def __init__(self, model: Model) -> None:
        self.model, self.last = model, model.timing.last
        self.declared = _declared(model)
        self.instances = {node.name: _atemporal(model, node) for node in model if not _timed(node)}
        for instance in self.instances.values():
            self._require_within(instance)
        self.instances |= {one.name: one for one in self._temporal(range(self.last + 1))}

    def __getitem__(self, name: str) -> Instance:
        if isinstance(name, str) and name in self.instances:
            return self.instances[name]
        variable, time = split(str(name))
        if variable not in self.declared:
            raise UnknownName(f"there is no node {name!r}. {remedy(name, self.model.nodes)}")
        first = min(self.declared[variable])
        span = f"{variable!r} has the slices {first} to the horizon, {self.last}"
        if time is None:
            raise UnknownName(f"{span}. Name one, as in {in_slice(variable, first)!r}.")
        raise UnknownName(f"there is no node {name!r}: {span}.")

    def parents(self, name: str) -> tuple[str, ...]:
        return self.instances[name].parents

    def declaration(self, instance: Instance) -> Node:
        """Return the model's node from which an instance is made."""
        if instance.time is None:
            return self.model[instance.name]
        slices = self.declared[instance.variable]
        return slices[max(time for time in slices if time <= instance.time)]

    def slices_of(self, name: str) -> list[Instance]:
        """Return an atemporal node, all the slices of a variable, or those from a named one on."""
        variable, start = split(name) if isinstance(name, str) else ("", None)
        if variable not in self.declared or (start is None and name in self.instances):
            return [self[name]]
        start = min(self.declared[variable]) if start is None else self[name].time or 0
        return [self.instances[in_slice(variable, t)] for t in range(start, self.last + 1)]

    def terms(self, excluded: Collection[str] = ()) -> dict[str, Term]:
        """Return the utilities that the total adds up. A one-off counts once, and in full."""
        model, timing = self.model, self.model.timing
        # An operand in the last slices stays one, though what it feeds lies past the horizon.
        beyond = self._temporal(range(self.last + 1, self.last + 1 + self._reach()), Role.UTILITY)
        every = {i.name: i for i in (*self.instances.values(), *beyond) if i.family.is_utility}
        operands = {name: [p for p in i.parents if p in every] for name, i in every.items()}
        sums = {name for name, one in every.items() if isinstance(one.node.relation, Sum)}
        # A one-off goes by its own name, and a slice takes the others of its variable with it.
        nodes = [split(name) for name in left_out(model, excluded)]
        named = {(variable, time is None) for variable, time in nodes}
        gone = {name for name, one in every.items() if (one.variable, one.time is None) in named}
        counts = counted_terms(operands, sums, gone)
        criteria = {
            name: model.criterion_of(name) or PLAIN for name in {every[n].node.name for n in counts}
        }
        weights = timing.weights().tolist()
        discounts = {c: timing.discounts(c).tolist() for c in set(criteria.values())}
        by_node = {name: (criterion, discounts[criterion]) for name, criterion in criteria.items()}
        terms = {}
        for name in filter(counts.__contains__, self.instances):
            time, (criterion, factors) = every[name].time, by_node[every[name].node.name]
            timed = () if time is None else (weights[time], factors[time])
            terms[name] = Term(criterion, counts[name], *timed)
        return terms

    def _reach(self) -> int:
        return max((max(slices) for slices in self.declared.values()), default=0)

    def _temporal(self, times: range, role: Role | None = None) -> Iterator[Instance]:
        current: dict[str, tuple[Family, list[tuple[str, int | None]]]] = {}
        for time in range(times.stop):
            for variable, slices in self.declared.items():
                if time in slices and role in (None, slices[time].role):
                    node = slices[time]
                    lags = [(v, t if t is None else time - t) for v, t in map(split, node.parents)]
                    current[variable] = self.model.family(node.name), lags
            for variable, (family, lags) in current.items() if time >= times.start else ():
                parents = tuple([v if lag is None else f"{v} [{time - lag}]" for v, lag in lags])
                yield Instance(f"{variable} [{time}]", variable, time, family, parents)

    def _require_within(self, instance: Instance) -> None:
        for parent in instance.parents:
            if (split(parent)[1] or 0) > self.last:
                cause = f"its parent {parent!r} lies past the horizon, {self.last}. Lengthen that."
                raise ModelError.at(instance.name, cause)


def _timed(node: Node) -> bool:
    return split(node.name)[1] is not None


def _atemporal(model: Model, node: Node) -> Instance:
    return Instance(node.name, node.name, None, model.family(node.name), node.parents)


def _declared(model: Model) -> dict[str, dict[int, Node]]:
    """Return each temporal variable's nodes that have a relation of their own, by slice."""
    slices = defaultdict[str, dict[int, Node]](dict)
    for node in model:
        variable, time = split(node.name)
        if time is not None:
            slices[variable][time] = node
    for nodes in slices.values():
        first = nodes[min(nodes)]
        if isinstance(first.relation, SameAsPrevious):
            raise ModelError.at(first.name, "no earlier slice has a relation for it to follow.")
        for node in nodes.values():
            if (node.role, node.states) != (first.role, first.states):
                states = listing(first.states) or "none, as it is a number"
                raise ModelError.at(
                    node.name,
                    f"it must be a {first.role} node with the states of {first.name!r}, in the "
                    f"same order: {states}.",
                )
    return {
        variable: {t: n for t, n in nodes.items() if not isinstance(n.relation, SameAsPrevious)}
        for variable, nodes in slices.items()
    }
