"""Parametric survival curves, as formulas for their cumulative hazards."""

from collections.abc import Mapping
from dataclasses import dataclass
from string import Formatter

from pondera.base.errors import PonderaError, listing, remedy
from pondera.model.cohorts.conversions import Amount
from pondera.model.timing import IN_A_YEAR, Timing

_Z = "((log({t}) - {mu}) / {sigma})"
_LOGNORMAL = f"-log(normal_cdf(-{_Z}))"
_GAMMA = f"(1 / {{q}} ** 2, exp({{q}} * {_Z}) / {{q}} ** 2)"
_HAZARDS = {
    "exponential": "{rate} * {t}",
    "weibull": "({t} / {scale}) ** {shape}",
    "gompertz": "{rate} * (expm1({shape} * {t}) / {shape} if {shape} != 0 else {t})",
    "lognormal": _LOGNORMAL,
    "loglogistic": "log1p(({t} / {scale}) ** {shape})",
    "generalised_gamma": f"{_LOGNORMAL} if abs({{q}}) < 1e-7 else "
    f"-log(gamma_tail{_GAMMA} if {{q}} > 0 else gamma_cdf{_GAMMA})",
}
_IN_A_WEEK = {"week": 1, "day": 7, "hour": 7 * 24}
_CYCLES = {"time": "cycle", "stay": "(stay - 1)"}  # that have passed on each clock


@dataclass(frozen=True)
class Curve:
    family: str
    arguments: Mapping[str, Amount]
    hazard_ratio: Amount
    clock: str
    unit: str
    timing: Timing

    def __post_init__(self) -> None:
        choices = {"family": [*_HAZARDS], "clock": [*_CYCLES], "unit": [*IN_A_YEAR]}
        for key, known in choices.items():
            if (given := getattr(self, key)) not in known:
                raise PonderaError(f"a curve has no {key} {given!r}. {remedy(given, known)}")
        fields = Formatter().parse(_HAZARDS[self.family])
        wanted = sorted({name for _, name, _, _ in fields if name and name != "t"})
        if sorted(self.arguments) != wanted:
            raise PonderaError(f"a {self.family} curve takes {listing(wanted)}. Give just those.")

    @property
    def survival(self) -> str:
        """The share that has had no event by now."""
        return f"exp(-{self._hazard(_CYCLES[self.clock])})"

    @property
    def rate(self) -> str:
        """The mean hazard, per year, over the cycle that starts now."""
        now = _CYCLES[self.clock]
        return f"({self._hazard(f'({now} + 1)')} - {self._hazard(now)}) / cycle_years"

    @property
    def positives(self) -> dict[str, Amount]:
        """The arguments that cannot be below 0."""
        signed = ("mu", "q", "shape") if self.family == "gompertz" else ("mu", "q")
        own = {name: value for name, value in self.arguments.items() if name not in signed}
        return {**own, "hazard_ratio": self.hazard_ratio}

    @property
    def _cycle_length(self) -> str:
        """In the curve's unit. By way of the year, a week would have over 7 days."""
        unit = self.timing.cycle_unit
        if unit in _IN_A_WEEK and self.unit in _IN_A_WEEK:
            return f"{self.timing.cycle_length} * {_IN_A_WEEK[self.unit]} / {_IN_A_WEEK[unit]}"
        return f"cycle_years * {IN_A_YEAR[self.unit]}"

    def _hazard(self, cycles: str) -> str:
        time = f"({cycles} * {self._cycle_length})"
        arguments = {name: f"({value})" for name, value in self.arguments.items()}
        hazard = _HAZARDS[self.family].format(t=time, **arguments)
        ratio = "" if self.hazard_ratio == 1 else f"({self.hazard_ratio}) * "
        return f"({ratio}({hazard}) if {cycles} > 0 else 0)"
