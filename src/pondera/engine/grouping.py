"""Splitting a query's targets among several programs, where that is cheaper than one.

A target with no finding below it is barren for all the others, yet it marries its parents in any
program that holds it. Many of them can make a dense graph out of queries that are easy alone.
"""

import numpy as np

from pondera.base.arrays import Bools, Ints
from pondera.engine.codes import FIRST, HEAD, LAST, SKIP_SEPARATED, TARGET
from pondera.engine.drafts import Draft, draft
from pondera.engine.network import Structure


def in_groups(structure: Structure, whole: Draft) -> list[Draft]:
    """Return drafts that share the targets. The first also evaluates the findings."""
    if whole.cells < 20 * whole.trial_cost or np.count_nonzero(whole.roles & TARGET) < 2:
        return [whole]
    targets = whole.roles & TARGET != 0
    core = draft(structure, whole.roles & ~TARGET, whole.separated)
    sinks = np.flatnonzero(targets & ~_covered(structure, core) & ~_parents(structure, whole))
    groups = _cheapest(structure, core, sinks, whole)
    if len(groups) == 1 or core.cost + sum(group.cost for group in groups) > whole.cost:
        return [whole]
    drafts = []
    for group in (core, *groups):  # each also answers for the ancestors that it has to hold
        own = targets & _covered(structure, group)
        targets &= ~own
        drafts.append(group._replace(roles=core.roles | TARGET * own))
    if targets.any():  # in a part that the core skipped, as it cannot be impossible
        drafts.append(_with_targets(structure, core, np.flatnonzero(targets)))
    return drafts


def _cheapest(structure: Structure, core: Draft, sinks: Ints, together: Draft) -> list[Draft]:
    """Halve a group for as long as its halves, each of which repeats the core, may cost less."""
    if len(sinks) < 2 or together.cells < 3 * core.cells + 8 * together.trial_cost:
        return [together]
    apart = [
        group
        for half in np.array_split(sinks, 2)
        for group in _cheapest(structure, core, half, _with_targets(structure, core, half))
    ]
    return apart if sum(group.cost for group in apart) < together.cost else [together]


def _with_targets(structure: Structure, core: Draft, targets: Ints) -> Draft:
    roles = core.roles.copy()
    roles[targets] |= TARGET
    return draft(structure, roles, SKIP_SEPARATED)


def _covered(structure: Structure, group: Draft) -> Bools:
    """Return a mask of the variables whose distributions a draft holds."""
    mask = np.zeros(len(structure.sizes), dtype=bool)
    mask[structure.factors[group.needed, HEAD]] = True
    return mask


def _parents(structure: Structure, group: Draft) -> Bools:
    """Return a mask of the variables that those distributions depend on."""
    factors = structure.factors
    is_parent = np.repeat(group.needed, factors[:, LAST] - factors[:, FIRST])
    is_parent[factors[:, LAST] - 1] = False
    mask = np.zeros(len(structure.sizes), dtype=bool)
    mask[structure.scopes[is_parent]] = True
    return mask
