"""The ways to state each family of distributions, and the checks on their arguments."""

from collections.abc import Callable, Mapping
from math import isfinite, log, log1p, sqrt
from typing import Any, NamedTuple

import numpy as np

from pondera.base.errors import PonderaError, listing, remedy
from pondera.model import formula
from pondera.model.distributions import covariance, laws
from pondera.model.distributions.laws import Law
from pondera.model.parameter import tail_of

_SYNONYMS = {"se": "sd"}
_DEPTHS = ("a number", "a list of numbers", "a list of rows of numbers")


class _Form(NamedTuple):
    """`make` takes the arguments that are `needed` in order, and the `optional` ones by name."""

    needed: tuple[str, ...]
    make: Callable[..., Law]
    optional: tuple[str, ...] = ()


def law_of(family: object, arguments: tuple[tuple[str, Any], ...]) -> Law:
    """Return the law that a family's arguments state, or say why they state none."""
    if not isinstance(family, str) or family not in _FAMILIES:
        raise PonderaError(f"there is no distribution {family!r}. {remedy(family, _FAMILIES)}")
    try:
        given = _by_name(arguments, _FAMILIES[family])
        form = _form_for(given, _FAMILIES[family])
        for name, value in given.items():
            _require_kind(name, value, _LISTS.get((family, name), 0))
        return _made(form, given)
    except PonderaError as error:
        raise PonderaError(f"{family} distribution: {error}") from None


def ways_to_state() -> list[tuple[str, tuple[str, ...]]]:
    """Return each family that draws one number, with each set of arguments that states it."""
    others = {family for family, _ in _LISTS} | {"exact", "complement"}
    return [(f, form.needed) for f, forms in _FAMILIES.items() if f not in others for form in forms]


def _by_name(arguments: tuple[tuple[str, Any], ...], forms: list[_Form]) -> dict[str, Any]:
    known = dict.fromkeys(name for form in forms for name in form.needed + form.optional)
    given: dict[str, Any] = {}
    for spelling, value in arguments:
        name = _SYNONYMS.get(spelling, spelling)
        if name not in known:
            raise PonderaError(f"it has no argument {spelling!r}. {remedy(spelling, known)}")
        if name in given:
            raise PonderaError(f"{name!r} is given twice. Remove one.")
        given[name] = value
    return given


def _form_for(given: Mapping[str, Any], forms: list[_Form]) -> _Form:
    for form in forms:
        if set(form.needed) == set(given) - set(form.optional):
            return form
    choices = " or ".join(f"({', '.join(form.needed)})" for form in forms)
    raise PonderaError(f"it cannot be made from {listing(given) or 'nothing'}. Give {choices}.")


def _require_kind(name: str, value: object, depth: int) -> None:
    if name != "of" and not _has_depth(value, depth):
        raise PonderaError(f"{name!r} must be {_DEPTHS[depth]}, not {value!r}.")


def _has_depth(value: object, depth: int) -> bool:
    if not depth:
        return isinstance(value, float)
    return isinstance(value, tuple) and bool(value) and all(_has_depth(v, depth - 1) for v in value)


def _made(form: _Form, given: Mapping[str, Any]) -> Law:
    try:
        optional = {name: given[name] for name in form.optional if name in given}
        law = form.make(*(given[name] for name in form.needed), **optional)
        if isinstance(law, laws.Complement) or np.isfinite(law.expectation()).all():
            return law
    except ArithmeticError:
        pass
    raise PonderaError("its arguments are too extreme to compute with. Check their units.")


def _positive(**arguments: float) -> None:
    for name, value in arguments.items():
        if not isfinite(value):  # derived from arguments that were each finite
            raise OverflowError
        if value <= 0:
            is_spread = value == 0 and name in ("sd", "sigma")
            advice = " A number that is certain needs no distribution." * is_spread
            raise PonderaError(f"{name!r} must be above 0, not {value:g}.{advice}")


def _require_order(low: float, high: float, **within: float) -> None:
    if low >= high:
        raise PonderaError(f"'low' is {low:g} and 'high' is {high:g}. Make 'low' the smaller.")
    _positive(width=high - low)
    for name, value in within.items():
        if not low <= value <= high:
            raise PonderaError(f"{name!r} is {value:g}. Put it between {low:g} and {high:g}.")


def _standard_error(low: float, high: float, level: float) -> float:
    """Return that of the normal estimate whose confidence interval is as wide."""
    return (high - low) / (-2 * laws.normal_quantile(tail_of(level)))


def _by_interval(
    by_moments: Callable[[float, float], Law], least: float = -np.inf, most: float = np.inf
) -> _Form:
    def make(mean: float, low: float, high: float, level: float = 0.95) -> Law:
        _require_order(low, high, mean=mean)
        if low < least or high > most:
            raise PonderaError(
                f"the interval from {low:g} to {high:g} leaves its range, {least:g} to {most:g}. "
                "Check the units, or use another family."
            )
        return by_moments(mean, _standard_error(low, high, level))

    return _Form(("mean", "low", "high"), make, ("level",))


def _beta(alpha: float, beta: float) -> Law:
    _positive(alpha=alpha, beta=beta, total=alpha + beta)
    return laws.Beta(alpha, beta)


def _beta_by_moments(mean: float, sd: float) -> Law:
    if not 0 < mean < 1:
        raise PonderaError(f"'mean' must lie between 0 and 1, not {mean:g}. Write 20% as 0.2.")
    _positive(sd=sd)
    size = mean * (1 - mean) / sd**2 - 1
    if size <= 0:
        raise PonderaError(
            f"with a mean of {mean:g} the standard deviation must be below "
            f"{sqrt(mean * (1 - mean)):.4g}, not {sd:.4g}. Give the standard error of the mean."
        )
    return _beta(mean * size, (1 - mean) * size)


def _gamma(shape: float, scale: float) -> Law:
    _positive(shape=shape, scale=scale)
    return laws.Gamma(shape, scale)


def _gamma_by_rate(shape: float, rate: float) -> Law:
    _positive(rate=rate)
    return _gamma(shape, 1 / rate)


def _gamma_by_moments(mean: float, sd: float) -> Law:
    _positive(mean=mean, sd=sd)
    return _gamma((mean / sd) ** 2, sd**2 / mean)


def _stages(shape: float) -> float:
    if not shape.is_integer():
        raise PonderaError(f"'shape' must be a whole number, not {shape:g}. Or use a gamma.")
    return shape


def _normal(mean: float, sd: float) -> Law:
    _positive(sd=sd)
    return laws.Normal(mean, sd)


def _lognormal(mu: float, sigma: float) -> Law:
    _positive(sigma=sigma)
    return laws.LogNormal(mu, sigma)


def _lognormal_by_median(median: float, sigma: float) -> Law:
    _positive(median=median)
    return _lognormal(log(median), sigma)


def _lognormal_by_moments(mean: float, sd: float) -> Law:
    _positive(mean=mean, sd=sd)
    return _lognormal_by_mean(mean, sqrt(log1p((sd / mean) ** 2)))


def _lognormal_by_mean(mean: float, sigma: float) -> Law:
    return _lognormal(log(mean) - sigma**2 / 2, sigma)


def _by_ratio_interval(centre: str, by_sigma: Callable[[float, float], Law]) -> _Form:
    def make(value: float, low: float, high: float, level: float = 0.95) -> Law:
        _positive(low=low)
        _require_order(low, high, **{centre: value})
        return by_sigma(value, _standard_error(log(low), log(high), level))

    return _Form((centre, "low", "high"), make, ("level",))


def _uniform(low: float, high: float) -> Law:
    _require_order(low, high)
    return laws.Uniform(low, high)


def _triangular(low: float, high: float, mode: float) -> Law:
    _require_order(low, high, mode=mode)
    return laws.Triangular(low, high, mode)


def _dirichlet(alpha: tuple[float, ...]) -> Law:
    if min(alpha) < 0 or max(alpha) == 0:
        raise PonderaError(
            f"'alpha' is {list(alpha)}. Give counts that are 0 or more, and not all 0."
        )
    _positive(total=sum(alpha))
    return laws.Dirichlet(alpha)


def _multivariate(name: str, factor_of: Callable[[Any], Any]) -> _Form:
    def make(mean: tuple[float, ...], rows: tuple[tuple[float, ...], ...]) -> Law:
        if {len(rows), *map(len, rows)} != {len(mean)}:
            raise PonderaError(
                f"'mean' has {len(mean)} components. "
                f"Give {name!r} {len(mean)} rows of {len(mean)} numbers."
            )
        factor = factor_of(np.array(rows)).tolist()
        return laws.MultivariateNormal(mean, tuple(map(tuple, factor)))

    return _Form(("mean", name), make)


def _complement(of: object, fixed: float = 0.0, share: float = 1.0) -> Law:
    for name, value in (("fixed", fixed), ("share", share)):
        if not 0 <= value <= 1:
            raise PonderaError(f"{name!r} must lie between 0 and 1, not {value:g}.")
    return laws.Complement(tuple(map(_use, of if isinstance(of, tuple) else (of,))), fixed, share)


def _use(text: object) -> formula.Use:
    use = formula.parse(text) if isinstance(text, str) else None
    if not isinstance(use, formula.Use):
        raise PonderaError(f"'of' must name parameters, as in 'p' or 'shares[0]', not {text!r}.")
    return use


_FAMILIES = {
    "beta": [
        _Form(("alpha", "beta"), _beta),
        _Form(("mean", "sd"), _beta_by_moments),
        _by_interval(_beta_by_moments, least=0, most=1),
    ],
    "gamma": [
        _Form(("shape", "scale"), _gamma),
        _Form(("shape", "rate"), _gamma_by_rate),
        _Form(("mean", "sd"), _gamma_by_moments),
        _by_interval(_gamma_by_moments, least=0),
    ],
    "erlang": [
        _Form(("shape", "rate"), lambda shape, rate: _gamma_by_rate(_stages(shape), rate)),
        _Form(("shape", "scale"), lambda shape, scale: _gamma(_stages(shape), scale)),
    ],
    "lognormal": [
        _Form(("mu", "sigma"), _lognormal),
        _Form(("median", "sigma"), _lognormal_by_median),
        _Form(("mean", "sd"), _lognormal_by_moments),
        _by_ratio_interval("median", _lognormal_by_median),
        _by_ratio_interval("mean", _lognormal_by_mean),
    ],
    "normal": [_Form(("mean", "sd"), _normal), _by_interval(_normal)],
    "uniform": [_Form(("low", "high"), _uniform)],
    "triangular": [_Form(("low", "high", "mode"), _triangular)],
    "dirichlet": [_Form(("alpha",), _dirichlet)],
    "multivariate_normal": [
        _multivariate("covariance", covariance.factor_of),
        _multivariate("cholesky", covariance.checked_cholesky),
    ],
    "exact": [_Form(("value",), laws.Exact)],
    "complement": [_Form(("of",), _complement, ("fixed", "share"))],
}
# How deeply each argument that is not one number is nested.
_LISTS = {
    ("dirichlet", "alpha"): 1,
    ("multivariate_normal", "mean"): 1,
    ("multivariate_normal", "covariance"): 2,
    ("multivariate_normal", "cholesky"): 2,
}
