"""Influence diagrams beside pyAgrum, LIMIDs by their length, and decision analysis networks."""

import copy
import statistics
from functools import partial

import numpy as np
import peers
from harness import Report, timed

import pondera
from pondera.engine import planner


def pigs(months, kind):
    model = pondera.Model(kind=kind)
    model.add_chance("H1", {"healthy": 0.9, "ill": 0.1})
    course = [[[0.8, 0.2], [0.9, 0.1]], [[0.1, 0.9], [0.5, 0.5]]]
    for month in range(1, months):
        health, test, treat = f"H{month}", f"T{month}", f"D{month}"
        model.add_chance(test, ["neg", "pos"], parents=health, table=[[0.9, 0.1], [0.2, 0.8]])
        model.add_decision(treat, ["no", "yes"], parents=test)
        model.add_utility(f"C{month}", parents=treat, table=[0, -100])
        model.add_chance(
            f"H{month + 1}", model[health].states, parents=[health, treat], table=course
        )
    model.add_utility("Price", parents=f"H{months}", table=[1000, 300])
    return model


def random_diagram(rng, nodes):
    """A tenth utilities and 3 to 8 ordered decisions, with parents among the last dozen nodes."""
    model, names, last = pondera.Model(), [], []
    count = nodes - nodes // 10
    decisions = set(rng.choice(range(3, count), 3 + nodes // 40, replace=False).tolist())

    def some(pool, most):
        return rng.choice(pool, min(len(pool), rng.integers(1, most + 1)), replace=False).tolist()

    def sizes(parents):
        return [len(model[parent].states) for parent in parents]

    for at in range(count):
        states = [f"s{state}" for state in range(rng.integers(2, 4))]
        if at in decisions:
            model.add_decision(f"d{at}", states[:2], parents=sorted({*some(names[-12:], 1), *last}))
            last = [f"d{at}"]
        else:
            parents = some(names[-12:], 3) if names else []
            table = rng.dirichlet([1] * len(states), sizes(parents))
            model.add_chance(f"c{at}", states, parents=parents, table=table)
        names.append(list(model.nodes)[-1])
    for at in range(nodes // 10):
        end = count * (at + 1) // (nodes // 10)
        parents = some(names[max(0, end - 12) : end], 3)
        model.add_utility(f"u{at}", parents=parents, table=rng.uniform(0, 100, sizes(parents)))
    return model


def from_cold(analysis, model, repeats=5):
    """Return the median seconds with nothing lowered or planned beforehand, and the result."""
    times = []
    for _ in range(repeats):
        fresh = copy.deepcopy(model)
        planner.plan.cache_clear()
        seconds, result = timed(analysis, fresh)
        times.append(seconds)
    return statistics.median(times), result


def beside_agrum(report, case, model, repeats):
    ours, best = from_cold(pondera.solve, model)
    diagram = peers.agrum_diagram(model)
    runs = [timed(peers.agrum_utility, diagram, list(best.policies)) for _ in range(repeats)]
    theirs = runs[0][1]
    # pyAgrum sometimes stops short of the optimum, so our strategy is also scored on its own.
    if abs(best.infer().utility - best.utility) > 1e-8 or theirs > best.utility + 1e-6:
        raise SystemExit(f"{case}: we claim {best.utility}, and pyAgrum {theirs}.")
    note = f" (pyAgrum is {best.utility - theirs:.2g} short)" * (theirs < best.utility - 1e-6)
    report.add(case + note, ours, statistics.median(seconds for seconds, _ in runs))


def influence(options):
    report = Report("solve, pigs with no forgetting", "pyAgrum")
    for months, repeats in ((8, 5), (12, 1)):
        beside_agrum(report, f"{months} months", pigs(months, "influence-diagram"), repeats)
    report, rng = Report("solve, random diagrams", "pyAgrum"), np.random.default_rng(options.seed)
    for nodes in (30, 30, 60, 60, 100, 100, 200, 200):
        beside_agrum(
            report, f"{nodes} nodes, no. {len(report.ratios) + 1}", random_diagram(rng, nodes), 3
        )
    report.close()


def limid(options):
    report = Report("solve, the pigs LIMID", "ten times the months")
    times = {n: from_cold(pondera.solve, pigs(n, "limid"))[0] for n in (10, 100, 1000)}
    for months in (10, 100):
        report.add(f"{months} months", times[months], times[10 * months])


def dans(options):
    print("\n## Decision analysis networks\n\n| network | solve, ms | cea, ms | strategies |")
    print("| --- | ---: | ---: | ---: |")
    for path in sorted(options.corpus.glob("pgmx/DAN-*.pgmx")):
        model = pondera.load(path)
        is_priced = {criterion.side for criterion in model.criteria.values()} == {"cost", "effect"}
        solving, _ = from_cold(partial(pondera.solve, wtp=30_000 if is_priced else None), model, 3)
        rest = "|"
        if is_priced:
            seconds, frontier = from_cold(pondera.cea, model, 3)
            rest = f"{seconds * 1e3:.1f} | {len(frontier.frontier)}"
        print(f"| {path.stem} | {solving * 1e3:.1f} | {rest} |", flush=True)
