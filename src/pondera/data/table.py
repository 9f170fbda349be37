"""A table of cases as it was read, before any choice about its columns."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from pondera.base.arrays import Floats, Ints
from pondera.base.errors import PonderaError, listing, remedy
from pondera.base.text import columns as aligned
from pondera.base.text import counted
from pondera.data.columns import Column, from_polars, spelt
from pondera.data.dataset import Dataset
from pondera.data.files import open_sheet, read_sheet
from pondera.data.frames import Frame, row_named
from pondera.data.sheets import Sheet
from pondera.data.spelling import CellError, Names, restored
from pondera.data.values import Values
from pondera.model import Node

_CELLS_AT_ONCE = 2**22


class Summary(NamedTuple):
    """What a column seems to hold."""

    name: str
    numeric: bool
    distinct: int  # values, without the missing ones
    missing: int  # rows, with those whose `NA` is ambiguous
    identifier: bool  # or labels so many that it is refused like one
    needs_discretising: bool  # it is refused unless it has a rule
    measurement: bool  # a rule for all columns applies to it
    ambiguous_na: bool


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """Cases as a file or a frame has them. `prepare` can use one many times."""

    columns: tuple[str, ...]
    _length: int
    _code: Callable[[Sequence[str]], list[Column]]
    name: str = ""  # of the file
    notes: tuple[str, ...] = ()
    weights: Floats | None = None  # that come with the cases
    _file: Sheet | None = None
    in_doubt: bool = False  # whether the user should see the notes unasked

    def __len__(self) -> int:
        return self._length

    @property
    def sheets(self) -> tuple[str, ...]:
        """The names of the sheets, if the file is a workbook."""
        return self._file.sheets if self._file else ()

    @property
    def sheet(self) -> str | None:
        """The name of the sheet that was read."""
        return self._file.name if self._file else None

    @property
    def separator(self) -> str:
        return self._file.separator if self._file else ""

    @property
    def counting(self) -> str:
        return "" if self._file else ", counting from 0"

    @cached_property
    def rows(self) -> Ints:
        """The number by which the user knows each row."""
        return np.asarray(self._file.rows, np.int64) if self._file else np.arange(len(self))

    def number_of(self, row: int) -> int:
        """Return the number by which the user knows a row."""
        return int(self.rows[row])

    def preview(self, rows: int = 10) -> pl.DataFrame:
        """Return the first rows as text, with null for an empty cell."""
        shown = []
        for column in self.coded(self.columns):
            first = column.which[:rows].tolist()
            cells = [None if at < 0 else spelt(column.cells[at]) for at in first]
            shown.append(pl.Series(column.name, cells, pl.String))
        return pl.DataFrame(shown)

    @cached_property
    def summary(self) -> dict[str, Summary]:
        """What each column seems to hold."""
        return {c.name: _summary(Values(c, self.separator)) for c in self.coded(self.columns)}

    def __repr__(self) -> str:
        rows = [
            [about.name, _kind(about), f"{about.distinct:,}", f"{about.missing:,}"]
            for about in self.summary.values()
        ]
        table = aligned([["column", "holds", "distinct", "missing"], *rows], "<<>>")
        return "\n".join([counted(len(self), "row"), table, *self.notes])

    def heading(self, name: object) -> str:
        """Return the heading that an option names, despite case and stray spaces."""
        if (heading := self._headings.find(str(name))) is None:
            raise CellError(f"there is no column {name!r}. {remedy(name, self.columns)}")
        return heading

    @cached_property
    def _headings(self) -> Names:
        return Names(self.columns)

    def coded(self, headings: Sequence[str]) -> Iterator[Column]:
        """Yield columns, of which only a few are in memory at a time."""
        step = max(2, _CELLS_AT_ONCE // max(1, len(self)))
        for start in range(0, len(headings), step):
            yield from self._code(headings[start : start + step])

    def spelt_out(self, column: Column, node: Node | None) -> Column:
        """Return the column with names for the states that the file gives by position."""
        return self._file.spelt_out(column, node) if self._file else column

    def fault(self, error: CellError) -> PonderaError:
        """Return an error that opens with the file, the row and the column."""
        if self._file:
            return self._file.placed(error).in_file(self.name)
        row = None if error.row is None else row_named(error.row)
        column = None if error.column is None else f"column {error.column!r}"
        place = ", ".join(filter(None, (row, column)))
        return PonderaError(f"{place}: {error}" if place else str(error))


def read_table(source: Any, *, sheet: str | None = None) -> Table:
    """Read a file of cases, or take a frame, to look at its columns before `prepare`.

    The file is CSV, TSV, Excel, OpenDocument, Parquet, Elvira's `.dbc` or Hugin's `.dat`.
    `sheet` names a workbook's sheet, which is otherwise the first that has cases.

    >>> import polars
    >>> read_table(polars.DataFrame({"dose": ["5", "NA", "2,5"]}))
    3 rows
    column  holds    distinct  missing
    dose    numbers         2        1
    """
    return table_of(source, (), sheet)


def read_upload(data: bytes, name: str, *, sheet: str | None = None) -> Table:
    """Do as `read_table`, given the content of a file and its name."""
    return _from_sheet(read_sheet(BytesIO(data), name, Names(()), sheet), name)


def table_of(cases: Any, nodes: Sequence[str], sheet: str | None) -> Table:
    """Return cases of any kind as a table. The names of `nodes` help to find a file's header."""
    if isinstance(cases, str | PathLike):
        return _from_sheet(open_sheet(Path(cases), Names(nodes), sheet), str(cases))
    if sheet is not None and not (isinstance(cases, Table) and cases.sheet == sheet):
        raise PonderaError("a sheet is chosen when a workbook is read. Give the workbook's path.")
    if isinstance(cases, Table):
        return cases
    return _from_dataset(cases) if isinstance(cases, Dataset) else _from_frame(Frame(cases, nodes))


def _from_frame(frame: Frame) -> Table:
    labels = {str(label): label for label in frame.columns if label != ""}
    return Table(tuple(labels), frame.rows, lambda names: frame.coded([labels[n] for n in names]))


def _from_dataset(dataset: Dataset) -> Table:
    columns = {
        name: Column(name, pl.Series(domain.states), codes, domain)
        for (name, domain), codes in zip(dataset.domains.items(), dataset.codes, strict=True)
    }
    table = Table(tuple(columns), len(dataset), lambda names: [columns[name] for name in names])
    return replace(table, notes=dataset.notes, weights=dataset.weights)


def _from_sheet(sheet: Sheet, name: str) -> Table:
    name += f", sheet {sheet.name!r}" if len(sheet.sheets) > 1 else ""
    try:
        sheet = sheet.only_cases()
    except CellError as error:
        raise error.in_file(name) from None
    doubts = [*sheet.doubts]
    headings = [(restored(h) if sheet.separator else h).strip() for h in sheet.header]
    if repeated := [heading for heading, n in Counter(headings).items() if heading and n > 1]:
        raise PonderaError(
            f"{name}: two columns are named {repeated[0]!r}. "
            "Give each column a name of its own, in a row above the cases."
        )
    pairs = list(zip(headings, sheet.columns, strict=True))
    if unnamed := [at for at, (h, c) in enumerate(pairs, 1) if not h and c.count()]:
        doubts.append(f"Left out each column with no name: number {listing(unnamed)}.")
    notes = tuple(filter(None, (*sheet.notes, sheet.guess, *doubts)))
    columns = {heading: column.alias(heading) for heading, column in pairs if heading}

    def code(names: Sequence[str]) -> list[Column]:
        return from_polars([columns[name] for name in names])

    return Table(
        tuple(columns), len(sheet.rows), code, name, notes, sheet.weights, sheet, bool(doubts)
    )


def _summary(values: Values) -> Summary:
    column, excess = values.column, values.excess()
    is_identifier = excess in ("identifier", "labels")
    return Summary(
        column.name,
        numeric=values.is_numeric,
        distinct=values.count,
        missing=int(np.isin(column.which, [-1, *values.unknown]).sum()),
        identifier=is_identifier,
        needs_discretising=excess == "measurement",
        measurement=values.is_numeric and not is_identifier and not values.are_codes(),
        ambiguous_na=bool(values.doubtful),
    )


def _kind(about: Summary) -> str:
    if about.identifier or about.needs_discretising:
        return "identifiers" if about.identifier else "measurements"
    return "numbers" if about.numeric else "labels" if about.distinct else "nothing"
