"""How each relation is spelt among its node's keys.

A new relation needs an entry in `FORMS` to be read, and a case of `stated` to be written.
"""

from collections.abc import Callable
from functools import partial, singledispatch
from typing import Any, NamedTuple

from pondera.base.errors import listing, remedy
from pondera.formats.native import gates, hazards, trees
from pondera.formats.native.rows import checked_rows, plain_table, rows_of
from pondera.formats.native.schema import Number, Text, as_table, entry_of, value_of
from pondera.formats.native.source import PlacedError, under
from pondera.formats.native.text import Section
from pondera.model.names import distinct_names
from pondera.model.relations import (
    Delta,
    Family,
    Function,
    Gate,
    Hazard,
    Product,
    Relation,
    SameAsPrevious,
    Shift,
    Sum,
    Table,
    Tree,
    Uniform,
    table_of,
)
from pondera.model.relations.table import refuse_utility_parents
from pondera.model.relations.temporal import ONLY_WHOLE

_PLAIN: dict[str, Relation] = {
    "sum": Sum(),
    "product": Product(),
    "uniform": Uniform(),
    "shift": Shift(),
    "same_as_previous": SameAsPrevious(),
}


class Form(NamedTuple):
    """What the key that names a relation brings with it."""

    read: Callable[[Family, dict[str, Any]], Relation]  # takes all of the node's keys
    options: tuple[str, ...] = ()
    names_parents: bool = False  # its own keys are the parents, so `parents` is optional


def _table(family: Family, node: dict[str, Any]) -> Table:
    with under("table"):
        refuse_utility_parents(family)
        cells = node["table"]
        return plain_table(cells, family) or table_of(
            family, checked_rows(family, cells, family.axes)
        )


def _plain(family: Family, node: dict[str, Any]) -> Relation:
    name = value_of(node, "relation", Text)
    with under("relation"):
        if name not in _PLAIN:
            raise family.error(f"there is no relation {name!r}. {remedy(name, _PLAIN)}")
        return _PLAIN[name].bound(family)


def _delta(family: Family, node: dict[str, Any]) -> Relation:
    value = value_of(node, "delta", Number if family.is_numeric else Text)
    with under("delta"):
        return Delta(value).bound(family)


def _function(family: Family, node: dict[str, Any]) -> Relation:
    text = value_of(node, "function", Text)
    with under("function"):
        return Function(text).bound(family)


def _tree(family: Family, node: dict[str, Any]) -> Relation:
    tree = trees.read(_leaf, family, node)
    with under("tree"):
        return tree.bound(family)


def _leaf(family: Family, keys: dict[str, Any]) -> Relation:
    """Read a branch's keys, which are those of a node's relation."""
    entry, key = entry_of(keys, trees.LeafEntry, also=KEYS), form_key(keys)
    if key is None:
        raise PlacedError(f"the branch is empty. Give it one of {listing([*FORMS, 'same_as'])}.")
    if key == "table":
        with under("parents"):
            family = family.in_order(distinct_names(entry.parents or (), "parent"))
    elif entry.parents is not None:
        raise PlacedError("in a branch, only a table lists its parents. Remove them.", "parents")
    elif key == "relation":
        if _PLAIN.get(value_of(keys, key, Text)) == SameAsPrevious():
            raise PlacedError(ONLY_WHOLE, key)
        family = Sum().within(family)
    elif FORMS[key].names_parents:
        with under(key):
            family = family.in_order(list(as_table(keys[key])))
    return FORMS[key].read(family, keys)


FORMS = {
    "table": Form(_table),
    "relation": Form(_plain),
    "delta": Form(_delta),
    "function": Form(_function),
    "hazard": Form(hazards.read),
    "tree": Form(_tree),
    **{k: Form(partial(gates.read_binary, k), ("leak", "present"), True) for k in gates.BINARY},
    **{k: Form(partial(gates.read_graded, k), ("leak", "grades"), True) for k in gates.GRADED},
}
KEYS = (*FORMS, *dict.fromkeys(option for form in FORMS.values() for option in form.options))


def form_key(node: dict[str, Any]) -> str | None:
    """Return the key that names the node's relation, once its other keys are known to suit it."""
    chosen, *others = [key for key in node if key in FORMS] or [""]
    if others:
        raise PlacedError(f"it has both {chosen!r} and {others[0]!r}. Keep one.", others[0])
    for key in node:
        if key in KEYS and key != chosen and not (chosen and key in FORMS[chosen].options):
            owners = listing(name for name, form in FORMS.items() if key in form.options)
            raise PlacedError(f"{key!r} only goes with one of {owners}. Remove it.", key)
    return chosen or None


@singledispatch
def stated(relation: Relation, family: Family) -> dict[str, Any]:
    """Return the keys that a relation adds to its node."""
    for name, plain in _PLAIN.items():
        if relation == plain:
            return {"relation": name}
    raise family.error(f"a {type(relation).__name__} cannot be written. Give it a table.")


@stated.register
def _stated_table(table: Table, family: Family) -> dict[str, Any]:
    rows = rows_of(table, count := len(family.tabular.parents))
    return {"table": Section(rows.items()) if count else rows[()]}


@stated.register
def _stated_delta(delta: Delta, family: Family) -> dict[str, Any]:
    return {"delta": delta.value}


@stated.register
def _stated_function(function: Function, family: Family) -> dict[str, Any]:
    return {"function": hazards.text_of(function, family)}


stated.register(Gate, gates.stated)
stated.register(Hazard, hazards.stated)
stated.register(Tree, partial(trees.stated, stated))
