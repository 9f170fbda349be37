"""Probabilistic sensitivity analysis: one set of draws, and its several views."""

from collections.abc import Sequence
from functools import partial

from pondera.base.errors import PonderaError
from pondera.editor.analysis import Analysis, Plan, show_doubts
from pondera.editor.calls import Call
from pondera.editor.conditions import Conditions
from pondera.editor.controls import box
from pondera.editor.desk import Desk
from pondera.editor.options import (
    largest_wtp_box,
    number_box,
    only_in,
    percent_box,
    view_tabs,
    wtp_box,
)
from pondera.editor.outputs import chart, table
from pondera.editor.panels import WITH_DECISIONS, Panel

_PLANES = {"plane": "Plane", "incremental": "Incremental"}
_VIEWS = {
    "estimates": "Summary",
    "acceptability": "Acceptability",
    "evpi": "EVPI",
    "evppi": "EVPPI",
}
_PLANE_CHARTS = {kind: partial(chart, kind=kind) for kind in _PLANES}


def show(desk: Desk) -> None:
    def plan() -> Plan:
        psa = Call("psa", (), {"n": draws(), "seed": seed(), **conditions()})
        if view.value in _PLANES:
            return psa, [_PLANE_CHARTS[view.value], table]
        if view.value == "estimates":
            return psa.then("estimates"), [table, chart]
        options = {"wtp": wtp() if view.value == "evppi" else _prices_up_to(largest())}
        if view.value != "acceptability":
            options |= {"patients": patients(), "years": years(), "discount": discount()}
        return psa.then(view.value, **options), [chart, table]

    with box("options"):
        draws, seed = number_box("Draws", 10_000), number_box("Seed", 1)
        conditions = Conditions(desk)
    show_doubts(desk)
    with Analysis(desk, plan).views:
        view = view_tabs(_PLANES | _VIEWS if desk.model.criteria else _VIEWS)
        with box("options"):
            with only_in(view, "acceptability", "evpi"):
                largest = largest_wtp_box(desk)
            with only_in(view, "evppi"):
                wtp = wtp_box(desk)
            with only_in(view, "evpi", "evppi"):
                patients, years = number_box("Patients a year"), number_box("Years in use")
                discount = percent_box("Discount")


def _prices_up_to(largest: float | None) -> Sequence[float] | None:
    """Return even steps from 0, in a form that is short as Python.

    >>> _prices_up_to(30_000), _prices_up_to(2.5)[:3]
    (range(0, 30001, 300), [0.0, 0.125, 0.25])
    """
    if largest is None:
        return None
    if largest <= 0:
        raise PonderaError(f"the largest willingness to pay must be above 0, not {largest}.")
    if largest % 100 == 0:
        return range(0, int(largest) + 1, int(largest) // 100)
    return [float(f"{largest * step / 20:.12g}") for step in range(21)]


PANEL = Panel("Probabilistic sensitivity", show, WITH_DECISIONS)
