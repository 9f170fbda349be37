"""One strategy's cohort, traced as `cea` does, with a record of each node that it meets."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from pondera.base.arrays import Codes
from pondera.base.errors import listing
from pondera.decisions.markov import Setting
from pondera.decisions.plans import TablePlan
from pondera.decisions.strategy import Strategy
from pondera.markov.columns import Columns
from pondera.markov.frames import Grouping
from pondera.markov.order import in_order
from pondera.markov.tape import Slot, Value
from pondera.markov.trace import Cohort
from pondera.markov.unrolling import Instance, Unrolling
from pondera.model import Evidence, Finding, Role
from pondera.model.relations import Delta, Function, Table
from pondera.model.timing import split
from pondera.views.workbook.clocks import fixed_variables
from pondera.views.workbook.formulas import AS_IT_IS
from pondera.views.workbook.grid import refusal
from pondera.views.workbook.pruning import PrunedColumns

MOST_MOVES = 1_000_000  # over all strategies and cycles


class Label(NamedTuple):
    """A state or a group. They sort in the model's order of states."""

    rank: int
    text: str


ALL = Label(-1, "all")  # the whole cohort


class Meeting(NamedTuple):
    """A node, and what it does to the groups that the cohort is divided into."""

    instance: Instance
    values: list[Any]  # of each group afterwards: its number, or the position of its state
    details: list[str]  # what else tells each group from the others
    sources: list[Label]  # of each group before: what the node's relation asks about it
    moves: list[tuple[int, int, Value]] | None  # to, from, probability; None if no group splits
    is_found: bool  # so that only some of the cohort go on
    is_for_all: bool  # it asks about no earlier state, as in a partitioned survival model


def followed(setting: Setting, strategy: Strategy, room: int, *, is_live: bool) -> list[Meeting]:
    """`room` is for so many moves. If `is_live`, ages and the time stay out of the arithmetic."""
    unrolling = setting.unrolling
    _impose(unrolling, strategy)
    evidence = _weighing(unrolling, setting.evidence)
    order = _findings_first(unrolling, in_order(unrolling, evidence, setting.terms), evidence)
    columns = PrunedColumns(setting.model)
    fixed = fixed_variables(unrolling, columns, is_live)
    cohort = _Recorded(unrolling, columns, order, fixed, room)
    with np.errstate(all="ignore"):
        for name in order:
            cohort.meet(unrolling.instances[name], evidence.get(name))
    return list(cohort.meetings())


def _impose(unrolling: Unrolling, strategy: Strategy) -> None:
    assert isinstance(strategy.plan, TablePlan)
    model = strategy.problem.model
    for name, (given, choices) in strategy.plan.rules.items():
        if not (one := unrolling.instances[name]).is_free:
            continue
        seen = [unrolling.instances[parent] for parent in given]
        if any(parent.family.is_numeric for parent in seen):
            raise refusal(f"the decision {name!r} observes a number. Impose a policy on it.")
        axes = [*(model[parent].axis for parent in given), one.node.axis]
        table = Table(axes, np.eye(len(one.node.states))[choices])
        node = replace(one.node, parents=tuple(given), relation=table)
        family = one.family._replace(node=node, parents=tuple(model[parent] for parent in given))
        unrolling.instances[name] = one._replace(family=family, parents=tuple(given))


def _weighing(unrolling: Unrolling, evidence: Evidence) -> Evidence:
    """Set the nodes without parents to what was found, and return the other findings."""
    left = {}
    for name, finding in evidence.items():
        one = unrolling.instances[name]
        if not one.parents and isinstance(finding, str | float | int):
            unrolling.instances[name] = one.given(Delta(finding))
        elif one.time or one.family.is_numeric:
            raise refusal(
                f"the finding on {name!r} is in a later slice, or on a computed number. Pick the "
                "subgroup by states that are known at the start."
            )
        else:
            left[name] = finding
    return left


def _findings_first(unrolling: Unrolling, order: list[str], evidence: Evidence) -> list[str]:
    """Let nothing be earned before the last finding has picked the subgroup."""
    end = max((order.index(name) + 1 for name in evidence), default=0)
    start = sorted(order[:end], key=lambda name: unrolling.instances[name].family.is_utility)
    return start + order[end:]


class _Recorded(Cohort):
    def __init__(
        self, unrolling: Unrolling, columns: Columns, order: list[str], fixed: set[str], room: int
    ) -> None:
        super().__init__(unrolling, columns, (), order, ())
        self._fixed, self._room = fixed, room
        self._met: list[tuple[Meeting, int | None]] = []  # each with its step
        self._carried: list[Instance] = []  # the nodes with states that later ones still need
        self._size = self._widest = 0
        self._dividers: list[str] = []  # of the cohort, where it is widest

    def meet(self, instance: Instance, finding: Finding | None) -> None:
        steps, sources = len(self.steps), self._sources(instance)
        super().meet(instance, finding)
        self._carried = [one for one in self._carried if self.uses[one.name]]
        details = [] if instance.family.is_numeric else self._details(instance)
        parents = [self.unrolling.instances[name] for name in instance.parents]
        is_for_all = all(one.family.is_numeric or one.time is None for one in parents)
        values = self._column(instance.name)
        meeting = Meeting(instance, values, details, sources, None, finding is not None, is_for_all)
        self._met.append((meeting, steps if len(self.steps) > steps else None))
        if not instance.family.is_numeric:
            self._spend(instance, sum(s.stop - s.start for s in self.steps[steps:]) or len(values))
        is_divided = len(self.values[instance.name]) > 1
        is_state = instance.time is not None and instance.node.role is Role.CHANCE
        if not instance.family.is_numeric and (is_divided or is_state):
            self._carried.append(instance)

    def _spend(self, instance: Instance, moves: int) -> None:
        self._size += moves
        if len(self.frame.rows) > self._widest:
            self._widest, self._dividers = len(self.frame.rows), self.live
        if self._size > self._room:
            names = dict.fromkeys(split(name)[0] for name in self._dividers)
            raise refusal(
                f"a strategy has room for {self._room:,} transition cells, and one needs more by "
                f"cycle {instance.time or 0} of {self.unrolling.last}. Its cohort falls into "
                f"{self._widest:,} groups, by {listing([*names])}. Shorten the horizon or the "
                "tunnels, compare fewer strategies, or write an HTML report."
            )

    def meetings(self) -> Iterator[Meeting]:
        terms: Codes = self.frames.closed()
        for meeting, at in self._met:
            if at is None:
                yield meeting
                continue
            step = self.steps[at]
            moves = terms[step.start : step.stop].tolist()
            yield meeting._replace(moves=[(to, of, step.cells[c][0]) for to, of, c in moves])

    def _extend(self, name: str, grouping: Grouping, outcomes: Any) -> None:
        """Keep a plain number, such as a life table's, from being folded into what uses it."""
        one = self.unrolling.instances[name]
        is_worked_out = one.parents and isinstance(one.node.relation, Function)
        is_stated = one.family.is_numeric and not (one.family.is_utility or is_worked_out)
        if is_stated and one.variable not in self._fixed:
            # A zero keeps the cohort out of states that may have no valid column, unless it
            # is the start of a clock.
            is_start = one.time is not None and not one.parents
            values = (_kept_apart(v) if v or is_start else v for v in outcomes.values)
            outcomes = outcomes._replace(values=tuple(values))
        super()._extend(name, grouping, outcomes)

    def _column(self, name: str) -> list[Any]:
        values, rows = self.values[name], self.frame.rows
        if name not in self.live:
            return [values[0]] * len(rows)
        return [values[code] for code in rows[:, self.live.index(name)].tolist()]

    def _sources(self, instance: Instance) -> list[Label]:
        """Describe each group by a node's parents. The rank is that of its own earlier state."""
        if instance.family.is_numeric and not instance.family.is_utility:
            return []
        parents = [self.unrolling.instances[name] for name in instance.parents]
        asked = [one for one in self._carried if one.name in instance.parents]
        own = [one for one in asked if one.variable == instance.variable][-1:]
        lead = own or (asked if len(asked) == 1 and instance.family.is_utility else [])
        ranks = self._column(lead[0].name) if lead else [-1] * len(self.frame.rows)
        clocks, beside = ([], instance) if instance.family.is_utility else (parents, None)
        others = [one for one in asked if one not in lead]
        details = self._told_apart(ranks, others, clocks, beside)
        if not lead:
            return [Label(-1, detail or ALL.text) for detail in details]
        states = lead[0].node.states
        return [Label(r, noted(states[r], d)) for r, d in zip(ranks, details, strict=True)]

    def _details(self, instance: Instance) -> list[str]:
        live = [self.unrolling.instances[name] for name in self.live if name != instance.name]
        return self._told_apart(self._column(instance.name), self._carried, live, instance)

    def _told_apart(
        self, own: list[int], stated: list[Instance], rest: list[Instance], beside: Instance | None
    ) -> list[str]:
        """Describe each group by some states, and by numbers among the `rest` if need be."""
        columns = [self._described(one, beside) for one in stated]
        count = len({*zip(own, *columns, strict=True)})
        for one in sorted(rest, key=lambda one: one.variable not in self._fixed):
            if one.family.is_numeric and one.name in self.live and count < len(own):
                more = self._described(one, beside)
                if (finer := len({*zip(own, *columns, more, strict=True)})) > count:
                    columns, count = [*columns, more], finer
        return [", ".join(words) for _, *words in zip(own, *columns, strict=True)]

    def _described(self, one: Instance, beside: Instance | None) -> list[str]:
        column, states = self._column(one.name), one.node.states
        is_past = beside is not None and one.time is not None and one.time < (beside.time or 0)
        if not states:
            places = {value: at for at, value in enumerate(self.values[one.name], 1)}
            words = [f"#{places[v]}" if isinstance(v, Slot) else f"{v:g}" for v in column]
            return [f"{one.variable} {'was ' * is_past}{word}" for word in words]
        lead = one.variable + (" was " if is_past else ": ")
        lead = "was " if beside and one.variable == beside.variable else lead
        return [lead + states[value] for value in column]


def noted(state: str, detail: str) -> str:
    return f"{state} ({detail})" if detail else state


def _kept_apart(value: Value) -> Value:
    return value if isinstance(value, Slot) else Slot(0, AS_IT_IS, (value,), value)
