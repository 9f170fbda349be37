"""The editor's few kinds of control, and how a refusal is shown."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from nicegui import context, ui

from pondera.base.errors import PonderaError

Commit = Callable[[str], bool | None]


@contextmanager
def explained() -> Iterator[None]:
    """Show a user's error, and go on."""
    client = context.client  # the control that was used may be gone by the end
    try:
        yield
    except PonderaError as error:
        with client:
            tell(sentence(error), is_warning=True)


def tell(text: str, *, is_warning: bool = False) -> None:
    """Show a notice clear of the bars, for as long as it takes to read."""
    kind: Any = "warning" if is_warning else None
    ui.notify(text, type=kind, position="bottom", timeout=4000 + 50 * len(text))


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
    """A text box. If `commit` returns False, or raises an error, the last good text comes back."""

    def __init__(self, label: str, text: str, commit: Commit | None) -> None:
        def change(event: Any) -> None:
            with explained():
                if commit is None or commit(event.args) is not False:
                    self._good = event.args
                    return
            self.value = self._good

        # Text that was set later would go in a message of its own, and undo the first keys typed.
        super().__init__(label, value=text)
        self._good = text
        self.props("dense outlined spellcheck=false")
        self.on("change", change)
        if commit:
            self.classes("commits")

    @property
    def is_half_typed(self) -> bool:
        """Whether it has been typed in since Enter was pressed or the cursor left it."""
        return bool(self.value != self._good)

    def take_cursor(self, ending: str = "") -> None:
        """Have typing replace its text, all but `ending`, as soon as it is on the page."""
        handler = f"(event) => pondera.takeKeys(event.target, {len(ending)})"
        self.props("autofocus").on("focus.once", js_handler=handler)

    def set_text(self, value: object) -> None:
        self.value = self._good = _as_text(value)


def field(label: str, value: object, commit: Commit | None = None) -> Field:
    return Field(label, _as_text(value), commit)


def _as_text(value: object) -> str:
    return "" if value is None else str(value)


def choice(
    label: str,
    options: Sequence[str] | Mapping[Any, str],
    value: Any,
    commit: Callable[[Any], Any] | None = None,
    **kind: Any,
) -> ui.select:
    known = dict(options) if isinstance(options, Mapping) else list(options)
    box = ui.select(known, label=label, value=value, **kind)
    box.props("dense outlined options-dense transition-duration=0")
    return box.on_value_change(lambda event: commit(event.value)) if commit else box


def menu() -> ui.menu:
    # A menu hands the focus back when its fading ends, which could be in the middle of typing.
    return ui.menu().props("transition-duration=0")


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


def applying(window: ui.dialog, action: Callable[[], Any], verb: str = "Apply") -> None:
    """End a dialog with its buttons. If the action is refused, it stays open and says why."""

    def apply() -> None:
        try:
            action()
        except PonderaError as error:
            show_fault(fault, error)
        else:
            window.close()

    fault = ui.label().classes("warning")
    cancel_or(window, apply, verb)


def cancel_or(window: ui.dialog, action: Callable[[], Any], verb: str) -> None:
    """End a dialog with its buttons. It is for the action to close it."""
    with box("line end"):
        button("Cancel", window.close)
        button(verb, action, is_main=True)


def show_fault(label: ui.label, error: object) -> None:
    """An error of several lines points at a place, so its letters must line up."""
    label.classes(**{"add" if "\n" in str(error) else "remove": "pointing"})
    label.set_text(sentence(error))


def confirm(question: str, answers: Mapping[str, Callable[[], Any]]) -> None:
    """Ask a question. The last of the answers is the main one, and Cancel is always offered."""

    def agree(verb: str) -> None:
        asked.close()
        answers[verb]()

    with dialog(question) as asked, box("line end"):
        button("Cancel", asked.close)
        for verb in answers:
            button(verb, partial(agree, verb), is_main=verb == [*answers][-1])
