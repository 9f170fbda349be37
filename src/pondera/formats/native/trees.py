"""Trees: `tree.<parent>.<state or interval>` holds a row, or the keys of any relation."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct

from pondera.base.errors import remedy
from pondera.formats.native.rows import checked_rows
from pondera.formats.native.schema import Names, Text, as_table, value_of
from pondera.formats.native.source import QUOTING, PlacedError, under
from pondera.formats.native.text import Section
from pondera.model import Node
from pondera.model.relations import Family, Relation, Table, Tree
from pondera.model.relations.branch import Branch, Reference, Rows
from pondera.model.relations.cells import ANY_OTHER
from pondera.model.relations.tree import require_shallow
from pondera.model.span import Span

Reader = Callable[[Family, dict[str, Any]], Relation]
Writer = Callable[[Relation, Family], dict[str, Any]]


class LeafEntry(Struct):
    """A branch, less the keys of its relation."""

    also: Names = ()  # the other states that take this branch
    label: Text = ""
    same_as: Text = ""
    parents: Names | None = None


def read(read_leaf: Reader, family: Family, keys: dict[str, Any], depth: int = 1) -> Tree:
    """Return a tree whose leaves are checked. The rest can be checked only when it is whole."""
    with under("tree"):
        require_shallow(depth)
        if len(given := as_table(keys["tree"])) != 1:
            raise PlacedError("a tree branches on one parent. Nest a tree for each other one.")
    [(name, entries)] = given.items()
    with under("tree", name):
        [parent] = family.in_order([name]).parents
        branches = []
        for key, entry in as_table(entries).items():
            with under(key):
                own = entry if isinstance(entry, dict) else {}
                when, label = _when(parent, key, own), value_of(own, "label", Text) or ""
                branches.append(Branch(when, _then(read_leaf, family, entry, depth), label))
        return Tree(name, branches)


def _when(parent: Node, key: str, entry: dict[str, Any]) -> tuple[str, ...] | Span:
    states = (key, *(value_of(entry, "also", Names) or ()))
    if not parent.states:
        return Span.parse(states if states[1:] else key)
    for state in states:
        if state not in parent.states and states != (ANY_OTHER,):
            hint = f" {QUOTING}" if any("." in known for known in parent.states) else ""
            advice = remedy(state, parent.states)
            raise PlacedError(f"{parent.name!r} has no state {state!r}. {advice}{hint}")
    return states


def _then(read_leaf: Reader, family: Family, entry: Any, depth: int) -> Relation | Reference:
    if not isinstance(entry, dict) or not entry:
        bare = family.only([])
        return Rows((), checked_rows(bare, entry, bare.axes)).bound(bare)
    for key in ("same_as", "tree"):
        if key in entry and (others := [k for k in entry if k not in (key, "also", "label")]):
            raise PlacedError(f"{others[0]!r} does not go with {key!r}. Remove it.", others[0])
    if "same_as" in entry:
        return Reference(value_of(entry, "same_as", Text))
    return (
        read(read_leaf, family, entry, depth + 1) if "tree" in entry else read_leaf(family, entry)
    )


def stated(state_leaf: Writer, tree: Tree, family: Family) -> dict[str, Any]:
    branches = Section(
        (
            branch.states[0] if branch.states else str(branch.when),
            _entry(state_leaf, branch, family),
        )
        for branch in tree.branches
    )
    return {"tree": Section({tree.on: branches})}


def _entry(state_leaf: Writer, branch: Branch, family: Family) -> Any:
    about = {"also": branch.states[1:], "label": branch.label}
    keys = {key: value for key, value in about.items() if value}
    then = branch.then
    if isinstance(then, Reference):
        return keys | {"same_as": then.label}
    part = family if isinstance(then, Tree) else then.within(family)
    if isinstance(then, Table) and part.parents:
        keys["parents"] = [parent.name for parent in part.parents]
    keys |= state_leaf(then, part)
    if list(keys) == ["table"]:
        return keys["table"]
    if list(keys) == ["delta"] and not family.is_numeric:
        return keys["delta"]
    is_long = any(isinstance(value, Section) for value in keys.values())
    return Section(keys.items()) if is_long else keys
