"""Sheets as an .xlsx file."""

from collections.abc import Sequence
from io import BytesIO
from math import ceil, isfinite
from typing import Any

from xlsxwriter import Workbook
from xlsxwriter.utility import xl_rowcol_to_cell

from pondera.views.workbook.grid import Cell, Sheet

_COLUMNS_ON_A_PAGE = 16
_HEADING = {"bold": True, "bg_color": "#E8EDF2", "bottom": 1, "text_wrap": True}
_STYLES: dict[str, dict[str, Any]] = {
    "title": {"bold": True, "font_size": 14},
    "note": {"font_color": "#555555"},
    "strong": {"bold": True},
    "block": {"bold": True, "bg_color": "#E8EDF2"},
    "heading": _HEADING | {"align": "right"},
    "column": _HEADING | {"align": "left", "indent": 1},
    "label": {"bold": True, "align": "right"},
    "text": {"indent": 1, "align": "left"},
    "wrapped": {"text_wrap": True, "valign": "top", "align": "left", "indent": 1},
    "right": {"align": "right"},
    "input": {"font_color": "#0000C0", "bg_color": "#FFF8DC", "valign": "top"},
    "derived": {"valign": "top"},
    "key": {"num_format": "0.0#####"},
    "plain": {},
    "number": {"num_format": "#,##0.000000"},
    "share": {"num_format": "0.000000"},
    "amount": {"num_format": "#,##0.0000"},
}


def as_xlsx(sheets: Sequence[Sheet]) -> bytes:
    with Workbook(buffer := BytesIO(), {"in_memory": True}) as book:
        formats = {name: book.add_format(style) for name, style in _STYLES.items()}
        for sheet in sheets:
            page = _page(book, sheet)
            for cell in (cell for row in sheet.rows for cell in row if cell is not None):
                _write(page, cell, formats[cell.style])
                if cell.name:
                    address = xl_rowcol_to_cell(cell.row, cell.column, True, True)
                    book.define_name(cell.name, f"={sheet.name}!{address}")
    return buffer.getvalue()


def _page(book: Any, sheet: Sheet) -> Any:
    page = book.add_worksheet(sheet.name)
    width = max(map(len, sheet.rows))
    for column in range(width):
        page.set_column(column, column, sheet.widths[min(column, len(sheet.widths) - 1)])
    if any(sheet.frozen):
        page.freeze_panes(*sheet.frozen)
        page.repeat_rows(0, sheet.frozen[0] - 1)
        page.repeat_columns(0)
    page.set_landscape()
    page.fit_to_pages(ceil(width / _COLUMNS_ON_A_PAGE), 0)
    return page


def _write(page: Any, cell: Cell, style: Any) -> None:
    place, value = (cell.row, cell.column), cell.value
    if cell.formula:
        stored = value if isinstance(value, str) or isfinite(value) else "#N/A"
        page.write_formula(*place, cell.written(), style, stored)
    elif value == "":
        page.write_blank(*place, None, style)
    elif not isinstance(value, str):
        page.write_number(*place, value, style)
    elif value.startswith("<r>") and value.endswith("</r>"):
        page.write_string(*place, value + " ", style)  # XlsxWriter would take it for its markup
    else:
        page.write_string(*place, value, style)
