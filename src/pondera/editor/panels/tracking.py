"""A dynamic network: filtering, smoothing and prediction from findings in any slice."""

from typing import Any

from nicegui import app, ui

from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.controls import box, field
from pondera.editor.desk import Desk
from pondera.editor.options import choice_box, flag_box, name_box, number_box
from pondera.editor.outputs import chart, table
from pondera.editor.panels import Panel
from pondera.markov.series import first_slices
from pondera.model import PRE_RESOLUTION, Kind, Model, Node, Role
from pondera.model.findings import as_plain
from pondera.model.timing import split

_HINT = "Give a finding for each slice in turn, between commas. Leave a blank where there is none."


class _Known:
    """A box for each chance variable's findings, and one for each decision's imposed option."""

    def __init__(self, desk: Desk) -> None:
        self._desk, self._place = desk, box("stack")
        self._shape: object = None
        desk.watch(self._follow)

    @property
    def evidence(self) -> dict[str, Any] | None:
        typed = {
            name: _findings(self._desk.model[name], made.value)
            for name, made in self._series.items()
            if made.value.strip()
        }
        stored = as_plain(self._desk.model.cases.get(PRE_RESOLUTION, {}))
        return stored | typed if typed else None

    @property
    def policies(self) -> dict[str, str] | None:
        return {name: made.value for name, made in self._imposed.items() if made.value} or None

    def _follow(self) -> None:
        model = self._desk.model
        nodes = [*first_slices(model).values(), *(n for n in model if split(n.name)[1] is None)]
        if (shape := [(node.name, node.role, node.states) for node in nodes]) == self._shape:
            return
        self._shape = shape
        with self._place.clear():
            self._series = {n.name: _series_box(n.name) for n in nodes if n.role is Role.CHANCE}
            decisions = {split(n.name)[0]: n.states for n in nodes if n.role is Role.DECISION}
            with box("options"):
                self._imposed = {n: choice_box(f"Impose {n}", own) for n, own in decisions.items()}


def show(desk: Desk) -> None:
    def plan() -> Plan:
        options = {"horizon": horizon(), "targets": target.value, "policies": known.policies}
        options["smooth"] = False if filters.value else None
        given = () if (evidence := known.evidence) is None else (evidence,)
        return Call("track", given, options), [chart, table]

    with box("options"):
        target = name_box(desk, "Only the variable", _variables, is_needed=False)
        horizon = number_box("Horizon")
        filters = flag_box("Use no later findings")
    ui.label(_HINT).classes("muted")
    known = _Known(desk)
    Analysis(desk, plan)


def _variables(model: Model) -> list[str]:
    return list(first_slices(model))


def _series_box(name: str) -> ui.input:
    variable, time = split(name)
    label = f"Finding on {name}" if time is None else f"{variable} from slice {time}"
    return field(label, app.storage.client.get(label)).bind_value_to(app.storage.client, label)


def _findings(node: Node, text: str) -> Any:
    if split(node.name)[1] is None:
        return text.strip()
    cells = [text.strip()] if text.strip() in node.states else map(str.strip, text.split(","))
    return [cell or None for cell in cells]


PANEL = Panel("Track findings", show, {Kind.MID})
