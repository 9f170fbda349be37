"""Following a cohort through a Markov model once, to get a program that any draw can run.

Each node in turn extends the combinations of states that can occur, and a node is forgotten once
nothing later needs it. Every option of a free decision is followed in full, so one run serves all
strategies: a *scenario* is one combination of the nodes that are `kept`.

A finding in a late slice changes what to expect of earlier ones. So until the last finding or kept
node, what is tallied travels on with the cohort, in rows of its own.
"""

import gc
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, cast

import numpy as np

from pondera.base import progress
from pondera.base.arrays import Codes, Ints
from pondera.base.errors import ImpossibleEvidence, assignments
from pondera.engine.sweep import TALLY
from pondera.markov.columns import Columns
from pondera.markov.faults import Configuration, never
from pondera.markov.frames import Frame, Frames, Grouping, Move, Places
from pondera.markov.lumping import lumped
from pondera.markov.order import in_order
from pondera.markov.outcomes import Coded, coded, gathered, numbered
from pondera.markov.program import Program, Step
from pondera.markov.scattered import without_zeros
from pondera.markov.tape import Value, identity
from pondera.markov.unrolling import Instance, Unrolling
from pondera.model import Evidence, Finding, Node, Role

_CHANNEL = ""  # as a column: the output that a row is bound for, or 0 for the cohort itself

# By instance: its output, from 1 up, and a factor. A node with states fills an output for each.
Tallies = Mapping[str, tuple[int, float]]


class Trace(NamedTuple):
    """The program gives (output, scenario, draw). Output 0 is the scenario's probability."""

    program: Program
    scenarios: list[Configuration]


@contextmanager
def _uncollected() -> Iterator[None]:
    """A trace keeps nearly all that it makes, and searching that for garbage doubles its time.

    The switch is shared by all threads, so only one that will turn it on again turns it off.
    """
    if not gc.isenabled():
        yield
        return
    try:
        gc.disable()
        yield
    finally:
        gc.enable()


@_uncollected()
def traced(
    unrolling: Unrolling,
    columns: Columns,
    evidence: Evidence,
    kept: Sequence[str],
    tallies: Tallies,
    outputs: int,
) -> Trace:
    order = in_order(unrolling, {*evidence, *kept}, tallies)
    cohort = _Merging(unrolling, columns, kept, order, tallies)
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
                cohort.tally(name, *tallies[name])
            advance(1)
        return cohort.finished(outputs)


class Cohort:
    """The combinations of states that can occur, as it meets the nodes of `order` in turn."""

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
        self.steps: list[Step] = []
        self._outcomes: dict[tuple[Any, ...], Coded] = {}
        self._tallies: dict[tuple[Any, ...], tuple[Move, list[tuple[Value, int]]]] = {}

    def meet(self, instance: Instance, finding: Finding | None) -> None:
        """Take in one node."""
        parents, live, declared = instance.parents, self.live, self.columns.declared(instance)
        places = tuple([live.index(parent) if parent in live else -1 for parent in parents])
        grouping = self.frame.grouped(places)
        given = declared.alike([self.values[parent] for parent in parents])
        known = tuple(finding.items()) if isinstance(finding, Mapping) else finding
        key = (declared, grouping, given, declared.is_timed and instance.time, known)
        if (outcomes := self._outcomes.get(key)) is None:
            outcomes = self._outcomes[key] = self._outcomes_of(instance, grouping, finding)
        for parent in parents:
            self.uses[parent] -= 1
        self._extend(instance.name, grouping, outcomes)

    def tally(self, name: str, output: int, scale: float) -> None:
        """Add a node's number, or the share in each of its states, to the outputs."""
        is_numeric = self.unrolling.instances[name].family.is_numeric

        def cells(value: Any) -> list[tuple[Value, int]]:
            return [(value, output)] * bool(value) if is_numeric else [(1.0, output + value)]

        self.uses[name] -= 1
        if self.scenarios is not None:
            self._add_up(name, cells, (output, is_numeric), scale)
            return
        grouping, times = self.grouped([name, _CHANNEL]), partial(self.columns.tape.apply, "*")
        ways = [
            [(channel, 1.0), *((at, times(v, scale)) for v, at in cells(value) if not channel)]
            for value, channel in self._configurations([name, _CHANNEL], grouping)
        ]
        self._extend(_CHANNEL, grouping, gathered(ways))

    def settle(self) -> None:
        """Fix the scenarios, now that all that they rest on is known, and add up what waited."""
        self.scenarios = self._configurations(self.kept, self.grouped(self.kept))
        self._add_up(_CHANNEL, lambda channel: [(1.0, channel)], None, 1.0)
        self.uses[_CHANNEL], grouping = 0, self.grouped([_CHANNEL])
        ways = [[] if c else [(0, 1.0)] for (c,) in self._configurations([_CHANNEL], grouping)]
        self._extend(_CHANNEL, grouping, gathered(ways))

    def finished(self, outputs: int) -> Trace:
        assert self.scenarios is not None
        shape, terms = (outputs, len(self.scenarios)), self.frames.closed()
        self.steps[-1] = self.steps[-1]._replace(checks=len(self.columns.checks))
        is_rerun = bool(self.columns.varying)
        steps, terms = lumped(self.steps, terms) if is_rerun else (self.steps, terms)
        return Trace(Program(steps, terms, self.columns.checks, shape), self.scenarios)

    def grouped(self, names: Sequence[str]) -> Grouping:
        live = self.live
        return self.frame.grouped(
            tuple([live.index(name) if name in live else -1 for name in names])
        )

    def _configurations(self, names: Sequence[str], grouping: Grouping) -> list[Configuration]:
        pairs = zip(names, grouping.codes, strict=True)
        columns = [map(self.values[name].__getitem__, codes) for name, codes in pairs]
        return [*zip(*columns, strict=True)] if names else [()]

    def _outcomes_of(
        self, instance: Instance, grouping: Grouping, finding: Finding | None
    ) -> Coded:
        here = self.live, self.frame.rows, grouping.first
        strategy = partial(_strategy, self.unrolling, self.values, *here)
        columns = self.columns.of(
            instance, self._configurations(instance.parents, grouping), strategy
        )
        if instance.family.is_numeric:
            found = numbered([column[0] for column in columns])
            if finding is None:
                return found
            number, equals = (
                identity(cast("float", finding)),
                partial(self.columns.tape.apply, "=="),
            )
            weights = [equals(identity(value), number) for value in found.values]
            if not any(weights):
                raise never(instance.name, finding)
            ways = [[(code, 1.0)] for code in found.certain or ()]
            outcomes = self._weighed(instance.name, finding, ways, weights)
            return outcomes._replace(values=tuple(found.values[code] for code in outcomes.values))
        if finding is None:
            return coded(*without_zeros(columns, len(instance.node.states)))
        chances = [[pair for pair in enumerate(column) if pair[1]] for column in columns]
        return self._weighed(instance.name, finding, chances, _likelihoods(instance.node, finding))

    def _weighed(
        self,
        name: str,
        finding: Finding,
        ways: Sequence[Sequence[tuple[int, Value]]],
        weights: Sequence[Value],
    ) -> Coded:
        times = partial(self.columns.tape.apply, "*")
        left = [[(at, times(p, weights[at])) for at, p in way if weights[at]] for way in ways]
        if not any(left):
            raise ImpossibleEvidence(
                f"the finding {assignments({name: finding})} has probability zero, given any in "
                "the slices before it. A finding picks a subgroup; to start the cohort elsewhere, "
                "change the node's table.",
                {name: finding},
            )
        return gathered(left)

    def _extend(self, name: str, grouping: Grouping, outcomes: Coded) -> None:
        self.values[name] = outcomes.values
        if outcomes.certain and len(outcomes.values) == 1 and name not in self.live:
            return
        live = [other for other in self.live if self.uses[other] and other != name]
        kept: Places = tuple(map(self.live.index, live))
        if outcomes.certain:
            self.frame = self.frames.labelled(grouping, outcomes.certain, kept)
        else:
            move = self.frames.branched(grouping, outcomes.codes, kept)
            self._step(move, len(move.frame.rows), outcomes.cells, 1.0)
        self.live = [*live, name]

    def _add_up(
        self,
        name: str,
        cells: Callable[[Any], list[tuple[Value, int]]],
        meaning: object,  # tells one function `cells` from another
        scale: float,
    ) -> None:
        grouping, into = self.grouped([name]), self.grouped(self.kept)
        if (
            found := self._tallies.get(key := (grouping, into, self.values[name], meaning))
        ) is None:
            own = [cells(value) for (value,) in self._configurations([name], grouping)]
            move = self.frames.tallied(grouping, tuple(map(len, own)), into)
            found = self._tallies[key] = move, [cell for listed in own for cell in listed]
        self._step(found[0], TALLY, found[1], scale)

    def _step(self, move: Move, rows: int, cells: list[tuple[Value, int]], scale: float) -> None:
        self.frame = move.frame
        self.steps.append(Step(move.start, move.stop, rows, cells, scale, len(self.columns.checks)))


class _Merging(Cohort):
    """A cohort whose rows nobody reads, so a step can lead straight to what later nodes keep of it.

    All who leave a tunnel then arrive in one row, however long they stayed.
    """

    def _extend(self, name: str, grouping: Grouping, outcomes: Coded) -> None:
        width = len(self.live)
        super()._extend(name, grouping, outcomes)
        has_dropped = self.frame is not grouping.frame and len(self.live) <= width
        if outcomes.certain and has_dropped and self.steps and self.steps[-1].rows != TALLY:
            last = self.steps[-1]
            self.frame, start, stop = self.frames.merged(self.frame, last.start, last.stop)
            if start != last.start:
                self.steps[-1] = last._replace(start=start, stop=stop, rows=len(self.frame.rows))


def _strategy(
    unrolling: Unrolling,
    values: Mapping[str, Sequence[Any]],
    live: Sequence[str],
    rows: Codes,
    first: Ints,
    at: int,
) -> str:
    """Say what was decided on the way to the first row with one configuration."""
    row = dict(zip(live, rows[first[at]].tolist(), strict=True))
    return assignments(
        {
            name: one.node.states[values[name][row.get(name, 0)]]
            for name, one in unrolling.instances.items()
            if one.node.role is Role.DECISION
            if name in row or (one.time is None and len(values.get(name, ())) == 1)
        }
    )


def _likelihoods(node: Node, finding: Finding) -> list[float]:
    if not isinstance(finding, Mapping):
        return [float(at == node.index(finding)) for at in range(len(node.states))]
    return [finding[state] / (max(finding.values()) or 1.0) for state in node.states]
