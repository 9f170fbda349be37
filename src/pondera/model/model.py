"""The model, and the checked edits that are the only way to change it."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from types import MappingProxyType
from typing import Any, TypedDict, TypeVar, Unpack, cast

from pondera.base.arrays import Floats
from pondera.base.errors import ModelError, PonderaError, UnknownName, listing, remedy
from pondera.model import findings, rules
from pondera.model.criterion import Criterion
from pondera.model.domain import Domain, Intervals, Labelled, Numeric
from pondera.model.findings import Evidence, Finding
from pondera.model.graph import Graph, parents_first
from pondera.model.kind import Kind
from pondera.model.names import as_names, checked_name, distinct_names
from pondera.model.node import Node, Properties, Role
from pondera.model.parameter import Draws, Parameter
from pondera.model.relations import Cells, Family, Gate, Recipe, Relation, Renaming, Sum, Table
from pondera.model.relations.cells import table_of, with_column

_Derived = TypeVar("_Derived")


class Description(TypedDict, total=False):
    """What a node carries besides its states, links and numbers."""

    position: tuple[float, float] | None
    comment: str
    unit: str
    precision: float | None
    criterion: str | None
    properties: Properties
    always_observed: bool


class Model(Graph):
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

    def __init__(
        self,
        name: str = "",
        nodes: Iterable[Node] = (),
        *,
        kind: Kind | str = Kind.BAYESIAN_NETWORK,
        parameters: Iterable[Parameter] = (),
        criteria: Iterable[Criterion] = (),
        cases: Mapping[str, Evidence] | None = None,
        comment: str = "",
        properties: Properties = (),
    ) -> None:
        super().__init__()
        if not isinstance(name, str) or not isinstance(comment, str):
            raise PonderaError(
                "a model's name and comment are text. Add its nodes with add_chance."
            )
        self.name, self.comment, self.properties = name, comment, _pairs(properties)
        self._is_snapshot = False
        self._kind = Kind.named(kind)
        self._parameters = _by_name(parameters, "parameter")
        self._draws = {name: parameter.as_draw for name, parameter in self._parameters.items()}
        self._criteria = _by_name(criteria, "criterion")
        self._cases: dict[str, Evidence] = {}
        self._derived: dict[Callable[[Model], Any], Any] = {}
        self._commit(_by_name(nodes, "node").values())
        self.topological_order()  # refuses a cycle
        for case, evidence in (cases or {}).items():
            self.set_case(case, evidence)

    # Reading

    @property
    def kind(self) -> Kind:
        return self._kind

    @property
    def parameters(self) -> Mapping[str, Parameter]:
        return MappingProxyType(self._parameters)

    @property
    def criteria(self) -> Mapping[str, Criterion]:
        return MappingProxyType(self._criteria)

    @property
    def cases(self) -> Mapping[str, Evidence]:
        """The stored findings, by the name of their case."""
        return MappingProxyType({name: findings.read_only(e) for name, e in self._cases.items()})

    def family(self, name: str, draws: Draws | None = None) -> Family:
        """Return a node with its parents. `draws` stands in for parameters' base values."""
        values = self._draws if draws is None else {**self._draws, **draws}
        return rules.family_of(self[name], self._nodes, values, self._kind)

    def table(self, name: str) -> Floats:
        """Return a node's whole table as analyses use it: parents first, its own states last."""
        family = self.family(name)
        rules.require_finished(family)
        if family.node.relation is None:
            raise family.error("a decision has no table unless a policy is imposed on it.")
        table: Floats = family.node.relation.tabulate(family)[0, ...]
        return table

    def column(self, name: str, given: Evidence | None = None) -> dict[str, float] | float:
        """Return a node's probabilities, or its utility, for one state of each parent."""
        family, given = self.family(name), findings.as_evidence(given, "given")
        if set(given) != set(family.node.parents):
            parents = listing(family.node.parents) or "it has none"
            raise family.error(f"give one state for each of its parents: {parents}.")
        at = {parent.name: parent.index(given[parent.name]) for parent in family.parents}
        if family.is_utility or family.node.relation is None:
            return float(self.table(name)[tuple(at.values())])
        chances = None  # piece by piece, as a gate's whole table may be vast
        for scope, values in family.node.relation.decompose(family, at).pieces:
            cells = values[0][tuple(at.get(member, slice(None)) for member in scope)]  # type: ignore[arg-type]
            chances = cells if chances is None else chances @ cells
        return dict(zip(family.node.states, cast("Floats", chances).tolist(), strict=True))

    def problems(self) -> list[str]:
        """Return what is missing before the model can be analysed."""
        found = []
        for name in self._nodes:
            try:
                rules.require_finished(self.family(name))
            except ModelError as error:
                found.append(str(error))
        return found

    def copy(self) -> Model:
        """Return a model that shares every number with this one, and is edited apart from it."""
        twin = object.__new__(type(self))
        twin.__dict__ = {k: dict(v) if isinstance(v, dict) else v for k, v in vars(self).items()}
        twin._children = {name: dict(children) for name, children in self._children.items()}
        twin._is_snapshot = False
        return twin

    __copy__ = copy

    def derived(self, compute: Callable[[Model], _Derived]) -> _Derived:
        """Return `compute(self)`, which is remembered until the next edit."""
        memory = self._derived
        if compute not in memory:
            memory[compute] = compute(self)
        remembered: _Derived = memory[compute]
        return remembered

    def snapshot(self) -> Model:
        """Return a copy that cannot be edited. Results made between two edits share one."""
        if self._is_snapshot:
            return self
        kept: Model | None = self._derived.get(Model.snapshot)
        about = self.name, self.comment, self.properties
        if kept is None or (kept.name, kept.comment, kept.properties) != about:
            kept = self._derived[Model.snapshot] = self.copy()
            kept._is_snapshot = True
        return kept

    # Adding and removing nodes

    def add_chance(
        self,
        name: str,
        states: Sequence[str] | Mapping[str, float | str] | Domain,
        *,
        parents: str | Sequence[str] = (),
        table: Cells = None,
        relation: Recipe | None = None,
        **description: Unpack[Description],
    ) -> None:
        """Add an uncertain variable. Without parents, `states` may map each to its probability.

        `table` maps the parents' states to the node's probabilities. `relation` is any other
        form, such as `noisy_or(...)`, which names the parents itself.
        """
        if isinstance(states, Mapping):
            if table is not None or parents:
                raise ModelError.at(name, "list its states, and give the numbers as its table.")
            table, states = list(states.values()), list(states)
        self._add(name, Role.CHANCE, states, parents, table, relation, description)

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
        relation: Recipe | None = None,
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
        node = self[name]
        self._commit([self._refitted(child, without=name) for child in self.children(name)])
        for parent in node.parents:
            del self._children[parent][name]
        del self._nodes[name], self._children[name]
        self._carry_findings(name, name, lambda _: None)

    def rename_node(self, old: str, new: str) -> None:
        if self[old].name != new:
            self._require_new(new)
            self._rename(Renaming(old, new))

    def describe(self, name: str, **description: Unpack[Description]) -> None:
        """Set a node's position, comment, unit, precision, criterion or properties."""
        self._commit([_described(self[name], description)])

    # Links

    def add_link(self, source: str, target: str) -> None:
        """Make `source` a parent of `target`, which at first does not depend on it."""
        if self[source].name in self[target].parents:
            raise ModelError.at(target, f"it already has the parent {source!r}.")
        self.set_parents(target, (*self[target].parents, source))

    def remove_link(self, source: str, target: str) -> None:
        """Remove a link. A table that depended on `source` is averaged over its states."""
        if self[source].name not in self[target].parents:
            advice = remedy(source, self[target].parents)
            raise ModelError.at(target, f"{source!r} is not one of its parents. {advice}")
        self._commit([self._refitted(target, without=source)])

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
        state's probability is shared among the others in proportion.
        """
        if isinstance(self[name].domain, Intervals) and not isinstance(states, Domain):
            raise ModelError.at(name, "its states are intervals. Give the new ones as Intervals.")
        node = replace(self[name], domain=_domain(name, states))
        nodes = ChainMap({name: node}, self._nodes)
        self._commit([self._fitted(nodes[n], nodes) for n in (name, *self.children(name))])
        self._carry_findings(name, name, lambda old: findings.with_states(old, {}, node))

    def rename_state(self, name: str, old: str, new: str) -> None:
        node = self[name]
        self._rename(Renaming(name, name, {node.states[node.index(old)]: new}))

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

    def set_relation(self, name: str, relation: Recipe | None) -> None:
        """Replace a node's relation. A gate brings a link from each of its causes."""
        node = self[name]
        causes = relation.parents if isinstance(relation, Recipe) else ()
        parents = tuple(dict.fromkeys((*node.parents, *causes)))
        node = replace(node, parents=parents, relation=cast("Relation | None", relation))
        self._refuse_cycle(node)
        self._commit([node])

    def set_parameter(self, name: str, value: float | Sequence[float], **details: Any) -> None:
        """Define a number that cells can name, or change it. `details` are `Parameter`'s."""
        known = self._parameters.get(name) or Parameter(name, 0.0)
        parameter = replace(known, value=cast("float", value), **details)
        draws = {**self._draws, name: parameter.as_draw}
        if name in self._parameters:
            for node in self._users(name):
                rules.checked(node, self._nodes, draws, self._criteria, self._kind)
        self._start_edit()
        self._parameters[name], self._draws = parameter, draws

    def remove_parameter(self, name: str) -> None:
        _require_known(name, self._parameters, "parameter")
        if users := [node.name for node in self._users(name)]:
            raise PonderaError(
                f"parameter {name!r} is used by {listing(users)}. Change them first."
            )
        self._start_edit()
        del self._parameters[name]
        self._draws = {known: self._draws[known] for known in self._parameters}

    def set_criterion(self, criterion: Criterion) -> None:
        """Add a criterion, or replace the one of the same name."""
        if not isinstance(criterion, Criterion):
            raise PonderaError(
                f"give a criterion as Criterion('cost', side='cost'), not {criterion!r}."
            )
        self._start_edit()
        self._criteria[criterion.name] = criterion

    def set_kind(self, kind: Kind | str) -> None:
        """Give the links another meaning. Refused if the new kind cannot hold all that is there."""
        with self.atomic():
            self._kind = Kind.named(kind)
            self._commit(list(self))
            if self._kind != kind:
                raise PonderaError("a Bayesian network has no decisions or utilities. Remove them.")

    # Stored findings

    def set_case(self, name: str, evidence: Evidence) -> None:
        """Store findings under a name. `solve` uses the case named "pre-resolution"."""
        given = findings.as_evidence(evidence)
        case = {node: findings.settled(self[node], finding) for node, finding in given.items()}
        self._start_edit()
        self._cases[checked_name(name, "a case")] = case

    def remove_case(self, name: str) -> None:
        _require_known(name, self._cases, "case")
        self._start_edit()
        del self._cases[name]

    # How edits are made

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """Make the edits in this block all together, or if one fails none of them."""
        self._start_edit()
        before = self.copy()
        try:
            yield
        except BaseException:
            self.__dict__ = before.__dict__
            raise

    def _start_edit(self) -> None:
        if self._is_snapshot:
            raise PonderaError("this is the model that a result keeps. Edit a copy() of it.")
        self._derived = {}

    def _label(self, name: str, state: str) -> str:
        return self[name].states[self[name].index(state)]

    def _labels(self, name: str, states: str | Iterable[str]) -> frozenset[str]:
        return frozenset(self._label(name, state) for state in as_names(states))

    def _set_link(self, source: str, target: str, **change: Any) -> None:
        node, old = self[target], self[target].link_from(self[source].name)
        conditions = (node.conditions - {old}) | {replace(old, **change)}
        parents = tuple(dict.fromkeys((*node.parents, source)))
        node = replace(node, parents=parents, conditions=conditions)
        self._refuse_cycle(node)
        self._commit([self._fitted(node, self._nodes)])

    def _commit(self, changed: Iterable[Node]) -> None:
        """Check every node against the others as they will be, and only then store them."""
        fresh = {node.name: node for node in changed}
        nodes = ChainMap(fresh, self._nodes) if self._nodes else fresh
        passed = [
            rules.checked(n, nodes, self._draws, self._criteria, self._kind) for n in fresh.values()
        ]
        self._start_edit()
        for node in passed:
            self._store(node)
            if node.role is not Role.CHANCE and self._kind is Kind.BAYESIAN_NETWORK:
                self._kind = Kind.INFLUENCE_DIAGRAM

    def _add(
        self,
        name: str,
        role: Role,
        states: Sequence[str] | Domain,
        parents: str | Sequence[str],
        table: Cells,
        relation: Recipe | None,
        description: Description,
    ) -> None:
        self._require_new(name)
        with rules.blaming(name):
            if table is not None and relation is not None:
                raise PonderaError("give it a table or a relation, but not both.")
            listed = distinct_names(parents, "parent")
        if not listed and isinstance(relation, Recipe):
            listed = relation.parents
        node = _described(Node(name, role, _domain(name, states), listed), description)
        family = rules.family_of(node, self._nodes, self._draws, self._kind)
        recipe = relation if table is None else table_of(family, table)
        self._commit([replace(node, relation=cast("Relation | None", recipe))])

    def _require_new(self, name: str) -> None:
        if checked_name(name, "a node") in self._nodes:
            raise ModelError.at(name, "it already exists. Choose another name.")

    def _refuse_cycle(self, node: Node) -> None:
        gained = set(node.parents).difference(self[node.name].parents)
        if gained and not gained.isdisjoint({node.name, *self.descendants(node.name)}):
            nodes = ChainMap({node.name: node}, self._nodes)
            rules.family_of(node, nodes, self._draws, self._kind)
            parents_first([node.name], lambda name: nodes[name].parents)

    def _fitted(self, node: Node, nodes: Mapping[str, Node]) -> Node:
        family = rules.family_of(node, nodes, self._draws, self._kind)
        links = (node.link_from(p.name).within(p.states, node.states) for p in family.parents)
        return replace(
            node,
            relation=node.relation.fitted(family) if node.relation else None,
            conditions=frozenset(link for link in links if not link.is_plain),
        )

    def _refitted(self, name: str, without: str) -> Node:
        parents = tuple(parent for parent in self[name].parents if parent != without)
        return self._fitted(replace(self[name], parents=parents), self._nodes)

    def _rename(self, renaming: Renaming) -> None:
        old, new = renaming.old, renaming.new
        with rules.blaming(old):
            domain = self[old].domain.relabelled(renaming.axis(self[old].axis).states)
        changed = {name: self[name] for name in self.children(old)}
        changed[old] = replace(self[old], name=new, domain=domain)
        for name, node in changed.items():
            changed[name] = replace(
                node,
                parents=tuple(map(renaming.name, node.parents)),
                relation=node.relation.renamed(renaming) if node.relation else None,
                conditions=frozenset(link.renamed(renaming) for link in node.conditions),
            )
        self._start_edit()
        if old != new:  # rebuilt, so that the node keeps its place in the order
            changed = {**self._nodes, **changed}
            self._nodes, self._children = {}, {}
        for node in changed.values():
            self._store(node)
        self._carry_findings(
            old, new, lambda f: findings.with_states(f, renaming.states, self[new])
        )

    def _carry_findings(
        self, old: str, new: str, carry: Callable[[Finding], Finding | None]
    ) -> None:
        for name, case in self._cases.items():
            if old in case:
                carried = {**case, old: carry(case[old])}
                self._cases[name] = {
                    new if node == old else node: finding
                    for node, finding in carried.items()
                    if finding is not None
                }

    def _users(self, parameter: str) -> list[Node]:
        return [node for node in self if node.relation and parameter in node.relation.parameters]

    # Python's protocols

    def _content(self) -> tuple[object, ...]:
        about = self.name, self.comment, self.properties, self._kind
        return *about, list(self), self._parameters, list(self._criteria.values()), self._cases

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Model) and self._content() == other._content()

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_derived": {}}

    def __repr__(self) -> str:
        title = f"{self._kind} {self.name!r}" if self.name else self._kind
        return f"<{title}: {len(self)} nodes, {len(self.links)} links>"

    def _repr_html_(self) -> str:
        from pondera.views.notebook import model_html

        return model_html(self)


_Named = TypeVar("_Named", Node, Parameter, Criterion)


def _by_name(items: Iterable[_Named], what: str) -> dict[str, _Named]:
    named: dict[str, _Named] = {}
    for item in items:
        if not isinstance(item, Node | Parameter | Criterion):
            raise PonderaError(f"{item!r} is not a {what}. Make an empty model, and add to it.")
        if item.name in named:
            message = f"the {what} {item.name!r} is defined twice. Remove or rename one."
            raise ModelError(message, item.name if isinstance(item, Node) else "")
        named[item.name] = item
    return named


def _require_known(name: str, known: Iterable[str], what: str) -> None:
    if name not in known:
        raise UnknownName(f"there is no {what} {name!r}. {remedy(name, known)}")


def _domain(name: str, states: Sequence[str] | Domain) -> Domain:
    with rules.blaming(name):
        return states if isinstance(states, Domain) else Labelled(states)


def _described(node: Node, description: Description) -> Node:
    for key in description:
        if key not in Description.__annotations__:
            known = [*Description.__annotations__, "parents", "table", "relation"]
            raise ModelError.at(node.name, f"{key!r} cannot be set here. {remedy(key, known)}")
    if isinstance(position := description.get("position"), list):
        description["position"] = tuple(position)
    if "properties" in description:
        description["properties"] = _pairs(description["properties"])
    return replace(node, **description) if description else node


def _pairs(properties: Properties | Mapping[str, str]) -> Properties:
    pairs = tuple(properties.items() if isinstance(properties, Mapping) else properties)
    if not all(len(pair) == 2 and all(isinstance(text, str) for text in pair) for pair in pairs):
        raise PonderaError(f"properties map text to text, and these do not: {properties!r}.")
    return tuple((key, value) for key, value in pairs)
