"""Answering one query: by its programs at first, and by a circuit once it has been asked often.

The two agree to rounding. A circuit is made only after the programs have cost about as much as
making it does, so no first answer waits for one.
"""

import weakref
from collections.abc import Mapping
from math import inf

import numpy as np

from pondera.base.arrays import Codes, Floats
from pondera.engine.circuit import Circuit, circuit_of, evaluate
from pondera.engine.execution import Job, execute
from pondera.engine.network import Network
from pondera.engine.planner import Plan, Query, plan

# In a program's multiplications:
_MAKING, _MAKING_A_TERM, _RUNNING_A_TERM = 300_000, 40, 2
_MOST_EFFORT = 2**25
_MOST_TERMS = 2**20
_FEWEST_RUNS = 8


class Use:
    """How often a plan has run on one network's numbers, and its circuit for them."""

    __slots__ = ("circuit", "network", "next_try", "runs")

    def __init__(self, network: Network, effort: float) -> None:
        self.network, self.runs = weakref.ref(network), 0
        self.circuit: Circuit | None = None
        self.next_try = (
            _FEWEST_RUNS + _MAKING // (effort + 10_000) if effort < _MOST_EFFORT else inf
        )


def answer(
    network: Network,
    query: Query,
    values: Codes,
    likelihoods: Mapping[int, Floats],
    outputs: int,
    wide: bool,
) -> tuple[Floats, float]:
    """Return the output for these values by variable, and the log of the total. See `Job`."""
    programs = plan(network.structure, query)
    if not wide and not likelihoods:
        use = programs.use
        if use is None or use.network() is not network:
            use = programs.use = Use(network, sum(program.effort for program in programs))
        if circuit := use.circuit or _counted(use, programs, network):
            out, kernel = np.empty(outputs), evaluate.costing(circuit.effort)
            log_total = kernel(circuit.code, circuit.weights, network.cells, values, out)
            if log_total > -inf:  # or else the programs decide between tiny and impossible
                return out, log_total
    job = execute(programs, Job(network, values[:, None], likelihoods, outputs), wide=wide)
    return job.out[:, 0], job.logs.item()


def _counted(use: Use, programs: Plan, network: Network) -> Circuit | None:
    """Count one run. When a try is due, return the circuit if it is small enough to pay."""
    use.runs += 1
    if use.runs < use.next_try:
        return None
    use.next_try = inf  # which also keeps other threads from trying
    effort = sum(program.effort for program in programs)
    enough = min(effort + len(network.cells), _MOST_TERMS)
    afforded = (use.runs * effort + _MAKING) / _MAKING_A_TERM
    circuit = circuit_of(programs, network, int(min(enough, afforded)))
    if circuit is None and afforded < enough:
        use.next_try = 3 * use.runs
    if circuit and circuit.effort * _RUNNING_A_TERM < effort:
        use.circuit = circuit
    return use.circuit
