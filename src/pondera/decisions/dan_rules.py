"""What a decision analysis network lets happen next, for many states of knowledge at once.

A state of knowledge is a row with a column for each chance and decision node: the position of
its state, which is the extra last one if it is known not to exist, or `UNKNOWN`.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Bools, Ints
from pondera.base.errors import TooLarge
from pondera.decisions.problem import Problem
from pondera.lowering import absence
from pondera.lowering.utility import Payoff
from pondera.model import Role

UNKNOWN = -1
Rows = NDArray[np.int16]


class Rules:
    def __init__(self, problem: Problem) -> None:
        model, lowered = problem.model, problem.lowered
        if max(lowered.sizes, default=0) > np.iinfo(np.int16).max:
            raise TooLarge("a node of a DAN can have at most 32,766 states. Merge some.")
        self.lowered, index = lowered, lowered.variables
        self.nodes = [model[node.name] for node in lowered.nodes]  # with their own states only
        self.absent = np.array([len(node.states) for node in self.nodes], dtype=np.int64)
        self.free = np.array([index[name] for name in lowered.open_decisions], dtype=np.int64)
        self.is_free = np.isin(np.arange(len(self.nodes)), self.free)
        self.rank = {v: at for at, v in enumerate(lowered.own)}
        self.parents = [[index[parent] for parent in node.parents] for node in self.nodes]
        self.optional_children = [
            [index[child] for child in model.children(node.name) if child in lowered.optional]
            for node in self.nodes
        ]
        self.below = np.zeros((len(self.free), len(self.nodes)), dtype=np.float32)
        for at, name in enumerate(lowered.open_decisions):
            self.below[at, [index[n] for n in model.descendants(name) if n in index]] = 1
        self._tabulate_links()
        self._absence: dict[int, tuple[list[int], Bools]] = {}

    def next_observation(self, rows: Rows) -> tuple[Ints, Bools]:
        """Return the first node that each row now observes, or -1, and which nodes are ready."""
        is_open = rows[:, self.free] == UNKNOWN
        ready = (is_open.astype(np.float32) @ self.below == 0) & (rows == UNKNOWN)
        revealed = np.tile(self.shown_when_ready, (len(rows), 1))
        for source, target, reveals in self.revelations:
            revealed[:, target] |= reveals[rows[:, source]]
        due = ready & revealed & is_open.any(axis=1, keepdims=True)
        return np.where(due.any(axis=1), due.argmax(axis=1), -1), ready

    def worth_deciding(self, ready: Bools) -> Bools:
        """Return, by row and free decision, whether taking it next must be considered.

        One that leads to no information can wait for those that do, at no loss, and the order
        among such decisions does not matter.
        """
        offered = ready[:, self.free]
        telling = offered & ~self.is_mute
        first = offered & (np.cumsum(offered, axis=1) == 1)
        return np.asarray(np.where(telling.any(axis=1, keepdims=True), telling, first))

    def options(self, rows: Rows, decision: int) -> Bools:
        """Return (row, option). A parent that is unknown or absent restricts nothing."""
        allowed = np.ones((len(rows), self.absent[decision]), dtype=bool)
        for parent, mask in self.restrictions[decision]:
            allowed &= mask[rows[:, parent]]
        return allowed

    def breaches(self, decision: int) -> list[Payoff]:
        """Return a payoff for each way in which an imposed policy can fail: 1 where it does."""
        sizes, payoffs = self.lowered.sizes, []
        for parent, mask in self.restrictions[decision]:
            broken = np.zeros((1, sizes[parent], sizes[decision]))
            broken[0, :, : mask.shape[1]] = ~mask[: sizes[parent]]
            payoffs.append(Payoff((parent, decision), broken))
        if (is_undefined := self.lowered.undefined.get(decision)) is not None:
            payoffs.append(
                Payoff(tuple(self.parents[decision]), is_undefined[None].astype(np.float64))
            )
        return payoffs

    def mark_absent(self, rows: Rows, changed: list[int]) -> None:
        """Write into the rows all that no longer exists, now that these variables are known."""
        waiting = {child for variable in changed for child in self.optional_children[variable]}
        while waiting:
            variable = min(waiting, key=self.rank.__getitem__)
            waiting.remove(variable)
            gone = (rows[:, variable] == UNKNOWN) & self._is_absent(rows, variable)
            if gone.any():
                rows[gone, variable] = self.absent[variable]
                waiting.update(self.optional_children[variable])

    def _is_absent(self, rows: Rows, variable: int) -> Bools:
        parents = self.parents[variable]
        if self.is_free[variable]:
            orphaned = (rows[:, parents] == self.absent[parents]).all(axis=1) & bool(parents)
            return np.asarray(orphaned | ~self.options(rows, variable).any(axis=1))
        if variable not in self._absence:
            scope, table, _ = self.lowered.own[variable]
            self._absence[variable] = _with_unknown(scope[:-1], table[..., -1] == 1)
        parents, is_certain = self._absence[variable]
        return np.broadcast_to(is_certain[tuple(rows[:, parent] for parent in parents)], len(rows))

    def _tabulate_links(self) -> None:
        nodes = self.nodes
        self.restrictions: list[list[tuple[int, Bools]]] = [[] for _ in nodes]
        self.revelations: list[tuple[int, int, Bools]] = []
        is_imposed = np.array([n.role is Role.DECISION for n in nodes], dtype=bool) & ~self.is_free
        self.shown_when_ready = (
            np.array([n.always_observed for n in nodes], dtype=bool) | is_imposed
        )
        is_telling = self.shown_when_ready.copy()
        for target, node in enumerate(nodes):
            for link in node.conditions:
                source = self.lowered.variables[link.source]
                if link.allows:
                    self.restrictions[target].append((source, absence.allowed(node, nodes[source])))
                if link.reveals:
                    reveals = [state in link.reveals for state in nodes[source].states]
                    self.revelations.append((source, target, np.array([*reveals, False])))
                    is_telling[target] = True
        for decision in self.free:  # what is on offer may change with what is learnt first
            parents = self.parents[decision]
            may_change = (
                self.restrictions[decision] or nodes[decision].name in self.lowered.optional
            )
            is_telling[decision] = bool(may_change) and not self.is_free[parents].all()
        self.is_mute = (self.below @ is_telling == 0) & ~is_telling[self.free]


def _with_unknown(parents: Sequence[int], holds: Bools) -> tuple[list[int], Bools]:
    """Give each parent that matters a last place, which `UNKNOWN` picks: true in all its states."""
    kept: list[int] = []
    for parent in parents:
        always = holds.all(axis=len(kept), keepdims=True)
        if (holds == always).all():
            holds = np.squeeze(always, len(kept))
        else:
            holds = np.concatenate([holds, always], axis=len(kept))
            kept.append(parent)
    return kept, np.asarray(holds)
