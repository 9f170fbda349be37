"""How far each parameter can move the result: the tornado, and the spider."""

from functools import partial

from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.conditions import Conditions
from pondera.editor.controls import box
from pondera.editor.desk import Desk
from pondera.editor.options import choice_box, percent_box, wtp_box
from pondera.editor.outputs import chart, table
from pondera.editor.panels import WITH_DECISIONS, Panel

_OUTCOMES = {"net_benefit": "Net benefit", "icer": "ICER", "cost": "Cost", "effect": "Effect"}


def show(analysis: str, desk: Desk) -> None:
    """`analysis` is "tornado" or "spider", which take the same options."""

    def plan() -> Plan:
        options = {"outcome": outcome and outcome.value, "wtp": wtp(), "spread": spread()}
        return Call(analysis, (), options | conditions()), [chart, table]

    with box("options"):
        outcome = choice_box("Outcome", _OUTCOMES, "net_benefit") if desk.model.criteria else None
        wtp, spread = wtp_box(desk), percent_box("Spread, if no range")
        conditions = Conditions(desk)
    Analysis(desk, plan)


PANEL = Panel("Tornado", partial(show, "tornado"), WITH_DECISIONS)
