"""What a utility measures."""

from dataclasses import dataclass
from typing import Literal

from pondera.base.errors import PonderaError, remedy
from pondera.model.names import checked_name, finite_number

_SIDES = ("cost", "effect")


@dataclass(frozen=True, slots=True)
class Criterion:
    """A kind of outcome, such as money or life years. Costs are positive numbers.

    `weight` multiplies it in a plain `solve`; without one an effect counts 1 and a cost -1,
    and the two are not mixed. `scale` multiplies it within its side when effect has a price.
    """

    name: str
    side: Literal["cost", "effect"] = "effect"
    unit: str = ""
    weight: float | None = None
    scale: float = 1.0

    def __post_init__(self) -> None:
        checked_name(self.name, "a criterion")
        where = f"criterion {self.name!r}"
        if self.side not in _SIDES:
            raise PonderaError(f"{where} has no side {self.side!r}. {remedy(self.side, _SIDES)}")
        finite_number(self.scale, f"the scale of {where}")
        if self.weight is not None:
            finite_number(self.weight, f"the weight of {where}")
