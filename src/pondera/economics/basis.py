"""What every economic result rests on, and says that it does."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from pondera.base.errors import PonderaError
from pondera.decisions.objective import checked_price
from pondera.decisions.strategy import Strategy
from pondera.model import Model


@dataclass(frozen=True, eq=False)
class Basis:
    """A model with the options of one run applied, and the strategies that the run compares.

    A model without criteria is not priced: its utility stands as the effect, and costs nothing.
    """

    model: Model
    strategies: Sequence[Strategy]
    names: Sequence[str]  # short and distinct, one for each strategy
    is_complete: bool  # whether these are all the distinct strategies
    lines: Sequence[str]  # timing, findings, imposed policies and the like, for print
    about: Mapping[str, Any]  # the same as plain data

    @property
    def is_priced(self) -> bool:
        return bool(self.model.criteria)

    def unit(self, side: str) -> str:
        """Return the unit of "cost" or "effect", or nothing if its criteria do not agree on one."""
        counted = [c for c in self.model.criteria.values() if c.side == side and c.scale]
        units = {c.unit if c.scale == 1 else "" for c in counted}
        return units.pop() if len(units) == 1 else ""

    def price(self, wtp: float | None) -> float:
        """Return a checked willingness to pay. Only a model without criteria needs none."""
        if wtp is None and self.is_priced:
            raise PonderaError("give a willingness to pay (wtp), to weigh effect against cost.")
        return 1.0 if wtp is None else checked_price(wtp)
