"""A model as BIF, in bnlearn's dialect, with properties in the form that aGrUM reads."""

import re
from collections.abc import Iterator
from itertools import product
from math import prod

from pondera.base.errors import ModelError, PonderaError, listing
from pondera.base.text import exact
from pondera.formats.base import LARGEST_FILE, Written
from pondera.formats.bif.words import quoted, spelt
from pondera.formats.tables import Rows, plain_numbers
from pondera.model import Intervals, Kind, Model, Node, Role
from pondera.model.node import Properties

_KEY = re.compile(r"[A-Za-z_][A-Za-z0-9_.-]*")
_TAKEN = {"comment", "position"}
_KEYWORDS = {
    "default",
    "discrete",
    "network",
    "probability",
    "property",
    "table",
    "type",
    "variable",
}
_INSTEAD = "Save it as .toml or .pgmx."


def write(model: Model) -> Written:
    """Return the text of a finished Bayesian network. Any other model is refused."""
    _require_network(model)
    lines = [f"network {quoted(model.name)} {{", *_notes(model.comment, model.properties), "}"]
    for node in model:
        lines += _variable(node)
    rows = Rows(", ")
    for node in model:
        lines += _probability(model, node, rows)
    return Written("\n".join([*lines, ""]), tuple(_dropped(model)))


def _require_network(model: Model) -> None:
    if model.kind is Kind.MID:
        raise PonderaError(f"BIF has no time slices, so it cannot hold a Markov model. {_INSTEAD}")
    if others := [node.name for node in model if node.role is not Role.CHANCE]:
        raise PonderaError(
            f"BIF has no decisions or utilities, so it would lose {listing(others)}. {_INSTEAD}"
        )
    if numeric := [node.name for node in model if not node.states]:
        raise PonderaError(
            f"BIF has no continuous nodes, such as {listing(numeric)}. Discretise the model first, "
            "or save it as .toml."
        )
    if problems := list(model.problems_by_node().values()):
        raise PonderaError(f"BIF holds only finished models, unlike .toml. First, {problems[0]}")
    sizes = {node.name: _least_size(model, node) for node in model}
    if sum(sizes.values()) > LARGEST_FILE:
        raise ModelError.at(
            max(sizes, key=sizes.__getitem__),
            f"BIF needs its whole table, which would take the file past {LARGEST_FILE >> 20} MiB. "
            + _INSTEAD,
        )


def _least_size(model: Model, node: Node) -> int:
    """Return a lower bound on the characters in a node's rows."""
    parents = [model[parent].states for parent in node.parents]
    key = sum(min(map(len, states)) + len(", ") for states in parents)
    return prod(map(len, parents)) * (key + len("0.0, ") * len(node.states))


def _variable(node: Node) -> Iterator[str]:
    yield f"variable {spelt(node.name)} {{"
    yield f"  type discrete [ {len(node.states)} ] {{ {', '.join(map(spelt, node.states))} }};"
    if node.position is not None:
        x, y = map(exact, node.position)
        yield f"  property position = ({x}, {y});"
    if node.high == "first":
        yield "  property high_state = first;"
    yield from _notes(node.comment, node.properties)
    yield "}"


def _notes(comment: str, properties: Properties) -> Iterator[str]:
    if comment:
        yield f"  property comment = {quoted(comment)};"
    yield from (f"  property {key} = {quoted(text)};" for key, text in properties if _fits(key))


def _fits(key: str) -> bool:
    return bool(_KEY.fullmatch(key)) and key not in _TAKEN | _KEYWORDS


def _probability(model: Model, node: Node, rows: Rows) -> Iterator[str]:
    parents = f" | {', '.join(map(spelt, node.parents))}" if node.parents else ""
    yield f"probability ( {spelt(node.name)}{parents} ) {{"
    if (numbers := plain_numbers(node)) is None:
        numbers = model.table(node.name)
    keys = map(", ".join, product(*(map(spelt, model[parent].states) for parent in node.parents)))
    lines = zip(keys, rows.each(numbers), strict=True)
    yield "\n".join([f"  ({key}) {row};" if parents else f"  table {row};" for key, row in lines])
    yield "}"


def _dropped(model: Model) -> Iterator[str]:
    properties = [*model.properties, *(pair for node in model for pair in node.properties)]
    lost = {
        "the gates, formulas or other relations of {}, which became plain tables": [
            node.name for node in model if plain_numbers(node) is None
        ],
        "the interval edges of {}": [n.name for n in model if isinstance(n.domain, Intervals)],
        "the units or precisions of {}": [
            n.name for n in model if n.unit or n.precision is not None
        ],
        "the titles, purposes or relevances of {}": [
            n.name for n in model if n.title or n.purpose or n.relevance is not None
        ],
        "the parameters {}": list(model.parameters),
        "the criteria {}": list(model.criteria),
        "the stored cases {}": list(model.cases),
        "the properties {}": list(dict.fromkeys(key for key, _ in properties if not _fits(key))),
    }
    yield from (phrase.format(listing(names)) for phrase, names in lost.items() if names)
    if model.kind is not Kind.BAYESIAN_NETWORK:
        yield f"the kind {model.kind.value!r}"
