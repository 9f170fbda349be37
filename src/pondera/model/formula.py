"""Cells that are not plain numbers: a parameter, or what the rest of a column leaves."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TypeAlias

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, UnknownName, remedy

RESERVED = ("rest",)

_REST = re.compile(r"rest(?:\((\d+\.?\d*(?:e[-+]?\d{1,2})?)\))?")
_USE = re.compile(r"([^\W\d]\w*)(?:\[(\d{1,9})\])?")


@dataclass(frozen=True, slots=True)
class Use:
    """The value of a parameter, or of one of its components."""

    parameter: str
    component: int | None = None

    def evaluate(self, draws: Mapping[str, Floats]) -> Floats:
        """Return one value for each draw."""
        if self.parameter not in draws:
            advice = remedy(self.parameter, draws) if draws else "Define it, or give a number."
            raise UnknownName(f"there is no parameter {self.parameter!r}. {advice}")
        values = draws[self.parameter]
        if self.component is None and values.ndim == 1:
            return values
        if self.component is not None and values.ndim == 2 and self.component < values.shape[1]:
            return values[:, self.component]
        name = self.parameter
        valid = name if values.ndim == 1 else f"{name}[0] to {name}[{values.shape[1] - 1}]"
        raise PonderaError(f"{self} does not exist. Write {valid}.")

    def __str__(self) -> str:
        return self.parameter if self.component is None else f"{self.parameter}[{self.component}]"


@dataclass(frozen=True, slots=True)
class Rest:
    """What the other cells leave of 1. Several in one column share it by their weights."""

    weight: float = 1.0

    def __str__(self) -> str:
        return "rest" if self.weight == 1 else f"rest({self.weight!r})"


Formula: TypeAlias = Use | Rest


def parse(text: str) -> Formula:
    """Read a cell that is written as text.

    >>> parse("shares[2]"), parse("rest")
    (Use(parameter='shares', component=2), Rest(weight=1.0))
    """
    if match := _REST.fullmatch(text.strip()):
        return Rest(float(match[1] or 1))
    if match := _USE.fullmatch(text.strip()):
        return Use(match[1], int(match[2]) if match[2] else None)
    raise PonderaError(
        f"{text!r} is not a cell. Write a number without quotes, a parameter's name, or 'rest'."
    )
