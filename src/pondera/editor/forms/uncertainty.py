"""The dialog that makes a cell, or a whole row of probabilities, an uncertain parameter."""

from collections.abc import Callable, Container, Sequence
from dataclasses import replace
from typing import Any

from nicegui import ui

from pondera.base.errors import PonderaError, assignments
from pondera.base.text import exact
from pondera.editor.controls import box, cancel_or, choice, dialog, explained, field
from pondera.editor.forms.base import Place
from pondera.editor.sheet import Sheet
from pondera.editor.typed import count, number
from pondera.model import Distribution, Parameter
from pondera.model.distributions.forms import ways_to_state
from pondera.model.formula import RESERVED
from pondera.model.timing import split

_Commit = Callable[[], None]
_ENTER = """(event) => event.target.matches(".q-input input") && emit()"""


def ask(place: Place, sheet: Sheet, row: int, column: int, then: Callable[[], None]) -> None:
    def agree() -> None:
        with explained():
            (set_row if set_row and is_row.value else set_cell)()
            window.close()
            then()

    family, column = sheet.family, _uncertain_column(sheet, row, column)
    given = assignments(_context(place, sheet, row))
    scopes = {False: "This cell"}
    if not family.is_numeric:
        scopes = {False: f"The probability of {sheet.columns[column]}"}
        scopes[True] = "The whole row, as a Dirichlet"
    dirichlet = _dirichlet_of(place, sheet, row)
    with dialog(f"Uncertainty of {family.node.name}", "narrow") as window, box("stack") as body:
        body.on("keydown.enter", agree, js_handler=_ENTER)
        ui.label(f"Given {given}").classes("muted").set_visibility(bool(given))
        is_row = choice("Uncertain", scopes, dirichlet is not None or _is_spread(sheet, row))
        with box("stack").bind_visibility_from(is_row, "value", value=False):
            set_cell = _cell_boxes(place, sheet, row, column)
        with box("stack").bind_visibility_from(is_row, "value"):
            set_row = None if family.is_numeric else _row_boxes(place, sheet, row, dirichlet)
        cancel_or(window, agree, "Set")


def name_for(words: Sequence[str], taken: Container[str]) -> str:
    """Return a free name for a parameter.

    >>> name_for(["Dec:Test", "not done"], ()), name_for(["5 mg"], ["p_5_mg"])
    ('dec_test_not_done', 'p_5_mg_2')
    """
    letters = (c if f"_{c}".isidentifier() else " " for c in " ".join(words).lower())
    stem = "_".join("".join(letters).split())
    name = stem = stem if stem.isidentifier() and stem not in RESERVED else f"p_{stem}"
    suffix = 1
    while name in taken:
        name = f"{stem}_{(suffix := suffix + 1)}"
    return name


def _context(place: Place, sheet: Sheet, row: int) -> dict[str, str]:
    """Return the states of the branches that lead to a row, and its own."""
    branches = {name: " or ".join(states) for name, states in place.reachable.items() if states}
    parents = (parent.name for parent in sheet.family.parents)
    return branches | dict(zip(parents, sheet.given[row], strict=True))


def _words(place: Place, sheet: Sheet, row: int, *own: str) -> list[str]:
    return [split(sheet.family.node.name)[0], *own, *_context(place, sheet, row).values()]


def _is_spread(sheet: Sheet, row: int) -> bool:
    """With three possible states, one cell's draws could leave less than nothing for the rest."""
    possible = [cell for cell in sheet.cells[row] if cell != "0"]
    return len(possible) > 2 and not any(sheet.use_in(row, at) for at in range(len(sheet.columns)))


def _uncertain_column(sheet: Sheet, row: int, column: int) -> int:
    """The rest of a row is as uncertain as the one parameter that it follows from."""
    named = [at for at in range(len(sheet.columns)) if sheet.use_in(row, at)]
    return named[0] if sheet.cells[row][column] == "rest" and len(named) == 1 else column


def _dirichlet_of(place: Place, sheet: Sheet, row: int) -> Parameter | None:
    """Return the Dirichlet whose components, and zeros, are all that a row holds."""
    held = [at for at, cell in enumerate(sheet.cells[row]) if cell != "0"]
    uses = [use for at in held if (use := sheet.use_in(row, at))]
    known = place.parameters.get(uses[0].parameter) if uses else None
    if not (known and known.distribution and known.distribution.family == "dirichlet"):
        return None
    whole = [f"{known.name}[{at}]" for at in range(known.as_draw.size)]
    return known if len(held) == len(whole) and {*map(str, uses)} == {*whole} else None


def _name_box(place: Place, known: Parameter | None, words: Sequence[str]) -> Callable[[], str]:
    def read() -> str:
        name: str = made.value.strip()
        if not known and name in place.parameters:
            raise PonderaError(f"parameter {name!r} already exists. Choose another name.")
        return name

    made = field("Parameter", known.name if known else name_for(words, place.parameters))
    if known:
        made.props("readonly")
        ui.label("A change holds wherever this parameter is used.").classes("muted")
    return read


def _cell_boxes(place: Place, sheet: Sheet, row: int, column: int) -> _Commit:
    def commit() -> None:
        if known:
            place.define(replace(known, distribution=law()))
        else:
            sheet.doubt_cell(row, column, name(), law(), place.define)

    use, is_numeric = sheet.use_in(row, column), sheet.family.is_numeric
    known = place.parameters.get(use.parameter) if use and use.component is None else None
    own = [] if is_numeric else [sheet.columns[column]]
    name = _name_box(place, known, _words(place, sheet, row, *own))
    mean = exact(known.as_draw.item(0)) if known else sheet.cells[row][column]
    usual = "gamma (mean, sd)" if is_numeric else "beta (alpha, beta)"
    law = _distribution_boxes(usual, mean, known.distribution if known else None)
    note = "The cell's number stays its base value. A blank cell takes the mean."
    ui.label(f"Its base value stays {mean}." if known else note).classes("muted")
    return commit


def _row_boxes(place: Place, sheet: Sheet, row: int, known: Parameter | None) -> _Commit:
    def commit() -> None:
        if is_total.value:
            sheet.doubt_row(row, name(), count(total.value, "the total"), place.define)
        elif not known or [made.value for made in boxes] != start:
            counts = [count(made.value, f"the count of {made.label!r}") for made in boxes]
            sheet.doubt_row(row, name(), counts, place.define)

    name = _name_box(place, known, _words(place, sheet, row))
    start = [""] * len(sheet.columns)
    if known and known.distribution:
        alpha: Any = dict(known.distribution.arguments)["alpha"]
        uses = (sheet.use_in(row, at) for at in range(len(start)))
        start = [exact(alpha[use.component]) if use else "0" for use in uses]
    is_total = choice(
        "Cases behind the row", {False: "A count of each state", True: "Their total"}, False
    )
    with box("stack").bind_visibility_from(is_total, "value", value=False):
        with box("line wrap"):
            boxes = [*map(field, sheet.columns, start)]
        ui.label("The counts replace the row's numbers. A blank is 0.").classes("muted")
    with box("stack").bind_visibility_from(is_total, "value"):
        total = field("Total", "")
        ui.label("It is shared out by the row's numbers, which stay.").classes("muted")
    return commit


def _distribution_boxes(
    usual: str, mean: str, start: Distribution | None
) -> Callable[[], Distribution]:
    """Add a choice of family with a box for each argument, and return how to read them."""
    boxes: dict[str, ui.input] = {}

    def fill(chosen: str) -> None:
        texts = own if chosen == first and own else {"mean": mean}
        boxes.clear()
        with line.clear():
            boxes.update({name: field(name, texts.get(name)) for name in ways[chosen][1]})

    def read() -> Distribution:
        arguments = {name: number(made.value, repr(name)) for name, made in boxes.items()}
        return Distribution(ways[way.value][0], arguments)

    stated, own = ways_to_state(), {}
    if start and not any(isinstance(value, str | tuple) for _, value in start.arguments):
        own = {name: exact(value) for name, value in start.arguments if isinstance(value, float)}
        stated.append((start.family, tuple(own)))
    ways = {_title(*one): one for one in stated}
    first = _title(*stated[-1]) if own else usual
    way = choice("Distribution", list(ways), first, fill)
    line = box("line")
    fill(first)
    return read


def _title(family: str, arguments: Sequence[str]) -> str:
    return f"{family} ({', '.join(arguments)})"
