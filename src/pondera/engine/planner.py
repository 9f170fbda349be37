"""From a query to the programs that answer it: prune, order, multiply, schedule, assemble."""

from functools import lru_cache
from math import prod
from typing import NamedTuple

import numpy as np

from pondera.base import memory
from pondera.base.arrays import Bools, Ints
from pondera.base.errors import TooLarge
from pondera.engine.allocation import allocate
from pondera.engine.codes import HEAD, KEPT, SKIP_SEPARATED, TARGET
from pondera.engine.loops import assemble
from pondera.engine.network import Structure
from pondera.engine.ordering import elimination_order
from pondera.engine.program import Program
from pondera.engine.pruning import needed_factors
from pondera.engine.schedule import schedule
from pondera.engine.tree import contraction_tree

ADVICE = "Ask for fewer nodes, observe more of them, or give the densest nodes fewer parents."

_HOPELESS = 2.0**48  # cells; no order is followed past this
# Planning costs, counted in the cells that could be run in the same time.
_CELLS_PER_EDGE = 100  # of one trial order
_CELLS_PER_FACTOR = 400  # of one more program
_MOST_TRIALS = 300


class Query(NamedTuple):
    """What is asked, without any values. `roles` has a byte for each variable; see `codes`."""

    roles: bytes
    separated: int
    lanes: int = 1
    runs: int = 1  # roughly how many rows it will do, which says how hard to look for an order


class _Draft(NamedTuple):
    """A query that is pruned and ordered."""

    roles: Ints
    separated: int
    needed: Bools
    order: Ints
    cells: float  # in all its cliques
    width: int
    trial_cost: float

    @property
    def cost(self) -> float:
        return self.cells + _CELLS_PER_FACTOR * np.count_nonzero(self.needed)


@lru_cache(maxsize=48)
def plan(structure: Structure, query: Query) -> tuple[Program, ...]:
    """Return programs that answer the query between them. The first gives the evidence's total."""
    roles = np.frombuffer(query.roles, dtype=np.uint8).astype(np.int64)
    drafts = [_draft(structure, roles, query.separated)]
    if drafts[0].cells > 20 * drafts[0].trial_cost:
        drafts = _in_groups(structure, drafts[0])
    ordered = (_improved(structure, draft, query.runs) for draft in drafts)
    return tuple(_program(structure, draft, query.lanes) for draft in ordered)


def _draft(structure: Structure, roles: Ints, separated: int) -> _Draft:
    prune = needed_factors.costing(3 * len(structure.scopes))
    needed = prune(structure.factors, structure.scopes, structure.own, roles, separated)
    return _Draft(roles, separated, needed, *_order(structure, roles, needed, 0, _HOPELESS))


def _order(
    structure: Structure, roles: Ints, needed: Bools, trial: int, bound: float
) -> tuple[Ints, float, int, float]:
    search = elimination_order.costing(40 * len(structure.scopes))
    order, cells, width, edges = search(
        structure.factors, structure.scopes, structure.sizes, roles, needed, trial, bound
    )
    return order, cells, width, _CELLS_PER_EDGE * (edges + len(roles) / 4 + 20)


def _improved(structure: Structure, best: _Draft, runs: int) -> _Draft:
    """Try other orders for as long as that costs a small part of running the best so far."""
    for trial in range(1, _MOST_TRIALS):
        if 3 * trial * best.trial_cost > best.cells * runs:
            break
        bound = min(best.cells, _HOPELESS)
        order, cells, width, _ = _order(structure, best.roles, best.needed, trial, bound)
        if cells < best.cells:
            best = best._replace(order=order, cells=cells, width=width)
        if trial >= 12 and best.cells > _HOPELESS:
            break
    return best


def _in_groups(structure: Structure, whole: _Draft) -> list[_Draft]:
    """Split the targets where that is cheaper.

    A target with no finding below it is barren for all the others, yet it marries its parents
    in any program that holds it. Many of them can make a dense graph out of easy queries.
    """
    is_target = whole.roles & TARGET != 0
    findings = whole.roles & ~TARGET
    if np.count_nonzero(is_target) < 2:
        return [whole]
    core = _draft(structure, findings, whole.separated)
    below = is_target & ~_variables(structure, core.needed)
    has_child = np.zeros(len(below), dtype=bool)
    inner = np.ones(len(structure.scopes), dtype=bool)
    inner[structure.factors[:, 1] - 1] = False
    is_needed = np.repeat(whole.needed, structure.factors[:, 1] - structure.factors[:, 0])
    has_child[structure.scopes[inner & is_needed]] = True
    sinks = np.flatnonzero(below & ~has_child)

    def with_targets(group: Ints) -> _Draft:
        roles = findings.copy()
        roles[group] |= TARGET
        return _draft(structure, roles, SKIP_SEPARATED)

    def cheapest(group: Ints, together: _Draft) -> list[_Draft]:
        if len(group) < 2 or together.cells < 3 * core.cells + 8 * together.trial_cost:
            return [together]
        halves = np.array_split(group, 2)
        apart = [draft for half in halves for draft in cheapest(half, with_targets(half))]
        return apart if sum(draft.cost for draft in apart) < together.cost else [together]

    groups = cheapest(sinks, whole)
    if len(groups) == 1 or core.cost + sum(group.cost for group in groups) > whole.cost:
        return [whole]
    drafts = []
    for draft in (core, *groups):
        covered = is_target & _variables(structure, draft.needed)
        is_target &= ~covered
        drafts.append(draft._replace(roles=findings | TARGET * covered))
    if is_target.any():
        drafts.append(with_targets(np.flatnonzero(is_target)))
    return drafts


def _variables(structure: Structure, factors: Bools) -> Bools:
    """Return a mask of the variables whose distributions these are."""
    mask = np.zeros(len(structure.sizes), dtype=bool)
    mask[structure.factors[factors, HEAD]] = True
    return mask


def _program(structure: Structure, draft: _Draft, lanes: int) -> Program:
    factors, scopes, sizes = structure.factors, structure.scopes, structure.sizes
    kept = sizes[draft.roles & KEPT != 0].tolist()
    if (cells := max(draft.cells, min(prod(kept), 2**1000))) > _HOPELESS:
        size = memory.in_units(8 * cells)
        raise TooLarge(f"the query needs at least {size} of memory. {ADVICE}", 8 * cells)
    effort = 60 * len(scopes)
    nodes, layouts, joint = contraction_tree.costing(effort)(
        factors, scopes, sizes, draft.roles, draft.needed, draft.order, max(draft.width, len(kept))
    )
    steps, varies = schedule.costing(effort)(
        nodes, layouts, joint, factors, structure.starts, lanes > 1
    )
    addresses, size = allocate.costing(effort)(
        steps, varies, nodes, factors, structure.starts, structure.first_free, lanes
    )
    axes = assemble.costing(100 * len(steps))(
        steps, varies, addresses, nodes, layouts, factors, scopes, sizes, lanes
    )
    return Program(steps, axes, int(size), lanes)
