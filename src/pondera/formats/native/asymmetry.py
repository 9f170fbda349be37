"""How a node of a decision analysis network says when it exists, and when it is known."""

from collections.abc import Iterable, Sequence
from itertools import product
from typing import Any

from pondera.base.errors import remedy
from pondera.formats.native.schema import NodeEntry, States, as_table, value_of
from pondera.formats.native.source import QUOTING, Keys, PlacedError, under
from pondera.formats.native.text import Section
from pondera.model import Link, Model, Node
from pondera.model.names import as_names
from pondera.model.relations import Family
from pondera.model.relations.cells import ANY_OTHER
from pondera.model.relations.plain import whole_shape


def read(model: Model, name: str, entry: NodeEntry) -> None:
    """Put restrictions and revelations on the links that the node already has."""
    for parent in entry.only_if:
        with under("only_if", parent):
            source = _parent(model, name, parent)
            exists = _states(entry.only_if, parent, source)
            model.restrict(parent, name, {s: () for s in source.states if s not in exists})
    for parent, given in entry.allowed.items():
        with under("allowed", parent):
            _read_allowed(model, _parent(model, name, parent), model[name], as_table(given))
    for parent in entry.revealed_by:
        with under("revealed_by", parent):
            when = _states(entry.revealed_by, parent, _parent(model, name, parent))
            model.reveal(parent, name, when)


def _read_allowed(model: Model, source: Node, node: Node, given: dict[str, Any]) -> None:
    allows: dict[str, Iterable[str]] = dict(node.link_from(source.name).allows)
    for state in given:
        with under(state):
            _require_state(source, state, f" {QUOTING}" * isinstance(given[state], dict))
            if state in allows:
                raise PlacedError(f"'only_if' rules out {source.name}={state}. Remove one of them.")
        allows[state] = _states(given, state, node)
    model.restrict(source.name, node.name, allows)


def _parent(model: Model, name: str, parent: str) -> Node:
    if parent not in (parents := model.parents(name)):
        is_known = parent in model or not parents
        advice = "Add it to 'parents'." if is_known else remedy(parent, parents)
        raise PlacedError(f"{parent!r} is not one of its parents. {advice}")
    return model[parent]


def _states(table: dict[str, Any], key: str, node: Node) -> tuple[str, ...]:
    states = as_names(value_of(table, key, States))
    with under(key):
        for state in states:
            _require_state(node, state)
    return states


def _require_state(node: Node, state: str, hint: str = "") -> None:
    # By name alone: a number that lies in an interval would seem to cut it there.
    if state not in node.states:
        raise PlacedError(
            f"{node.name!r} has no state {state!r}. {remedy(state, node.states)}{hint}"
        )


def stated(family: Family) -> dict[str, Any]:
    """Return the keys that say where the node exists and what reveals it."""
    node = family.node
    if not node.conditions and not node.always_observed:
        return {}
    links = [(parent, node.link_from(parent.name)) for parent in family.parents]
    return {
        "always_observed": True if node.always_observed else None,
        "only_if": {
            p.name: _listed(p, set(p.states) - _voiding(link))
            for p, link in links
            if _voiding(link)
        },
        "allowed": {p.name: left for p, link in links if (left := _partial(p, link, node))},
        "revealed_by": {p.name: _listed(p, link.reveals) for p, link in links if link.reveals},
    }


def _voiding(link: Link) -> set[str]:
    return {state for state, allowed in link.allows if not allowed}


def _partial(parent: Node, link: Link, node: Node) -> dict[str, Any]:
    allows = dict(link.allows)
    return {state: _listed(node, allows[state]) for state in parent.states if allows.get(state)}


def _listed(node: Node, states: Iterable[str]) -> str | list[str]:
    listed = sorted(states, key=node.states.index)
    return listed[0] if len(listed) == 1 else listed


def with_void_rows(family: Family, keys: dict[str, Any]) -> dict[str, Any]:
    """Add to a node's table a row of zeros wherever it does not exist and has no row."""
    if isinstance(table := keys.get("table"), dict):
        for row in _void_rows(family):
            if not _has_row(table, row, family.parents):
                inner = table
                for state in row[:-1]:
                    inner = inner.setdefault(state, {})
                inner[row[-1]] = [0] * len(family.node.states)
    return keys


def without_void_rows(family: Family, keys: dict[str, Any]) -> dict[str, Any]:
    """Take from a node's table the rows that `with_void_rows` would put back."""
    if isinstance(table := keys.get("table"), Section):
        for row in _void_rows(family):
            if table[row] == [0] * len(family.node.states):
                del table[row]
    return keys


def _void_rows(family: Family) -> Iterable[Keys]:
    if not family.may_not_exist:
        return ()
    voiding = [_voiding(family.node.link_from(parent.name)) for parent in family.parents]
    if not any(voiding):
        return ()
    whole_shape(family)  # refuses one that cannot fit
    rows = product(*(parent.states for parent in family.parents))
    return (row for row in rows if any(map(set.__contains__, voiding, row)))


def _has_row(cells: object, row: Keys, parents: Sequence[Node]) -> bool:
    if not row or not isinstance(cells, dict):
        return True
    keys = {row[0]} if ANY_OTHER in parents[0].states else {row[0], ANY_OTHER}
    return any(_has_row(cells[key], row[1:], parents[1:]) for key in keys & cells.keys())
