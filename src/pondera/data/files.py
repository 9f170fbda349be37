"""Files of cases: reading them as people save them, and writing tables."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Collection, Sequence
from io import BytesIO
from os import PathLike
from pathlib import Path
from typing import BinaryIO, NamedTuple

import polars as pl

from pondera.base.errors import PonderaError, PonderaWarning, listing, remedy
from pondera.base.files import replacing
from pondera.data.columns import from_polars
from pondera.data.dataset import states_named
from pondera.data.delimited import decoded, read_delimited
from pondera.data.elvira import read_dbc
from pondera.data.headings import node_columns
from pondera.data.hugin import read_dat
from pondera.data.sheets import Sheet, packed
from pondera.data.spelling import CellError, Names, as_text, defused, is_text
from pondera.data.values import numbers_in
from pondera.data.workbooks import read_workbook, write_workbook
from pondera.model import Model, Node, Role

_CELLS_AT_ONCE = 2**23
_SEPARATORS = {".csv": ",", ".tsv": "\t"}
_TABLES = (*_SEPARATORS, ".parquet", ".xlsx")
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")


class Cases(NamedTuple):
    """The cases of a file, a row for each in every field."""

    findings: pl.DataFrame  # a column for each node that the file has, with null for unknown
    kept: pl.DataFrame  # the columns that were asked for, as text
    rows: pl.Series  # each case's row in the file, as a spreadsheet numbers it


def read_cases(
    path: str | PathLike[str], model: Model, *, keep: Sequence[str] = (), skip: Sequence[str] = ()
) -> Cases:
    """Read a file of cases whose columns are named after the model's nodes.

    Cells are read as text, so `01` and `TRUE` keep their spelling. The nodes in `skip` are
    left unread. A column that is neither a node nor in `keep` gets a `PonderaWarning`, or an
    error if it looks like a misspelt node.
    """
    path = Path(path)
    nodes = Names([node.name for node in model if node.role is not Role.UTILITY])
    sheet = _without_spacers(open_sheet(path, nodes), path)
    try:
        kept = {name: _column_named(sheet, name) for name in keep}
        columns = _node_columns(sheet, nodes, kept.values(), skip)
        copies = [as_text(sheet.columns[at]).alias(name) for name, at in kept.items()]
        findings = [_findings(sheet, at, model[n]) for n, at in columns.items() if n not in skip]
    except CellError as error:
        raise error.in_file(path) from None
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
            write_table(frame, file, suffix)

    return write


def write_table(frame: pl.DataFrame, file: BinaryIO, suffix: str) -> None:
    """Write a table to an open file, in the format that a name's ending stands for."""
    if suffix == ".parquet":
        try:
            frame.write_parquet(file)
        except pl.exceptions.ComputeError as error:  # Polars calls a full disk a fault of format
            raise OSError(str(error).rpartition("IO error: ")[2]) from None
    elif suffix == ".xlsx":
        write_workbook(frame, file)
    else:
        for_spreadsheets(frame).write_csv(file, separator=_SEPARATORS[suffix])


def for_spreadsheets(frame: pl.DataFrame) -> pl.DataFrame:
    """Put an apostrophe before any text that a spreadsheet would run. `read_cases` removes it."""
    names = defused(pl.Series(frame.columns, dtype=pl.String))
    return pl.DataFrame([_inert(c).alias(n) for c, n in zip(frame, names, strict=True)])


def _inert(column: pl.Series) -> pl.Series:
    return defused(column.cast(pl.String)) if is_text(column) else column


def open_sheet(path: Path, nodes: Names, sheet: str | None = None) -> Sheet:
    """Return the cells of a file. The names of `nodes`, if any, help to find its header."""
    try:
        with path.open("rb") as file:
            return read_sheet(file, str(path), nodes, sheet)
    except OSError as error:
        raise PonderaError(f"{path}: {error.strerror or error}. Check the path.") from None


def read_sheet(file: BinaryIO, name: str, nodes: Names, sheet: str | None) -> Sheet:
    """Do as `open_sheet` with an open file. Its content tells the format, or else its name."""
    if not file.seekable():
        file = BytesIO(file.read())
    start = file.read(4)
    file.seek(0)
    try:
        if start in _WORKBOOKS:
            return read_workbook(file.read(), nodes, sheet)
        if sheet is not None:
            raise CellError(f"it is not a workbook, so it has no sheet {sheet!r}. Name none.")
        if start == b"PAR1":
            return _read_parquet(file.read())
        with decoded(file) as text:
            if (suffix := Path(name).suffix.lower()) == ".dbc":
                return read_dbc(text.read())
            return read_dat(text) if suffix == ".dat" else read_delimited(text, nodes)
    except UnicodeError:
        raise PonderaError(f"{name}: its encoding changes part way. Save it as UTF-8.") from None
    except CellError as error:
        raise error.in_file(name) from None


def _read_parquet(data: bytes) -> Sheet:
    columns: list[pl.Series] = []
    try:
        scan = pl.scan_parquet(data)
        names, count = scan.collect_schema().names(), scan.select(pl.len()).collect().item()
        step = max(1, _CELLS_AT_ONCE // max(1, count))
        for start in range(0, len(names), step):
            part = scan.select(pl.nth(range(len(names))[start : start + step])).collect()
            columns.extend(packed(part))
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError) as error:
        raise CellError(f"the Parquet data is damaged ({error}). Get a fresh copy.") from None
    return Sheet(names, columns, pl.int_range(1, count + 1, eager=True))


def _without_spacers(sheet: Sheet, path: Path) -> Sheet:
    """Skip a workbook's empty rows like empty lines. In a lone column they are blanks."""
    if sheet.separator or sheet.filled is None or sheet.filled.all() or len(sheet.header) == 1:
        return sheet
    first = sheet.rows.filter(~sheet.filled)[0]
    caution = f"{path}, row {first}: empty rows are skipped, so the results have fewer rows."
    warnings.warn(f"{caution} Keep a column of ids to match them.", PonderaWarning, stacklevel=3)
    return sheet.only(sheet.filled)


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


def _findings(sheet: Sheet, at: int, node: Node) -> pl.Series:
    try:
        [column] = from_polars([sheet.columns[at].alias(sheet.header[at].strip())])
        if not node.states:
            return pl.Series(node.name, numbers_in(column, node, sheet.separator), nan_to_null=True)
        column = sheet.spelt_out(column, node)
        codes = column.recoded(column.states_of(node, sheet.separator))
    except CellError as error:
        raise sheet.placed(error) from None
    return states_named(node.name, node.states, codes)
