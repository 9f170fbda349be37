"""What differs between two models, entry by entry and by label."""

import tomllib
from collections.abc import Iterator, Mapping
from itertools import product
from typing import Any, NamedTuple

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
    old, new = _entries(a), _entries(b)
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


def _entries(model: Model) -> dict[str, Any]:
    entries = tomllib.loads(write(model).text)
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
    numbers = _numbers(a, a[name], old), _numbers(b, b[name], new)
    are_tables = all(isinstance(m[name].relation, Table) for m in (a, b))
    if are_tables and set(a[name].parents) == set(b[name].parents):
        if a[name].relation != b[name].relation:
            yield from _differing("cell", name, _cells(a[name]), _cells(b[name]))
    else:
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


def _cells(node: Node) -> dict[str, Any]:
    table = node.relation
    assert isinstance(table, Table)
    names, cells = [axis.name for axis in table.axes], {}
    labels = product(*(axis.states for axis in table.axes))
    for states, cell in zip(labels, table.cells().ravel().tolist(), strict=True):
        given = dict(sorted(zip(names, states, strict=True)))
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
