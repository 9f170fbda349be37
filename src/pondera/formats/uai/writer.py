"""A Bayesian or a Markov network as a UAI file, with its nodes and states in the model's order."""

from collections.abc import Iterator, Sequence
from dataclasses import fields
from itertools import combinations
from operator import attrgetter

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, listing
from pondera.formats.base import Written
from pondera.formats.losses import Losses
from pondera.formats.simplifying import INSTEAD
from pondera.formats.tables import Rows, require_writable
from pondera.formats.uai.reader import ROUNDING
from pondera.model import Kind, Labelled, Model, Node, Numeric, Role
from pondera.model.relations import Family, Table
from pondera.model.relations.member import Member, is_member, kept_by

_Factor = tuple[Sequence[str], Floats]

_HELD = ("name", "role", "domain", "parents", "relation", "neighbours")
_notes_of = attrgetter(*(field.name for field in fields(Node) if field.name not in _HELD))
_NO_NOTES = _notes_of(Node("", Role.CHANCE, Numeric()))


def write(model: Model) -> Written:
    is_markov = any(map(is_member, model))
    _require_plain(model, is_markov)
    number = {node.name: str(at) for at, node in enumerate(model)}
    factors, rows = list(_factors(model)), Rows(" ", "\n")
    lines = [
        "MARKOV" if is_markov else "BAYES",
        str(len(model)),
        " ".join([str(len(node.states)) for node in model]),
        str(len(factors)),
        *(" ".join([str(len(scope)), *map(number.__getitem__, scope)]) for scope, _ in factors),
        *(f"\n{weights.size}\n{rows.flat(weights)}" for _, weights in factors),
    ]
    return Written("\n".join([*lines, ""]), _losses(model))


def _require_plain(model: Model, is_markov: bool) -> None:
    refused = {
        "decisions or utilities": [n.name for n in model if n.role is not Role.CHANCE],
        "continuous nodes": [n.name for n in model if not n.states],
        "arrows beside potentials": [n.name for n in model if is_markov and n.parents],
        "slices of time": list(model.nodes) if model.kind is Kind.MID else [],
        "restrictions": [n.name for n in model if any(link.allows for link in n.conditions)],
    }
    for what, names in refused.items():
        if names:
            raise PonderaError(f"the format has no {what}, as at {listing(names)}. {INSTEAD}")


def _factors(model: Model) -> Iterator[_Factor]:
    written, slack = 0, 1e-12 if model.kind is Kind.CHAIN_GRAPH else ROUNDING
    for node in model:
        table = node.relation
        if isinstance(table, Table) and table.slack <= slack:  # or a reader would see weights
            written += table.values.size
            yield (*node.parents, node.name), table.values
            continue
        family = model.family(node.name)
        if is_member(node):
            yield from ((one.nodes, one.weights(family.draws)[0]) for one in kept_by(node))
        else:
            written += require_writable(family, written)
            yield (*node.parents, node.name), _distribution(model, family, slack)


def _distribution(model: Model, family: Family, slack: float) -> Floats:
    table = Table(family.axes, model.table(name := family.node.name))
    if table.slack > slack:
        raise PonderaError(f"the format has no nodes that may not exist, as {name!r}. {INSTEAD}")
    return table.values


def _losses(model: Model) -> tuple[str, ...]:
    losses, nodes = Losses(), list(model)
    named = (n.name for at, n in enumerate(nodes) if n.name != str(at) or not _is_counted(n))
    losses.add("the names and states of {}, which became their positions from 0", named)
    described = (n.name for n in nodes if _notes_of(n) != _NO_NOTES)
    losses.add("the titles, positions and other notes of {}", described)
    ruled = (n.name for n in nodes if not isinstance(n.relation, Table | Member))
    losses.add("the relations of {}, which became tables", ruled)
    losses.add("the parameters {}, which became their values", model.parameters)
    losses.add("the cases {}, which save_cases can write as .evid", model.cases)
    weighed = {frozenset(pair) for one in model.potentials for pair in combinations(one.nodes, 2)}
    idle = (n.name for n in nodes if any({n.name, other} not in weighed for other in n.neighbours))
    losses.add("the links of {} that have no potential", idle)
    has_notes = bool(model.name or model.comment or model.properties)
    return (*losses.phrases(), *["the model's name and notes"] * has_notes)


def _is_counted(node: Node) -> bool:
    return type(node.domain) is Labelled and node.states == tuple(map(str, range(len(node.states))))
