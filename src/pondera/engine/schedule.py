"""From a contraction tree to a list of steps over tensors.

The forward pass gives the probability of the evidence, and with it expected utilities by the
product rule. The reverse pass gives each tensor's adjoint, and a tensor times its adjoint is the
joint of its variables with the evidence (Darwiche, 2003, Journal of the ACM 50:280-305).
"""

import numpy as np

from pondera.base.arrays import Bools, Ints
from pondera.engine.codes import (
    ADJOINT,
    CELLS,
    CLEARS,
    CONTRACT,
    EXPECTATION,
    FIRST,
    GATHER,
    GUARD,
    HEAD,
    INDICATE,
    INDICATOR,
    KIND,
    LAST,
    LEFT,
    MARGINAL,
    MAX_PRODUCT,
    MAXIMISE,
    OPERATION,
    OUTPUT,
    PARENT,
    RIGHT,
    SLICE,
    SOURCE,
    STEP_COLUMNS,
    SUM_PRODUCT,
    TABLE,
    TOTAL,
    TRACE,
    UTILITY,
    VARIABLE,
    X,
    Y,
    Z,
)
from pondera.engine.jit import Kernel, helper

# Columns of `state`, by node. A tensor is 0, the number 1, until the node has one of its own.
_VALUE, _EXPECTATION = 0, 1
_ELIMINATES = 2  # 1 if a variable is summed out at or below it
_NEEDS_ADJOINT = 3
_GUESTS = 4  # the first marginal that is read off it; in a marginal, the next one
# Columns of `hosts`, by variable.
_HOST, _PRICE = 0, 1


@Kernel
def schedule(
    nodes: Ints, layouts: Ints, joint: int, factors: Ints, starts: Ints, is_batch: bool, logs: bool
) -> tuple[Ints, Bools]:
    """Return the steps in order, and by tensor whether it differs between the rows of a batch.

    A marginal is written out at its variable's place in `starts`. The joint table is written
    at 0, and its expectation straight after it. Without `logs`, totals are only checked.
    Row 0's VARIABLE counts the rows until the end.
    """
    steps = np.empty((4 * len(nodes) + 4, STEP_COLUMNS), np.int64)
    varies, state = np.empty(3 * len(nodes), np.bool_), np.empty((len(nodes), 5), np.int64)
    steps[0, VARIABLE] = 1
    _forward(steps, varies, state, nodes, factors, joint, is_batch)
    _choose_hosts(state, nodes, layouts, np.empty((len(starts), 2), np.int64))
    _reverse(steps, varies, state, nodes, starts)
    for step in range(1, steps[0, VARIABLE]):
        steps[step, VARIABLE] += logs and steps[step, OPERATION] == TOTAL
    return steps[1 : steps[0, VARIABLE]], varies


@helper
def _add(steps: Ints, varies: Bools, operation: int, z: int, x: int, y: int) -> int:
    step = int(steps[0, VARIABLE])
    steps[0, VARIABLE] += 1
    steps[step, OPERATION], steps[step, Z], steps[step, X], steps[step, Y] = operation, z, x, y
    steps[step, GUARD], steps[step, CLEARS], steps[step, VARIABLE] = 0, 1, 0
    if operation <= MAXIMISE:
        varies[z] = varies[z] or varies[x] or varies[y]
    return step


@helper
def _forward(
    steps: Ints, varies: Bools, state: Ints, nodes: Ints, factors: Ints, joint: int, is_batch: bool
) -> None:
    for node in range(len(nodes)):
        for column in range(state.shape[1]):
            state[node, column] = 0
        varies[3 * node] = varies[3 * node + ADJOINT] = varies[3 * node + EXPECTATION] = False
    for node in range(1, len(nodes)):
        if nodes[node, KIND] >= SUM_PRODUCT:
            for child in (nodes[node, LEFT], nodes[node, RIGHT]):
                _load(steps, varies, state, nodes, factors, child, is_batch)
            _multiply(steps, varies, state, nodes, node)
        if nodes[node, PARENT] == 0 and nodes[node, KIND] != MARGINAL:
            _load(steps, varies, state, nodes, factors, node, is_batch)
            _add(steps, varies, TOTAL, 0, state[node, _VALUE], 0)
    if joint:
        value, expectation = state[joint, _VALUE], state[joint, _EXPECTATION]
        _add(steps, varies, OUTPUT, 0, value, value)
        if expectation:
            step = _add(steps, varies, OUTPUT, 0, expectation, value)
            steps[step, VARIABLE] = nodes[joint, CELLS]


@helper
def _load(
    steps: Ints, varies: Bools, state: Ints, nodes: Ints, factors: Ints, node: int, is_batch: bool
) -> None:
    """Make a leaf ready, just before its one use."""
    kind, source = nodes[node, KIND], nodes[node, SOURCE]
    if node == 0 or kind >= SUM_PRODUCT:
        return
    is_utility = (kind == TABLE or kind == SLICE) and factors[source, HEAD] == UTILITY  # noqa: SIM109
    state[node, _EXPECTATION if is_utility else _VALUE] = 3 * node
    if kind == SLICE or kind == INDICATOR:  # noqa: SIM109
        step = _add(steps, varies, GATHER if kind == SLICE else INDICATE, 3 * node, 0, 0)
        steps[step, VARIABLE] = source
        varies[3 * node] = is_batch


@helper
def _multiply(steps: Ints, varies: Bools, state: Ints, nodes: Ints, node: int) -> None:
    left, right = nodes[node, LEFT], nodes[node, RIGHT]
    if state[left, _VALUE] or state[right, _VALUE]:
        operation = MAXIMISE if nodes[node, KIND] == MAX_PRODUCT else CONTRACT
        _add(steps, varies, operation, 3 * node, state[left, _VALUE], state[right, _VALUE])
        state[node, _VALUE] = 3 * node
    for one, other in ((left, right), (right, left)):
        if state[one, _EXPECTATION]:
            z = 3 * node + EXPECTATION
            step = _add(steps, varies, CONTRACT, z, state[one, _EXPECTATION], state[other, _VALUE])
            steps[step, CLEARS] = state[node, _EXPECTATION] == 0
            state[node, _EXPECTATION] = z
    state[node, _ELIMINATES] = state[left, _ELIMINATES] | state[right, _ELIMINATES]
    state[node, _ELIMINATES] |= nodes[node, SOURCE] >= 0


@helper
def _choose_hosts(state: Ints, nodes: Ints, layouts: Ints, hosts: Ints) -> None:
    """Read each marginal off the cheapest tensor that holds its variable."""
    for variable in range(len(hosts)):
        hosts[variable, _HOST] = 0
    for node in range(1, len(nodes)):
        parent, price = nodes[node, PARENT], nodes[node, CELLS]
        if parent == 0:
            continue
        if not state[node, _ELIMINATES] and nodes[parent, RIGHT]:  # no other use for its adjoint
            sibling = nodes[parent, LEFT] + nodes[parent, RIGHT] - node
            price += max(price, nodes[parent, CELLS], nodes[sibling, CELLS])
        for at in range(nodes[node, FIRST], nodes[node, LAST]):
            if hosts[layouts[at], _HOST] == 0 or price < hosts[layouts[at], _PRICE]:
                hosts[layouts[at], _HOST], hosts[layouts[at], _PRICE] = node, price
    for node in range(1, len(nodes)):
        if nodes[node, KIND] == MARGINAL:
            host = hosts[nodes[node, SOURCE], _HOST]
            state[node, _GUESTS], state[host, _GUESTS] = state[host, _GUESTS], node
            while host and not state[host, _NEEDS_ADJOINT]:
                state[host, _NEEDS_ADJOINT] = 1
                host = nodes[host, PARENT]


@helper
def _reverse(steps: Ints, varies: Bools, state: Ints, nodes: Ints, starts: Ints) -> None:
    for node in range(len(nodes) - 1, 0, -1):
        left, right = nodes[node, LEFT], nodes[node, RIGHT]
        if nodes[node, KIND] == MAX_PRODUCT:
            step = _add(steps, varies, TRACE, 0, 3 * left, 3 * right)
            steps[step, VARIABLE] = nodes[node, SOURCE]
        outside = 3 * node + ADJOINT if nodes[node, PARENT] else 0
        for child, sibling in ((left, right), (right, left)):
            if not state[child, _NEEDS_ADJOINT]:
                continue
            adjoint = outside  # where nothing is multiplied in, a leaf needs no copy of it
            if sibling or nodes[child, KIND] >= SUM_PRODUCT:
                adjoint = 3 * child + ADJOINT
                step = _add(steps, varies, CONTRACT, adjoint, outside, 3 * sibling)
                steps[step, GUARD] = 3 * child if varies[3 * child] == varies[adjoint] else 0
            guest = state[child, _GUESTS]
            while guest:
                _add(steps, varies, CONTRACT, 3 * guest, 3 * child, adjoint)
                step = _add(steps, varies, OUTPUT, 0, 3 * guest, 3 * guest)
                steps[step, VARIABLE] = starts[nodes[guest, SOURCE]]
                guest = state[guest, _GUESTS]
