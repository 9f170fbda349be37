"""Every strategy along the range of one parameter."""

from functools import partial

from pondera.base.errors import PonderaError
from pondera.economics.sensitivity.inputs import input_names
from pondera.editor.analysis import Analysis, Plan
from pondera.editor.calls import Call
from pondera.editor.conditions import Conditions
from pondera.editor.controls import box
from pondera.editor.desk import Desk
from pondera.editor.options import name_box, number_box, wtp_box
from pondera.editor.outputs import chart, table
from pondera.editor.panels import WITH_DECISIONS, Panel


def show(analysis: str, desk: Desk) -> None:
    """`analysis` is "one_way" or "threshold", which take the same options."""

    def plan() -> Plan:
        if parameter.value is None:
            raise PonderaError(
                "this model has no parameter to vary. Add one in Model ▸ Parameters."
            )
        ends = low(), high()
        if ends.count(None) == 1:
            raise PonderaError("give both ends of the range, or neither for the parameter's own.")
        options = {"between": None if None in ends else ends, "wtp": wtp(), **conditions()}
        return Call(analysis, (parameter.value,), options), [chart, table]

    with box("options"):
        parameter = name_box(desk, "Parameter", lambda model: model.derived(input_names))
        low, high = number_box("From"), number_box("To")
        wtp, conditions = wtp_box(desk), Conditions(desk)
    Analysis(desk, plan)


PANEL = Panel("One-way sensitivity", partial(show, "one_way"), WITH_DECISIONS)
