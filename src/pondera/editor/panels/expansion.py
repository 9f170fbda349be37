"""A Markov model unrolled, as a document of its own."""

from nicegui import ui

from pondera.editor import files
from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.conditions import Conditions
from pondera.editor.controls import box, button
from pondera.editor.desk import Desk
from pondera.editor.outputs import Show
from pondera.editor.panels import Panel
from pondera.model import Kind, Model


def show(desk: Desk) -> None:
    def offer(model: Model) -> Show:
        def open_it() -> None:
            diagram = model.copy()
            diagram.name = f"{desk.document.stem}-expanded"  # for its tab and its file
            ui.navigate.to(files.address_of(desk.workspace.add(diagram)))

        return lambda: button(f"Open its {len(model):,} nodes", open_it)

    def plan() -> Plan:
        return Call("expand", (), conditions()), [offer]

    with box("options"):
        conditions = Conditions(desk)
    Analysis(desk, plan)


PANEL = Panel("Expansion", show, {Kind.MID})
