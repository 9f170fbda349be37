"""An expression as a sum of coefficients times covariates, and back."""

from collections.abc import Sequence
from functools import reduce
from typing import NamedTuple

from pondera.model.expressions import Apply, Expression, Number, Use, as_term, joined

_LONGEST_RUN = 32  # of additions in a row, each of which makes an expression deeper


class Summand(NamedTuple):
    coefficient: float | Use
    covariate: Expression | None  # None for the constant

    @property
    def term(self) -> Expression:
        factor = as_term(self.coefficient)
        return factor if self.covariate is None else Apply("*", (factor, self.covariate))


def total(summands: Sequence[Summand]) -> Expression:
    """Return the sum as a person would write it.

    >>> print(total([Summand(Use("b", 0), None), Summand(-2.0, Use("x"))]))
    b[0] - 2 * x
    """
    runs = [summands[at : at + _LONGEST_RUN] for at in range(0, len(summands), _LONGEST_RUN)]
    return joined("+", [reduce(_plus, run[1:], run[0].term) for run in runs] or [Number(0.0)])


def _plus(before: Expression, summand: Summand) -> Expression:
    if isinstance(summand.coefficient, float) and summand.coefficient < 0:
        return Apply("-", (before, Summand(-summand.coefficient, summand.covariate).term))
    return Apply("+", (before, summand.term))
