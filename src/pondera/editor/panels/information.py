"""What it would be worth to know each variable before a decision."""

from pondera.editor.analysis import Analysis, Output, table, wtp_box
from pondera.editor.calls import Call
from pondera.editor.controls import box, choice
from pondera.editor.desk import Desk
from pondera.editor.panels import WITH_DECISIONS, Panel
from pondera.model import Role


def show(desk: Desk) -> None:
    def plan() -> tuple[Call, list[Output]]:
        return Call("rank_information", (), {"before": before.value, "wtp": wtp()}), [table]

    decisions = [node.name for node in desk.model if node.role is Role.DECISION]
    with box("line wrap"):
        before = choice("Known before", decisions, None, clearable=True)
        wtp = wtp_box(desk.model)
    Analysis(desk, plan)


PANEL = Panel("Value of information", show, WITH_DECISIONS)
