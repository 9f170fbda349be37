"""A node or a model in plain sentences."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from pondera.base import text
from pondera.base.result import Result
from pondera.base.text import counted
from pondera.explaining.influences import into, snapshot_of
from pondera.explaining.link_words import called, in_words, series, statement_in_words
from pondera.explaining.measuring import require_numbers
from pondera.explaining.responses import NotWorkedOut, response_of
from pondera.model import Kind, Model, Node, Role
from pondera.model.dominance import rising_states
from pondera.model.relations import Delta, Function, Product, Shift, Sum, Tree
from pondera.model.relations.gate import Gate, Law
from pondera.model.relations.member import is_member

_MOST_NAMED, _MOST_RATIOS = 12, 6
_KINDS = {
    Kind.BAYESIAN_NETWORK: "a Bayesian network",
    Kind.INFLUENCE_DIAGRAM: "an influence diagram",
    Kind.LIMID: "an influence diagram with limited memory",
    Kind.DAN: "a decision analysis network",
    Kind.MID: "a Markov model",
    Kind.CHAIN_GRAPH: "a chain graph",
}
_LAWS = {
    Law.MAX: ("noisy MAX", "comes as near to {top} as any of them, or the leak, brings it"),
    Law.MIN: ("noisy MIN", "comes as near to {bottom} as any of them, or the leak, brings it"),
    Law.TUNING: ("tuning gate", "is {top} if more push it up, and {bottom} if more push it down"),
}
_BINARY_LAWS = {
    Law.MAX: ("noisy OR", "is {top} if any of them, or the leak, makes it so"),
    Law.MIN: ("noisy AND", "is {top} only if all of them, and the leak, allow that"),
}


class Description(Result):
    """`paragraphs` holds sentences by node, and under "" those about the whole model."""

    def __init__(self, model: Model, paragraphs: dict[str, list[str]]) -> None:
        self.model, self.paragraphs = model, paragraphs

    def sentences(self) -> list[str]:
        return [sentence for own in self.paragraphs.values() for sentence in own]

    def to_dict(self) -> dict[str, Any]:
        nodes = {name: own for name, own in self.paragraphs.items() if name}
        return {"model": self.paragraphs.get("", []), "nodes": nodes}

    def to_columns(self) -> dict[str, list[Any]]:
        nodes = [name or None for name, own in self.paragraphs.items() for _ in own]
        return {"node": nodes, "sentence": self.sentences()}

    def __str__(self) -> str:
        return "\n\n".join("\n".join(map(text.printable, own)) for own in self.paragraphs.values())


def describe(model: Model, node: str | None = None) -> Description:
    """Put a node, or the model and all its nodes, into sentences. No evidence plays a part.

    >>> import pondera
    >>> pondera.describe(pondera.example("disease-test"), "Disease").sentences()[1]
    'It is absent with probability 0.92 and present with probability 0.08.'
    """
    model = snapshot_of(model, "describe")
    if node is not None:
        return Description(model, {model[node].name: list(_node(model, model[node]))})
    nodes = {name: list(_node(model, model[name])) for name in model.topological_order()}
    return Description(model, {"": [_outline(model)], **nodes})


def _outline(model: Model) -> str:
    roles = Counter(node.role for node in model)
    parts = [counted(roles[role], f"{role} node") for role in Role if roles[role]]
    parts.append(counted(len(model.links), "link"))
    return f"{model.name or 'The model'} is {_KINDS[model.kind]} with {series(parts)}."


def _node(model: Model, node: Node) -> Iterator[str]:
    yield _nature(node)
    yield from _law(model, node)
    yield from _company(model, node)
    if node.role is not Role.DECISION or node.relation:
        for link in into(model, node.name).values():
            if link.strength is not None:
                yield in_words(model, link)
        with suppress(NotWorkedOut):
            yield from list(_likelihood_ratios(model, node))
    yield from (f"The model states {statement_in_words(model, s)}." for s in node.statements)


def _nature(node: Node) -> str:
    purpose = f" ({node.purpose})" if node.purpose not in ("", called(node)) else ""
    if not node.states:
        what = "a utility" if node.role is Role.UTILITY else "a number"
        return f"{called(node)}{purpose} is {what}{f', in {node.unit}' if node.unit else ''}."
    what, noun = (
        ("decision", "options") if node.role is Role.DECISION else ("chance node", "states")
    )
    states = rising_states(node)
    if len(states) == 1:
        return f"{called(node)}{purpose} is a {what} that is always {states[0]}."
    span = f"{states[0]} to {states[-1]}" if len(states) > _MOST_NAMED else series(states)
    order = f"{len(states)} {noun} run from" if len(states) > _MOST_NAMED else f"{noun} are"
    return f"{called(node)}{purpose} is a {what} whose {order} {span}, from low to high."


def _company(model: Model, node: Node) -> Iterator[str]:
    if node.parents:
        informs = node.role is Role.DECISION and model.kind is not Kind.DAN
        verb = "is made with knowledge of" if informs else f"has {_links(node.parents)} from"
        yield f"It {verb} {_named(model, node.parents)}."
    if node.neighbours:
        yield f"It goes together with {_named(model, model.neighbours(node.name))}."
    if children := model.children(node.name):
        yield f"It has {_links(children)} to {_named(model, children)}."


def _law(model: Model, node: Node) -> Iterator[str]:
    relation = node.relation
    if relation is None:
        yield from ["It has no numbers yet."] * (node.role is not Role.DECISION)
    elif isinstance(relation, Gate):
        yield _gate(relation)
    elif isinstance(relation, Function):
        yield f"It is given by {relation.text(model.family(node.name))}."
    elif isinstance(relation, Sum | Product):
        yield f"It is the {type(relation).__name__.lower()} of its parents."
    elif isinstance(relation, Shift):
        yield "It grows by the length of a cycle from one slice to the next."
    elif isinstance(relation, Delta):
        value = relation.value
        yield f"It is always {value if isinstance(value, str) else text.exact(value)}."
    elif isinstance(relation, Tree):
        yield f"Its numbers are a tree that branches first on {called(model[relation.on])}."
    elif is_member(node):
        yield "Its numbers are the potentials of its component."
    elif not node.parents and node.states:
        with suppress(NotWorkedOut):
            yield _prior(model, node)


def _gate(gate: Gate) -> str:
    name, law = (_BINARY_LAWS if len(gate.grades) == 2 else _LAWS)[gate.law]
    outcome = law.format(bottom=gate.grades[0], top=gate.grades[-1])
    return f"It is a {name}: its causes act apart, and it {outcome}."


def _prior(model: Model, node: Node) -> str:
    require_numbers(model, node.name)
    chances = zip(rising_states(node), response_of(model, node.name).to([])[0], strict=True)
    likeliest = sorted(chances, key=lambda pair: -pair[1])
    parts = [f"{state} with probability {_chance(p)}" for state, p in likeliest[:_MOST_NAMED]]
    return (
        f"It is {series(parts + ['otherwise in a rarer state'] * bool(likeliest[_MOST_NAMED:]))}."
    )


def _likelihood_ratios(model: Model, node: Node) -> Iterator[str]:
    """Only a lone parent has ratios that hold whatever else is known of the causes."""
    if len(node.parents) != 1 or node.neighbours or not 1 < len(node.states) <= _MOST_RATIOS:
        return
    require_numbers(model, node.name)
    parent, response = model[node.parents[0]], response_of(model, node.name)
    if len(parent.states) < 2:
        return
    (low, *_, high), table = rising_states(parent), response.to([parent.name])[:, 0]
    for state, above, below in zip(rising_states(node), table[-1], table[0], strict=True):
        (most, more), (least, less) = sorted([(above, high), (below, low)], reverse=True)
        if most > least and not np.isnan(most + least):
            case, given = f"{called(node)} being {state}", f"{called(parent)} is {more}"
            yield (
                f"{case} is {most / least:.4g} times as likely when {given} as when it is {less}."
                if least
                else f"{case} is possible when {given}, and impossible when it is {less}."
            )


def _chance(value: float) -> str:
    return f"{value:.4g}" if value < 0.9999 or value == 1 else f"{value:.15g}"


def _named(model: Model, names: Sequence[str]) -> str:
    rest = len(names) - _MOST_NAMED
    return series([called(model[n]) for n in names[:_MOST_NAMED]] + [f"{rest} more"] * (rest > 0))


def _links(names: Sequence[str]) -> str:
    return "links" if names[1:] else "a link"
