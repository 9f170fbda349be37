"""The joint posterior of a few nodes."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import product
from math import prod
from typing import Any

import numpy as np

from pondera.base import memory, text
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, UnknownName, listing
from pondera.engine.codes import KEPT, VERIFY_SEPARATED
from pondera.engine.planner import Query
from pondera.inference.answer import Answer
from pondera.lowering.observations import Observations
from pondera.model import Evidence, Model
from pondera.model.names import distinct_names
from pondera.model.relations.plain import MOST_AXES

_MOST_ROWS_SHOWN = 200


def joint(
    model: Model,
    targets: str | Iterable[str],
    evidence: Evidence | None = None,
    *,
    do: Evidence | None = None,
) -> "Joint":
    """Return the probability of each combination of the states of `targets`. See `infer`.

    >>> import pondera
    >>> both = pondera.joint(pondera.example("disease-test"), ["Disease", "Test"])
    >>> round(both["present", "positive"], 4)  # 0.08 * 0.75
    0.06
    """
    known = Observations(model, evidence, do)
    names = distinct_names(targets, "node")
    variables = [known.variable(name) for name in names]
    known.require_decided(names)
    if not names:
        raise PonderaError("name at least one node.")
    return Joint(known, names, joint_table(known, variables))


def joint_table(known: Observations, variables: Sequence[int]) -> Floats:
    """Return the posterior with an axis for each variable, known ones too."""
    shape = [known.lowered.sizes[variable] for variable in variables]
    memory.require(16 * prod(shape), f"the joint of {len(shape)} nodes", "Ask for fewer nodes.")
    if len(shape) > MOST_AXES:
        raise PonderaError(f"a joint can have at most {MOST_AXES} nodes, not {len(shape)}.")
    free = [variable for variable in variables if known.state(variable) is None]
    ascending = [known.lowered.sizes[variable] for variable in sorted(free)]
    cells, _ = known.ask(Query(known.with_role(KEPT, free), VERIFY_SEPARATED), prod(ascending))
    table = np.zeros(shape)
    where = tuple(slice(None) if v in free else known.values[v] for v in variables)
    table[where] = cells.reshape(ascending).transpose(np.argsort(np.argsort(free))) if free else 1
    return table


class Joint(Answer, Mapping[tuple[str, ...], float]):
    """Probabilities by one state of each node: `both["yes", "no"]`."""

    __slots__ = ("nodes", "table")

    def __init__(self, observations: Observations, nodes: Sequence[str], table: Floats) -> None:
        super().__init__(observations)
        self.nodes = tuple(nodes)
        self.table = table  # an axis for each of `nodes`

    def __getitem__(self, states: Sequence[Any] | Evidence | str) -> float:
        if isinstance(states, Mapping):
            states = [states[name] for name in self.nodes] if {*states} == {*self.nodes} else []
        listed = states if isinstance(states, tuple | list) else (states,)
        if len(listed) != len(self.nodes):
            raise UnknownName(f"give one state for each of {listing(self.nodes)}.")
        at = tuple(map(self._position, self.nodes, listed))
        return float(self.table[at])

    def most_probable(self) -> dict[str, str]:
        """Return the most probable states of these nodes together, whatever the others' are."""
        at = np.unravel_index(self.table.argmax(), self.table.shape)
        return {
            n: self._observations.node(n).states[i] for n, i in zip(self.nodes, at, strict=True)
        }

    def _position(self, name: str, state: object) -> int:
        states = self._observations.node(name).states
        return states.index(state) if state in states else self.model[name].index(state)

    def __iter__(self) -> Iterator[tuple[str, ...]]:
        return product(*(self._observations.node(name).states for name in self.nodes))

    def __len__(self) -> int:
        return self.table.size

    def to_dict(self) -> dict[str, Any]:
        rows = zip(self, self.table.ravel().tolist(), strict=True)
        cells = [{"states": list(states), "probability": p} for states, p in rows]
        return {**self._conditions(), "nodes": list(self.nodes), "joint": cells}

    def to_columns(self) -> dict[str, list[Any]]:
        columns: dict[str, list[Any]] = {
            name: list(states)
            for name, states in zip(self.nodes, zip(*self, strict=True), strict=True)
        }
        return {**columns, text.unused("probability", columns): self.table.ravel().tolist()}

    def __str__(self) -> str:
        shown = zip(self, self.table.ravel()[:_MOST_ROWS_SHOWN].tolist(), strict=False)
        rows = [[*states, text.probability(p), text.bar(p)] for states, p in shown]
        table = text.columns([[*self.nodes, "", ""], *rows], "<" * len(self.nodes) + "><")
        return self._below_summary(table + text.omitted(len(self) - len(rows)))
