"""What the derivatives by every number cost, counted in queries."""

import statistics
import time

from tables import Table, at_most, ms

import pondera
from pondera.engine import gradient, planner

ROUNDS = 3


def cpu_time(work, cases, before=lambda: None):
    """Return the median seconds of a pass over the cases, after one that warms it up."""
    times = []
    for _ in range(1 + ROUNDS):
        start = time.process_time()
        for evidence in cases:
            before()
            work(evidence)
        times.append((time.process_time() - start) / len(cases))
    return statistics.median(times[1:])


def forget_plans():
    planner.plan.cache_clear()
    gradient._plan.cache_clear()


def costs(network):
    """Return the cost in three kinds of query: planned, not yet planned, and of the one target."""
    model, observed = network.model, network.some_nodes()
    target = network.rng.choice([name for name in model.nodes if name not in observed])
    cases = network.findings(20 if len(model) < 100 else 4, observed)

    def differentiate(evidence):
        result = pondera.sensitivity(model, target, model[target].states[0], evidence=evidence)
        return result.derivatives

    def query(evidence):
        return [*pondera.infer(model, evidence).values()]

    def narrow_query(evidence):
        return pondera.infer(model, evidence, targets=target)[target]

    ours = cpu_time(differentiate, cases)
    fresh = [cpu_time(work, cases[:2], forget_plans) for work in (differentiate, query)]
    ratios = (
        ours / cpu_time(query, cases),
        fresh[0] / fresh[1],
        ours / cpu_time(narrow_query, cases),
    )
    return len(differentiate(cases[0])), ours, ratios


def derivatives(run):
    """Derivatives by every number.

    `sensitivity` of one posterior to every cell, in CPU time. The last three columns give its cost
    in queries: for all marginals, for the same with both planned afresh, and for that one target,
    to which a query is pruned. On the smaller networks the repeated queries become circuits, which
    skip zeros as derivatives cannot.
    """
    table = Table("network", "numbers", "ms", "all marginals", "with planning", "the target alone")
    queries = {}
    for network in run.networks():
        count, seconds, ratios = costs(network)
        queries[network.name] = ratios[0]
        table.add(network.name, count, ms(seconds), *ratios)
    yield table
    yield at_most("sensitivity to all parameters", queries, 5, " queries")
