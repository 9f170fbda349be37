"""The side of the page, when it shows the selected node."""

from functools import partial
from typing import Any

from nicegui import ui

from pondera.base.text import exact
from pondera.editor import forms
from pondera.editor.canvas import Canvas
from pondera.editor.controls import (
    box,
    button,
    choice,
    dialog,
    explained,
    field,
    heading,
    icon_button,
)
from pondera.editor.desk import Desk
from pondera.editor.typed import number
from pondera.model import Kind, Model, Node, Role, rearranging
from pondera.model.domain import Intervals, Numeric
from pondera.model.span import Span

DOMAINS = (
    ("absent", "present"),
    ("no", "yes"),
    ("negative", "positive"),
    ("absent", "mild", "moderate", "severe"),
    ("low", "medium", "high"),
)


class NodeInspector:
    """It follows its own node through a rename, whatever is selected by then."""

    def __init__(self, desk: Desk, canvas: Canvas, name: str) -> None:
        self._desk, self._canvas, self._name = desk, canvas, name
        node = self._node
        ui.label(f"{node.role.capitalize()} node").classes("title")
        field("Name", name, self._rename)
        label = "Policy…" if node.role is Role.DECISION else "Numbers…"
        button(label, lambda: forms.show(desk, self._name), is_main=True)
        if desk.is_querying and node.states:
            self._finding()
        self._states() if node.states else self._measure()
        self._parents()
        heading("Notes")
        if desk.model.kind is Kind.DAN and node.role is Role.CHANCE:
            observed = ui.checkbox("Always observed", value=node.always_observed).props("dense")
            observed.on_value_change(lambda e: self._describe("always_observed", e.value))
        field("Comment", node.comment, partial(self._describe, "comment")).props("autogrow")

    @property
    def _node(self) -> Node:
        return self._desk.model[self._name]

    def _rename(self, typed: str) -> bool:
        desk, old, new = self._desk, self._name, typed.strip()
        is_selected = desk.nodes == [old]
        if is_selected:
            desk.nodes = [old, new]  # of which the one that exists afterwards stays
        if is_done := desk.type_in(lambda model: model.rename_node(old, new)):
            self._name = new
        if is_selected:
            desk.nodes = [self._name]
        return is_done

    def _describe(self, key: str, value: Any) -> bool:
        return self._desk.type_in(lambda model: model.describe(self._name, **{key: value}))

    def _finding(self) -> None:
        async def observe(state: str | None) -> None:
            await self._canvas.observe(self._name, state)

        found = self._desk.findings.get(self._name)
        state = found if isinstance(found, str) else None
        with box("line"):
            choice("Finding", self._node.states, state, observe, clearable=True)
            button("Likelihood…", self._likelihood)

    def _likelihood(self) -> None:
        async def agree() -> None:
            with explained():
                weights = {s: number(b.value, "a likelihood") for s, b in boxes.items()}
                window.close()
                await self._canvas.observe(self._name, weights)

        found = self._desk.findings.get(self._name)
        start = found if found and not isinstance(found, str | float | int) else {}
        with dialog("How probable is what was seen, in each state?") as window:
            boxes = {state: field(state, start.get(state, 1)) for state in self._node.states}
            with box("line end"):
                button("Cancel", window.close)
                button("Apply", agree, is_main=True)

    def _states(self) -> None:
        def rename(at: int, typed: str) -> bool:
            old = self._node.states[at]
            return self._desk.type_in(lambda m: m.rename_state(self._name, old, typed.strip()))

        def change(how: Any) -> None:
            self._desk.edit(lambda model: model.set_states(self._name, how(self._node.states)))

        heading("Options" if self._node.role is Role.DECISION else "States")
        is_fixed = isinstance(self._node.domain, Intervals)
        for at, state in enumerate(self._node.states):
            with box("line"):
                field(f"State {at + 1}", state, partial(rename, at))
                if not is_fixed:
                    up = partial(change, partial(_raised, at))
                    icon_button("arrow_upward", "Move the state up", up).set_enabled(at > 0)
                    icon_button("close", "Remove the state", partial(change, partial(_without, at)))
        if not is_fixed:
            with box("line"):
                button(
                    "Add a state",
                    partial(change, lambda s: (*s, rearranging.free_name("state", s))),
                )
                with button("Standard…", None), ui.menu():
                    for states in DOMAINS:
                        ui.menu_item(", ".join(states), partial(self._relabel, states))

    def _relabel(self, states: tuple[str, ...]) -> None:
        self._desk.edit(lambda model: rearranging.relabel(model, self._name, states))

    def _measure(self) -> None:
        def set_range(typed: str) -> bool:
            def edit(model: Model) -> None:
                model.set_states(self._name, Numeric(Span.parse(typed) if typed.strip() else None))

            return self._desk.type_in(edit)

        def set_precision(typed: str) -> bool:
            with explained():
                return self._describe("precision", number(typed, "a precision") if typed else None)
            return False

        node, model = self._node, self._desk.model
        heading("Measure")
        if node.role is Role.UTILITY and model.criteria:
            criterion = node.criterion or next(iter(model.criteria))
            choice(
                "Criterion", list(model.criteria), criterion, partial(self._describe, "criterion")
            )
        with box("line"):
            field("Unit", node.unit, partial(self._describe, "unit"))
            field("Precision", node.precision and exact(node.precision), set_precision)
        if node.role is Role.CHANCE:
            field("Range, as in [0, inf)", getattr(node.domain, "span", None), set_range)

    def _parents(self) -> None:
        def change(how: Any, at: int) -> None:
            self._desk.edit(lambda m: m.set_parents(self._name, how(at, self._node.parents)))

        if self._node.parents:
            heading("Parents")
        for at, parent in enumerate(self._node.parents):
            with box("line"):
                ui.label(parent).classes("grow ellipsis")
                up = partial(change, _raised, at)
                icon_button("arrow_upward", "Move the parent up", up).set_enabled(at > 0)
                icon_button("link_off", "Remove the link", partial(change, _without, at))


def _raised(at: int, names: tuple[str, ...]) -> tuple[str, ...]:
    return (*names[: at - 1], names[at], names[at - 1], *names[at + 1 :])


def _without(at: int, names: tuple[str, ...]) -> tuple[str, ...]:
    return names[:at] + names[at + 1 :]
