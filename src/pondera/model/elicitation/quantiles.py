"""A distribution that comes as near as it can to some stated quantiles."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from math import inf, isfinite
from typing import Any

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, remedy
from pondera.base.result import Result
from pondera.model.elicitation.laws import LAWS, Law, Stated
from pondera.model.names import finite_number

FAMILIES = tuple(LAWS)
MOST_QUANTILES = 1000
_FAR = 1e6  # the error of a quantile that is no number, in gaps
_LEAST_MASS = 1e-6  # that truncation may leave; with less, the quantiles lose their digits
_POOR = 0.1


@dataclass(frozen=True, repr=False)
class QuantileFit(Result):
    """`expression` is ready to be a relation. `stated` and `fitted` are values by share.

    `misfit` is the root mean square of their differences, each as a part of the gap from that
    stated value to the nearest other one.
    """

    family: str
    expression: str
    stated: Mapping[float, float]
    fitted: Mapping[float, float]
    misfit: float
    misfits: Mapping[str, float]  # of every family that was tried

    def to_columns(self) -> dict[str, list[Any]]:
        stated, fitted = [*self.stated.values()], [*self.fitted.values()]
        return {"share": [*self.stated], "stated": stated, "fitted": fitted}

    def to_dict(self) -> dict[str, Any]:
        about = {"family": self.family, "expression": self.expression, "misfit": self.misfit}
        return about | self.to_columns() | {"misfits": dict(self.misfits)}

    def summary(self) -> list[str]:
        others = [f"{f} {m:.2g}" for f, m in self.misfits.items() if f != self.family]
        lines = [f"Misfit {self.misfit:.2g}" + f" ({', '.join(others)})" * bool(others)]
        advice = "The fit is poor. Check the quantiles, give a bound, or try another family."
        return [self.expression, *lines, *[advice] * (self.misfit > _POOR)]

    def __str__(self) -> str:
        columns = self.to_columns()
        rows = [[*map(text.amount, row)] for row in zip(*columns.values(), strict=True)]
        return "\n".join([*self.summary(), "", text.columns([[*columns], *rows], ">>>")])


def fit_quantiles(
    quantiles: Mapping[float, float],
    family: str | None = None,
    *,
    low: float | None = None,
    high: float | None = None,
) -> QuantileFit:
    """Return the distribution whose quantiles are nearest to these, given as {share: value}.

    It has no mass below `low` or above `high`. With no `family`, it is the best of Normal,
    LogNormal, Gamma and Weibull, and of Beta if both bounds are given.

    >>> fit_quantiles({0.025: 80.4, 0.5: 100, 0.975: 119.6}).expression
    'Normal(100, sd=10)'
    """
    stated = _checked(quantiles, low, high)
    with np.errstate(all="ignore"):
        fits = {name: _fitted(LAWS[name], stated) for name in _families(family, stated)}
        found = {name: _quantiles(LAWS[name], fit, stated) for name, fit in fits.items()}
    misfits = {name: _misfit(values, stated) for name, values in found.items()}
    best = min(misfits, key=misfits.__getitem__)
    if not np.isfinite(found[best]).all():
        raise PonderaError(f"no {best} comes near these quantiles. Try another family.")
    shares = stated.shares.tolist()
    given, fitted = (dict(zip(shares, v.tolist(), strict=True)) for v in (stated[1], found[best]))
    written = _written(best, fits[best], stated)
    return QuantileFit(best, written, given, fitted, misfits[best], misfits)


def _checked(quantiles: Mapping[float, float], low: float | None, high: float | None) -> Stated:
    if not isinstance(quantiles, Mapping) or not 2 <= len(quantiles) <= MOST_QUANTILES:
        raise PonderaError(
            f"give from 2 to {MOST_QUANTILES:,} quantiles by their shares, as in "
            "{0.05: 2, 0.5: 5, 0.95: 12}."
        )
    pairs = sorted((_share(s), finite_number(v, "a quantile")) for s, v in quantiles.items())
    for (share, value), (next_share, next_value) in pairwise(pairs):
        if next_value <= value:
            raise PonderaError(
                f"quantiles must rise with their shares, but {value:g} at {share:g} is followed "
                f"by {next_value:g} at {next_share:g}. Correct one of them."
            )
    low = -inf if low in (None, -inf) else finite_number(low, "low")
    high = inf if high in (None, inf) else finite_number(high, "high")
    if outside := [value for _, value in pairs if not low < value < high]:
        raise PonderaError(
            f"the quantile {outside[0]:g} is not strictly between low={low:g} and high={high:g}. "
            "Move the bound."
        )
    shares, values = np.array(pairs).T
    return Stated(shares, values, low, high)


def _share(share: float) -> float:
    if not 0 < finite_number(share, "the share of a quantile") < 1:
        raise PonderaError(
            f"a share lies strictly between 0 and 1, such as 0.95, and {share:g} does not. "
            "Give the least and greatest values as low and high."
        )
    return float(share)


def _families(family: str | None, stated: Stated) -> list[str]:
    """Return the families to try. Of two that fit equally well, the first is taken."""
    if family is None:
        skewed = ["LogNormal", "Gamma", "Weibull"]
        if isfinite(stated.low):
            return ["Beta"] * isfinite(stated.high) + [*skewed, "Normal"]
        return ["Normal", *skewed * bool(stated.values[0] > 0)]
    name = next((name for name in LAWS if name.casefold() == str(family).casefold()), None)
    if name is None:
        raise PonderaError(f"the family {family!r} cannot be fitted. {remedy(family, LAWS)}")
    if cause := _unsuited(name, stated):
        raise PonderaError(f"{name} {cause}")
    return [name]


def _unsuited(name: str, stated: Stated) -> str:
    least, greatest = stated.values[[0, -1]]
    if (LAWS[name].is_shifted or name == "Beta") and least <= stated.floor:
        return f"starts at 0, which is not below the quantile {least:g}. Give it a low that is."
    if name == "Beta" and greatest >= stated.ceiling:
        return f"ends at {stated.ceiling:g}, and a quantile is {greatest:g}. Give it a high."
    is_open = stated.low == -inf and stated.high == inf
    if name in ("Triangular", "PERT") and is_open and len(stated.values) < 3:
        return "has three numbers to fit. Give a third quantile, or a low or a high."
    return ""


def _fitted(law: Law, stated: Stated) -> Sequence[float]:
    from scipy.optimize import least_squares

    def errors(steps: Floats) -> Floats:
        return _errors(_quantiles(law, law.guess(stated, steps), stated), stated)

    steps = least_squares(errors, np.zeros(3), bounds=(-30, 30), ftol=1e-12, gtol=1e-12).x
    return _shortened(law, law.guess(stated, steps), stated)


def _shortened(law: Law, arguments: Sequence[float], stated: Stated) -> Sequence[float]:
    """Drop the digits that move no quantile visibly. A bound stays as it was given."""
    exact, bounds = _quantiles(law, arguments, stated), (stated.low, stated.high)
    for digits in range(4, 17):
        short = [a if a in bounds else float(f"{a:.{digits}g}") for a in arguments]
        if (abs(_quantiles(law, short, stated) - exact) < 1e-4 * stated.gaps).all():
            return short
    return arguments


def _quantiles(law: Law, arguments: Sequence[float], stated: Stated) -> Floats:
    numbers, shift = np.array(arguments), stated.floor * law.is_shifted
    start, stop = 0.0, 1.0
    if law.below is not None:
        ends = np.array([0.0 if law.is_shifted else stated.low, stated.high - shift])
        start, stop = law.below(ends, *numbers)
    mass = stop - start if stop - start >= _LEAST_MASS else np.nan
    return np.asarray(shift + law.quantile(start + mass * stated.shares, *numbers))


def _errors(fitted: Floats, stated: Stated) -> Floats:
    return np.nan_to_num((fitted - stated.values) / stated.gaps, nan=_FAR).clip(-_FAR, _FAR)


def _misfit(fitted: Floats, stated: Stated) -> float:
    """Rounded, so that families that all fit exactly are tied."""
    return round(float(np.sqrt(np.mean(_errors(fitted, stated) ** 2))), 3)


def _written(name: str, arguments: Sequence[float], stated: Stated) -> str:
    law = LAWS[name]
    inner = law.arguments.format(*map(text.exact, arguments)).removesuffix(", low=0, high=1")
    if law.is_shifted and stated.floor:
        inner += f", shift={text.exact(stated.floor)}"
    bounds = {"low": -inf if law.is_shifted else stated.low, "high": stated.high}
    cuts = [f"{end}={text.exact(at)}" for end, at in bounds.items() if isfinite(at) and law.below]
    return f"truncate({name}({inner}), {', '.join(cuts)})" if cuts else f"{name}({inner})"
