"""The boxes of an analysis that is of a posterior in a network, and of the utility in a diagram."""

from typing import Any

from pondera.base.errors import PonderaError
from pondera.editor.conditions import Conditions
from pondera.editor.desk import Desk
from pondera.editor.options import name_box, state_box, with_states, wtp_box
from pondera.model.findings import as_plain


class Subject:
    """A posterior is given the findings of the current case."""

    def __init__(self, desk: Desk, *, has_state: bool) -> None:
        self._desk, self._is_posterior = desk, desk.model.is_network
        if not self._is_posterior:
            self._wtp, self._conditions = wtp_box(desk), Conditions(desk)
            return
        self._boxes = [name_box(desk, "About the node", with_states)]
        if has_state:
            self._boxes.append(state_box(desk, self._boxes[0]))

    @property
    def arguments(self) -> tuple[str, ...]:
        return tuple(made.value for made in self._boxes) if self._is_posterior else ()

    @property
    def options(self) -> dict[str, Any]:
        if not self._is_posterior:
            return {"wtp": self._wtp(), **self._conditions()}
        model, query = self._desk.model, self._desk.query
        if query.do(model, query.case):
            raise PonderaError("this analysis takes findings, and no interventions. Clear those.")
        return {"evidence": as_plain(model.cases.get(query.case, {})) or None}
