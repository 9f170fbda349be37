"""A model's utility nodes as tables over the engine's variables."""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import reduce
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pondera.base import memory
from pondera.base.arrays import Floats
from pondera.lowering.network import Lowered
from pondera.model import Model, Role, rules
from pondera.model.graph import parents_first
from pondera.model.relations import Family, Product, Sum

_WORTH_A_CHAIN = 4096  # cells in the table of a product


class Payoff(NamedTuple):
    """A number for each configuration of `scope`. Any axes before those are carried along."""

    scope: tuple[int, ...]
    values: Floats

    def over(self, scope: Sequence[int]) -> Floats:
        """Return the values with an axis for each of `scope`, of length 1 where they ignore it."""
        own = {variable: at for at, variable in enumerate(self.scope)}
        values = self.values.transpose([own[variable] for variable in scope if variable in own])
        return values.reshape([self.values.shape[own[v]] if v in own else 1 for v in scope])


def terms(model: Model) -> Counter[str]:
    """Return the utilities that the total adds up, and along how many paths each is reached."""
    counts = Counter[str]()
    utilities = [node.name for node in model if node.role is Role.UTILITY]
    for name in reversed(parents_first(utilities, lambda name: _operands(model, name))):
        counts[name] += not model.children(name)
        if isinstance(model[name].relation, Sum):
            counts.update(dict.fromkeys(model[name].parents, counts.pop(name)))
    return +counts


class Payoffs:
    """The tables of a model's utility nodes. One that does not exist in a scenario is worth 0."""

    def __init__(self, model: Model, lowered: Lowered) -> None:
        self._model, self._lowered = model, lowered
        self._tables: dict[str, Payoff] = {}  # with NaN where the node does not exist

    def exact(self, name: str) -> Payoff:
        """Return the node's value in each scenario."""
        for below in self._below(name, skip=self._tables):
            self._tables[below] = self._tabulated(self._model.family(below))
        scope, values = self._tables[name]
        return Payoff(scope, np.nan_to_num(values) if self._lowered.optional else values)

    def in_expectation(self, name: str) -> Payoff:
        """Return a table whose expectation is the node's, given anything. It may add variables.

        A long product would need a table over all that its operands depend on. Instead each
        operand becomes a coin that pays its least or its greatest value, with the right mean.
        Coins are independent given the scenario, so sums and products of them keep their means.
        """
        model = self._model
        if not isinstance(model[name].relation, Sum | Product):
            return self.exact(name)
        done: dict[str, Payoff] = {}
        has_coins: set[str] = set()
        for below in self._below(name, skip=()):
            node = model[below]
            # An operand that is used twice needs its true value, or its coins would be shared.
            if not isinstance(node.relation, Sum | Product) or len(model.children(below)) > 1:
                continue
            operands = [done.get(parent) or self.exact(parent) for parent in node.parents]
            if has_coins.intersection(node.parents) or self._cells(operands) > _WORTH_A_CHAIN:
                combine = np.add if isinstance(node.relation, Sum) else np.multiply
                done[below] = reduce(lambda a, b: self._tossed(a, b, combine), operands)
                has_coins.add(below)
        return done.get(name) or self.exact(name)

    def _below(self, name: str, skip: Iterable[str]) -> list[str]:
        """Return a node and its operands at any depth, each after its own."""
        order = parents_first([name], lambda n: () if n in skip else _operands(self._model, n))
        return [below for below in order if below not in skip]

    def _cells(self, payoffs: Iterable[Payoff]) -> int:
        return prod(self._lowered.sizes[v] for v in {v for p in payoffs for v in p.scope})

    def _tossed(self, first: Payoff, second: Payoff, combine: np.ufunc) -> Payoff:
        coins, prizes = [], []
        for scope, values in (first, second):
            low, high = min(0.0, values.min()), max(0.0, values.max())
            chances = np.stack([high - values, values - low], axis=-1)
            coins.append(
                self._lowered.add(scope, chances / (high - low) if high > low else chances + 0.5)
            )
            prizes.append([low, high])
        return Payoff(tuple(coins), combine.outer(*prizes))

    def _tabulated(self, family: Family) -> Payoff:
        node, variables = family.node, self._lowered.variables
        rules.require_finished(family)
        assert node.relation is not None
        if any(parent.role is Role.UTILITY for parent in family.parents):
            return self._combined(family)
        if isinstance(node.relation, Sum | Product):  # of nothing
            return Payoff((), node.relation.evaluate(family, []).reshape(()))
        values = np.asarray(node.relation.tabulate(family)[0])
        if not self._lowered.optional.isdisjoint(node.parents):
            extra = [(0, int(parent in self._lowered.optional)) for parent in node.parents]
            values = np.pad(values, extra, constant_values=np.nan)
        return Payoff(tuple(variables[parent] for parent in node.parents), values)

    def _combined(self, family: Family) -> Payoff:
        """Evaluate a relation over utilities in every scenario of all that they depend on."""
        relation = family.node.relation
        assert relation is not None
        operands = [self._tables.get(name) or self._positions(name) for name in family.node.parents]
        advice = "Let its operands depend on fewer nodes, or write it as a sum or a product."
        job = f"the table of utility {family.node.name!r}"
        memory.require(8 * (3 + len(operands)) * self._cells(operands), job, advice)
        scope = tuple(dict.fromkeys(v for operand in operands for v in operand.scope))
        arrays: list[NDArray[Any]] = np.broadcast_arrays(*(o.over(scope) for o in operands))  # type: ignore[assignment]
        if isinstance(relation, Sum):
            arrays = [np.nan_to_num(array) for array in arrays]
        exists = np.asarray(~reduce(np.logical_or, map(np.isnan, arrays)))
        given = [
            array[exists][None].astype(float if parent.role is Role.UTILITY else np.int64)
            for array, parent in zip(arrays, family.parents, strict=True)
        ]
        values = np.full(exists.shape, np.nan)
        with np.errstate(over="ignore", invalid="ignore"):
            values[exists] = found = relation.evaluate(family, given)[0]
        if not np.isfinite(found).all():
            raise family.error("its value is beyond 1e308 in some scenario. Use a larger unit.")
        return Payoff(scope, values)

    def _positions(self, name: str) -> Payoff:
        variable = self._lowered.variables[name]
        positions = np.arange(self._lowered.sizes[variable], dtype=np.float64)
        positions[len(self._model[name].states) :] = np.nan
        return Payoff((variable,), positions)


def _operands(model: Model, name: str) -> list[str]:
    return [parent for parent in model[name].parents if model[parent].role is Role.UTILITY]
