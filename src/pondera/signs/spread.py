"""One probability in every draw, and two of them side by side."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError
from pondera.base.result import Result
from pondera.base.text import columns, printable, probability
from pondera.base.tidy import as_columns
from pondera.model.names import finite_number
from pondera.model.parameter import tail_of
from pondera.signs.mixing import Mixing

_TIE = 1e-12  # the share by which rounding may part two equal probabilities
_HEADINGS = ("quantity", "mean", "2.5%", "97.5%")


@dataclass(frozen=True, slots=True)
class Basis:
    """Which draws a result rests on. Only results on the very same ones can be paired."""

    seed: int
    mixing: Mixing
    utilities: dict[str, tuple[float, float]]  # the range of each node's blank ones
    token: bytes = field(default=b"", repr=False)

    @property
    def lines(self) -> list[str]:
        ranges = (
            f"Blank utilities of {name!r} lie between {low:g} and {high:g}."
            for name, (low, high) in self.utilities.items()
        )
        return [
            f"{self.mixing.draws:,} draws from seed {self.seed}. {self.mixing.summary}",
            *ranges,
        ]

    @property
    def about(self) -> dict[str, Any]:
        ranges = {name: list(ends) for name, ends in self.utilities.items()}
        about = {"draws": self.mixing.draws, "seed": self.seed, "mixing": self.mixing.to_dict()}
        return about | ({"blank_utilities": ranges} if ranges else {})


class FromDraws(Result):
    """A result that prints as some parts, and then the draws that it rests on."""

    basis: Basis

    @abstractmethod
    def body(self) -> list[str]: ...

    def sections(self) -> list[str]:
        return [*self.body(), "\n".join(map(printable, self.basis.lines))]

    def __str__(self) -> str:
        return "\n\n".join(self.sections())


@dataclass(frozen=True, eq=False, repr=False)
class Spread(FromDraws):
    """The distribution of a probability over the draws. `values` has one for each."""

    label: str
    values: Floats
    basis: Basis

    @property
    def mean(self) -> float:
        return float(self.values.mean())

    def interval(self, level: float = 0.95) -> tuple[float, float]:
        """Return the quantiles between which the middle `level` of the draws fall."""
        low, high = np.quantile(self.values, [tail_of(level), 1 - tail_of(level)])
        return float(low), float(high)

    def exceeds(self, other: Spread | float) -> float:
        """Return the share of draws in which this is above a number, or another in that draw."""
        if isinstance(other, Spread) and other.basis.token != self.basis.token:
            raise PonderaError("these come from different draws. Ask both of the same worlds.")
        bar = other.values if isinstance(other, Spread) else finite_number(other, "what it exceeds")
        return float(np.mean(self.values - bar > _TIE * self.values))

    def versus(self, other: Spread) -> Paired:
        """Return both distributions, and how often each is the higher."""
        if not isinstance(other, Spread):
            raise PonderaError(f"compare it with another distribution, not with {other!r:.40}.")
        return Paired(self, other, self.exceeds(other), other.exceeds(self), self.basis)

    def figures(self) -> dict[str, Any]:
        return {"quantity": self.label, "mean": self.mean, "interval": list(self.interval())}

    def cells(self) -> tuple[str, ...]:
        return self.label, *map(probability, (self.mean, *self.interval()))

    def to_dict(self) -> dict[str, Any]:
        return self.figures() | self.basis.about

    def to_columns(self) -> dict[str, list[Any]]:
        return {"draw": list(range(len(self.values))), self.label: self.values.tolist()}

    def body(self) -> list[str]:
        return [table_of([self])]


@dataclass(frozen=True, eq=False, repr=False)
class Paired(FromDraws):
    """Two distributions, and the shares of draws in which the first is higher and lower."""

    first: Spread
    second: Spread
    higher: float
    lower: float
    basis: Basis

    @property
    def verdict(self) -> str:
        return (
            f"The first is higher in {self.higher:.1%} of the draws, and lower in {self.lower:.1%}."
        )

    def to_dict(self) -> dict[str, Any]:
        both = {"first": self.first.figures(), "second": self.second.figures()}
        return both | {"higher": self.higher, "lower": self.lower} | self.basis.about

    def to_columns(self) -> dict[str, list[Any]]:
        return self.first.to_columns() | self.second.to_columns()

    def body(self) -> list[str]:
        return [table_of([self.first, self.second]), self.verdict]


@dataclass(frozen=True, eq=False, repr=False)
class Spreads(FromDraws):
    """The distributions of several probabilities, a row for each."""

    parts: tuple[Spread, ...]
    basis: Basis

    def to_dict(self) -> dict[str, Any]:
        return {"probabilities": [one.figures() for one in self.parts]} | self.basis.about

    def to_columns(self) -> dict[str, list[Any]]:
        rows = [(one.label, one.mean, *one.interval()) for one in self.parts]
        return as_columns(_HEADINGS, rows)

    def body(self) -> list[str]:
        return [table_of(self.parts)]


def table_of(spreads: Sequence[Spread]) -> str:
    return columns([_HEADINGS, *(one.cells() for one in spreads)], "<>>>")
