"""Excel and OpenDocument workbooks: a sheet's cells as text, and a table as a sheet."""

from io import BytesIO
from typing import BinaryIO

import fastexcel
import polars as pl

from pondera.base.errors import PonderaError, listing, remedy
from pondera.data.sheets import MOST_TITLE_ROWS, Sheet, header_row, skipped_title
from pondera.data.spelling import CellError, Names, as_text

_MOST_ROWS, _MOST_COLUMNS, _MOST_LETTERS = 2**20 - 1, 2**14, 2**15 - 1  # that a sheet holds


def read_workbook(data: bytes, nodes: Names, sheet: str | None) -> Sheet:
    """Return the cells of the sheet so named, or else of the visible one most like cases."""
    try:
        book = fastexcel.read_excel(data)
        name, cells = _chosen(book, nodes, sheet)
    except fastexcel.FastExcelError:
        raise CellError(
            "it is an archive, or a workbook that is damaged or locked. "
            "Save the cases as CSV, or as a workbook with no password."
        ) from None
    first = cells.head(MOST_TITLE_ROWS).fill_null("").rows()
    top = header_row(first, nodes)
    notes = skipped_title(first, top)
    if sheet is None and (others := [other for other in book.sheet_names if other != name]):
        notes = (f"Read the sheet {name!r}, and not {listing(others)}.", *notes)
    cases = cells[top + 1 :]
    filled = _filled(cases)
    typed = filled.arg_true()
    end = typed[-1] + 1 if len(typed) else 0
    return Sheet(
        list(first[top]),
        cases[:end].get_columns(),
        pl.int_range(top + 2, top + 2 + end, eager=True),
        filled=filled[:end],
        name=name,
        sheets=tuple(book.sheet_names),
        notes=notes,
    )


def _chosen(
    book: fastexcel.ExcelReader, nodes: Names, sheet: str | None
) -> tuple[str, pl.DataFrame]:
    names = book.sheet_names
    found: dict[tuple[bool, ...], tuple[str, pl.DataFrame]] = {}
    if sheet is not None:
        if (name := Names(names).find(str(sheet))) is None:
            raise CellError(f"there is no sheet {sheet!r}. {remedy(sheet, names)}")
        names = [name]
    for name in names:
        texts, numbers = (
            book.load_sheet(name, header_row=None, skip_rows=0, dtypes=kind)
            for kind in ("string", "float")
        )
        if texts.width and (sheet is not None or texts.visible == "visible"):
            cells = pl.DataFrame(map(_as_shown, pl.DataFrame(texts), pl.DataFrame(numbers)))
            found.setdefault(signs := _signs_of_cases(cells, nodes), (name, cells))
            if all(signs):
                break
    if not found:
        raise CellError("the sheet is empty. Put the names of the columns in its first row.")
    return found[max(found)]


def _signs_of_cases(cells: pl.DataFrame, nodes: Names) -> tuple[bool, bool, bool]:
    """Say whether a sheet has several rows, names a node if any are known, and is no mere list."""
    top = (cell for row in cells.head(MOST_TITLE_ROWS).rows() for cell in row if cell)
    is_named = not nodes.names or any(nodes.find(cell) is not None for cell in top)
    return _filled(cells).sum() > 1, is_named, sum(column.count() > 0 for column in cells) > 1


def _filled(cells: pl.DataFrame) -> pl.Series:
    is_typed = pl.any_horizontal(pl.all().str.strip_chars() != "").fill_null(False)
    return cells.select(is_typed).to_series()


def _as_shown(texts: pl.Series, numbers: pl.Series) -> pl.Series:
    """Mend the reader's text, which has only nine decimals, and truth values in small letters."""
    rounded = (texts.cast(pl.Float64, strict=False) != numbers).arg_true()
    texts = texts.scatter(rounded, [f"{number:.15g}" for number in numbers.gather(rounded)])
    is_truth = texts.is_in(["true", "false"]) & numbers.is_not_null()
    shown = texts.str.to_uppercase().zip_with(is_truth.fill_null(False), texts)
    return shown.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "$1")


def write_workbook(frame: pl.DataFrame, file: BinaryIO) -> None:
    """Write one sheet, in which text stays text even if it looks like a number or a formula."""
    from xlsxwriter.exceptions import FileCreateError

    if frame.height > _MOST_ROWS or frame.width > _MOST_COLUMNS:
        raise PonderaError(
            f"a sheet holds {_MOST_ROWS:,} rows of {_MOST_COLUMNS:,} cells, and the table has "
            f"{frame.height:,} of {frame.width:,}. Save it as CSV or Parquet."
        )
    try:
        file.write(_packed(pl.DataFrame(map(_for_sheet, frame))))
    except FileCreateError as error:  # which wraps the OSError of one of its temporary files
        raise error.args[0] from None


def _packed(cells: pl.DataFrame) -> bytes:
    import xlsxwriter

    options = {"constant_memory": True, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(packed := BytesIO(), options) as book:
        sheet = book.add_worksheet()
        sheet.add_write_handler(str, type(sheet).write_string)
        sheet.write_row(0, 0, cells.columns, book.add_format({"bold": True}))
        sheet.freeze_panes(1, 0)
        for at, row in enumerate(cells.iter_rows(), 1):
            sheet.write_row(at, 0, row)
    return packed.getvalue()


def _for_sheet(column: pl.Series) -> pl.Series:
    if column.dtype.is_numeric() or column.dtype == pl.Boolean:
        return column
    texts = as_text(column)
    if (texts.str.len_chars() > _MOST_LETTERS).any():
        raise PonderaError(f"{column.name!r} has text too long for a sheet. Save it as CSV.")
    return texts
