"""The best strategy: its policies, its picture and its risk."""

from collections.abc import Callable

from pondera.decisions.solution import Solution
from pondera.editor.analysis import (
    Analysis,
    Output,
    picture,
    table,
    timing_boxes,
    wtp_box,
)
from pondera.editor.calls import Call
from pondera.editor.controls import box, choice
from pondera.editor.desk import Desk
from pondera.editor.panels import WITH_DECISIONS, Panel

_VIEWS = {"policies": "Policies", "tree": "The strategy as a picture", "risk": "Risk profile"}


def show(desk: Desk) -> None:
    def plan() -> tuple[Call, list[Output]]:
        solve = Call("solve", (), {"wtp": wtp(), **timing()})
        if view.value == "tree":
            return solve, [_strategy]
        return solve.then("risk_profile") if view.value == "risk" else solve, [table]

    with box("line wrap"):
        view = choice("Show", _VIEWS, "policies")
        wtp, timing = wtp_box(desk.model), timing_boxes(desk.model)
    Analysis(desk, plan)


def _strategy(solution: Solution) -> Callable[[], object]:
    return picture(solution.strategy)


PANEL = Panel("Best strategy", show, WITH_DECISIONS)
