"""Sampling qualitative models: beside plain rejection, by size, and where rejection fails."""

from functools import partial

import numpy as np
from harness import agree, median_time, timed
from tables import Ratios, Table, Target, in_proportion, ms

import pondera
from pondera.model.rearranging import pasted

DRAWS = 50_000
MIXED = 1.01
BATCH = 20_000  # attempts at once; larger batches fall out of the cache


def plain_rejection(count, rng):
    """Return `obesity`'s potentials and Gl's table, drawn whole and kept if every sign holds."""
    kept, found = [], 0
    while found < count:
        cells = rng.random((20, BATCH))  # draws last, so that every operation is contiguous
        first, second = cells[:8].reshape(2, 1, 2, 2, -1), cells[8:16].reshape(2, 2, 1, 2, -1)
        weights = first * second  # (Ob, Th, LD, DM, draw)
        p = weights[:, :, :, 1] / (weights[:, :, :, 0] + weights[:, :, :, 1])
        rise = p[1] - p[0]
        tests = rise >= 0, p[:, 1] <= p[:, 0], p[:, :, 1] >= p[:, :, 0], rise[1] >= rise[0]
        passes = np.logical_and.reduce([test.reshape(-1, BATCH).all(axis=0) for test in tests])
        kept.append(cells[:, passes])
        found += kept[-1].shape[1]
    return np.concatenate(kept, axis=1)[:, :count]


def chance_of_cholesterol(cells):
    weights = cells[:8].reshape(2, 1, 2, 2, -1) * cells[8:16].reshape(2, 2, 1, 2, -1)
    disorder = weights[:, :, 1].sum(axis=2) / weights.sum(axis=(2, 3))
    return 0.3 + 0.5 * np.einsum("o,t,otd->d", [0.7, 0.3], [0.5, 0.5], disorder)


def signed_parents(count):
    model, names = pondera.Model(), [f"P{at}" for at in range(count)]
    for name in names:
        model.add_chance(name, {"no": 0.5, "yes": 0.5})
    model.add_chance("Y", ["no", "yes"], parents=names)
    for name in names:
        model.set_sign(name, "Y", "+")
    return model


def beside_rejection(seed):
    model, rng = pondera.example("obesity"), np.random.default_rng(seed)
    table = Ratios(f"{DRAWS:,} accepted draws", "NumPy rejection")
    ours, worlds = median_time(partial(pondera.qualitative, model, DRAWS, seed=seed))
    theirs, cells = median_time(partial(plain_rejection, DRAWS, rng), repeats=3)
    answers = worlds.probability("Ch", "yes"), chance_of_cholesterol(cells)
    agree(*([np.quantile(one, [0.1, 0.5, 0.9])] for one in answers), 0.004)
    table.add("obesity", ours, theirs)
    yield table
    yield table.target("accepted draws of `obesity`", 10)


def by_components(seed):
    table, seconds = Table("copies of `obesity`", "10,000 draws, ms"), {}
    model = part = pondera.example("obesity")
    for copies in range(1, 65):
        if copies in (1, 4, 16, 64):
            seconds[copies], _ = median_time(partial(pondera.qualitative, model, seed=seed), 3)
            table.add(copies, ms(seconds[copies]))
        model = pasted(model, part, 0)
    yield table
    growth = {"from 4": seconds[64] / seconds[4]}
    yield in_proportion("qualitative draws, 16 times the components", growth, 16)


def by_parents(seed):
    table = Table("signed parents", "method", "10,000 draws, ms", "effective draws", "R-hat")
    pondera.qualitative(signed_parents(5), 10, seed=seed)  # loads the walk
    for count in (3, 4, 5, 6, 8):
        seconds, worlds = timed(partial(pondera.qualitative, signed_parents(count), seed=seed))
        [(_, _, method, ess, r_hat)] = worlds.mixing.components
        table.add(count, method, ms(seconds), round(ess), f"{r_hat:.3f}")
        if count == 5:
            goal, is_met = f"mixes, with R-hat at most {MIXED}", bool(r_hat <= MIXED)
            yield Target("a node with five signed parents", goal, f"{r_hat:.3f}", is_met)
    yield table


def qualitative(run):
    """Qualitative models.

    The peer is a vectorised NumPy sampler that draws the whole model and rejects it if any sign
    fails. The two are compared on the quantiles of a probability. With five signed parents or
    more, rejection almost never accepts.
    """
    for part in (beside_rejection, by_components, by_parents):
        yield from part(run.seed)
