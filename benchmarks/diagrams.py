"""Influence diagrams beside pyAgrum, LIMIDs by their length, and decision analysis networks."""

import statistics
from functools import partial

import numpy as np
import peers
from apart import timed_apart
from harness import from_cold
from tables import Ratios, Table, Target, at_least, at_most, figure, in_proportion, ms

import pondera

SHOWN = 5
PIGS_CAP, RANDOM_CAP = 60, 10  # seconds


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


def beside_agrum(table, case, model, cap):
    ours, best = from_cold(pondera.solve, model)
    diagram = peers.agrum_diagram(model)
    outcome = timed_apart(partial(peers.agrum_utility, diagram, [*best.policies]), cap, 5)
    seconds, theirs = outcome or (None, best.utility)
    # pyAgrum sometimes stops short of the optimum, so our strategy is also scored on its own.
    if abs(best.infer().utility - best.utility) > 1e-8 or theirs > best.utility + 1e-6:
        raise SystemExit(f"{case}: we claim {best.utility}, and pyAgrum {theirs}.")
    note = f" (pyAgrum is {best.utility - theirs:.2g} short)" * (theirs < best.utility - 1e-6)
    table.add(case, ours, seconds, note)
    return {case: table.ratios[case]}


def influence(run):
    """Influence diagrams.

    Each `solve` starts with nothing lowered or planned. Building the model is timed on neither
    side. Where pyAgrum's strategy is worth less than ours, a separate query confirms our value.
    It is stopped after {PIGS_CAP} s on the pigs, and after {RANDOM_CAP} s on a random diagram.

    At 12 months the policies fill about 90 MB, and most of our time goes to getting fresh pages
    for them, which costs more on a virtual machine.
    """
    table, rng = Ratios("diagram", "pyAgrum"), np.random.default_rng(run.seed)
    for months, goal in (8, 10), (12, 100):
        case = f"pigs with no forgetting, {months} months"
        ratio = beside_agrum(table, case, pigs(months, "influence-diagram"), PIGS_CAP)
        yield at_least(case, ratio, goal, "pyAgrum")
    ratios = {}
    for at, nodes in enumerate((30, 30, 60, 60, 100, 100, 200, 200), 1):
        model = random_diagram(rng, nodes)
        ratios |= beside_agrum(table, f"random no. {at}, {nodes} nodes", model, RANDOM_CAP)
    yield table
    yield at_least("random influence diagrams", ratios, 2, "pyAgrum")


def limid(run):
    """LIMIDs.

    `solve` of the pigs LIMID, with nothing lowered or planned.
    """
    table = Table("months", "ms")
    seconds = {n: from_cold(pondera.solve, pigs(n, "limid"))[0] for n in (10, 100, 1000)}
    for months, taken in seconds.items():
        table.add(months, ms(taken))
    yield table
    growths = {f"from {n}": seconds[10 * n] / seconds[n] for n in (10, 100)}
    yield in_proportion("the pigs LIMID, ten times the months", growths)


def dans(run):
    """Decision analysis networks.

    `solve` of every DAN of the corpus, and `cea` of those with a cost and an effect, with nothing
    lowered or planned. The table has the {SHOWN} slowest.
    """
    rows = []
    for path in sorted(run.corpus.glob("pgmx/DAN-*.pgmx")):
        model = pondera.load(path)
        is_priced = {criterion.side for criterion in model.criteria.values()} == {"cost", "effect"}
        solving, _ = from_cold(partial(pondera.solve, wtp=30_000 if is_priced else None), model, 3)
        comparing, result = from_cold(pondera.cea, model, 3) if is_priced else (None, None)
        rows.append((path.stem, ms(solving), ms(comparing), result and len(result.frontier)))
    slowest = {name: max(solving, comparing or 0) / 1e3 for name, solving, comparing, _ in rows}
    table = Table("network", "`solve`, ms", "`cea`, ms", "strategies on the frontier")
    for row in sorted(rows, key=lambda row: slowest[row[0]])[-SHOWN:]:
        table.add(*row)
    yield table
    yield at_most(f"`solve` and `cea` of {len(rows)} DANs", slowest, 120, " s")
    usual = ms(statistics.median(slowest.values()))
    yield f"The median of all {len(rows)} is {figure(usual)} ms."
    yield Target("the median DAN", "at most 10 ms", f"{figure(usual)} ms", usual <= 10)
