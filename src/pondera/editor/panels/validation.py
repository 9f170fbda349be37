"""How well the model predicts cases that had no part in it."""

from functools import partial

from nicegui import ui

from pondera.editor.analysis import Analysis, Plan
from pondera.editor.controls import box
from pondera.editor.desk import Desk
from pondera.editor.learning.calls import NamedCall
from pondera.editor.learning.source import Source
from pondera.editor.options import choice_box, name_box, number_box, only_in, view_tabs
from pondera.editor.outputs import chart, table
from pondera.editor.panels import Panel
from pondera.model import Kind, Model, Role

_WAYS = {"validate": "Held-out cases", "cross_validate": "Cross-validation"}
_CAUTIONS = {
    "validate": "Cases that the model was learned from would flatter it.",
    "cross_validate": "The numbers are fitted anew for each fold, but the links and intervals "
    "are kept. If these cases chose them, the scores flatter.",
}
_VIEWS = {"scores": "Scores", "confusion": "Confusion", "roc": "ROC", "calibration": "Calibration"}
_OUTPUTS = {"scores": table} | {kind: partial(chart, kind=kind) for kind in [*_VIEWS][1:]}


def show(desk: Desk) -> None:
    def plan() -> Plan:
        options = {"target": target.value} | source.options()
        if way.value == "cross_validate":
            options |= {"folds": folds(), "prior": prior(), "seed": seed()}
        shown = _OUTPUTS[str(view.value) if target.value else "scores"]
        return NamedCall(way.value, (source.cases(),), options), [shown]

    source = Source(desk.workspace)
    with box("options"):
        way = choice_box("Score on", _WAYS, "validate")
        target = name_box(desk, "Node to predict", _targets, is_needed=False)
        with only_in(way, "cross_validate"):
            folds, seed = number_box("Folds", 10), number_box("Seed", 1)
            prior = number_box("Prior for each cell", 0.5)
    ui.label().classes("muted").bind_text_from(way, "value", _CAUTIONS.__getitem__)
    with Analysis(desk, plan).views:
        view = view_tabs(_VIEWS).bind_visibility_from(target, "value", bool)


def _targets(model: Model) -> list[str]:
    return [node.name for node in model if node.role is Role.CHANCE and node.states]


PANEL = Panel("Validate", show, frozenset(Kind) - {Kind.MID})
