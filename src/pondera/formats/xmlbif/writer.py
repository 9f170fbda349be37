"""A model as XMLBIF 0.3. The format is flat, so lines are quicker to write than a tree."""

from collections.abc import Iterator, Sequence
from html import escape

from pondera.base.errors import PonderaError, listing
from pondera.base.text import exact
from pondera.formats.base import Written
from pondera.formats.identifiers import Identifiers, stored_list
from pondera.formats.losses import Losses
from pondera.formats.markup import DECLARATION
from pondera.formats.tables import Rows
from pondera.formats.tabular import WholeTables, first_case, note_details, with_perfect_recall
from pondera.formats.xmlbif import notes
from pondera.model import Intervals, Model, Node, Numbered, Role
from pondera.model.node import Properties

_TYPES = {Role.CHANCE: "nature", Role.DECISION: "decision", Role.UTILITY: "utility"}


def write(model: Model) -> Written:
    """Return a model's file, or raise `PonderaError` if that would mean something else."""
    losses = Losses()
    case, findings = first_case(model, losses)
    plain = with_perfect_recall(model, losses)
    _refuse_continuous(plain)
    states = {n: f for n, f in findings.items() if n in plain and f in plain[n].states}
    losses.add(
        "the findings on {}, which are not one state", (n for n in findings if n not in states)
    )
    names = _spellings(list(plain.nodes))
    lines = [DECLARATION, '<BIF VERSION="0.3">', "  <NETWORK>"]
    lines += _header(plain, case if states else notes.USUAL_CASE, losses)
    for node in plain:
        lines += _variable(node, names[node.name], states.get(node.name), losses)
    lines += _definitions(plain, {name: _escaped(text) for name, text in names.items()}, losses)
    _note_losses(plain, losses)
    return Written("\n".join([*lines, "  </NETWORK>", "</BIF>", ""]), losses.phrases())


def _refuse_continuous(model: Model) -> None:
    if numeric := [node.name for node in model if node.is_number]:
        raise PonderaError(
            f"XMLBIF has no continuous nodes, such as {listing(numeric)}. "
            "Discretise the model, or save it as .toml."
        )


def _spellings(names: Sequence[str]) -> dict[str, str]:
    if notes.is_plain("|".join(names)) and all(name == name.strip() for name in names):
        return dict(zip(names, names, strict=True))
    identifiers = Identifiers(names)
    return {name: name if notes.is_plain(name) else identifiers[name] for name in names}


def _escaped(plain: str) -> str:
    return escape(plain, quote=False)


def _header(model: Model, case: str, losses: Losses) -> Iterator[str]:
    name = _spellings([model.name])[model.name] or "Unnamed"
    yield f"    <NAME>{_escaped(name)}</NAME>"
    pairs = [(notes.NAME, model.name)] * (name != model.name)
    pairs += [(notes.CASE, case)] * (case != notes.USUAL_CASE)
    pairs += [(notes.COMMENT, model.comment)] * bool(model.comment)
    yield from (f"    {line}" for line in _properties(pairs, model.properties, losses))


def _variable(node: Node, name: str, finding: object, losses: Losses) -> list[str]:
    outcomes = _spellings(node.states)
    pairs = list(_described(node, name, tuple(outcomes.values())))
    if isinstance(finding, str):
        pairs.append((notes.OBSERVED, outcomes[finding]))
    return [
        f'    <VARIABLE TYPE="{_TYPES[node.role]}">',
        f"      <NAME>{_escaped(name)}</NAME>",
        *[f"      <OUTCOME>{_escaped(text)}</OUTCOME>" for text in outcomes.values() or ["0"]],
        *[f"      {line}" for line in _properties(pairs, node.properties, losses)],
        "    </VARIABLE>",
    ]


def _described(node: Node, name: str, outcomes: tuple[str, ...]) -> Iterator[tuple[str, str]]:
    if node.title or name != node.name:
        yield notes.TITLE, node.title or node.name
    if node.position is not None:
        yield notes.POSITION, f"({exact(node.position[0])}, {exact(node.position[1])})"
    if node.comment:
        yield notes.COMMENT, node.comment
    if name != node.name:
        yield notes.NAME, node.name
    if outcomes != node.states:
        yield notes.STATES, stored_list(node.states)


def _properties(pairs: list[tuple[str, str]], others: Properties, losses: Losses) -> list[str]:
    for key, text in others:
        if notes.KEY.fullmatch(key) and key not in notes.MEANINGFUL:
            pairs.append((key, text))
        else:
            losses.add("the properties {}", [key])
    return [f"<PROPERTY>{_escaped(notes.spelt(key, text))}</PROPERTY>" for key, text in pairs]


def _definitions(model: Model, names: dict[str, str], losses: Losses) -> Iterator[str]:
    tables, rows = WholeTables(model, losses), Rows(" ", "\n        ")
    for node in model:
        yield f"    <DEFINITION>\n      <FOR>{names[node.name]}</FOR>"
        for parent in node.parents:
            yield f"      <GIVEN>{names[parent]}</GIVEN>"
        if (numbers := tables.numbers(node)) is not None:
            text = rows.flat(numbers if node.states else numbers[..., None])
            yield f"      <TABLE>{text}</TABLE>"
        yield "    </DEFINITION>"


def _note_losses(model: Model, losses: Losses) -> None:
    numeric = (node.name for node in model if isinstance(node.domain, Numbered | Intervals))
    losses.add("the values or interval edges of {}", numeric)
    losses.add("the parameters {}", model.parameters)
    note_details(model, losses)
