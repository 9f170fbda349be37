"""Named numbers that any relation may use."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.model.formula import RESERVED
from pondera.model.names import checked_name, finite_number

Draws: TypeAlias = Mapping[str, Floats]  # by parameter: (draw,), or (draw, component)


@dataclass(frozen=True, slots=True)
class Distribution:
    """How uncertain a parameter is: a family, such as "beta", and its arguments by name.

    Only a probabilistic sensitivity analysis draws from it. All else uses the base value.
    """

    family: str
    arguments: tuple[tuple[str, float | tuple[float, ...]], ...]


@dataclass(frozen=True, slots=True)
class Parameter:
    """A base value, and apart from it what is known of its uncertainty and its origin.

    A tuple is one parameter with components, such as a column that is drawn as a whole.
    """

    name: str
    value: float | tuple[float, ...]
    distribution: Distribution | None = None
    range: tuple[float, float] | None = None
    unit: str = ""
    source: str = ""

    def __post_init__(self) -> None:
        if not checked_name(self.name, "a parameter").isidentifier() or self.name in RESERVED:
            raise PonderaError(
                f"{self.name!r} cannot name a parameter. Use letters, digits and underscores, "
                f"start with a letter, and avoid {', '.join(map(repr, RESERVED))}."
            )
        what = f"the value of parameter {self.name!r}"
        if isinstance(self.value, tuple | list | np.ndarray):
            object.__setattr__(self, "value", tuple(finite_number(v, what) for v in self.value))
        else:
            object.__setattr__(self, "value", finite_number(self.value, what))
        if self.range is not None:
            what = f"the range of parameter {self.name!r}"
            ends = tuple(finite_number(end, what) for end in self.range)
            if len(ends) != 2 or ends[0] > ends[1]:
                raise PonderaError(f"{what} must be its lowest and its highest value.")
            object.__setattr__(self, "range", ends)

    @property
    def as_draw(self) -> Floats:
        """The base value as a single draw."""
        return np.array([self.value], dtype=np.float64)
