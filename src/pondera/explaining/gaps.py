"""From the gaps between neighbouring states to a sign."""

from collections.abc import Iterable
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from pondera.base.arrays import Floats

Sign: TypeAlias = Literal["+", "-", "0", "?"]

SIGNS: tuple[Sign, ...] = ("0", "+", "-", "?")  # bit 1 says "may rise", and bit 2 "may fall"


class Gaps(NamedTuple):
    """The largest rise and the largest fall among some differences."""

    rise: float
    fall: float

    @classmethod
    def among(cls, differences: Floats) -> "Gaps":
        """NaN stands for a comparison that cannot be made."""
        flat = differences.ravel()
        rise, fall = np.fmax.reduce(flat, initial=0.0), np.fmin.reduce(flat, initial=0.0)
        return cls(float(rise), 0.0 - float(fall))

    def sign(self, tolerance: float) -> Sign:
        return SIGNS[(self.rise > tolerance) + 2 * (self.fall > tolerance)]

    def largest(self, tolerance: float) -> float:
        return max(self) if max(self) > tolerance else 0.0


def steps(heights: Floats) -> Floats:
    """Return differences along the first axis, each from the nearest lower entry that is not NaN.

    >>> steps(np.array([1.0, np.nan, 4.0])).tolist()
    [nan, 3.0]
    """
    below = heights[:-1]
    if np.isnan(below).any():
        below = below.copy()
        for at in range(1, len(below)):
            below[at] = np.where(np.isnan(below[at]), below[at - 1], below[at])
    return heights[1:] - below


def added(signs: Iterable[Sign]) -> Sign:
    """Return the sign of effects side by side.

    >>> added("+0"), added("+-"), added("")
    ('+', '?', '0')
    """
    bits = 0
    for sign in signs:
        bits |= SIGNS.index(sign)
    return SIGNS[bits]


def times(one: Sign, other: Sign) -> Sign:
    """Return the sign of one effect after another."""
    if "0" in (one, other):
        return "0"
    return "?" if "?" in (one, other) else "+" if one == other else "-"
