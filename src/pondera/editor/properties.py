"""The side of the page, when it shows the model itself or a link."""

from functools import partial
from typing import Any

from nicegui import ui

from pondera.base.text import exact
from pondera.editor import chains, commands, statements
from pondera.editor.controls import box, button, choice, field, heading, icon_button
from pondera.editor.desk import Desk
from pondera.editor.forms import potentials
from pondera.editor.start import KINDS
from pondera.editor.typed import number
from pondera.model import Criterion, Kind, Model, rearranging
from pondera.model.relations.member import is_member
from pondera.views.comments import plain_comment

COUNTINGS = {
    "end": "End of each cycle",
    "start": "Start of each cycle",
    "half": "Half-cycle correction",
    "simpson": "Simpson's rule",
}


def show_model(desk: Desk) -> None:
    def set_kind(kind: str) -> None:
        desk.choose(lambda model: model.set_kind(kind))

    def set_text(key: str, text: str) -> bool:
        return desk.type_in(lambda model: setattr(model, key, text))

    def add_criterion(model: Model) -> None:
        # The first takes in the utilities that are there, of which more has been better.
        is_cost = {criterion.side for criterion in model.criteria.values()} == {"effect"}
        name = rearranging.free_name("cost" if is_cost else "effect", model.criteria)
        model.set_criterion(Criterion(name, "cost" if is_cost else "effect"))

    model = desk.model
    ui.label("Model").classes("title")
    field("Name", model.name, partial(set_text, "name"))
    choice("Kind", {str(k): title for k, (title, _) in KINDS.items()}, str(model.kind), set_kind)
    field("Comment", plain_comment(model.comment), partial(set_text, "comment")).props("autogrow")
    if model.kind is Kind.MID:
        _timing(desk)
    if not model.is_network:
        for criterion in model.criteria.values():
            _criterion(desk, criterion)
        button("Add a criterion", lambda: desk.edit(add_criterion))


def _timing(desk: Desk) -> None:
    def set_part(key: str, text: str) -> bool:
        def edit(model: Model) -> None:
            value: Any = number(text, "the horizon") if key == "horizon" else text
            model.set_timing(**{key: value})

        return desk.type_in(edit)

    timing = desk.model.timing
    heading("Time")
    with box("line"):
        field("Horizon, in cycles", timing.horizon, partial(set_part, "horizon"))
        field("Cycle length", timing.cycle, partial(set_part, "cycle"))
    counting = timing.counting if isinstance(timing.counting, str) else None
    label = "Counting" if counting else "Counting: a weight for each slice"
    choice(label, COUNTINGS, counting, partial(set_part, "counting"))


def _criterion(desk: Desk, criterion: Criterion) -> None:
    name = criterion.name

    def set_part(key: str, text: str) -> bool:
        def edit(model: Model) -> None:
            value: Any = text
            if key == "discount":
                value = number(f"{text.strip().removesuffix('%')}%", "a discount")
            elif key == "weight":
                value = number(text, "a weight") if text.strip() else None
            model.set_criterion(name, **{key: value})

        return desk.type_in(edit)

    def rename(text: str) -> bool:
        nonlocal name
        if is_done := desk.type_in(lambda model: model.rename_criterion(name, text.strip())):
            name = text.strip()
        return is_done

    def remove() -> None:
        desk.edit(lambda model: model.remove_criterion(name))

    heading("Criterion")
    with box("line"):
        field("Criterion", name, rename)
        icon_button("close", "Remove the criterion", remove)
    with box("line"):
        choice("Side", ["cost", "effect"], criterion.side, partial(set_part, "side"))
        field("Unit", criterion.unit, partial(set_part, "unit"))
    with box("line"):
        weight = None if criterion.weight is None else exact(criterion.weight)
        field("Weight", weight, partial(set_part, "weight"))
        if desk.model.kind is Kind.MID:
            label, percent = f"Discount, % a {criterion.discount_per}", 100 * criterion.discount
            field(label, f"{percent:.12g}", partial(set_part, "discount"))


def show_link(desk: Desk, source: str, target: str) -> None:
    ui.label("Link").classes("title")
    ui.label(f"{source} {'—' if desk.is_undirected else '→'} {target}").classes("muted")
    statements.show_link(desk, source, target)
    for label, action in commands.for_link(desk).items():
        button(label, action)
    if not desk.binding and is_member(desk.model[target]):
        _weights(desk, source, target)
    is_dan = desk.model.kind is Kind.DAN and not desk.binding
    if is_dan and desk.model[source].states and desk.model[target].states:
        _conditions(desk, source, target)


def _weights(desk: Desk, source: str, target: str) -> None:
    heading("Potentials")
    for one in (held := chains.holding(desk.model, source, target)):
        button(potentials.title_of(one), partial(potentials.show, desk, target, one))
    if not held:
        ui.label("None holds both ends, so the link has no effect yet.").classes("muted")
        button("Add a potential", lambda: desk.edit(lambda m: chains.weigh_link(m, source, target)))


def _conditions(desk: Desk, source: str, target: str) -> None:
    def change(edit: Any) -> None:
        if not desk.type_in(edit):
            desk.changed()

    def allow(state: str, left: list[str]) -> None:
        allows = dict(desk.model[target].link_from(source).allows) | {state: frozenset(left)}
        change(lambda model: model.restrict(source, target, allows))

    def reveal(states: list[str]) -> None:
        change(lambda model: model.reveal(source, target, states))

    causes, effects = desk.model[source].states, desk.model[target].states
    link = desk.model[target].link_from(source)
    heading(f"{target} becomes known when {source} is")
    choice(
        "Revealing states", causes, [s for s in causes if s in link.reveals], reveal, multiple=True
    )
    heading(f"What {target} can be. With none left, it does not exist.")
    for state in causes:
        left = [s for s in effects if s in dict(link.allows).get(state, effects)]
        choice(f"If {source} is {state}", effects, left, partial(allow, state), multiple=True)
