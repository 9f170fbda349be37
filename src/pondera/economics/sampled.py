"""What the results of a probabilistic analysis share: where they came from, and saying so."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any

from pondera.economics.reported import Reported

_MOST_PRICES_SHOWN = 21
_INCOMPLETE = (
    "Only strategies that were optimal in pilot draws are compared: EVPI is a lower bound."
)


@dataclass(frozen=True, repr=False, eq=False)
class Sampled(Reported):
    """A result that rests on `n` draws from `seed`."""

    n: int
    seed: int

    @property
    def names(self) -> Sequence[str]:
        """The name of each strategy."""
        return self.basis.names

    def summary(self) -> list[str]:
        """Return all that the result rests on, a line for each."""
        lines = [*self.basis.lines, f"{self.n:,} draws, seed {self.seed}"]
        is_said = self.basis.is_complete or any("lower bound" in line for line in lines)
        return lines if is_said else [*lines, _INCOMPLETE]

    def to_dict(self) -> dict[str, Any]:
        run = {"draws": self.n, "seed": self.seed, "is_complete": self.basis.is_complete}
        return {**self.basis.about, **run, **self._figures()}

    @abstractmethod
    def _figures(self) -> dict[str, Any]:
        """Return the result's own part of `to_dict`."""

    def _priced(self, columns: dict[str, Any]) -> dict[str, Any]:
        """Leave out the willingness to pay where the model has no use for one."""
        return {k: v for k, v in columns.items() if k != "wtp" or self.basis.is_priced}


def shown_prices(count: int) -> tuple[range, str]:
    """Return which of many prices to print, and a note if that leaves some out."""
    shown = range(0, count, ceil(count / _MOST_PRICES_SHOWN))
    note = f"Showing {len(shown)} of {count} prices. An exported table has every price."
    return shown, note * (len(shown) < count)


def rounded(value: float, digits: int = 5) -> str:
    """Write an estimate to a few significant digits, but with all those before its point.

    >>> rounded(44710.27), rounded(8.0021347), rounded(181.3, 2), rounded(0.0020912, 2)
    ('44710', '8.0021', '181', '0.0021')
    """
    is_long = 10 ** (digits - 1) <= abs(value) < 1e15
    return f"{value:.0f}" if is_long else f"{value + 0.0:.{digits}g}"
