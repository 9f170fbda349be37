"""The boxes for what a node can be: its states, its intervals, or its measure."""

from functools import partial
from typing import Any

from nicegui import ui

from pondera.base.text import exact
from pondera.editor.controls import (
    box,
    button,
    choice,
    explained,
    field,
    heading,
    icon_button,
    menu,
)
from pondera.editor.inspected import Inspected, raised, without
from pondera.editor.typed import edges_in, number
from pondera.model import Model, Role, rearranging
from pondera.model.domain import Intervals, Numeric
from pondera.model.span import Span

STANDARD = (
    ("absent", "present"),
    ("no", "yes"),
    ("negative", "positive"),
    ("absent", "mild", "moderate", "severe"),
    ("low", "medium", "high"),
)


def show(subject: Inspected) -> None:
    if subject.node.states:
        _states(subject)
    else:
        _measure(subject)


def _states(subject: Inspected) -> None:
    def rename(at: int, typed: str) -> bool:
        old = subject.node.states[at]
        return desk.type_in(lambda m: m.rename_state(subject.name, old, typed.strip()))

    def change(how: Any) -> None:
        desk.edit(lambda model: model.set_states(subject.name, how(subject.node.states)))

    def add() -> None:
        change(lambda states: (*states, rearranging.free_name("state", states)))
        desk.focus(f"State {len(subject.node.states)}")

    def relabel(states: tuple[str, ...]) -> None:
        desk.edit(lambda model: rearranging.relabel(model, subject.name, states))

    def set_edges(typed: str) -> bool:
        return desk.edit(lambda model: rearranging.set_edges(model, subject.name, edges_in(typed)))

    desk, node = subject.desk, subject.node
    heading("Options" if node.role is Role.DECISION else "States")
    edges = node.domain.edges if isinstance(node.domain, Intervals) else ()
    for at, state in enumerate(node.states):
        with box("line"):
            made = field(f"State {at + 1}", state, partial(rename, at))
            if made.label == desk.wanted_box:
                made.take_cursor()
            if not edges:
                up = partial(change, partial(raised, at))
                icon_button("arrow_upward", "Move the state up", up).set_enabled(at > 0)
                icon_button("close", "Remove the state", partial(change, partial(without, at)))
    if not edges:
        with box("line"):
            button("Add a state", add).on("click", js_handler="() => pondera.holdKeys()")
            with button("Standard…", None), menu():
                for states in STANDARD:
                    ui.menu_item(", ".join(states), partial(relabel, states))
    if node.role is Role.CHANCE:
        field("Intervals, as in 0; 38; inf", "; ".join(map(exact, edges)), set_edges)


def _measure(subject: Inspected) -> None:
    def set_range(typed: str) -> bool:
        def edit(model: Model) -> None:
            model.set_states(subject.name, Numeric(Span.parse(typed) if typed.strip() else None))

        return subject.desk.type_in(edit)

    def set_precision(typed: str) -> bool:
        with explained():
            return subject.describe("precision", number(typed, "a precision") if typed else None)
        return False

    node, model = subject.node, subject.desk.model
    heading("Measure")
    if node.role is Role.UTILITY and model.criteria:
        criterion = node.criterion or next(iter(model.criteria))
        choice("Criterion", list(model.criteria), criterion, partial(subject.describe, "criterion"))
    with box("line"):
        field("Unit", node.unit, partial(subject.describe, "unit"))
        field("Precision", node.precision and exact(node.precision), set_precision)
    if node.role is Role.CHANCE:
        field("Range, as in [0, inf)", getattr(node.domain, "span", None), set_range)
