"""Single queries and tables of cases, beside the peers in one process."""

from functools import partial

import numpy as np
import peers
import polars as pl
import pyagrum as gum
from harness import Report, agree, median_time, timed, timed_if_it_fits

import pondera
from pondera.engine import planner

EXACT = 1e-9
TABLE_NETWORKS = ("alarm", "insurance", "hailfinder", "hepar2", "win95pts")


def all_marginals(model, evidence):
    post = pondera.infer(model, evidence)
    return [post[name] for name in model.nodes]


def both_sides(model, agrum, queries, before=lambda: None):
    """Return each side's seconds for each query. The first only warms them up."""
    names, ours = list(model.nodes), []
    for evidence in queries:
        before()
        ours.append(timed(all_marginals, model, evidence))
    times = []
    for evidence, (our_time, marginals) in zip(queries, ours, strict=True):
        if theirs := timed_if_it_fits(agrum.marginals, evidence, names):
            tensors = [tensor.toarray() for tensor in theirs[1]]
            agree([list(marginal.values()) for marginal in marginals], tensors, EXACT)
            times.append((our_time, theirs[0]))
        else:
            agrum.restart()
    return times[1:]


def repeats(network):
    return 30 if len(network.model) < 100 and network.packed.stat().st_size < 20_000 else 4


def warm(networks):
    report = Report("All marginals, new values for the same observed nodes", "pyAgrum")
    for network in networks:
        agrum = peers.Agrum(peers.agrum_network(network.model))
        sets = [network.findings(1 + repeats(network), network.some_nodes()) for _ in range(3)]
        times = [pair for queries in sets for pair in both_sides(network.model, agrum, queries)]
        report.add(network.name, *np.mean(times, axis=0))
    report.close()


def changing(networks):
    report = Report("All marginals, other nodes observed in each query", "pyAgrum")
    for network in networks:
        agrum = peers.Agrum(peers.agrum_network(network.model))
        queries = network.findings(1 + 2 * repeats(network))
        # Or a small network would soon have a plan for every set of nodes.
        times = both_sides(network.model, agrum, queries, before=planner.plan.cache_clear)
        report.add(network.name, *np.mean(times, axis=0))
    report.close()


def first(networks):
    def ours(path, evidence):
        planner.plan.cache_clear()
        return all_marginals(pondera.load(path), evidence)

    def theirs(path, evidence, names):
        agrum = peers.Agrum(gum.loadBN(str(path)))
        return [tensor.toarray() for tensor in agrum.marginals(evidence, names)]

    report = Report("Load, plan and first answer", "pyAgrum")
    for network in (network for network in networks if len(network.model) >= 50):
        times = []
        for evidence in network.findings(5):
            our_time, marginals = timed(ours, network.path, evidence)
            if peer := timed_if_it_fits(theirs, network.path, evidence, list(network.model.nodes)):
                agree([list(m.values()) for m in marginals], peer[1], 1e-5)  # it reads 7 digits
                times.append((our_time, peer[0]))
        report.add(network.name, *np.median(times, axis=0))
    report.close()


def predict(networks):
    rows = []
    for network in (network for network in networks if network.name in TABLE_NETWORKS):
        model = network.model
        for label, share in (("30% observed", 0.3), ("all others observed", 1)):
            target, *observed = network.some_nodes(share)
            frame = network.cases(10_000).select(pl.col(observed).cast(pl.String))
            ours, answer = median_time(partial(pondera.predict, model, frame, target))
            circuit, by_circuit = median_time(
                partial(peers.Circuit(model, target).predict, frame), 1
            )
            agrum = peers.Agrum(peers.agrum_network(model), target)
            loop, by_loop = timed(agrum.predict, frame, target)
            agree([answer.to_numpy()] * 2, [by_circuit, by_loop], EXACT)
            rows.append((f"{network.name}, {label}", ours, circuit, loop))
    for peer, column in (("Compiled Knowledge", 2), ("a pyAgrum loop", 3)):
        report = Report("predict, 10,000 rows of text", peer)
        for row in rows:
            report.add(row[0], row[1], row[column])
        report.close()


def sample(networks):
    report = Report("sample, 100,000 rows", "PyBNesian")
    for network in (n for n in networks if n.name in (*TABLE_NETWORKS, "andes", "pigs", "munin")):
        model = network.model
        bnesian = peers.bnesian_network(model, network.cases(200_000))
        ours, frame = median_time(partial(pondera.sample, model, 100_000, seed=network.seed))
        theirs, batch = median_time(partial(bnesian.sample, 100_000, network.seed), 3)
        exact = [list(marginal.values()) for marginal in pondera.infer(model).values()]
        our_codes = [frame[name].to_physical().to_numpy() for name in model.nodes]
        their_codes = [batch[name].indices.to_numpy() for name in model.nodes]
        for codes in (our_codes, their_codes):
            pairs = zip(codes, exact, strict=True)
            agree([np.bincount(c, minlength=len(e)) / len(c) for c, e in pairs], exact, 0.012)
        report.add(network.name, ours, theirs)
    report.close()
