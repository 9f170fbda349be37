"""Why a network answers as it does in a case, and what to observe next."""

from typing import Any

from nicegui import ui

from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.controls import box
from pondera.editor.desk import Desk
from pondera.editor.options import (
    choice_box,
    name_box,
    names_box,
    number_box,
    only_in,
    state_box,
    with_states,
)
from pondera.editor.outputs import Show, chart, picture, table
from pondera.editor.panels import Panel
from pondera.model import Finding, Kind, Model
from pondera.model.findings import as_plain
from pondera.views.notebook import MOST_NODES_DRAWN

_QUESTIONS = {
    "explain": "Why a hypothesis",
    "changes": "What moved",
    "conflict": "Do the findings conflict",
    "mpe": "Most probable explanations",
    "rank_observations": "What to observe next",
}


def _network(result: Any) -> Show:
    if len(result.model) > MOST_NODES_DRAWN:
        return lambda: ui.label("The network is too large to draw here.").classes("muted")
    return picture(result, "explanation")


_OUTPUTS = {"explain": [table, chart, _network], "changes": [table, _network]}


class _Options:
    """The boxes of all questions. Each is shown only with those that read it."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._question = choice_box("Question", _QUESTIONS, "explain")
        self._case = name_box(desk, "Use another case", _cases, is_needed=False)
        with only_in(self._question, "explain", "rank_observations"):
            self._node = name_box(desk, "About the node", with_states)
        with only_in(self._question, "explain"):
            self._state = state_box(desk, self._node, is_needed=False)
        with only_in(self._question, "changes"):
            self._against = name_box(desk, "Against the case", _cases, is_needed=False)
        with only_in(self._question, "mpe"):
            self._count = number_box("How many", 5)
            self._targets = names_box(desk, "Only of the nodes", with_states, clearable=True)

    def plan(self) -> Plan:
        question, node, state = self._question.value, self._node.value, self._state.value
        case = self._case.value or self._desk.query.case
        about = {"explain": [node if state is None else (node, state)], "rank_observations": [node]}
        options = self._more(question) | {"do": self._forced(case) or None}
        call = Call(question, (self._findings(case), *about.get(question, [])), options)
        return call, _OUTPUTS.get(question, [table, chart])

    def _more(self, question: str) -> dict[str, Any]:
        if question == "mpe":
            count = self._count()
            whole = int(count) if float(count).is_integer() else count
            return {"targets": list(self._targets.value or ()) or None, "k": whole}
        if question != "changes" or not (case := self._against.value):
            return {}
        return {"against": self._findings(case), "against_do": self._forced(case) or None}

    def _findings(self, case: str) -> dict[str, Finding]:
        return as_plain(self._desk.model.cases.get(case, {}))

    def _forced(self, case: str) -> dict[str, str]:
        return self._desk.query.do(self._desk.model, case)


def show(desk: Desk) -> None:
    with box("options"):
        options = _Options(desk)
    Analysis(desk, options.plan)


def _cases(model: Model) -> list[str]:
    return list(model.cases)


PANEL = Panel("Explain an answer", show, {Kind.BAYESIAN_NETWORK, Kind.CHAIN_GRAPH}, intervenes=True)
