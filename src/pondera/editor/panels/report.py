"""Buttons that download the report, and a Markov model's workbook."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from nicegui import context, ui

import pondera
from pondera.editor.conditions import Conditions
from pondera.editor.controls import box, button, explained
from pondera.editor.desk import Desk
from pondera.editor.options import number_box, wtp_box
from pondera.editor.panels import Panel
from pondera.editor.work import Work
from pondera.model import Kind, Model


def show(desk: Desk) -> None:
    async def send(ending: str) -> None:
        if work.is_running:
            return
        with explained(), context.client:
            terms = {"wtp": wtp(), "draws": draws(), "seed": seed(), **conditions()}
            name = desk.document.stem + ending
            if content := await work.do(partial(_written, desk.model, name, terms)):
                ui.download.content(content, name)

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
    work = Work(waits=False)


def _written(model: Model, name: str, terms: dict[str, Any]) -> bytes:
    with TemporaryDirectory() as folder:
        pondera.report(model, file := Path(folder, Path(name).name), **terms)
        return file.read_bytes()


PANEL = Panel("Report", show)
