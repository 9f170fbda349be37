"""Why a decision's best option beats the second."""

from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.conditions import Conditions
from pondera.editor.controls import box
from pondera.editor.desk import Desk
from pondera.editor.options import name_box, wtp_box
from pondera.editor.outputs import chart, table
from pondera.editor.panels import WITH_DECISIONS, Panel
from pondera.model import Model, Role


def show(desk: Desk) -> None:
    def plan() -> Plan:
        options = {"decision": decision.value, "wtp": wtp(), **conditions()}
        return Call("explain_decision", (), options), [table, chart]

    with box("options"):
        decision = name_box(desk, "Decision, if not the first", _free, is_needed=False)
        wtp, conditions = wtp_box(desk), Conditions(desk)
    Analysis(desk, plan)


def _free(model: Model) -> list[str]:
    return [node.name for node in model if node.role is Role.DECISION and not node.is_imposed]


PANEL = Panel("Explain a decision", show, WITH_DECISIONS)
