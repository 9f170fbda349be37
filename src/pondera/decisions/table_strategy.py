"""A strategy with a table for each decision, as in an influence diagram or a LIMID."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import islice, product
from math import log

import numpy as np

from pondera.base.arrays import Bools, Floats
from pondera.decisions.moves import Move, Position, Turn
from pondera.decisions.plans import Rule, TablePlan
from pondera.decisions.policy import TablePolicy
from pondera.decisions.strategy import Solved, Strategy
from pondera.inference.joint import joint_table
from pondera.lowering.observations import Observations


class TableStrategy(Strategy):
    def __init__(self, solved: Solved, policies: Mapping[str, TablePolicy]) -> None:
        super().__init__(solved)
        self._policies = policies  # in the order in which they are made

    @property
    def policies(self) -> Mapping[str, TablePolicy]:
        return self._policies

    @cached_property
    def plan(self) -> TablePlan:
        return TablePlan({name: Rule(p.given, p.choices) for name, p in self._policies.items()})

    @cached_property
    def key(self) -> Hashable:
        rules = self.plan.rules.values()
        return tuple(
            np.where(self.reached(given), choices, -1).tobytes() for given, choices in rules
        )

    @property
    def start(self) -> Position:
        return Position(self.problem.known.states())

    def turn(self, position: Position, *, everything: bool) -> Turn | None:
        known, lowered = position.known, self.problem.lowered
        variable = next((v for v in self._sequences[everything] if v not in known), None)
        if variable is None:
            return None
        policy = self._policies.get(lowered.nodes[variable].name)
        if policy is None:
            return position.observing(variable, self.problem.known)
        options = range(lowered.sizes[variable])
        moves = [Move(variable, at, None, position.after(variable, at)) for at in options]
        at = tuple(known[lowered.variables[name]] for name in policy.given)
        return Turn(moves, int(policy.choices[at]))

    def values(self, position: Position) -> Floats:
        free = [self.factors.variables[name] for name in self._policies]
        known = self._followed.given(position.known, chosen=free)
        return self.problem.expected(known, self.problem.terms)[1]

    def alternatives(self, most: int) -> list[Strategy] | None:
        """They look at what this one does, since nothing else can matter at any price."""
        found = list(islice(self._completions({}, most), most + 1))
        if len(found) > most or None in found:
            return None
        return [self._following(policies) for policies in found if policies is not None]

    def adopting(self, other: Strategy) -> Strategy:
        assert isinstance(other, TableStrategy)
        return self._following(
            {
                name: self._fixed(name, rule, other.reached(rule.given))
                for name, rule in other.plan.rules.items()
            }
        )

    def _completions(
        self, made: dict[str, TablePolicy], most: int
    ) -> Iterator[dict[str, TablePolicy] | None]:
        """Yield each way to add the policies that are missing, or None if there are too many."""
        waiting = [made]
        while waiting:
            made = waiting.pop()
            policy = next((p for name, p in self._policies.items() if name not in made), None)
            if policy is None:
                yield made
                continue
            reached = self._following(made).reached(policy.given)
            count, options = int(reached.sum()), len(policy.options)
            if count * log(options) > log(most + 0.5):
                yield None
                return
            for picks in product(reversed(range(options)), repeat=count):
                choices = np.zeros(reached.shape, dtype=np.int64)
                choices[reached] = picks
                fixed = self._fixed(policy.decision, Rule(policy.given, choices), reached)
                waiting.append({**made, policy.decision: fixed})

    def _fixed(self, name: str, rule: Rule, reached: Bools) -> TablePolicy:
        given, choices = rule
        return TablePolicy(self.problem.model, name, given, None, reached, self.objective, choices)

    def _following(self, policies: Mapping[str, TablePolicy]) -> "TableStrategy":
        return TableStrategy(Solved(self.problem, self.objective, None, False), policies)

    def reached(self, given: Sequence[str]) -> Bools:
        """Say which configurations of some nodes can occur under this strategy."""
        if not given:
            return np.ones((), dtype=bool)
        return joint_table(self._followed, [self.factors.variables[name] for name in given]) > 0

    @cached_property
    def _followed(self) -> Observations:
        return self.observations(None, self.problem)

    @cached_property
    def _sequences(self) -> Sequence[list[int]]:
        """Observations and decisions in their order: only those that matter, and then all."""
        model, variables = self.problem.model, self.problem.lowered.variables
        rank = {name: at for at, name in enumerate(model.topological_order())}
        short: list[str] = []
        whole: list[str] = []
        for name, policy in self._policies.items():
            imposed = [n for n in model.ancestors(name) if model[n].is_imposed]
            seen = set(imposed).union(policy.given, *map(model.parents, [name, *imposed]))
            short += [*sorted(policy.given, key=rank.__getitem__), name]
            whole += [*sorted(seen, key=rank.__getitem__), name]
        return [[variables[name] for name in dict.fromkeys(names)] for names in (short, whole)]
