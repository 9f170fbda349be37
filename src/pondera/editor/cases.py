"""The box above the canvas that chooses the case, and how its answer is shown."""

from functools import partial

from nicegui import ui

from pondera.editor.controls import box, choice, explained, field, icon_button
from pondera.editor.desk import Desk
from pondera.editor.typed import number
from pondera.model import Model, rearranging


def show(desk: Desk) -> None:
    def add() -> None:
        name = rearranging.free_name("case", {"case", *names})
        if desk.edit(lambda model: model.set_case(name, desk.findings)):
            desk.ask(case=name)

    def set_price(text: str) -> bool:
        with explained():
            desk.ask(wtp=number(text, "a willingness to pay") if text.strip() else None)
            return True
        return False

    names = desk.query.cases(desk.model)
    if desk.model.criteria:
        field("Willingness to pay", desk.query.wtp, set_price)
    choice("Findings of", names, desk.query.case, lambda name: desk.ask(case=name))
    icon_button("add", "New case from this one", add)
    icon_button("o_backspace", "Clear this case", partial(_clear, desk, [desk.query.case]))
    with icon_button("tune", "How answers are shown", None), ui.menu():
        _settings(desk)
        ui.menu_item("Show all bars", lambda: desk.ask(contracted=frozenset()))
        ui.menu_item("Hide all bars", lambda: desk.ask(contracted=frozenset(desk.model.nodes)))
        ui.menu_item("Clear all cases", lambda: _clear(desk, names))


def _settings(desk: Desk) -> None:
    query = desk.query
    with box("stack settings"):
        compare = ui.checkbox("Cases side by side", value=query.is_comparing).props("dense")
        compare.on_value_change(lambda event: desk.ask(is_comparing=event.value))
        pause = ui.checkbox("Pause updating", value=query.is_paused).props("dense")
        pause.on_value_change(lambda event: desk.ask(is_paused=event.value))
        decimals = {digits: str(digits) for digits in range(2, 11)}
        choice("Decimals", decimals, query.digits, lambda digits: desk.ask(digits=digits))


def _clear(desk: Desk, names: list[str]) -> None:
    def edit(model: Model) -> None:
        for name in model.cases.keys() & names:
            model.remove_case(name)

    desk.edit(edit)
