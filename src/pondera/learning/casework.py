"""A model and its cases as the engine's factors and rows."""

from collections.abc import Iterator

import numpy as np

from pondera.base.arrays import Floats, Ints
from pondera.base.errors import ImpossibleEvidence, ModelError, listing
from pondera.data.dataset import Dataset
from pondera.engine.codes import ADDRESS
from pondera.engine.network import Factor, Network
from pondera.engine.rows import Rows
from pondera.learning.matching import canonical_order, weights_of
from pondera.learning.unknowns import Unknowns, with_relations
from pondera.lowering.network import Lowered
from pondera.model import Model, Role
from pondera.model.graph import reachable
from pondera.model.relations import Gate, Uniform


class Factors:
    """A model's factors, in which each unknown is one cell, and the variables that have columns.

    A decision that has a column is conditioned on: its factor is 1, whatever its policy.
    """

    def __init__(self, unknowns: Unknowns, data: Dataset) -> None:
        model = unknowns.model
        _require_decided(model, data)
        chosen = {name for name in data.domains if model[name].role is Role.DECISION}
        free = {block.name for block in unknowns.blocks}
        lowered = Lowered(with_relations(model, dict.fromkeys(free | chosen, Uniform())))
        self.variables, self._sizes = lowered.variables, list(lowered.sizes)
        self._heads: dict[str, list[int]] = {}  # of each node's blocks
        factors: list[Factor] = []
        for variable, factor in lowered.own.items():
            name = lowered.nodes[variable].name if variable < len(lowered.nodes) else ""
            parents = [self.variables[parent] for parent in model[name].parents] if name else []
            if name in unknowns.gates:
                factors += self._gate(unknowns.gates[name], model[name].states, name, parents)
            elif name in free:
                self._heads[name] = [variable]
                factors.append(self._ones(*parents, variable))
            else:
                factors.append(self._ones(variable) if name in chosen else factor)
        self.network = Network(self._sizes, factors)
        self.given = [self.variables[name] for name in data.domains]
        self.addresses = np.concatenate([np.empty(0, np.int64), *self._addresses(unknowns)])

    def _ones(self, *scope: int) -> Factor:
        return Factor(scope, np.ones([self._sizes[variable] for variable in scope]))

    def _new(self, size: int) -> int:
        self._sizes.append(size)
        return len(self._sizes) - 1

    def _gate(
        self, gate: Gate, states: tuple[str, ...], name: str, causes: list[int]
    ) -> Iterator[Factor]:
        """Give each effect a variable, whose counts are then those of the gate's own numbers."""
        grades, place = len(states), np.array([states.index(grade) for grade in gate.grades])
        *effects, so_far = self._heads[name] = [self._new(grades) for _ in range(len(causes) + 1)]
        yield self._ones(so_far)
        reached = np.arange(grades)
        scope: tuple[int, ...] = (so_far,)
        for cause, effect in zip(causes, effects, strict=True):
            if len(scope) > 1:
                so_far = self._new(int(reached.max()) + 1)
                yield Factor((*scope, so_far), np.eye(self._sizes[so_far])[reached])
            yield self._ones(cause, effect)
            reached = gate.law.combine(np.arange(self._sizes[so_far])[:, None], np.arange(grades))
            scope = so_far, effect
        last = place[gate.law.outcome(reached, len(causes) + 1)]
        yield Factor((*scope, self.variables[name]), np.eye(grades)[last])

    def _addresses(self, unknowns: Unknowns) -> Iterator[Ints]:
        structure = self.network.structure
        heads = {name: iter(own) for name, own in self._heads.items()}
        for block, cells in zip(unknowns.blocks, unknowns.split(unknowns.allowed), strict=True):
            start = structure.factors[structure.own[next(heads[block.name])], ADDRESS]
            # The engine keeps a single cell for a variable with one state.
            yield start + np.arange(cells.size) * (cells.shape[-1] > 1)


class Casework:
    """Cases in their canonical order. If they are `merged`, those that are alike run once."""

    def __init__(self, unknowns: Unknowns, data: Dataset, *, merged: bool = True) -> None:
        self.factors, self._unknowns, self._data = Factors(unknowns, data), unknowns, data
        order, hashes = canonical_order(data)
        is_new = np.ones(len(data), dtype=bool)
        if merged:
            twins = np.flatnonzero(hashes[1:] == hashes[:-1]) + 1
            is_new[twins] = False
            for codes in data.codes:
                is_new[twins] |= codes[order[twins]] != codes[order[twins - 1]]
        self.places = np.empty(len(data), dtype=np.int64)  # of each case among the rows
        self.places[order] = is_new.cumsum() - 1
        self.weights = np.add.reduceat(weights_of(data)[order], np.flatnonzero(is_new))
        values = np.ascontiguousarray(data.codes.T[order[is_new]], dtype=np.int16)
        self.rows = Rows(self.factors.network.structure, self.factors.given, values)

    def expected(self, numbers: Floats) -> tuple[float, Floats]:
        """Return the log-likelihood of these unknowns, and their expected counts."""
        logs, counts = self.rows.counts(self.cells(numbers), self.weights)
        return float((logs * self.weights).sum()), counts[self.factors.addresses]

    def cells(self, numbers: Floats) -> Floats:
        cells = self.factors.network.cells.copy()
        cells[self.factors.addresses] = numbers
        return cells

    def impossible(self, logs: Floats) -> ImpossibleEvidence:
        """Return an error that names the first case whose log is -inf."""
        rows, model = np.flatnonzero(logs[self.places] == -np.inf), self._unknowns.model
        free = {block.name for block in self._unknowns.blocks}
        kept = [n.name for n in model if n.role is Role.CHANCE and n.name not in free]
        others = f", as are {len(rows) - 1:,} more" if rows[1:].size else ""
        under = f"the numbers that are kept, those of {listing(kept)}" if free else "the model"
        return ImpossibleEvidence(
            f"{self._data.named(rows[0])}: the case is impossible under {under}{others}. "
            "Correct it, or let those numbers be fitted."
        )


def _require_decided(model: Model, data: Dataset) -> None:
    """Refuse a case that leaves out a decision and gives something that depends on it."""
    codes = dict(zip(data.domains, data.codes, strict=True))

    def moved_by(name: str) -> list[str]:
        children = (model[child] for child in model.children(name))
        return [
            child.name
            for child in children
            if child.role is Role.CHANCE or (child.is_imposed and child.name not in codes)
        ]

    for node in model:
        if node.role is not Role.DECISION or (node.is_imposed and node.name not in codes):
            continue
        is_blank = codes[node.name] < 0 if node.name in codes else True
        for name in sorted(reachable([node.name], moved_by) & codes.keys()):
            if len(rows := np.flatnonzero(is_blank & (codes[name] >= 0))):
                gap = f"{data.named(rows[0])} leaves it blank"
                raise ModelError.at(
                    node.name,
                    f"{name!r} depends on this decision, and "
                    f"{gap if node.name in codes else 'the cases have no column for it'}. "
                    "Say in each case which option was taken.",
                )
