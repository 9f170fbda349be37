"""Buttons that download the report, and a Markov model's workbook."""

import asyncio
from contextlib import suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nicegui import context, ui

import pondera
from pondera.base.progress import reported_to
from pondera.editor.analysis import Cancelled, Run
from pondera.editor.controls import box, button, explained
from pondera.editor.desk import Desk
from pondera.editor.options import Conditions, number_box, wtp_box
from pondera.editor.panels import Panel
from pondera.model import Kind, Model


def show(desk: Desk) -> None:
    async def send(ending: str) -> None:
        if runs:
            return
        runs.append(run := Run(lambda: status.is_deleted))
        with explained(), context.client, suppress(Cancelled):
            try:
                terms = {"wtp": wtp(), "draws": draws(), "seed": seed(), **conditions()}
                name = desk.document.stem + ending
                content = await asyncio.to_thread(_written, desk.model, name, terms, run)
                if run.is_wanted:
                    ui.download.content(content, name)
            finally:
                runs.clear()

    def cancel() -> None:
        for run in runs:
            run.is_cancelled = True

    def keep_up() -> None:
        working.set_visibility(bool(runs))
        status.set_text(runs[0].status if runs else "")

    runs: list[Run] = []  # at most one
    ui.label("Of the model as it stands. Unless you say, a report has 1,000 draws.").classes(
        "muted"
    )
    with box("options"):
        wtp, draws, seed = wtp_box(desk), number_box("Draws to report"), number_box("Seed", 1)
        conditions = dict if desk.model.is_network else Conditions(desk)
    with box("run"):
        button("Download the report", partial(send, ".html"), is_main=True)
        if desk.model.kind is Kind.MID:
            button("Download the workbook", partial(send, ".xlsx"))
    with box("line") as working:
        ui.spinner()
        status = ui.label().classes("muted grow")
        button("Cancel", cancel)
    keep_up()
    ui.timer(0.2, keep_up)


def _written(model: Model, name: str, terms: dict[str, Any], run: Run) -> bytes:
    with TemporaryDirectory() as folder, reported_to(run.task):
        pondera.report(model, file := Path(folder, Path(name).name), **terms)
        return file.read_bytes()


PANEL = Panel("Report", show)
