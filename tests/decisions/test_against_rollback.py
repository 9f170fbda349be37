"""Random small influence diagrams, against rolling back their whole decision tree."""

from itertools import product
from random import Random

import pytest
from hypothesis import given, settings
from oracle import (
    Case,
    add_random_node,
    distribution,
    random_findings,
    random_states,
    seeds,
    weight,
)

import pondera

pytestmark = pytest.mark.usefixtures("both_ways")


class Diagram:
    def __init__(self, rng):
        self.case, self.decisions, self.payoffs, self.model = Case(), [], {}, pondera.Model()
        for at in range(rng.randint(1, 7)):
            parents = rng.sample(list(self.case.states), rng.randint(0, min(at, 2)))
            if rng.random() < 0.35:
                self.add_decision(f"d{at}", parents, random_states(rng))
            else:
                add_random_node(rng, self.case, f"n{at}", parents, random_states(rng))
                self.case.add_to(self.model, f"n{at}")
        for at in range(rng.randint(0, 3)):
            parents = rng.sample(
                list(self.case.states), min(len(self.case.states), rng.randint(0, 3))
            )
            scenarios = product(*(self.case.states[parent] for parent in parents))
            table = {scenario: rng.randint(-9, 9) for scenario in scenarios}
            self.payoffs[f"u{at}"] = parents, table
            self.model.add_utility(f"u{at}", parents=parents, table=table if parents else table[()])

    def add_decision(self, name, parents, options):
        parents = list(dict.fromkeys(parents + self.decisions[-1:]))
        self.decisions.append(name)
        self.case.states[name], self.case.parents[name] = options, parents
        self.model.add_decision(name, options, parents=parents)

    def payoff(self, world):
        return sum(
            table[tuple(world[p] for p in parents)] for parents, table in self.payoffs.values()
        )

    def mass(self, world, evidence):
        mass = weight(evidence, world)
        for node in self.case.rows:
            mass *= self.case.chance(node, world)
        return mass

    def rollback(self, evidence):
        """Return the probability of the evidence, and that times the best expected utility."""
        moves = [n for d in self.decisions for n in (*self.case.parents[d], d)]
        moves = list(dict.fromkeys([*moves, *self.case.states]))

        def value(world):
            if len(world) == len(moves):
                return self.mass(world, evidence), self.mass(world, evidence) * self.payoff(world)
            node = moves[len(world)]
            branches = [value({**world, node: state}) for state in self.case.states[node]]
            if node not in self.case.rows:
                return max(branches, key=lambda branch: branch[1])
            return tuple(map(sum, zip(*branches, strict=True)))

        return value({})

    def worlds_under(self, solution, evidence):
        for states in product(*self.case.states.values()):
            world = dict(zip(self.case.states, states, strict=True))
            mass = self.mass(world, evidence)
            if mass and all(policy[world] == world[d] for d, policy in solution.policies.items()):
                yield world, mass

    def impose(self, rng, decision):
        options, parents = self.case.states[decision], self.case.parents[decision]
        self.case.rows[decision] = {
            scenario: dict(zip(options, distribution(rng, len(options)), strict=True))
            for scenario in product(*(self.case.states[parent] for parent in parents))
        }
        return self.case.rows[decision] if parents else self.case.rows[decision][()]


@given(seeds)
@settings(max_examples=250)
def test_the_strategy_is_optimal_and_earns_what_it_claims(seed):
    rng = Random(seed)
    diagram = Diagram(rng)
    policies = {d: diagram.impose(rng, d) for d in diagram.decisions if rng.random() < 0.2}
    free = [name for name in diagram.decisions if name not in policies]
    early = set(diagram.case.states) - {*free, *diagram.model.descendants(*free)}
    evidence, _ = random_findings(rng, diagram.case, sorted(early))
    total, best = diagram.rollback(evidence)
    if total == 0:
        with pytest.raises(pondera.ImpossibleEvidence):
            pondera.solve(diagram.model, evidence=evidence, policies=policies)
        return
    solution = pondera.solve(diagram.model, evidence=evidence, policies=policies)
    assert solution.utility == pytest.approx(best / total, abs=1e-10)
    worlds = list(diagram.worlds_under(solution, evidence))
    assert sum(mass * diagram.payoff(w) for w, mass in worlds) == pytest.approx(best, abs=1e-10)
    for node, marginal in solution.infer().items():
        for state, chance in marginal.items():
            expected = sum(mass for world, mass in worlds if world[node] == state) / total
            assert chance == pytest.approx(expected, abs=1e-12)
