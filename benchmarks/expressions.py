"""A table of a million cells from an expression, beside vectorised SciPy."""

import numpy as np
from harness import agree, timed
from scipy import stats
from tables import Ratios

import pondera

SIDE, POINTS, ROUNDS = 100, 25, 3
EXACT = 1e-12
VALUES = np.arange(1.0, SIDE + 1)
OPEN = np.array([-np.inf, *np.linspace(0, 200, SIDE - 1), np.inf])
CLOSED = np.linspace(0, 205, SIDE + 1)
A, B = VALUES[:, None, None], VALUES[None, :, None]
INSIDE = VALUES[:, None] + (np.arange(POINTS) + 0.5) / POINTS  # (interval, point)


def binned(law):
    return np.diff(law.cdf(OPEN))


def averaged():
    return np.stack([binned(stats.norm(a[:, None, None] + B, 5)).mean(axis=0) for a in INSIDE])


def summed():
    places = np.searchsorted(CLOSED, INSIDE[:, None, :] + B, side="right") - 1
    cells = places + SIDE * np.arange(SIDE * SIDE).reshape(SIDE, SIDE, 1)
    return np.bincount(cells.ravel(), minlength=SIDE**3).reshape(SIDE, SIDE, SIDE) / POINTS


def counted():
    law = stats.poisson(0.4 * A + 0.3 * B)
    return np.concatenate([law.pmf(np.arange(SIDE - 1)), law.sf([SIDE - 2])], axis=-1)


NUMBERED, BINS = pondera.Numbered(VALUES), pondera.Intervals(OPEN)
RANGES = pondera.Intervals(range(1, SIDE + 2))
# By expression: the domains of A and of the node, and the same table from SciPy.
TABLES = {
    "Normal(A + B, sd=5)": (NUMBERED, BINS, lambda: binned(stats.norm(A + B, 5))),
    "Gamma(A, scale=B / 50)": (NUMBERED, BINS, lambda: binned(stats.gamma(A, 0, B / 50))),
    "Beta(A, B, 0, 200)": (NUMBERED, BINS, lambda: binned(stats.beta(A, B, 0, 200))),
    "LogNormal(log(A), sd=B / 99)": (NUMBERED, BINS, lambda: binned(stats.lognorm(B / 99, 0, A))),
    "truncate(Normal(A, sd=B), low=0)": (
        NUMBERED,
        BINS,
        lambda: binned(stats.truncnorm(-A / B, np.inf, A, B)),
    ),
    "Poisson(0.4 * A + 0.3 * B)": (NUMBERED, pondera.Numbered(range(SIDE)), counted),
    "Normal(B + A, sd=5)": (RANGES, BINS, averaged),
    "A + B": (RANGES, pondera.Intervals(CLOSED), summed),
}


def ours(text, parent, domain):
    model = pondera.Model()
    model.add_chance("A", parent, relation=pondera.Uniform())
    model.add_chance("B", NUMBERED, relation=pondera.Uniform())
    model.add_chance("X", domain, parents=["A", "B"], relation=text)
    return model.table("X")


def expressions(run):
    """Tables from expressions.

    A table of a million cells, from adding the node to reading its table, beside the same table
    from vectorised `scipy.stats`. Each is the best of {ROUNDS} runs, and they agree to {EXACT:g}. A
    and B are numbered, except where A has intervals.
    """
    table = Ratios("expression", "SciPy")
    for text, (parent, domain, theirs) in TABLES.items():
        rounds = [(timed(ours, text, parent, domain), timed(theirs)) for _ in range(ROUNDS)]
        own, peer = (min(one[side][0] for one in rounds) for side in (0, 1))
        agree([rounds[0][0][1]], [rounds[0][1][1]], EXACT)
        table.add(f"`{text}`" + ", with intervals" * (parent is RANGES), own, peer)
    yield table
    yield table.target("a million cells from an expression", 0.5)
