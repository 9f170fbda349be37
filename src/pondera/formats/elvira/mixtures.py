"""Mixtures of truncated exponentials, as expressions and back.

Follows Moral, Rumí and Salmerón (2001), "Mixtures of truncated exponentials in hybrid Bayesian
networks". Only terms with a positive factor are distributions that can be mixed.
"""

from collections.abc import Sequence
from math import exp, expm1, fsum, inf
from typing import NamedTuple

from pondera.base.errors import PonderaError
from pondera.formats.infix import Untranslatable
from pondera.model.expressions import Apply, Expression, Number, Random, as_term, number_in


class Term(NamedTuple):
    """The density `factor * exp(rate * x)`, from `low` to `high`."""

    factor: float
    rate: float
    low: float
    high: float

    @property
    def mass(self) -> float:
        width, steepness = self.high - self.low, abs(self.rate)
        peak = max(self.rate * self.low, self.rate * self.high)
        extent = -expm1(-steepness * width) / steepness if steepness else width
        if abs(peak) > 700 or not 0 < (mass := self.factor * exp(peak) * extent) < inf:
            raise PonderaError("a term of its density is too large or too small. Rescale the node.")
        return mass


def mixture(terms: Sequence[Term]) -> Expression:
    """Return the distribution whose density is in proportion to the sum of the terms.

    >>> print(mixture([Term(1, 0, 0, 1), Term(3, 0, 1, 2)]))
    Uniform(0, 1) if Bernoulli(0.25) else Uniform(1, 2)
    """
    if len(terms) == 1:
        return _draw(terms[0])
    halves = terms[: len(terms) // 2], terms[len(terms) // 2 :]  # which keeps it shallow
    first, second = (fsum(term.mass for term in half) for half in halves)
    choice = Random("Bernoulli", (("p", as_term(first / (first + second))),))
    return Apply("if", (mixture(halves[0]), choice, mixture(halves[1])))


def _draw(term: Term) -> Expression:
    low, high = as_term(term.low), as_term(term.high)
    if not term.rate:
        return Random("Uniform", (("low", low), ("high", high)))
    decay = Random("Exponential", (("rate", as_term(abs(term.rate))),))
    cut = Random("truncate", (("distribution", decay), ("high", as_term(term.high - term.low))))
    return Apply("+", (low, cut)) if term.rate < 0 else Apply("-", (high, cut))


def terms_of(expression: Expression, share: float = 1.0) -> list[Term]:
    """Undo `mixture`, or raise `Untranslatable`."""
    match expression:
        case Apply("if", (first, Random("Bernoulli", ((_, Number(p)),)), second)) if p <= 1:
            return [*terms_of(first, share * p), *terms_of(second, share * (1 - p))]
        case Random("Uniform", ((_, low), (_, high))):
            term = Term(1.0, 0.0, _constant(low), _constant(high))
        case Apply("+", (start, cut)):
            (rate, width), end = _decay(cut), _constant(start)
            term = Term(1.0, -rate, end, _tidy(end + width))
        case Apply("-", (start, cut)):
            (rate, width), end = _decay(cut), _constant(start)
            term = Term(1.0, rate, _tidy(end - width), end)
        case _:
            rate, width = _decay(expression)
            term = Term(1.0, -rate, 0.0, width)
    return [term._replace(factor=share / term.mass)] if share else []


def _decay(cut: Expression) -> tuple[float, float]:
    match cut:
        case Random(
            "truncate",
            ((_, Random("Exponential", (("rate", Number(rate)),))), ("high", Number(width))),
        ):
            return rate, width
    raise Untranslatable


def _constant(term: Expression) -> float:
    if (value := number_in(term)) is None:
        raise Untranslatable
    return value


def _tidy(end: float) -> float:
    """Undo the rounding of a width, or neighbouring terms would not meet."""
    return float(f"{end:.14g}")
