"""Tables as most formats hold them: one run of numbers, with the node's own states fastest."""

from array import array
from collections.abc import Sequence
from math import inf, prod

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import ModelError, PonderaError
from pondera.model import Node
from pondera.model.node import Axis
from pondera.model.relations import Family, Table
from pondera.model.relations.plain import MOST_AXES
from pondera.model.rules import blaming

MOST_CELLS = 100_000_000  # of one table, even if the file does not spell them out
MOST_WRITTEN = 25_000_000  # which at 20 characters each fill the largest file

_ROUNDING = 1e-3  # a column this near a sum of 1 keeps its digits, and is divided when used


def cells_of(axes: Sequence[Axis]) -> int:
    """Return the size of a table, or refuse one past the limits."""
    if len(axes) > MOST_AXES:
        raise PonderaError(f"a table can have at most {MOST_AXES - 1} parents. Remove some.")
    cells = prod([len(axis.states) for axis in axes])
    if cells > MOST_CELLS:
        raise PonderaError(
            f"its table would pass the limit of {MOST_CELLS:,} cells. Give it fewer parents."
        )
    return cells


def table_from(numbers: Floats, axes: Sequence[Axis], *, are_weights: bool) -> Table:
    """Return the table whose last axis varies fastest. Weights are scaled to sum to 1."""
    if len(numbers) != (cells := cells_of(axes)):
        sizes = " x ".join(f"{len(axis.states)} states of {axis.name!r}" for axis in axes)
        raise PonderaError(
            f"there are {len(numbers):,} numbers, and it needs {cells:,}, for "
            f"{sizes or 'a node without parents'}. Add or remove some."
        )
    table = Table(axes, numbers)
    if are_weights and table.slack > _ROUNDING:
        return Table(axes, _as_chances(numbers, axes))
    return table


def require_writable(family: Family, written: int) -> int:
    """Return the cells of a whole table, or refuse one that no file could hold beside others."""
    with blaming(family.node.name):
        if written + prod([len(axis.states) for axis in family.axes]) > MOST_WRITTEN:
            cause = f"its whole table would take the file past {MOST_WRITTEN:,} cells."
            raise PonderaError(f"{cause} Save it as .toml.")
        return cells_of(family.axes)


def plain_numbers(node: Node) -> Floats | None:
    """Return a finished table of plain numbers as it was given, since dividing changes digits."""
    table = node.relation
    if not isinstance(table, Table) or table.formulas is not None:
        return None
    return None if table.slack == inf and table.blanks().any() else table.values


def bracketed(cells: Sequence[str], shape: Sequence[int], between: str) -> str:
    """Nest texts in round brackets, a pair for each axis.

    >>> bracketed(["a", "b", "c", "d"], (2, 2), " ")
    '((a b) (c d))'
    """
    for size in reversed(shape):
        cells = [f"({between.join(cells[at : at + size])})" for at in range(0, len(cells), size)]
    return cells[0]


class Rows(dict[bytes, str]):
    """Writes arrays with every digit. Real tables repeat a few rows often.

    >>> rows, numbers = Rows(" ", ", "), np.array([[0.25, 0.75], [1, 0]])
    >>> rows.nested(numbers), rows.flat(numbers)
    ('((0.25 0.75), (1.0 0.0))', '0.25 0.75, 1.0 0.0')
    """

    def __init__(self, between: str, between_rows: str = "") -> None:
        self._between, self._between_rows = between, between_rows
        self._tables: dict[tuple[tuple[int, ...], bytes], list[str]] = {}

    def __missing__(self, row: bytes) -> str:
        text = self[row] = self._between.join(map(repr, array("d", row)))
        return text

    def each(self, numbers: Floats) -> Sequence[str]:
        """Return the text of each run along the last axis."""
        shape, packed = key = numbers.shape, numbers.astype(np.float64, copy=False).tobytes()
        if (rows := self._tables.get(key)) is None:
            width = 8 * (shape[-1] if shape else 1)
            rows = [self[packed[at : at + width]] for at in range(0, len(packed), width)]
            self._tables[key] = rows
        return rows

    def flat(self, numbers: Floats) -> str:
        return self._between_rows.join(self.each(numbers))

    def nested(self, numbers: Floats) -> str:
        rows, outer = self.each(numbers), numbers.shape[:-1]
        if not outer:
            return f"({rows[0]})"
        size, between = outer[-1], f"){self._between_rows}("
        blocks = [f"(({between.join(rows[at : at + size])}))" for at in range(0, len(rows), size)]
        return bracketed(blocks, outer[:-1], self._between_rows)


def _as_chances(numbers: Floats, axes: Sequence[Axis]) -> Floats:
    columns = numbers.reshape(-1, len(axes[-1].states))
    sums = np.einsum("ij->i", columns)
    is_off = abs(sums - 1) > _ROUNDING
    if not is_off.any():
        return columns
    if (wrong := (columns < 0).any(axis=1) | (sums == 0) | np.isinf(sums)).any():
        at = np.unravel_index(wrong.argmax(), [len(axis.states) for axis in axes[:-1]] or [1])
        given = {axis.name: axis.states[k] for axis, k in zip(axes[:-1], at, strict=False)}
        cause = "its numbers make no distribution. None can be negative, and one must be above 0."
        raise ModelError.at(axes[-1].name, cause, given)
    return columns / np.where(is_off, sums, 1)[:, None]
