"""One table of all the parameters."""

from functools import partial
from typing import Any

from nicegui import ui

from pondera.base.errors import PonderaError
from pondera.base.text import exact
from pondera.editor.analysis import show_doubts
from pondera.editor.controls import box, button, field
from pondera.editor.desk import Desk
from pondera.editor.forms.grid import PLAIN_COLUMN, PLAIN_GRID
from pondera.editor.panels import Panel
from pondera.editor.typed import distribution_in, distribution_text, number, numbers
from pondera.model import Model, Parameter

_COLUMNS = {  # with their headings and least widths
    "name": ("Name", 170),
    "value": ("Base value", 140),
    "distribution": ("Distribution", 210),
    "range": ("Low; high", 90),
    "unit": ("Unit", 60),
    "source": ("Source", 130),
}
# Six digits of a long fraction are shown, and all of them are edited.
_SHORT = r"""({ value }) =>
  value?.replace(/\d+\.\d{7,}(?!\d|e)/g, (digits) => +(+digits).toPrecision(6))"""


def show(desk: Desk) -> None:
    def add() -> None:
        def edit(model: Model) -> None:
            if name.value.strip() in model.parameters:
                raise PonderaError("that parameter already exists. Change it in the table.")
            model.set_parameter(name.value.strip(), numbers(value.value, "a value"))

        if desk.edit(edit):
            name.value = value.value = ""

    async def remove() -> None:
        for row in await grid.get_selected_rows():
            desk.edit(partial(Model.remove_parameter, name=row["id"]))

    def enter(event: Any) -> None:
        row, key = event.args["data"], event.args["colId"]
        desk.edit(lambda model: _set_part(model, row["id"], key, row[key] or ""))
        fill()  # which also takes back what was refused

    def fill() -> None:
        grid.run_grid_method("setGridOption", "rowData", _rows(desk.model))

    with box("line"):
        name, value = field("New parameter", ""), field("Its value", "")
        button("Add", add)
        button("Remove the selected one", remove)
    note = "Use one by its name in any cell. A distribution reads beta(alpha=2, beta=98)."
    ui.label(note).classes("muted")
    show_doubts(desk)
    options = {
        **PLAIN_GRID,
        "columnDefs": _columns(),
        "rowData": _rows(desk.model),
        "defaultColDef": PLAIN_COLUMN | {":valueFormatter": _SHORT},
        ":getRowId": "row => row.data.id",
        "rowSelection": {"mode": "singleRow", "checkboxes": False, "enableClickSelection": True},
    }
    grid = ui.aggrid(options, auto_size_columns=False).classes("tall")
    grid.on("cellValueChanged", enter, ["data", "colId"])
    desk.watchers.append(fill)


def _columns() -> list[dict[str, Any]]:
    return [
        {"field": key, "tooltipField": key, "headerName": title, "editable": True}
        | {"minWidth": width, "flex": width, "wrapText": True, "autoHeight": True}
        for key, (title, width) in _COLUMNS.items()
    ]


def _rows(model: Model) -> list[dict[str, str]]:
    return [*map(_row, model.parameters.values())]


def _row(parameter: Parameter) -> dict[str, str]:
    values = parameter.value if isinstance(parameter.value, tuple) else [parameter.value]
    return {
        "id": parameter.name,
        "name": parameter.name,
        "value": "; ".join(map(exact, values)),
        "distribution": distribution_text(parameter.distribution),
        "range": "; ".join(map(exact, parameter.range or ())),
        "unit": parameter.unit,
        "source": parameter.source,
    }


def _set_part(model: Model, name: str, key: str, text: str) -> None:
    if key == "name":
        model.rename_parameter(name, text.strip())
        return
    parts: dict[str, Any] = {"value": model.parameters[name].value, key: text}
    if key == "value":
        parts[key] = numbers(text, "a value")
    elif key == "range":
        parts[key] = [number(end, "an end") for end in text.split(";")] if text else None
    elif key == "distribution":
        parts[key] = distribution_in(text)
    model.set_parameter(name, **parts)


PANEL = Panel("Parameters", show, menu="Model")
