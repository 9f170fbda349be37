"""Probabilistic sensitivity analysis."""

from pondera.editor.analysis import (
    Analysis,
    Output,
    chart,
    number_box,
    show_doubts,
    table,
    timing_boxes,
    wtp_box,
)
from pondera.editor.calls import Call
from pondera.editor.controls import box, choice
from pondera.editor.desk import Desk
from pondera.editor.panels import WITH_DECISIONS, Panel

_VIEWS = {"": "Plane", "acceptability": "Acceptability", "evpi": "EVPI", "evppi": "EVPPI"}


def show(desk: Desk) -> None:
    def plan() -> tuple[Call, list[Output]]:
        psa = Call("psa", (), {"n": draws(), "seed": seed(), **timing()})
        return psa.then(view.value, wtp=wtp()) if view.value else psa, [chart, table]

    with box("line wrap"):
        view = choice("Show", _VIEWS, "")
        draws, seed = number_box("Draws", 10_000), number_box("Seed", 1)
        wtp, timing = wtp_box(desk.model), timing_boxes(desk.model)
    show_doubts(desk)
    Analysis(desk, plan)


PANEL = Panel("Probabilistic sensitivity", show, WITH_DECISIONS)
