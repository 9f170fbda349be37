"""The transition matrix and the state diagram of a Markov model."""

from pondera.economics.transitions import Transitions, moving_variables
from pondera.editor.analysis import Analysis, Plan, substance
from pondera.editor.calls import Call
from pondera.editor.conditions import Conditions
from pondera.editor.controls import box, choice
from pondera.editor.desk import Desk
from pondera.editor.options import name_box, number_box
from pondera.editor.outputs import Show, download_button, table
from pondera.editor.panels import Panel
from pondera.model import Kind
from pondera.views.states import MOST_STATES, state_drawing


def show(desk: Desk) -> None:
    posed: object = None  # the model and the options whose strategies are on offer

    def plan() -> Plan:
        nonlocal posed
        if posed != (now := (desk.model.derived(substance), terms := conditions())):
            posed = now
            strategy.set_options([], value=None)
            strategy.set_visibility(False)
        call = Call("transitions", (variable.value,), {"cycle": cycle()} | terms)
        is_first = strategy.value in (None, *strategy.options[:1])
        return call if is_first else call.then("under", strategy.value), [table, offer]

    def offer(found: Transitions) -> Show:
        def show() -> None:
            if svg:
                download_button("Download the picture", "states.svg", svg.encode)
            if strategy.options != (names := [*found.trace.basis.names]):
                strategy.set_options(names, value=found.basis.names[0])
                strategy.set_visibility(len(names) > 1)

        svg = state_drawing(found).svg if len(found.states) <= MOST_STATES else ""
        return show

    with box("options"):
        variable, cycle = name_box(desk, "Variable", moving_variables), number_box("Into cycle")
        conditions = Conditions(desk)
    with Analysis(desk, plan).views, box("options"):
        strategy = choice("Strategy", [], None)  # only a run finds out which there are
        strategy.set_visibility(False)


PANEL = Panel("Transitions", show, {Kind.MID})
