"""From a native file to a model, built in steps so that each error has a key, and so a line."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar

from msgspec.structs import asdict

from pondera.base.errors import ModelError, remedy
from pondera.formats.base import Beside, FormatError
from pondera.formats.beside import nothing_beside
from pondera.formats.native import asymmetry, classes, potentials, schema, statements, timing
from pondera.formats.native.relations import FORMS, KEYS, form_key
from pondera.formats.native.schema import FORMAT, NodeEntry, as_table, entry_of, shown
from pondera.formats.native.source import QUOTING, PlacedError, decoded, line_of, parsed, under
from pondera.model import (
    Boolean,
    Criterion,
    Distribution,
    Domain,
    Evidence,
    Intervals,
    Kind,
    Labelled,
    Model,
    Node,
    Numbered,
    Numeric,
    Parameter,
    Role,
)
from pondera.model.instance import InstanceError
from pondera.model.names import checked_name
from pondera.model.span import Span

if TYPE_CHECKING:
    from pondera.formats.native.cohorts import ReadTable, TableFile

_Value = TypeVar("_Value")

_KINDS = {kind.value: kind for kind in Kind}
_TYPES = {**{role.value: role for role in Role}, schema.NUMERIC: Role.CHANCE}


def _no_table(table: TableFile) -> NoReturn:
    """Only a cohort names tables, and no class is one."""
    raise PlacedError(f"a class cannot use the table {table.path!r}. Open its file as a model.")


def read(data: bytes, beside: Beside = nothing_beside, read_table: ReadTable = _no_table) -> Model:
    """Return the model in a native file. `beside` gives the files of its classes."""
    return _with_classes(data, classes.Library(beside, _with_classes), read_table)


def read_class(name: str, file: str, beside: Beside) -> Model:
    """Return a class as a file that refers to it would have it."""
    return classes.Library(beside, _with_classes).load(name, file)


def _with_classes(
    data: bytes, library: classes.Library, read_table: ReadTable = _no_table
) -> Model:
    build = partial(_model, read_table=read_table)
    return _interpreted(data, lambda file: classes.read(file, library, build))


def read_cases(data: bytes, model: Model) -> Mapping[str, Evidence]:
    """Return the cases in a native file, as findings on `model`. The file needs no nodes."""

    def cases(file: schema.FileEntry) -> Mapping[str, Evidence]:
        if not (names := [*file.cases, *file.interventions]):
            raise PlacedError("it holds no cases. Put each under a heading like [cases.Monday].")
        found = _with_cases(_without_cases(model), file).cases
        return {name: found[name] for name in names}

    return _interpreted(data, cases)


def read_interventions(data: bytes, model: Model) -> Mapping[str, Evidence]:
    """Return what the cases of `read_cases` set."""
    return _interpreted(data, lambda file: _with_cases(_without_cases(model), file).interventions)


def _without_cases(model: Model) -> Model:
    bare = model.copy()
    for name in model.cases:
        bare.remove_case(name)
    return bare


def _interpreted(data: bytes, interpret: Callable[[schema.FileEntry], _Value]) -> _Value:
    text = decoded(data)
    document = parsed(text)
    try:
        _require_format(document.get("format"))
        return interpret(entry_of(document, schema.FileEntry))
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


def _model(file: schema.FileEntry, known: list[Model], read_table: ReadTable) -> Model:
    model = _graph(file, known) if file.tree is None else _tree(file, file.tree)
    if file.cohort is not None:
        model = _cohort(file, model, file.cohort, read_table)
    for name, given in file.nodes.items():
        with _entry("nodes", "node", name):
            _complete(model, name, given)
    model = potentials.read(model, file)
    statements.read(model, file)
    for key in "inputs", "outputs":
        with under(key):
            model.set_interface(**{key: getattr(file, key)})
    _with_cases(model, file)
    if file.kind and model.kind != file.kind:
        lacks = "potentials" if model.kind is Kind.CHAIN_GRAPH else "decisions or utilities"
        cause = f"a {file.kind} has no {lacks}. Write kind = {model.kind.value!r}."
        raise PlacedError(cause, "kind")
    return model


def _graph(file: schema.FileEntry, known: list[Model]) -> Model:
    """Return the model with its nodes and links, which relations need in order to be read."""
    kind = _kind(file)
    try:
        return Model(
            file.name,
            _each(_node, file.nodes, "nodes", "node"),
            kind=kind,
            timing=None if file.timing is None else timing.read(file.timing),
            parameters=_each(_parameter, file.parameters, "parameters", "parameter"),
            criteria=_each(_criterion, file.criteria, "criteria", "criterion"),
            comment=file.comment,
            properties=_pairs(file.properties),
            classes=known,
            instances=_each(classes.instance, file.instances, "instances", "instance"),
        )
    except InstanceError as error:
        raise PlacedError(str(error), "instances", error.instance) from None
    except ModelError as error:
        if error.node not in file.nodes:
            owners = (name for name in file.instances if error.node.startswith(f"{name}."))
            raise PlacedError(str(error), "instances", next(owners, "")) from None
        node = file.nodes[error.node]
        key = "parents" if "parents" in node else form_key(node) or ""
        raise PlacedError(str(error), "nodes", error.node, key) from None


def _kind(file: schema.FileEntry) -> Kind:
    usual = Kind.BAYESIAN_NETWORK if file.timing is None else Kind.MID
    kind = _choice(_KINDS, "kind", file.kind or usual)
    if file.timing is not None and (kind is not Kind.MID or file.tree is not None):
        cause = "only a Markov model has [timing]. Give it nodes and kind = 'mid', or remove this."
        raise PlacedError(cause, "timing")
    if not file.kind and kind is not Kind.MID:  # most likely a Markov model that does not say so
        for name, given in file.criteria.items():
            if isinstance(given, dict) and given.get("discount"):
                cause = "only a Markov model is discounted. Add [timing], or remove the discount."
                raise PlacedError(cause, "criteria", name, "discount")
    return kind


def _tree(file: schema.FileEntry, tree: dict[str, Any]) -> Model:
    for key in "nodes", "instances", "classes", "potentials":
        if getattr(file, key):
            raise PlacedError(f"it has both a tree and {key}. Keep one of them.", key)
    if file.kind not in ("", Kind.DAN):
        raise PlacedError("a tree is of the kind 'dan'. Write that, or leave the kind out.", "kind")
    head = _graph(file, [])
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


def _cohort(
    file: schema.FileEntry, head: Model, cohort: dict[str, Any], read_table: ReadTable
) -> Model:
    for key in "nodes", "instances", "classes", "potentials", "tree":
        if getattr(file, key):
            raise PlacedError(f"it has both a cohort and {key}. Keep one of them.", key)
    if file.timing is None:
        raise PlacedError("a cohort needs a horizon and a cycle. Add [timing].", "cohort")
    from pondera.formats.native import cohorts

    return cohorts.read(head, cohort, read_table)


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
    role, parents = _choice(_TYPES, "type", entry.type), entry.parents
    if parents is None and key and FORMS[key].names_parents:
        with under(key):
            parents = tuple(as_table(given[key]))
    return Node(
        name,
        role,
        _domain(role, entry),
        parents or (),
        comment=entry.comment,
        title=entry.title,
        purpose=entry.purpose,
        unit=entry.unit,
        properties=_pairs(entry.properties),
    )


def _domain(role: Role, entry: NodeEntry) -> Domain:
    keys = ("edges", "belongs", "values", "states")
    stated = ["boolean"] * entry.boolean + [k for k in keys if getattr(entry, k) is not None]
    if len(sorts := [key for key in stated if key not in ("belongs", "states")]) > 1:
        raise PlacedError(f"it has both {sorts[0]!r} and {sorts[1]!r}. Keep one.", sorts[1])
    if role is Role.UTILITY or entry.type == schema.NUMERIC:
        if stated:
            what = "a utility" if role is Role.UTILITY else "a numeric node"
            raise PlacedError(f"{what} is a number. Remove its {stated[0]!r}.", stated[0])
        with under("range"):
            return Numeric(None if entry.range is None else Span.parse(entry.range))
    if entry.range is not None:
        raise PlacedError("only a number has a 'range'. Write type = 'numeric'.", "range")
    if not stated:
        raise PlacedError('it has no states. List them, as in states = ["no", "yes"].')
    with under(stated[0]):
        if entry.edges is not None:
            sides: Any = entry.belongs
            return Intervals(entry.edges, entry.states, sides)
        if entry.belongs is not None:
            raise PlacedError("'belongs' only goes with 'edges'. Add them, or remove it.")
        if entry.boolean:
            return Boolean() if entry.states is None else Boolean(entry.states)
        if entry.values is not None:
            return Numbered(entry.values, entry.states)
        return Labelled(entry.states or ())


def _complete(model: Model, name: str, given: dict[str, Any]) -> None:
    """Set all that the model checks of a node besides its links, one key at a time."""
    entry = entry_of(given, NodeEntry, also=KEYS)
    for key in (
        "position",
        "precision",
        "relevance",
        "high",
        "points",
        "criterion",
        "always_observed",
    ):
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
    with under("distribution"):
        known = [Distribution(family, a) for family, a in (entry.distribution or {}).items()]
    distribution = known[0] if known else None
    with under("value"):
        value = _mean(distribution) if entry.value == "mean" else entry.value
    return Parameter(name, value, distribution, entry.range, entry.unit, entry.source)


def _mean(distribution: Distribution | None) -> float | tuple[float, ...]:
    if distribution is None:
        raise PlacedError("it has no distribution to take the mean of. Give one, or a number.")
    return distribution.mean


def _criterion(name: str, given: Any) -> Criterion:
    entry, criterion = entry_of(given, schema.CriterionEntry), Criterion(name)
    for key, value in asdict(entry).items():
        with under(key):
            criterion = replace(criterion, **{key: value})
    return criterion


def _with_cases(model: Model, file: schema.FileEntry) -> Model:
    for name, given in file.cases.items():
        with _entry("cases", "case", name):
            _add_case(model, name, as_table(given))
    for name, given in file.interventions.items():
        with _entry("interventions", "case", name):
            if both := as_table(given).keys() & file.cases.get(name, {}).keys():
                node = min(both)
                raise PlacedError(f"it both observes and sets {node!r}. Remove one.", node)
            model.set_interventions(name, as_table(given))
    return model


def _add_case(model: Model, name: str, findings: dict[str, Any]) -> None:
    for node, finding in findings.items():
        with under(node):
            if isinstance(finding, dict) and model[node].states:
                _check_likelihood(model[node], finding)
            if isinstance(finding, bool) and not model[node].states:
                raise PlacedError(f"node {node!r} is a number, not {shown(finding)}. Give one.")
            model.set_case(name, {node: finding})
    model.set_case(name, findings)


def _check_likelihood(node: Node, finding: dict[str, Any]) -> None:
    for state, weight in finding.items():
        if isinstance(weight, dict):
            raise PlacedError(f"{state!r} needs one number. {QUOTING}", state)
        if state not in node.states:
            advice = remedy(state, node.states)
            raise PlacedError(f"node {node.name!r} has no state {state!r}. {advice}", state)


def _choice(choices: Mapping[str, _Value], key: str, value: str) -> _Value:
    if value not in choices:
        raise PlacedError(f"there is no {key} {value!r}. {remedy(value, choices)}", key)
    return choices[value]


def _pairs(
    given: Mapping[str, _Value] | list[tuple[str, _Value]],
) -> tuple[tuple[str, _Value], ...]:
    return tuple(given.items() if isinstance(given, Mapping) else given)
