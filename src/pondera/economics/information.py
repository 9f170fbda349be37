"""What it is worth to learn all the parameters, or some of them, before choosing a strategy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.economics.basis import Basis
from pondera.economics.benefit import Cloud, Prices
from pondera.economics.population import Population
from pondera.economics.sampled import Sampled, rounded, shown_prices

_MOST_GROUPS_SHOWN = 8  # side by side


@dataclass(frozen=True, repr=False, eq=False)
class _Information(Sampled):
    """Values in units of cost, or of utility. The first axis of each array is the price `wtp`."""

    wtp: Floats
    per_person: Floats
    error: Floats
    population: Population | None

    @property
    def total(self) -> Floats | None:
        """The value to the whole population, if one was given."""
        return None if self.population is None else self.per_person * self.population.size

    def __float__(self) -> float:
        """Return the value per person, where there is just one."""
        if self.per_person.size != 1:
            raise PonderaError("this result has several values. Read them from `per_person`.")
        return self.per_person.item()

    def summary(self) -> list[str]:
        return [*super().summary(), *([str(self.population)] if self.population else [])]

    def _values(self, name: str) -> dict[str, Floats]:
        values = {name: self.per_person, "error": self.error}
        if self.population is None:
            return values
        size = self.population.size
        return values | {f"population_{key}": figure * size for key, figure in values.items()}

    def _frame(self) -> dict[str, Any]:
        population = self.population and self.population.to_dict()
        return self._priced({"wtp": self.wtp.tolist(), "population": population})

    def _title(self, name: str) -> str:
        unit = self.basis.unit("cost") if self.basis.is_priced else "utility"
        return f"{name} ({unit})" if unit else name

    def _headings(self, name: str) -> list[str]:
        return [self._title(name), "MC error", *["population", "MC error"] * bool(self.population)]

    def _cells(self, *at: int) -> list[str]:
        figures = zip(self._values("").values(), (5, 2, 5, 2), strict=False)
        return [rounded(values[at], digits) for values, digits in figures]


@dataclass(frozen=True, repr=False, eq=False)
class PerfectInformation(_Information):
    """The expected value of perfect information at each price, with its Monte Carlo `error`."""

    @classmethod
    def of(
        cls, cloud: Cloud, basis: Basis, seed: int, wtp: Prices, population: Population | None
    ) -> Self:
        prices = cloud.prices(wtp, basis)
        sweep = cloud.sweep(prices)
        return cls(basis, len(cloud.cost), seed, prices, sweep.regret, sweep.error, population)

    def to_columns(self) -> dict[str, list[Any]]:
        columns = self._priced({"wtp": self.wtp} | self._values("evpi"))
        return {key: values.tolist() for key, values in columns.items()}

    def _figures(self) -> dict[str, Any]:
        return self._frame() | self.to_columns()

    def sections(self) -> list[str]:
        prices, note = shown_prices(len(self.wtp))
        rows = [["wtp", *self._headings("EVPI")]]
        rows += [[text.amount(self.wtp[at]), *self._cells(at)] for at in prices]
        rows = rows if self.basis.is_priced else [row[1:] for row in rows]
        return [text.columns(rows, ">" * len(rows[0])), note]


@dataclass(frozen=True, repr=False, eq=False)
class PartialInformation(_Information):
    """The expected value of learning each of `groups`. `per_person` is (price, group).

    `error` covers both the draws and the regression. `evpi` is the value of learning everything.
    """

    groups: Mapping[str, Sequence[str]]  # the parameters in each
    evpi: Floats

    def to_columns(self) -> dict[str, list[Any]]:
        count = len(self.groups)
        return self._priced(
            {
                "wtp": np.repeat(self.wtp, count).tolist(),
                "group": list(self.groups) * len(self.wtp),
                **{key: values.ravel().tolist() for key, values in self._values("evppi").items()},
                "evpi": np.repeat(self.evpi, count).tolist(),
            }
        )

    def _figures(self) -> dict[str, Any]:
        groups = [
            {"group": name, "parameters": list(members)}
            | {key: values[:, at].tolist() for key, values in self._values("evppi").items()}
            for at, (name, members) in enumerate(self.groups.items())
        ]
        return self._frame() | {"evpi": self.evpi.tolist(), "groups": groups}

    def sections(self) -> list[str]:
        return self._at_one_price() if len(self.wtp) == 1 else self._curves()

    def _at_one_price(self) -> list[str]:
        title = f"at {text.amount(self.wtp[0])}" if self.basis.is_priced else ""
        rows = [[title, *self._headings("EVPPI")]]
        rows += [[name, *self._cells(0, at)] for at, name in enumerate(self.groups)]
        table = text.columns(rows, "<" + ">" * (len(rows[0]) - 1))
        return [table, f"EVPI, of all parameters: {rounded(self.evpi[0])}"]

    def _curves(self) -> list[str]:
        names = list(self.groups)[:_MOST_GROUPS_SHOWN]
        prices, thinned = shown_prices(len(self.wtp))
        rows = [["wtp", *names, "EVPI"]]
        for at in prices:
            values = (*self.per_person[at, : len(names)], self.evpi[at])
            rows.append([text.amount(self.wtp[at]), *map(rounded, values)])
        error = rounded(self.error.max(), 2)
        notes = [
            f"{self._title('EVPPI')} per person. Its MC error is at most {error}.",
            f"Showing {len(names)} of {len(self.groups)} groups." * (len(names) < len(self.groups)),
            thinned,
        ]
        return [text.columns(rows, ">" * len(rows[0])), "\n".join(filter(None, notes))]
