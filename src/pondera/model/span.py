"""A range of numbers, such as those that one branch of a tree covers."""

import re
from dataclasses import dataclass
from math import isinf
from typing import Any, Self

from pondera.base.errors import PonderaError
from pondera.base.text import exact
from pondera.model.domain import as_number

_WRITTEN = re.compile(r"\s*([\[(])([^,]*),([^,]*)([\])])\s*")
_TYPESET = {ord("∞"): "inf", ord("\N{MINUS SIGN}"): "-"}


@dataclass(frozen=True, slots=True)
class Span:
    """An interval that is not empty.

    >>> print(Span.parse("[0,65)"), Span.parse("[65, inf]"))
    [0, 65) [65, inf)
    """

    low: float
    high: float
    has_low: bool = True
    has_high: bool = False

    def __post_init__(self) -> None:
        object.__setattr__(self, "has_low", self.has_low and not isinf(self.low))
        object.__setattr__(self, "has_high", self.has_high and not isinf(self.high))
        if not self.low < self.high and not self.holds(self.low):
            raise PonderaError(f"the interval {self} is empty. Write a single point as [1, 1].")

    @classmethod
    def parse(cls, text: object) -> Self:
        match = _WRITTEN.fullmatch(text.translate(_TYPESET)) if isinstance(text, str) else None
        low, high = (as_number(match[2]), as_number(match[3])) if match else (None, None)
        if match is None or low is None or high is None:
            raise PonderaError(
                f"{text!r} is not an interval. Write it as '[0, 65)' or '[65, inf)'."
            )
        return cls(low, high, match[1] == "[", match[4] == "]")

    def holds(self, numbers: Any) -> Any:
        above = numbers >= self.low if self.has_low else numbers > self.low
        return above & (numbers <= self.high if self.has_high else numbers < self.high)

    def ends_before(self, other: Self) -> bool:
        both_hold = self.has_high and other.has_low
        return self.high < other.low or (self.high == other.low and not both_hold)

    def __str__(self) -> str:
        low, high = exact(self.low), exact(self.high)
        return f"{'[' if self.has_low else '('}{low}, {high}{']' if self.has_high else ')'}"
