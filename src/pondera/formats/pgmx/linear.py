"""An expression as a sum of coefficients times covariates, and back."""

from collections.abc import Iterator, Sequence
from functools import reduce
from typing import NamedTuple

from pondera.base.errors import PonderaError, listing
from pondera.model.expressions import Apply, Expression, Number, Use, as_term, joined, number_in

_LONGEST_RUN = 32  # of additions in a row, each of which makes an expression deeper
_ONE = Number(1.0)


class Summand(NamedTuple):
    coefficient: float | Use
    covariate: Expression | None = None  # None for the constant

    @property
    def term(self) -> Expression:
        if self.covariate is None:
            return as_term(self.coefficient)
        if self.coefficient == 1:
            return self.covariate
        return Apply("*", (as_term(self.coefficient), self.covariate))

    def negated(self) -> "Summand":
        if isinstance(self.coefficient, Use):
            return Summand(self.coefficient, Apply("negative", (self.covariate or _ONE,)))
        return Summand(0 - self.coefficient, self.covariate)


def total(summands: Sequence[Summand]) -> Expression:
    """Return the sum as a person would write it.

    >>> print(total([Summand(0.0), Summand(Use("b", 0)), Summand(-2.0, Use("x"))]))
    b[0] - 2 * x
    """
    kept = [summand for summand in summands if summand != Summand(0.0)] or [Summand(0.0)]
    runs = [kept[at : at + _LONGEST_RUN] for at in range(0, len(kept), _LONGEST_RUN)]
    return joined("+", [reduce(_plus, run[1:], run[0].term) for run in runs])


def _plus(before: Expression, summand: Summand) -> Expression:
    if not isinstance(summand.coefficient, Use) and summand.coefficient < 0:
        return Apply("-", (before, summand.negated().term))
    return Apply("+", (before, summand.term))


def summands(expression: Expression) -> Iterator[Summand]:
    """Split an expression so that each parameter is a coefficient, or refuse it.

    >>> from pondera.model.formula import parse
    >>> [str(summand.term) for summand in summands(parse("3 + 2 * (a - b) / {x}"))]
    ['3', 'a * (2 / {x})', 'b * (-1 * 2 / {x})']
    """
    match expression:
        case Use():
            yield Summand(expression)
        case Apply("+" | "-" as sign, (left, right)):
            yield from summands(left)
            last = summands(right) if right.parameters else [_certain(right)]
            yield from last if sign == "+" else map(Summand.negated, last)
        case _ if not expression.parameters:
            yield _certain(expression)
        case Apply("negative", (inner,)):
            yield from map(Summand.negated, summands(inner))
        case Apply("*" | "/" as sign, (inner, factor)) if not factor.parameters:
            yield from (_scaled(summand, sign, factor) for summand in summands(inner))
        case Apply("*", (factor, inner)) if not factor.parameters:
            yield from (_scaled(summand, "*", factor) for summand in summands(inner))
        case _:
            raise PonderaError(
                f"ProbModelXML can draw only the coefficients of a regression, so {expression} "
                f"would lose the distribution of {listing(sorted(expression.parameters))}. "
                "Save it as .toml."
            )


def _certain(term: Expression) -> Summand:
    if (value := number_in(term)) is not None:
        return Summand(value)
    match term:
        case Apply("*", (factor, covariate)) if (value := number_in(factor)) is not None:
            return Summand(value, covariate)
    return Summand(1.0, term)


def _scaled(summand: Summand, sign: str, factor: Expression) -> Summand:
    if summand.covariate is None and sign == "*":
        return Summand(summand.coefficient, factor)
    return Summand(summand.coefficient, Apply(sign, (summand.covariate or _ONE, factor)))
