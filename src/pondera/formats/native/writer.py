"""A model as a native file. What has its default value is left out."""

from collections.abc import Iterable
from typing import Any

from pondera.formats.base import Written
from pondera.formats.native import asymmetry, classes, potentials, statements, timing
from pondera.formats.native.relations import stated
from pondera.formats.native.schema import FORMAT, NUMERIC
from pondera.formats.native.text import Section, lines
from pondera.model import (
    Boolean,
    Criterion,
    Domain,
    Instance,
    Intervals,
    Kind,
    Model,
    Node,
    Numbered,
    Numeric,
    Parameter,
    Role,
)
from pondera.model.findings import as_plain
from pondera.model.relations.member import is_member


def write(model: Model) -> Written:
    """Return text that reads back as an equal model."""
    listed = Section((name, _class(model, name)) for name in classes.listed(model))
    file = _section(format=FORMAT, **_contents(model, model.name), classes=listed)
    return Written("\n".join([*lines(file), ""]))


def _contents(model: Model, name: str = "") -> dict[str, Any]:
    criteria, parameters = classes.own_criteria(model), classes.own_parameters(model)
    return {
        "kind": model.kind.value,
        "name": name,
        "comment": model.comment,
        "properties": _pairs(model.properties),
        "inputs": model.inputs,
        "outputs": model.outputs,
        "timing": timing.stated(model.timing) if model.kind is Kind.MID else None,
        "criteria": Section((n, _criterion(model.criteria[n])) for n in criteria),
        "parameters": Section((n, _parameter(model.parameters[n])) for n in parameters),
        "nodes": Section((node.name, _node(model, node)) for node in model.own_nodes),
        "potentials": potentials.section(model),
        "instances": Section((n, _instance(one)) for n, one in model.instances.items()),
        **_cases(model),
    }


def _class(model: Model, name: str) -> Section:
    file = model.files.get(name)
    return _section(file=file) if file else _section(**_contents(model.classes[name]))


def _instance(one: Instance) -> Section:
    details = _section(bind=dict(one.bindings), position=one.position, comment=one.comment)
    return Section([("class", one.of), *details.items()])


def write_cases(model: Model) -> str:
    return "\n".join([*lines(_section(format=FORMAT, **_cases(model))), ""])


def _cases(model: Model) -> dict[str, Section]:
    return {
        key: Section((name, Section(as_plain(case))) for name, case in stored.items())
        for key, stored in (("cases", model.cases), ("interventions", model.interventions))
    }


def _node(model: Model, node: Node) -> Section:
    family = model.family(node.name)
    section = _section(
        type=_type(node),
        title=node.title,
        comment=node.comment,
        **_domain(node.domain),
        parents=node.parents,
        **asymmetry.stated(family),
        **statements.stated(node),
        unit=node.unit,
        precision=node.precision,
        purpose=node.purpose,
        relevance=node.relevance,
        high=None if node.high == "last" else node.high,
        points=node.points,
        criterion=node.criterion,
        position=node.position,
        properties=_pairs(node.properties),
    )
    if is_member(node):
        section["neighbours"] = model.neighbours(node.name)
    elif node.relation is not None:
        section.update(asymmetry.without_void_rows(family, stated(node.relation, family)).items())
    return section


def _type(node: Node) -> str | None:
    if node.role is Role.CHANCE:
        return None if node.states else NUMERIC
    return node.role.value


def _domain(domain: Domain) -> dict[str, Any]:
    if isinstance(domain, Numeric):
        return {"range": domain.span and str(domain.span)}
    if isinstance(domain, Boolean):
        return {"boolean": True, "states": None if domain == Boolean() else domain.states}
    if isinstance(domain, Numbered):
        is_named = domain != Numbered(domain.values)
        return {"states": domain.states if is_named else None, "values": domain.values}
    if not isinstance(domain, Intervals):
        return {"states": domain.states}
    named_by_edges = domain.states == tuple(map(domain.written, range(len(domain.states))))
    usual_sides = domain.belongs == Intervals(range(len(domain.edges))).belongs
    return {
        "states": None if named_by_edges else domain.states,
        "edges": domain.edges,
        "belongs": None if usual_sides else domain.belongs,
    }


def _criterion(criterion: Criterion) -> Section:
    return _section(
        side=criterion.side,
        unit=criterion.unit,
        weight=criterion.weight,
        scale=None if criterion.scale == 1 else criterion.scale,
        discount=criterion.discount or None,
        discount_per=None if criterion.discount_per == "year" else criterion.discount_per,
    )


def _parameter(parameter: Parameter) -> Section:
    known = parameter.distribution
    details = _section(
        distribution=known and {known.family: _pairs(known.arguments)},
        range=parameter.range,
        unit=parameter.unit,
        source=parameter.source,
    )
    return Section([("value", parameter.value), *details.items()])


def _pairs(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any] | list[tuple[str, Any]]:
    """Return a table, unless a key stands twice, which only a list can hold."""
    listed = list(pairs)
    return dict(listed) if len(dict(listed)) == len(listed) else listed


def _section(**keys: Any) -> Section:
    return Section((key, value) for key, value in keys.items() if value or value == 0)
