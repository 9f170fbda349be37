"""One table of all the parameters."""

from functools import partial
from typing import Any

from nicegui import ui

from pondera.base.text import exact
from pondera.editor.analysis import show_doubts
from pondera.editor.controls import box, button, field, icon_button
from pondera.editor.desk import Desk
from pondera.editor.panels import Panel
from pondera.editor.typed import distribution_in, distribution_text, number, numbers
from pondera.model import Model

_LINE = 22  # letters that fit in a narrow box


def show(desk: Desk) -> None:
    shown: object = None

    def add() -> None:
        def edit(model: Model) -> None:
            model.set_parameter(name.value.strip(), numbers(value.value, "a value"))

        if desk.edit(edit):
            name.value = value.value = ""

    def fill() -> None:
        nonlocal shown
        if shown != (now := dict(desk.model.parameters)) and not desk.is_typing:
            with body.clear():
                for known in now:
                    _row(desk, known)
        shown = now

    ui.label(
        "Use one by its name in any cell. A distribution reads beta(alpha=2, beta=98)."
    ).classes("muted")
    with box("line"):
        name, value = field("New parameter", ""), field("Its value", "")
        button("Add", add)
    show_doubts(desk)
    body = box("stack")
    desk.watchers.append(fill)
    fill()


def _row(desk: Desk, name: str) -> None:
    def set_part(key: str, text: str) -> bool:
        def edit(model: Model) -> None:
            parts: dict[str, Any] = {"value": model.parameters[name].value, key: text}
            if key == "value":
                parts[key] = numbers(text, "a value")
            elif key == "range":
                parts[key] = [number(end, "an end") for end in text.split(";")] if text else None
            elif key == "distribution":
                parts[key] = distribution_in(text)
            model.set_parameter(name, **parts)

        return desk.type_in(edit)

    parameter = desk.model.parameters[name]
    values = parameter.value if isinstance(parameter.value, tuple) else [parameter.value]
    with box("line"):
        ui.label(name).classes("title grow")
        icon_button(
            "close", f"Remove {name}", lambda: desk.edit(lambda m: m.remove_parameter(name))
        )
    texts = {
        "value": ("Base value", "; ".join(map(exact, values))),
        "distribution": ("Distribution", distribution_text(parameter.distribution)),
        "range": ("Low; high", "; ".join(map(exact, parameter.range or ()))),
        "source": ("Source", parameter.source),
    }
    with box("parameter"):
        for key, (label, text) in texts.items():
            is_long = len(text) > _LINE * (1 if key in ("value", "range") else 2)
            field(label, text, partial(set_part, key)).props("autogrow" * is_long)


PANEL = Panel("Parameters", show, menu="Model")
