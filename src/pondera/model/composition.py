"""The edits that make a model of classes, or make it one: instances, bindings, the interface.

Follows Koller and Pfeffer (1997), "Object-oriented Bayesian networks", UAI 13:302-313. A model
holds its instances' nodes flat, so no algorithm knows of classes.
"""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import replace
from functools import partial, reduce
from itertools import takewhile
from math import inf
from os import PathLike
from typing import Any, Self

from pondera.base.errors import PonderaError, listing
from pondera.model import classes, findings, rules
from pondera.model.assumptions import Assumptions
from pondera.model.contents import require_known
from pondera.model.findings import Evidence, Finding
from pondera.model.graph import parents_first
from pondera.model.instance import (
    Instance,
    Origin,
    Renamings,
    check_bindings,
    following,
    nodes_of,
)
from pondera.model.node import Node
from pondera.model.relations import Renaming

_File = str | PathLike[str] | None


class Composition(Assumptions):
    """A model without the edits of its own nodes, which `Model` adds."""

    # Empty but within `without_guessing`. Copies share the list, so its end reaches them too.
    _caution: Sequence[bool] = ()

    @contextmanager
    def without_guessing(self) -> Iterator[None]:
        """Within this block, leave blank the numbers that rested on a lost parent or state.

        Edits otherwise make them up, by averaging or rescaling.
        """
        if not self._may_guess:
            yield
            return
        self._caution = caution = [True]
        try:
            yield
        finally:
            caution.clear()

    @property
    def _may_guess(self) -> bool:
        return not self._caution

    def set_interface(
        self,
        *,
        inputs: str | Sequence[str] | None = None,
        outputs: str | Sequence[str] | None = None,
    ) -> None:
        """Say which nodes an instance of this model can have bound, and which can be parents.

        What is left out stays as it is.
        """
        self._set_interface(
            self._inputs if inputs is None else inputs,
            self._outputs if outputs is None else outputs,
        )

    def add_instance(
        self,
        name: str,
        cls: Self | str,
        *,
        bind: Mapping[str, str] | None = None,
        position: tuple[float, float] | None = None,
        comment: str = "",
        file: _File = None,
    ) -> None:
        """Add the nodes of a class, named like "name.Node". `bind` maps its inputs to nodes here.

        `cls` is a model with a name, or the name of a class that this model already has. `file`
        is where it is kept, from this model's folder, so that saving can refer to it.
        """
        if isinstance(cls, str):
            require_known(cls, self._classes, "class")
            cls = self._classes[cls]
        known = classes.joined(self._classes, [cls])
        instance = Instance(name, cls.name, {} if bind is None else bind, position, comment)
        self._require_free(name)
        is_new = len(known) > len(self._classes) or file is not None
        with self.atomic() if is_new else nullcontext():  # which copies the whole model
            if is_new:
                self.set_class(cls, file=file)
            classes.require_room(len(self._origins) + len(cls))
            self._place(instance)

    def bind(self, instance: str, input: str, node: str | None) -> None:
        """Put a node in the place of an instance's input, or with None its default again."""
        old = self._instance(instance)
        require_known(input, self._classes[old.of].inputs, "input")
        others = {name: source for name, source in old.bindings.items() if name != input}
        self._place(replace(old, bindings=others if node is None else {**others, input: node}))

    def describe_instance(self, name: str, **description: Any) -> None:
        """Set an instance's `position` or `comment`."""
        for key in description:
            require_known(key, ("position", "comment"), "part of an instance named")
        described = replace(self._instance(name), **description)
        with self._editing():
            self._instances[name] = described

    def remove_instance(self, name: str) -> None:
        """Remove an instance's nodes, as `remove_node` would. Its class stays in the model."""
        members = self.members(name)
        with self.atomic():
            del self._instances[name]
            self._remove(members)

    def rename_instance(self, old: str, new: str) -> None:
        if (instance := self._instance(old)).name == new:
            return
        renamed = replace(instance, name=new)
        self._require_free(new)
        moves = [Renaming(n, renamed.node(self._origins[n].node)) for n in self.members(old)]
        with self.atomic():
            listed = (renamed if i is instance else i for i in self._instances.values())
            self._instances = {one.name: one for one in listed}
            self._rebuild(self._following(self.own_nodes, moves), {old: new})

    def set_class(self, cls: Self, *, file: _File = None) -> None:
        """Add a class, or replace the one of its name and remake every instance, at any depth.

        Links and bindings follow what was renamed in it. A class that changes no longer stands
        for its old file, and is saved within the model unless `file` names one.
        """
        given = classes.with_nested(cls)
        every = classes.inner_first({**self._classes, **given}, self.name)
        changed: set[str] = set()
        for name, one in every.items():
            if not changed.isdisjoint(classes.used_by(one)):
                every[name] = one if name in given else one._with_classes(every, changed)
            elif name in self._classes and one.is_like(self._classes[name]):
                every[name] = self._classes[name]
                continue
            changed.add(name)
        every = classes.inner_first(every, self.name)  # as the outer ones may have grown
        named = given if file is not None else changed.intersection(given) - self._classes.keys()
        files = {n: f for n, f in classes.files_of(cls, file).items() if n in named}
        with self.atomic():
            if changed:
                self._take(every)
            self._files = {n: f for n, f in self._files.items() if n not in changed} | files

    def set_file(self, name: str, file: _File) -> None:
        """Say which file holds a class, from this model's folder, or with None that none does."""
        require_known(name, self._classes, "class")
        path = {} if file is None else {name: classes.checked_file(file)}
        with self._editing():
            self._files = {n: f for n, f in self._files.items() if n != name} | path

    def remove_class(self, name: str) -> None:
        """Remove a class that has no instances. Its parameters and criteria stay."""
        require_known(name, self._classes, "class")
        users = [i.name for i in self._instances.values() if i.of == name]
        users += [outer for outer, cls in self._classes.items() if name in classes.used_by(cls)]
        if users:
            raise PonderaError(f"class {name!r} is used by {listing(users)}. Remove them first.")
        self.set_file(name, None)
        del self._classes[name]

    # How these edits are made

    def _require_free(self, name: str) -> None:
        if name in self._nodes or name in self._instances:
            raise PonderaError(f"{name!r} already exists. Give the instance another name.")

    def _place(self, instance: Instance) -> None:
        """Add or remake one instance, in a time that does not grow with the model."""
        cls, is_new = self._classes[instance.of], instance.name not in self._instances
        before = [] if is_new else self.members(instance.name)
        check_bindings(instance, cls, self._nodes)
        self._require_visible(instance.bindings.values(), instance.error)
        made = nodes_of(instance, cls)
        fresh = {node.name: node for node in made.values()}
        if taken := [name for name in fresh.keys() - before if name in self._nodes]:
            raise instance.error(f"its node {taken[0]!r} has the name of another. Rename one.")
        if not is_new:
            self._refuse_circle(instance, fresh)
        self._admit(fresh, classes.kind_with(self._kind, cls))
        self._instances[instance.name] = instance
        self._origins |= {n.name: Origin(instance.name, cls.name, i) for i, n in made.items()}
        for name in before:
            if name not in fresh:
                self._forget(name)

    def _refuse_circle(self, instance: Instance, fresh: Mapping[str, Node]) -> None:
        old = self._instances[instance.name]
        moved = [old.node(n) for n, node in instance.bindings.items() if old.node(n) != node]
        # Only the children of an input that is bound anew can close a cycle.
        if not self.descendants(*moved).isdisjoint(instance.bindings.values()):
            nodes = ChainMap(dict(fresh), self._nodes)
            parents_first(fresh, lambda name: nodes[name].parents)

    def _remove(self, names: Sequence[str]) -> None:
        """Remove nodes. Inputs that were bound to them have their defaults again."""
        gone = set(names)
        for one in [i for i in self._instances.values() if gone.intersection(i.bindings.values())]:
            kept = {name: node for name, node in one.bindings.items() if node not in gone}
            self._place(replace(one, bindings=kept))
        children = dict.fromkeys(c for name in names for c in self.children(name) if c not in gone)
        self._commit([self._refitted(child, gone) for child in children])
        for name in names:
            self._forget(name)

    def _forget(self, name: str) -> None:
        for parent in self._nodes.pop(name).parents:
            self._children.get(parent, {}).pop(name, None)
        self._children.pop(name)
        self._origins.pop(name, None)
        self._inputs = tuple(n for n in self._inputs if n != name)
        self._outputs = tuple(n for n in self._outputs if n != name)
        self._carry_findings(name, name, _lost)

    def _follow(self, renaming: Renaming) -> None:
        """Carry the interface and the bindings over to new names."""
        self._inputs = tuple(map(renaming.name, self._inputs))
        self._outputs = tuple(map(renaming.name, self._outputs))
        for name, instance in self._instances.items():
            bindings = {key: renaming.name(node) for key, node in instance.bindings.items()}
            if bindings != instance.bindings:
                self._instances[name] = replace(instance, bindings=bindings)

    def _following(self, own: Iterable[Node], renamings: Iterable[Renaming]) -> list[Node]:
        """Carry all that refers to instances' nodes over to their new names and states."""
        moved = {renaming.old: renaming for renaming in renamings}
        names = Renamings(names={old: renaming.new for old, renaming in moved.items()})
        self._follow(names)
        self._history += tuple(moved.values())
        for store, name, case in self._stored():
            store[name] = {
                names.name(node): _relabelled(found, moved[node].states) if node in moved else found
                for node, found in case.items()
            }
        return [reduce(following, [moved[p] for p in n.parents if p in moved], n) for n in own]

    def _replayed(self, own: Iterable[Node], of: str, change: Renaming) -> list[Node]:
        """Follow a renaming that was made in a class."""
        renamings = []
        for one in [instance for instance in self._instances.values() if instance.of == of]:
            if change.old in one.bindings:
                bindings = {change.name(name): node for name, node in one.bindings.items()}
                self._instances[one.name] = replace(one, bindings=bindings)
            else:
                old, new = one.node(change.old), f"{one.name}.{change.new}"
                renamings.append(Renaming(old, new, change.states))
        return self._following(own, renamings)

    def _with_classes(self, every: Mapping[str, Self], changed: Container[str]) -> Self:
        """Return this class with the new forms of those within it."""
        twin = self.copy()
        try:
            twin._take(classes.joined({}, [every[name] for name in classes.used_by(self)]))
        except PonderaError as error:
            raise PonderaError(f"in class {self.name!r}, {error}") from None
        twin._files = {name: file for name, file in twin._files.items() if name not in changed}
        return classes.with_nested(twin)[twin.name]

    def _take(self, every: dict[str, Self]) -> None:
        """Have these classes in place of the present ones. The caller undoes a failure."""
        before, own = self.copy(), self.own_nodes
        for name in classes.used_by(self):
            for change in every[name]._renamed_since(self._classes[name]):
                own = self._replayed(own, name, change)
        self._classes = every
        self._parameters = classes.updated(before, self, "parameters")
        self._draws = {name: parameter.as_draw for name, parameter in self._parameters.items()}
        self._criteria = classes.updated(before, self, "criteria")
        if any(every[name] is not before._classes[name] for name in classes.used_by(self)):
            self._rebuild(own, {})
        classes.require_same_measures(before, self)
        self._disinherit(before)

    def _renamed_since(self, old: Self) -> list[Renaming]:
        """Return the renamings that lead here from another form of this class, as far as known."""
        pairs = zip(old._history, self._history, strict=False)
        shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], pairs))
        undone = reversed(old._history[shared:])
        back = [Renaming(r.new, r.old, {b: a for a, b in r.states.items()}) for r in undone]
        return (
            [] if back and old._lineage is not self._lineage else [*back, *self._history[shared:]]
        )

    def _disinherit(self, before: Self) -> None:
        """Drop what the classes no longer have, unless the model itself uses it."""
        drops = {"parameters": self.remove_parameter, "criteria": self.remove_criterion}
        for part, drop in drops.items():
            for _, item in classes.offers(before, part):
                with suppress(PonderaError):  # it is in use, or a class still has it
                    drop(item.name)

    def _rebuild(self, own: Iterable[Node], renamed: Mapping[str, str]) -> None:
        """Remake every instance where it stood among the nodes. `renamed` is of instances."""
        owners = (self._origins[n].instance if n in self._origins else n for n in self._nodes)
        rank = {renamed.get(name, name): at for at, name in enumerate(dict.fromkeys(owners))}
        nodes = self._expanded(own)
        for name, node in nodes.items():
            if name not in self._origins and not self._origins.keys().isdisjoint(node.parents):
                nodes[name] = self._fitted(node, nodes)
        owner = {n: self._origins[n].instance if n in self._origins else n for n in nodes}
        self._assemble({n: nodes[n] for n in sorted(nodes, key=lambda n: rank.get(owner[n], inf))})
        for name in {name for _, _, case in self._stored() for name in case}:
            if name in nodes:
                carry = partial(findings.with_states, renamed={}, node=nodes[name])
            self._carry_findings(name, name, carry if name in nodes else _lost)

    def _fitted(self, node: Node, nodes: Mapping[str, Node]) -> Node:
        family = rules.family_of(node, nodes, self._draws, self._kind)
        links = (node.condition_from(p.name).within(p.states, node.states) for p in family.parents)
        return replace(
            node,
            relation=node.relation.fitted(family._replace(may_guess=self._may_guess))
            if node.relation
            else None,
            conditions=frozenset(link for link in links if not link.is_plain),
        )

    def _refitted(self, name: str, without: Container[str]) -> Node:
        parents = tuple(parent for parent in self[name].parents if parent not in without)
        return self._fitted(replace(self[name], parents=parents), self._nodes)

    def _stored(self) -> list[tuple[dict[str, Evidence], str, Evidence]]:
        """Return each case's findings and its interventions, with where they are kept."""
        stores = self._cases, self._interventions
        return [(store, name, case) for store in stores for name, case in store.items()]

    def _carry_findings(
        self, old: str, new: str, carry: Callable[[Finding], Finding | None]
    ) -> None:
        for store, name, case in self._stored():
            if old in case:
                carried = {**case, old: carry(case[old])}
                store[name] = {
                    new if node == old else node: finding
                    for node, finding in carried.items()
                    if finding is not None
                }


def _lost(_: Finding) -> None:
    return None


def _relabelled(finding: Finding, states: Mapping[str, str]) -> Finding:
    if isinstance(finding, Mapping):
        return {states.get(state, state): weight for state, weight in finding.items()}
    return states.get(finding, finding) if isinstance(finding, str) else finding
