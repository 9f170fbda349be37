"""The model's probabilities from a file of cases."""

from nicegui import ui

from pondera.base.errors import PonderaError
from pondera.editor.analysis import Analysis, Plan
from pondera.editor.controls import box, button, explained, tell
from pondera.editor.desk import Desk
from pondera.editor.learning.calls import NamedCall
from pondera.editor.learning.lesson import take_numbers
from pondera.editor.learning.source import Source
from pondera.editor.options import flag_box, names_box, number_box
from pondera.editor.outputs import Show, chart, table
from pondera.editor.panels import Panel
from pondera.learning.estimates import Estimate
from pondera.model import Kind, Model, Role


def show(desk: Desk) -> None:
    def plan() -> Plan:
        options = {
            "prior": prior(),
            "experience": experience() or None,
            "fixed": [*fixed.value] or None,
            "restarts": restarts(),
            "overwrite": overwrite.value or None,
            "uncertain": uncertain.value or None,
        }
        call = NamedCall("estimate", (source.cases(),), options | source.options())
        return call, [offer, table, _trace]

    def offer(result: Estimate) -> Show:
        return lambda: button("Use these numbers", lambda: use(result), is_main=True)

    def use(result: Estimate) -> None:
        with explained():
            if not analysis.is_current:
                raise PonderaError("the model or the options have changed. Run it again.")
            if desk.edit(lambda model: take_numbers(model, result.model)):
                tell("The model has the fitted numbers. Undo brings back the old ones.")

    source = Source(desk.workspace)
    with box("options"):
        prior, experience = number_box("Prior for each cell", 0.5), number_box("Experience", 0)
        restarts = number_box("Restarts")
        fixed = names_box(desk, "Fixed nodes", _chance_nodes)
    with box("line wrap checks"):
        uncertain = flag_box("Make Dirichlet parameters, for PSA")
        overwrite = flag_box("Also refit trees and parameters")
    ui.label("Experience is how many cases the present numbers count as.").classes("muted")
    analysis = Analysis(desk, plan)


def _chance_nodes(model: Model) -> list[str]:
    return [node.name for node in model if node.role is Role.CHANCE]


def _trace(result: Estimate) -> Show:
    """Cases that only had to be counted leave no trace."""
    return chart(result) if result.iterations else lambda: None


PANEL = Panel("Fit to data", show, frozenset(Kind) - {Kind.MID}, "Model")
