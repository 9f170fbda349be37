"""What every economic result rests on, and says that it does."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from pondera.base import text
from pondera.base.errors import NoPrice, UnknownName, assignments, remedy
from pondera.decisions.conditions import as_data, conditions
from pondera.decisions.objective import checked_price
from pondera.decisions.plans import TablePlan
from pondera.decisions.strategy import Strategy
from pondera.markov.crossings import crossings, is_partitioned
from pondera.model import Model
from pondera.model.parameter import Draws

MOST_STRATEGIES = 100
_MOST_LINES, _LONGEST_NAME = 12, 80


@dataclass(frozen=True, eq=False)
class Basis:
    """A model with the options of one run applied, and the strategies that the run compares.

    A model without criteria is not priced: its utility stands as the effect, and costs nothing.
    """

    model: Model
    strategies: Sequence[Strategy]
    names: Sequence[str]  # short and distinct; `legend` spells out those with a number
    is_complete: bool  # whether these are all the distinct strategies
    lines: Sequence[str]  # timing, findings, imposed policies and the like, for print
    about: Mapping[str, Any]  # the same as plain data

    @classmethod
    def of(cls, strategies: Sequence[Strategy], is_complete: bool) -> "Basis":
        problem = strategies[0].problem
        about = conditions(problem), as_data(problem)
        return cls(problem.origin, strategies, _names(strategies), is_complete, *about)

    def with_crossings(self, draws: Draws | None = None) -> "Basis":
        """Say where survival curves were capped, at the base values or in these draws."""
        if not is_partitioned(self.model) or not (crossed := crossings(self.model, draws)):
            return self
        return self.noting(str(crossed).splitlines(), crossings=crossed.to_dict())

    def noting(self, lines: Sequence[str], **about: Any) -> "Basis":
        return replace(self, lines=[*self.lines, *lines], about={**self.about, **about})

    def position(self, strategy: str | int) -> int:
        """Return the place of a strategy that is given by its name or its place."""
        if type(strategy) is int and 0 <= strategy < len(self.names):
            return strategy
        if strategy not in self.names:
            raise UnknownName(f"there is no strategy {strategy!r}. {remedy(strategy, self.names)}")
        return self.names.index(strategy)

    def only(self, at: int) -> "Basis":
        return replace(
            self, strategies=[self.strategies[at]], names=[self.names[at]], is_complete=False
        )

    def legend(self, places: Iterable[int] | None = None) -> list[str]:
        """Spell out those of the strategies whose names do not say all that they do."""
        lines = []
        for at in range(len(self.strategies)) if places is None else places:
            if not _name(self.strategies[at])[1]:
                course = self.strategies[at].in_print()
                steps = [] if course is None else str(course).splitlines()
                rest = ["... print the strategy for the rest"] * (not 0 < len(steps) <= _MOST_LINES)
                lines.append(text.printable(self.names[at]))
                lines += [f"    {step}" for step in (*steps[:_MOST_LINES], *rest)]
        return lines

    def heading(self, side: str) -> str:
        return f"{side} ({unit})" if (unit := self.unit(side)) else side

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
            raise NoPrice("give a willingness to pay, to weigh effect against cost.")
        return 1.0 if wtp is None else checked_price(wtp)


def _names(strategies: Sequence[Strategy]) -> list[str]:
    names = [*map(_name, strategies)]
    counts = Counter(name for name, _ in names)
    return [
        name if is_whole and counts[name] == 1 else f"{name} #{at}".lstrip()
        for at, (name, is_whole) in enumerate(names, 1)
    ]


def _name(strategy: Strategy) -> tuple[str, bool]:
    """Return what a strategy always chooses, and whether that is all that it does."""
    free, plan = strategy.problem.lowered.open_decisions, strategy.plan
    if not free:
        return assignments(strategy.problem.imposed) or "no decision", True
    if isinstance(plan, TablePlan) and not any(rule.given for rule in plan.rules.values()):
        model = strategy.problem.model  # which spares a query
        always = {name: model[name].states[rule.choices] for name, rule in plan.rules.items()}
    else:
        always = {name: option for name, option in strategy.choices.items() if name in free}
    name = assignments(always) if free[1:] else "".join(always.values())
    is_whole = len(always) == len(free) or not getattr(strategy.in_print(), "answers", True)
    return (name, is_whole) if len(name) <= _LONGEST_NAME else ("", False)
