"""The boxes for one node's finding, and the list of a case's findings."""

from functools import partial

from nicegui import ui

from pondera.base.errors import assignments
from pondera.base.text import exact
from pondera.editor.canvas import Canvas
from pondera.editor.controls import (
    box,
    button,
    cancel_or,
    choice,
    dialog,
    explained,
    field,
    icon_button,
)
from pondera.editor.desk import Desk
from pondera.editor.inspected import Inspected
from pondera.editor.query import may_force
from pondera.editor.typed import number
from pondera.model import PRE_RESOLUTION, Kind, Model, Role
from pondera.model.domain import Boolean, Labelled


def show_one(subject: Inspected, canvas: Canvas) -> None:
    async def observe(state: str | None) -> None:
        await canvas.observe(subject.name, state)

    async def measure(typed: str) -> None:
        with explained():
            await canvas.observe(subject.name, number(typed, "a finding") if typed else None)

    async def force(state: str | None) -> None:
        await canvas.force(subject.name, state)

    desk, node = subject.desk, subject.node
    is_asked = desk.is_querying and node.role is not Role.UTILITY
    if not is_asked and (node.role is not Role.CHANCE or desk.model.is_network):
        return
    found = desk.findings.get(node.name)
    if node.states:
        with box("line"):
            label = "Finding" if desk.is_querying else "Known before deciding"
            state = found if isinstance(found, str) else None
            choice(label, node.states, state, observe, clearable=True)
            button("Likelihood…", partial(_likelihood, subject, canvas))
    if node.states and may_force(desk.model, desk.case, node.name):
        choice("Intervention", node.states, desk.forced.get(node.name), force, clearable=True)
    if type(node.domain) not in (Labelled, Boolean):
        label = "Measured value" if desk.is_querying else "Value known before deciding"
        measured = field(label, exact(found) if isinstance(found, float) else "")
        measured.on("change", lambda event: measure(event.args.strip()))


def _likelihood(subject: Inspected, canvas: Canvas) -> None:
    async def agree() -> None:
        with explained():
            weights = {s: number(b.value, "a likelihood") for s, b in boxes.items()}
            window.close()
            await canvas.observe(subject.name, weights)

    found = subject.desk.findings.get(subject.name)
    start = found if found and not isinstance(found, str | float | int) else {}
    with dialog("How probable is what was seen, in each state?") as window:
        boxes = {state: field(state, start.get(state, 1)) for state in subject.node.states}
        cancel_or(window, agree, "Apply")


def show_case(desk: Desk, canvas: Canvas) -> None:
    def rename(typed: str) -> bool:
        def edit(model: Model) -> None:
            model.set_case(desk.case, desk.findings)
            model.rename_case(desk.case, typed.strip())

        if is_done := desk.edit(edit):
            desk.ask(case=typed.strip())
        return is_done

    ui.label("Findings").classes("title")
    field("Case", desk.case, rename)
    for name, finding in desk.findings.items():
        with box("line"):
            ui.label(assignments({name: finding})).classes("grow ellipsis")
            icon_button("close", f"Clear {name}", partial(canvas.observe, name, None))
    for name, state in desk.forced.items():
        with box("line"):
            ui.label(f"{name} set to {state}").classes("grow ellipsis")
            icon_button("close", f"Free {name}", partial(canvas.force, name, None))
    if not desk.findings:
        ui.label("Click a state in a node to enter a finding.").classes("muted")
    if not desk.is_qualitative:
        ui.label(str(desk.query.call(desk.model, desk.case))).classes("code")
    _signs(desk)


def _signs(desk: Desk) -> None:
    query, model = desk.query, desk.model
    if model.kind in (Kind.DAN, Kind.MID):
        return
    if not desk.is_qualitative:
        switch = ui.checkbox("Propagate signs", value=query.shows_signs).props("dense")
        switch.on_value_change(lambda event: desk.ask(shows_signs=event.value))
    if desk.is_qualitative or query.shows_signs:
        if others := [case for case in model.cases if case not in (desk.case, PRE_RESOLUTION)]:
            before = query.known_before if query.known_before in others else None
            ask = partial(choice, "Signs of the move from the case", others, before, clearable=True)
            ask(lambda case: desk.ask(known_before=case))
        if (call := query.propagation(model, desk.case)).arguments[0] and not desk.forced:
            ui.label(str(call)).classes("code")
