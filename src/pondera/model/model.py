"""The model, and the checked edits that are the only way to change it."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any, TypedDict, Unpack, cast

from pondera.base.errors import ModelError, PonderaError, remedy
from pondera.model import findings, rules
from pondera.model.chains import chain_order
from pondera.model.contents import as_properties
from pondera.model.domain import Domain, Intervals, Labelled, Numbered, Numeric
from pondera.model.findings import Evidence
from pondera.model.instance import following
from pondera.model.kind import Kind
from pondera.model.names import as_names, checked_name, distinct_names
from pondera.model.node import End, Node, Properties, Role
from pondera.model.relations import (
    Cells,
    Delta,
    Function,
    Gate,
    Recipe,
    Relation,
    Renaming,
    Shift,
    Sum,
    Table,
)
from pondera.model.relations.cells import table_of, with_column
from pondera.model.stating import Stating
from pondera.model.timing import Timing, in_slice, renamed_in_time, split
from pondera.model.walks import parents_first


class Description(TypedDict, total=False):
    """What a node carries besides its states, links and numbers."""

    position: tuple[float, float] | None
    comment: str
    title: str
    purpose: str
    relevance: float | None
    high: End
    unit: str
    precision: float | None
    points: int | None
    criterion: str | None
    properties: Properties
    always_observed: bool


class Model(Stating):
    """A Bayesian network; with a decision or a utility an influence diagram, or another `Kind`.

    An edit that would break a rule raises `PonderaError` and changes nothing. A model may be
    unfinished; `problems` lists what is missing.

    >>> import pondera
    >>> model = pondera.Model("disease-test")
    >>> model.add_chance("Disease", {"absent": 0.92, "present": 0.08})
    >>> model.add_chance("Test", ["negative", "positive"], parents=["Disease"],
    ...                  table={"absent": [0.96, 0.04], "present": [0.25, 0.75]})
    >>> round(pondera.infer(model, {"Test": "positive"})["Disease"]["present"], 4)
    0.6198
    """

    # Adding and removing nodes

    def add_chance(
        self,
        name: str,
        states: Sequence[str] | Mapping[str, float | str] | Domain,
        *,
        parents: str | Sequence[str] = (),
        table: Cells = None,
        relation: Recipe | str | None = None,
        **description: Unpack[Description],
    ) -> None:
        """Add an uncertain variable. Without parents, `states` may map each to its probability.

        `table` maps the parents' states to the node's probabilities. `relation` is any other
        form: an expression as text, or one such as `noisy_or(...)`, which names the parents itself.
        """
        if isinstance(states, Mapping):
            if table is not None or parents:
                raise ModelError.at(name, "list its states, and give the numbers as its table.")
            table, states = list(states.values()), list(states)
        self._add(name, Role.CHANCE, states, parents, table, relation, description)

    def add_numeric(
        self,
        name: str,
        value: float | str | None = None,
        *,
        parents: str | Sequence[str] = (),
        table: Cells = None,
        relation: Recipe | str | None = None,
        **description: Unpack[Description],
    ) -> None:
        """Add a continuous quantity, such as "Normal(2 * Dose, sd=3)" or "Men + Women".

        `value` is a number or an expression. A `table` or any `relation` will do in its place.
        """
        if value is not None:
            if table is not None or relation is not None:
                raise ModelError.at(name, "give it just one of a value, a table and a relation.")
            with rules.blaming(name):
                relation = Function(value) if isinstance(value, str) else Delta(value)
        self._add(name, Role.CHANCE, Numeric(), parents, table, relation, description)

    def add_decision(
        self,
        name: str,
        options: Sequence[str] | Domain,
        *,
        parents: str | Sequence[str] = (),
        **description: Unpack[Description],
    ) -> None:
        """Add a choice, made knowing its `parents` and all that was known at earlier ones."""
        self._add(name, Role.DECISION, options, parents, None, None, description)

    def add_utility(
        self,
        name: str,
        *,
        parents: str | Sequence[str] = (),
        table: Cells = None,
        relation: Recipe | str | None = None,
        **description: Unpack[Description],
    ) -> None:
        """Add a payoff: a table over its parents, or a `relation`. Utilities as parents add up."""
        parents = distinct_names(parents, "parent")
        if (
            table is None
            and relation is None
            and any(self[p].role is Role.UTILITY for p in parents)
        ):
            relation = Sum()
        self._add(name, Role.UTILITY, Numeric(), parents, table, relation, description)

    def remove_node(self, name: str) -> None:
        """Remove a node with its links and findings. See `remove_link` for its children."""
        self._require_own(self[name].name)
        with self.atomic() if self._instances else nullcontext():
            self._remove([name])

    def rename_node(self, old: str, new: str) -> None:
        """In a Markov model, a variable's other slices get the new name too."""
        if self[old].name == new:
            return
        self._require_new(new)
        if self._kind is not Kind.MID:
            self._rename(Renaming(old, new))
            return
        with self.atomic():
            for before, after in renamed_in_time(old, new, self._slices(old), self._nodes).items():
                self._rename(Renaming(before, after))
            moved = (new, *self.children(new))  # which another slice may no longer suit
            self._commit([self[name] for name in moved])

    def describe(self, name: str, **description: Unpack[Description]) -> None:
        """Set a node's position, comment, title, unit or any other part of its `Description`.

        In a Markov model, a unit and a precision go to all the slices of the variable.
        """
        shared: Any = {k: v for k, v in description.items() if k in ("unit", "precision")}
        others = [n for n in self._slices(name) if n != name] if shared else []
        own = _described(self[name], description)
        self._commit([own, *(_described(self[other], shared) for other in others)])

    # Links

    def add_link(self, source: str, target: str, *, directed: bool = True) -> None:
        """Make `source` a parent of `target`, which at first does not depend on it.

        An undirected link makes a chain graph, and turns each end's table into a potential.
        """
        if not directed:
            self._join(source, target)
            return
        if self[source].name in self[target].parents:
            raise ModelError.at(target, f"it already has the parent {source!r}.")
        self.set_parents(target, (*self[target].parents, source))

    def remove_link(self, source: str, target: str) -> None:
        """Remove a link. A table that depended on `source` is averaged over its states.

        So is a potential that needed the link, over its parent or its earlier end.
        """
        if self[source].name in self[target].neighbours:
            self._part(source, target)
            return
        if self[source].name not in self[target].parents:
            advice = remedy(source, self[target].parents)
            raise ModelError.at(target, f"{source!r} is not one of its parents. {advice}")
        self._commit([self._refitted(target, [source])])

    def set_parents(self, name: str, parents: str | Sequence[str]) -> None:
        """Add, remove and reorder a node's parents at once."""
        with rules.blaming(self[name].name):
            node = replace(self[name], parents=distinct_names(parents, "parent"))
        self._refuse_cycle(node)
        self._commit([self._fitted(node, self._nodes)])

    def restrict(self, source: str, target: str, allows: Mapping[str, str | Iterable[str]]) -> None:
        """In a DAN, leave `target` only some states when `source` is in these. Adds the link.

        `{"no": []}` leaves none, so that `target` then does not exist. `{}` lifts the restriction.
        """
        if not isinstance(allows, Mapping):
            raise ModelError.at(target, f"map states of {source!r} to those that each allows.")
        pairs = ((self._label(source, s), self._labels(target, left)) for s, left in allows.items())
        every = frozenset(self[target].states)
        self._set_link(source, target, allows=frozenset(p for p in pairs if p[1] != every))

    def reveal(self, source: str, target: str, when: str | Iterable[str] | None = None) -> None:
        """In a DAN, make `target` known once `source` is known to be in these states, or in any."""
        states = self[source].states if when is None else when
        self._set_link(source, target, reveals=self._labels(source, states))

    # States

    def set_states(self, name: str, states: Sequence[str] | Domain) -> None:
        """Add, remove and reorder states. Those that keep their name keep their numbers.

        A new state has probability 0 and leaves its children's new columns blank. A lost
        state's probability is shared among the others in proportion. In a Markov model, all the
        slices of a variable change together.
        """
        if isinstance(old := self[name].domain, Intervals) and not isinstance(states, Domain):
            raise ModelError.at(name, "its states are intervals. Give the new ones as Intervals.")
        if isinstance(old, Numbered) and not isinstance(states, Domain):
            raise ModelError.at(name, "its states stand for numbers. Give new ones as Numbered.")
        self._require_own(name)
        changed = {n: replace(self[n], domain=_domain(n, states)) for n in self._slices(name)}
        nodes, affected = (
            ChainMap(changed, self._nodes),
            chain(changed, *map(self.children, changed)),
        )
        for node in changed.values():  # before its children, to name an input that it would leave
            self._require_editable(node, nodes)
        self._commit([self._fitted(nodes[n], nodes) for n in dict.fromkeys(affected)])
        for n, node in changed.items():
            self._carry_findings(n, n, partial(findings.with_states, renamed={}, node=node))

    def rename_state(self, name: str, old: str, new: str) -> None:
        state, slices = self._label(name, old), self._slices(name)
        with self.atomic() if slices[1:] else nullcontext():
            for one in slices:
                if state in self[one].states:
                    self._rename(Renaming(one, one, {state: new}))

    # Numbers

    def set_table(self, name: str, table: Cells) -> None:
        """Replace a node's numbers. On a decision, a table is an imposed policy."""
        self.set_relation(name, table_of(self.family(name), table))

    def set_column(self, name: str, given: Evidence, row: Cells) -> None:
        """Replace the probabilities, or the utility, wherever the parents are as `given`."""
        family = self.family(name)
        start = family.node.relation
        if start is not None and not isinstance(start, Table):
            if start.parameters or isinstance(start, Gate):
                raise family.error(
                    "its numbers come from a rule, which one changed column would undo. Use "
                    "set_relation, or first make it a table with set_table(name, table(name))."
                )
            start = Table(family.axes, self.table(name))
        given = findings.as_evidence(given, "given")
        self.set_relation(name, with_column(family, start, given, row))

    def set_relation(self, name: str, relation: Recipe | str | None) -> None:
        """Replace a node's relation. A gate brings a link from each of its causes."""
        node = self[name]
        relation = _recipe(name, relation)
        causes = relation.parents if isinstance(relation, Recipe) else ()
        parents = tuple(dict.fromkeys((*node.parents, *causes)))
        node = replace(node, parents=parents, relation=cast("Relation | None", relation))
        self._refuse_cycle(node)
        self._commit([node])

    def set_kind(self, kind: Kind | str) -> None:
        """Give the links another meaning. Refused if the new kind cannot hold all that is there."""
        with self.atomic():
            self._kind = Kind.named(kind)
            self._kind = self._kind_with_classes()
            if self._kind is not Kind.MID:
                if self._timing.built_for:
                    raise PonderaError("a cohort's formulas need its cycles. Use expand instead.")
                self._timing = Timing()
            self._commit(list(self))
            if self._kind != kind and self._kind is Kind.CHAIN_GRAPH:
                raise PonderaError("only a chain graph has undirected links and potentials.")
            if self._kind != kind:
                raise PonderaError("a Bayesian network has no decisions or utilities. Remove them.")

    # How edits are made

    def _slices(self, name: str) -> list[str]:
        """Return a node and, in a Markov model, those of its variable in other slices."""
        variable, time = split(self[name].name)
        if self._kind is not Kind.MID or time is None:
            return [name]
        alike = [n for n in self._nodes if n.startswith(variable)]
        return [n for n in alike if split(n)[0] == variable and n != variable]

    def _label(self, name: str, state: str) -> str:
        return self[name].states[self[name].index(state)]

    def _labels(self, name: str, states: str | Iterable[str]) -> frozenset[str]:
        return frozenset(self._label(name, state) for state in as_names(states))

    def _set_link(self, source: str, target: str, **change: Any) -> None:
        node, old = self[target], self[target].condition_from(self[source].name)
        conditions = (node.conditions - {old}) | {replace(old, **change)}
        parents = tuple(dict.fromkeys((*node.parents, source)))
        node = replace(node, parents=parents, conditions=conditions)
        self._refuse_cycle(node)
        self._commit([self._fitted(node, self._nodes)])

    def _add(
        self,
        name: str,
        role: Role,
        states: Sequence[str] | Domain,
        parents: str | Sequence[str],
        table: Cells,
        relation: Recipe | str | None,
        description: Description,
    ) -> None:
        self._require_new(name)
        relation = _recipe(name, relation)
        with rules.blaming(name):
            if table is not None and relation is not None:
                raise PonderaError("give it a table or a relation, but not both.")
            listed = distinct_names(parents, "parent")
        if not listed and isinstance(relation, Recipe):
            listed = relation.parents
        if not listed and isinstance(relation, Shift) and (time := split(name)[1]):
            listed = (in_slice(split(name)[0], time - 1),)
        node = _described(Node(name, role, _domain(name, states), listed), description)
        family = rules.family_of(node, self._nodes, self._draws, self._kind)
        recipe = relation if table is None else table_of(family, table)
        self._commit([replace(node, relation=cast("Relation | None", recipe))])

    def _require_new(self, name: str) -> None:
        if checked_name(name, "a node") in self._nodes or name in self._instances:
            raise ModelError.at(name, "it already exists. Choose another name.")

    def _refuse_cycle(self, node: Node) -> None:
        gained = set(node.parents).difference(self[node.name].parents)
        if gained and self._leads_to(node.name, gained):
            nodes = ChainMap({node.name: node}, self._nodes)
            rules.family_of(node, nodes, self._draws, self._kind)
            if self._kind is Kind.CHAIN_GRAPH:
                chain_order(nodes)
            parents_first([node.name], lambda name: nodes[name].parents)

    def _rename(self, renaming: Renaming) -> None:
        old, new = renaming.old, renaming.new
        self._require_own(old)
        with rules.blaming(old):
            domain = self[old].domain.relabelled(renaming.axis(self[old].axis).states)
        relabelled = replace(self[old], domain=domain)
        self._require_editable(relabelled, ChainMap({old: relabelled}, self._nodes))
        near = (*self.children(old), *self.neighbours(old))
        if self._kind is Kind.CHAIN_GRAPH:  # a constraint can name any node of its component
            near += tuple(node.name for node in self if node.statements)
        changed = {name: following(self[name], renaming) for name in near}
        changed[old] = following(relabelled, renaming)
        with self._editing():
            if old != new:
                self._rename_entries(old, new)
            self._nodes |= {node.name: node for node in changed.values()}
            self._follow(renaming)
            self._history += (renaming,)
            self._carry_findings(
                old, new, lambda f: findings.with_states(f, renaming.states, self[new])
            )

    def _repr_html_(self) -> str:
        from pondera.views.notebook import model_html

        return model_html(self)


def _domain(name: str, states: Sequence[str] | Domain) -> Domain:
    with rules.blaming(name):
        return states if isinstance(states, Domain) else Labelled(states)


def _recipe(name: str, relation: Recipe | str | None) -> Recipe | None:
    with rules.blaming(name):
        return Function(relation) if isinstance(relation, str) else relation


def _described(node: Node, description: Description) -> Node:
    for key in description:
        if key not in Description.__annotations__:
            known = [*Description.__annotations__, "parents", "table", "relation"]
            raise ModelError.at(node.name, f"{key!r} cannot be set here. {remedy(key, known)}")
    if isinstance(position := description.get("position"), list):
        description["position"] = tuple(position)
    if "properties" in description:
        description["properties"] = as_properties(description["properties"])
    return replace(node, **description) if description else node
