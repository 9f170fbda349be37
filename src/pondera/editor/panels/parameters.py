"""One table of all the parameters."""

from functools import partial
from typing import Any

from nicegui import ui

from pondera.editor.controls import box, button, field, icon_button
from pondera.editor.desk import Desk
from pondera.editor.panels import Panel
from pondera.editor.typed import distribution_in, distribution_text, number, numbers, written
from pondera.model import Model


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

    ui.label("Type a parameter's name in any cell or expression to use it.").classes("muted")
    with box("line"):
        name, value = field("New parameter", ""), field("Its value", "")
        button("Add", add)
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
    with box("line parameter"):
        ui.label(name)
        field("Value", "; ".join(map(written, values)), partial(set_part, "value"))
        law = field(
            "Distribution",
            distribution_text(parameter.distribution),
            partial(set_part, "distribution"),
        )
        law.props('placeholder="beta(alpha=2, beta=98)"').style("flex: 2")
        field(
            "Low; high", "; ".join(map(written, parameter.range or ())), partial(set_part, "range")
        )
        field("Source", parameter.source, partial(set_part, "source"))
        icon_button(
            "close", f"Remove {name}", lambda: desk.edit(lambda m: m.remove_parameter(name))
        )


PANEL = Panel("Parameters", show, menu="Model")
