"""What is missing and what is doubtful, each with the way to its node."""

import asyncio
from collections.abc import Mapping
from functools import partial

from nicegui import background_tasks, ui

from pondera.base.errors import listing
from pondera.editor import faults, forms
from pondera.editor.controls import box, heading, sentence
from pondera.editor.desk import Desk
from pondera.editor.panels import Panel
from pondera.inference.advice import remarks
from pondera.model import Model

_MOST_SHOWN = 100
_DRAWN = "Analyse ▸ Qualitative answers draws numbers for {}, within what the model states."


def show(desk: Desk) -> None:
    def lead_to(name: str) -> None:
        desk.reveal(name)
        forms.show(desk, name)

    def tiles(texts: Mapping[str, str]) -> None:
        for name, text in list(texts.items())[:_MOST_SHOWN]:
            with ui.element("button").classes("tile").on("click", partial(lead_to, name)):
                ui.label(name)
                ui.label(sentence(text)).classes("muted")

    def fill() -> None:
        with body.clear():
            tiles(desk.model.derived(faults.unfinished))
            if broken := desk.model.derived(faults.broken):
                heading("Statements that the numbers break")
                tiles(broken)
            if unknown := desk.model.derived(faults.unknown):
                heading("Left to be drawn")
                ui.label(_DRAWN.format(listing(sorted(unknown)))).classes("muted")
            elif not desk.problems:
                ui.label("Every node has its numbers.").classes("muted")
        background_tasks.create(add_remarks(desk.model, doubts.clear()))

    async def add_remarks(model: Model, place: ui.element) -> None:
        found = await asyncio.to_thread(model.derived, remarks)  # which takes a query
        if found and model is desk.model and not place.is_deleted:
            with place.clear():
                heading("Worth a look")
                tiles(found)

    body, doubts = box("stack"), box("stack")
    desk.watch(fill)


PANEL = Panel("Problems", show, menu="Model", is_broad=False)
