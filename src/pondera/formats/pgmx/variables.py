"""`Variable`: a node, apart from its parents and its relation."""

from collections.abc import Collection, Sequence
from math import inf

from pondera.base.errors import ModelError, PonderaError
from pondera.formats.markup import (
    Element,
    Fault,
    add,
    attribute,
    chosen,
    listed,
    located,
    number,
    numbers,
    spelled,
    text_of,
    unsupported,
)
from pondera.formats.pgmx import notes
from pondera.formats.pgmx.context import Writing
from pondera.formats.pgmx.criteria import DEFAULT
from pondera.formats.pgmx.names import full_name, has_odd_slice, reference, restored
from pondera.model import (
    Boolean,
    Domain,
    Intervals,
    Kind,
    Labelled,
    Node,
    Numbered,
    Numeric,
    Role,
    rules,
)
from pondera.model.domain import Side
from pondera.model.names import whole_number
from pondera.model.span import Span
from pondera.model.timing import split

_ROLES = {role.value: role for role in Role}
_TYPES = {"finiteStates": Labelled, "discretized": Intervals, "numeric": Numeric}
_BOOLEAN = "boolean"
_SIDES: dict[str, Side] = {"left": "left", "right": "right"}
_EVERY_NUMBER = Span(-inf, inf)
# Stands for no precision, as OpenMarkov rounds values to it. A power of 2 keeps whole numbers.
_FINE = 2.0**-30


def read_variables(net: Element, criteria: Collection[str], kind: Kind) -> dict[str, Node]:
    """Return the nodes by the names under which the file refers to them."""
    variables: dict[str, Node] = {}
    for element in listed(net, "Variables", "Variable"):
        name = full_name(element)
        with located(element), rules.blaming(name):
            if name in variables:
                raise ModelError.at(name, "it is defined twice. Remove or rename one.")
            if kind is Kind.MID:
                _require_slice(element, name)
            variables[name] = rules.checked(_node(element, criteria, kind), {}, {}, criteria, kind)
    return variables


def _require_slice(element: Element, name: str) -> None:
    if (element.get("timeSlice") is not None or has_odd_slice(name)) and split(name)[1] is None:
        raise PonderaError("its time slice must be 0, 1, 2 and so on. Correct it, or remove it.")


def _node(element: Element, criteria: Collection[str], kind: Kind) -> Node:
    role = chosen(element, "role", attribute(element, "role"), _ROLES)
    original, properties = notes.read_properties(element)
    if kind is Kind.MID and split(original)[1] is not None:
        original = ""  # guarded before the network became a MID, where it would gain a slice
    return Node(
        restored(full_name(element), original),
        role,
        Numeric() if role is Role.UTILITY else _domain(element, role, kind),
        position=_position(element.find("Coordinates")),
        comment=notes.read_comment(element),
        points=_points(element),
        unit=element.findtext("Unit", ""),
        precision=_precision(element.find("Precision")),
        criterion=_criterion(element, criteria) if role is Role.UTILITY else None,
        always_observed=element.find("AlwaysObserved") is not None,
        **notes.read_fields(properties),
    )


def _domain(element: Element, role: Role, kind: Kind) -> Domain:
    domain = chosen(element, "type of variable", attribute(element, "type"), _TYPES)
    if domain is Numeric and role is Role.CHANCE and kind is not Kind.DAN:
        return Numeric(_range(element))
    if domain is Numeric:
        what = f"the numeric {role} variable {full_name(element)!r}"
        what += " in a DAN" if role is Role.CHANCE else ""
        raise unsupported(element, what, "Cut its range into states.")
    states = [attribute(state, "name") for state in listed(element, "States", "State")]
    if domain is Labelled:
        return _named(element, states)
    edges, sides = read_thresholds(element, "Thresholds")
    return Intervals(edges, states, sides)


def _named(element: Element, states: Sequence[str]) -> Labelled:
    group = element.find("States")
    if group is None or (group.get("kind"), group.get("values")) == (None, None):
        return Labelled(states)
    if group.get("kind") == _BOOLEAN:
        return Boolean(states)
    return Numbered(numbers(group, "values").tolist(), states)


def _range(element: Element) -> Span | None:
    if not listed(element, "Thresholds", "Threshold"):
        return None
    span = read_span(element, "Thresholds", "the range of a number")
    return None if span == _EVERY_NUMBER else span


def read_span(element: Element, group: str, what: str) -> Span:
    edges, sides = read_thresholds(element, group)
    if len(edges) != 2:
        raise Fault(element, f"{what} needs two <Threshold>s.")
    return Span(edges[0], edges[1], sides[0] == "right", sides[1] == "left")


def read_thresholds(element: Element, group: str) -> tuple[list[float], list[Side]]:
    cuts = listed(element, group, "Threshold")
    sides = [chosen(cut, "side", attribute(cut, "belongsTo"), _SIDES) for cut in cuts]
    return [number(cut, "value") for cut in cuts], sides


def _position(element: Element | None) -> tuple[float, float] | None:
    if element is None:
        return None
    position = number(element, "x"), number(element, "y")
    exact = numbers(element, "exact").tolist() if element.get("exact") else []
    return (exact[0], exact[1]) if tuple(map(round, exact)) == position else position


def _points(element: Element) -> int | None:
    is_given = element.get("points") is not None
    return whole_number(number(element, "points"), "its points", 1) if is_given else None


def _precision(element: Element | None) -> float | None:
    precision = number(element) if element is not None and text_of(element).strip() else None
    return None if precision == _FINE else precision


def _criterion(element: Element, criteria: Collection[str]) -> str | None:
    named = next(element.iterchildren("Criterion", "DecisionCriteria"), None)
    if named is None or (not criteria and attribute(named, "name") == DEFAULT):
        return None
    return attribute(named, "name")


def write_variable(group: Element, node: Node, writing: Writing) -> None:
    name = writing.names[node.name]
    kind = next(kind for kind, domain in _TYPES.items() if isinstance(node.domain, domain))
    given = {"points": str(node.points)} if node.points else {}
    element = add(group, "Variable", **reference(name), type=kind, role=node.role.value, **given)
    notes.write_comment(element, node.comment)
    if node.position is not None:
        _write_position(element, *node.position)
    notes.write_properties(element, "" if name == node.name else node.name, notes.with_fields(node))
    if node.always_observed:
        add(element, "AlwaysObserved")
    if node.unit:
        add(element, "Unit", node.unit)
    if node.is_number and (node.precision or 0) <= 0:
        add(element, "Precision", spelled(_FINE))
    elif node.precision is not None:
        add(element, "Precision", spelled(node.precision))
    if node.criterion is not None:
        add(element, "Criterion", name=node.criterion)
    _write_domain(element, node.domain)
    if isinstance(node.domain, Numeric) and node.is_number:
        write_span(element, node.domain.span or _EVERY_NUMBER)


def _write_position(element: Element, x: float, y: float) -> None:
    coordinates = add(element, "Coordinates", x=str(round(x)), y=str(round(y)))
    if (x, y) != (round(x), round(y)):
        coordinates.set("exact", spelled(x, y))


def _write_domain(element: Element, domain: Domain) -> None:
    if domain.states:
        states = add(element, "States")
        if isinstance(domain, Boolean):
            states.set("kind", _BOOLEAN)
        elif isinstance(domain, Numbered):
            states.set("values", spelled(*domain.values))
        for state in domain.states:
            add(states, "State", name=state)
    if isinstance(domain, Intervals):
        _write_thresholds(element, domain.edges, domain.belongs)


def write_span(element: Element, span: Span) -> None:
    sides = ("right" if span.has_low else "left", "left" if span.has_high else "right")
    _write_thresholds(element, (span.low, span.high), sides)


def _write_thresholds(element: Element, edges: Sequence[float], sides: Sequence[str]) -> None:
    cuts = add(element, "Thresholds")
    for edge, side in zip(edges, sides, strict=True):
        add(cuts, "Threshold", value=spelled(edge), belongsTo=side)
