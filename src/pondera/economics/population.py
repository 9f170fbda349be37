"""The patients who stand to gain from better information."""

from dataclasses import dataclass
from math import expm1, floor, log1p
from typing import Any

from pondera.base import text
from pondera.base.errors import PonderaError
from pondera.economics.benefit import LARGEST
from pondera.model.names import finite_number


@dataclass(frozen=True, slots=True)
class Population:
    """`patients` a year for `years`. The first year is not discounted."""

    patients: float
    years: float
    discount: float

    @property
    def size(self) -> float:
        """The sum of patients / (1 + discount)^t from t = 0. A last part of a year counts in part.

        >>> round(Population(patients=100, years=2.5, discount=0.25).size, 9)  # 100 + 80 + 64 / 2
        212.0
        """
        if not self.discount:
            return self.patients * self.years
        whole, decay = floor(self.years), -log1p(self.discount)
        part = (self.years - whole) * (1 + self.discount) ** -whole
        return self.patients * (expm1(whole * decay) / expm1(decay) + part)

    def to_dict(self) -> dict[str, Any]:
        given = {"patients": self.patients, "years": self.years, "discount": self.discount}
        return {**given, "size": self.size}

    def __str__(self) -> str:
        patients, years, rate = map(text.amount, (self.patients, self.years, 100 * self.discount))
        return (
            f"Population: {text.amount(self.size)} = {patients} a year x the sum of "
            f"1 / (1 + {rate}%)^t over {years} years, from t = 0"
        )


def population_of(
    patients: float | None, years: float | None, discount: float
) -> Population | None:
    """Return the population that a user describes, or None for figures per person alone."""
    rate = finite_number(discount, "the population's discount")
    if patients is None and years is None and not rate:
        return None
    if patients is None or years is None:
        raise PonderaError(
            "a population needs both the patients in each year, and the years for which the "
            "technology will be used. Give patients and years."
        )
    population = Population(
        finite_number(patients, "patients"), finite_number(years, "years"), rate
    )
    if min(patients, years) <= 0 or population.patients * population.years > LARGEST:
        raise PonderaError(
            f"there cannot be {patients:g} patients a year for {years:g} years. "
            "Give realistic numbers above 0."
        )
    if not 0 <= rate < 1:
        raise PonderaError(
            f"the population's discount must be 0 or more and below 1, not {rate:g}. "
            "Write 3.5% as 0.035."
        )
    return population
