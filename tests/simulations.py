"""Results of a probabilistic analysis, made from arrays that no model had to give."""

from dataclasses import replace
from functools import cache

import numpy as np

import pondera
from pondera.economics.simulation import Simulation
from pondera.model import Criterion, Model

PRICED = Model(criteria=[Criterion("cost", "cost", "£"), Criterion("health", "effect", "QALY")])


@cache
def _basis(count):
    """Return that of a choice among "s0", "s1" and so on."""
    model = Model(kind="influence-diagram", criteria=PRICED.criteria.values())
    model.add_decision("D", [f"s{at}" for at in range(count)])
    model.add_utility("U", parents=["D"], table=list(range(count)), criterion="health")
    return pondera.cea(model).basis


def simulation(cost, effect, parameters=None, *, model=PRICED, is_complete=True):
    cost, effect = np.array(cost, dtype=float), np.array(effect, dtype=float)
    said = {"lines": ["Horizon: 20 cycles"], "about": {"horizon": 20}}
    basis = replace(_basis(cost.shape[1]), model=model, is_complete=is_complete, **said)
    return Simulation(basis, len(cost), 7, cost, effect, parameters or {})


def gamble(*gains, **parameters):
    """Return an unpriced choice between nothing and each of some uncertain gains."""
    utility = np.column_stack([np.zeros(len(gains[0])), *gains])
    return simulation(np.zeros_like(utility), utility, parameters, model=Model())
