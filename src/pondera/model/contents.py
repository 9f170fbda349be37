"""What a model holds, and how it is read, copied and kept consistent."""

from __future__ import annotations

from collections import ChainMap
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import reduce
from threading import RLock
from types import MappingProxyType
from typing import Any, Self, TypeVar, cast

from pondera.base.arrays import Floats
from pondera.base.errors import ModelError, PonderaError, UnknownName, listing, remedy
from pondera.base.text import counted
from pondera.model import classes as class_rules
from pondera.model import findings, rules
from pondera.model.criterion import Criterion
from pondera.model.findings import Evidence
from pondera.model.instance import Instance, Origin, check_bindings, nodes_of
from pondera.model.kind import Kind
from pondera.model.names import checked_name
from pondera.model.nesting import Nesting
from pondera.model.node import Node, Properties, Role
from pondera.model.parameter import Draws, Parameter
from pondera.model.relations import Family, Renaming
from pondera.model.relations.member import is_member
from pondera.model.timing import Timing

_STORED = ("cases", "interventions")
_PARTS = ("kind", "timing", *_STORED, "comment", "properties", "inputs", "outputs", "files")
_NAMED_PARTS = ("parameters", "criteria", "classes", "instances")
_MAY_BECOME_CHAINS = (Kind.BAYESIAN_NETWORK, Kind.INFLUENCE_DIAGRAM)

_Derived = TypeVar("_Derived")


class Contents(Nesting):
    """A model without its edits, which `Model` adds."""

    def __init__(
        self,
        name: str = "",
        nodes: Iterable[Node] = (),
        *,
        kind: Kind | str = Kind.BAYESIAN_NETWORK,
        parameters: Iterable[Parameter] = (),
        criteria: Iterable[Criterion] = (),
        timing: Timing | None = None,
        cases: Mapping[str, Evidence] | None = None,
        interventions: Mapping[str, Evidence] | None = None,
        comment: str = "",
        properties: Properties = (),
        classes: Iterable[Self] = (),
        instances: Iterable[Instance] = (),
        inputs: Sequence[str] = (),
        outputs: Sequence[str] = (),
        files: Mapping[str, str] | None = None,
    ) -> None:
        """Make a model at once. `nodes` are its own, and may have instances' outputs as parents."""
        super().__init__()
        if not isinstance(name, str) or not isinstance(comment, str):
            raise PonderaError(
                "a model's name and comment are text. Add its nodes with add_chance."
            )
        self.name, self.comment, self.properties = name, comment, as_properties(properties)
        self._is_snapshot = False
        self._lock = RLock()  # so that no copy or snapshot holds half of another thread's edit
        self._kind = Kind.named(kind)
        self._timing = timing or Timing()
        self._classes = class_rules.inner_first(class_rules.joined({}, classes))
        paths = (files or {}).items()
        self._files = {n: class_rules.checked_file(f) for n, f in paths if n in self._classes}
        self._instances = _by_name(instances, "instance")
        self._history: tuple[Renaming, ...] = ()  # for models that have this one as a class
        self._lineage = object()  # which its copies share, and so their histories' start
        own = _by_name(parameters, "parameter")
        self._parameters: dict[str, Parameter] = class_rules.inherited(self, "parameters", own)
        self._draws = {name: parameter.as_draw for name, parameter in self._parameters.items()}
        measures = _by_name(criteria, "criterion")
        self._criteria: dict[str, Criterion] = class_rules.inherited(self, "criteria", measures)
        self._cases: dict[str, Evidence] = {}
        self._interventions: dict[str, Evidence] = {}  # by case
        self._derived: dict[Callable[[Any], Any], Any] = {}
        self._assemble(self._expanded(nodes))
        self._set_interface(inputs, outputs)
        for case, evidence in (cases or {}).items():
            self.set_case(case, evidence)
            if interventions and case in interventions:
                self.set_interventions(case, interventions[case])

    # Reading

    @property
    def kind(self) -> Kind:
        return self._kind

    @property
    def is_network(self) -> bool:
        """Whether it is only for queries: a Bayesian network, or a chain graph of chance nodes."""
        if self._kind is Kind.CHAIN_GRAPH:
            return all(node.role is Role.CHANCE for node in self)
        return self._kind is Kind.BAYESIAN_NETWORK

    @property
    def timing(self) -> Timing:
        """The horizon, the cycle and the counting of a Markov model."""
        return self._timing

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

    @property
    def interventions(self) -> Mapping[str, Evidence]:
        """The nodes that stored cases set, as `do` does, by the name of each case that has any."""
        stored = self._interventions.items()
        return MappingProxyType({name: findings.read_only(do) for name, do in stored if do})

    @property
    def standing(self) -> Evidence:
        """The findings that hold in every query: those of the case "in-every-query"."""
        if self._cases and findings.STANDING in self._cases:
            return findings.read_only(self._cases[findings.STANDING])
        return {}

    def family(self, name: str, draws: Draws | None = None) -> Family:
        """Return a node with its parents. `draws` stands in for parameters' base values."""
        family = rules.family_of(self[name], self._nodes, self._draws, self._kind)
        return (
            family._replace(draws={**self._draws, **draws}, base=self._draws) if draws else family
        )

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
        family = family.tabular
        if set(given) != {parent.name for parent in family.parents}:
            parents = listing(parent.name for parent in family.parents) or "it has none"
            raise family.error(f"give one state for each of its parents: {parents}.")
        at = {parent.name: parent.index(given[parent.name]) for parent in family.parents}
        if family.is_numeric or family.node.relation is None:
            return float(self.table(name)[tuple(at.values())])
        chances = None  # piece by piece, as a gate's whole table may be vast
        for scope, values in family.node.relation.decompose(family, at).pieces:
            cells = values[0][tuple(at.get(member, slice(None)) for member in scope)]  # type: ignore[arg-type]
            chances = cells if chances is None else chances @ cells
        return dict(zip(family.node.states, cast("Floats", chances).tolist(), strict=True))

    def criterion_of(self, name: str) -> Criterion | None:
        """Return what a utility measures: by default the first criterion, if there is any."""
        node, first = self[name], next(iter(self._criteria), None)
        operands = {self[parent].criterion for parent in node.parents} - {None, first}
        if node.criterion is None and operands:
            raise ModelError.at(
                name,
                f"it has no criterion, so it would count as {first!r}, though its operands are "
                f"{listing(sorted(operands, key=str))}. Give it one.",
            )
        return self._criteria.get(node.criterion or first or "")

    def problems(self) -> list[str]:
        """Return what is missing before the model can be analysed."""
        return list(self.problems_by_node().values())

    def problems_by_node(self) -> dict[str, str]:
        found = {}
        for name in self._nodes:
            try:
                rules.require_finished(self.family(name))
            except ModelError as error:
                found[name] = str(error)
        return found

    def copy(self) -> Self:
        """Return a model that shares every number with this one, and is edited apart from it."""
        twin = object.__new__(type(self))
        with self._lock:
            parts = vars(self).items()
            twin.__dict__ = {k: v.copy() if isinstance(v, dict) else v for k, v in parts}
            twin._children = {name: dict(children) for name, children in self._children.items()}
        twin._is_snapshot, twin._lock = False, RLock()
        return twin

    __copy__ = copy

    def __deepcopy__(self, memo: object) -> Self:
        return self.copy()  # all that the two share is immutable, and may be too deep to walk

    def flattened(self) -> Self:
        """Return a copy without instances, classes or an interface, in which every node is free."""
        flat = self.copy()
        flat._classes, flat._files, flat._instances, flat._origins = {}, {}, {}, {}
        flat._inputs, flat._outputs, flat._derived = (), (), {}
        return flat

    def remade(self, nodes: Iterable[Node], **changes: Any) -> Self:
        """Return a model with other nodes of its own. `changes` replace what else it is made of."""
        parts = {
            **{key: getattr(self, key) for key in _PARTS},
            **{key: getattr(self, key).values() for key in _NAMED_PARTS},
        }
        made = type(self)(self.name, nodes, **parts | changes)
        made._history, made._lineage = self._history, self._lineage
        return made

    def is_like(self, other: Self) -> bool:
        """Say whether two models are equal, whatever their classes hold."""
        return self is other or self._content() == other._content()

    def derived(self, compute: Callable[[Self], _Derived]) -> _Derived:
        """Return `compute(self)`, which is remembered until the next edit."""
        memory = self._derived
        if compute not in memory:
            memory[compute] = compute(self)
        remembered: _Derived = memory[compute]
        return remembered

    def snapshot(self) -> Self:
        """Return a copy that cannot be edited. Results made between two edits share one."""
        if self._is_snapshot:
            return self
        with self._lock:
            kept: Self | None = self._derived.get(Contents.snapshot)
            about = self.name, self.comment, self.properties
            if kept is None or (kept.name, kept.comment, kept.properties) != about:
                kept = self._derived[Contents.snapshot] = self.copy()
                kept._is_snapshot = True
        return kept

    # Stored findings

    def set_case(self, name: str, evidence: Evidence) -> None:
        """Store findings under a name. `solve` uses the case named "pre-resolution"."""
        given = findings.as_evidence(evidence)
        case = {node: findings.settled(self[node], finding) for node, finding in given.items()}
        if name == findings.STANDING:
            findings.require_standing(case, self._kind)
        with self._editing():
            self._cases[checked_name(name, "a case")] = case
            if name in self._interventions:
                self._interventions[name] = findings.without(self._interventions[name], case)

    def set_interventions(self, case: str, do: Evidence) -> None:
        """Store the states that a case sets. Each takes the place of any finding on its node."""
        given = findings.as_evidence(do, "do").items()
        forced = {node: self[node].states[self[node].index(state)] for node, state in given}
        findings.require_may_intervene(checked_name(case, "a case"), forced)
        with self._editing():
            self.set_case(case, findings.without(self._cases.get(case, {}), forced))
            self._interventions[case] = forced

    def remove_case(self, name: str) -> None:
        require_known(name, self._cases, "case")
        with self._editing():
            del self._cases[name]
            self._interventions.pop(name, None)

    def rename_case(self, old: str, new: str) -> None:
        require_renamable(old, checked_name(new, "a case"), self._cases, "case")
        if new == findings.STANDING:
            findings.require_standing(self._cases[old], self._kind)
        findings.require_may_intervene(new, self._interventions.get(old, {}))
        with self._editing():
            self._interventions[new] = self._interventions.pop(old, {})
            self._cases = {new if name == old else name: case for name, case in self._cases.items()}

    # What edits build on

    @contextmanager
    def atomic(self) -> Iterator[None]:
        """Make the edits in this block all together, or if one fails none of them."""
        with self._editing():
            before = self.copy()
            try:
                yield
            except BaseException:
                self.__dict__ = vars(before) | {"_lock": self._lock}
                raise

    @contextmanager
    def _editing(self) -> Iterator[None]:
        if self._is_snapshot:
            raise PonderaError("this is the model that a result keeps. Edit a copy() of it.")
        with self._lock:
            self._derived = {}
            try:
                yield
            finally:
                self._derived = {}  # again, as another thread may have read the model meanwhile

    def _commit(self, changed: Iterable[Node]) -> None:
        """Check every node against the others as they will be, and only then store them."""
        fresh = {node.name: node for node in changed}
        if self._instances or self._inputs:
            nodes = ChainMap(fresh, self._nodes)
            for node in fresh.values():
                self._require_editable(node, nodes)
        self._admit(fresh, self._kind)

    def _admit(self, fresh: dict[str, Node], kind: Kind) -> None:
        """As `_commit`, for nodes that may belong to instances."""
        nodes = ChainMap(fresh, self._nodes) if self._nodes else fresh
        if kind in _MAY_BECOME_CHAINS and any(map(is_member, fresh.values())):
            kind, fresh = Kind.CHAIN_GRAPH, dict(nodes)  # whose rules all nodes must now obey
        if kind is Kind.CHAIN_GRAPH and self._instances:
            raise PonderaError(class_rules.NO_INSTANCES)
        if self.standing:
            decides = any(node.role is not Role.CHANCE for node in fresh.values())
            findings.require_standing(self.standing, Kind.INFLUENCE_DIAGRAM if decides else kind)
        passed = [
            rules.checked(n, nodes, self._draws, self._criteria, kind) for n in fresh.values()
        ]
        with self._editing():
            self._kind = kind
            for node in passed:
                self._store(node)
                if node.role is not Role.CHANCE and self._kind is Kind.BAYESIAN_NETWORK:
                    self._kind = Kind.INFLUENCE_DIAGRAM

    def _expanded(self, own: Iterable[Node]) -> dict[str, Node]:
        """Return these nodes and those of all instances, and note where the latter are from."""
        nodes, self._origins = _by_name(own, "node"), {}
        pairs = [(i, class_rules.class_of(i, self._classes)) for i in self._instances.values()]
        class_rules.require_room(sum(len(cls) for _, cls in pairs))
        for instance, cls in pairs:
            for inner, node in nodes_of(instance, cls).items():
                if nodes.setdefault(node.name, node) is not node:
                    raise instance.error(f"its node {node.name!r} has the name of another.")
                self._origins[node.name] = Origin(instance.name, cls.name, inner)
        for instance, cls in pairs:
            if instance.name in nodes:
                raise instance.error("a node has the same name. Rename one.")
            check_bindings(instance, cls, nodes)
            self._require_visible(instance.bindings.values(), instance.error)
        return nodes

    def _assemble(self, nodes: dict[str, Node]) -> None:
        """Have just these nodes, as `_expanded` gives them. The caller undoes a failure."""
        self._nodes, self._children = {}, {}
        for node in nodes.values() if self._instances else ():
            self._require_editable(node, nodes)
        self._admit(nodes, self._kind_with_classes())
        self.topological_order()  # refuses a cycle
        self._set_interface(self._inputs, self._outputs)

    def _kind_with_classes(self) -> Kind:
        used = [self._classes[name] for name in class_rules.used_by(self)]
        return reduce(class_rules.kind_with, used, self._kind)

    def _set_interface(self, inputs: str | Sequence[str], outputs: str | Sequence[str]) -> None:
        interface = self._checked_interface(inputs, outputs)
        with self._editing():
            self._inputs, self._outputs = interface

    # Python's protocols

    def _content(self) -> tuple[object, ...]:
        about = self.name, self.comment, self.properties, self._kind, self._timing
        nesting = self._inputs, self._outputs, list(self._instances.values())
        numbers = self._parameters, list(self._criteria.values()), self._cases, self.interventions
        return *about, *nesting, self.own_nodes, *numbers

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Contents)
            and self._content() == other._content()
            and self._classes.keys() == other._classes.keys()
            and all(other._classes[name].is_like(cls) for name, cls in self._classes.items())
        )

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_derived": {}, "_lock": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__ = state | {"_lock": RLock()}

    def __repr__(self) -> str:
        title = f"{self._kind} {self.name!r}" if self.name else self._kind
        return f"<{title}: {counted(len(self), 'node')}, {counted(len(self.links), 'link')}>"


_Named = TypeVar("_Named", Node, Parameter, Criterion, Instance)


def _by_name(items: Iterable[_Named], what: str) -> dict[str, _Named]:
    named: dict[str, _Named] = {}
    for item in items:
        if not isinstance(item, Node | Parameter | Criterion | Instance):
            raise PonderaError(f"{item!r} is not a {what}. Make an empty model, and add to it.")
        if item.name in named:
            message = f"the {what} {item.name!r} is defined twice. Remove or rename one."
            raise ModelError(message, item.name if isinstance(item, Node) else "")
        named[item.name] = item
    return named


def require_known(name: str, known: Iterable[str], what: str) -> None:
    if name not in known:
        raise UnknownName(f"there is no {what} {name!r}. {remedy(name, known)}")


def require_renamable(old: str, new: str, known: Collection[str], what: str) -> None:
    require_known(old, known, what)
    if new != old and new in known:
        raise PonderaError(f"{what} {new!r} already exists. Choose another name.")


def as_properties(properties: Properties | Mapping[str, str]) -> Properties:
    pairs = tuple(properties.items() if isinstance(properties, Mapping) else properties)
    if not all(len(pair) == 2 and all(isinstance(text, str) for text in pair) for pair in pairs):
        raise PonderaError(f"properties map text to text, and these do not: {properties!r}.")
    return tuple((key, value) for key, value in pairs)
