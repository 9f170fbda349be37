"""Choosing a file of cases, its sheet and its column of weights."""

import asyncio
from collections.abc import Callable
from itertools import islice
from pathlib import Path
from typing import Any

from nicegui import ui

from pondera.base.errors import PonderaError
from pondera.data.table import Table, read_table, read_upload
from pondera.editor import files
from pondera.editor.controls import box, button, choice, sentence
from pondera.editor.learning.calls import Named
from pondera.editor.workspace import Workspace

_ENDINGS = (".csv", ".tsv", ".xlsx", ".xls", ".ods", ".parquet", ".dbc", ".dat")
_MOST_FILES, _UPLOADED, _READING = 500, " (uploaded)", "Reading…"


class Source:
    """Adds its controls to the page. `changed` is called when there is another `table`, or none."""

    def __init__(self, workspace: Workspace, changed: Callable[[], None] = lambda: None) -> None:
        self._workspace, self._changed = workspace, changed
        self.table: Table | None = None
        self.name = ""
        self._request: tuple[str | None, str | None] | None = None
        upload = files.picker(self._take)
        with box("options source-file"):
            self._file = choice(
                "Data file", self._names(), None, self._read, new_value_mode="add-unique"
            ).classes("file")
            button("Upload…", None).on("click", js_handler=upload)
            self._sheet = choice("Sheet", [], None, self._turn_to)
            self._weights = choice("Weight column", [], None, clearable=True, with_input=True)
        self._about, self._fault = ui.label().classes("muted"), ui.label().classes("warning")
        self._show(None)

    def cases(self) -> Named:
        if self._about.text == _READING:
            raise PonderaError("the data file is still being read. Try again in a moment.")
        if self.table is None:
            raise PonderaError("choose a data file, or upload one.")
        return Named(repr(self.name), self.table)

    def options(self) -> dict[str, Any]:
        sheet = self.table.sheet if self.table is not None and self._sheet.visible else None
        return {"sheet": sheet, "weights": self._weights.value or None}

    def _names(self) -> list[str]:
        folder, upload = self._workspace.folder, self._workspace.uploaded_cases
        found = map(folder.label, islice(folder.models(endings=_ENDINGS), _MOST_FILES))
        return [*(name + _UPLOADED for name in upload), *found]

    def _take(self, data: bytes, name: Path) -> None:
        self._workspace.uploaded_cases = {name.name: data}
        self._file.set_options(self._names(), value=None)  # or the same name would change nothing
        self._file.value = name.name + _UPLOADED

    async def _turn_to(self, sheet: str | None) -> None:
        if sheet is not None and (self.table is None or sheet != self.table.sheet):
            await self._read(self._file.value, sheet)

    async def _read(self, label: str | None, sheet: str | None = None) -> None:
        self._request = request = label, sheet
        self._show(None, keeps_sheets=sheet is not None)
        self._changed()
        if not label:
            return
        self._about.set_text(_READING)
        try:
            table, fault = await asyncio.to_thread(self._table, label, sheet), ""
        except PonderaError as error:
            table, fault = None, sentence(error)
        if self._request is request and not self._fault.is_deleted:
            self.name = label.removesuffix(_UPLOADED)
            self._show(table, keeps_sheets=table is None and sheet is not None)
            self._fault.set_text(fault)
            self._changed()

    def _table(self, label: str, sheet: str | None) -> Table:
        name, uploads = label.removesuffix(_UPLOADED), self._workspace.uploaded_cases
        if name != label and name in uploads:
            table = read_upload(uploads[name], name, sheet=sheet)
        else:
            table = read_table(self._workspace.folder.allowed(label), sheet=sheet)
        _ = table.summary  # which is slow the first time
        return table

    def _show(self, table: Table | None, *, keeps_sheets: bool = False) -> None:
        self.table = table
        if not keeps_sheets:
            sheets, sheet = ((), None) if table is None else (table.sheets, table.sheet)
            self._sheet.set_options([*sheets], value=sheet)
            self._sheet.set_visibility(len(sheets) > 1)
        summary = {} if table is None else table.summary
        self._weights.set_options([name for name in summary if summary[name].numeric], value=None)
        self._weights.set_visibility(bool(self._weights.options))
        size = "" if table is None else f"Rows: {len(table):,}. Columns: {len(summary):,}."
        self._about.set_text(size)
        self._fault.set_text("")
