"""A sheet as a grid that takes typing and pasting."""

from functools import partial
from typing import Any

from nicegui import ui

from pondera.editor.controls import box, button, dialog, explained, icon_button
from pondera.editor.forms import elicitation, uncertainty
from pondera.editor.forms.base import Place
from pondera.editor.sheet import Sheet
from pondera.model.relations import Family, Relation

_ROW, _MOST_ROWS_SHOWN = 30, 12
PLAIN_GRID = {
    "rowHeight": _ROW,
    "headerHeight": _ROW,
    "stopEditingWhenCellsLoseFocus": True,
    "enterNavigatesVerticallyAfterEdit": True,
}
PLAIN_COLUMN = {
    "sortable": False,
    "suppressMovable": True,
    "cellDataType": False,
    # A cell shows 12 digits, which hides the noise of floats, and is edited with all of them.
    ":valueFormatter": r"""({ value }) =>
      value?.replace(/\d+\.\d{13,}(?!\d|e)/g, (digits) => +(+digits).toPrecision(12))""",
}
# The grid's own events come late, and a quick click on Apply would overtake them.
_SETTER = """(edit) => {
  const detail = [+edit.data.id, edit.colDef.field, edit.newValue ?? ""];
  document.getElementById("%s").dispatchEvent(new CustomEvent("entry", { detail }));
  edit.data[edit.colDef.field] = edit.newValue;
  return true;
}"""
_FOCUS = """const cell = getElement(%d).api.getFocusedCell();
return cell ? [cell.rowIndex, cell.column.getColId()] : [0, "c0"];"""
_PASTE = """(event) => {
  const cell = event.target.closest(".ag-cell"), text = event.clipboardData.getData("text");
  if (!cell || (event.target.matches("input") && !/[\\t\\n]/.test(text))) return;
  event.preventDefault();
  emit(+cell.closest("[row-id]").getAttribute("row-id"), cell.getAttribute("col-id"), text);
}"""

_RIGHT_CLICK = """(event) => {
  const cell = event.target.closest(".ag-cell");
  if (!cell || event.target.matches("input")) return;
  event.preventDefault();
  emit(+cell.closest("[row-id]").getAttribute("row-id"), cell.getAttribute("col-id"));
}"""


def show_grid(place: Place, sheet: Sheet, *, may_interpolate: bool = False) -> None:
    is_whole = True

    def enter(row: int, column: str, text: str) -> None:
        changed = range(row, row + 1)
        with explained():
            if column.startswith("c"):
                changed = sheet.enter(row, int(column[1:]), text)
        update(changed)

    def update(rows: range) -> None:
        grid.run_grid_method("applyTransaction", {"update": [_row(sheet, at) for at in rows]})

    def doubt(row: int, column: str) -> None:
        at = int(column[1:]) if column.startswith("c") else 0
        uncertainty.ask(place, sheet, row, at, lambda: update(range(row, row + 1)))

    async def doubt_current() -> None:
        doubt(*await grid.client.run_javascript(_FOCUS % grid.id, timeout=30))

    def paste(row: int, column: str, text: str) -> None:
        grid.run_grid_method("stopEditing", True)
        enter(row, column, text)

    def toggle_complement() -> None:
        nonlocal is_whole
        is_whole = not is_whole
        grid.run_grid_method("setColumnsVisible", [f"c{len(sheet.columns) - 1}"], is_whole)

    holder = box("sheet line").on("paste", lambda event: paste(*event.args), js_handler=_PASTE)
    holder.on("entry", lambda event: enter(*event.args), js_handler="(e) => emit(...e.detail)")
    holder.on("contextmenu", lambda event: doubt(*event.args), js_handler=_RIGHT_CLICK)
    with holder:
        grid = _grid(sheet, {":valueSetter": _SETTER % holder.html_id})
        with box("beside"):
            icon_button("ssid_chart", "Make the current cell or row uncertain", doubt_current)
            if len(sheet.columns) > 1:
                icon_button("o_view_column", "Hide or show the complement", toggle_complement)
            if may_interpolate:
                redraw = partial(update, range(len(sheet.given)))
                ask = partial(elicitation.ask_interpolation, place, sheet, redraw)
                icon_button("o_gradient", "Fill in rows from a few", ask)


def show_whole(family: Family, relation: Relation) -> None:
    """Open the table that a relation gives, only to be read."""
    sheet = Sheet(family, None)
    relation.require_finished(family)
    rows = relation.tabulate(family).reshape(len(sheet.cells), -1).tolist()
    sheet.cells = [[f"{cell:.12g}" for cell in row] for row in rows]
    with dialog(f"The whole table of {family.node.name}", "wide") as window:
        _grid(sheet, None)
        with box("line end"):
            button("Close", window.close)


def _grid(sheet: Sheet, editing: dict[str, str] | None) -> ui.aggrid:
    options = {
        **PLAIN_GRID,
        "columnDefs": _columns(sheet, is_editable=bool(editing)),
        "rowData": [_row(sheet, at) for at in range(len(sheet.given))],
        "defaultColDef": PLAIN_COLUMN | (editing or {}),
        ":getRowId": "row => row.data.id",
    }
    height = _ROW * (min(len(sheet.given), _MOST_ROWS_SHOWN) + 1) + 18
    return ui.aggrid(options, auto_size_columns=False).style(f"height: {height}px")


def _columns(sheet: Sheet, *, is_editable: bool) -> list[dict[str, Any]]:
    wide = {"flex": 1, "minWidth": 100}
    fixed = {"cellClass": "given", "suppressNavigable": True, **wide}
    given = [
        {"field": f"p{at}", "headerName": parent.name, **fixed}
        for at, parent in enumerate(sheet.family.parents)
    ]
    number = {"editable": is_editable, "type": "rightAligned", **wide}
    own = [{"field": f"c{at}", "headerName": s, **number} for at, s in enumerate(sheet.columns)]
    total = {"field": "sum", "headerName": "sum", **fixed, "maxWidth": 130}
    return [*given, *own] if sheet.family.is_numeric else [*given, *own, total]


def _row(sheet: Sheet, at: int) -> dict[str, str]:
    given = {f"p{place}": state for place, state in enumerate(sheet.given[at])}
    cells = {f"c{place}": cell for place, cell in enumerate(sheet.cells[at])}
    return {"id": str(at), **given, **cells, "sum": sheet.total(at)}
