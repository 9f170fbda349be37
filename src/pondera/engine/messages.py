"""Messages on a contraction tree, for work that changes one factor at a time.

A program runs whole. Here a change spoils only the messages that lead away from it, and a message
is made only when it is asked for, so a sweep along a chain of factors takes linear time
(Lauritzen and Nilsson, 2001, Management Science 47:1235-1251).
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from pondera.base import memory
from pondera.base.arrays import Floats
from pondera.engine.codes import (
    CELLS,
    EVALUATE_SEPARATED,
    FIRST,
    KIND,
    LAST,
    MARGINAL,
    PARENT,
    SLICE,
    SOURCE,
)
from pondera.engine.network import Factor, Network
from pondera.engine.planner import ADVICE, planned_tree
from pondera.engine.unpacking import leaves, sliced


class Message(NamedTuple):
    """A probability, then that times each utility: (1 + column, *scope), up to a scale."""

    scope: tuple[int, ...]
    cells: Floats


class Messages:
    """`factors` may be utilities, each with a leading axis of `columns`."""

    def __init__(
        self,
        network: Network,
        factors: Sequence[Factor],
        roles: bytes,
        observed: Mapping[int, int],
        likelihoods: Mapping[int, Floats],
        columns: int,
    ) -> None:
        nodes, layouts = planned_tree(network.structure, roles, EVALUATE_SEPARATED)
        memory.require(8.0 * 3 * (1 + columns) * nodes[:, CELLS].sum(), "the query", ADVICE)
        self._columns = columns
        self._neighbours: dict[int, list[int]] = defaultdict(list)
        self._scopes: dict[int, set[int]] = defaultdict(set)  # of the edge to a node's parent
        self._sent: dict[tuple[int, int], Message] = {}
        tables = leaves(network.structure, nodes, factors, observed, likelihoods)
        self._own = {node: self._message(factor) for node, factor in tables.items()}
        self._sliced = partial(sliced, network.structure, observed=observed)
        self._leaves: dict[int, int] = {}  # by factor
        # Separate parts hang from a chain of further nodes, so that none has many neighbours.
        top = len(nodes)
        for node, row in enumerate(nodes.tolist()):
            if node == 0 or row[KIND] == MARGINAL:
                continue
            if not row[PARENT]:
                self._join(top, top + 1)
                top += 1
            self._join(node, row[PARENT] or top)
            self._scopes[node] = set(
                layouts[row[FIRST] : row[LAST]].tolist() if row[PARENT] else ()
            )
            if row[KIND] <= SLICE:
                self._leaves[row[SOURCE]] = node

    def replace(self, index: int, factor: Factor) -> None:
        """Give a factor new numbers."""
        leaf = self._leaves[index]
        self._own[leaf] = self._message(self._sliced(factor))
        spoilt = [(leaf, self._neighbours[leaf][0])]
        while spoilt:
            source, target = edge = spoilt.pop()
            if self._sent.pop(edge, None) is not None:
                spoilt += [(target, later) for later in self._neighbours[target] if later != source]

    def outside(self, index: int) -> Message:
        """Return the product of all but one factor, over those of its variables that they have."""
        leaf = self._leaves[index]
        wanted = [(self._neighbours[leaf][0], leaf)]
        while True:
            source, target = edge = wanted[-1]
            inputs = [(other, source) for other in self._neighbours[source] if other != target]
            if edge not in self._sent:
                if missing := [needed for needed in inputs if needed not in self._sent]:
                    wanted += missing
                    continue
                parts = [self._own[source]] if source in self._own else map(self._sent.get, inputs)
                self._sent[edge] = self._product([*filter(None, parts)], self._scopes[min(edge)])
            wanted.pop()
            if not wanted:
                return self._sent[edge]

    def _join(self, child: int, parent: int) -> None:
        self._neighbours[child].append(parent)
        self._neighbours[parent].append(child)

    def _message(self, factor: Factor) -> Message:
        scope, values, _ = factor
        cells = np.zeros((1 + self._columns, *values.shape[factor.is_utility :]))
        cells[0] = 1 if factor.is_utility else values
        if factor.is_utility:
            cells[1:] = values
        return Message(scope, cells)

    def _product(self, parts: list[Message], kept: set[int]) -> Message:
        if len(parts) == 1 and kept.issuperset(parts[0].scope):
            return parts[0]
        one = Message((), np.eye(1 + self._columns)[0]) if len(parts) < 2 else parts[0]
        (left, x), (right, y) = [*parts, one, one][:2]
        labels = {variable: at for at, variable in enumerate(dict.fromkeys(left + right), 1)}
        scope = tuple(variable for variable in labels if variable in kept)
        ours, theirs, out = ([labels[v] for v in axes] for axes in (left, right, scope))
        einsum: Any = np.einsum  # whose annotations lack the form with lists
        cells = einsum(x, [0, *ours], y[0], theirs, [0, *out])
        cells[1:] += einsum(x[0], ours, y[1:], [0, *theirs], [0, *out])
        return Message(scope, cells / (cells[0].max() or 1))
