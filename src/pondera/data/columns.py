"""A column as its distinct cells, so that each spelling is thought about only once."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self, TypeAlias, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pondera.base.arrays import Ints
from pondera.base.errors import PonderaError
from pondera.base.text import exact
from pondera.data.spelling import CellError, is_text, plain, states_in
from pondera.model import Intervals, Labelled, Node

Positions: TypeAlias = NDArray[np.integer[Any]]
_States = TypeVar("_States", pl.Series, pl.Expr)

_FEW_CELLS = 8
_MOST_COUNTED = 2**15  # whole numbers within this span are counted, which is faster than sorting


@dataclass(frozen=True, slots=True)
class Column:
    """`which` says which of `cells` each row holds, and is -1 where the row holds nothing.

    Every cell occurs, unless the source declares the states: then `cells` are those of `domain`.
    """

    name: str
    cells: pl.Series  # text, truth values, whole numbers or doubles; never null
    which: Positions
    domain: Labelled | Intervals | None = None

    def first_row(self, cell: int) -> int:
        return int(np.argmax(self.which == cell))

    def counts(self) -> Ints:
        """Return the number of rows that hold each cell."""
        return np.bincount(np.add(self.which, 1, dtype=np.intp), minlength=len(self.cells) + 1)[1:]

    def recoded(self, codes: Ints) -> Positions:
        """Return the code of each row's cell, and -1 for an empty row."""
        if len(codes) < _MOST_COUNTED and codes.tolist() == list(range(len(codes))):
            return self.which
        return np.append(codes, -1).astype(np.int32).take(self.which)

    def undeclared(self) -> Self:
        """Return the column without a domain, and without the cells that no row holds."""
        if len(self.cells) <= _FEW_CELLS:  # which is several times as quick as counting
            occurs = np.array([cell in self.which for cell in range(len(self.cells))], dtype=bool)
        else:
            occurs = self.counts() > 0
        cells = self.cells if occurs.all() else self.cells.filter(occurs)
        return replace(self, cells=cells, which=self.recoded(occurs.cumsum() - 1), domain=None)

    def states_of(self, node: Node, separator: str) -> Ints:
        """Return the position of each cell's state, or -1. A fault names its first row."""
        if self.cells.dtype == pl.String and len(self.cells) <= len(node.states):
            known, cells = {state: at for at, state in enumerate(node.states)}, self.cells.to_list()
            if all(cell in known for cell in cells):
                return np.array([known[cell] for cell in cells], dtype=np.int64)
        used = np.flatnonzero(self.counts())
        try:
            states = states_in(self.cells.gather(used), node, separator)
        except CellError:
            raise self._first_fault(node, separator) from None
        found = np.full(len(self.cells), -1)
        found[used] = states
        return found

    def _first_fault(self, node: Node, separator: str) -> CellError:
        cells, rows = np.unique(self.which, return_index=True)
        rows = np.sort(rows[cells >= 0])
        try:
            states_in(self.cells.gather(self.which[rows]), node, separator)
        except CellError as error:
            return CellError(str(error), int(rows[error.row]), self.name)
        raise AssertionError("the order of cells does not make a fault")


def spelt(cell: object) -> str:
    """Return the name of the state for a cell.

    >>> spelt(1.0), spelt(1), spelt(True), spelt("01")
    ('1', '1', 'true', '01')
    """
    if isinstance(cell, float):
        return exact(cell + 0.0)
    return str(cell).lower() if isinstance(cell, bool) else str(cell)


def positions(states: _States, *, has_nulls: bool) -> _States:
    """Return the position of each cell of an Enum, with -1 for null."""
    physical = states.to_physical()
    return physical.cast(pl.Int32).fill_null(-1) if has_nulls else physical


def from_polars(columns: Sequence[pl.Series]) -> list[Column]:
    """Code the columns. All those of text share two queries, which use every core."""
    given = {str(at): c if is_text(c) else plain(c) for at, c in enumerate(columns)}
    texts = pl.DataFrame({at: column for at, column in given.items() if is_text(column)})
    declared = {at: kind for at, kind in texts.schema.items() if isinstance(kind, pl.Enum)}
    kinds = dict(declared)
    if others := [at for at in texts.columns if at not in declared]:
        distinct = texts.select(pl.col(others).unique().drop_nulls().cast(pl.String).implode())
        kinds |= {column.name: pl.Enum(column[0]) for column in distinct}
    codes = texts.select(
        positions(pl.col(at).cast(kind), has_nulls=given[at].has_nulls())
        for at, kind in kinds.items()
    ).to_dict()
    coded = {at: Column(given[at].name, kinds[at].categories, codes[at].to_numpy()) for at in kinds}
    coded |= {at: _declared(coded[at]) for at in declared}
    return [coded[at] if at in coded else _from_numbers(column) for at, column in given.items()]


def from_pandas(name: str, column: Any) -> Column:
    if column.dtype.name == "category":
        cells = column.array
        coded = Column(name, _from_index(cells.categories), cells.codes)
        return _declared(coded) if cells.ordered else coded.undeclared()
    try:
        which, distinct = column.array.factorize()
    except TypeError:
        raise PonderaError(f"column {name!r} holds lists. Give states or numbers.") from None
    return Column(name, _from_index(distinct), which)


def _from_index(distinct: Any) -> pl.Series:
    if distinct.dtype.kind == "f":  # which keeps a float32 known for what it is
        return plain(pl.Series(distinct.to_numpy()))
    cells = [cell.item() if isinstance(cell, np.generic) else cell for cell in distinct.tolist()]
    if set(map(type, cells)) in ({bool}, {int}, {float}):
        return pl.Series(cells)
    return pl.Series([*map(spelt, cells)], dtype=pl.String)


def _from_numbers(column: pl.Series) -> Column:
    name, column = column.name, column.alias("")  # Polars may take a name for a pattern
    column = column.fill_nan(None) if column.dtype == pl.Float64 else column
    cells, filled = _distinct(column.drop_nulls())
    if not column.has_nulls():
        return Column(name, cells, filled)
    which = np.full(len(column), -1, dtype=np.int32)
    which[column.is_not_null().to_numpy()] = filled
    return Column(name, cells, which)


def _distinct(column: pl.Series) -> tuple[pl.Series, Positions]:
    numbers = column.to_numpy()
    if numbers.dtype.kind in "biu" and len(numbers):
        low, high = int(numbers.min()), int(numbers.max())
        if -_MOST_COUNTED < low <= high < _MOST_COUNTED:
            span = pl.Series(np.arange(low, high + 1).astype(numbers.dtype))
            coded = Column("", span, numbers.astype(np.intp) - low).undeclared()
            return coded.cells, coded.which
    cells, which = np.unique(numbers, return_inverse=True)
    return pl.Series(cells), which


def _declared(column: Column) -> Column:
    states = tuple(map(spelt, column.cells.to_list()))
    if not states or "" in states or len(set(states)) < len(states):
        return column.undeclared()
    return Column(column.name, column.cells, column.which, Labelled(states))
