"""Nonparametric regression: finding the functions of some inputs that explain several outputs.

Every input enters linearly. Other terms are added greedily, as in Friedman's multivariate adaptive
regression splines: each is a term already in use times a smooth curve of one variable. A term must
pass a test that allows for how many were tried, so that noise adds none.

All arrays are (row, draw).
"""

from itertools import combinations
from math import log

import numpy as np

from pondera.base.arrays import Floats

DRAWS_PER_TERM = 10
_MOST_ADDED = 200  # terms beyond the linear ones
_MOST_CURVES = 360  # of all variables together, unless that leaves one with fewer than three
_MOST_OUTPUTS = 8  # independent ones that the search looks at in a round
_MOST_INDEXES = 4
_MOST_PAIRED = 8
_SHORTLIST = 32
_FEW_DRAWS = 40
_COLLINEAR = 1e-7  # what is left of a row that others already span, relative to its length
_EXPLAINED = 1e-3  # the same for an output that needs no more terms


def cells_needed(inputs: int) -> int:
    """Return about how many numbers a fit holds at once for each draw."""
    return 3 * (_MOST_ADDED + _MOST_CURVES + 8 * inputs)


def fitted_space(inputs: Floats, outputs: Floats) -> Floats:
    """Return orthonormal rows of mean 0. Projecting an output on them gives its regression."""
    inputs, outputs = _standardised(inputs), _standardised(outputs)
    linear = _orthonormal(inputs)
    if not len(linear) or not len(outputs):
        return linear
    variables = _variables(inputs, linear, outputs)
    count = min(max(_MOST_CURVES // len(variables), 3), 12)
    curves = np.concatenate([_curves(variable, count) for variable in variables])
    return _grown(linear, curves, outputs - projected(outputs, linear))


def projected(rows: Floats, space: Floats) -> Floats:
    return (rows @ space.T) @ space


def _standardised(rows: Floats) -> Floats:
    """Return the rows that vary, with mean 0 and length 1."""
    rows = rows[np.ptp(rows, axis=1) > 0]
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= abs(rows).max(axis=1, keepdims=True)  # or the squares might not be representable
    return np.asarray(rows / _lengths(rows)[:, None])


def _lengths(rows: Floats) -> Floats:
    return np.asarray(np.sqrt(np.einsum("...i,...i->...", rows, rows)))


def _novel(row: Floats, space: Floats) -> Floats | None:
    """Return the direction that a row of length 1 adds to a space, if any."""
    for _ in range(2):  # once leaves rounding errors that are large beside a small remainder
        # Not by BLAS, which on a busy machine waits longer for its threads than this takes.
        row = row - np.einsum("i,ij", np.einsum("ij,j", space, row), space)
    return row / length if (length := _lengths(row)) > _COLLINEAR else None


def _orthonormal(rows: Floats) -> Floats:
    space, count = np.empty_like(rows), 0
    for row in rows:
        if (novel := _novel(row, space[:count])) is not None:
            space[count] = novel
            count += 1
    return space[:count]


def _leading(rows: Floats, most: int) -> Floats:
    """Return orthonormal directions for the longest rows, each apart from those before it."""
    found: list[Floats] = []
    while len(found) < most and (lengths := _lengths(rows)).max() > _EXPLAINED:
        found.append(rows[lengths.argmax()] / lengths.max())
        rows = rows - np.outer(rows @ found[-1], found[-1])
    return np.reshape(found, (-1, rows.shape[1]))


def _variables(inputs: Floats, linear: Floats, outputs: Floats) -> Floats:
    """Return the inputs, and the sums of them along which an output is likely to bend.

    Those are what an input adds to others that it is correlated with, and the linear fits.
    """
    if len(linear) == 1:
        return linear
    contrasts = linear[abs(linear @ inputs.T).max(axis=1) < 0.95]
    indexes = projected(_leading(outputs, _MOST_INDEXES), linear)
    return np.concatenate([inputs, contrasts, _standardised(indexes)])


def _curves(variable: Floats, count: int) -> Floats:
    """Return functions of a variable, smoothest first. Those of its rank suit any skew."""
    order = variable.argsort()
    rank = np.empty(len(variable))
    rank[order] = (variable[order].searchsorted(variable[order]) + 0.5) / len(variable)
    waves = np.cos(np.pi * np.arange(1, count - 2)[:, None] * rank)
    shapes = [variable, variable**2], [np.log(rank / (1 - rank)), waves]
    return np.vstack([_orthonormal(_standardised(np.vstack(kind))) for kind in shapes])


def _grown(linear: Floats, curves: Floats, residuals: Floats) -> Floats:
    n = linear.shape[1]
    most = min(len(linear) + _MOST_ADDED, n // DRAWS_PER_TERM)
    # With pairs to multiply, a product of three is found even if no two of them matter together.
    pairs = [a * b for a, b in combinations(linear, 2)] if len(linear) <= _MOST_PAIRED else []
    space, terms = linear, np.vstack([np.ones(n), linear, *pairs])
    while len(space) < most and len(targets := _leading(residuals, _MOST_OUTPUTS)):
        candidates = _standardised(_shortlist(terms, curves, targets))
        # About one search in a hundred finds a term in pure noise.
        threshold = 2 * log(len(terms) * len(curves) * len(targets)) + 5
        kept, added = _significant(candidates, space, targets, threshold)
        if not kept:
            break
        space, terms = np.vstack([space, added])[:most], np.vstack([terms, candidates[kept]])
        residuals = residuals - projected(residuals, added)
    return space


def _shortlist(terms: Floats, curves: Floats, targets: Floats) -> Floats:
    """Return the products of a term and a curve that are most correlated with a target."""
    gains = np.max([((terms * target) @ curves.T) ** 2 for target in targets], axis=0)
    gains /= np.maximum(terms**2 @ (curves**2).T, np.finfo(float).tiny)
    term, curve = np.unravel_index(np.argsort(-gains, axis=None)[:_SHORTLIST], gains.shape)
    return np.asarray(terms[term] * curves[curve])


def _significant(
    candidates: Floats, space: Floats, targets: Floats, threshold: float
) -> tuple[list[int], Floats]:
    """Return which candidates pass, in turn, and the direction that each of them adds."""
    for _ in range(2):
        candidates = candidates - projected(candidates, space)
    kept: list[int] = []
    added = np.empty_like(candidates)
    for at, candidate in enumerate(candidates):
        if (novel := _novel(candidate, added[: len(kept)])) is None:
            continue
        slopes = targets @ novel
        left = targets - np.outer(slopes, novel)
        if (slopes**2 > threshold * _slope_variances(novel, targets, left)).any():
            added[len(kept)], targets = novel, left
            kept.append(at)
    return kept, added[: len(kept)]


def _slope_variances(term: Floats, before: Floats, after: Floats) -> Floats:
    """Let each draw's own residual stand for its variance, so that a few extremes prove nothing.

    Residuals before the term is added hide a real one with a heavy tail. Those after, each as the
    other draws predict it, do not, but are trusted less the fewer draws the term rests on.
    """
    weights = term**2
    held_out = after / np.maximum(1 - weights, _COLLINEAR)
    doubt = 1 + _FEW_DRAWS * (weights @ weights)
    return np.asarray(np.minimum(before**2 @ weights, doubt * (held_out**2 @ weights)))
