"""What is missing, each with the way to its node."""

from functools import partial

from nicegui import ui

from pondera.editor import forms
from pondera.editor.controls import box, sentence
from pondera.editor.desk import Desk
from pondera.editor.panels import Panel

_MOST_SHOWN = 100


def show(desk: Desk) -> None:
    def lead_to(name: str) -> None:
        desk.reveal(name)
        forms.show(desk, name)

    def fill() -> None:
        with body.clear():
            for name, problem in list(desk.problems.items())[:_MOST_SHOWN]:
                with ui.element("button").classes("tile").on("click", partial(lead_to, name)):
                    ui.label(name)
                    ui.label(sentence(problem)).classes("muted")
            if not desk.problems:
                ui.label("Every node has its numbers.").classes("muted")

    body = box("stack")
    desk.watchers.append(fill)
    fill()


PANEL = Panel("Problems", show, menu="Model", is_broad=False)
