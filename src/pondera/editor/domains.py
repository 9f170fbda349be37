"""The boxes for what a node can be: its type, and its states, its bins or its measure."""

from collections.abc import Callable
from functools import partial
from typing import Any

from nicegui import ui

from pondera.base.text import exact
from pondera.editor import bins
from pondera.editor.controls import (
    box,
    button,
    choice,
    field,
    heading,
    icon_button,
    menu,
)
from pondera.editor.inspected import Inspected, raised, without
from pondera.editor.typed import edges_in, number
from pondera.model import Kind, Model, Role, rearranging, retyping
from pondera.model.domain import Boolean, Domain, Intervals, Labelled, Numbered, Numeric
from pondera.model.span import Span

_MOST_LISTED = 12  # of states that numbers give
_WITH_STATES_ONLY = (Kind.DAN, Kind.CHAIN_GRAPH)

STANDARD = (
    ("absent", "present"),
    ("no", "yes"),
    ("false", "true"),
    ("negative", "positive"),
    ("absent", "mild", "moderate", "severe"),
    ("low", "medium", "high"),
)


def show(subject: Inspected) -> None:
    if subject.node.role is not Role.UTILITY:
        _type(subject)
    if subject.node.states:
        _states(subject)
        _high_end(subject)
    else:
        _measure(subject)


def _type(subject: Inspected) -> None:
    def retype(title: str) -> None:
        desk.choose(lambda model: retyping.retype(model, subject.name, types[title]))

    def set_numbers(make: Callable[[list[float]], Domain], typed: str) -> bool:
        def edit(model: Model) -> None:
            names = retyping.own_names(subject.node.domain)
            retyping.set_domain(model, subject.name, retyping.named(make(edges_in(typed)), names))

        return desk.edit(edit)

    desk, domain = subject.desk, subject.node.domain
    may_be_continuous = (
        subject.node.role is Role.CHANCE and desk.model.kind not in _WITH_STATES_ONLY
    )
    types = {
        t: kind for kind, t in retyping.TYPES.items() if may_be_continuous or kind is not Numeric
    }
    choice("Type", list(types), retyping.TYPES[type(domain)], retype)
    if isinstance(domain, Intervals):
        with box("line"):
            set_edges = partial(set_numbers, partial(retyping.with_edges, domain))
            field("Edges, as in 0; 38; inf", "; ".join(map(exact, domain.edges)), set_edges)
            button("Bins…", partial(bins.show, subject))
    elif isinstance(domain, Numbered) and not isinstance(domain, Boolean):
        values = "; ".join(map(exact, domain.values))
        field("Values, as in 0; 1; 2.5", values, partial(set_numbers, Numbered))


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

    desk, node = subject.desk, subject.node
    heading("Options" if node.role is Role.DECISION else "States")
    is_free = type(node.domain) is Labelled
    listed = node.states if is_free else node.states[:_MOST_LISTED]
    for at, state in enumerate(listed):
        with box("line"):
            made = field(f"State {at + 1}", state, partial(rename, at))
            if made.label == desk.wanted_box:
                made.take_cursor()
            if is_free:
                up = partial(change, partial(raised, at))
                icon_button("arrow_upward", "Move the state up", up).set_enabled(at > 0)
                icon_button("close", "Remove the state", partial(change, partial(without, at)))
            elif (meaning := _meaning(node.domain, at)) != state:
                ui.label(meaning).classes("muted")
    if len(listed) < len(node.states):
        ui.label(f"and {len(node.states) - len(listed):,} more").classes("muted")
    if is_free:
        with box("line"):
            button("Add a state", add).on("click", js_handler="() => pondera.holdKeys()")
            with button("Standard…", None), menu():
                for states in STANDARD:
                    ui.menu_item(", ".join(states), partial(relabel, states))


def _high_end(subject: Inspected) -> None:
    def turn(end: Any) -> None:
        subject.desk.edit(lambda model: model.describe(subject.name, high=end))

    choice(
        "High end", {"last": "The last state", "first": "The first state"}, subject.node.high, turn
    )


def _meaning(domain: Domain, at: int) -> str:
    if isinstance(domain, Boolean):
        return Boolean().states[at]
    if isinstance(domain, Numbered):
        return exact(domain.values[at])
    return domain.written(at) if isinstance(domain, Intervals) else ""


def _measure(subject: Inspected) -> None:
    def set_range(typed: str) -> bool:
        def edit(model: Model) -> None:
            model.set_states(subject.name, Numeric(Span.parse(typed) if typed.strip() else None))

        return subject.desk.type_in(edit)

    def set_precision(typed: str) -> bool:
        return subject.describe("precision", number(typed, "a precision") if typed else None)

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
