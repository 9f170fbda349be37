"""From a query to the programs that answer it: prune, order, multiply, schedule, assemble."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from pondera.base import memory
from pondera.base.arrays import Bools, Ints
from pondera.base.errors import TooLarge
from pondera.engine.allocation import allocate
from pondera.engine.codes import EVALUATE_SEPARATED, HEAD, TARGET, UTILITY
from pondera.engine.drafts import HOPELESS, Draft, draft, improved
from pondera.engine.grouping import in_groups
from pondera.engine.loops import assemble
from pondera.engine.network import Structure
from pondera.engine.program import Program
from pondera.engine.schedule import schedule
from pondera.engine.tree import contraction_tree

ADVICE = "Ask for fewer nodes, observe more of them, or give the densest nodes fewer parents."
_DAUNTING = 2.0**40  # cells


class Query(NamedTuple):
    """What is asked, without any values. `roles` has a byte for each variable; see `codes`."""

    roles: bytes
    separated: int
    lanes: int = 1
    runs: int = 1  # roughly how many rows it will do, which says how hard to look for an order


class Plan(list[Program]):
    """Programs that answer a query between them. The first gives the evidence's total."""

    use: Any = None  # for `reuse`, whose circuit is forgotten with the plan


@lru_cache(maxsize=48)
def plan(structure: Structure, query: Query) -> Plan:
    roles = np.frombuffer(query.roles, np.uint8).astype(np.int64)
    whole = draft(structure, roles, query.separated)
    if whole.cells > HOPELESS and np.count_nonzero(roles & TARGET) > 1:
        _require_hope(searched(structure, _with_last_target(structure, whole), runs=1))
    drafts = in_groups(structure, whole)
    return Plan(
        _program(structure, searched(structure, d, query.runs), query.lanes) for d in drafts
    )


def planned_tree(structure: Structure, roles: bytes, separated: int) -> tuple[Ints, Ints]:
    """Return the nodes and layouts of a query's contraction tree; see `tree`."""
    whole = draft(structure, np.frombuffer(roles, np.uint8).astype(np.int64), separated)
    return tree_of(structure, searched(structure, whole, runs=100))[:2]


def _with_last_target(structure: Structure, whole: Draft) -> Draft:
    """Keep one deep target. If that is hopeless alone, no search for groups can help."""
    heads = structure.factors[:, HEAD]
    last = heads[(heads != UTILITY) & (whole.roles[heads] & TARGET != 0)][-1]
    roles = whole.roles & ~TARGET
    roles[last] |= TARGET
    return draft(structure, roles, whole.separated)


def searched(structure: Structure, best: Draft, runs: int) -> Draft:
    """Improve a draft, but give up on a daunting one when a few orders bring no gain."""
    while best.cells > _DAUNTING:
        dear = best._replace(trial_cost=best.cells / 40)  # which allows a dozen trials
        if (glanced := improved(structure, dear, runs=1)).cells == best.cells:
            return best
        best = glanced._replace(trial_cost=best.trial_cost)
    return improved(structure, best, runs)


def _require_hope(draft: Draft) -> None:
    if draft.cells > HOPELESS:
        size = memory.in_units(8 * draft.cells)
        raise TooLarge(f"the query needs {size} of memory or more. {ADVICE}", 8 * draft.cells)


def tree_of(structure: Structure, draft: Draft) -> tuple[Ints, Ints, int]:
    _require_hope(draft)
    tables = structure.factors, structure.scopes, structure.sizes
    build = contraction_tree.costing(60 * len(structure.scopes))
    return build(*tables, draft.roles, draft.needed, draft.order, draft.width)


def _program(structure: Structure, draft: Draft, lanes: int) -> Program:
    effort = 60 * len(structure.scopes)
    nodes, layouts, joint = tree_of(structure, draft)
    steps, varies = schedule.costing(effort)(
        nodes,
        layouts,
        joint,
        structure.factors,
        structure.starts,
        lanes > 1,
        draft.separated == EVALUATE_SEPARATED,
    )
    return assembled(structure, steps, varies, nodes, layouts, lanes)


def assembled(
    structure: Structure, steps: Ints, varies: Bools, nodes: Ints, layouts: Ints, lanes: int
) -> Program:
    """Give scheduled steps their addresses and loops."""
    factors, scopes, sizes = structure.factors, structure.scopes, structure.sizes
    addresses, cells = allocate.costing(max(60 * len(scopes), 20 * len(steps)))(
        steps, varies, nodes, factors, structure.starts, structure.first_free, lanes
    )
    axes, work = assemble.costing(100 * len(steps))(
        steps, varies, addresses, nodes, layouts, factors, scopes, sizes, lanes
    )
    return Program(steps, axes, int(cells), lanes, float(work))
