"""`TimeUnit` and `TemporalOptions`, which mean something only in a Markov model."""

from dataclasses import replace
from typing import Literal

from pondera.formats.pgmx.elements import Element, attribute, chosen, located, number, text_of
from pondera.model import Criterion, Timing
from pondera.model.timing import IN_A_YEAR

OPTIONS = "InferenceOptions/TemporalOptions"

_UNITS = {unit.upper().replace("LL", "L"): unit for unit in IN_A_YEAR}  # MILISECOND has one L
# A file says when the transition happens, and a model when the state is counted.
_COUNTINGS = {"BEGINNING": "end", "END": "start", "HALF": "half"}
_PERIODS: dict[str, Literal["year", "cycle"]] = {"YEAR": "year", "CYCLE": "cycle"}


def read_timing(root: Element, net: Element) -> Timing:
    timing = Timing()
    if (cycle := net.find("TimeUnit")) is not None:
        unit = chosen(cycle, "unit of time", attribute(cycle, "unit"), _UNITS)
        with located(cycle):
            timing = Timing(cycle_length=number(cycle, "Value"), cycle_unit=unit)
    if (slices := root.find(f"{OPTIONS}/Slices")) is not None and not slices.get("unset"):
        with located(slices):
            timing = replace(timing, horizon=number(slices))  # type: ignore[arg-type]
    if (moment := root.find(f"{OPTIONS}/Transition")) is not None:
        counting = chosen(moment, "transition", text_of(moment).strip(), _COUNTINGS)
        timing = replace(timing, counting=counting)
    return timing


def with_discount(criterion: Criterion, rate: Element | None) -> Criterion:
    if rate is None:
        return criterion
    period = chosen(rate, "unit of a discount rate", rate.get("unit", "YEAR"), _PERIODS)
    with located(rate):
        return replace(criterion, discount=number(rate, "value"), discount_per=period)
