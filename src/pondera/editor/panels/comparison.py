"""How the model's links differ from those of another open document."""

from nicegui import ui

from pondera.base.errors import PonderaError
from pondera.editor.analysis import Analysis, Plan
from pondera.editor.controls import box, choice
from pondera.editor.desk import Desk
from pondera.editor.learning.calls import Named, NamedCall
from pondera.editor.outputs import table
from pondera.editor.panels import Panel
from pondera.model import Kind


def show(desk: Desk) -> None:
    def plan() -> Plan:
        if other.value not in documents:
            raise PonderaError("open the network to compare with, and then this panel again.")
        return NamedCall("compare", (Named("other", documents[other.value].model),)), [table]

    documents = desk.workspace.documents
    titles = {key: one.title for key, one in documents.items() if one is not desk.document}
    with box("options"):
        other = choice("The second network", titles, next(iter(titles), None))
    ui.label(
        "This one is the first. A direction that no cases could tell is no difference."
    ).classes("muted")
    Analysis(desk, plan)


PANEL = Panel("Compare with", show, {Kind.BAYESIAN_NETWORK})
