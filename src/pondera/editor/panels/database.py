"""Random cases from the model, to download or to save in the folder."""

import asyncio
import os
from functools import partial
from io import BytesIO

import polars as pl
from nicegui import background_tasks, context, ui

from pondera.data.files import table_writer, write_table
from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.controls import box, button, confirm, explained, field, tell
from pondera.editor.desk import Desk
from pondera.editor.folder import Folder
from pondera.editor.learning import preview
from pondera.editor.options import number_box
from pondera.editor.outputs import Show, download_button
from pondera.editor.panels import Panel
from pondera.model import Kind

_FORMATS = {"CSV": ".csv", "Excel": ".xlsx", "Parquet": ".parquet"}


def show(desk: Desk) -> None:
    def offer(cases: pl.DataFrame) -> Show:
        return lambda: _offer(cases, desk.document.folder, f"{desk.document.stem}-cases")

    with box("options"):
        count, seed = number_box("Cases", 1000), number_box("Seed", 1)

    def plan() -> Plan:
        return Call("sample", (count(),), {"seed": seed()}), [offer]

    Analysis(desk, plan)


def _offer(cases: pl.DataFrame, folder: Folder, stem: str) -> None:
    with box("line wrap"):
        for title, ending in _FORMATS.items():
            download_button(f"Download as {title}", stem + ending, partial(_bytes, cases, ending))
    with box("line"):
        name = field("File in the folder", f"{stem}.csv")
        button("Save the cases", lambda: _save(cases, folder, name.value.strip()))
    ui.label(f"The first of {len(cases):,} cases:").classes("muted")
    preview.show(cases)


def _bytes(cases: pl.DataFrame, ending: str) -> bytes:
    write_table(cases, file := BytesIO(), ending)
    return file.getvalue()


def _save(cases: pl.DataFrame, folder: Folder, name: str) -> None:
    async def write() -> None:
        with client, explained():  # the panel may be closed meanwhile
            await asyncio.to_thread(writer, cases)
            tell(f"Saved {folder.label(path)}.")

    def begin() -> None:
        background_tasks.create(write())

    client = context.client
    with explained():
        writer = table_writer(path := folder.allowed(name))
        if os.path.lexists(path):
            confirm(f"{folder.label(path)} already exists. Overwrite it?", {"Overwrite": begin})
        else:
            begin()


PANEL = Panel("Generate a database", show, frozenset(Kind) - {Kind.MID, Kind.DAN}, "Model")
