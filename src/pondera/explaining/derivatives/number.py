"""One number of a model, and the answer as a function of it."""

from math import inf
from typing import Any

from pondera.base import text
from pondera.base.errors import ImpossibleEvidence, PonderaError
from pondera.explaining.derivatives.blocks import POTENTIAL, PROBABILITY
from pondera.explaining.derivatives.questions import Question
from pondera.explaining.titles import Titles
from pondera.model import Model
from pondera.model.names import finite_number

BOUNDS = {PROBABILITY: (0.0, 1.0), POTENTIAL: (0.0, inf)}
VANISHED = 1e-9  # a share of the findings' probability too small to divide by


class Number:
    """Its `label`, `kind` and `value`, and the `derivative` of the answer by it."""

    def __init__(self, question: Question, position: int) -> None:
        slopes = question.slopes[:, position]
        self._question, (self._block, self._at) = question, question.catalogue.place(position)
        self.kind, self.value = self._block.kind, float(self._block.values[self._at])
        self.derivative = float(question.base.derivatives(slopes)) + 0.0
        self._slope_of_total = float(slopes[1])

    @property
    def label(self) -> str:
        return self._block.label(self._at, Titles())

    @property
    def words(self) -> str:
        """Its label, with nodes by their titles."""
        return self._block.label(self._at, self._question.titles)

    @property
    def bounds(self) -> tuple[float, float]:
        return BOUNDS.get(self.kind, (-inf, inf))

    def answer_at(self, value: float) -> float:
        """Return the exact answer if this number alone had another value. A strategy is kept."""
        shift = self._checked(value) - self.value
        total = 1 + self._slope_of_total * shift
        if self._block.is_linear and total > VANISHED:
            return self._question.base.value + self.derivative * shift / total
        try:
            return self._question.value_in(self.model_at(value))
        except ImpossibleEvidence as error:
            error.args = (f"with {self.label} at {value:g}, {error}",)
            raise

    def model_at(self, value: float) -> Model:
        """Return a flattened copy of the model with that change made."""
        model = self._question.catalogue.model.flattened()
        self._block.put(model, self._block.changed(self._at, self._checked(value)))
        return model

    def to_dict(self) -> dict[str, Any]:
        return {
            "number": self.label,
            "kind": self.kind,
            "value": self.value,
            "derivative": self.derivative,
        }

    def __repr__(self) -> str:
        figures = f"{self.value:.6g}, derivative {self.derivative:.6g}"
        return f"<{text.printable(self.label)} = {figures}>"

    def _checked(self, value: float) -> float:
        (low, high), value = self.bounds, finite_number(value, f"the value of {self.label}")
        if not low <= value <= high:
            raise PonderaError(f"{self.label} must lie from {low:g} to {high:g}, not at {value:g}.")
        return value
