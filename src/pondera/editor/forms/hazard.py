"""An exponential or Weibull hazard."""

from typing import Any

from nicegui import ui

from pondera.editor.controls import box, choice, field
from pondera.editor.forms.base import Form, Place
from pondera.editor.typed import as_expression
from pondera.model import Role
from pondera.model.relations import Hazard
from pondera.model.timing import split


class HazardForm(Form):
    title, holds = "Hazard", (Hazard,)

    def __init__(self, place: Place, relation: Any) -> None:
        super().__init__(place, relation)
        self.rate, self.shape, self.clock = "", "", None
        self.event: str | None = self.family.node.states[1]
        if isinstance(relation, Hazard):
            self.rate = str(relation.rate.expression)
            self.shape = str(relation.shape.expression) if relation.shape else ""
            self.clock, self.event = relation.clock, relation.event

    @classmethod
    def suits(cls, place: Place) -> bool:
        node = place.family.node
        is_timed = split(node.name)[1] is not None
        return is_timed and node.role is Role.CHANCE and len(node.states) == 2

    def show(self) -> None:
        clocks = [parent.name for parent in self.family.parents if not parent.states]
        field("Rate", self.rate).bind_value_to(self, "rate")
        with box("line"):
            field("Weibull shape", self.shape).bind_value_to(self, "shape")
            choice("Clock", clocks, self.clock, clearable=True).bind_value_to(self, "clock")
            choice("Event", self.family.node.states, self.event).bind_value_to(self, "event")
        note = "Rate and shape are expressions. With no shape, the hazard is constant."
        ui.label(f"{note} With no clock, time is the number of the slice.").classes("muted")

    def relation(self) -> Hazard:
        shape = as_expression(self.shape) if self.shape.strip() else None
        return Hazard(as_expression(self.rate), shape, clock=self.clock, event=self.event)
