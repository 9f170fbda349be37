"""A variable of a Markov model, cycle by cycle."""

from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.conditions import Conditions
from pondera.editor.controls import box
from pondera.editor.desk import Desk
from pondera.editor.options import flag_box, name_box
from pondera.editor.outputs import chart, table
from pondera.editor.panels import Panel
from pondera.model import Kind, Model, Node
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
        if any(_offer(desk.model[name]) for name in selected):
            variable.value = variable.options[0]  # the selection outranks the last choice
        with box("stack flags"):
            cumulative, discounted = map(flag_box, _FLAGS)
        conditions = Conditions(desk)
    Analysis(desk, plan)


def _offer(node: Node) -> str:
    return "" if split(node.name)[1] is None else "Temporal evolution"


PANEL = Panel("Temporal evolution", show, {Kind.MID}, for_node=_offer)
