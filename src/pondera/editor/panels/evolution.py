"""A variable of a Markov model, cycle by cycle."""

from nicegui import ui

from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.controls import box
from pondera.editor.desk import Desk
from pondera.editor.options import Conditions, name_box
from pondera.editor.outputs import chart, table
from pondera.editor.panels import Panel
from pondera.model import Kind, Model
from pondera.model.timing import split

_FLAGS = ("Cumulative", "Discounted")


def show(desk: Desk) -> None:
    def plan() -> Plan:
        flags = {"cumulative": cumulative.value or None, "discounted": discounted.value or None}
        return Call("evolution", (variable.value,), flags | conditions()), [chart, table]

    def variables(model: Model) -> list[str]:
        nodes = sorted(model, key=lambda node: (node.name not in selected, not node.states))
        slices = [split(node.name) for node in nodes]
        return list(
            dict.fromkeys([*(n for n, time in slices if time is not None), *model.criteria])
        )

    selected = list(desk.nodes)
    with box("options"):
        variable = name_box(desk, "Variable", variables)
        with box("stack flags"):
            cumulative, discounted = (ui.checkbox(t).props("dense size=sm") for t in _FLAGS)
        conditions = Conditions(desk)
    Analysis(desk, plan)


PANEL = Panel("Temporal evolution", show, {Kind.MID})
