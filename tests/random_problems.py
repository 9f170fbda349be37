"""Seeded random decision problems, and each as a model. Numbers are small, so ties are common."""

from contextlib import suppress
from dataclasses import replace
from itertools import product
from math import prod
from random import Random

from decision_oracle import Problem, Undefined, all_outcomes

import pondera
from pondera.model.relations import Product, Sum

MOST_STRATEGIES = 600


def random_problem(seed, kind, *, priced=False):
    """Return a problem whose answer is defined, and small enough to find by trying everything."""
    rng = Random(f"{kind} {seed}")
    while True:
        problem = _draft(rng, kind, priced)
        with suppress(Undefined):
            if problem.decisions and _is_small(problem) and _is_telling(problem, seed % 4):
                return problem


def _is_small(problem):
    counts = (len(problem.states[d]) ** len(problem.scenarios(d)) for d in problem.decisions)
    return problem.kind != "limid" or prod(counts) <= MOST_STRATEGIES


def _is_telling(problem, level):
    """Left to chance, most problems would have one good strategy and no use for revelations."""
    if problem.kind == "dan" and level > 1 and not problem.costs:
        blind = replace(problem, reveals={})
        return _may_inform(problem) and all_outcomes(problem) != all_outcomes(blind)
    return len(all_outcomes(problem)) > (level if problem.costs else 0)


def _may_inform(problem):
    """A quick test: something that can be revealed shares a payoff with a decision not above it."""
    hidden = {target for _, target in problem.reveals} - problem.always_observed
    return any(
        set(problem.parents[name]) & set(problem.decisions) - problem.ancestors(node)
        and set(problem.parents[name]) & {node, *problem.parents[node]} - set(problem.decisions)
        for node, name in product(hidden, problem.payoffs)
    )


def _draft(rng, kind, priced):
    problem = Problem(kind)
    for at in range(rng.randint(3, 7)):
        _add_variable(rng, problem, at)
    for at in range(rng.randint(2, 4)):
        _add_table(rng, problem, f"U{at}")
    for at in range(rng.choice([0, 0, 1, 2])):
        problem.parents[f"V{at}"] = rng.sample(list(problem.payoffs), 2)
        problem.payoffs[f"V{at}"] = rng.choice(["sum", "product"])
    if priced:
        problem.costs = {"U0"} | {name for name in list(problem.payoffs)[2:] if rng.random() < 0.5}
    problem.imposed = {
        d: rng.choice(problem.states[d]) for d in problem.decisions if rng.random() < 0.1
    }
    world, _ = rng.choice(problem.worlds({}))
    problem.findings = {node: s for node, s in world.items() if s and rng.random() < 0.1}
    return problem


def _add_variable(rng, problem, at):
    is_decision = len(problem.decisions) < 3 and rng.random() < 0.45
    node = f"{'D' if is_decision else 'X'}{at}"
    parents = rng.sample(list(problem.states), min(at, rng.choice([0, 1, 1, 2, 2])))
    if is_decision and problem.kind == "influence-diagram":
        parents = list(dict.fromkeys([*parents, *problem.decisions[-1:]]))
    problem.parents[node] = parents
    problem.states[node] = list("abc"[: rng.choice([2, 2, 2, 3])])
    if is_decision:
        problem.decisions.append(node)
    else:
        problem.weights[node] = {s: _row(rng, problem, node) for s in problem.scenarios(node)}
    if problem.kind == "dan":
        _add_asymmetry(rng, problem, node)


def _row(rng, problem, node):
    row = {state: rng.choice([0, 1, 1, 2, 5]) for state in problem.states[node]}
    if problem.kind != "dan" or not problem.parents[node]:
        row[rng.choice(list(row))] += not any(row.values())
    return row


def _add_asymmetry(rng, problem, node):
    is_chance, own = node in problem.weights, problem.states[node]
    if is_chance and rng.random() < 0.25:
        problem.always_observed.add(node)
    for parent in problem.parents[node]:
        states = problem.states[parent]
        if rng.random() < 0.4:
            limits = {s: rng.sample(own, rng.randrange(len(own))) for s in _some(rng, states, 1)}
            problem.allows[parent, node] = limits
        if is_chance and rng.random() < 0.6:
            problem.reveals[parent, node] = _some(rng, states)


def _some(rng, states, spared=0):
    return rng.sample(states, rng.randint(1, len(states) - spared))


def _add_table(rng, problem, name):
    # Most payoffs join a decision to something else, so that what it knows matters.
    decision = rng.sample(problem.decisions, bool(problem.decisions) and rng.random() < 0.8)
    others = rng.sample(list(problem.states), rng.choice([0, 1, 1, 2, 2]))
    problem.parents[name] = list(dict.fromkeys([*decision, *others]))
    most = rng.choice([2, 9])
    problem.payoffs[name] = {s: rng.randint(-most, most) for s in problem.scenarios(name)}


def model_of(problem):
    model = pondera.Model(kind=problem.kind)
    if problem.costs:
        model.set_criterion(pondera.Criterion("effect"))
        model.set_criterion(pondera.Criterion("cost", "cost"))
    for node in problem.states:
        _add_node(model, problem, node)
    for (source, target), limits in problem.allows.items():
        model.restrict(source, target, limits)
    for (source, target), states in problem.reveals.items():
        model.reveal(source, target, states)
    for name, payoff in problem.payoffs.items():
        is_table = isinstance(payoff, dict)
        model.add_utility(
            name,
            parents=problem.parents[name],
            table=payoff if is_table else None,
            relation=None if is_table else {"sum": Sum(), "product": Product()}[payoff],
            criterion="cost" if name in problem.costs else next(iter(model.criteria), None),
        )
    return model


def _add_node(model, problem, node):
    states, parents = problem.states[node], problem.parents[node]
    if node in problem.decisions:
        model.add_decision(node, states, parents=parents)
        return
    table = {
        scenario: [weight / (sum(row.values()) or 1) for weight in row.values()]
        for scenario, row in problem.weights[node].items()
    }
    is_seen = node in problem.always_observed
    model.add_chance(node, states, parents=parents, table=table, always_observed=is_seen)


def query_of(problem):
    return {"evidence": problem.findings, "policies": problem.imposed}
