"""What a payer spends in each year, with and without a change in the strategies used."""

from collections.abc import Hashable, Iterable, Mapping, Set
from dataclasses import dataclass, replace
from typing import Any, TypeAlias, Unpack

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.base.result import Result
from pondera.decisions.options import Options, configured
from pondera.economics.basis import Basis
from pondera.economics.benefit import LARGEST
from pondera.economics.evolution import evolution
from pondera.economics.sampled import rounded
from pondera.model import Kind, Model
from pondera.model.names import finite_number, whole_number
from pondera.model.timing import Timing

Yearly: TypeAlias = float | Iterable[float]
Market: TypeAlias = str | Mapping[str, Yearly | str]

_MOST_YEARS, _SLACK = 200, 1e-9
_AT_START = {"start": 1.0, "half": 0.5, "end": 0.0}  # how much of a cycle its first slice pays for


def budget_impact(
    model: Model,
    *,
    current: Market,
    future: Market,
    eligible: float = 0,
    entrants: Yearly = 0,
    years: int = 5,
    **options: Unpack[Options],
) -> "BudgetImpact":
    """Return the undiscounted spending in each year under two markets, and the difference.

    The `eligible` start in year 1, and `entrants` at the start of every year, the first included.
    A market is one strategy, or the share of each among those who start: a number, one for each
    year, or "rest". Patients keep their strategy, and follow the Markov model from its slice 0.

    >>> import pondera
    >>> hiv, markets = pondera.example("hiv"), {"current": "monotherapy", "future": "combination"}
    >>> budget_impact(hiv, eligible=10, years=1, counting="start", **markets).impact.round(6)
    array([20865.])
    """
    years = whole_number(years, "the number of years", 1)
    _require_budgetable(configured(model, options), years)
    starters = _starters(eligible, entrants, years)
    basis, per_patient = _yearly_costs(model, options, years)
    markets = {"current": current, "future": future}
    shares = np.array([_shares(market, name, basis, years) for name, market in markets.items()])
    return BudgetImpact(_undiscounted(basis), starters, shares, per_patient)


def _require_budgetable(model: Model, years: int) -> None:
    if model.kind is not Kind.MID or all(c.side != "cost" for c in model.criteria.values()):
        raise PonderaError(
            "a budget needs costs over time. Use a Markov model with a cost criterion."
        )
    timing = model.timing
    if timing.counting not in _AT_START:
        raise PonderaError(
            "these counting weights do not say in which year a cost falls. For a budget, set "
            "counting to 'half', 'start' or 'end'."
        )
    if years > _MOST_YEARS:
        raise PonderaError(f"a budget cannot cover {years:,} years. Use at most {_MOST_YEARS}.")
    if years > timing.last * timing.cycle_in("year") + _SLACK:
        raise PonderaError(
            f"a budget of {years} years outlasts the horizon of {timing.last} cycles of "
            f"{timing.cycle}. Give fewer years, or a longer horizon."
        )


def _undiscounted(basis: Basis) -> Basis:
    """Keep the model's rates out of what is printed and exported, since none is applied."""
    lines = [line for line in basis.lines if not line.startswith("Discount")]
    rates = dict.fromkeys(basis.about["discount"], 0.0)
    return replace(basis, lines=lines, about={**basis.about, "discount": rates})


def _starters(eligible: float, entrants: Yearly, years: int) -> Floats:
    starters = _by_year(entrants, "entrants", years)
    starters[0] += _amount(eligible, "eligible")
    if not starters.any():
        raise PonderaError("the budget has no patients. Give eligible, entrants or both.")
    return starters


def _amount(value: object, what: str) -> float:
    if not 0 <= (amount := finite_number(value, what)) < LARGEST:
        raise PonderaError(f"{what} cannot be {amount:g}. Give a realistic number, 0 or more.")
    return amount


def _by_year(given: Yearly | str, what: str, years: int) -> Floats:
    if isinstance(given, Mapping | Set):
        raise PonderaError(f"give {what} as one number, or as a list in the order of the years.")
    listed = (
        list(given)
        if isinstance(given, Iterable) and not isinstance(given, str)
        else [given] * years
    )
    if len(listed) != years:
        raise PonderaError(
            f"{what} has {len(listed)} numbers for {years} years. Give one number, or one a year."
        )
    return np.array([_amount(value, what) for value in listed])


def _shares(market: Market, title: str, basis: Basis, years: int) -> Floats:
    """Return (strategy, year)."""
    if not isinstance(market, Mapping | Hashable):
        raise PonderaError(f"give the {title} market as a strategy, or as {{strategy: share}}.")
    given: Mapping[str, Yearly | str] = market if isinstance(market, Mapping) else {market: 1}
    shares, rest = np.zeros((len(basis.names), years)), []
    for name, share in given.items():
        if isinstance(share, str) and share == "rest":
            rest.append(basis.position(name))
        else:
            shares[basis.position(name)] = _by_year(share, f"the {title} share of {name!r}", years)
    if rest[1:]:
        raise PonderaError(f"the {title} market has 'rest' more than once. Keep one.")
    shares[rest] = np.maximum(1 - shares.sum(axis=0), 0)
    for year, total in enumerate(shares.sum(axis=0), 1):
        if abs(total - 1) > _SLACK:
            raise PonderaError(
                f"the {title} shares sum to {total:.10g} in year {year}. Make them sum to 1: "
                "write 20% as 0.2, and give one strategy 'rest'."
            )
    return shares


def _yearly_costs(model: Model, options: Options, years: int) -> tuple[Basis, Floats]:
    """Return the mean cost of one who starts, as (strategy, year since the start)."""
    costs = [criterion for criterion in model.criteria.values() if criterion.side == "cost"]
    traces = [evolution(model, criterion.name, **options) for criterion in costs]
    basis, scales = traces[0].basis, [criterion.scale for criterion in costs]
    slices = np.tensordot(scales, [trace.per_cycle[..., 0] for trace in traces], 1)
    yearly = np.array([_in_years(row, basis.model.timing, years) for row in slices])
    yearly[:, 0] += np.dot(scales, [trace.one_off for trace in traces])
    return basis, yearly


def _in_years(slices: Floats, timing: Timing, years: int) -> Floats:
    """A cycle that spans the end of a year is split in proportion."""
    early = _AT_START[str(timing.counting)]
    spent = np.cumsum([0, *(early * slices[:-1] + (1 - early) * slices[1:])])
    times = np.arange(len(spent)) * timing.cycle_in("year")
    return np.asarray(np.diff(np.interp(np.arange(years + 1), times, spent)))


@dataclass(frozen=True, repr=False, eq=False)
class BudgetImpact(Result):
    """Undiscounted spending. The last axis of every array is the year."""

    basis: Basis
    starters: Floats
    shares: Floats  # (current and future, strategy, year), of those who start in that year
    per_patient: Floats  # (strategy, year since a patient's start)

    @property
    def years(self) -> range:
        return range(1, len(self.starters) + 1)

    @property
    def spending(self) -> Floats:
        """As (current and future, strategy, year)."""
        count, cohorts = len(self.years), self.starters * self.shares
        spent = np.zeros_like(cohorts)
        for start in range(count):
            spent[..., start:] += cohorts[..., start, None] * self.per_patient[:, : count - start]
        return spent

    @property
    def current(self) -> Floats:
        return np.asarray(self.spending[0].sum(axis=0))

    @property
    def future(self) -> Floats:
        return np.asarray(self.spending[1].sum(axis=0))

    @property
    def impact(self) -> Floats:
        return self.future - self.current

    @property
    def total(self) -> float:
        return float(self.impact.sum())

    def summary(self) -> list[str]:
        return [
            *self.basis.lines,
            "Costs are not discounted. Patients keep the strategy that they start on.",
        ]

    def to_columns(self) -> dict[str, list[Any]]:
        figures = {"starters": self.starters, "current": self.current, "future": self.future}
        figures |= {"impact": self.impact, "cumulative": self.impact.cumsum()}
        return {"year": list(self.years)} | {name: row.tolist() for name, row in figures.items()}

    def to_dict(self) -> dict[str, Any]:
        spending = self.spending
        strategies = {
            name: {
                "per_patient": self.per_patient[at].tolist(),
                "shares": _by_market(self.shares[:, at]),
                "spending": _by_market(spending[:, at]),
            }
            for at, name in enumerate(self.basis.names)
        }
        own = {"total": self.total, "strategies": strategies}
        return {**self.basis.about, **self.to_columns(), **own}

    def __str__(self) -> str:
        money = map(self._heading, ("current", "future", "impact"))
        rows = [["year", "starters", *money, "cumulative"]]
        rows += [[*map(rounded, row)] for row in zip(*self.to_columns().values(), strict=True)]
        used = np.flatnonzero(self.shares.any(axis=(0, 2))).tolist()
        parts = "\n".join(self.summary()), text.columns(rows, ">" * 6), self._markets(used)
        return "\n\n".join(filter(None, [*parts, "\n".join(self.basis.legend(used))]))

    def _heading(self, name: str) -> str:
        return f"{name} ({unit})" if (unit := self.basis.unit("cost")) else name

    def _markets(self, used: list[int]) -> str:
        rows = [["share of starters", "in year", *map(str, self.years)]]
        for title, market in _by_market(self.shares).items():
            rows += [[title, self.basis.names[at], *map(rounded, market[at])] for at in used]
        return text.columns(rows, "<<" + ">" * len(self.years))


def _by_market(values: Floats) -> dict[str, Any]:
    return dict(zip(("current", "future"), values.tolist(), strict=True))
