"""The box above the canvas that chooses the case, and how its answer is shown."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from nicegui import ui

from pondera.base.errors import PonderaError
from pondera.base.text import exact
from pondera.editor import files, methods
from pondera.editor.controls import box, choice, explained, field, icon_button, menu
from pondera.editor.desk import Desk
from pondera.editor.options import Price
from pondera.editor.query import FIRST_CASE
from pondera.editor.typed import number
from pondera.formats.cases import CASE_FORMATS, add_cases, encoded_cases
from pondera.model import Model, rearranging
from pondera.model.findings import PRE_RESOLUTION
from pondera.views.style import MOST_CASES


def picker(desk: Desk) -> str:
    def load(data: bytes, path: Path) -> None:
        added: list[str] = []
        desk.document.edit(lambda model: added.extend(add_cases(model, data, path)))
        if not added:
            raise PonderaError(f"{path} holds no findings. Choose another file.")
        desk.ask(case=added[0])

    return files.picker(load)


def show(desk: Desk, pick_file: str) -> Callable[[], None]:
    """Add the controls, and return what keeps them up with changes that are made elsewhere."""

    def add() -> None:
        name = rearranging.free_name("case", {"case", *names})
        if desk.edit(partial(_copy_case, desk.case, name)):
            desk.ask(case=name, is_comparing=len(names) < MOST_CASES)

    def follow() -> None:
        price.follow()
        follow_method()

    names = desk.query.cases(desk.model)
    price, follow_method = Price(desk, reverts=True), methods.show(desk)
    choice("Findings of", names, desk.query.case, lambda name: desk.ask(case=name))
    icon_button("add", "New case from this one", add)
    icon_button("o_backspace", "Clear this case", partial(_clear, desk, [desk.query.case]))
    with icon_button("tune", "Cases and how they are shown", None), menu() as shown:
        settings = box("stack settings")
        ui.menu_item("Show all bars", partial(_expand_all, desk, True))
        ui.menu_item("Hide all bars", partial(_expand_all, desk, False))
        ui.separator()
        ui.menu_item("Download the cases", partial(_download, desk, ".toml"))
        for ending in (ending for ending in CASE_FORMATS if ending != ".toml"):
            ui.menu_item(f"Export findings as {ending}", partial(_download, desk, ending))
        ui.menu_item("Load cases from a file…").on("click", js_handler=pick_file)
        ui.menu_item("Clear all cases", lambda: _clear(desk, names))
    shown.on("before-show", lambda: _settings(desk, settings))  # the purposes may have changed
    return follow


def _copy_case(source: str, name: str, model: Model) -> None:
    findings = model.cases.get(source, {})
    if source != PRE_RESOLUTION:  # stored even if it is empty, so that the prior can be compared
        model.set_case(source, findings)
    model.set_case(name, {} if source == PRE_RESOLUTION else findings)
    model.set_interventions(name, model.interventions.get(source, {}))


def _download(desk: Desk, ending: str) -> None:
    with explained():
        data = encoded_cases(desk.model, ending)
        ui.download.content(data, f"{desk.document.stem}.cases{ending}")


def _settings(desk: Desk, place: ui.element) -> None:
    query = desk.query
    with place.clear():
        compare = ui.checkbox("Cases side by side", value=query.is_comparing).props("dense")
        compare.on_value_change(lambda event: desk.ask(is_comparing=event.value))
        pause = ui.checkbox("Pause updating", value=query.is_paused).props("dense")
        pause.on_value_change(lambda event: desk.ask(is_paused=event.value))
        decimals = {digits: str(digits) for digits in range(2, 11)}
        choice("Decimals", decimals, query.digits, lambda digits: desk.ask(digits=digits))
        _expansion(desk)


def _expansion(desk: Desk) -> None:
    def set_threshold(typed: str) -> None:
        desk.ask(threshold=number(typed, "a threshold"), toggled=frozenset())

    def set_purposes(chosen: list[str]) -> None:
        desk.ask(purposes=frozenset(chosen) or None, toggled=frozenset())

    field("Expansion threshold", exact(desk.query.threshold), set_threshold)
    chosen = sorted(desk.query.purposes or ())
    purposes = sorted({node.purpose for node in desk.model}.union(chosen))
    if any(purposes):
        titles = {purpose: purpose or "(none)" for purpose in purposes}
        choice("Expand only these purposes", titles, chosen, set_purposes, multiple=True)


def _expand_all(desk: Desk, is_wanted: bool) -> None:
    plain = desk.query._replace(toggled=frozenset())
    desk.ask(toggled=frozenset(n.name for n in desk.model if plain.expands(n) != is_wanted))


def _clear(desk: Desk, names: list[str]) -> None:
    def edit(model: Model) -> None:
        for name in model.cases.keys() & names:
            model.remove_case(name)

    if desk.edit(edit):
        left = [name for name in desk.model.cases if name != PRE_RESOLUTION]
        desk.ask(case=left[-1] if left else FIRST_CASE)
