"""A model's chance and decision nodes as the engine's variables and factors."""

from collections.abc import Collection, Container, Mapping
from functools import cached_property
from itertools import accumulate, pairwise

from pondera.engine.network import Factor, Network
from pondera.model import Model, Node, Role, rules
from pondera.model.graph import reachable
from pondera.model.parameter import Draws
from pondera.model.relations import Family, Relation, Uniform


class Lowered:
    """Factors, each after those of its parents, and the names of their variables.

    Nodes are numbered first, in the model's order, and then the auxiliaries of gates. A decision
    with no policy is uniform. With `draws`, the variable `draw` says which one a row uses.
    """

    def __init__(
        self, model: Model, draws: Draws | None = None, policies: Mapping[str, Relation] = {}
    ) -> None:
        self.nodes = [node for node in model if node.role is not Role.UTILITY]
        self.variables = {node.name: at for at, node in enumerate(self.nodes)}
        self.sizes = [len(node.states) for node in self.nodes]
        self.draw = self._new_variable(max(map(len, draws.values()))) if draws else None
        self.factors: list[Factor] = []
        # By (variable, state): auxiliaries that this finding leaves one state, and that state.
        self.settled: dict[tuple[int, int], tuple[list[int], int]] = {}
        self.open_decisions: list[str] = []
        rank = {name: at for at, name in enumerate(model.topological_order())}
        for name in rank:
            if name in self.variables:
                family = model.family(name, draws)
                self._lower(family, policies.get(name, family.node.relation), rank)
        self.all_states = sum(self.sizes)

    @cached_property
    def network(self) -> Network:
        return Network(self.sizes, self.factors)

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
    def own(self) -> dict[int, Factor]:
        """Each variable's distribution."""
        return {factor.scope[-1]: factor for factor in self.factors}

    def parents(self, variable: int) -> tuple[int, ...]:
        return self.own[variable].scope[:-1] if variable != self.draw else ()

    def ancestors(self, variables: Collection[int], cut: Container[int] = ()) -> set[int]:
        """Return these variables and all that their factors depend on, stopping at `cut`."""
        above = reachable(variables, lambda v: () if v in cut else self.parents(v))
        return above.union(variables)

    def _new_variable(self, size: int) -> int:
        self.sizes.append(size)
        return len(self.sizes) - 1

    def _lower(self, family: Family, relation: Relation | None, rank: Mapping[str, int]) -> None:
        name = family.node.name
        if relation is None:
            rules.require_finished(family)
            self.open_decisions.append(name)
            relation = Uniform()
        pieces, settles = relation.decompose(family, rank)
        auxiliaries: dict[int, int] = {}
        for members, values in pieces:
            if isinstance(head := members[-1], int):
                auxiliaries[head] = self._new_variable(values.shape[-1])
            scope = [self.variables[m] if isinstance(m, str) else auxiliaries[m] for m in members]
            if self.draw is not None and len(values) > 1:
                scope.insert(0, self.draw)
            self.factors.append(Factor(tuple(scope), values))
        if settles and auxiliaries:
            self.settled[self.variables[name], settles[0]] = [*auxiliaries.values()], settles[1]


def lowered(model: Model) -> Lowered:
    """Return the model's factors at its base values, which are kept until it is edited."""
    return model.derived(Lowered)
