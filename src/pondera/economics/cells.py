"""The cells of a user's table, as text or as numbers."""

from collections.abc import Sequence
from decimal import Decimal

import numpy as np
import polars as pl

from pondera.base.arrays import Floats
from pondera.data.columns import spelt
from pondera.data.numerals import either_way, readings
from pondera.data.spelling import CellError, restored
from pondera.data.table import Table

_CURRENCY = r"^([+\-]?)\s*\p{Sc}\s*(.)|(.)\s*\p{Sc}$"


def texts_in(table: Table, heading: str) -> list[str]:
    """Return each row's cell, with "" for a blank."""
    [column] = table.coded([heading])
    cells = [spelt(cell) for cell in column.cells.to_list()]
    cells = [*(map(restored, cells) if table.separator else cells), ""]
    return [cells[at] for at in column.which.tolist()]


def numbers_of(table: Table, columns: dict[str, Sequence[str]]) -> dict[str, Floats]:
    """Read columns together, so that one's decimal mark settles the others'. A blank is NaN.

    As in a spreadsheet, 5% is 0.05, and a currency's sign is only the look of a number.
    """
    cells = pl.Series([c.strip() or None for one in columns.values() for c in one], dtype=pl.String)
    bare = cells.str.replace(r"%$", "").str.replace(_CURRENCY, "${1}${2}${3}")
    first, second = readings(bare, table.separator)
    is_faulty = cells.is_not_null().to_numpy() & ~(np.isfinite(first) & (first == second))
    for at in np.flatnonzero(is_faulty)[:1].tolist():
        cause = f"{cells[at]!r:.60} is not a finite number. Write it as 0.05 or 5%, with no unit."
        cause = either_way(cells[at]) if np.isfinite(first[at]) else cause
        raise table.fault(CellError(cause, at % len(table), list(columns)[at // len(table)]))
    numbers = first.copy()
    for at in cells.str.ends_with("%").arg_true():
        numbers[at] = Decimal(str(first[at])) / 100  # so that 1.1% is just 0.011
    return dict(zip(columns, numbers.reshape(len(columns), len(table)), strict=True))
