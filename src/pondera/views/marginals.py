"""How a node's distribution goes into its card: bars or a profile, and its mean."""

from collections.abc import Mapping
from dataclasses import replace
from math import fsum, nan
from typing import Any

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.text import probability
from pondera.inference.continuous.density import Density
from pondera.inference.marginal import Marginal
from pondera.model import Kind, Model, Node
from pondera.model.domain import Boolean, Intervals, Numbered, numbers_of
from pondera.views.cards import MOST_ROWS, Card, bars_of
from pondera.views.profiles import Profile, rounded

CURVE_POINTS = 97

_MOST_STEMS, _MOST_ATOMS_NAMED, _LEAST_ATOM_NAMED = 200, 2, 0.005
_SHOWN_OTHERWISE = ("Set:", "Findings:", "Probability of", "Density of")


def filled(card: Card, model: Model, marginals: Mapping[str, Any]) -> Card:
    """Mark a continuous node as one, and put in the node's distribution if it is there."""
    node = card.node
    if is_continuous(node, model):
        card = replace(card, is_continuous=True)
    if node.name not in marginals:
        return card
    card = card if getattr(marginals, "is_exact", True) else replace(card, is_approximate=True)
    if node.states:
        return with_probabilities(card, marginals[node.name])
    return card if card.mark else with_density(card, marginals[node.name])


def is_continuous(node: Node, model: Model) -> bool:
    """In a Markov model a numeric node is worked out, and has no distribution."""
    return node.is_number and model.kind is not Kind.MID


def caveats(result: Any) -> list[str]:
    """Return what a picture must say of an answer that is not exact."""
    if result.is_exact:
        return []
    return [line for line in result.summary() if not line.startswith(_SHOWN_OTHERWISE)]


def with_probabilities(card: Card, marginal: Mapping[str, float]) -> Card:
    errors = getattr(marginal, "standard_error", None) or {}
    domain = card.node.domain
    is_measure = isinstance(domain, Intervals | Numbered) and not isinstance(domain, Boolean)
    if is_measure and isinstance(marginal, Marginal) and marginal.is_numeric:
        if not card.mark or max(marginal.values()) < 1:  # a finding says more than its bin's middle
            card = _with_moments(card, marginal)
        if len(marginal) > MOST_ROWS:
            doubt = [f"columns ± {max(errors.values()):.2g} at most"] if errors else []
            return replace(card, lines=[*card.lines, *doubt], profiles=[_columns(marginal)])
    bars = [bar._replace(error=errors.get(bar.label, nan)) for bar in bars_of(marginal)]
    return replace(card, bars=bars)


def with_density(card: Card, density: Density) -> Card:
    """Values with a probability of their own are stems, or beside a curve are named."""
    card, atoms = _with_moments(card, density), density.atoms
    lines = list(card.lines)
    if density.standard_error:
        lines.append(f"standard error of the mean {density.standard_error:.2g}")
    if not density.sd:
        return replace(card, lines=lines)
    likeliest = sorted(atoms, key=atoms.__getitem__, reverse=True)
    if fsum(atoms.values()) > 1 - _LEAST_ATOM_NAMED:
        xs = np.repeat(sorted(likeliest[:_MOST_STEMS]), 3)
        ys = np.array([atoms[x] * (at % 3 == 1) for at, x in enumerate(xs)])
        return replace(card, lines=lines, profiles=curve_of(xs, ys))
    lines += [
        f"exactly {rounded(x, density.sd)} with probability {probability(atoms[x])}"
        for x in likeliest[:_MOST_ATOMS_NAMED]
        if atoms[x] >= _LEAST_ATOM_NAMED
    ]
    return replace(card, lines=lines, profiles=curve_of(*density.curve(CURVE_POINTS)))


def curve_of(xs: Floats, ys: Floats) -> list[Profile]:
    """Return the profile of the finite points, or none if they are all at one number."""
    finite = np.isfinite(xs) & np.isfinite(ys)
    across, up = xs[finite].tolist(), ys[finite].tolist()
    return [Profile(across, up)] if across and across[0] < across[-1] else []


def _with_moments(card: Card, summary: Marginal | Density) -> Card:
    mean, sd, sign = summary.mean, summary.sd, "≈ " * card.is_approximate
    line = f"mean {sign}{rounded(mean, sd)}, sd {sign}{rounded(sd, sd)}"
    return replace(card, lines=[*card.lines, line])


def _columns(marginal: Marginal) -> Profile:
    """The columns are equally wide, whatever the bins are, so that each can be seen."""
    domain, count = marginal.node.domain, len(marginal)
    if isinstance(domain, Intervals):
        states = list(marginal)
        ticks = [(float(at), f"{domain.edges[at]:.6g}") for at in (0, count // 2, count)]
    else:
        pairs = sorted(zip(numbers_of(domain) or (), marginal, strict=True))
        states = [state for _, state in pairs]
        ticks = [(at + 0.5, f"{pairs[at][0]:.6g}") for at in (0, count // 2, count - 1)]
    xs = [float(at + side) for at in range(count) for side in (0, 1)]
    ys = [marginal[state] for state in states for _ in (0, 1)]
    return Profile(xs, ys, ticks, [f"{s}: {probability(marginal[s])}" for s in states])
