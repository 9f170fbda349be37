"""A Markov model unrolled, as a document of its own."""

from collections.abc import Callable

from nicegui import ui

from pondera.editor import files
from pondera.editor.analysis import Analysis, Output, timing_boxes
from pondera.editor.calls import Call
from pondera.editor.controls import box, button
from pondera.editor.desk import Desk
from pondera.editor.panels import Panel
from pondera.model import Kind, Model


def show(desk: Desk) -> None:
    def offer(model: Model) -> Callable[[], object]:
        def open_it() -> None:
            ui.navigate.to(files.address_of(desk.workspace.add(model.copy())))

        return lambda: button(f"Open its {len(model):,} nodes", open_it)

    def plan() -> tuple[Call, list[Output]]:
        return Call("expand", (), timing()), [offer]

    with box("line wrap"):
        timing = timing_boxes(desk.model)
    Analysis(desk, plan)


PANEL = Panel("Expansion", show, {Kind.MID})
