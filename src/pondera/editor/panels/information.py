"""What it would be worth to know each variable before a decision."""

from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.conditions import Conditions
from pondera.editor.controls import box
from pondera.editor.desk import Desk
from pondera.editor.options import name_box, wtp_box
from pondera.editor.outputs import table
from pondera.editor.panels import WITH_DECISIONS, Panel
from pondera.model import Model, Role


def show(desk: Desk) -> None:
    def plan() -> Plan:
        options = {"before": before.value, "wtp": wtp(), **conditions()}
        return Call("rank_information", (), options), [table]

    with box("options"):
        before = name_box(desk, "Known before", _decisions, is_needed=False)
        wtp, conditions = wtp_box(desk), Conditions(desk)
    Analysis(desk, plan)


def _decisions(model: Model) -> list[str]:
    return [node.name for node in model if node.role is Role.DECISION]


PANEL = Panel("Value of information", show, WITH_DECISIONS)
