"""From a query to the programs that answer it: prune, order, multiply, schedule, assemble."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from pondera.base import memory
from pondera.base.arrays import Ints
from pondera.base.errors import TooLarge
from pondera.engine.allocation import allocate
from pondera.engine.codes import EVALUATE_SEPARATED
from pondera.engine.drafts import HOPELESS, Draft, draft, improved
from pondera.engine.grouping import in_groups
from pondera.engine.loops import assemble
from pondera.engine.network import Structure
from pondera.engine.program import Program
from pondera.engine.schedule import schedule
from pondera.engine.tree import contraction_tree

ADVICE = "Ask for fewer nodes, observe more of them, or give the densest nodes fewer parents."


class Query(NamedTuple):
    """What is asked, without any values. `roles` has a byte for each variable; see `codes`."""

    roles: bytes
    separated: int
    lanes: int = 1
    runs: int = 1  # roughly how many rows it will do, which says how hard to look for an order


@lru_cache(maxsize=48)
def plan(structure: Structure, query: Query) -> list[Program]:
    """Return programs that answer the query between them. The first gives the evidence's total."""
    roles = np.frombuffer(query.roles, np.uint8).astype(np.int64)
    drafts = in_groups(structure, draft(structure, roles, query.separated))
    return [_program(structure, improved(structure, d, query.runs), query.lanes) for d in drafts]


def planned_tree(structure: Structure, roles: bytes, separated: int) -> tuple[Ints, Ints]:
    """Return the nodes and layouts of a query's contraction tree; see `tree`."""
    whole = draft(structure, np.frombuffer(roles, np.uint8).astype(np.int64), separated)
    return _tree(structure, improved(structure, whole, runs=100))[:2]


def _tree(structure: Structure, draft: Draft) -> tuple[Ints, Ints, int]:
    if draft.cells > HOPELESS:
        size = memory.in_units(8 * draft.cells)
        raise TooLarge(f"the query needs {size} of memory or more. {ADVICE}", 8 * draft.cells)
    tables = structure.factors, structure.scopes, structure.sizes
    build = contraction_tree.costing(60 * len(structure.scopes))
    return build(*tables, draft.roles, draft.needed, draft.order, draft.width)


def _program(structure: Structure, draft: Draft, lanes: int) -> Program:
    factors, scopes, sizes = structure.factors, structure.scopes, structure.sizes
    effort = 60 * len(scopes)
    nodes, layouts, joint = _tree(structure, draft)
    steps, varies = schedule.costing(effort)(
        nodes,
        layouts,
        joint,
        factors,
        structure.starts,
        lanes > 1,
        draft.separated == EVALUATE_SEPARATED,
    )
    addresses, cells = allocate.costing(effort)(
        steps, varies, nodes, factors, structure.starts, structure.first_free, lanes
    )
    axes, work = assemble.costing(100 * len(steps))(
        steps, varies, addresses, nodes, layouts, factors, scopes, sizes, lanes
    )
    return Program(steps, axes, int(cells), lanes, float(work))
