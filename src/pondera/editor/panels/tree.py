"""The decision tree. In its outline, a branch is worked out only when it is unfolded."""

import asyncio
from dataclasses import replace
from typing import NamedTuple

from nicegui import ui

from pondera.base.text import amount
from pondera.decisions.tree import Branch, DecisionTree
from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.conditions import Conditions
from pondera.editor.controls import box, explained
from pondera.editor.desk import Desk
from pondera.editor.options import view_tabs, wtp_box
from pondera.editor.outputs import Show, picture, table_download
from pondera.editor.panels import WITH_DECISIONS, Panel
from pondera.views.trees import depth_that_fits, note_on, premises_of

_ICONS = {"decision": "o_square", "chance": "o_circle", "leaf": "o_hexagon"}
_VIEWS = {"outline": "Outline", "optimal": "Picture of the optimal paths", "whole": "Whole picture"}
_MOST_OPENED, _MOST_DRAWN = 40, 300


def show(desk: Desk) -> None:
    def plan() -> Plan:
        solve = Call("solve", (), {"wtp": wtp(), **conditions()})
        tree = solve.then("tree", fold=view.value == "optimal" or None)
        return tree, [_outline if view.value == "outline" else _picture]

    with box("options"):
        wtp, conditions = wtp_box(desk), Conditions(desk)
    with Analysis(desk, plan).views:
        view = view_tabs(_VIEWS)


def _cut(tree: DecisionTree, most: int) -> DecisionTree:
    return replace(tree, depth=depth_that_fits(tree, most))


def _picture(tree: DecisionTree) -> Show:
    return picture(_cut(tree, _MOST_DRAWN), "tree")


class _Row(NamedTuple):
    branch: Branch
    text: str
    icon: str
    below: "list[_Row]"  # empty while it is folded


def _outline(tree: DecisionTree) -> Show:
    def opened(branch: Branch, level: int) -> _Row:
        later = branch.branches if optimal.shown(branch, level) else []
        return _row(branch)._replace(below=[opened(one, level + 1) for one in later])

    def show_root() -> None:
        for line in premises_of(tree):
            ui.label(line).classes("muted")
        _show(root)
        table_download(tree)

    optimal = _cut(replace(tree, fold=True), _MOST_OPENED)
    root = opened(tree.root, 0)
    return show_root


def _row(branch: Branch) -> _Row:
    worth = "" if branch.value is None else f"worth {amount(branch.value)}"
    text = " · ".join(filter(None, [branch.label, note_on(branch), worth]))
    return _Row(branch, text, _ICONS[branch.kind], [])


def _show(row: _Row) -> None:
    is_filled = bool(row.below)

    async def unfold() -> None:
        nonlocal is_filled
        if not is_filled:
            is_filled = True
            with explained(), below:
                for one in await asyncio.to_thread(lambda: [*map(_row, branch.branches)]):
                    _show(one)

    branch = row.branch
    fold = ui.expansion(row.text, icon=row.icon, value=is_filled, on_value_change=unfold)
    fold.props("dense duration=0").classes("twig best" if branch.is_optimal else "twig")
    if branch.kind == "leaf":
        fold.props("hide-expand-icon")
    with fold, box("branch") as below:
        for one in row.below:
            _show(one)


PANEL = Panel("Decision tree", show, WITH_DECISIONS)
