"""Time in a Markov model: slices in names, the horizon, and which slices earn."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from math import isclose

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import ModelError, PonderaError, listing, remedy
from pondera.model.criterion import Criterion
from pondera.model.domain import as_number
from pondera.model.names import finite_number, whole_number

LONGEST_HORIZON = 100_000
IN_A_YEAR = {
    "year": 1,
    "month": 12,
    "week": 52,
    "day": 365,
    "hour": 365 * 24,
    "minute": 365 * 24 * 60,
    "second": 365 * 24 * 3600,
    "millisecond": 365 * 24 * 3600 * 1000,
}
COUNTINGS = ("end", "start", "half", "simpson")

_SLICE = re.compile(r"(.+) \[(0|[1-9][0-9]{0,8})\]", re.DOTALL)
_NEARLY_A_SLICE = re.compile(r"(.+)\[\s*([0-9]{1,9})\s*\]\s*", re.DOTALL)
_DURATION = re.compile(r"\s*(\S*?)\s*([a-z]+?)s?\s*", re.IGNORECASE)


def split(name: str) -> tuple[str, int | None]:
    """Return a node's variable, and its slice if it has one.

    >>> split("State [1]"), split("Sex")
    (('State', 1), ('Sex', None))
    """
    match = _SLICE.fullmatch(name) if name.endswith("]") else None
    return (match[1], int(match[2])) if match else (name, None)


def in_slice(variable: str, time: int | None) -> str:
    return variable if time is None else f"{variable} [{time}]"


def renamed_in_time(
    old: str, new: str, slices: Sequence[str], taken: Iterable[str]
) -> dict[str, str]:
    """Return the new name of each of a variable's `slices`, once one of them gets one.

    >>> renamed_in_time("State [1]", "Health [1]", ["State [0]", "State [1]"], [])
    {'State [0]': 'Health [0]', 'State [1]': 'Health [1]'}
    """
    (before, then), (variable, time) = split(old), split(new)
    if variable == before and None not in (then, time):
        return {old: new}
    if time is not None and any(split(name)[0] == variable != name for name in taken):
        raise ModelError.at(old, f"{variable!r} is another variable. Choose a name that is free.")
    if len(slices) > 1 and time != then:
        others = listing(name for name in slices if name != old)
        raise ModelError.at(old, f"it goes with {others}, so keep the [{then}] in its name.")
    return {name: new if name == old else in_slice(variable, split(name)[1]) for name in slices}


def require_plain_slice(name: str) -> None:
    """Refuse what looks like a slice and is none, since its node would count only once."""
    if split(name)[1] is None and (found := _NEARLY_A_SLICE.fullmatch(name)):
        meant = in_slice(found[1].rstrip(), int(found[2]))
        raise PonderaError(f"a slice follows one space, as in {meant!r}. Write it so.")


@dataclass(frozen=True, slots=True)
class Timing:
    """Slice t is the moment t cycles after the start, and slices run from 0 to the `horizon`.

    `counting` says which of them earn: "end" of each cycle, its "start", "half" of each,
    "simpson", or a weight for every slice. `built_for` is the length of cycle that is written
    into the model's formulas, if one is. The cycle can then have no other.
    """

    horizon: int | None = None
    cycle_length: float = 1.0
    cycle_unit: str = "year"
    counting: str | tuple[float, ...] = "end"
    built_for: str | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.horizon is not None:
            object.__setattr__(self, "horizon", _checked_horizon(self.horizon))
        if finite_number(self.cycle_length, "the length of a cycle") <= 0:
            raise PonderaError(f"the length of a cycle must be above 0, not {self.cycle_length}.")
        if self.cycle_unit not in IN_A_YEAR:
            advice = remedy(self.cycle_unit, IN_A_YEAR)
            raise PonderaError(f"there is no unit of time {self.cycle_unit!r}. {advice}")
        object.__setattr__(self, "counting", _checked_counting(self.counting))
        if self.built_for is not None:
            length, unit = duration(self.built_for)
            if unit not in IN_A_YEAR or not isclose(self.cycle_in(unit), length):
                raise PonderaError(
                    f"the model's formulas were built for cycles of {self.built_for}, so those of "
                    f"{self.cycle} would give wrong numbers. Change the cycle in its Cohort or "
                    "its [cohort] file, and build it again."
                )

    @property
    def cycle(self) -> str:
        return f"{self.cycle_length:.15g} {self.cycle_unit}{'s' * (self.cycle_length != 1)}"

    def cycle_in(self, unit: str) -> float:
        """Return the length of a cycle in a node's unit, or in its own if that is not of time.

        >>> Timing(cycle_length=3, cycle_unit="month").cycle_in("Years")
        0.25
        """
        theirs = IN_A_YEAR.get(unit.strip().lower().removesuffix("s"), IN_A_YEAR[self.cycle_unit])
        ours = IN_A_YEAR[self.cycle_unit]
        return float(self.cycle_length if theirs == ours else self.cycle_length * theirs / ours)

    @property
    def last(self) -> int:
        """The horizon, which an analysis needs."""
        if self.horizon is None:
            raise PonderaError("the model has no horizon. Give one, as a number of cycles.")
        return self.horizon

    def weights(self) -> Floats:
        """Return how much of each slice is counted.

        >>> Timing(horizon=2, counting="half").weights().tolist()
        [0.5, 1.0, 0.5]
        """
        last, slices = self.last, np.arange(self.last + 1)
        if isinstance(self.counting, tuple):
            if len(self.counting) != last + 1:
                raise PonderaError(
                    f"a horizon of {last} needs {last + 1} counting weights, for the slices 0 to "
                    f"{last}, and there are {len(self.counting)}."
                )
            return np.array(self.counting)
        ends, starts = (slices > 0).astype(np.float64), (slices < last).astype(np.float64)
        if self.counting != "simpson":
            return {"end": ends, "start": starts, "half": (ends + starts) / 2}[self.counting]
        if last % 2:
            raise PonderaError(
                f"Simpson's rule needs an even number of cycles, and the horizon is {last}. "
                "Change it, or count by 'half'."
            )
        return np.where(slices % 2, 4 / 3, (ends + starts) / 3)

    def discounts(self, criterion: Criterion) -> Floats:
        """Return what one unit in each slice is worth at the start."""
        periods = np.arange(self.last + 1, dtype=np.float64)
        if criterion.discount_per == "year":
            periods = periods * self.cycle_length / IN_A_YEAR[self.cycle_unit]
        with np.errstate(over="ignore"):  # refused with the totals
            factors: Floats = (1 + criterion.discount) ** -periods
        return factors

    def counted(self) -> str:
        """Say which slices earn."""
        if isinstance(self.counting, tuple):
            return "given weights"
        last = self.last
        return {
            "end": f"end of each cycle (slices 1 to {last})",
            "start": f"start of each cycle (slices 0 to {last - 1})",
            "half": f"half-cycle (half of slices 0 and {last})",
            "simpson": "Simpson's rule",
        }[self.counting if last else "half"]


def duration(text: object) -> tuple[float, str]:
    """Read a length of time.

    >>> duration("3 months"), duration("week")
    ((3.0, 'month'), (1.0, 'week'))
    """
    match = _DURATION.fullmatch(text) if isinstance(text, str) else None
    if match is None or (length := as_number(match[1] or 1)) is None:
        raise PonderaError(f"{text!r} is not a length of time. Write it as '1 year' or '3 months'.")
    return length, match[2].lower()


def _checked_horizon(horizon: object) -> int:
    cycles = whole_number(horizon, "the horizon, in cycles,", 0)
    if cycles > LONGEST_HORIZON:
        raise PonderaError(
            f"the horizon can be at most {LONGEST_HORIZON:,} cycles, not {cycles:,}. "
            "Use longer cycles."
        )
    return cycles


def _checked_counting(counting: str | Sequence[float]) -> str | tuple[float, ...]:
    if isinstance(counting, Iterable) and not isinstance(counting, str):
        return tuple(finite_number(weight, "each counting weight") for weight in counting)
    if counting not in COUNTINGS:
        advice = remedy(counting, COUNTINGS)
        raise PonderaError(
            f"there is no counting {counting!r}. {advice} A list of weights will do."
        )
    return counting
