"""How far each parameter can move the result."""

from pondera.editor.analysis import (
    Analysis,
    Output,
    chart,
    number_box,
    table,
    timing_boxes,
    wtp_box,
)
from pondera.editor.calls import Call
from pondera.editor.controls import box, choice
from pondera.editor.desk import Desk
from pondera.editor.panels import WITH_DECISIONS, Panel

_OUTCOMES = {"net_benefit": "Net benefit", "icer": "ICER", "cost": "Cost", "effect": "Effect"}


def show(desk: Desk) -> None:
    def plan() -> tuple[Call, list[Output]]:
        options = {"outcome": outcome.value, "wtp": wtp(), "spread": spread(), **timing()}
        return Call("tornado", (), options), [chart, table]

    with box("line wrap"):
        outcome = choice("Outcome", _OUTCOMES, "net_benefit")
        spread = number_box("Spread, as in 20%")
        wtp, timing = wtp_box(desk.model), timing_boxes(desk.model)
    Analysis(desk, plan)


PANEL = Panel("Tornado", show, WITH_DECISIONS)
