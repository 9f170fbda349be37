"""The side of the page, when it shows the selected node."""

import asyncio
from functools import partial
from typing import Any

from nicegui import ui

from pondera.base.errors import PonderaError
from pondera.base.text import exact
from pondera.editor import chains, domains, findings, forms, instances, statements
from pondera.editor.canvas import Canvas
from pondera.editor.controls import box, button, field, heading, icon_button, sentence
from pondera.editor.desk import Desk
from pondera.editor.forms import potentials
from pondera.editor.inspected import Inspected, raised, without
from pondera.editor.typed import number, whole_number
from pondera.explaining.description import describe
from pondera.model import Kind, Model, Potential, Role
from pondera.model.relations.member import is_member
from pondera.model.timing import in_slice, split
from pondera.views.comments import plain_comment

_PURPOSES = ("Disease", "Risk factor", "Symptom", "Sign", "Test", "Treatment")


def show(desk: Desk, canvas: Canvas, name: str) -> None:
    subject, node = Inspected(desk, name), desk.model[name]
    ui.label(f"{node.role.capitalize()} node").classes("title")
    if desk.model.origin(name):
        instances.show_origin(desk, name)
        findings.show_one(subject, canvas)
        instances.show_interface(desk, lambda: name)
        _in_words(subject)
        return
    with box("line"):
        _name(subject)
    button(forms.title_for(node), lambda: forms.show(desk, subject.name), is_main=True)
    if is_member(node):
        _potentials(subject)
    findings.show_one(subject, canvas)
    domains.show(subject)
    _parents(subject)
    _neighbours(subject)
    statements.show_node(subject)
    if desk.model.kind not in (Kind.MID, Kind.CHAIN_GRAPH):
        instances.show_interface(desk, lambda: subject.name)
    heading("Notes")
    if desk.model.kind is Kind.DAN and node.role is Role.CHANCE:
        observed = ui.checkbox("Always observed", value=node.always_observed).props("dense")
        observed.on_value_change(lambda e: subject.describe("always_observed", e.value))
    field("Title on the canvas", node.title, partial(subject.describe, "title"))
    comment = plain_comment(node.comment)
    field("Comment", comment, partial(subject.describe, "comment")).props("autogrow")
    _standing_out(subject)
    _in_words(subject)


def _in_words(subject: Inspected) -> None:
    """Its sentences may take a whole table, so they wait to be asked for."""
    shown: Model | None = None

    async def fill() -> None:
        nonlocal shown
        desk.shows_words = fold.value
        if fold.value and shown is not desk.model:
            shown = desk.model
            try:
                told = await asyncio.to_thread(describe, desk.model, subject.name)
                words.set_text(" ".join(told.sentences()))
            except PonderaError as error:
                words.set_text(sentence(error))

    desk = subject.desk
    with ui.expansion("In words", value=desk.shows_words, on_value_change=fill) as fold:
        words = ui.label().classes("stated")
    fold.props("dense duration=0").classes("words")
    ui.timer(0.3, fill)  # typing changes the model, and does not build the side again


def _standing_out(subject: Inspected) -> None:
    def set_relevance(typed: str) -> bool:
        relevance = number(typed, "a relevance") if typed.strip() else None
        return subject.describe("relevance", relevance)

    node = subject.node
    known = sorted({one.purpose for one in subject.desk.model}.union(_PURPOSES) - {""})
    with box("line"):
        field("Purpose", node.purpose, partial(subject.describe, "purpose")).set_autocomplete(known)
        field("Relevance", node.relevance and exact(node.relevance), set_relevance)


def _potentials(subject: Inspected) -> None:
    def open_one(one: Potential) -> None:
        potentials.show(desk, subject.name, one)

    def clear(model: Model) -> None:
        model.set_relation(subject.name, None)

    desk = subject.desk
    ui.label(potentials.EXPLANATION).classes("muted")
    for one in desk.model.potentials_of(subject.name):
        if subject.name in one.nodes:
            with box("line"):
                title = potentials.title_of(one)
                button(title + " (blank)" * chains.is_blank(one), partial(open_one, one))
                ui.space()
                remove = partial(desk.edit, partial(potentials.remove, one))
                icon_button("close", f"Remove the potential of {title}", remove)
    button("Add a potential…", lambda: potentials.ask_for_new(desk, subject.name))
    if not subject.node.neighbours:
        button("Start again with a table", lambda: desk.edit(clear))


def _name(subject: Inspected) -> None:
    def rename(typed: str) -> bool:
        if is_done := subject.rename(typed):
            name.set_text(subject.name)
            time.set_text(split(subject.name)[1])
        return is_done

    def set_slice(typed: str) -> bool:
        at = whole_number(typed, "a slice") if typed.strip() else None
        return rename(in_slice(split(subject.name)[0], at))

    name = field("Name", subject.name, rename)
    if subject.desk.wanted_box == "Name":
        name.take_cursor()
    time = field("Slice", split(subject.name)[1], set_slice).classes("short")
    time.set_visibility(subject.desk.model.kind is Kind.MID)


def _parents(subject: Inspected) -> None:
    def change(how: Any, at: int) -> None:
        subject.desk.edit(lambda m: m.set_parents(subject.name, how(at, subject.node.parents)))

    if subject.node.parents:
        heading("Parents")
    for at, parent in enumerate(subject.node.parents):
        with box("line"):
            ui.label(parent).classes("grow ellipsis")
            up = partial(change, raised, at)
            icon_button("arrow_upward", "Move the parent up", up).set_enabled(at > 0)
            icon_button("link_off", "Remove the link", partial(change, without, at))


def _neighbours(subject: Inspected) -> None:
    def remove(other: str) -> None:
        subject.desk.edit(lambda model: chains.part(model, other, subject.name))

    if subject.node.neighbours:
        heading("Neighbours")
    for other in subject.desk.model.neighbours(subject.name):
        with box("line"):
            ui.label(other).classes("grow ellipsis")
            icon_button("link_off", "Remove the link", partial(remove, other))
