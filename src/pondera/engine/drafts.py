"""A query that is pruned and ordered, which is enough to know what it would cost.

All costs are in the cells of cliques that could be run in the same time. None is a clock
reading, so a query always gets the same plan.
"""

from typing import NamedTuple

import numpy as np

from pondera.base.arrays import Bools, Ints
from pondera.engine.network import Structure
from pondera.engine.ordering import elimination_order
from pondera.engine.pruning import needed_factors

HOPELESS = 2.0**48  # cells; no order is followed past this
_CELLS_PER_EDGE = 100  # to try an order
_CELLS_PER_FACTOR = 400  # to assemble a program
_MOST_TRIALS, _MOST_HOPELESS_TRIALS = 300, 12


class Draft(NamedTuple):
    roles: Ints
    separated: int
    needed: Bools  # by factor
    order: Ints
    cells: float  # in all its cliques
    width: int  # variables in the largest
    trial_cost: float  # of trying one more order

    @property
    def cost(self) -> float:
        return self.cells + _CELLS_PER_FACTOR * int(np.count_nonzero(self.needed))


def draft(structure: Structure, roles: Ints, separated: int) -> Draft:
    prune = needed_factors.costing(3 * len(structure.scopes))
    needed = prune(structure.factors, structure.scopes, structure.own, roles, separated)
    return Draft(roles, separated, needed, *_order(structure, roles, needed, 0, HOPELESS))


def improved(structure: Structure, best: Draft, runs: int) -> Draft:
    """Try other orders for as long as that costs a small part of running the best so far."""
    for trial in range(1, _MOST_TRIALS):
        gives_up = best.cells > HOPELESS and trial >= _MOST_HOPELESS_TRIALS
        if gives_up or 3 * trial * best.trial_cost > best.cells * runs:
            break
        bound = min(best.cells, HOPELESS)
        order, cells, width, _ = _order(structure, best.roles, best.needed, trial, bound)
        if cells < best.cells:
            best = best._replace(order=order, cells=cells, width=width)
    return best


def _order(
    structure: Structure, roles: Ints, needed: Bools, trial: int, bound: float
) -> tuple[Ints, float, int, float]:
    search = elimination_order.costing(40 * len(structure.scopes))
    order, cells, width, edges = search(
        structure.factors, structure.scopes, structure.sizes, roles, needed, trial, bound
    )
    return order, float(cells), width, float(_CELLS_PER_EDGE * (edges + len(roles) / 4 + 20))
