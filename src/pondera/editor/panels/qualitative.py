"""What follows from signs and constraints: one set of draws, and the questions put to it."""

from functools import partial
from typing import Any

from pondera.base.errors import PonderaError
from pondera.editor import faults
from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.controls import box
from pondera.editor.desk import Desk
from pondera.editor.options import (
    case_box,
    name_box,
    number_box,
    only_in,
    state_box,
    view_tabs,
    wtp_box,
)
from pondera.editor.outputs import chart, table
from pondera.editor.panels import Panel
from pondera.editor.query import all_findings
from pondera.model import PRE_RESOLUTION, Kind, Model, Role
from pondera.model.findings import as_plain

_VIEWS = {
    "distribution": "Histogram",
    "versus": "Two cases",
    "distributions": "All nodes",
    "best": "Best option",
    "mixing": "Mixing",
}
_DIFFERENCE = partial(chart, kind="difference")


class _Questions:
    """The boxes of all views. Each is shown only with those that read it."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        decides = any(node.role is Role.DECISION for node in desk.model)
        self._view = view_tabs({k: title for k, title in _VIEWS.items() if decides or k != "best"})
        with box("options"):
            with only_in(self._view, "distribution", "versus"):
                self._node = name_box(desk, "Probability of the node", _chance_nodes)
                self._state = state_box(desk, self._node)
            with only_in(self._view, "distribution", "versus", "distributions"):
                self._case = case_box(desk, "In the case", "The current one")
            with only_in(self._view, "versus"):
                self._other = case_box(desk, "Compared with", "No findings")
            with only_in(self._view, "best"):
                self._known = case_box(desk, "Known before deciding", PRE_RESOLUTION)
                self._wtp = wtp_box(desk)

    def plan(self, worlds: Call) -> Plan:
        view, given = self._view.value, self._given(self._case.value or self._desk.query.case)
        if view == "mixing":
            return worlds, [table]
        if view == "best":
            known = self._given(self._known.value)["evidence"]
            return worlds.then(view, evidence=known, wtp=self._wtp()), [chart, table]
        if view == "distributions":
            return worlds.then(view, **given), [chart, table]
        if self._node.value is None:
            raise PonderaError("the model has no chance node to ask about. Add one.")
        about = self._node.value, self._state.value
        call = worlds.then("distribution", *about, **given)
        if view == "versus":
            other = worlds.then("distribution", *about, **self._given(self._other.value))
            return call.then(view, other), [table, chart, _DIFFERENCE]
        return call, [chart, table]

    def _given(self, case: str | None) -> dict[str, Any]:
        model = self._desk.model
        found = as_plain(all_findings(model, case or ""))
        return {"evidence": found or None, "do": self._desk.query.do(model, case or "") or None}


def show(desk: Desk) -> None:
    def plan() -> Plan:
        return questions.plan(Call("qualitative", (), {"n": draws(), "seed": seed()}))

    with box("options"):
        draws, seed = number_box("Draws", 10_000), number_box("Seed", 1)
    with Analysis(desk, plan).views:
        questions = _Questions(desk)


def _chance_nodes(model: Model) -> list[str]:
    """Those with unknowns come first, since one with a known prior has nothing to show."""
    names = [node.name for node in model if node.states and node.role is Role.CHANCE]
    return sorted(names, key=lambda name: name not in model.derived(faults.unknown))


PANEL = Panel("Qualitative answers", show, frozenset(Kind) - {Kind.DAN, Kind.MID}, intervenes=True)
