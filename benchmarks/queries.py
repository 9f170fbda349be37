"""Tables of cases, beside the peers in one process."""

from functools import partial

import numpy as np
import peers
import polars as pl
from harness import agree, median_time, timed
from marginals import EXACT
from tables import Ratios, Table, at_least, ms, times

import pondera

NETWORKS = ("alarm", "hailfinder", "hepar2", "insurance", "win95pts")
ROWS, LOOP_ROWS, SAMPLED = 10_000, 1_000, 100_000


def predict(run):
    """Predicting a table of cases.

    `predict` on {ROWS:,} rows of text, frame in and frame out. Compiled Knowledge's compile is not
    timed. pyAgrum's loop does the first {LOOP_ROWS:,} rows, and its time is scaled up.
    """
    table = Table("case", "ms", "over Compiled Knowledge", "over a pyAgrum loop")
    over_circuit, over_loop = {}, {}
    for network in run.networks(*NETWORKS):
        model = network.model
        for label, share in (("30% observed", 0.3), ("all others observed", 1)):
            target, *observed = network.some_nodes(share)
            frame = network.cases(ROWS).select(pl.col(observed).cast(pl.String))
            ours, answer = median_time(partial(pondera.predict, model, frame, target))
            circuit, by_circuit = timed(peers.OneTarget(model, target).predict, frame)
            agrum = peers.Agrum(peers.agrum_network(model), target)
            loop, by_loop = timed(agrum.predict, frame[:LOOP_ROWS], target)
            agree([answer.to_numpy(), answer[:LOOP_ROWS].to_numpy()], [by_circuit, by_loop], EXACT)
            case = f"{network.name}, {label}"
            over_circuit[case], over_loop[case] = circuit / ours, loop * ROWS / LOOP_ROWS / ours
            table.add(case, ms(ours), times(over_circuit[case]), times(over_loop[case]))
    yield table
    yield at_least(f"`predict`, {ROWS:,} rows", over_circuit, 10, "Compiled Knowledge")
    yield at_least(f"`predict`, {ROWS:,} rows", over_loop, 100, "a pyAgrum loop")


def sample(run):
    """Sampling cases.

    `sample` of {SAMPLED:,} rows. PyBNesian takes no tables, so it fits the same graph to our cases
    beforehand. Each side's frequencies are compared with the exact marginals.
    """
    table = Ratios("network", "PyBNesian")
    for network in run.networks(*NETWORKS, "andes", "munin", "pigs"):
        model = network.model
        bnesian = peers.bnesian_network(model, network.cases(2 * SAMPLED))
        ours, frame = median_time(partial(pondera.sample, model, SAMPLED, seed=run.seed))
        theirs, batch = median_time(partial(bnesian.sample, SAMPLED, run.seed), 3)
        exact = [list(marginal.values()) for marginal in pondera.infer(model).values()]
        our_codes = [frame[name].to_physical().to_numpy() for name in model.nodes]
        their_codes = [batch[name].indices.to_numpy() for name in model.nodes]
        for codes in (our_codes, their_codes):
            pairs = zip(codes, exact, strict=True)
            agree([np.bincount(c, minlength=len(e)) / len(c) for c, e in pairs], exact, 0.012)
        table.add(network.name, ours, theirs)
    yield table
    yield table.target(f"`sample`, {SAMPLED:,} rows", 4)
