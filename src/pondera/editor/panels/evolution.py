"""A variable of a Markov model, cycle by cycle."""

from nicegui import ui

from pondera.editor.analysis import Analysis, Output, chart, table, timing_boxes
from pondera.editor.calls import Call
from pondera.editor.controls import box, choice
from pondera.editor.desk import Desk
from pondera.editor.panels import Panel
from pondera.model import Kind
from pondera.model.timing import split


def show(desk: Desk) -> None:
    def plan() -> tuple[Call, list[Output]]:
        flags = {"cumulative": cumulative.value or None, "discounted": discounted.value or None}
        return Call("evolution", (variable.value,), flags | timing()), [chart, table]

    nodes = sorted(desk.model, key=lambda node: (node.name not in desk.nodes, not node.states))
    slices = [split(node.name) for node in nodes]
    names = list(dict.fromkeys(name for name, time in slices if time is not None))
    with box("line wrap"):
        variable = choice("Variable", names, next(iter(names), None))
        cumulative, discounted = ui.checkbox("Cumulative"), ui.checkbox("Discounted")
        timing = timing_boxes(desk.model)
    Analysis(desk, plan)


PANEL = Panel("Temporal evolution", show, {Kind.MID})
