"""The boxes of the conditions under which every analysis of a decision can be run."""

from collections.abc import Mapping, Sequence
from typing import Any

from nicegui import ui

from pondera.editor.controls import box
from pondera.editor.desk import Desk
from pondera.editor.options import choice_box, hint, name_box, number_of, share_of, text_box
from pondera.editor.properties import COUNTINGS
from pondera.model import PRE_RESOLUTION, Kind, Model, Role
from pondera.model.findings import as_plain
from pondera.model.relations import Delta
from pondera.model.timing import split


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
        desk.watch(self._follow)
        folded = [*self._rates.values(), *self._initial.values(), *self._imposed.values()]
        # What was set in another panel must not act unseen.
        fold.value = any(made.value for made in folded) or self._case.value != PRE_RESOLUTION

    def __call__(self) -> dict[str, Any]:
        """Return the library's options for what has been filled in."""
        initial = _filled({name: number_of(made) for name, made in self._initial.items()})
        is_stored = not initial and self._case.value == PRE_RESOLUTION
        return {
            "horizon": self._horizon and number_of(self._horizon),
            "counting": self._counting and self._counting.value,
            "discount": _filled({name: share_of(made) for name, made in self._rates.items()})
            or None,
            # Given findings replace the stored ones, so those go with the initial values.
            "evidence": None if is_stored else self._findings | initial,
            "policies": _filled({name: made.value for name, made in self._imposed.items()}) or None,
        }

    @property
    def _findings(self) -> dict[str, Any]:
        return as_plain(self._desk.model.cases.get(self._case.value, {}))

    def _follow(self) -> None:
        model = self._desk.model
        starts, decisions = _starts(model), _decisions(model)
        shape = model.kind, list(model.criteria), list(starts), decisions
        if shape != self._shape:
            self._shape = shape
            self._build(model, list(starts), decisions)
        if self._horizon and self._counting:
            hint(self._horizon, model.timing.horizon)
            own = COUNTINGS.get(str(model.timing.counting), "A weight for each slice")
            hint(self._counting, own)
        for name, made in self._rates.items():
            hint(made, round(100 * model.criteria[name].discount, 10))
        for name, made in self._initial.items():
            hint(made, (starts | self._findings)[name])

    def _build(
        self, model: Model, starts: Sequence[str], decisions: Mapping[str, Sequence[str]]
    ) -> None:
        is_timed = model.kind is Kind.MID
        with self._first.clear():
            self._horizon = text_box("Horizon").props("suffix=cycles") if is_timed else None
            self._counting = choice_box("Counting", COUNTINGS) if is_timed else None
        if self._counting:
            self._counting.on_value_change(self._follow)
        with self._rest.clear():
            rated = model.criteria if is_timed else ()
            self._rates = {n: text_box(f"Discount of {n}").props("suffix=%") for n in rated}
            self._initial = {name: text_box(f"Initial {split(name)[0]}") for name in starts}
            self._imposed = {n: choice_box(f"Impose {n}", own) for n, own in decisions.items()}


def _cases(model: Model) -> list[str]:
    return list(dict.fromkeys([PRE_RESOLUTION, *model.cases]))


def _starts(model: Model) -> dict[str, object]:
    """Return the numeric nodes that a Markov model starts from, each with its value if plain."""
    return {
        node.name: node.relation.value if isinstance(node.relation, Delta) else None
        for node in model
        if node.is_number and not node.parents
        if not split(node.name)[1]
    }


def _decisions(model: Model) -> dict[str, Sequence[str]]:
    """Return each decision's options. In a Markov model, one name stands for all its slices."""
    return {
        split(node.name)[0] if model.kind is Kind.MID else node.name: node.states
        for node in model
        if node.role is Role.DECISION
    }


def _filled(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
