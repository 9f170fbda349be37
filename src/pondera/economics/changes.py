"""What differs between two models, entry by entry and by label."""

import tomllib
from collections.abc import Container, Iterator, Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pondera.base import text
from pondera.base.errors import assignments
from pondera.formats.native import write
from pondera.formats.native.relations import stated
from pondera.model import Model, Node
from pondera.model.relations.table import Table

_PARTS = {"parameters": "parameter", "criteria": "criterion", "cases": "case"}
_UNSAID = {"discount": 0, "scale": 1, "discount_per": "year"}  # what a file leaves out


class Change(NamedTuple):
    part: str  # rename, node, link, states, cell, parameter, timing, criterion, case or model
    place: str
    before: str | None  # None where there was nothing
    after: str | None


def changes(a: Model, b: Model) -> list[Change]:
    """Return every difference but those in the positions and the order of nodes. Both are flat."""
    tabled = {node.name for node in a if node.name in b and _are_tables(node, b[node.name])}
    old, new = _entries(a, tabled), _entries(b, tabled)
    nodes = old.pop("nodes", {}), new.pop("nodes", {})
    found = [*_present("node", *({n.name: str(n.role) for n in m} for m in (a, b)))]
    found += _present("link", _links(a), _links(b))
    for name in filter(nodes[1].__contains__, nodes[0]):
        found += _in_node(name, a, b, nodes[0][name], nodes[1][name])
    for key, part in _PARTS.items():
        found += _differing(part, "", old.pop(key, {}), new.pop(key, {}))
    return [
        *found,
        *_differing("timing", "", _timing(a), _timing(b)),
        *_differing("model", "", old, new),
    ]


def _are_tables(one: Node, other: Node) -> bool:
    """Say whether two nodes can be compared cell by cell."""
    are_tables = isinstance(one.relation, Table) and isinstance(other.relation, Table)
    return are_tables and set(one.parents) == set(other.parents)


def _entries(model: Model, tabled: Container[str]) -> dict[str, Any]:
    """Return what a file would say, but for some tables, which would take long to write."""
    bare = [replace(node, relation=None) if node.name in tabled else node for node in model]
    entries = tomllib.loads(write(model.remade(bare)).text)
    entries.pop("timing", None)
    criteria = entries.get("criteria", {})
    entries["criteria"] = {name: _UNSAID | one for name, one in criteria.items()}
    for node in model:  # since one that names none follows the order of the criteria
        if node.role == "utility" and (criterion := model.criterion_of(node.name)):
            entries["nodes"][node.name]["criterion"] = criterion.name
    return entries


def _timing(model: Model) -> dict[str, Any]:
    timing = model.timing
    return {"horizon": timing.horizon, "cycle": timing.cycle, "counting": timing.counting}


def _links(model: Model) -> dict[str, str]:
    return {f"{k.source} {'->' if k.is_directed else '--'} {k.target}": "link" for k in model.links}


def _present(part: str, old: Mapping[str, str], new: Mapping[str, str]) -> Iterator[Change]:
    yield from (Change(part, name, old[name], None) for name in old if name not in new)
    yield from (Change(part, name, None, new[name]) for name in new if name not in old)


def _in_node(
    name: str, a: Model, b: Model, old: dict[str, Any], new: dict[str, Any]
) -> Iterator[Change]:
    yield from _differing("states", name, a[name].states or None, b[name].states or None)
    if _are_tables(a[name], b[name]):
        if a[name].relation != b[name].relation:
            yield from _differing("cell", name, _cells(a[name], b[name]), _cells(b[name], a[name]))
    else:
        numbers = _numbers(a, a[name], old), _numbers(b, b[name], new)
        yield from _differing("cell", name, *numbers)
        if set(a[name].parents) == set(b[name].parents):  # rows are written in the parents' order
            yield from _differing("node", f"{name}, parents", a[name].parents, b[name].parents)
    for entry in (old, new):
        for key in ("states", "parents", "position"):
            entry.pop(key, None)
    yield from _differing("node", name, old, new)


def _numbers(model: Model, node: Node, entry: dict[str, Any]) -> dict[str, Any]:
    """Take from a node's entry what states its relation."""
    if node.relation is None or "neighbours" in entry:
        return {}
    keys = stated(node.relation, model.family(node.name))
    return {key: entry.pop(key) for key in keys if key in entry}


def _cells(node: Node, other: Node) -> dict[str, Any]:
    """Return a table's cells by label. Those that the other plainly shares are left out."""
    table, theirs = node.relation, other.relation
    assert isinstance(table, Table)
    assert isinstance(theirs, Table)
    values, cells = table.cells(), {}
    may_differ = (
        values != theirs.cells() if table.axes == theirs.axes else np.ones(values.shape, bool)
    )
    for at, cell in zip(np.argwhere(may_differ).tolist(), values[may_differ].tolist(), strict=True):
        given = dict(sorted((a.name, a.states[i]) for a, i in zip(table.axes, at, strict=True)))
        own = given.pop(node.name, None)
        place = " ".join(filter(None, [own, f"given {assignments(given)}" * bool(given)]))
        cells[place] = _written(cell)
    return cells


def _differing(part: str, place: str, old: Any, new: Any) -> Iterator[Change]:
    if isinstance(old, list) and isinstance(new, list) and _are_branches(old, new):
        old, new = ({f"#{at}": one for at, one in enumerate(side, 1)} for side in (old, new))
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            inner = ", ".join(filter(None, (place, key)))
            yield from _differing(part, inner, old.get(key), new.get(key))
    elif old != new:
        yield Change(part, place, _written(old), _written(new))


def _are_branches(old: list[Any], new: list[Any]) -> bool:
    return all(isinstance(one, dict) for one in (*old, *new))


def _written(value: Any) -> str | None:
    if isinstance(value, dict):
        return f"{{{', '.join(f'{key}: {_written(one)}' for key, one in value.items())}}}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(str(_written(one)) for one in value)}]"
    return None if value is None else text.exact(value) if isinstance(value, float) else str(value)
