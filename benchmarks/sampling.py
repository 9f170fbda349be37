"""Approximate inference beside pyAgrum's, by the error that each reaches in a given time."""

import math
import time
from itertools import batched

import numpy as np
import peers
import pyagrum as gum
from apart import Apart
from harness import median_time, timed
from tables import Ratios

import pondera

NETWORKS = ("alarm", "insurance", "hailfinder", "hepar2", "win95pts", "pathfinder", "andes")
NETWORKS += ("water", "barley", "pigs", "munin2")
SAMPLERS = ("WeightedSampling", "ImportanceSampling", "GibbsSampling")
SAMPLERS += tuple(f"Loopy{name}" for name in SAMPLERS)
TRIAL_SECONDS, PEER_SECONDS = 0.2, 1
PATIENCE = 1.5  # seconds more; past that a sampler is stuck on samples of weight zero
OUR_SEEDS, LEAST_SAMPLES = 3, 250


def sampling(run):
    """Approximate inference.

    Each network has likely findings, on a tenth of the nodes, and unlikely ones, on most leaves.
    pyAgrum's six samplers have a trial of {TRIAL_SECONDS:g} s, one to a core. The best then runs
    alone for {PEER_SECONDS:g} s, and sets the root mean square error that `"importance"` must
    reach, over {OUR_SEEDS} seeds. A method that overruns by {PATIENCE:g} s is stopped. At times
    the best sampler returns little but its loopy beliefs, which `"loopy"` matches far sooner: the
    second table times loopy propagation, with Pondera's error and then pyAgrum's.
    """
    samplers, loopy = Ratios("importance sampling", "pyAgrum"), Ratios("loopy", "pyAgrum")
    for network in run.networks(*NETWORKS):
        agrum = peers.agrum_network(network.model)
        for label, evidence in cases(network).items():
            exact, case = pondera.infer(network.model, evidence), f"{network.name}, {label}"
            truth = {name: [*exact[name].values()] for name in exact if name not in evidence}
            problem = agrum, evidence, truth
            samplers.add(case, *race(exact, problem, run.threads))
            ours, beliefs = median_time(lambda: marginals(exact, truth, method="loopy"), 3)  # noqa: B023
            [theirs] = their_runs(["LoopyBeliefPropagation"], problem, PEER_SECONDS)
            note = f": {error(beliefs, truth):.2g}" + (f", {theirs[0]:.2g}" if theirs else "")
            loopy.add(case, ours, theirs and theirs[1], note)
    yield from (samplers, loopy)
    yield samplers.target("sampling to the error of the peer's best sampler", 10)


def cases(network):
    """Return findings on a tenth of the nodes, and the least probable of 50 on most leaves."""
    model = network.model
    parents = {parent for node in model for parent in node.parents}
    leaves = [name for name in model.nodes if name not in parents]
    some = network.rng.sample(leaves, math.ceil(0.8 * len(leaves)))
    unlikely = min(
        network.findings(50, some), key=lambda e: pondera.infer(model, e, targets=[]).log_evidence
    )
    return {"likely": network.findings(1)[0], "unlikely": unlikely}


def race(exact, problem, cores):
    """Return our seconds and the best sampler's, and a note on which that is."""
    batches = batched(SAMPLERS, cores)
    trials = [run for names in batches for run in their_runs(names, problem, TRIAL_SECONDS)]
    ranked = sorted((run, name) for run, name in zip(trials, SAMPLERS, strict=True) if run)
    for _, name in ranked:
        if best := their_runs([name], problem, PEER_SECONDS)[0]:
            samples = LEAST_SAMPLES
            while (ours := our_run(exact, problem[-1], samples))[0] > best[0]:
                samples *= 2
            return ours[1], best[1], f": {name}, {best[0]:.2g}"
    return our_run(exact, problem[-1], LEAST_SAMPLES)[1], None


def our_run(exact, truth, samples):
    """Return the typical error and the seconds of a whole query, with its adaptation."""

    def estimate(seed):
        return marginals(exact, truth, method="importance", samples=samples, seed=seed)

    runs = [timed(estimate, seed) for seed in range(OUR_SEEDS)]
    errors = [error(estimates, truth) for _, estimates in runs]
    return math.sqrt(np.mean(np.square(errors))), np.median([seconds for seconds, _ in runs])


def marginals(exact, names, **options):
    post = pondera.infer(exact.model, exact.evidence, **options)
    return [list(post[name].values()) for name in names]


def their_runs(names, problem, seconds):
    """Run these methods at once, and return each one's error and seconds, or None."""
    started = [Apart(their_run, name, *problem, seconds) for name in names]
    outcomes = [apart.outcome(seconds + PATIENCE) for apart in started]
    return [one[1] if one and math.isfinite(one[1][0]) else None for one in outcomes]


def their_run(name, agrum, evidence, truth, seconds):
    start = time.perf_counter()
    engine = getattr(gum, name)(agrum)
    engine.setEvidence(evidence)
    if name in SAMPLERS:  # so that only the time stops it
        engine.setMaxTime(seconds)
        engine.setEpsilon(1e-15)
        engine.setMinEpsilonRate(1e-15)
        engine.setMaxIter(10**9)
    engine.makeInference()
    estimates = [engine.posterior(node).toarray() for node in truth]
    taken = time.perf_counter() - start
    return error(estimates, truth), taken


def error(estimates, truth):
    """Return the root mean square error of the probabilities of all unobserved nodes."""
    return math.sqrt(np.mean((np.concatenate(estimates) - np.concatenate([*truth.values()])) ** 2))
