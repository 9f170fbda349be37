"""The tables of numbers that a model holds: how to differentiate by each, and how to change it."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, cast

import numpy as np

from pondera.base.arrays import Floats
from pondera.engine.gradient import slopes_of
from pondera.explaining.derivatives.components import Weighed
from pondera.explaining.derivatives.passes import Pass
from pondera.explaining.titles import Titles
from pondera.lowering.network import Lowered
from pondera.model import Model
from pondera.model.node import Axis
from pondera.model.parameter import Draws
from pondera.model.relations import Family, Gate, Relation, Table

PROBABILITY, UTILITY, POTENTIAL, PARAMETER = KINDS = (
    "probability",
    "utility",
    "potential",
    "parameter",
)


class Block(ABC):
    """Numbers with an axis for each of `axes`. A probability's own states come last."""

    kind = PROBABILITY
    is_linear = True  # whether the answer is a ratio of linear functions of each number
    part = ""  # of a gate
    parameters: frozenset[str] = frozenset()  # on which `tabulated` depends
    variable: int | None = None  # of which it is the very distribution
    name: str
    axes: tuple[Axis, ...]
    values: Floats

    @abstractmethod
    def adjoints(self, done: Pass) -> Floats: ...

    @abstractmethod
    def put(self, model: Model, values: Floats) -> None:
        """Give a flattened model other numbers."""

    def tabulated(self, draws: Draws) -> Floats:
        """Return the numbers at other values of the parameters."""
        return self.values

    def slopes(self, done: Pass) -> Floats:
        adjoints = self.adjoints(done)
        return slopes_of(self.values, adjoints) if self.kind == PROBABILITY else adjoints

    def states(self, at: Sequence[int]) -> dict[str, str]:
        return {axis.name: axis.states[k] for axis, k in zip(self.axes, at, strict=True)}

    def label(self, at: Sequence[int], titles: Titles) -> str:
        given = self.states(at)
        if self.kind != PROBABILITY:
            name = titles[self.name] if self.kind == UTILITY else self.name
            return f"{name}({titles.assignments(given)})" if given else name
        own = titles.assignments({self.name: given.pop(self.axes[-1].name)})
        alone = " alone" * bool(self.part)
        condition = titles.assignments(given) + alone if given else self.part
        return f"P({own} | {condition})" if condition else f"P({own})"

    def changed(self, at: tuple[int, ...], value: float) -> Floats:
        """Return the numbers with another in one cell, and its column still summing to 1."""
        values = self.values.copy()
        if self.kind == PROBABILITY:
            column, is_other = values[at[:-1]], np.arange(values.shape[-1]) != at[-1]
            shares = column * is_other if column[is_other].any() else 1.0 * is_other
            column[:] = (1 - value) * shares / shares.sum()
        values[at] = value
        return values


class _OfRelation(Block):
    def __init__(self, relation: Relation, family: Family) -> None:
        self._relation, self._family = relation, family
        self.name, self.axes, self.parameters = family.node.name, family.axes, relation.parameters

    def tabulated(self, draws: Draws) -> Floats:
        family = self._family._replace(draws={**self._family.draws, **draws})
        return self._relation.tabulate(family)[0, ...]


class Conditional(_OfRelation):
    """A chance node's table, whatever relation gives it, over the parents that this uses."""

    def __init__(self, family: Family, factors: Lowered) -> None:
        super().__init__(cast("Relation", family.node.relation), family)
        self.variable = self._variable = factors.variables[self.name]
        scope, self.values, _ = factors.own[self._variable]
        self.axes = tuple(factors.nodes[variable].axis for variable in scope)

    def tabulated(self, draws: Draws) -> Floats:
        family = self._family._replace(draws={**self._family.draws, **draws})
        return self._relation.decompose(family, {}).pieces[0].values[0, ...]

    def adjoints(self, done: Pass) -> Floats:
        return done.adjoints(self._variable)

    def slopes(self, done: Pass) -> Floats:
        return done.slopes(self._variable)

    def put(self, model: Model, values: Floats) -> None:
        model.set_relation(self.name, Table(self.axes, values).fitted(self._family))


class GatePart(_OfRelation):
    """What one cause of a gate does alone, or its leak. It is linear in one link of the chain."""

    def __init__(self, table: Table, family: Family, variable: int, bases: Floats) -> None:
        super().__init__(table, family)
        self.values, self._variable = self.tabulated({}), variable
        self._bases = bases  # by grade, that link if the effect were sure to have the grade
        self.part = "effect" if family.parents else "leak"

    def adjoints(self, done: Pass) -> Floats:
        link = done.adjoints(self._variable)
        causes = self.values.shape[0] if self._family.parents else 1
        shape = (-1, causes, link.shape[-1])
        found = np.einsum(
            "asxt,zsxt->axz", link.reshape(2, *shape), self._bases.reshape(len(self._bases), *shape)
        )
        return np.asarray(found.reshape(2, *self.values.shape))

    def put(self, model: Model, values: Floats) -> None:
        gate, table = cast("Gate", model[self.name].relation), Table(self.axes, values)
        effects = tuple(table if e.axes[0] == self.axes[0] else e for e in gate.effects)
        changes: dict[str, Any] = {"effects": effects} if self._family.parents else {"leak": table}
        model.set_relation(self.name, replace(gate, **changes))


def gate_parts(gate: Gate, family: Family, factors: Lowered) -> list[Block]:
    links = [factors.variables[family.node.name]]
    while len(links) < len(family.parents):
        links.insert(0, factors.own[links[0]].scope[0])
    causes = [factors.nodes[v].name for link in links for v in factors.own[link].scope[-2:-1]]
    rank, grades = {name: at for at, name in enumerate(causes)}, np.eye(len(gate.grades))

    def sure(table: Table, grade: Floats) -> Table:
        return Table(table.axes, np.broadcast_to(grade, table.values.shape))

    effects = [replace(gate, effects=tuple(sure(e, g) for e in gate.effects)) for g in grades]
    leaks = [replace(gate, leak=sure(gate.leak, grade)) for grade in grades]
    chains = [[one.decompose(family, rank).pieces for one in gates] for gates in (leaks, effects)]
    parts: list[Block] = []
    for table, own in gate.parts(family):
        at = rank[own.parents[0].name] if own.parents else 0
        bases = np.stack([pieces[at].values[0] for pieces in chains[bool(own.parents)]])
        parts.append(GatePart(table, own, links[at], bases))
    return parts


class Weights(Block):
    """A potential. Its component's total moves with it, in each state of the parents apart."""

    kind, is_linear, name = POTENTIAL, False, "weight"

    def __init__(self, component: Weighed, at: int, base: Draws) -> None:
        self._component, self._at, self._base = component, at, base
        self._potential, self.values = component.potentials[at], component.weights[at]
        self.axes, self.parameters = self._potential.table.axes, self._potential.table.parameters

    def adjoints(self, done: Pass) -> Floats:
        return self._component.adjoints(done)[self._at]

    def tabulated(self, draws: Draws) -> Floats:
        return self._potential.weights({**self._base, **draws})[0, ...]

    def put(self, model: Model, values: Floats) -> None:
        nodes = self._potential.nodes
        twins = [p for p in self._component.potentials if {*p.nodes} == {*nodes}]
        twins.pop(next(at for at, one in enumerate(twins) if one is self._potential))
        model.set_potential(nodes, values)  # which replaces all on these nodes
        for one in twins:
            weights = one.weights(self._base)[0]
            model.add_potential(one.nodes, weights, given=sorted(one.given))


class Shared(Block):
    """A table of a class, which all of its instances use at once."""

    def __init__(self, name: str, axes: Sequence[Axis], uses: Sequence[Block]) -> None:
        self.name, self.axes, self._uses = name, tuple(axes), uses
        self.kind, self.part, self.values = uses[0].kind, uses[0].part, uses[0].values

    @cached_property
    def is_linear(self) -> bool:  # type: ignore[override]
        adds_up = len(self._uses) == 1 or self.kind == UTILITY
        return adds_up and all(use.is_linear for use in self._uses)

    def adjoints(self, done: Pass) -> Floats:
        return np.asarray(np.sum([use.adjoints(done) for use in self._uses], axis=0))

    def put(self, model: Model, values: Floats) -> None:
        for use in self._uses:
            use.put(model, values)
