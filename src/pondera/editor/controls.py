"""The editor's few kinds of control, and how a refusal is shown."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from nicegui import context, ui

from pondera.base.errors import PonderaError


@contextmanager
def explained() -> Iterator[None]:
    """Show a user's error, and go on."""
    client = context.client  # the control that was used may be gone by the end
    try:
        yield
    except PonderaError as error:
        with client:
            ui.notify(sentence(error), type="warning", multi_line=True, position="top")


def sentence(error: object) -> str:
    text = str(error)
    return text[0].upper() + text[1:] if text.partition(" ")[0].isalpha() else text


def button(label: str, action: Callable[[], Any] | None, *, is_main: bool = False) -> ui.button:
    made = ui.button(label, on_click=action and (lambda: action()))
    return made.props(f"no-caps {'unelevated' if is_main else 'flat dense'}")


def icon_button(icon: str, label: str, action: Callable[[], Any] | None) -> ui.button:
    made = ui.button(icon=icon, color=None, on_click=action and (lambda: action()))
    made.props["aria-label"] = made.props["title"] = label
    return made.props("flat dense").classes("icon")


class Field(ui.input):
    """A text box. If `commit` refuses what was typed, the last good text comes back."""

    def __init__(self, label: str, commit: Callable[[str], bool] | None) -> None:
        def change(event: Any) -> None:
            if commit and commit(event.args):
                self._good = event.args
            else:
                self.value = self._good

        super().__init__(label)
        self._good = ""
        self.props("dense outlined spellcheck=false")
        if commit:
            self.on("change", change)

    def set_text(self, value: object) -> None:
        self.value = self._good = "" if value is None else str(value)


def field(label: str, value: object, commit: Callable[[str], bool] | None = None) -> Field:
    made = Field(label, commit)
    made.set_text(value)
    return made


def choice(
    label: str,
    options: Sequence[str] | Mapping[Any, str],
    value: Any,
    commit: Callable[[Any], Any] | None = None,
    **kind: Any,
) -> ui.select:
    known = dict(options) if isinstance(options, Mapping) else list(options)
    box = ui.select(known, label=label, value=value, **kind).props("dense outlined options-dense")
    return box.on_value_change(lambda event: commit(event.value)) if commit else box


def heading(text: str) -> None:
    ui.label(text).classes("heading")


def box(classes: str) -> ui.element:
    return ui.element().classes(classes)


@contextmanager
def dialog(title: str, classes: str = "") -> Iterator[ui.dialog]:
    """Open a dialog, which is deleted when it closes."""
    with context.client.content, ui.dialog(value=True) as made, ui.card().classes(classes):
        made.props("no-backdrop-dismiss transition-duration=0").on("hide", made.delete)
        ui.label(title).classes("title")
        yield made


def confirm(question: str, verb: str, action: Callable[[], Any]) -> None:
    def agree() -> None:
        asked.close()
        action()

    with dialog(question) as asked, box("line end"):
        button("Cancel", asked.close)
        button(verb, agree, is_main=True)
