"""Deterministic cost-effectiveness."""

from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.conditions import Conditions
from pondera.editor.controls import box
from pondera.editor.desk import Desk
from pondera.editor.options import view_tabs, wtp_box
from pondera.editor.outputs import chart, table
from pondera.editor.panels import WITH_DECISIONS, Panel


def show(desk: Desk) -> None:
    def plan() -> Plan:
        cea = Call("cea", (), {"wtp": wtp(), **conditions()})
        return cea.then("breakdown") if view.value == "breakdown" else cea, [table, chart]

    with box("options"):
        wtp, conditions = wtp_box(desk), Conditions(desk)
    with Analysis(desk, plan).views:
        view = view_tabs({"strategies": "Strategies", "breakdown": "By utility node"})


PANEL = Panel("Cost-effectiveness", show, WITH_DECISIONS)
