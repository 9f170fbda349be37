"""From an XMLBIF file to a model."""

from dataclasses import dataclass

from pondera.base.errors import ModelError, PonderaError, remedy
from pondera.formats.base import Beside
from pondera.formats.beside import nothing_beside
from pondera.formats.identifiers import originals, restored
from pondera.formats.markup import (
    Element,
    Fault,
    chosen,
    document,
    numbers,
    tag_of,
    text_of,
    unsupported,
)
from pondera.formats.tables import table_from
from pondera.formats.tabular import kind_of
from pondera.formats.xmlbif import notes
from pondera.formats.xmlbif.notes import Notes
from pondera.model import Labelled, Model, Node, Numeric, Role
from pondera.model.names import distinct_names
from pondera.model.node import Axis
from pondera.model.relations import Table

_ROLES = {
    "nature": Role.CHANCE,
    "chance": Role.CHANCE,
    "discrete": Role.CHANCE,
    "decision": Role.DECISION,
    "utility": Role.UTILITY,
}
_PARTS = {
    "BIF": {"NETWORK"},
    "NETWORK": {"NAME", "PROPERTY", "VARIABLE", "DEFINITION", "PROBABILITY"},
    "VARIABLE": {"NAME", "PROPERTY", "TYPE", "OUTCOME", "VALUE", "OBS"},
    "DEFINITION": {"FOR", "GIVEN", "TABLE", "PROPERTY"},
    "PROBABILITY": {"FOR", "GIVEN", "TABLE", "PROPERTY"},
}
_DEFINITIONS = {"0.2": "PROBABILITY", "0.3": "DEFINITION"}
_OTHER_FORMATS = {
    "ProbModelXML": "it holds ProbModelXML, not XMLBIF. Rename it to end in .pgmx.",
    "smile": "it holds a GeNIe model, not XMLBIF. Rename it to end in .xdsl.",
    "ANALYSISNOTEBOOK": "it holds Microsoft's XBN, which is not read. Convert it to XMLBIF.",
}


class _Parts:
    """An element's children by tag. One that has no meaning there is refused."""

    def __init__(self, element: Element) -> None:
        self.element = element
        self._by_tag: dict[object, list[Element]] = {}
        for part in element:
            self._by_tag.setdefault(part.tag, []).append(part)
        for tag, (first, *_) in self._by_tag.items():
            if tag not in _PARTS[str(element.tag)]:
                what = f"{tag_of(first)} in {tag_of(element)}"
                raise unsupported(first, what, "Save it as XMLBIF 0.3, with whole tables.")

    def all(self, tag: str) -> list[Element]:
        return self._by_tag.get(tag, [])

    def optional(self, tag: str) -> Element | None:
        if len(found := self.all(tag)) > 1:
            raise Fault(found[1], f"{tag_of(self.element)} has a second <{tag}>. Keep one.")
        return found[0] if found else None

    def one(self, tag: str) -> Element:
        if (found := self.optional(tag)) is None:
            raise Fault(self.element, f"{tag_of(self.element)} has no <{tag}>. Add one.")
        return found

    def texts(self, tag: str) -> tuple[str, ...]:
        return tuple([text_of(part).strip() for part in self.all(tag)])


@dataclass(slots=True)
class _Variable:
    parts: _Parts
    notes: Notes
    name: str = ""
    role: Role = Role.CHANCE
    outcomes: tuple[str, ...] = ()  # as the file spells the states
    states: tuple[str, ...] = ()
    definition: _Parts | None = None


def read(data: bytes, beside: Beside = nothing_beside) -> Model:
    """Return the network or the influence diagram in a file."""
    with document(data, with_doctype=True) as root:
        network = _network(root)
        variables = _variables(network)
        for element in _definitions(root, network):
            _define(_Parts(element), variables)
        try:
            return _model(network, variables)
        except ModelError as error:
            culprit = next(v for v in variables.values() if v.name == error.node)
            raise Fault((culprit.definition or culprit.parts).element, str(error)) from None


def _network(root: Element) -> _Parts:
    if str(root.tag).startswith("{"):  # AIspace declares a namespace
        for element in root.iter():
            element.tag = str(element.tag).rpartition("}")[2]
    if root.tag != "BIF":
        cause = f"the file starts with {tag_of(root)}, not <BIF>. Check its format."
        raise Fault(root, _OTHER_FORMATS.get(str(root.tag), cause))
    return _Parts(_Parts(root).one("NETWORK"))


def _definitions(root: Element, network: _Parts) -> list[Element]:
    """The versions order a table differently, so a file must not mix their marks."""
    version = root.get("VERSION", "0.2" if network.all("PROBABILITY") else "0.3")
    tag = chosen(root, "version", version, _DEFINITIONS)
    for other in set(_DEFINITIONS.values()) - {tag}:
        for element in network.all(other):
            raise Fault(
                element,
                f"version {version} has <{tag}>, and <{other}> orders its table differently. "
                "Correct the version or the element.",
            )
    return network.all(tag)


def _variables(network: _Parts) -> dict[str, _Variable]:
    variables: dict[str, _Variable] = {}
    for parts in map(_Parts, network.all("VARIABLE")):
        name = text_of(parts.one("NAME")).strip()
        if not name or name in variables:
            cause = f"there are two variables named {name!r}" if name else "its name is empty"
            raise Fault(parts.one("NAME"), f"{cause}. Give this variable a name of its own.")
        variables[name] = _variable(parts, name)
    names = restored({key: v.notes.known.get(notes.NAME) or None for key, v in variables.items()})
    for key, variable in variables.items():
        variable.name = names[key]
    return variables


def _variable(parts: _Parts, name: str) -> _Variable:
    kind = parts.optional("TYPE")
    word = parts.element.get("TYPE", "nature") if kind is None else text_of(kind)
    variable = _Variable(parts, Notes(parts.texts("PROPERTY")))
    variable.role = chosen(parts.element, "type of variable", word.strip().lower(), _ROLES)
    if variable.role is not Role.UTILITY:  # whose one outcome is a dummy
        try:
            outcomes = Labelled(parts.texts("OUTCOME") + parts.texts("VALUE")).states
        except PonderaError as error:
            raise Fault(parts.element, f"node {name!r}: {error}") from None
        variable.outcomes = variable.states = outcomes
        if stored := variable.notes.known.get(notes.STATES):
            variable.states = tuple(restored(originals(outcomes, stored)).values())
    return variable


def _named(element: Element, variables: dict[str, _Variable]) -> _Variable:
    if (name := text_of(element).strip()) not in variables:
        advice = remedy(name, variables) if variables else "Declare it."
        raise Fault(element, f"there is no variable {name!r}. {advice}")
    return variables[name]


def _define(definition: _Parts, variables: dict[str, _Variable]) -> None:
    variable = _named(definition.one("FOR"), variables)
    if variable.definition:
        raise Fault(definition.element, f"node {variable.name!r} is defined twice. Remove one.")
    variable.definition = definition


def _model(network: _Parts, variables: dict[str, _Variable]) -> Model:
    nodes = [_node(variable, variables) for variable in variables.values()]
    own, name = Notes(network.texts("PROPERTY")), "".join(network.texts("NAME")[:1])
    findings = {v.name: state for v in variables.values() if (state := _finding(v))}
    return Model(
        own.known.get(notes.NAME, name),
        nodes,
        kind=kind_of(nodes),
        cases={own.known.get(notes.CASE) or notes.USUAL_CASE: findings} if findings else {},
        comment=own.known.get(notes.COMMENT) or own.known.get(notes.TITLE, ""),
        properties=own.others,
    )


def _node(variable: _Variable, variables: dict[str, _Variable]) -> Node:
    definition, known = variable.definition, variable.notes.known
    parents = [_named(given, variables) for given in definition.all("GIVEN")] if definition else []
    title = known.get(notes.TITLE, "")
    return Node(
        variable.name,
        variable.role,
        Labelled(variable.states) if variable.states else Numeric(),
        tuple([parent.name for parent in parents]),
        _table(variable, parents),
        variable.notes.position,
        known.get(notes.COMMENT, ""),
        title="" if title == variable.name else title,
        properties=variable.notes.others,
    )


def _table(variable: _Variable, parents: list[_Variable]) -> Table | None:
    """A decision has none: the numbers that some programs write for it mean nothing."""
    definition = variable.definition
    for parent in parents:
        if parent.role is Role.UTILITY:
            cause = (
                f"its parent {parent.name!r} is a utility, which has no states. Remove the link."
            )
            raise ModelError.at(variable.name, cause)
    element = definition.optional("TABLE") if definition else None
    if definition is None or element is None or variable.role is Role.DECISION:
        return None
    axes = [Axis(member.name, member.states) for member in (*parents, variable) if member.states]
    values, count = numbers(element), len(variable.states)
    if definition.element.tag == "PROBABILITY" and count and len(values) % count == 0:
        values = values.reshape(count, -1).T.ravel()
    try:
        distinct_names(tuple([axis.name for axis in axes]), "variable")
        return table_from(values, axes, are_weights=bool(count))
    except PonderaError as error:
        named = error if isinstance(error, ModelError) else ModelError.at(variable.name, str(error))
        raise Fault(element, str(named)) from None


def _finding(variable: _Variable) -> str | None:
    outcome = variable.notes.known.get(notes.OBSERVED) or "".join(variable.parts.texts("OBS"))
    if not outcome:
        return None
    if outcome not in variable.outcomes:
        cause = (
            f"node {variable.name!r} is observed as {outcome!r}, which is not one of its states."
        )
        raise Fault(variable.parts.element, f"{cause} {remedy(outcome, variable.outcomes)}")
    return variable.states[variable.outcomes.index(outcome)]
