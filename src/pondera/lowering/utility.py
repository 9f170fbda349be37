"""A model's utility nodes as tables over the engine's variables."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from functools import reduce
from math import prod
from typing import NamedTuple

import numpy as np

from pondera.base import memory
from pondera.base.arrays import Floats
from pondera.base.errors import ModelError, UnknownName, remedy
from pondera.lowering.network import Lowered
from pondera.model import Kind, Model, Node, Role, rules
from pondera.model.blanks import has_blanks, only_qualitative
from pondera.model.expressions import Apply, Expression, Number, Parent, Use, evaluate
from pondera.model.graph import parents_first, reachable
from pondera.model.relations import Family, Function, Product, Sum
from pondera.model.timing import split

_WORTH_A_CHAIN = 4096  # cells in the table of a product
_LINEAR: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "negative": np.negative,
}


class Payoff(NamedTuple):
    """A number for each configuration of `scope`. Any axes before those are carried along."""

    scope: tuple[int, ...]
    values: Floats

    def over(self, scope: Sequence[int]) -> Floats:
        """Return the values with an axis for each of `scope`, of length 1 where they ignore it."""
        own = {variable: at for at, variable in enumerate(self.scope)}
        values = self.values.transpose([own[variable] for variable in scope if variable in own])
        return values.reshape([self.values.shape[own[v]] if v in own else 1 for v in scope])


def terms(model: Model, excluded: Collection[str] = ()) -> Counter[str]:
    """Return the utilities that the total adds up, and along how many paths each is reached."""
    operands = {n.name: _operands(model, n.name) for n in model if n.role is Role.UTILITY}
    sums = {name for name in operands if isinstance(model[name].relation, Sum)}
    return counted_terms(operands, sums, left_out(model, excluded))


def left_out(model: Model, names: Collection[str]) -> set[str]:
    """Return the nodes meant by names of utilities, of their variables in time, or of criteria."""
    meant: dict[str, list[str]] = {}
    if names:
        counted = terms(model)
        for name, criterion in model.criteria.items():
            meant[name] = [n for n in counted if model.criterion_of(n) == criterion]
        utilities = [node.name for node in model if node.role is Role.UTILITY]
        meant |= {
            split(n)[0]: [n]
            for n in utilities
            if model.kind is Kind.MID and split(n)[0] not in meant
        }
        meant |= {name: [name] for name in utilities}
    for name in names:
        if name not in meant:
            advice = remedy(name, meant)
            raise UnknownName(
                f"only a utility or a criterion can be left out, not {name!r}. {advice}"
            )
    return {node for name in names for node in meant[name]}


def counted_terms(
    operands: Mapping[str, Sequence[str]], sums: Collection[str], excluded: Collection[str]
) -> Counter[str]:
    """Do as `terms`, given each utility's operands and which utilities are sums."""
    used = {operand for listed in operands.values() for operand in listed}
    counts = Counter({name: 1 for name in operands if name not in used})
    for name in reversed(parents_first(operands, operands.__getitem__) if used else [*operands]):
        if name in excluded:
            counts[name] = 0
        if name in sums and name in counts:
            counts.update(dict.fromkeys(operands[name], counts.pop(name)))
    counted = Counter({name: counts[name] for name in operands if counts[name]})
    if excluded and (held := reachable(counted, operands.__getitem__).intersection(excluded)):
        cause = "it is an operand of a product or a function, which needs it. Leave that one out."
        raise ModelError.at(min(held), cause)
    return counted


class Payoffs:
    """The tables of a model's utility nodes. One that does not exist in a scenario is worth 0."""

    def __init__(self, model: Model, lowered: Lowered) -> None:
        self._model, self._lowered = model, lowered
        self._tables: dict[str, Payoff] = {}  # with NaN where the node does not exist

    def exact(self, name: str) -> Payoff:
        """Return the node's value in each scenario."""
        for below in self._below(name, skip=self._tables):
            self._tables[below] = self._tabulated(self._model.family(below, self._lowered.draws))
        scope, values = self._tables[name]
        return Payoff(scope, np.nan_to_num(values) if self._lowered.optional else values)

    def in_expectation(self, name: str) -> Payoff:
        """Return a table whose expectation is the node's, given anything. It may add variables.

        A long product would need a table over all that its operands depend on. Instead each
        operand becomes a coin that pays its least or its greatest value, with the right mean.
        Coins are independent given the scenario, so sums and products of them keep their means.
        """
        model = self._model
        if not self._keeps_means(model[name]):
            return self.exact(name)
        done: dict[str, Payoff] = {}
        has_coins: set[str] = set()
        for below in self._below(name, skip=()):
            node = model[below]
            # An operand that is used twice needs its true value, or its coins would be shared.
            if not self._keeps_means(node) or len(model.children(below)) > 1:
                continue
            operands = [done.get(parent) or self.exact(parent) for parent in node.parents]
            if has_coins.intersection(node.parents) or self._cells(operands) > _WORTH_A_CHAIN:
                done[below] = self._of_coins(node, operands)
                has_coins.add(below)
        return done.get(name) or self.exact(name)

    def _keeps_means(self, node: Node) -> bool:
        """Say whether a node only adds, subtracts and multiplies utilities, and each just once."""
        if not isinstance(node.relation, Function):
            return isinstance(node.relation, Sum | Product)
        parts = list(node.relation.expression.terms())
        used = sorted(part.parent for part in parts if isinstance(part, Parent))
        return (
            not self._lowered.optional
            and used == sorted(node.parents) == sorted(_operands(self._model, node.name))
            and all(_is_linear(part) for part in parts)
        )

    def _of_coins(self, node: Node, operands: Sequence[Payoff]) -> Payoff:
        if not isinstance(node.relation, Function):
            combine = np.add if isinstance(node.relation, Sum) else np.multiply
            return reduce(lambda a, b: self._tossed(a, b, combine), operands)
        draws = self._model.family(node.name, self._lowered.draws).draws

        def worked_out(term: Expression) -> Payoff:
            if isinstance(term, Parent):
                return operands[node.parents.index(term.parent)]
            if not isinstance(term, Apply):
                return self._by_draw((), evaluate(term, draws))
            first, *rest = map(worked_out, term.operands)
            if not rest:
                return Payoff(first.scope, -first.values)
            return self._tossed(first, rest[0], _LINEAR[term.operation])

        return worked_out(node.relation.expression)

    def _below(self, name: str, skip: Iterable[str]) -> list[str]:
        """Return a node and its operands at any depth, each after its own."""
        order = parents_first([name], lambda n: () if n in skip else _operands(self._model, n))
        return [below for below in order if below not in skip]

    def _cells(self, payoffs: Iterable[Payoff]) -> int:
        return prod(self._lowered.sizes[variable] for variable in self._scope(payoffs))

    def _scope(self, payoffs: Iterable[Payoff]) -> tuple[int, ...]:
        """Return all that these tables depend on, but the draw."""
        return tuple({v: None for p in payoffs for v in p.scope if v != self._lowered.draw})

    def _by_draw(self, scope: tuple[int, ...], values: Floats) -> Payoff:
        if self._lowered.draw is None or len(values) == 1:
            return Payoff(scope, values[0, ...])
        return Payoff((self._lowered.draw, *scope), values)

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
        if has_blanks(node) and self._model.statements:
            raise only_qualitative(node.name)
        rules.require_finished(family)
        assert node.relation is not None
        if any(parent.role is Role.UTILITY for parent in family.parents):
            return self._combined(family)
        if isinstance(node.relation, Sum | Product):  # of nothing
            return Payoff((), node.relation.evaluate(family, []).reshape(()))
        values = node.relation.tabulate(family)
        if not self._lowered.optional.isdisjoint(node.parents):
            extra = [(0, int(parent in self._lowered.optional)) for parent in node.parents]
            values = np.pad(values, [(0, 0), *extra], constant_values=np.nan)
        return self._by_draw(tuple(variables[parent] for parent in node.parents), values)

    def _combined(self, family: Family) -> Payoff:
        """Evaluate a relation over utilities in every scenario of all that they depend on."""
        relation = family.node.relation
        assert relation is not None
        operands = [self._tables.get(name) or self._positions(name) for name in family.node.parents]
        advice = "Let its operands depend on fewer nodes, or write it as a sum or a product."
        job = f"the table of utility {family.node.name!r}"
        scope, draw = self._scope(operands), self._lowered.draw
        draws = 1 if draw is None else self._lowered.sizes[draw]
        memory.require(8 * (3 + len(operands)) * draws * self._cells(operands), job, advice)
        shape = [self._lowered.sizes[variable] for variable in scope]
        tables = (operand.over([-1 if draw is None else draw, *scope]) for operand in operands)
        arrays = [np.broadcast_to(table, (len(table), *shape)) for table in tables]
        if isinstance(relation, Sum):
            arrays = [np.nan_to_num(array) for array in arrays]
        exists = np.asarray(~reduce(np.logical_or, (np.isnan(array[0]) for array in arrays)))
        given = [
            array[:, exists].astype(float if parent.role is Role.UTILITY else np.int64)
            for array, parent in zip(arrays, family.parents, strict=True)
        ]
        with np.errstate(over="ignore", invalid="ignore"):
            found = relation.evaluate(family, given)
        if not np.isfinite(found).all():
            raise family.error("its value is beyond 1e308 in some scenario. Use a larger unit.")
        values = np.full((len(found), *shape), np.nan)
        values[:, exists] = found
        return self._by_draw(scope, values)

    def _positions(self, name: str) -> Payoff:
        variable = self._lowered.variables[name]
        positions = np.arange(self._lowered.sizes[variable], dtype=np.float64)
        positions[len(self._model[name].states) :] = np.nan
        return Payoff((variable,), positions)


def _is_linear(term: Expression) -> bool:
    """Say whether a term is linear in each of its operands, if it has any."""
    if isinstance(term, Apply):
        return term.operation in _LINEAR
    return type(term) in (Parent, Number, Use)


def _operands(model: Model, name: str) -> list[str]:
    return [parent for parent in model[name].parents if model[parent].role is Role.UTILITY]
