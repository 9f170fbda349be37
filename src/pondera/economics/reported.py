"""An economic result that prints what it rests on, and then its tables."""

from abc import abstractmethod
from dataclasses import dataclass

from pondera.base.result import Result
from pondera.economics.basis import Basis


@dataclass(frozen=True, repr=False, eq=False)
class Reported(Result):
    basis: Basis

    def summary(self) -> list[str]:
        """Return all that the result rests on, a line for each."""
        return list(self.basis.lines)

    @abstractmethod
    def sections(self) -> list[str]:
        """Return the tables and notes that are printed below the summary."""

    def __str__(self) -> str:
        return "\n\n".join(filter(None, ["\n".join(self.summary()), *self.sections()]))
