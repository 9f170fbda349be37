"""Cases for a model with continuous nodes, whose columns stay numbers."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Bools, Floats, Ints
from pondera.base.errors import PonderaError
from pondera.base.text import counted
from pondera.data.columns import Column
from pondera.data.dataset import Cases
from pondera.data.frames import BLANK
from pondera.data.headings import node_columns
from pondera.data.selection import case_weights
from pondera.data.spelling import CellError
from pondera.data.table import Table, table_of
from pondera.data.values import numbers_in
from pondera.model import Model, Node, Role
from pondera.model.names import as_names


@dataclass(frozen=True, eq=False)
class Measurements(Cases):
    """By node, a number or NaN in each case, or the position of a state or `BLANK`."""

    values: Mapping[str, NDArray[Any]]
    weights: Floats

    def blanks(self, name: str) -> Bools:
        if (values := self.values.get(name)) is None:
            return np.ones(len(self), dtype=bool)
        return np.asarray(np.isnan(values) if values.dtype.kind == "f" else values == BLANK)

    def take(self, at: Ints) -> Self:
        values = {name: cells[at] for name, cells in self.values.items()}
        return replace(self, values=values, weights=self.weights[at], rows=self.rows[at])


def measurements(
    model: Model,
    cases: Any,
    *,
    weights: Any = None,
    missing: Any = None,
    ignore: Any = None,
    na: Any = None,
    sheet: str | None = None,
    **others: Any,
) -> Measurements:
    """Return the columns that are nodes and are not empty. The options are those of `prepare`."""
    for option in others:
        raise PonderaError(f"there is no option {option!r}. Check its spelling.")
    if na is not None or missing not in (None, "keep", "erase"):
        raise PonderaError(
            "with continuous nodes, missing is 'keep' or 'erase', and na is not set."
        )
    names = [node.name for node in model if node.role is not Role.UTILITY]
    table = table_of(cases, names, sheet)
    try:
        skipped = [*as_names(ignore or ()), *([weights] if isinstance(weights, str) else [])]
        unused = {table.heading(name) for name in skipped}
        columns = node_columns(
            [h for h in table.columns if h not in unused], names, unused, warn=False
        )
        amounts = case_weights(table, weights)
    except CellError as error:
        raise table.fault(error) from None
    whole = measured(model, table, columns)
    return _remaining(whole if amounts is None else replace(whole, weights=amounts), missing)


def measured(model: Model, table: Table, columns: Mapping[str, Any]) -> Measurements:
    """Return every row, with the column that `columns` gives each node unless that is empty."""
    coded = zip(columns, table.coded([*map(str, columns.values())]), strict=True)
    try:
        values = {name: _cells(table, column, model[name]) for name, column in coded}
    except CellError as error:
        raise table.fault(error) from None
    ones = np.ones(len(table))
    whole = Measurements(values, ones, rows=table.rows, file=table.name, notes=table.notes)
    return replace(whole, values={n: v for n, v in values.items() if not whole.blanks(n).all()})


def _cells(table: Table, column: Column, node: Node) -> NDArray[Any]:
    if node.states:
        column = table.spelt_out(column, node)
        return column.recoded(column.states_of(node, table.separator)).astype(np.int64)
    return numbers_in(column, node, table.separator or ",")


def _remaining(whole: Measurements, missing: str | None) -> Measurements:
    stays, notes = whole.weights > 0, whole.notes
    if missing == "erase" and whole.values:
        erased = stays & np.any([whole.blanks(name) for name in whole.values], axis=0)
        stays &= ~erased
        notes += (f"Erased {counted(erased.sum(), 'row')} with a missing value.",) * bool(
            erased.any()
        )
    if not stays.any() or not whole.values:
        raise PonderaError("no case with a value and a weight above 0 is left. Give some.")
    return replace(whole.take(np.flatnonzero(stays)), notes=notes)
