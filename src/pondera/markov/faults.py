"""What can be wrong with a column of a Markov model, and where that is said to be."""

from collections.abc import Callable, Sequence
from math import isfinite
from typing import Any, NamedTuple

from pondera.base.errors import ImpossibleEvidence, ModelError
from pondera.markov.tape import Slot, Value
from pondera.markov.unrolling import Instance
from pondera.model.cohorts.wording import beyond_lookup, strategy_named
from pondera.model.expressions.evaluation import NOT_FINITE
from pondera.model.relations.table import EXACT, RESIDUE

# For each parent, the position of its state or its number.
Configuration = tuple[Any, ...]

_NO_VALUE = NOT_FINITE.replace("Look for", "Look for a gap between a tree's branches,")


class Check(NamedTuple):
    """A column that must be checked again in each draw."""

    instance: Instance
    configuration: Configuration
    states: Sequence[str]  # of the cells
    cells: Sequence[Value]
    total: Slot | None  # of the cells, unless that is 1 in any draw
    strategy: Callable[[int], str]  # given `place`, says what was decided on the way to it
    place: int

    def error(self, value_of: Callable[[Value], float]) -> ModelError | None:
        """Return what is wrong with the column in one draw, if anything."""
        totals = () if self.total is None else (1.0, self.total.base)
        if cause := fault(self.states, [*map(value_of, self.cells)], totals, EXACT):
            return placed(self.instance, self.configuration, cause, self.strategy(self.place))
        return None


def fault(
    states: Sequence[str], cells: Sequence[float], totals: Sequence[float], slack: float
) -> str:
    """Say why numbers are no column for these states. Their sum must be near any of `totals`."""
    slack = max(slack, EXACT)
    if not states:
        return "" if isfinite(cells[0]) else f"its value is not a finite number. {_NO_VALUE}"
    if outside := [at for at, cell in enumerate(cells) if not -RESIDUE <= cell <= 1 + slack]:
        if missing := [states[at] for at in outside if not isfinite(cells[at])]:
            return f"the probability of {missing[0]!r} is not a finite number. {_NO_VALUE}"
        wrong = " and ".join(f"of {states[at]!r} is {cells[at]:g}" for at in outside[:3])
        others = sum(cell for cell in cells if cell > 0)
        is_overdrawn = all(cells[at] < 0 for at in outside) and others > 1 + slack
        why = f" The others sum to {others:g}." if is_overdrawn else ""
        return f"the probability {wrong}. Each must lie between 0 and 1.{why}"
    if totals and all(abs(sum(cells) - total) > slack + 1e-9 for total in totals):
        return f"the probabilities sum to {sum(cells):.9g}. Make them sum to 1, as 'rest' does."
    return ""


def placed(
    instance: Instance, configuration: Configuration, cause: str, strategy: str
) -> ModelError:
    """Return an error that names the strategy, the cycle, the node and its parents' states."""
    parents = zip(instance.parents, instance.family.parents, configuration, strict=True)
    given = {
        name: parent.states[value] if parent.states else f"{value:.12g}"
        for name, parent, value in parents
        if not isinstance(value, Slot)
    }
    where = [f"under the strategy {strategy_named(strategy)}, " * bool(strategy)]
    where += [] if instance.time is None else [f"in cycle {instance.time}, "]
    what = beyond_lookup(instance.name, given, cause) or ModelError.at(instance.name, cause, given)
    return ModelError("".join(where) + str(what), instance.node.name, given)


def never(name: str, number: Any) -> ImpossibleEvidence:
    """Return the error for a finding on a numeric node that cannot reach it."""
    return ImpossibleEvidence(
        f"node {name!r} follows from its parents, and is never {number:g}. To set a number, "
        "give the finding to a numeric node that has no parents.",
        {name: number},
    )
