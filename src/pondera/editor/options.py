"""The boxes in which an analysis gets its options. Each is made with the means to read it.

The page remembers what a box holds by its label, so panels share the options that they both have.
"""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from typing import Any

from nicegui import app, ui

from pondera.base.errors import PonderaError
from pondera.base.text import exact
from pondera.editor.controls import Field, box, choice, explained, field
from pondera.editor.desk import Desk
from pondera.editor.typed import number
from pondera.explaining.link_words import high_state
from pondera.model import Model

Read = Callable[[], Any]


def number_box(label: str, usual: float | None = None) -> Read:
    """Add a box, and return how to read it: a number, or `usual` if it is blank."""
    made = text_box(label, usual)
    return lambda: usual if (typed := number_of(made)) is None else typed


def percent_box(label: str) -> Read:
    made = text_box(label).props("suffix=%")
    return lambda: share_of(made)


def flag_box(label: str, *, usual: bool = False) -> ui.checkbox:
    made = ui.checkbox(label, value=_recalled(label, usual)).props("dense size=sm")
    _remember(label, made)
    return made


def choice_box(
    label: str, options: Sequence[str] | Mapping[str, str], usual: str | None = None
) -> ui.select:
    """Add a choice. With no `usual` option it may be left blank."""
    last = _recalled(label, usual)
    made = choice(label, options, last if last in options else usual, clearable=usual is None)
    _remember(label, made)
    return made


class Price:
    """A box for the page's one willingness to pay. It is there while there are criteria to weigh.

    Text that is refused `reverts`, or else stays for the reader of the box to refuse.
    """

    def __init__(self, desk: Desk, *, reverts: bool) -> None:
        self._desk, self._reverts, self._seen = desk, reverts, desk.query.wtp
        self.box = _fitted(field("Willingness to pay", self._seen, self._share))
        self.follow()

    def follow(self) -> None:
        self.box.set_visibility(bool(self._desk.model.criteria))
        if self._seen != (price := self._desk.query.wtp):
            self._seen = price
            self.box.set_text(price)

    def _share(self, text: str) -> bool:
        with explained() if self._reverts else suppress(PonderaError):
            self._seen = number(text, "a willingness to pay") if text.strip() else None
            self._desk.ask(wtp=self._seen)
            return True
        return not self._reverts


def wtp_box(desk: Desk) -> Read:
    price = Price(desk, reverts=False)
    desk.watchers.append(price.follow)
    return lambda: number_of(price.box) if price.box.visible else None


def largest_wtp_box(desk: Desk) -> Read:
    def follow() -> None:
        made.set_visibility(bool(desk.model.criteria))

    made = text_box("Largest willingness to pay")
    desk.watch(follow)
    return lambda: number_of(made) if made.visible else None


def name_box(
    desk: Desk, label: str, names: Callable[[Model], Sequence[str]], *, is_needed: bool = True
) -> ui.select:
    """Add a choice among some of the model's names, which keeps up with its edits."""

    def follow() -> None:
        known = list(names(desk.model))
        usual = known[0] if known and is_needed else None
        if known != made.options:
            last = _recalled(label, None)
            made.set_options(known, value=last if last in known else usual)

    made = choice(label, [], None, clearable=not is_needed)
    _remember(label, made)
    desk.watch(follow)
    return made


def case_box(desk: Desk, label: str, usual: str) -> ui.select:
    """Add a choice of case, which says what is `usual` while it is blank."""
    made = name_box(desk, label, lambda model: desk.query.cases(model), is_needed=False)
    hint(made, usual)
    return made.on_value_change(lambda: hint(made, usual))


def state_box(desk: Desk, node: ui.select, *, is_needed: bool = True) -> ui.select:
    """Add a choice among the states of the chosen node. One that is needed starts at the high."""

    def follow() -> None:
        chosen = desk.model.nodes.get(node.value)
        states = list(chosen.states) if chosen else []
        if states != made.options:
            made.set_options(states, value=high_state(chosen) if chosen and is_needed else None)

    made = choice("In the state", [], None, clearable=not is_needed)
    node.on_value_change(follow)
    desk.watch(follow)
    return made


def names_box(
    desk: Desk, label: str, names: Callable[[Model], Sequence[str]], *, clearable: bool = False
) -> ui.select:
    """Add a choice of any number of the model's names, which keeps up with its edits."""

    def follow() -> None:
        if (known := list(names(desk.model))) != made.options:
            made.set_options(known, value=[name for name in made.value or () if name in known])

    made = choice(label, [], [], multiple=True, clearable=clearable)
    desk.watch(follow)
    return made


def with_states(model: Model) -> list[str]:
    return [node.name for node in model if node.states]


def only_in(chooser: ui.select | ui.tabs, *keys: str) -> ui.element:
    """Add a place for boxes that are shown only while one of `keys` is chosen."""
    return box("unboxed").bind_visibility_from(chooser, "value", keys.__contains__)


def view_tabs(titles: Mapping[str, str]) -> ui.tabs:
    """Add a choice among the views of one result. Its value is a key of `titles`."""
    with ui.tabs().props("dense no-caps align=left").classes("views") as tabs:
        for key, title in titles.items():
            ui.tab(key, title)
    tabs.value = _recalled(name := " ".join(titles), next(iter(titles)))
    _remember(name, tabs)
    return tabs


def text_box(label: str, value: float | None = None) -> Field:
    made = _fitted(field(label, _recalled(label, value)))
    _remember(label, made)
    return made


def _fitted(made: Field) -> Field:
    return made.style(f"--letters: {len(made.label or '')}")  # to be as wide as its label


def _recalled(label: str, usual: Any) -> Any:
    return app.storage.client.get(label, usual)


def _remember(label: str, made: ui.input | ui.select | ui.checkbox | ui.tabs) -> None:
    memory = app.storage.client
    made.on_value_change(lambda event: memory.update({label: event.value}))


def hint(made: ui.input | ui.select, own: object) -> None:
    """Show in an empty box what holds unless it is filled in."""
    text = exact(own) if isinstance(own, float) else "" if own is None else str(own)
    props: dict[str, object] = {"stack-label": True}
    if isinstance(made, ui.select):  # which has no placeholder of its own
        props["display-value"] = None if made.value else text
        made.classes(**{"remove" if made.value else "add": "hinted"})
    else:
        props["placeholder"] = text
    # An update also sends the box's text, which may lag behind what is being typed.
    if not props.items() <= made.props.items():
        made.props.update(props)


def number_of(made: ui.input) -> float | None:
    return number(made.value, repr(made.label)) if made.value.strip() else None


def share_of(made: ui.input) -> float | None:
    typed = made.value.strip().removesuffix("%")
    return number(f"{typed}%", repr(made.label)) if typed else None
