"""Random small influence diagrams as plain data, and their answers by brute force."""

from itertools import product
from math import prod

from oracle import Case, add_random_node, distribution, random_states, weight

import pondera
from pondera.model.relations import Function, Product, Sum

COMBINATIONS = {
    "sum": (lambda names: Sum(), sum),
    "product": (lambda names: Product(), prod),
    "function": (
        lambda names: Function(f"abs({names[0]}) - max(1, {names[-1]})"),
        lambda values: abs(values[0]) - max(1, values[-1]),
    ),
}


class Diagram:
    def __init__(self, rng, *, ordered=True, most=7):
        self.case, self.decisions, self.model = Case(), [], pondera.Model()
        self.tables, self.combined = {}, {}
        for at in range(rng.randint(1, most)):
            parents = rng.sample(list(self.case.states), rng.randint(0, min(at, 2)))
            if rng.random() < 0.35:
                self.add_decision(f"d{at}", parents + self.decisions[-1:] * ordered, rng)
            else:
                add_random_node(rng, self.case, f"n{at}", parents, random_states(rng))
                self.case.add_to(self.model, f"n{at}")
        for at in range(rng.randint(0, 4)):
            self.add_table(f"u{at}", rng)
        for at in range(rng.choice([0, 0, 1, 3]) if self.tables else 0):
            names = [*self.tables, *self.combined]
            kind, parents = rng.choice(list(COMBINATIONS)), rng.sample(names, min(3, len(names)))
            self.combined[f"v{at}"] = parents, COMBINATIONS[kind][1]
            self.model.add_utility(
                f"v{at}", parents=parents, relation=COMBINATIONS[kind][0](parents)
            )

    def add_decision(self, name, parents, rng):
        self.decisions.append(name)
        self.case.states[name], self.case.parents[name] = (
            random_states(rng),
            [*dict.fromkeys(parents)],
        )
        self.model.add_decision(name, self.case.states[name], parents=self.case.parents[name])

    def add_table(self, name, rng):
        parents = rng.sample(list(self.case.states), min(len(self.case.states), rng.randint(0, 3)))
        scenarios = product(*(self.case.states[parent] for parent in parents))
        self.tables[name] = parents, {scenario: rng.randint(-9, 9) for scenario in scenarios}
        self.model.add_utility(name, parents=parents, table=self.tables[name][1])

    def impose(self, rng, decision):
        options, parents = self.case.states[decision], self.case.parents[decision]
        self.case.rows[decision] = {
            scenario: dict(zip(options, distribution(rng, len(options)), strict=True))
            for scenario in product(*(self.case.states[parent] for parent in parents))
        }
        return self.case.rows[decision]

    def utilities(self, world):
        values = {
            u: table[tuple(world[p] for p in given)] for u, (given, table) in self.tables.items()
        }
        for name, (parents, combine) in self.combined.items():
            values[name] = combine([values[parent] for parent in parents])
        return values

    def payoff(self, world):
        used = {parent for parents, _ in self.combined.values() for parent in parents}
        return sum(value for name, value in self.utilities(world).items() if name not in used)

    def mass(self, world, evidence):
        return weight(evidence, world) * prod(self.case.chance(n, world) for n in self.case.rows)

    def rollback(self, evidence, order=None, start=None):
        """Return the probability of the evidence, and that times the best expected utility."""
        moves = [n for d in order or self.decisions for n in (*self.case.parents[d], d)]
        moves = list(dict.fromkeys([*moves, *self.case.states]))

        def value(world):
            node = next((name for name in moves if name not in world), None)
            if node is None:
                return self.mass(world, evidence), self.mass(world, evidence) * self.payoff(world)
            branches = [value({**world, node: state}) for state in self.case.states[node]]
            if node not in self.case.rows:
                return max(branches, key=lambda branch: branch[1])
            return tuple(map(sum, zip(*branches, strict=True)))

        return value(start or {})

    def worlds_under(self, solution, evidence):
        for states in product(*self.case.states.values()):
            world = dict(zip(self.case.states, states, strict=True))
            mass = self.mass(world, evidence)
            if mass and all(policy[world] == world[d] for d, policy in solution.policies.items()):
                yield world, mass
