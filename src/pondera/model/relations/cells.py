"""Tables as people write them: rows keyed by the parents' states, or nested lists."""

from collections.abc import Iterator, Mapping, Sequence
from math import isfinite, prod
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pondera.base.errors import ModelError, PonderaError, listing
from pondera.model.domain import as_number
from pondera.model.formula import Formula, parse
from pondera.model.relations.base import Family
from pondera.model.relations.plain import whole_shape
from pondera.model.relations.table import Table, refuse_utility_parents

Cell: TypeAlias = float | str | None
Cells: TypeAlias = Cell | Sequence[Any] | Mapping[Any, Any] | NDArray[Any]

ANY_OTHER = "*"  # as a key: every state that no other row gives
BLANK = "?"  # as a cell or a row: not filled in yet

_Key: TypeAlias = tuple[int | slice, ...]


def table_of(family: Family, cells: Cells) -> Table:
    """Return the checked table that `cells` describes.

    `cells` maps each parent's state, by nesting or in a tuple, to a row. A row is a utility,
    the node's probabilities as a list or by state, or the one state that is certain. Nested lists
    go by position, with the first parent outermost. In a decision analysis network, the row `{}`
    says that the node does not exist there.
    """
    refuse_utility_parents(family)
    family = family.tabular
    grid, cells = _Grid(family), _by_label(cells, family)
    if not grid.fill_from_array(cells):
        grid.fill(cells)
    return grid.table()


def with_column(family: Family, table: Table | None, given: Mapping[str, Any], row: Cells) -> Table:
    """Return the table with `row` in each column where the parents are as `given`."""
    refuse_utility_parents(family)
    family = family.tabular
    names = [parent.name for parent in family.parents]
    if strangers := [name for name in given if name not in names]:
        raise family.error(f"{strangers[0]!r} is not a parent. Its parents are {listing(names)}.")
    grid = _Grid(family, table)
    key = [p.index(given[p.name]) if p.name in given else slice(None) for p in family.parents]
    grid.put(tuple(key), row)
    grid.is_given[...] = True
    return grid.table()


def _by_label(cells: Any, family: Family) -> Any:
    """Return a pandas table as nested mappings, since NumPy would read it by position."""
    if not hasattr(cells, "to_dict"):
        return cells
    if not hasattr(cells, "index"):
        raise family.error("this frame has no labels for its rows. Give a mapping, or an array.")
    for _ in range(cells.columns.nlevels if cells.ndim == 2 else 0):
        cells = cells.stack(0)
    names = [axis.name for axis in family.axes]
    if names[1:] and sorted(map(str, cells.index.names)) == sorted(names):
        cells = cells.reorder_levels(names)
    rows: dict[Any, Any] = {}
    for key, cell in cells.items():
        *given, last = key if isinstance(key, tuple) else (key,)
        (rows.setdefault(tuple(given), {}) if given else rows)[last] = cell
    return rows


class _Grid:
    """A table while it is being filled in."""

    def __init__(self, family: Family, start: Table | None = None) -> None:
        self.family = family
        self.shape = whole_shape(family)
        self.values = np.full(self.shape, np.nan) if start is None else start.values.copy()
        self.formulas = None if start is None or start.formulas is None else start.formulas.copy()
        self.is_given = np.zeros(self.shape[: len(family.parents)], dtype=bool)

    def table(self) -> Table:
        if not self.is_given.all():
            at = tuple(np.argwhere(~self.is_given)[0].tolist())
            raise self._error(f"the row is missing. Add it, or one for {ANY_OTHER!r}.", at)
        return Table(self.family.axes, self.values, self.formulas).bound(self.family)

    def fill_from_array(self, cells: Cells) -> bool:
        """Take plain numbers in one go: in the table's own shape, or one row a configuration."""
        try:
            array = np.asarray(None if isinstance(cells, Mapping) else cells)
        except ValueError:  # ragged, and the slow way will say where
            return False
        rows = (self.is_given.size, *self.shape[self.is_given.ndim :])
        if array.dtype.kind not in "iuf" or array.shape not in (self.shape, rows):
            return False
        if not np.isfinite(array).all():
            return False
        self.values[...] = array.reshape(self.shape)
        self.is_given[...] = True
        return True

    def fill(self, cells: Cells) -> None:
        # The most specific row wins, so those with the most wildcards go in first.
        rows = sorted(self._rows(cells, ()), key=lambda row: -_wildcards(row[0]))
        rank = np.full(self.is_given.shape, -1)
        for key, row in rows:
            wildcards = _wildcards(key)
            if not wildcards and rank[key] == 0:
                raise self._error("the row is given twice. Remove one.", key)
            if wildcards:
                self._refuse_overlap(key, rows, rank)
            rank[key] = wildcards
            self.put(key, row)

    def put(self, key: _Key, row: Cells) -> None:
        try:
            cells = [_cell(row)] if self.family.is_numeric else self._distribution(row)
        except PonderaError as error:
            raise self._error(str(error), key) from None
        numbers = [cell if isinstance(cell, float) else np.nan for cell in cells]
        formulas = [cell if isinstance(cell, Formula) else None for cell in cells]
        if self.formulas is None and any(formulas):
            self.formulas = np.full(self.shape, None)
        own = 0 if self.family.is_numeric else slice(None)
        self.values[key] = numbers[own]
        if self.formulas is not None:
            self.formulas[key] = formulas[own]
        self.is_given[key] = True

    def _refuse_overlap(self, key: _Key, rows: list[tuple[_Key, Cells]], rank: Any) -> None:
        """Refuse a configuration that two rows claim, if neither is the more specific."""
        contested = np.zeros(rank.shape, dtype=bool)
        contested[key] = rank[key] == _wildcards(key)
        if contested.any():
            for other, _ in rows:
                if _wildcards(other) < _wildcards(key):
                    contested[other] = False
        if contested.any():
            at = tuple(np.argwhere(contested)[0].tolist())
            raise self._error(f"two rows with {ANY_OTHER!r} apply. Give it a row of its own.", at)

    def _rows(self, cells: Cells, key: _Key) -> Iterator[tuple[_Key, Cells]]:
        parents = self.family.parents
        if len(key) == len(parents):
            is_keyed = isinstance(cells, Mapping) and list(cells) == [()]  # as product() makes it
            yield key, cells[()] if is_keyed else cells  # type: ignore[call-overload, index]
        elif isinstance(cells, Mapping) and not cells and key and self.family.may_not_exist:
            yield (*key, *[slice(None)] * (len(parents) - len(key))), cells
        elif isinstance(cells, Mapping):
            for labels, inner in cells.items():
                yield from self._rows(inner, self._extended(key, labels))
        else:
            parent = parents[len(key)]
            listed = _as_list(cells)
            if listed is not None and not key and len(listed) == self.is_given.size:
                flat = len(parents) > 1 and prod(self.is_given.shape[1:]) > 1
                if flat:
                    yield from zip(np.ndindex(self.is_given.shape), listed, strict=True)
                    return
            if listed is None or len(listed) != len(parent.states):
                raise self._error(
                    f"give a row for each state of {parent.name!r}: {listing(parent.states)}.", key
                )
            for at, inner in enumerate(listed):
                yield from self._rows(inner, (*key, at))

    def _extended(self, key: _Key, labels: object) -> _Key:
        parents = self.family.parents
        for label in labels if isinstance(labels, tuple) else (labels,):
            if len(key) == len(parents):
                names = listing(parent.name for parent in parents)
                raise self._error(f"{labels!r} is more than one state for each of {names}.", ())
            parent = parents[len(key)]
            if label == ANY_OTHER and label not in parent.states:
                key = (*key, slice(None))
                continue
            try:
                key = (*key, parent.index(label))
            except PonderaError as error:
                raise self._error(f"its parent {error}", key) from None
        return key

    def _distribution(self, row: Cells) -> list[float | Formula | None]:
        node = self.family.node
        if row is None or (isinstance(row, str) and row == BLANK):
            return [None] * len(node.states)
        if isinstance(row, str):  # a state that is certain
            row = {row: 1.0}
        if isinstance(row, Mapping):
            by_position = {node.index(state): cell for state, cell in row.items()}
            return [_cell(by_position.get(at, 0.0)) for at in range(len(node.states))]
        listed = _as_list(row)
        if listed is None or len(listed) != len(node.states):
            raise PonderaError(
                f"give {len(node.states)} probabilities, for {listing(node.states)}, "
                f"not {1 if listed is None else len(listed)}."
            )
        return [_cell(cell) for cell in listed]

    def _error(self, cause: str, key: _Key) -> ModelError:
        given = {
            parent.name: parent.states[at] if isinstance(at, int) else ANY_OTHER
            for parent, at in zip(self.family.parents, key, strict=False)
        }
        return self.family.error(cause, given)


def _cell(cell: object) -> float | Formula | None:
    if isinstance(cell, str):
        return None if cell == BLANK else parse(cell)
    if cell is None or isinstance(cell, Formula):
        return cell
    number = cell if type(cell) is float else as_number(cell)
    if number is not None and isfinite(number):
        return number
    raise PonderaError(f"{cell!r} is not a finite number. Give one number for the cell.")


def _as_list(cells: object) -> Sequence[Any] | None:
    listed = cells.tolist() if isinstance(cells, np.ndarray) else cells
    return listed if isinstance(listed, Sequence) and not isinstance(listed, str) else None


def _wildcards(key: _Key) -> int:
    return sum(isinstance(at, slice) for at in key)
