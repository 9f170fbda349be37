"""Noisy gates: a number for each cause where that is exact, and otherwise a row for each state."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from typing import Any

from pondera.base.errors import ModelError, PonderaError
from pondera.formats.native.rows import checked_rows, rows_of
from pondera.formats.native.schema import Names, Text, as_table, value_of
from pondera.formats.native.source import PlacedError, under
from pondera.formats.native.text import Section
from pondera.model.relations import Family, Gate, Law, Recipe, Relation
from pondera.model.relations.gate import no_effect, with_grades
from pondera.model.relations.gate_recipes import (
    acting_state,
    noisy_and,
    noisy_max,
    noisy_min,
    noisy_or,
    tuning,
)

BINARY = {"noisy_or": noisy_or, "noisy_and": noisy_and}
GRADED = {"noisy_max": noisy_max, "noisy_min": noisy_min, "tuning": tuning}

_GRADED_KEY = {Law.MAX: "noisy_max", Law.MIN: "noisy_min", Law.TUNING: "tuning"}
# The key, and the grade whose probability it gives.
_BINARY_KEY = {Law.MAX: ("noisy_or", 1), Law.MIN: ("noisy_and", 0)}


def read_binary(key: str, family: Family, node: dict[str, Any]) -> Relation:
    present = value_of(node, "present", Text)
    if present is not None:
        with under("present"):
            family.node.index(present)
    return _read(partial(BINARY[key], present=present), key, family, node)


def read_graded(key: str, family: Family, node: dict[str, Any]) -> Relation:
    return _read(partial(GRADED[key], grades=value_of(node, "grades", Names)), key, family, node)


def _read(
    recipe: Callable[..., Recipe], key: str, family: Family, node: dict[str, Any]
) -> Relation:
    own = (family.node.axis,) if key in GRADED else ()
    with under(key):
        causes = as_table(node[key])
    for parent in family.parents:
        with under(key, parent.name):
            checked_rows(family, causes.get(parent.name, {}), (parent.axis, *own))
    try:  # first without the leak, to tell whose line is at fault
        gate = recipe(causes).bound(family)
    except ModelError as error:
        raise PlacedError(str(error), key, *chain(*error.given.items())) from None
    if "leak" not in node:
        return gate
    with under("leak"):
        return recipe(causes, checked_rows(family, node["leak"], own)).bound(family)


def stated(gate: Gate, family: Family) -> dict[str, Any]:
    """Return the shortest keys that read back as this very gate."""
    for keys in _short_forms(gate, family):
        with suppress(PonderaError):
            if read_binary(_BINARY_KEY[gate.law][0], family, keys) == gate:
                return keys
    return _long_form(gate, family)


def _short_forms(gate: Gate, family: Family) -> Iterator[dict[str, Any]]:
    if gate.law not in _BINARY_KEY or len(gate.grades) != 2:
        return
    key, grade = _BINARY_KEY[gate.law]
    leak = rows_of(gate.leak, 0)[()][grade]
    causes = Section()
    for parent, effect in zip(family.parents, gate.effects, strict=True):
        chances = {state: row[grade] for (state,), row in rows_of(effect, 1).items()}
        causes[parent.name] = _chance(chances, acting_state(gate.law, parent))
    keys = {key: causes} | ({"leak": leak} if leak != 0 else {})
    yield keys
    yield {"present": gate.grades[1]} | keys


def _chance(chances: dict[str, Any], usual: str | None) -> Any:
    """Return a cause's one number, or its numbers by state if the names leave a doubt."""
    acting = {state: chance for state, chance in chances.items() if chance != 0}
    return chances[usual] if usual is not None and acting.keys() <= {usual} else acting


def _long_form(gate: Gate, family: Family) -> dict[str, Any]:
    keys: dict[str, Any] = {"grades": gate.grades}
    if gate.leak != no_effect(gate.law, with_grades(family.node, gate.grades)):
        keys["leak"] = rows_of(gate.leak, 0)[()]
    keys[_GRADED_KEY[gate.law]] = Section(
        ((parent, state), row)
        for parent, effect in zip(gate.parents, gate.effects, strict=True)
        for (state,), row in rows_of(effect, 1).items()
    )
    return keys
