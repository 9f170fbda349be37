"""Which of a model's numbers are fitted, as one vector, and the model that a vector makes."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from pondera.base.arrays import Bools, Floats, Ints
from pondera.learning import pooling
from pondera.model import Model, Node, Parameter
from pondera.model.node import Axis
from pondera.model.relations import Family, Gate, Relation, Table, Uniform
from pondera.model.relations.gate import with_grades
from pondera.model.relations.gate_recipes import acting_state
from pondera.model.relations.plain import whole_shape


class Block(NamedTuple):
    """A table to fit: a node's own, or in a gate that of one cause or of the leak."""

    family: Family
    axes: tuple[Axis, ...]
    relation: Relation | None  # its present numbers
    allowed: Bools | None = None  # in a gate, the cells that need not stay 0

    @property
    def name(self) -> str:
        return self.family.node.name

    @property
    def shape(self) -> tuple[int, ...]:
        return tuple([len(axis.states) for axis in self.axes])

    def present(self) -> Floats | None:
        """Return the numbers that the model has now, unless some are missing."""
        relation = self.relation
        if relation is None or (isinstance(relation, Table) and relation.blanks().any()):
            return None
        return np.asarray(relation.tabulate(self.family)[0])


class Unknowns:
    """The cells of these nodes' blocks, end to end. A gate's leak follows its causes.

    The instances of a class have a block each, and one `shared` block holds their one table.
    """

    def __init__(self, model: Model, names: Collection[str]) -> None:
        self.model = model
        self.gates = {n: r for n in names if isinstance(r := model[n].relation, Gate)}
        self.blocks = [block for name in names for block in _blocks(model.family(name))]
        self._shapes = [block.shape for block in self.blocks]
        sizes = [prod(shape) for shape in self._shapes]
        self._edges = [*accumulate(sizes, initial=0)]
        widths = np.array([shape[-1] for shape in self._shapes], dtype=np.int64)
        self._widths = widths.repeat(np.array(sizes, dtype=np.int64) // widths)
        self._starts = self._widths.cumsum() - self._widths
        self.allowed = np.ones(self._edges[-1])
        for block, cells in zip(self.blocks, self.split(self.allowed), strict=True):
            if block.allowed is not None:
                cells[...] = block.allowed
        self._even = self.allowed / self.totals(self.allowed)
        self.shared: list[tuple[str, Block]] = [("", block) for block in self.blocks]  # by class
        self._places: Ints | None = None  # of each cell among those of the shared blocks
        if model.instances and names:
            self._share(names)

    def _share(self, names: Collection[str]) -> None:
        self.shared, places, end = [], [], 0
        known: dict[pooling.Home, list[tuple[int, Block]]] = {}
        for name in names:
            of, node = home = pooling.home_of(self.model, name)
            if home not in known:
                known[home] = []
                for block in _blocks((self.model.classes[of] if of else self.model).family(node)):
                    known[home].append((end, block))
                    self.shared.append((of, block))
                    end += prod(block.shape)
            found = self.model.definition(name)
            for start, block in known[home]:
                axes = [axis.name for axis in block.axes]
                here = [*found.parents, name] if found and name not in self.gates else axes
                places.append(start + pooling.cells_of(block.axes, here))
        self._places = np.concatenate(places)

    def pooled(self, counts: Floats) -> Floats:
        """Return, for each cell, its sum over all instances."""
        if self._places is None:
            return counts
        return np.bincount(self._places, counts).astype(np.float64)[self._places]

    def spread(self, amounts: Floats) -> Floats:
        """Share out what a class's cell is to get once, however many instances it has."""
        if self._places is None:
            return amounts
        most = np.zeros(self._places.max() + 1)
        np.maximum.at(most, self._places, amounts)
        return most[self._places] / self.pooled(np.ones_like(amounts))

    def by_shared(self, vector: Floats) -> list[Floats]:
        """Return each shared block's cells, with NaN in those that no instance has."""
        if self._places is None:
            return self.split(vector)
        shapes = [block.shape for _, block in self.shared]
        edges = [*accumulate(map(prod, shapes), initial=0)]
        cells = np.full(edges[-1], np.nan)
        cells[self._places] = vector
        return [cells[a:b].reshape(s) for (a, b), s in zip(pairwise(edges), shapes, strict=True)]

    def split(self, vector: Floats) -> list[Floats]:
        """Return a view of each block's cells, in its shape."""
        spans = zip(pairwise(self._edges), self._shapes, strict=True)
        return [vector[start:stop].reshape(shape) for (start, stop), shape in spans]

    def totals(self, vector: Floats) -> Floats:
        """Return, for each cell, the sum of its distribution."""
        return np.add.reduceat(vector, self._starts).repeat(self._widths)

    def normalised(self, counts: Floats) -> Floats:
        """Return each cell's share of its distribution, which is uniform if it has no counts."""
        counts = self.pooled(counts)
        totals = self.totals(counts)
        return np.divide(counts, totals, out=self._even.copy(), where=totals > 0)

    def tables(self, vector: Floats) -> list[Table]:
        """Return a table for each shared block. A column that no instance has stays as it is."""
        tables = []
        for (_, block), cells in zip(self.shared, self.by_shared(vector), strict=True):
            if self._places is not None and np.isnan(cells).any():
                present = block.present()
                others = 1 / block.shape[-1] if present is None else present
                cells = np.where(np.isnan(cells), others, cells)
            tables.append(Table(block.axes, cells))
        return tables

    def model_with(self, tables: Sequence[Table], parameters: Sequence[Parameter] = ()) -> Model:
        """Return the model with a table for each shared block, and these parameters too."""
        parts: dict[pooling.Home, list[Table]] = {}
        for (of, block), table in zip(self.shared, tables, strict=True):
            parts.setdefault((of, block.name), []).append(table)
        relations: dict[pooling.Home, Relation] = {home: own[0] for home, own in parts.items()}
        for name, gate in self.gates.items():
            *effects, leak = parts[home := pooling.home_of(self.model, name)]
            relations[home] = Gate(gate.law, tuple(effects), leak)
        return pooling.with_shared(self.model, relations, parameters)


def is_plain(node: Node) -> bool:
    """Say whether new numbers would lose nothing but the old ones."""
    relation = node.relation
    if relation is None or isinstance(relation, Uniform):
        return True
    return isinstance(relation, Table | Gate) and not relation.parameters


def with_relations(model: Model, relations: Mapping[str, Relation]) -> Model:
    """Return the model without its classes, and with these relations."""
    return Model(
        model.name,
        [replace(n, relation=relations[n.name]) if n.name in relations else n for n in model],
        kind=model.kind,
        parameters=model.parameters.values(),
        criteria=model.criteria.values(),
        cases=model.cases,
        interventions=model.interventions,
        comment=model.comment,
        properties=model.properties,
    )


def _blocks(family: Family) -> Iterator[Block]:
    gate = family.node.relation
    if not isinstance(gate, Gate):
        whole_shape(family)
        yield Block(family, family.axes, gate)
        return
    own = family._replace(node=with_grades(family.node, gate.grades), parents=())
    for parent in family.parents:
        effect, part = (
            gate.effects[gate.parents.index(parent.name)],
            own._replace(parents=(parent,)),
        )
        yield Block(part, effect.axes, effect, _allowed(gate, effect, part))
    yield Block(own, gate.leak.axes, gate.leak)


def _allowed(gate: Gate, effect: Table, part: Family) -> Bools:
    """Let a state that has no effect keep none. That is what makes a cause absent."""
    [parent], grades = part.parents, np.arange(len(gate.grades))
    is_neutral = grades == gate.law.neutral(len(grades))
    is_idle = (effect.values == is_neutral).all(axis=-1)
    if is_idle.all() and min(effect.values.shape) > 1:  # as a link is when it has just been added
        if (acting := acting_state(gate.law, parent)) is None:
            raise part.error(
                f"its cause {parent.name!r} has no effect in any state, so it is not clear "
                "which states act. Give those a rough probability, which fitting will replace."
            )
        is_idle[parent.index(acting)] = False
    allowed: Bools = ~is_idle[:, None] | is_neutral
    return allowed
