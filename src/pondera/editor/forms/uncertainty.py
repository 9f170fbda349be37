"""The dialog that makes a cell, or a whole row of probabilities, an uncertain parameter."""

from collections.abc import Callable

from nicegui import ui

from pondera.editor.controls import box, button, choice, dialog, explained, field
from pondera.editor.forms.base import Place
from pondera.editor.sheet import Sheet
from pondera.editor.typed import number, numbers
from pondera.model import Distribution, rearranging
from pondera.model.distributions.forms import ways_to_state

_WAYS = {f"{family} ({', '.join(names)})": (family, names) for family, names in ways_to_state()}


def ask(place: Place, sheet: Sheet, row: int, column: int, then: Callable[[], None]) -> None:
    def agree() -> None:
        with explained():
            if is_row.value:
                given = numbers(counts.value, "a count")
                sheet.doubt_row(row, name.value.strip(), given, place.define)
            else:
                sheet.doubt_cell(row, column, name.value.strip(), law(), place.define)
            window.close()
            then()

    is_numeric = sheet.family.is_numeric
    where = ", ".join([*sheet.given[row], sheet.columns[column]])
    scopes = {False: "This cell"} | ({} if is_numeric else {True: "The whole row, as a Dirichlet"})
    free = rearranging.free_name("p", {known.replace("_", " ") for known in place.family.draws})
    with dialog(f"Uncertainty of {where}", "narrow") as window:
        is_row = choice("Uncertain", scopes, False)
        name = field("Parameter", free.replace(" ", "_"))
        with box("stack").bind_visibility_from(is_row, "value", value=False):
            usual = "gamma (mean, sd)" if is_numeric else "beta (alpha, beta)"
            law = _distribution_boxes(usual, sheet.cells[row][column])
            note = "The cell's number stays its base value. A blank cell takes the mean."
            ui.label(note).classes("muted")
        with box("stack").bind_visibility_from(is_row, "value"):
            counts = field("Cases behind the row", "")
            note = f"Their total, or the count of each of {'; '.join(sheet.columns)}."
            ui.label(f"{note} Counts replace the row's numbers.").classes("muted")
        with box("line end"):
            button("Cancel", window.close)
            button("Set", agree, is_main=True)


def _distribution_boxes(first: str, mean: str) -> Callable[[], Distribution]:
    """Add a choice of family with a box for each argument, and return how to read them."""
    boxes: dict[str, ui.input] = {}

    def fill(chosen: str) -> None:
        boxes.clear()
        with line.clear():
            boxes.update({n: field(n, mean if n == "mean" else "") for n in _WAYS[chosen][1]})

    def read() -> Distribution:
        arguments = {name: number(made.value, repr(name)) for name, made in boxes.items()}
        return Distribution(_WAYS[way.value][0], arguments)

    way = choice("Distribution", list(_WAYS), first, fill)
    line = box("line")
    fill(first)
    return read
