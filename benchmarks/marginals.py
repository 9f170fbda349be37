"""Single queries for all marginals, beside pyAgrum and Compiled Knowledge."""

import time
from functools import partial
from itertools import batched
from statistics import mean, median

import numpy as np
import peers
import pyagrum as gum
from apart import Apart, timed_apart
from harness import agree, timed
from tables import Ratios, Table, Target, at_least, mean_ratio, ms, times

import pondera
from pondera.engine import planner

EXACT = 1e-9
SETS, QUERIES, WARM_UP = 3, 30, 120
EARLY = 5  # queries after the first, all of them before a circuit is tried
OUR_SECONDS, PEER_SECONDS = 0.5, 0.1
QUERY_CAP, COMPILE_CAP = 4, 25  # seconds
MEAN_GOAL = 15
LEAST_NODES = 50


def all_marginals(model, evidence):
    post = pondera.infer(model, evidence)
    return [post[name] for name in model.nodes]


def timings(ask, queries, seconds, keep, before=lambda: None):
    """Return the seconds and the answer of each query, until the time is spent."""
    runs, spent = [], 0
    for evidence in queries:
        before()
        taken, answer = timed(ask, evidence)
        runs.append((taken, keep(answer)))
        if (spent := spent + taken) > seconds:
            break
    return runs


def our_timings(model, queries, seconds, **options):
    def as_lists(marginals):
        return [list(marginal.values()) for marginal in marginals]

    return timings(partial(all_marginals, model), queries, seconds, as_lists, **options)


def _peer_timings(peer, queries, seconds):
    return timings(peer.all_marginals, queries, seconds, peer.as_arrays)


def _compared(ours, theirs, tolerance=EXACT):
    """Return the peer's seconds for each query, once its answers are seen to be ours."""
    for (_, our_answer), (_, their_answer) in zip(ours, theirs, strict=False):
        agree(our_answer, their_answer, tolerance)
    return [seconds for seconds, _ in theirs]


def _agrum_apart(model):
    """Return pyAgrum, ready to be called."""

    def made():
        peers.Agrum(gum.fastBN("a->b")).all_marginals({"b": 0})  # a fork's first call is slow
        return peers.Agrum(peers.agrum_network(model))

    apart = Apart(made)
    apart.wait(60)
    return apart


def warm(run):
    """All marginals, warm.

    A tenth of the nodes are observed, with new values drawn from the network for each query, and
    every node's posterior is read. A figure is the mean, over {SETS} sets of observed nodes, of the
    median of up to {QUERIES} queries. On the large networks it varies several-fold with the set.

    Pondera turns a plan that has run some tens of times into a circuit, so each side first warms up
    on {WARM_UP} other queries. Warming up and timing each stop early after {OUR_SECONDS:g} s, or
    for a peer, which learns nothing after its first query, after {PEER_SECONDS:g} s. *First* is our
    first answer with its planning, and *early* the median of the next {EARLY}, before any circuit.

    pyAgrum keeps one `LazyPropagation`. A set on which one of its queries takes over {QUERY_CAP} s
    is left out of its figure and of ours for that ratio, which favours it. Compiled Knowledge (CK)
    uses `MarginalsProgram` with the compiler `FE_MIN_FILL`, as its default gives NaN on `alarm`.
    Its compile is not counted, and is given up after {COMPILE_CAP} s; given longer, it may beat
    pyAgrum on such a network. A set on which it gives NaN is left out of its figure.
    Networks compile one to a core, and nothing else runs during queries.
    """
    table = Table(
        *("network", "first, ms", "early, ms", "warm, ms", "pyAgrum, ms", "CK, ms"),
        *("CK's compile, s", "over pyAgrum", "over the best"),
    )
    over_agrum, over_best = {}, {}
    by_size = sorted(run.networks(), key=lambda network: len(network.path.read_bytes()))
    for batch in batched(by_size, run.threads):
        circuits = [Apart(peers.AllMarginals, model) for model in [n.model for n in batch]]
        compiles = [circuit.wait(COMPILE_CAP) for circuit in circuits]
        for network, circuit, compiling in zip(batch, circuits, compiles, strict=True):
            with circuit:
                sets = [_warm_set(network, compiling and circuit) for _ in range(SETS)]
            firsts, earlies, ours, *theirs = zip(*sets, strict=True)
            (agrum, by_agrum), (ck, by_ck) = (_where_finished(ours, peer) for peer in theirs)
            name, left_out = network.name, theirs[0].count(None)
            over_agrum[name] = by_agrum
            over_best[name] = min(filter(None, (by_agrum, by_ck)), default=None)
            table.add(
                name + _note(left_out, SETS),
                *map(ms, (mean(firsts), mean(earlies), mean(ours), agrum, ck)),
                *(compiling or "not finished", times(by_agrum), times(over_best[name])),
            )
    table.rows.sort()
    yield table
    yield at_least("all marginals, warm", over_best, 2, "the best peer")
    yield at_least("all marginals, warm", over_agrum, 2, "pyAgrum")
    if average := mean_ratio(over_agrum):
        goal = f"{MEAN_GOAL}x pyAgrum as a mean"
        yield Target("all marginals, warm", goal, times(average), average >= MEAN_GOAL)


def _warm_set(network, circuit):
    """Return our first, early and warm seconds on one set of observed nodes, then each peer's."""
    queries = network.findings(WARM_UP + QUERIES, network.some_nodes())
    warm_up, queries, model = queries[:WARM_UP], queries[WARM_UP:], network.model
    planner.plan.cache_clear()
    start = [seconds for seconds, _ in our_timings(model, warm_up[: 1 + EARLY], float("inf"))]
    our_timings(model, warm_up[1 + EARLY :], OUR_SECONDS)
    ours = our_timings(model, queries, OUR_SECONDS)

    def theirs(peer):
        ask = partial(peer.call, _peer_timings, seconds=QUERY_CAP)
        runs = ask(warm_up, PEER_SECONDS) and ask(queries, PEER_SECONDS)
        if runs and peer is circuit and any(np.isnan(a).any() for _, each in runs for a in each):
            print(f"CK gives NaN on {network.name}.", flush=True)
            return None
        return runs and median(_compared(ours, runs))

    with _agrum_apart(model) as agrum:
        peer_times = theirs(agrum), circuit and theirs(circuit)
    return start[0], median(start[1:]), median(seconds for seconds, _ in ours), *peer_times


def _where_finished(ours, theirs, average=mean):
    """Return the peer's seconds and the ratio, from the cases that it finished."""
    pairs = [(own, peer) for own, peer in zip(ours, theirs, strict=True) if peer]
    if not pairs:
        return None, None
    own, peer = map(average, zip(*pairs, strict=True))
    return peer, peer / own


def _note(left_out, count):
    return f" (pyAgrum finished {count - left_out} of {count})" * bool(left_out)


def _add(table, network, ours, theirs, average):
    peer, ratio = _where_finished(ours, theirs, average)
    own = peer / ratio if peer else average(ours)
    table.add(network.name, own, peer, _note(theirs.count(None), len(theirs)))


def changing(run):
    """All marginals, with other nodes observed in each query.

    As above, but our plan cache is emptied before each query, or a small network would soon have a
    plan for every set of nodes. A figure is the mean of {QUERIES} queries, or of as few as {SETS}
    where pyAgrum is slow. Both sides leave out a query that takes it over {QUERY_CAP} s.
    """
    table = Ratios("network", "pyAgrum")
    for network in run.networks():
        model, queries = network.model, network.findings(QUERIES)
        all_marginals(model, queries[0])
        theirs, deadline = [], time.perf_counter() + 10 * PEER_SECONDS
        agrum = _agrum_apart(model)
        while queries[len(theirs) :] and (len(theirs) < SETS or time.perf_counter() < deadline):
            runs = agrum.call(
                _peer_timings, queries[len(theirs) :], PEER_SECONDS, seconds=QUERY_CAP
            )
            theirs += runs or [None]
            agrum = agrum if runs else _agrum_apart(model)
        agrum.stop()
        ours = our_timings(
            model, queries[: len(theirs)], float("inf"), before=planner.plan.cache_clear
        )
        pairs = zip(ours, theirs, strict=True)
        theirs = [peer and _compared([own], [peer])[0] for own, peer in pairs]
        _add(table, network, [seconds for seconds, _ in ours], theirs, mean)
    yield table
    yield table.target("all marginals, other nodes observed each time", 2)


def first(run):
    """Load, plan and first answer.

    Each side reads the BIF file and gives all marginals, on networks of {LEAST_NODES} nodes or
    more. A figure is the median of {SETS} sets of findings. Both sides leave out a set that takes
    pyAgrum over {QUERY_CAP} s.
    """
    table = Ratios("network", "pyAgrum")
    for network in (network for network in run.networks() if len(network.model) >= LEAST_NODES):
        ours, theirs = [], []
        for evidence in network.findings(SETS):
            planner.plan.cache_clear()
            seconds, marginals = timed(_our_first, network.path, evidence)
            if peer := timed_apart(partial(_their_first, network.path, evidence), QUERY_CAP):
                in_order = [peer[1][name] for name in network.model.nodes]
                agree([[*m.values()] for m in marginals], in_order, 1e-5)  # it reads 7 digits
            ours.append(seconds)
            theirs.append(peer and peer[0])
        _add(table, network, ours, theirs, median)
    yield table
    yield table.target("load, plan and first answer", 1)


def _our_first(path, evidence):
    return all_marginals(pondera.load(path), evidence)


def _their_first(path, evidence):
    agrum = peers.Agrum(gum.loadBN(str(path)))
    return dict(zip(agrum.names, agrum.as_arrays(agrum.all_marginals(evidence)), strict=True))
