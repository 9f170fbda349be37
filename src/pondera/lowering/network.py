"""A model's chance and decision nodes as the engine's variables and factors."""

from collections.abc import Collection, Container, Mapping, Sequence
from copy import copy
from functools import cached_property
from itertools import accumulate, count, pairwise
from math import inf, log
from typing import Self

import numpy as np

from pondera.base.arrays import Bools, Floats
from pondera.base.errors import PonderaError, listing
from pondera.engine.network import Factor, Network
from pondera.lowering import absence
from pondera.lowering.components import Component
from pondera.model import Evidence, Kind, Model, Node, Role, rules
from pondera.model.blanks import left_to_draw, only_qualitative
from pondera.model.graph import reachable
from pondera.model.parameter import Draws
from pondera.model.relations import Family, Uniform
from pondera.model.relations.base import Decomposition, Piece
from pondera.model.relations.member import is_member

_MOST_CONDITIONAL_CELLS = 2**20  # of a component, past which a query weighs its potentials


class Lowered:
    """Each variable's distribution, after those of its parents, and the variables' names.

    Nodes are numbered first, in the model's order, and then auxiliaries. A decision with no policy
    is uniform. With `draws`, the variable `draw` says which one a row uses.

    An undirected component becomes conditional tables, with the nodes in `fixed` set to those
    states. With `may_weigh`, a large one without parents is instead uniform, and each potential is
    a held auxiliary. Findings then make it smaller, but totals are no longer normalised.
    """

    def __init__(
        self,
        model: Model,
        draws: Draws | None = None,
        *,
        fixed: Mapping[str, int] | None = None,
        may_weigh: bool = False,
    ) -> None:
        if model.kind is Kind.MID:
            raise PonderaError(
                "a Markov model stands for a diagram of many slices. Use track for posteriors "
                "given findings in any of them, evolution to follow a node under each strategy, "
                "cea or solve to compare strategies, or expand to unroll it."
            )
        if numbers := [node.name for node in model if node.is_number]:
            raise PonderaError(
                f"this analysis needs states, and {listing(numbers)} "
                f"{'are' if numbers[1:] else 'is'} continuous. Make bins with discretise first."
            )
        if blank := [name for name in left_to_draw(model) if model[name].role is Role.CHANCE]:
            raise only_qualitative(blank[0])
        self.draws = draws
        self.nodes = [node for node in model if node.role is not Role.UTILITY]
        self.variables = {node.name: at for at, node in enumerate(self.nodes)}
        self.sizes = [len(node.states) for node in self.nodes]
        self.draw = self._new_variable(max(map(len, draws.values()))) if draws else None
        self.own: dict[int, Factor] = {}
        # By (variable, state): auxiliaries that this finding leaves one state, and that state.
        self.settled: dict[tuple[int, int], tuple[list[int], int]] = {}
        self.open_decisions: list[str] = []
        self.optional: set[str] = set()  # nodes whose last state says that they do not exist
        # Decisions of a DAN that only its solver keeps to their restrictions.
        self.constrained: list[str] = []
        self.undefined: dict[int, Bools] = {}  # where an imposed policy needs an absent parent
        self.held: dict[int, int] = {}  # auxiliaries that every query observes in this state
        self.log_scale = 0.0  # what observing those takes off the log of every total
        self.log_partition = 0.0  # by what the components without parents were divided
        self.is_normalised = True
        rank = {name: at for at, name in enumerate(model.topological_order())}
        groups = model.components if model.kind is Kind.CHAIN_GRAPH else ()
        components = {names[0]: names for names in groups if is_member(model[names[0]])}
        for name in rank:
            if name in components:
                self._store_component(
                    Component(model, components[name], draws, fixed or {}), may_weigh
                )
            elif name in self.variables and self.variables[name] not in self.own:
                family = model.family(name, draws)
                self._store(name, self._decomposed(family, rank, model.kind is Kind.DAN))

    @cached_property
    def network(self) -> Network:
        return Network(self.sizes, list(self.own.values()))

    @cached_property
    def codes(self) -> dict[str, tuple[int, dict[str, int]]]:
        """By node, its variable and the position of each of its states."""
        return {
            node.name: (variable, {state: at for at, state in enumerate(node.states)})
            for variable, node in enumerate(self.nodes)
        }

    @cached_property
    def places(self) -> list[tuple[Node, tuple[str, ...], slice]]:
        """By variable, its node, its states, and where the engine writes its marginal."""
        edges = pairwise(accumulate(self.sizes, initial=0))
        return [(node, node.states, slice(*next(edges))) for node in self.nodes]

    @cached_property
    def addresses(self) -> list[tuple[Node, list[tuple[str, int]]]]:
        """By variable, its node, and each state with where the engine writes its probability."""
        return [
            (node, [*zip(states, count(place.start), strict=False)])
            for node, states, place in self.places
        ]

    @cached_property
    def all_states(self) -> int:
        return sum(self.sizes)

    def parents(self, variable: int) -> tuple[int, ...]:
        return self.own[variable].scope[:-1] if variable != self.draw else ()

    def ancestors(self, variables: Collection[int], cut: Container[int] = ()) -> set[int]:
        """Return these variables and all that their factors depend on, stopping at `cut`."""
        above = reachable(variables, lambda v: () if v in cut else self.parents(v))
        return above.union(variables)

    def copy(self) -> Self:
        """Return factors that can be added to. Those of `lowered` are shared, and never change."""
        twin = copy(self)
        twin.sizes, twin.own, twin.held = list(self.sizes), dict(self.own), dict(self.held)
        return twin

    def with_tables(self, tables: Mapping[int, Floats]) -> Self:
        twin = self.copy()
        twin.own |= {v: self.own[v]._replace(values=values) for v, values in tables.items()}
        twin._forget()
        return twin

    def add(self, parents: Sequence[int], values: Floats) -> int:
        """Add an auxiliary with this distribution, and return it."""
        variable = self._new_variable(values.shape[-1])
        self.own[variable] = Factor((*parents, variable), values)
        self._forget()
        return variable

    def decide(self, variable: int, given: Sequence[int], values: Floats) -> None:
        """Give an open decision a policy."""
        self.own[variable] = Factor((*given, variable), values)
        self.open_decisions = [d for d in self.open_decisions if d != self.nodes[variable].name]
        self._forget()

    def _forget(self) -> None:
        for derived in ("network", "all_states"):
            vars(self).pop(derived, None)

    def _new_variable(self, size: int) -> int:
        self.sizes.append(size)
        return len(self.sizes) - 1

    def _decomposed(self, family: Family, rank: Mapping[str, int], is_dan: bool) -> Decomposition:
        node = family.node
        if is_dan and node.role is Role.DECISION and absence.is_constrained(node, self.optional):
            self.constrained.append(node.name)
        if node.relation is None:
            rules.require_finished(family)
            self.open_decisions.append(node.name)
            if is_dan and absence.may_be_absent(family, self.optional):
                family = family._replace(node=absence.extended(node))
            return Uniform().decompose(family, rank)
        pieces, settles = node.relation.decompose(family, rank)
        if is_dan and not absence.is_symmetric(family, pieces, self.optional):
            table = node.relation.tabulate(family)
            piece, is_undefined = absence.asymmetric_piece(family, table, self.optional)
            pieces, settles = [piece], None
            if is_undefined.any():
                self.undefined[self.variables[node.name]] = is_undefined
        if node.role is Role.DECISION and len(pieces) == 1:
            pieces = [_without_idle_parents(pieces[0])]
        return Decomposition(pieces, settles)

    def _store_component(self, component: Component, may_weigh: bool) -> None:
        if may_weigh and not component.has_parents and component.cells > _MOST_CONDITIONAL_CELLS:
            self._weigh(component)
            return
        pieces, log_normaliser = component.conditionals()
        self.log_partition += 0.0 if component.has_parents else log_normaliser
        for piece in pieces:
            self._store(str(piece.scope[-1]), Decomposition([piece]))

    def _weigh(self, component: Component) -> None:
        self.is_normalised = False
        for variable in (self.variables[name] for name in component.members):
            size = self.sizes[variable]
            self.own[variable] = Factor((variable,), np.full(size, 1 / size))
            self.log_scale += log(size)
        for scope, [logs] in component.potentials:
            largest = float(logs.max())
            shares = np.exp(logs - largest if largest > -inf else logs)
            parents = [self.variables[name] for name in scope]
            self.held[self.add(parents, np.stack([shares, 1 - shares], axis=-1))] = 0
            self.log_scale += largest

    def _store(self, name: str, decomposition: Decomposition) -> None:
        pieces, settles = decomposition
        variable = self.variables[name]
        auxiliaries: dict[int, int] = {}
        if pieces[-1].values.shape[-1] > self.sizes[variable]:
            self.nodes[variable] = absence.extended(self.nodes[variable])
            self.sizes[variable] += 1
            self.optional.add(name)
        for members, values in pieces:
            if isinstance(head := members[-1], int):
                auxiliaries[head] = self._new_variable(values.shape[-1])
            scope = [self.variables[m] if isinstance(m, str) else auxiliaries[m] for m in members]
            if self.draw is not None and len(values) > 1:
                self.own[scope[-1]] = Factor((self.draw, *scope), values)
            else:
                self.own[scope[-1]] = Factor(tuple(scope), values[0])
        if settles and auxiliaries:
            self.settled[variable, settles[0]] = [*auxiliaries.values()], settles[1]


def lowered(model: Model) -> Lowered:
    """Return the model's factors at its base values, which are kept until it is edited."""
    return model.derived(Lowered)


def lowered_for(model: Model, do: Evidence, *, may_weigh: bool) -> Lowered:
    """Return the factors for these interventions. Setting a member changes its whole component."""
    if model.kind is not Kind.CHAIN_GRAPH:
        return lowered(model)
    if not any(is_member(model[name]) for name in do):
        return model.derived(_weighed) if may_weigh else lowered(model)
    return Lowered(model, fixed=set_states(model, do), may_weigh=may_weigh)


def set_states(model: Model, do: Evidence) -> dict[str, int]:
    """Return the position of the state that each intervention forces."""
    certain = {
        n: state for n, state in do.items() if model[n].states and not isinstance(state, Mapping)
    }
    return {name: model[name].index(state) for name, state in certain.items()}


def _weighed(model: Model) -> Lowered:
    return Lowered(model, may_weigh=True)


def _without_idle_parents(piece: Piece) -> Piece:
    """Drop what a policy ignores, so that a fixed choice does not seem to wait for anything."""
    scope, values = list(piece.scope), piece.values
    for at in reversed(range(len(scope) - 1)):
        first = values.take([0], axis=at + 1)
        if (values == first).all():
            del scope[at]
            values = np.squeeze(first, at + 1)
    return Piece(tuple(scope), values)
