"""The edits of a chain graph: undirected links, and the potentials of their components."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import reduce

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import ModelError, PonderaError, UnknownName, listing
from pondera.model import rules
from pondera.model.chains import chain_order
from pondera.model.composition import Composition
from pondera.model.formula import without_rests
from pondera.model.kind import Kind
from pondera.model.names import distinct_names
from pondera.model.node import Node, Role
from pondera.model.relations import Cells, Family, Table
from pondera.model.relations.cells import table_of
from pondera.model.relations.member import (
    Member,
    Potential,
    family_for,
    held_together,
    is_member,
    kept_by,
)
from pondera.model.relations.table import blank_table

_Names = str | Sequence[str]


class Potentials(Composition):
    """A model without the edits of single nodes, which `Model` adds."""

    @property
    def potentials(self) -> tuple[Potential, ...]:
        return tuple(potential for node in self for potential in kept_by(node))

    def potentials_of(self, name: str) -> tuple[Potential, ...]:
        """Return the potentials of a node's component."""
        return tuple(one for member in self.component(name) for one in kept_by(self[member]))

    def potential(self, nodes: _Names) -> Floats:
        """Return the weights of just these nodes, with an axis for each in the order given."""
        names = distinct_names(nodes, "node")
        tables = (
            one.weights(self._draws)[0].transpose([one.nodes.index(name) for name in names])
            for one in self._potentials_on(names)
        )
        return np.array(reduce(np.multiply, tables))

    def add_potential(self, nodes: _Names, table: Cells = None, *, given: _Names = ()) -> None:
        """Weigh each combination of these nodes' states, and add the links that this needs.

        `table` is written as a utility's is. Without one, the weights are blank.

        Nodes become neighbours, except for decisions, those
        that are `given` and those that are already parents of the others' components. These become
        parents. A node's own table becomes one more potential.

        >>> import pondera
        >>> model = pondera.Model()
        >>> model.add_chance("A", ["no", "yes"])
        >>> model.add_chance("B", ["no", "yes"])
        >>> model.add_potential(["A", "B"], {"no": [3, 1], "yes": [1, 3]})
        >>> round(pondera.infer(model, {"A": "yes"})["B"]["yes"], 4)
        0.75
        """
        names, parents = distinct_names(nodes, "node"), distinct_names(given, "parent")
        names = (*(parent for parent in parents if parent not in names), *names)
        above = [name for name in names if name in parents or self._is_above(name, names)]
        if not (members := [name for name in names if name not in above]):
            raise PonderaError("a potential needs a chance node that is not given. Name one.")
        fresh = self._linked(members, above)
        potential = Potential(
            _table_or_blank(self._family_over(names, members[-1]), table), frozenset(above)
        )
        fresh[potential.keeper] = keeping(fresh[potential.keeper], [potential])
        self._commit(fresh.values())

    def set_potential(self, nodes: _Names, table: Cells) -> None:
        """Replace the weights of just these nodes. `table` follows the order given."""
        names = distinct_names(nodes, "node")
        old = self._potentials_on(names)[0]
        family = self._family_over(names, old.keeper)
        relaid = _table_or_blank(family, table).bound(self._family_over(old.nodes, old.keeper))
        self._replace_potentials(names, {id(old): replace(old, table=relaid)})

    def remove_potential(self, nodes: _Names) -> None:
        """Remove the weights of just these nodes. Their links stay."""
        self._replace_potentials(distinct_names(nodes, "node"), {})

    # How these edits are made

    def _potentials_on(self, names: Collection[str]) -> list[Potential]:
        found = [one for n in names for one in kept_by(self[n]) if {*one.nodes} == {*names}]
        if not found:
            raise UnknownName(f"there is no potential of just {listing(names)}. Use add_potential.")
        return found

    def _replace_potentials(self, names: Collection[str], new: Mapping[int, Potential]) -> None:
        """Remove the potentials of these nodes, except where `new` has one for their `id`."""

        def revised(node: Node) -> Node:
            kept = (p for p in kept_by(node) if id(p) in new or {*p.nodes} != {*names})
            return replace(node, relation=Member(tuple(new.get(id(p), p) for p in kept)))

        self._commit([revised(self[one.keeper]) for one in self._potentials_on(names)])

    def _family_over(self, names: Sequence[str], keeper: str) -> Family:
        family = family_for(keeper, [self[name] for name in names], self._draws)
        return family._replace(may_guess=self._may_guess)

    def _is_above(self, name: str, others: Collection[str]) -> bool:
        if self[name].role is Role.DECISION:
            return True
        children = self._children[name]
        return bool(children) and not self._with_neighbours(children).isdisjoint(others)

    def _linked(self, members: Sequence[str], parents: Sequence[str] = ()) -> dict[str, Node]:
        """Return these nodes as neighbours of each other, and children of all the `parents`."""
        fresh = {}
        for name in members:
            node = self._as_member(name)
            above = tuple(dict.fromkeys((*node.parents, *parents)))
            beside = node.neighbours.union(members) - {name}
            fresh[name] = replace(node, parents=above, neighbours=beside)
        if parents or any(self._children.values()):
            chain_order({**self._nodes, **fresh})
        return fresh

    def _as_member(self, name: str) -> Node:
        node, family = self[name], self.family(name)
        rules.require_may_be_member(node, self._kind)
        if is_member(node):
            return node
        own = (
            ()
            if node.relation is None
            else (Potential(self._weights(family), frozenset(node.parents)),)
        )
        return replace(node, relation=Member(own))

    def _weights(self, family: Family) -> Table:
        """Return a node's distribution as a table in which no cell is the rest of its column."""
        relation = family.node.relation
        if isinstance(relation, Table) and (relation.parameters or relation.blanks().any()):
            columns = relation.cells().reshape(-1, len(family.node.states)).tolist()
            blank = [None] * len(family.node.states)
            rows = [blank if None in cells else list(without_rests(cells)) for cells in columns]
            over = self._family_over([axis.name for axis in relation.axes], family.node.name)
            return table_of(over, np.array(rows, dtype=object).reshape(relation.values.shape))
        if relation is not None and relation.parameters:
            raise family.error(
                "as a potential, its relation would lose its parameters. Make it a table."
            )
        return Table(family.axes, self.table(family.node.name))

    def _join(self, one: str, other: str) -> None:
        if self[other].name in self[one].neighbours or one == other:
            cause = "a link needs two nodes" if one == other else f"it is already linked to {one!r}"
            raise ModelError.at(other, f"{cause}. Choose another node.")
        self._commit(self._linked([one, other]).values())

    def _part(self, one: str, other: str) -> None:
        ends = self[one], self[other]
        self._commit([replace(end, neighbours=end.neighbours - {one, other}) for end in ends])

    def _commit(self, changed: Iterable[Node]) -> None:
        is_chain = self._kind is Kind.CHAIN_GRAPH
        super()._commit(self._followed(changed) if is_chain else changed)

    def _remove(self, names: Sequence[str]) -> None:
        if self._kind is not Kind.CHAIN_GRAPH:
            super()._remove(names)
            return
        beside = (self[other] for name in names for other in self[name].neighbours)
        loose = [replace(node, neighbours=node.neighbours.difference(names)) for node in beside]
        with self.atomic():
            super()._commit(n for n in self._followed(loose, names) if n.name not in names)
            super()._remove(names)

    def _followed(self, changed: Iterable[Node], gone: Collection[str] = ()) -> list[Node]:
        """Return these nodes and others, with potentials that follow lost links and new states."""
        fresh = {node.name: node for node in changed}
        nodes = ChainMap(fresh, self._nodes)
        moved = [name for name in fresh if name in self and _upsets(self[name], fresh[name])]
        near = (k for n in (*moved, *gone) for k in (n, *self.neighbours(n), *self.children(n)))
        keepers = [nodes[name] for name in dict.fromkeys(near) if kept_by(nodes[name])]
        fresh |= {node.name: replace(node, relation=Member()) for node in keepers}
        relinked = (n for n in fresh.values() if n.name in self and _differs(self[n.name], n))
        if gone or any(relinked):  # a constraint can name any node of its component
            fresh |= {n.name: n for n in self if n.statements and n.name not in fresh}
        left = {name: nodes[name] for name in nodes if name not in gone} if gone else nodes
        for potential in (one for node in keepers for one in kept_by(node)):
            if fitted := self._fitted_potential(potential, left):
                fresh[fitted.keeper] = keeping(nodes[fitted.keeper], [fitted])
        return list(fresh.values())

    def _fitted_potential(
        self, potential: Potential, nodes: Mapping[str, Node]
    ) -> Potential | None:
        if not (names := held_together(potential, nodes)):
            return None
        family = family_for(potential.keeper, [nodes[n] for n in names if n in nodes], self._draws)
        table = potential.table.fitted(family._replace(may_guess=self._may_guess))
        return Potential(table, potential.given.intersection(axis.name for axis in table.axes))


def keeping(node: Node, potentials: Iterable[Potential]) -> Node:
    """Return a member that keeps these potentials too."""
    return replace(node, relation=Member((*kept_by(node), *potentials)))


def with_potentials(nodes: Iterable[Node], potentials: Iterable[Potential]) -> list[Node]:
    """Return nodes that have these potentials and the links that they need, to make a model of."""
    beside: dict[str, set[str]] = {}
    above: dict[str, list[str]] = {}
    kept: dict[str, list[Potential]] = {}
    for potential in potentials:
        kept.setdefault(potential.keeper, []).append(potential)
        for name in (members := potential.members):
            beside.setdefault(name, set()).update(members)
            above.setdefault(name, []).extend(sorted(potential.given))

    def member(node: Node) -> Node:
        parents = tuple(dict.fromkeys((*node.parents, *above[node.name])))
        neighbours = node.neighbours | (beside[node.name] - {node.name})
        return keeping(
            replace(node, parents=parents, neighbours=neighbours), kept.get(node.name, ())
        )

    return [member(node) if node.name in beside else node for node in nodes]


def _table_or_blank(family: Family, cells: Cells) -> Table:
    return blank_table(family) if cells is None else table_of(family, cells)


def _differs(old: Node, new: Node) -> bool:
    return _upsets(old, new) or _upsets(new, old)


def _upsets(old: Node, new: Node) -> bool:
    has_links = new.neighbours >= old.neighbours and {*new.parents} >= {*old.parents}
    return old.states != new.states or not has_links
