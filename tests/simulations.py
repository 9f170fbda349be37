"""Results of a probabilistic analysis, made from arrays with no model behind them."""

import numpy as np

from pondera.economics.basis import Basis
from pondera.economics.simulation import Simulation
from pondera.model import Criterion, Model

PRICED = Model(criteria=[Criterion("cost", "cost", "£"), Criterion("health", "effect", "QALY")])


def simulation(cost, effect, parameters=None, *, model=PRICED, is_complete=True):
    cost, effect = np.array(cost, dtype=float), np.array(effect, dtype=float)
    names = [f"s{at}" for at in range(cost.shape[1])]
    basis = Basis(model, [], names, is_complete, ["Horizon: 20 cycles"], {"horizon": 20})
    return Simulation(basis, len(cost), 7, cost, effect, parameters or {})


def gamble(*gains, **parameters):
    """Return an unpriced choice between nothing and each of some uncertain gains."""
    utility = np.column_stack([np.zeros(len(gains[0])), *gains])
    return simulation(np.zeros_like(utility), utility, parameters, model=Model())
