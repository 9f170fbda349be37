"""Approximate inference in a network whose nodes all have states."""

from collections.abc import Mapping
from math import inf, log

import numpy as np

from pondera.engine.codes import OBSERVED
from pondera.engine.conditioned import Conditioned
from pondera.engine.importance import Adaptation
from pondera.engine.loopy import Propagation
from pondera.engine.weighing import WeightedSampler, likelihood_weighting
from pondera.inference.approximate.conditioning import conditioned
from pondera.inference.approximate.results import Convergence, LoopyPosterior, SampledPosterior
from pondera.inference.approximate.weights import Sampling, nothing_drawn, standard_errors
from pondera.lowering.observations import Observations

_TOLERANCE, _MOST_ROUNDS = 1e-7, 500


def by_sampling(
    known: Observations, wanted: Mapping[str, int], method: str, samples: int, seed: int
) -> SampledPosterior:
    network = conditioned(known, wanted.values())
    tally = _sampler(known, network, method, samples, seed).tally(samples, [seed])
    if not tally.effective_samples:
        raise nothing_drawn(method, samples)
    chances, squares = tally.shares().clip(0, 1)
    errors = standard_errors(chances, squares, tally.effective_samples, tally.largest_share)
    chances[network.starts[:-1][network.sizes == 1]] = 1.0
    is_drawn = (network.sizes > 1) & (np.array(known.roles) & OBSERVED == 0)
    errors *= is_drawn.repeat(network.sizes)
    is_outweighable = method == "weighting" and _is_outweighable(network, tally.log_mean, samples)
    sampling = Sampling(method, samples, seed, tally.effective_samples, is_outweighable)
    log_evidence = tally.log_mean + network.log_scale
    return SampledPosterior(known, wanted, chances, log_evidence, errors, sampling)


def by_messages(known: Observations, wanted: Mapping[str, int]) -> LoopyPosterior:
    run = Propagation(conditioned(known, wanted.values()))
    run.settle(_TOLERANCE, _MOST_ROUNDS)
    if (log_evidence := run.log_evidence()) == -inf:
        raise known.impossible(proves=_is_contradictory)
    run.inform_barren()
    convergence = Convergence(run.converged, run.rounds, run.change, run.damping)
    return LoopyPosterior(known, wanted, np.exp(run.log_beliefs()), log_evidence, convergence)


def _is_outweighable(network: Conditioned, log_mean: float, samples: int) -> bool:
    """Say whether what no sample showed could hold more of the posterior than all that they did.

    By the rule of three, its prior probability may be 3 / samples. Its weight may be the greatest.
    """
    log_greatest = sum(log(finding.values.max()) for finding in network.findings)
    return log(3 / samples) + log_greatest > log_mean


def _sampler(
    known: Observations, network: Conditioned, method: str, samples: int, seed: int
) -> WeightedSampler:
    if network.log_scale == -inf:
        raise known.impossible(proves=_is_contradictory)
    if method == "weighting":
        return likelihood_weighting(network)
    roles = np.array(known.roles, dtype=np.int64)
    sampler = Adaptation(network, samples, seed).sampler(known.lowered.network.structure, roles)
    if sampler is None:  # if messages do not show it, a small exact elimination did
        raise known.impossible(proves=_is_contradictory if _is_contradictory(known) else None)
    return sampler


def _is_contradictory(known: Observations) -> bool:
    """Say whether messages prove the findings impossible. They can miss it, but never err."""
    run = Propagation(conditioned(known, ()))
    run.settle(1e-3, most_rounds=30)
    return run.log_evidence() == -inf
