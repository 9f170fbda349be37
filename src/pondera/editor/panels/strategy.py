"""The best strategy: its policies, its picture and its risk."""

from dataclasses import dataclass

from pondera.decisions.solution import Solution
from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.conditions import Conditions
from pondera.editor.controls import box
from pondera.editor.desk import Desk
from pondera.editor.options import view_tabs, wtp_box
from pondera.editor.outputs import Show, picture, table
from pondera.editor.panels import WITH_DECISIONS, Panel
from pondera.model import Kind, Node, Role
from pondera.views.decision_html import policies_html

_VIEWS = {"policies": "Policies", "picture": "Picture", "risk": "Risk profile"}


def show(desk: Desk) -> None:
    def plan() -> Plan:
        solve = Call("solve", (), {"wtp": wtp(), **conditions()})
        if view.value == "policies":
            selected = [name for name in desk.nodes if desk.model[name].role is Role.DECISION]
            return solve, [_Policies(selected)]
        if view.value == "picture":
            return solve, [_picture]
        # A cohort's totals multiply with each cycle, so they cannot all be listed.
        simulated = {"samples": 100_000, "seed": 1} if desk.model.kind is Kind.MID else {}
        return solve.then("risk_profile", **simulated), [table]

    with box("options"):
        wtp, conditions = wtp_box(desk), Conditions(desk)
    with Analysis(desk, plan).views:
        view = view_tabs(_VIEWS)


@dataclass(frozen=True)
class _Policies:
    """A value and not a closure, so that two plans can be equal."""

    first: list[str]

    def __call__(self, solution: Solution) -> Show:
        return table(solution, policies_html(solution, self.first))


def _picture(solution: Solution) -> Show:
    return picture(solution.strategy, "strategy")


def _offer(node: Node) -> str:
    return "Best policy" if node.role is Role.DECISION else ""


PANEL = Panel("Best strategy", show, WITH_DECISIONS, for_node=_offer)
