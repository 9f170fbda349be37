"""Random small models as plain data, and their answers by enumeration alone."""

from dataclasses import dataclass, field
from itertools import product
from math import prod

from hypothesis import strategies as st

import pondera
from pondera.model.relations import Gate, Law, Table


@dataclass
class Case:
    """Nodes in topological order. `rows[node][parents' states]` is a distribution."""

    states: dict = field(default_factory=dict)
    parents: dict = field(default_factory=dict)
    rows: dict = field(default_factory=dict)
    gates: dict = field(default_factory=dict)  # law, grades, effects by parent and state, leak

    def worlds(self, evidence=None, do=None):
        """Yield each combination of states, with its probability times the findings' weights."""
        do = do or {}
        for states in product(*self.states.values()):
            world = dict(zip(self.states, states, strict=True))
            if do.items() <= world.items():
                mass = prod(self.chance(node, world) for node in world if node not in do)
                yield world, mass * weight(evidence or {}, world)

    def chance(self, node, world):
        return self.rows[node][tuple(world[p] for p in self.parents[node])][world[node]]

    def mass(self, nodes, evidence=None, do=None):
        """Return P(nodes, evidence) by a tuple of states."""
        table = dict.fromkeys(product(*(self.states[node] for node in nodes)), 0.0)
        for world, mass in self.worlds(evidence, do):
            table[tuple(world[node] for node in nodes)] += mass
        return table

    def add_to(self, model, node):
        model.add_chance(node, self.states[node], parents=self.parents[node])
        if node not in self.gates:
            model.set_table(node, self.rows[node])
            return
        law, grades, effects, leak = self.gates[node]
        own = model[node].axis._replace(states=tuple(grades))
        tables = [
            Table([model[parent].axis, own], list(rows.values()))
            for parent, rows in effects.items()
        ]
        model.set_relation(node, Gate(Law(law), tuple(tables), Table([own], leak)))

    def to_model(self):
        model = pondera.Model()
        for node in self.states:
            self.add_to(model, node)
        # Back to front, so that nothing can lean on the nodes being in topological order.
        return pondera.Model(nodes=reversed(list(model)))


def weight(evidence, world):
    return prod(
        finding[world[node]] if isinstance(finding, dict) else float(finding == world[node])
        for node, finding in evidence.items()
    )


def gate_row(law, grades, causes):
    """Combine independent effects, each a distribution over grades, by trying them all."""
    row = dict.fromkeys(grades, 0.0)
    for effects in product(range(len(grades)), repeat=len(causes)):
        balance = sum(effects) - len(effects)
        tuned = 1 + (balance > 0) - (balance < 0)
        grade = {"max": max(effects), "min": min(effects), "tuning": tuned}[law]
        row[grades[grade]] += prod(cause[z] for cause, z in zip(causes, effects, strict=True))
    return row


def distribution(rng, size):
    weights = [rng.choice([0, 1, 1, 2, 5]) for _ in range(size)]  # zeros are common
    weights[rng.randrange(size)] += not any(weights)
    return [w / sum(weights) for w in weights]


def add_random_node(rng, case, node, parents, states):
    case.states[node], case.parents[node] = states, parents
    scenarios = list(product(*(case.states[parent] for parent in parents)))
    if rng.random() < 0.7:
        rows = {
            s: dict(zip(states, distribution(rng, len(states)), strict=True)) for s in scenarios
        }
        case.rows[node] = rows
        return
    law = rng.choice(["max", "min", "tuning"] if len(states) == 3 else ["max", "min"])
    grades, leak = rng.sample(states, len(states)), distribution(rng, len(states))
    effects = {p: {s: distribution(rng, len(states)) for s in case.states[p]} for p in parents}
    case.gates[node] = law, grades, effects, leak
    case.rows[node] = {
        scenario: gate_row(
            law, grades, [leak, *(effects[p][s] for p, s in zip(parents, scenario, strict=True))]
        )
        for scenario in scenarios
    }


def random_states(rng, sizes=(1, 2, 2, 2, 3, 3)):
    return [f"s{at}" for at in range(rng.choice(sizes))]


def random_case(rng, most=6):
    case = Case()
    for at in range(rng.randint(1, most)):
        parents = rng.sample(list(case.states), rng.randint(0, min(at, 3)))
        add_random_node(rng, case, f"n{at}", parents, random_states(rng))
    return case


def random_findings(rng, case, nodes=None):
    """Return evidence, hard and soft, and interventions."""
    evidence, do = {}, {}
    for node in case.states if nodes is None else nodes:
        states, kind = case.states[node], rng.random()
        if kind < 0.25:
            evidence[node] = rng.choice(states)
        elif kind < 0.37:
            evidence[node] = {state: rng.choice([0, 0.5, 1, 1, 3]) for state in states}
        elif kind < 0.45:
            do[node] = rng.choice(states)
    return evidence, do


seeds = st.integers(0, 2**32)
