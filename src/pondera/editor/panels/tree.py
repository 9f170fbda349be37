"""The decision tree. A branch is worked out only when it is unfolded."""

import asyncio
from collections.abc import Callable

from nicegui import ui

from pondera.base.text import amount
from pondera.decisions.tree import Branch, DecisionTree
from pondera.editor.analysis import Analysis, Output, timing_boxes, wtp_box
from pondera.editor.calls import Call
from pondera.editor.controls import box, explained
from pondera.editor.desk import Desk
from pondera.editor.panels import WITH_DECISIONS, Panel
from pondera.views.trees import note_on, premises_of

_ICONS = {"decision": "o_square", "chance": "o_circle", "leaf": "o_hexagon"}

_Row = tuple[Branch, str, str]  # with its text and its icon


def show(desk: Desk) -> None:
    def plan() -> tuple[Call, list[Output]]:
        return Call("solve", (), {"wtp": wtp(), **timing()}).then("tree"), [_outline]

    with box("line wrap"):
        wtp, timing = wtp_box(desk.model), timing_boxes(desk.model)
    Analysis(desk, plan)


def _outline(tree: DecisionTree) -> Callable[[], None]:
    def show_root() -> None:
        for line in premises_of(tree):
            ui.label(line).classes("muted")
        _show(root)

    root = _row(tree.root)
    return show_root


def _row(branch: Branch) -> _Row:
    worth = "" if branch.value is None else f"worth {amount(branch.value)}"
    text = " · ".join(filter(None, [branch.label, note_on(branch), worth]))
    return branch, text, _ICONS[branch.kind]


def _show(row: _Row) -> None:
    is_filled = False

    async def unfold() -> None:
        nonlocal is_filled
        if not is_filled:
            is_filled = True
            with explained(), below:
                for one in await asyncio.to_thread(lambda: [*map(_row, branch.branches)]):
                    _show(one)

    branch, text, icon = row
    fold = ui.expansion(text, icon=icon, on_value_change=unfold).props("dense duration=0")
    fold.classes("twig best" if branch.is_optimal else "twig")
    if branch.kind == "leaf":
        fold.props("hide-expand-icon")
    with fold:
        below = box("branch")


PANEL = Panel("Decision tree", show, WITH_DECISIONS)
