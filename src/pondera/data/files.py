"""Files of cases: reading them as people save them, and writing tables."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import polars as pl

from pondera.base.errors import PonderaError, listing, remedy
from pondera.base.files import read_bytes, replacing
from pondera.data.delimited import Sheet, read_delimited
from pondera.data.headings import node_columns
from pondera.data.spelling import CellError, Names, as_text, defused, states_in
from pondera.model import Model, Role

LARGEST_FILE = 2**32
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_TABLES = (*_SEPARATORS, ".parquet")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Cases(NamedTuple):
    """The cases of a file, a row for each in every field."""

    findings: pl.DataFrame  # a column for each node that the file has, with null for unknown
    kept: pl.DataFrame  # the columns that were asked for, as text
    rows: pl.Series  # each case's row in the file, as a spreadsheet numbers it


def read_cases(
    path: str | PathLike[str], model: Model, *, keep: Sequence[str] = (), skip: Sequence[str] = ()
) -> Cases:
    """Read a CSV, TSV or Parquet file whose columns are named after the model's nodes.

    Cells are read as text, so `01` and `TRUE` keep their spelling. The nodes in `skip` are
    left unread. A column that is neither a node nor in `keep` gets a `PonderaWarning`, or an
    error if it looks like a misspelt node.
    """
    path = Path(path)
    data = read_bytes(path, LARGEST_FILE)
    nodes = Names([node.name for node in model if node.role is not Role.UTILITY])
    try:
        sheet = _sheet(data, nodes)
        kept = {name: _column_named(sheet, name) for name in keep}
        columns = _node_columns(sheet, nodes, kept.values(), skip)
        copies = [as_text(sheet.columns[at]).alias(name) for name, at in kept.items()]
        findings = [_findings(sheet, at, model, n) for n, at in columns.items() if n not in skip]
    except CellError as error:
        raise PonderaError(f"{path}{error.place}: {error}") from None
    blank = pl.Series(next(iter(columns)), [None] * len(sheet.rows), pl.String)
    return Cases(pl.DataFrame(findings or [blank]), pl.DataFrame(copies), sheet.rows)


def table_writer(path: str | PathLike[str]) -> Callable[[pl.DataFrame], None]:
    """Return what writes a table to `path`. A wrong name is refused now, before any long work."""
    path = Path(path)
    suffix = path.suffix.lower()
    if suffix not in _TABLES:
        raise PonderaError(f"{path}: a table's name must end in one of {listing(_TABLES)}.")

    def write(frame: pl.DataFrame) -> None:
        with replacing(path) as file:
            if suffix == ".parquet":
                frame.write_parquet(file)
            else:
                for_spreadsheets(frame).write_csv(file, separator=_SEPARATORS[suffix])

    return write


def for_spreadsheets(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run. `read_cases` removes it."""
    names = defused(pl.Series(frame.columns, dtype=pl.String))
    return pl.DataFrame([_inert(c).alias(n) for c, n in zip(frame, names, strict=True)])


def _inert(column: pl.Series) -> pl.Series:
    is_text = column.dtype in (pl.String, pl.Categorical, pl.Enum)
    return defused(column.cast(pl.String)) if is_text else column


def _sheet(data: bytes, nodes: Names) -> Sheet:
    if data.startswith(_WORKBOOKS):
        raise CellError("it is a workbook or an archive. Save the cases as CSV.")
    if not data.startswith(b"PAR1"):
        return read_delimited(data, nodes)
    try:
        frame = pl.read_parquet(BytesIO(data))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise CellError(f"the Parquet data is damaged ({error}). Get a fresh copy.") from None
    return Sheet(frame.columns, frame.get_columns(), pl.int_range(1, len(frame) + 1, eager=True))


def _node_columns(
    sheet: Sheet, nodes: Names, kept: Collection[int], skip: Sequence[str]
) -> dict[str, int]:
    """Return the position of each node's column. One that is only kept needs no node."""
    places: dict[str, int] = {}
    for at, heading in enumerate(sheet.header):
        is_node = nodes.find(heading) is not None
        if is_node and heading in places:
            raise CellError(f"there are two columns named {heading!r}. Remove one.")
        if is_node or (heading.strip() and at not in kept):
            places[heading] = at
    if not places:
        raise CellError(f"no column is named after a node. The model has {listing(nodes.names)}.")
    _refuse_garbled(sheet, nodes, places)
    try:
        return {n: places[h] for n, h in node_columns(list(places), nodes.names, skip).items()}
    except PonderaError as error:
        raise CellError(str(error)) from None


def _refuse_garbled(sheet: Sheet, nodes: Names, headings: Collection[str]) -> None:
    """Stop where a wrong guess of the encoding may have hidden a node's column."""
    found = {heading: nodes.find(heading) for heading in headings}
    absent = [name for name in nodes.names if not name.isascii() and name not in found.values()]
    for heading, node in found.items():
        if node is None and absent and (doubt := sheet.doubt(heading)):
            raise CellError(f"there is no node {heading!r}, and no column {absent[0]!r}.{doubt}")


def _column_named(sheet: Sheet, name: str) -> int:
    headings = Names(sheet.header)
    if (heading := headings.find(name)) is None:
        raise CellError(f"there is no column {name!r}. {remedy(name, sheet.header)}")
    return sheet.header.index(heading)


def _findings(sheet: Sheet, at: int, model: Model, name: str) -> pl.Series:
    try:
        return states_in(sheet.columns[at], model[name], sheet.separator).alias(name)
    except CellError as error:
        row = None if error.row is None else sheet.rows[error.row]
        cause = f"{error}{sheet.doubt(str(error))}"
        raise CellError(cause, row, sheet.header[at].strip()) from None
