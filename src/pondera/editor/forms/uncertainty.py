"""The dialog that makes a cell, or a whole row of probabilities, an uncertain parameter."""

from collections.abc import Callable

from nicegui import ui

from pondera.editor.controls import box, button, choice, dialog, explained, field
from pondera.editor.forms.base import Place
from pondera.editor.sheet import Sheet
from pondera.editor.typed import distribution_in, number
from pondera.model import rearranging


def ask(place: Place, sheet: Sheet, row: int, column: int, then: Callable[[], None]) -> None:
    def agree() -> None:
        with explained():
            if is_row.value:
                sheet.doubt_row(
                    row, name.value.strip(), number(size.value, "the count"), place.define
                )
            else:
                doubt = distribution_in(law.value)
                sheet.doubt_cell(row, column, name.value.strip(), doubt, place.define)
            window.close()
            then()

    is_numeric = sheet.family.is_numeric
    where = ", ".join([*sheet.given[row], sheet.columns[column]])
    scopes = {False: "This cell"} | ({} if is_numeric else {True: "The whole row, as a Dirichlet"})
    taken = place.family.draws
    free = rearranging.free_name("p", {known.replace("_", " ") for known in taken})
    with dialog(f"Uncertainty of {where}") as window:
        is_row = choice("Uncertain", scopes, False)
        name = field("Parameter", free.replace(" ", "_"))
        with box("stack").bind_visibility_from(is_row, "value", value=False):
            law = field("Distribution", "")
            example = "gamma(mean=500, sd=50)" if is_numeric else "beta(alpha=2, beta=98)"
            ui.label(f"As in {example}. The cell's number stays its base value.").classes("muted")
        size = field("Cases behind the row", "").bind_visibility_from(is_row, "value")
        with box("line end"):
            button("Cancel", window.close)
            button("Set", agree, is_main=True)
