"""Following a cohort through a Markov model once, to get a program that any draw can run.

Each node in turn extends the combinations of states that can occur, and a node is forgotten once
nothing later needs it. Every option of a free decision is followed in full, so one run serves all
strategies: a *scenario* is one combination of the nodes that are `kept`.

A finding in a late slice changes what to expect of earlier ones. So until the last finding or kept
node, what is tallied travels on with the cohort, in rows of its own.
"""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pondera.base import progress
from pondera.base.errors import ImpossibleEvidence, assignments
from pondera.engine.sweep import TALLY
from pondera.markov.columns import Columns, Configuration
from pondera.markov.frames import Frame, Frames, Grouping, Move, Outcomes, Places
from pondera.markov.order import in_order
from pondera.markov.program import Program
from pondera.markov.tape import Value, base_of, identity
from pondera.markov.unrolling import Instance, Unrolling
from pondera.model import Evidence, Finding, Role

_CHANNEL = ""  # as a column: the output that a row is bound for, or 0 for the cohort itself

# By instance: outputs from 1 up, each with a factor. A node with states fills one for each.
Tallies = Mapping[str, Sequence[tuple[int, float]]]


class Trace(NamedTuple):
    """The program gives (output, scenario, draw). Output 0 is the scenario's probability."""

    program: Program
    scenarios: list[Configuration]


class _Outcomes(NamedTuple):
    """What each configuration of a node's parents can lead to."""

    codes: Outcomes
    values: tuple[Any, ...]  # by code: the position of a state, or a number
    cells: list[Value]  # the weight of each outcome in turn
    certain: tuple[int, ...] | None  # the one code of each configuration, if all weights are 1


def traced(
    unrolling: Unrolling,
    columns: Columns,
    evidence: Evidence,
    kept: Sequence[str],
    tallies: Tallies,
    outputs: int,
) -> Trace:
    order = in_order(unrolling, {*evidence, *kept}, tallies)
    cohort = _Cohort(unrolling, columns, kept, order, tallies)
    waiting = {*evidence, *kept}
    with np.errstate(all="ignore"), progress.task("Following the cohort", len(order)) as advance:
        if not waiting:
            cohort.settle()
        for name in order:
            cohort.meet(unrolling.instances[name], evidence.get(name))
            if name in waiting:
                waiting.remove(name)
                if not waiting:
                    cohort.settle()
            if name in tallies:
                cohort.tally(name, tallies[name])
            advance(1)
        return cohort.finished(outputs)


class _Cohort:
    def __init__(
        self,
        unrolling: Unrolling,
        columns: Columns,
        kept: Sequence[str],
        order: Sequence[str],
        tallied: Collection[str],
    ) -> None:
        self.unrolling, self.columns, self.kept = unrolling, columns, kept
        self.uses = Counter([p for name in order for p in unrolling.parents(name)])
        self.uses.update([*kept, *tallied, _CHANNEL])
        self.frames = Frames()
        self.frame: Frame = self.frames.start
        self.live: list[str] = []  # the frame's columns. Any other node has one value.
        self.values: dict[str, tuple[Any, ...]] = {_CHANNEL: (0,)}  # by code
        self.scenarios: list[Configuration] | None = None
        self.steps: list[tuple[int, int, int, int]] = []
        self.cells: list[tuple[Value, float, int]] = []  # with a factor, and an output
        self._outcomes: dict[tuple[Any, ...], _Outcomes] = {}
        self._first_cells: dict[int, tuple[int, object]] = {}

    def meet(self, instance: Instance, finding: Finding | None) -> None:
        """Take in one node."""
        grouping, values = self._grouped(instance.parents), self.values
        places = tuple([parent in self.live for parent in instance.parents])
        given = tuple([values[parent] for parent in instance.parents])
        key = (self.columns.key(instance), grouping, places, given)
        if finding is not None or (outcomes := self._outcomes.get(key)) is None:
            outcomes = self._outcomes_of(instance, grouping, finding)
            if finding is None:
                self._outcomes[key] = outcomes
        for parent in instance.parents:
            self.uses[parent] -= 1
        self._extend(instance.name, grouping, outcomes)

    def tally(self, name: str, outputs: Sequence[tuple[int, float]]) -> None:
        """Add a node's number, or the share in each of its states, to some outputs."""
        is_numeric = self.unrolling.instances[name].family.is_numeric
        members = (name,) if self.scenarios is not None else (name, _CHANNEL)
        grouping = self._grouped(members)
        configurations = self._configurations(members, grouping)
        cells = [
            [
                (v, f, at) if is_numeric else (1.0, f, at + v)
                for at, f in outputs
                if v or not is_numeric
            ]
            for v, *_ in configurations
        ]
        self.uses[name] -= 1
        if self.scenarios is not None:
            self._add_up(grouping, cells)
            return
        times = partial(self.columns.tape.apply, "*")
        ways = [
            [(channel, 1.0), *((at, times(v, f)) for v, f, at in own if not channel)]
            for (_, channel), own in zip(configurations, cells, strict=True)
        ]
        self._extend(_CHANNEL, grouping, _gathered(ways))

    def settle(self) -> None:
        """Fix the scenarios, now that all that they rest on is known, and add up what waited."""
        self.scenarios = self._configurations(self.kept, self._grouped(self.kept))
        grouping = self._grouped([_CHANNEL])
        channels = [channel for (channel,) in self._configurations([_CHANNEL], grouping)]
        self._add_up(grouping, [[(1.0, 1.0, channel)] for channel in channels])
        self.uses[_CHANNEL] = 0
        self._extend(_CHANNEL, grouping, _gathered([[] if c else [(0, 1.0)] for c in channels]))

    def finished(self, outputs: int) -> Trace:
        assert self.scenarios is not None
        shape = outputs, len(self.scenarios)
        program = Program(self.steps, self.frames.terms, self.cells, self.columns.checks, shape)
        return Trace(program, self.scenarios)

    def _grouped(self, names: Sequence[str]) -> Grouping:
        live = self.live
        return self.frame.grouped(tuple([live.index(name) for name in names if name in live]))

    def _configurations(self, names: Sequence[str], grouping: Grouping) -> list[Configuration]:
        codes, count = iter(zip(*grouping.configurations, strict=True)), len(grouping.first)
        columns = [
            map(self.values[name].__getitem__, next(codes))
            if name in self.live
            else self.values[name] * count
            for name in names
        ]
        return list(zip(*columns, strict=True)) if names else [()]

    def _outcomes_of(
        self, instance: Instance, grouping: Grouping, finding: Finding | None
    ) -> _Outcomes:
        here = partial(self._strategy, tuple(self.live), grouping)
        columns = [
            self.columns.of(instance, configuration, partial(here, at))
            for at, configuration in enumerate(self._configurations(instance.parents, grouping))
        ]
        ways: list[list[tuple[Any, Value]]]
        if instance.family.is_numeric:
            ways = [[(column[0], 1.0)] for column in columns]
        else:
            ways = [[pair for pair in enumerate(column) if pair[1]] for column in columns]
        if finding is not None:
            ways = [self._weighed(instance, way, finding) for way in ways]
            if not any(ways):
                found = {instance.name: finding}
                raise ImpossibleEvidence(
                    f"the finding {assignments(found)} has probability zero, given any in the "
                    "slices before it. Remove or change it, or check the model's zeros.",
                    found,
                )
        return _gathered(ways)

    def _weighed(
        self, instance: Instance, ways: list[tuple[Any, Value]], finding: Finding
    ) -> list[tuple[Any, Value]]:
        tape, states = self.columns.tape, instance.node.states
        if isinstance(finding, Mapping):
            most = max(finding.values()) or 1.0
            weighed = [(v, tape.apply("*", p, finding[states[v]] / most)) for v, p in ways]
        elif states:
            weighed = [(v, p) for v, p in ways if v == instance.node.index(finding)]
        else:
            weighed = [(v, tape.apply("==", v, float(finding))) for v, _ in ways]
        return [(value, weight) for value, weight in weighed if weight]

    def _extend(self, name: str, grouping: Grouping, outcomes: _Outcomes) -> None:
        self.values[name] = outcomes.values
        if outcomes.certain and len(outcomes.values) == 1 and name not in self.live:
            return
        live = [other for other in self.live if self.uses[other] and other != name]
        kept: Places = tuple(map(self.live.index, live))
        if outcomes.certain:
            self.frame = self.frames.labelled(grouping, outcomes.certain, kept)
        else:
            move = self.frames.branched(grouping, outcomes.codes, kept)
            if id(outcomes) not in self._first_cells:
                self._first_cells[id(outcomes)] = len(self.cells), outcomes
                self.cells += [(cell, 1.0, 0) for cell in outcomes.cells]
            self._step(move, self._first_cells[id(outcomes)][0], len(move.frame.rows))
        self.live = [*live, name]

    def _add_up(self, grouping: Grouping, cells: list[list[tuple[Value, float, int]]]) -> None:
        move = self.frames.tallied(grouping, tuple(map(len, cells)), self._grouped(self.kept))
        self._step(move, len(self.cells), TALLY)
        for own in cells:
            self.cells += own

    def _step(self, move: Move, first_cell: int, rows: int) -> None:
        self.frame = move.frame
        self.steps.append((move.start, move.stop, first_cell, rows))

    def _strategy(self, live: Sequence[str], grouping: Grouping, at: int) -> str:
        """Say what was decided, before any slice, on the way to one configuration."""
        row = dict(zip(live, grouping.frame.rows[grouping.first[at]].tolist(), strict=True))
        decisions = [
            one
            for one in self.unrolling.instances.values()
            if one.node.role is Role.DECISION and (one.time is None or one.name in row)
        ]
        return assignments(
            {
                one.name: one.node.states[self.values[one.name][row.get(one.name, 0)]]
                for one in decisions
                if one.name in row or len(self.values.get(one.name, ())) == 1
            }
        )


def _gathered(ways: Sequence[Sequence[tuple[Any, Value]]]) -> _Outcomes:
    """Give a code to each value that can occur. Numbers that differ only by noise share one."""
    values = {identity(value): value for way in ways for value, _ in way}
    ranked = sorted(values, key=lambda key: base_of(values[key]))
    code = {key: at for at, key in enumerate(ranked)}
    codes = tuple([tuple([code[identity(value)] for value, _ in way]) for way in ways])
    cells = [cell for way in ways for _, cell in way]
    is_certain = all(len(way) == 1 for way in ways) and all(cell == 1 for cell in cells)
    certain = tuple([own[0] for own in codes]) if is_certain else None
    return _Outcomes(codes, tuple([values[key] for key in ranked]), cells, certain)
