"""Dynamic networks: how time grows with the slices, and pyAgrum on the unrolled network."""

import random
from functools import partial

from harness import agree, repeated, timed
from peers import Agrum, agrum_network
from tables import Ratios, Table, in_proportion, ms, times

import pondera

HORIZONS = (100, 1_000, 10_000)


def chains(count, states, seed):
    """Return hidden chains that each lean on the one before, and have a noisy sign each."""
    rng, model = random.Random(seed), pondera.Model(kind="mid")
    labels = [f"s{at}" for at in range(states)]

    def add(name, *parents):
        rows = [[0.05 + rng.random() for _ in labels] for _ in range(states ** len(parents))]
        table = [[cell / sum(row) for cell in row] for row in rows]
        model.add_chance(name, labels, parents=parents, table=table if parents else table[0])

    for at in range(count):
        add(f"X{at} [0]")
        add(f"Y{at} [0]", f"X{at} [0]")
        add(f"X{at} [1]", f"X{at} [0]", *[f"X{at - 1} [0]"] * bool(at))
    return model


def signs(model, horizon, seed):
    rng = random.Random(seed)
    seen = [node for node in model if node.name.startswith("Y")]
    return {n.name.split()[0]: rng.choices(n.states, k=horizon + 1) for n in seen}


def slices(run):
    """Ten times the slices.

    Dynamic networks of hidden chains with a noisy sign each, and a Markov model. In the second
    table, `track` unrolls and smooths, while pyAgrum is given its network already unrolled. With
    more slices than these, the probability of the findings underflows in pyAgrum.
    """
    yield from _growth(run.seed)
    yield _beside_agrum(run.seed)


def _growth(seed):
    def tracking(smooth):
        def prepared(horizon):
            model = chains(2, 3, seed)
            findings = signs(model, horizon, seed)
            return lambda: pondera.track(model, findings, smooth=smooth)

        return prepared

    def deciding(verb, **terms):
        def prepared(horizon):
            model = pondera.example("hiv")  # a fresh one keeps no traced cohort
            imposed = {"Therapy": "monotherapy"}
            return lambda: str(verb(model, horizon=horizon, policies=imposed, **terms))

        return prepared

    cases = {
        "`track`, smoothing two chains": tracking(smooth=True),
        "`track`, filtering them": tracking(smooth=False),
        "`solve` of hiv, with an imposed policy": deciding(pondera.solve, wtp=10_000),
        "`cea` of the same": deciding(pondera.cea),
    }
    table = Table("job", *(f"{horizon:,} slices, ms" for horizon in HORIZONS), "the last step")
    growths = {}
    for case, prepared in cases.items():
        seconds = [repeated(partial(_timed_afresh, prepared, n), 3)[0] for n in HORIZONS]
        growths[case] = seconds[-1] / seconds[-2]
        table.add(case, *map(ms, seconds), times(growths[case]))
    yield table
    yield in_proportion("ten times the slices", growths)


def _timed_afresh(prepared, horizon):
    return timed(prepared(horizon))


def _beside_agrum(seed):
    table = Ratios("smoothing", "pyAgrum")
    for count, states, horizon in (1, 2, 300), (1, 20, 150), (4, 3, 100), (6, 3, 30):
        model = chains(count, states, seed)
        findings = signs(model, horizon, seed)
        ours, result = repeated(partial(timed, pondera.track, model, findings), 3)
        network = agrum_network(pondera.expand(model, horizon=horizon))
        names = [name for name in result if name not in result.evidence]
        theirs, found = repeated(partial(timed, _smoothed, network, result.evidence, names), 3)
        agree([[*result[n].values()] for n in names], [p.toarray() for p in found], 1e-9)
        table.add(f"{count} x {states} states, {horizon} slices", ours, theirs)
    return table


def _smoothed(network, evidence, names):
    return Agrum(network).marginals(dict(evidence), names)
