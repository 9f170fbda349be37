"""Cells that are not plain numbers: an expression, or the rest of a column."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.model import expressions
from pondera.model.expressions import KEYWORDS, Apply, Expression, Name, as_term, joined
from pondera.model.expressions import Use as Use
from pondera.model.expressions.evaluation import NOT_FINITE
from pondera.model.expressions.terms import Quoted

RESERVED = ("rest", *KEYWORDS)

ONLY_NUMBERS = "a cell can use only numbers, parameters and numeric parents."

_REST = re.compile(r"rest(?:\((\d+\.?\d*(?:e[-+]?\d{1,2})?)\))?")


@dataclass(frozen=True, slots=True)
class Rest:
    """What the other cells leave of 1. Several in one column share it by their weights."""

    weight: float = 1.0

    def __str__(self) -> str:
        return "rest" if self.weight == 1 else f"rest({self.weight!r})"


Formula: TypeAlias = Expression | Rest


def parse(text: str) -> Formula:
    """Read a cell that is written as text.

    >>> parse("shares[2]"), parse("rest")
    (Use(parameter='shares', component=2), Rest(weight=1.0))
    """
    if match := _REST.fullmatch(text.strip()):
        return Rest(float(match[1] or 1))
    return expressions.parse(text).rewritten(_in_cell)


def _in_cell(term: Expression) -> Expression:
    if isinstance(term, Quoted):
        raise term.place.error(f"{ONLY_NUMBERS} Remove this name.")
    if term == Name("rest"):
        raise term.place.error("'rest' must fill its cell alone. Give it a weight as in 'rest(2)'.")
    return Use(term.name, place=term.place) if isinstance(term, Name) else term


def values_of(cell: Expression, draws: Mapping[str, Floats]) -> Floats:
    """Return a cell's value in each draw."""
    values = expressions.evaluate(cell, draws)
    if np.isnan(values).any():
        raise PonderaError(f"{cell} is not a finite number. {NOT_FINITE}")
    return values


class Balanced(list[float | Expression]):
    """A column that sums to 1 whatever its cells come to."""


def without_rests(column: Sequence[float | Formula]) -> list[float | Expression]:
    """Return a column with each `Rest` spelt out.

    >>> print(*without_rests([0.25, parse("p"), parse("rest")]), sep=", ")
    0.25, p, 0.75 - p
    """
    total = sum(cell.weight for cell in column if isinstance(cell, Rest))
    left: float | Expression = 1.0 - sum(cell for cell in column if isinstance(cell, float))
    if terms := [cell for cell in column if isinstance(cell, Expression)]:
        left = Apply("-", (as_term(left), joined("+", terms)))

    def share(weight: float) -> float | Expression:
        if weight in (0, total):
            return left if weight else 0.0
        return Apply("*", (as_term(left), as_term(weight / total)))

    cells = [share(cell.weight) if isinstance(cell, Rest) else cell for cell in column]
    return Balanced(cells) if total else cells
