"""Deterministic cost-effectiveness."""

from pondera.editor.analysis import Analysis, Output, chart, table, timing_boxes, wtp_box
from pondera.editor.calls import Call
from pondera.editor.controls import box, choice
from pondera.editor.desk import Desk
from pondera.editor.panels import WITH_DECISIONS, Panel


def show(desk: Desk) -> None:
    def plan() -> tuple[Call, list[Output]]:
        cea = Call("cea", (), {"wtp": wtp(), **timing()})
        return (cea.then("breakdown"), [table]) if is_split.value else (cea, [table, chart])

    with box("line wrap"):
        is_split = choice("Show", {False: "Strategies", True: "By utility node"}, False)
        wtp, timing = wtp_box(desk.model), timing_boxes(desk.model)
    Analysis(desk, plan)


PANEL = Panel("Cost-effectiveness", show, WITH_DECISIONS)
