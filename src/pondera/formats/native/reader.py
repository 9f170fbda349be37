"""From a native file to a model, built in steps so that each error has a key, and so a line."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from enum import StrEnum
from typing import Any, TypeVar

from msgspec.structs import asdict

from pondera.base.errors import ModelError, remedy
from pondera.formats.base import FormatError
from pondera.formats.native import asymmetry, schema
from pondera.formats.native.relations import FORMS, KEYS, form_key
from pondera.formats.native.schema import FORMAT, NodeEntry, as_table, entry_of, shown
from pondera.formats.native.source import QUOTING, PlacedError, decoded, line_of, parsed, under
from pondera.model import (
    Criterion,
    Distribution,
    Domain,
    Intervals,
    Kind,
    Labelled,
    Model,
    Node,
    Numeric,
    Parameter,
    Role,
)
from pondera.model.names import checked_name

_Value = TypeVar("_Value")
_Choice = TypeVar("_Choice", bound=StrEnum)


def read(data: bytes) -> Model:
    """Return the model in a native file."""
    text = decoded(data)
    document = parsed(text)
    try:
        _require_format(document.get("format"))
        return _model(entry_of(document, schema.FileEntry))
    except PlacedError as error:
        raise FormatError(str(error), line_of(error.keys, text)) from None


def _require_format(number: object) -> None:
    if number is None:
        raise PlacedError(
            f"it does not name its format. Put 'format = {FORMAT}' on the first line."
        )
    if type(number) is not int or number < 1:
        raise PlacedError(f"there is no format {shown(number)}. Write format = {FORMAT}.", "format")
    if number > FORMAT:
        cause = f"it has format {number}, and this version reads up to {FORMAT}. Upgrade Pondera."
        raise PlacedError(cause, "format")


def _model(file: schema.FileEntry) -> Model:
    model = _graph(file) if file.tree is None else _tree(file, file.tree)
    for name, given in file.nodes.items():
        with _entry("nodes", "node", name):
            _complete(model, name, given)
    for name, given in file.cases.items():
        with _entry("cases", "case", name):
            _add_case(model, name, as_table(given))
    if file.kind and model.kind != file.kind:
        cause = f"a {file.kind} has no decisions or utilities. Write kind = {model.kind.value!r}."
        raise PlacedError(cause, "kind")
    return model


def _graph(file: schema.FileEntry) -> Model:
    """Return the model with its nodes and links, which relations need in order to be read."""
    try:
        return Model(
            file.name,
            _each(_node, file.nodes, "nodes", "node"),
            kind=_choice(Kind, "kind", file.kind or Kind.BAYESIAN_NETWORK),
            parameters=_each(_parameter, file.parameters, "parameters", "parameter"),
            criteria=_each(_criterion, file.criteria, "criteria", "criterion"),
            comment=file.comment,
            properties=_pairs(file.properties),
        )
    except ModelError as error:
        node = file.nodes[error.node]
        key = "parents" if "parents" in node else form_key(node) or ""
        raise PlacedError(str(error), "nodes", error.node, key) from None


def _tree(file: schema.FileEntry, tree: dict[str, Any]) -> Model:
    if file.nodes:
        raise PlacedError("it has both a tree and nodes. Keep one of them.", "nodes")
    if file.kind not in ("", Kind.DAN):
        raise PlacedError("a tree is of the kind 'dan'. Write that, or leave the kind out.", "kind")
    head = _graph(file)
    from pondera.model.branches import from_tree
    from pondera.model.forks import BranchError

    try:
        model = from_tree(
            tree, head.name, parameters=head.parameters.values(), criteria=head.criteria.values()
        )
    except BranchError as error:
        raise PlacedError(str(error), "tree", *error.keys) from None
    model.comment, model.properties = head.comment, head.properties
    return model


def _entry(section: str, noun: str, name: str) -> AbstractContextManager[None]:
    return under(section, name, subject=f"{noun} {name!r}")


def _each(
    build: Callable[[str, Any], _Value], entries: dict[str, Any], section: str, noun: str
) -> list[_Value]:
    built = []
    for name, given in entries.items():
        with _entry(section, noun, name):
            built.append(build(checked_name(name, f"a {noun}"), given))
    return built


def _node(name: str, given: Any) -> Node:
    entry, key = entry_of(given, NodeEntry, also=KEYS), form_key(given)
    role, parents = _choice(Role, "type", entry.type), entry.parents
    if parents is None and key and FORMS[key].names_parents:
        with under(key):
            parents = tuple(as_table(given[key]))
    node = Node(name, role, _domain(role, entry), parents or ())
    return replace(
        node, comment=entry.comment, unit=entry.unit, properties=_pairs(entry.properties)
    )


def _domain(role: Role, entry: NodeEntry) -> Domain:
    stated = [key for key in ("edges", "belongs", "states") if getattr(entry, key) is not None]
    if role is Role.UTILITY:
        if stated:
            raise PlacedError(f"a utility is a number. Remove its {stated[0]!r}.", stated[0])
        return Numeric()
    if not stated:
        raise PlacedError('it has no states. List them, as in states = ["no", "yes"].')
    with under(stated[0]):
        if entry.edges is not None:
            sides: Any = entry.belongs
            return Intervals(entry.edges, entry.states, sides)
        if entry.belongs is not None:
            raise PlacedError("'belongs' only goes with 'edges'. Add them, or remove it.")
        return Labelled(entry.states or ())


def _complete(model: Model, name: str, given: dict[str, Any]) -> None:
    """Set all that the model checks of a node besides its links, one key at a time."""
    entry = entry_of(given, NodeEntry, also=KEYS)
    for key in ("position", "precision", "criterion", "always_observed"):
        if key in given:
            with under(key):
                model.describe(name, **{key: getattr(entry, key)})
    asymmetry.read(model, name, entry)
    if form := form_key(given):
        family = model.family(name)
        model.set_relation(name, FORMS[form].read(family, asymmetry.with_void_rows(family, given)))


def _parameter(name: str, given: Any) -> Parameter:
    is_short = not isinstance(given, dict)  # prevalence = 0.08
    entry = entry_of({"value": given} if is_short else given, schema.ParameterEntry)
    known = [Distribution(family, _pairs(a)) for family, a in (entry.distribution or {}).items()]
    distribution = known[0] if known else None
    return Parameter(name, entry.value, distribution, entry.range, entry.unit, entry.source)


def _criterion(name: str, given: Any) -> Criterion:
    return Criterion(name, **asdict(entry_of(given, schema.CriterionEntry)))


def _add_case(model: Model, name: str, findings: dict[str, Any]) -> None:
    for node, finding in findings.items():
        with under(node):
            if isinstance(finding, dict):
                _check_likelihood(model[node], finding)
            model.set_case(name, {node: finding})
    model.set_case(name, findings)


def _check_likelihood(node: Node, finding: dict[str, Any]) -> None:
    for state, weight in finding.items():
        if isinstance(weight, dict):
            raise PlacedError(f"{state!r} needs one number. {QUOTING}", state)
        if state not in node.states:
            advice = remedy(state, node.states)
            raise PlacedError(f"node {node.name!r} has no state {state!r}. {advice}", state)


def _choice(choices: type[_Choice], key: str, value: str) -> _Choice:
    names = [choice.value for choice in choices]
    if value not in names:
        raise PlacedError(f"there is no {key} {value!r}. {remedy(value, names)}", key)
    return choices(value)


def _pairs(
    given: Mapping[str, _Value] | list[tuple[str, _Value]],
) -> tuple[tuple[str, _Value], ...]:
    return tuple(given.items() if isinstance(given, Mapping) else given)
