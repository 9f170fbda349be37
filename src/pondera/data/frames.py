"""Polars, pandas and Arrow frames: their cells as positions of states, and results in kind."""

from collections.abc import Container, Mapping
from typing import Any

import narwhals as nw
import numpy as np
import polars as pl

from pondera.base.arrays import Codes, Floats
from pondera.base.errors import PonderaError
from pondera.data.spelling import CellError, states_in
from pondera.model import Model, Node

BLANK = -1


def column_types(model: Model) -> dict[str, pl.Enum]:
    """Return the type of a column of each node's states."""
    return {node.name: pl.Enum(node.states) for node in model if node.states}


class Frame:
    """A user's table of cases, of whichever library."""

    def __init__(self, native: Any, nodes: Container[str]) -> None:
        if isinstance(native, pl.LazyFrame):
            native = native.collect()
        try:
            self._frame = nw.from_native(native, eager_only=True)
        except TypeError:
            raise PonderaError(
                f"cases must be a Polars, pandas or Arrow frame, not a {type(native).__name__}. "
                "polars.DataFrame(cases) makes one from a list or a dict."
            ) from None
        except nw.exceptions.DuplicateError as error:
            raise PonderaError(f"the frame repeats a column. Remove one. {error}") from None
        self._index = nw.maybe_get_index(self._frame)
        levels = [] if self._index is None else self._index.names
        if levels := [name for name in levels if name in nodes and name not in native.columns]:
            self._frame = nw.from_native(native.reset_index(levels), eager_only=True)
        self.columns: list[Any] = self._frame.columns
        self.rows = len(self._frame)

    def read(self, model: Model, columns: Mapping[str, Any], codes: Mapping[str, Codes]) -> None:
        """Fill each node's `codes` from the column that `columns` gives it."""
        kinds, native = model.derived(column_types), self._frame.to_native()
        if self._frame.implementation.is_pandas_like():
            for name, column in columns.items():
                _read_pandas(native[column], model[name], codes[name])
            return
        if not isinstance(native, pl.DataFrame):
            native = pl.DataFrame(self._frame.select(list(columns.values())).to_native())
        cells = {name: native.get_column(column) for name, column in columns.items()}
        # Most cells are spelt as the model spells them. One query reads those, on all cores.
        texts = {name: column for name, column in cells.items() if column.dtype == pl.String}
        cast = pl.DataFrame(texts).select(
            pl.nth(at).cast(kinds[name], strict=False) for at, name in enumerate(texts)
        )
        for name, column in {**cells, **cast.to_dict()}.items():
            if column.dtype != kinds[name] or column.null_count() > cells[name].null_count():
                column = _states(cells[name], model[name], None).cast(kinds[name])
            codes[name][:] = _positions(column)

    def like_this(self, columns: Mapping[str, Floats]) -> Any:
        """Return a frame of the same library, and with the same index if it has one."""
        result = nw.from_dict(dict(columns), backend=self._frame.implementation).to_native()
        if self._index is not None:
            result.index = self._index
        return result


def _positions(states: pl.Series) -> Any:
    physical = states.to_physical()
    return (physical.cast(pl.Int32).fill_null(BLANK) if states.has_nulls() else physical).to_numpy()


def _read_pandas(column: Any, node: Node, codes: Codes) -> None:
    try:
        which, distinct = column.factorize()
    except TypeError:
        raise PonderaError(f"column {column.name!r} holds lists. Give states or numbers.") from None
    cells = distinct.tolist()
    exact = {state: at for at, state in enumerate(node.states)}
    if all(cell in exact for cell in cells):
        positions = [exact[cell] for cell in cells]
    else:
        is_plain = set(map(type, cells)) in ({bool}, {int}, {float})
        listed = cells if is_plain else [*map(str, cells)]
        if distinct.dtype.kind == "f":  # which keeps a float32 known for what it is
            listed = distinct.to_numpy()
        states = _states(pl.Series(str(column.name), listed), node, which)
        positions = _positions(states.cast(pl.Enum(node.states))).tolist()
    codes[:] = np.array([*positions, BLANK], dtype=np.int32)[which]


def _states(cells: pl.Series, node: Node, which: Any) -> pl.Series:
    """Read cells that need thought. `which` says which of them each row holds, if not its own."""
    try:
        return states_in(cells, node, separator=",")
    except CellError as error:
        row = error.row if which is None or error.row is None else np.argmax(which == error.row)
        place = "" if row is None else f"{row_named(int(row))}, "
        raise PonderaError(f"{place}column {cells.name!r}: {error}") from None


def row_named(row: int) -> str:
    return f"row {row} (counting from 0)"
