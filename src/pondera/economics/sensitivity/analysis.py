"""What the results of the sensitivity analyses have in common."""

from abc import abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from pondera.base import text
from pondera.economics.reported import Reported
from pondera.economics.sensitivity.measure import Measure, Reading

_MOST_SKIPPED_SHOWN = 12


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Reported):
    """`wtp` is None if none was given, and for a model without criteria."""

    wtp: float | None

    @property
    @abstractmethod
    def title(self) -> str: ...

    @abstractmethod
    def _body(self) -> list[str]:
        """Return the tables and remarks that are printed below the summary."""

    @abstractmethod
    def _data(self) -> dict[str, Any]: ...

    @abstractmethod
    def legend(self) -> list[str]:
        """Spell out each strategy that is printed under a name which does not say all it does."""

    def summary(self) -> list[str]:
        """Return the title and all that the result rests on, a line for each."""
        lines = [text.printable(self.title), *self.basis.lines]
        if self.wtp is not None:
            lines.append(f"Willingness to pay: {text.amount(self.wtp)}")
        return lines + self._doubts()

    def _doubts(self) -> list[str]:
        doubt = (
            "Only the strategies that are best at some trial values are compared. "
            "Another may be better elsewhere."
        )
        return [] if self.basis.is_complete else [doubt]

    def to_dict(self) -> dict[str, Any]:
        compared = {"strategies": list(self.basis.names), "is_complete": self.basis.is_complete}
        return {**self.basis.about, **compared, "wtp": self.wtp, **self._data()}

    def sections(self) -> list[str]:
        """Return all that is printed below the summary."""
        return [*self._body(), "\n".join(self.legend())]


@dataclass(frozen=True, repr=False, eq=False)
class OneAtATime(Analysis):
    """One `measure` as each input moves alone. `base` is its value when none does."""

    measure: Measure
    base: Reading
    skipped: Mapping[str, str]  # each parameter that was not varied, and why

    @property
    def title(self) -> str:
        return self.measure.title + (f", in {self.measure.unit}" if self.measure.unit else "")

    def legend(self) -> list[str]:
        return self.basis.legend(self.measure.compared)

    def summary(self) -> list[str]:
        return [*super().summary(), f"At base values: {self.base}"]

    def _data(self) -> dict[str, Any]:
        return {
            "outcome": self.measure.outcome,
            "compared": [self.basis.names[at] for at in self.measure.compared],
            "base": self.base._asdict(),
            "skipped": dict(self.skipped),
        }

    def not_varied(self) -> str:
        """Say which parameters were skipped, with a line for each reason."""
        lines = []
        for why in dict.fromkeys(self.skipped.values()):
            names = [name for name, reason in self.skipped.items() if reason == why]
            more = len(names) - _MOST_SKIPPED_SHOWN
            shown = ", ".join(names[:_MOST_SKIPPED_SHOWN]) + f" and {more} more" * (more > 0)
            lines.append(f"Not varied ({why}): {shown}")
        return "\n".join(lines)
