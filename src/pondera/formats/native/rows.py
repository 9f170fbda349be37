"""A table's rows under their parents' states, to and from the values that TOML has."""

from collections.abc import Sequence
from itertools import chain, product
from math import isfinite
from typing import Any

import numpy as np

from pondera.base.errors import ModelError, remedy
from pondera.formats.native.schema import shown
from pondera.formats.native.source import QUOTING, Keys
from pondera.model import formula
from pondera.model.node import Axis
from pondera.model.relations import Family, Table
from pondera.model.relations.cells import ANY_OTHER, BLANK
from pondera.model.relations.plain import MOST_AXES

_CELLS = {int, float, str}  # not bool, which NumPy would read as 1


def checked_rows(family: Family, cells: Any, axes: Sequence[Axis], path: Keys = ()) -> Any:
    """Return the cells if every key is a state of its axis, and every cell a number or a text.

    A key must be the name itself: read as a number, an unquoted 37.5 would be 37 and then 5.
    """
    if isinstance(cells, dict) and len(path) < len(axes):
        states = axes[len(path)].states
        if tuple(cells) != states and (strangers := cells.keys() - {*states, ANY_OTHER}):
            raise _stranger(family, axes, (*path, next(k for k in cells if k in strangers)))
        for state, inner in cells.items():
            checked_rows(family, inner, axes, (*path, state))
    elif isinstance(cells, list):
        for inner in () if _CELLS.issuperset(map(type, cells)) else cells:
            checked_rows(family, inner, axes[: len(path)], path)
    elif type(cells) not in _CELLS:
        hint = f" {QUOTING}" if isinstance(cells, dict) else ""
        cause = f"{shown(cells)} is not a cell. Write a number, a parameter's name or 'rest'."
        raise family.error(cause + hint, _given(axes, path))
    return cells


def plain_table(cells: Any, family: Family) -> Table | None:
    """Return in one go a table that has finite numbers under every state's key, as most have."""
    axes, level = family.axes, [cells]
    count = len(axes) - (not family.is_numeric)
    for at, (_, states) in enumerate(axes):
        is_keyed = at < count and type(level[0]) is dict
        if {*map(type, level)} != {dict if is_keyed else list}:
            return None
        if {*map(len, level)} != {len(states)}:
            return None
        if is_keyed:
            level = [row.get(state) for row in level for state in states]
        else:
            level = [*chain.from_iterable(level)]
    if len(axes) > MOST_AXES or not {*map(type, level)} <= {int, float}:
        return None
    return Table(axes, level).bound(family.tabular) if isfinite(sum(level)) else None


def rows_of(table: Table, parents: int) -> dict[Keys, Any]:
    """Return each row under the states of the table's first `parents` axes."""
    cells = table.values
    if table.slack == np.inf and np.isnan(cells).any():
        cells = np.vectorize(_written, otypes=[object])(table.cells())
    keys = product(*(axis.states for axis in table.axes[:parents]))
    return dict(zip(keys, cells.reshape(-1, *cells.shape[parents:]).tolist(), strict=True))


def _written(cell: float | formula.Formula | None) -> float | str:
    if cell is None or isinstance(cell, float):
        return BLANK if cell is None else cell
    formula.parse(str(cell))  # or the file would be saved and never open again
    return str(cell)


def _stranger(family: Family, axes: Sequence[Axis], path: Keys) -> ModelError:
    axis, key = axes[len(path) - 1], path[-1]
    dotted = [s for a in axes[: len(path)] for s in a.states if "." in s and key in s.split(".")]
    advice = remedy(key, axis.states)
    if dotted:
        advice = f'A state with a dot needs quotes, as in "{dotted[0]}".'
    # The message names the rows that exist, and `given` leads to the line.
    error = family.error(f"{axis.name!r} has no state {key!r}. {advice}", _given(axes, path[:-1]))
    error.given = _given(axes, path)
    return error


def _given(axes: Sequence[Axis], path: Keys) -> dict[str, str]:
    return {axis.name: state for axis, state in zip(axes, path, strict=False)}
