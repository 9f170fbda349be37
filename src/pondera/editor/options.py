"""The boxes in which an analysis gets its options. Each is made with the means to read it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from nicegui import ui

from pondera.base.text import exact
from pondera.editor.controls import box, choice, field
from pondera.editor.desk import Desk
from pondera.editor.properties import COUNTINGS
from pondera.editor.typed import number
from pondera.model import PRE_RESOLUTION, Kind, Model, Role
from pondera.model.relations import Delta
from pondera.model.timing import split

Read = Callable[[], Any]


def number_box(label: str, usual: float | None = None) -> Read:
    """Add a box, and return how to read it: a number, or `usual` if it is blank."""
    made = _box(label, usual)
    return lambda: usual if (typed := _number(made)) is None else typed


def percent_box(label: str) -> Read:
    made = _box(label).props("suffix=%")
    return lambda: _share(made)


def wtp_box(desk: Desk, label: str = "Willingness to pay") -> Read:
    """Add a box that is there while the model has criteria to weigh."""

    def follow() -> None:
        made.set_visibility(bool(desk.model.criteria))

    made = _box(label)
    desk.watchers.append(follow)
    follow()
    return lambda: _number(made) if made.visible else None


def name_box(
    desk: Desk, label: str, names: Callable[[Model], Sequence[str]], *, is_needed: bool = True
) -> ui.select:
    """Add a choice among some of the model's names, which keeps up with its edits."""

    def follow() -> None:
        known = list(names(desk.model))
        usual = known[0] if known and is_needed else None
        if known != made.options:
            made.set_options(known, value=made.value if made.value in known else usual)

    made = choice(label, [], None, clearable=not is_needed)
    desk.watchers.append(follow)
    follow()
    return made


def view_tabs(titles: Mapping[str, str]) -> ui.tabs:
    """Add a choice among the views of one result. Its value is a key of `titles`."""
    with ui.tabs().props("dense no-caps align=left").classes("views") as tabs:
        for key, title in titles.items():
            ui.tab(key, title)
    tabs.value = next(iter(titles))
    return tabs


class Conditions:
    """What every analysis can be run under: timing, findings, initial values and imposed options.

    A blank box shows the model's own value, and leaves it in force.
    """

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._shape: object = None
        self._first = box("unboxed")
        with ui.expansion("More options").props("dense duration=0") as fold:
            fold.classes("more")
            with box("options"):
                self._case = name_box(desk, "Findings from the case", _cases)
                self._rest = box("unboxed")
        self._case.on_value_change(self._follow)
        desk.watchers.append(self._follow)
        self._follow()

    def __call__(self) -> dict[str, Any]:
        """Return the library's options for what has been filled in."""
        initial = _filled({name: _number(made) for name, made in self._initial.items()})
        is_stored = not initial and self._case.value == PRE_RESOLUTION
        return {
            "horizon": self._horizon and _number(self._horizon),
            "counting": self._counting and self._counting.value,
            "discount": _filled({name: _share(made) for name, made in self._rates.items()}) or None,
            # Given findings replace the stored ones, so those go with the initial values.
            "evidence": None if is_stored else self._findings | initial,
            "policies": _filled({name: made.value for name, made in self._imposed.items()}) or None,
        }

    @property
    def _findings(self) -> dict[str, Any]:
        case = self._desk.model.cases.get(self._case.value, {})
        return {name: dict(f) if isinstance(f, Mapping) else f for name, f in case.items()}

    def _follow(self) -> None:
        model = self._desk.model
        starts, decisions = _starts(model), _decisions(model)
        shape = model.kind, list(model.criteria), list(starts), decisions
        if shape != self._shape:
            self._shape = shape
            self._build(model, list(starts), decisions)
        if self._horizon and self._counting:
            _hint(self._horizon, model.timing.horizon)
            own = COUNTINGS.get(str(model.timing.counting), "A weight for each slice")
            _hint(self._counting, own)
        for name, made in self._rates.items():
            _hint(made, round(100 * model.criteria[name].discount, 10))
        for name, made in self._initial.items():
            _hint(made, (starts | self._findings)[name])

    def _build(
        self, model: Model, starts: Sequence[str], decisions: Mapping[str, Sequence[str]]
    ) -> None:
        is_timed = model.kind is Kind.MID
        with self._first.clear():
            self._horizon = _box("Horizon").props("suffix=cycles") if is_timed else None
            self._counting = _optional("Counting", COUNTINGS) if is_timed else None
        if self._counting:
            self._counting.on_value_change(self._follow)
        with self._rest.clear():
            rated = model.criteria if is_timed else ()
            self._rates = {n: _box(f"Discount of {n}").props("suffix=%") for n in rated}
            self._initial = {name: _box(f"Initial {split(name)[0]}") for name in starts}
            self._imposed = {n: _optional(f"Impose {n}", own) for n, own in decisions.items()}


def _cases(model: Model) -> list[str]:
    return list(dict.fromkeys([PRE_RESOLUTION, *model.cases]))


def _starts(model: Model) -> dict[str, object]:
    """Return the numeric nodes that a Markov model starts from, each with its value if plain."""
    return {
        node.name: node.relation.value if isinstance(node.relation, Delta) else None
        for node in model
        if node.role is Role.CHANCE and not node.states and not node.parents
        if not split(node.name)[1]
    }


def _decisions(model: Model) -> dict[str, Sequence[str]]:
    """Return each decision's options. In a Markov model, one name stands for all its slices."""
    return {
        split(node.name)[0] if model.kind is Kind.MID else node.name: node.states
        for node in model
        if node.role is Role.DECISION
    }


def _box(label: str, value: float | None = None) -> ui.input:
    return field(label, value).style(f"--letters: {len(label)}")  # to be as wide as its label


def _optional(label: str, options: Sequence[str] | Mapping[str, str]) -> ui.select:
    return choice(label, options, None, clearable=True)


def _hint(made: ui.input | ui.select, own: object) -> None:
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


def _filled(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _number(made: ui.input) -> float | None:
    return number(made.value, repr(made.label)) if made.value.strip() else None


def _share(made: ui.input) -> float | None:
    typed = made.value.strip().removesuffix("%")
    return number(f"{typed}%", repr(made.label)) if typed else None
