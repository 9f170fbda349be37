"""A whole file."""

from collections.abc import Callable

from lxml import etree

from pondera.base.errors import PonderaError, listing
from pondera.formats.base import Beside, Written
from pondera.formats.beside import nothing_beside
from pondera.formats.markup import (
    Element,
    Fault,
    add,
    attribute,
    child,
    document,
    serialised,
    tag_of,
    unsupported,
)
from pondera.formats.pgmx import (
    criteria,
    evidence,
    extras,
    links,
    notes,
    potentials,
    timing,
    variables,
)
from pondera.formats.pgmx.context import Reading, Writing
from pondera.model import Kind, Model, Node, Role, Timing, rules

KINDS = {
    "BayesianNetwork": Kind.BAYESIAN_NETWORK,
    "InfluenceDiagram": Kind.INFLUENCE_DIAGRAM,
    "LIMID": Kind.LIMID,
    "DAN": Kind.DAN,
    "DBN": Kind.MID,
    "DynamicLIMID": Kind.MID,
    "SMM": Kind.MID,  # its forerunner
    "MPAD": Kind.MID,  # its older name
    "MID": Kind.MID,
}

_ONLY_CHANCE = ("DBN", "DynamicLIMID")  # whose decisions would not forget in a Markov model
_UNSOLVED = {
    "DEC_POMDP": "a Dec-POMDP, a decision process of several agents",
    "POMDP": "a partially observable Markov decision process",
    "MDP": "a Markov decision process",
    "Markov DAN": "a decision analysis network with time slices",
    "TuningNetwork": "a tuning network",
    "DESNet": "a discrete-event simulation",
}
_TYPES = {kind: name for name, kind in KINDS.items()}
_ROOT = "ProbModelXML"
_VERSIONS = ("0.0.1", "0.2.0", "1.0.0")
_WRITTEN_VERSION = "0.2.0"  # the one whose utility tables OpenMarkov evaluates


def read(data: bytes, beside: Beside = nothing_beside) -> Model:
    """Return the model in a file, or raise `FormatError` with the line at fault."""
    with document(data) as root:
        return _model(root, _net(root))


def _net(root: Element) -> Element:
    if root.tag != _ROOT:
        raise Fault(root, f"the file starts with {tag_of(root)}, not <{_ROOT}>. Check its format.")
    if (version := attribute(root, "formatVersion")) not in _VERSIONS:
        raise unsupported(root, f"version {version!r}", f"Save it as one of {listing(_VERSIONS)}.")
    net = child(root, "ProbNet")
    if (kind := attribute(net, "type")) in _UNSOLVED:
        raise _unsolved(net, _UNSOLVED[kind])
    if kind in _ONLY_CHANCE and net.find("Variables/Variable[@role='decision']") is not None:
        raise _unsolved(net, "a dynamic network whose decisions have a limited memory")
    if kind not in KINDS:
        raise unsupported(net, f"a network of type {kind!r}", f"Use one of: {listing(KINDS)}.")
    return net


def _unsolved(net: Element, what: str) -> Fault:
    return Fault(
        net,
        f"a network of type {net.get('type')!r} is {what}, which Pondera cannot evaluate. "
        "With one decision maker who forgets nothing, rebuild it as a 'MID' or a 'DAN'.",
    )


def _model(root: Element, net: Element) -> Model:
    kind = KINDS[attribute(net, "type")]
    outcomes = criteria.read_criteria(root, net, kind)
    names = [criterion.name for criterion in outcomes]
    reading = Reading(
        variables.read_variables(net, names, kind),
        kind,
        timing.read_timing(root, net) if kind is Kind.MID else Timing(),
    )
    nodes = potentials.read_nodes(root, net, reading)
    kept, nodes = extras.read_extras(root, kind, dict(zip(reading.variables, nodes, strict=True)))
    name, properties = notes.read_properties(net)
    return Model(
        name,
        criteria.with_criteria_settled(nodes, outcomes),
        kind=kind,
        parameters=reading.parameters.values(),
        criteria=outcomes,
        timing=reading.timing,
        cases=evidence.read_cases(root, reading),
        comment=notes.read_comment(net),
        properties=criteria.with_options(root, properties) + kept,
    )


def write(model: Model) -> Written:
    """Return a model's file, or raise `PonderaError` if that would mean something else."""
    writing = Writing(model)
    root = etree.Element(_ROOT, formatVersion=_WRITTEN_VERSION)
    _write_net(add(root, "ProbNet", type=_TYPES[model.kind]), writing)
    criteria.write_options(root, model)
    evidence.write_cases(root, writing)
    if imposed := [node for node in model if node.role is Role.DECISION and node.relation]:
        _write_each(add(root, "Policies"), imposed, potentials.write_potential, writing)
    if root.find(".//Functions") is not None:
        _modernise(root)
    extras.restore(root, model.kind)
    return Written(serialised(root), _dropped(writing))


def _modernise(root: Element) -> None:
    """Turn a file into the one version that has tables of expressions."""
    root.set("formatVersion", _VERSIONS[-1])
    for potential in root.xpath("//Potential[UtilityVariable]"):
        owner, scope = child(potential, "UtilityVariable"), potential.find("Variables")
        if scope is None:
            owner.addnext(scope := etree.Element("Variables"))
        owner.tag = "Variable"
        scope.insert(0, owner)
        if potential.get("type") == "Table":
            potential.set("type", "Exact")


def _write_net(net: Element, writing: Writing) -> None:
    model = writing.model
    notes.write_comment(net, model.comment, showWhenOpeningNetwork="false")
    criteria.write_criteria(net, model)
    if model.kind is Kind.MID:
        timing.write_cycle(net, model.timing)
    notes.write_properties(net, model.name, model.properties)
    _write_each(add(net, "Variables"), list(model), variables.write_variable, writing)
    links.write_links(net, writing)
    owners = [node for node in model if node.role is not Role.DECISION]
    _write_each(add(net, "Potentials"), owners, potentials.write_potential, writing)


def _write_each(
    group: Element,
    nodes: list[Node],
    write_one: Callable[[Element, Node, Writing], None],
    writing: Writing,
) -> None:
    """Write every node, or name all those that cannot be written."""
    refused: dict[str, PonderaError] = {}
    for node in nodes:
        try:
            with rules.blaming(node.name):
                write_one(group, node, writing)
        except PonderaError as error:
            refused[node.name] = error
    if refused:
        first, *others = refused
        more = f" Nor can {listing(others)} be saved." if others else ""
        raise PonderaError(f"{refused[first]}{more}")


def _dropped(writing: Writing) -> tuple[str, ...]:
    model = writing.model
    for name in model.parameters:
        if name not in writing.homes:
            writing.drop("the parameters", name)
    for criterion in model.criteria.values():
        if criterion.discount and model.kind is not Kind.MID:
            writing.drop("the discount, which only a Markov model uses, of", criterion.name)
    if model.timing.built_for:
        writing.drop("the note that its formulas hold only for cycles of", model.timing.built_for)
    for holder in (model, *model):
        if not notes.survives(holder.comment):
            writing.drop("the words SymbolLT and SymbolGT in the comment of", holder.name)
    return tuple(f"{what} {listing(names)}" for what, names in writing.dropped.items())
