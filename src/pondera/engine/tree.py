"""From an elimination order to a tree of pairwise products.

This is bucket elimination (Dechter, 1999, Artificial Intelligence 113:41-85), except that a
bucket is multiplied two tensors at a time and the sum is fused into the last product, so no
clique is ever stored.
"""

import numpy as np

from pondera.base.arrays import Bools, Ints
from pondera.engine.codes import (
    CELLS,
    FIRST,
    HEAD,
    INDICATOR,
    KEPT,
    KIND,
    LAST,
    LEFT,
    LIKELIHOOD,
    MARGINAL,
    MAX_PRODUCT,
    MAXIMISED,
    NODE_COLUMNS,
    OBSERVED,
    OPTIONAL,
    PARENT,
    RIGHT,
    SLICE,
    SOURCE,
    SUM_PRODUCT,
    TABLE,
    TARGET,
    UTILITY,
    WEIGHED,
)
from pondera.engine.jit import Kernel, helper

# Columns of `about`, by variable.
_SIZE, _ROLE = 0, 1
_TURN = 2  # its place in the order; kept variables share the last
_USES = 3  # tensors that hold it and are not yet multiplied
_MARK = 4  # scratch, 0 between uses
# Columns of `waiting`, by node: the buckets are linked lists.
_NEXT, _HAS_UTILITY = 0, 1

_WINDOW = 8  # tensors of one bucket among which the best pair is sought


@Kernel
def contraction_tree(
    factors: Ints, scopes: Ints, sizes: Ints, roles: Ints, needed: Bools, order: Ints, width: int
) -> tuple[Ints, Ints, int]:
    """Return `nodes`, their variables in memory order, and the node of the joint table or 0.

    Children come before their parent. No clique of `order` has more than `width` variables.
    Until the end, node 0's SOURCE counts the nodes.
    """
    most = 2 * len(factors) + 6 * len(sizes) + 2
    nodes = np.empty((most, NODE_COLUMNS), np.int64)
    layouts = np.empty(len(scopes) + most * max(width, 1), np.int64)
    about, waiting = np.empty((len(sizes), 5), np.int64), np.empty((most, 2), np.int64)
    buckets, queue = np.empty(len(order) + 1, np.int64), np.empty(most, np.int64)
    _start(nodes, about, buckets, sizes, roles, order)
    _add_leaves(nodes, layouts, about, waiting, buckets, factors, scopes, needed)
    joint = _empty_buckets(nodes, layouts, about, waiting, buckets, queue, order)
    _lay_out(nodes, layouts, about, joint, queue)
    return nodes[: nodes[0, SOURCE]], layouts, joint


@helper
def _start(nodes: Ints, about: Ints, buckets: Ints, sizes: Ints, roles: Ints, order: Ints) -> None:
    for column in range(NODE_COLUMNS):
        nodes[0, column] = 0
    nodes[0, CELLS] = nodes[0, SOURCE] = 1
    for variable in range(len(sizes)):
        about[variable, _SIZE], about[variable, _ROLE] = sizes[variable], roles[variable]
        about[variable, _TURN] = len(order)
        about[variable, _USES] = about[variable, _MARK] = 0
    for turn in range(len(order)):
        about[order[turn], _TURN] = turn
    for turn in range(len(buckets)):
        buckets[turn] = 0


@helper
def _new_node(nodes: Ints, kind: int, source: int) -> int:
    node = int(nodes[0, SOURCE])
    nodes[0, SOURCE] += 1
    nodes[node, FIRST] = nodes[node, LAST] = nodes[node - 1, LAST]
    nodes[node, KIND], nodes[node, SOURCE], nodes[node, CELLS] = kind, source, 1
    nodes[node, LEFT] = nodes[node, RIGHT] = nodes[node, PARENT] = 0
    return node


@helper
def _extend(nodes: Ints, layouts: Ints, about: Ints, node: int, variable: int) -> None:
    layouts[nodes[node, LAST]] = variable
    nodes[node, LAST] += 1
    nodes[node, CELLS] *= about[variable, _SIZE]
    about[variable, _USES] += nodes[node, KIND] != MARGINAL


@helper
def _file(nodes: Ints, layouts: Ints, about: Ints, waiting: Ints, buckets: Ints, node: int) -> None:
    """Put a node in the bucket of its earliest variable. A plain number is a root instead."""
    turn = len(buckets) - 1
    for at in range(nodes[node, FIRST], nodes[node, LAST]):
        turn = min(turn, about[layouts[at], _TURN])
    if nodes[node, LAST] > nodes[node, FIRST] or waiting[node, _HAS_UTILITY]:
        waiting[node, _NEXT] = buckets[turn]
        buckets[turn] = node


@helper
def _add_leaves(
    nodes: Ints,
    layouts: Ints,
    about: Ints,
    waiting: Ints,
    buckets: Ints,
    factors: Ints,
    scopes: Ints,
    needed: Bools,
) -> None:
    for factor in range(len(factors)):
        if not needed[factor]:
            continue
        node, head = _new_node(nodes, TABLE, factor), factors[factor, HEAD]
        for at in range(factors[factor, FIRST], factors[factor, LAST]):
            if about[scopes[at], _ROLE] & OBSERVED:
                nodes[node, KIND] = SLICE
            else:
                _extend(nodes, layouts, about, node, scopes[at])
        waiting[node, _HAS_UTILITY] = head == UTILITY
        _file(nodes, layouts, about, waiting, buckets, node)
        for role, kind in ((WEIGHED, LIKELIHOOD), (OPTIONAL, INDICATOR), (TARGET, MARGINAL)):
            if head != UTILITY and about[head, _ROLE] & role:
                node = _new_node(nodes, kind, head)
                _extend(nodes, layouts, about, node, head)
                waiting[node, _HAS_UTILITY] = 0
                if kind != MARGINAL:
                    _file(nodes, layouts, about, waiting, buckets, node)


@helper
def _empty_buckets(
    nodes: Ints, layouts: Ints, about: Ints, waiting: Ints, buckets: Ints, queue: Ints, order: Ints
) -> int:
    """Multiply each bucket down to one tensor. Return that of the last, or 0 if it is empty."""
    waiting[0, _HAS_UTILITY] = 0
    for turn in range(len(buckets)):
        count = _smallest_first(nodes, waiting, buckets[turn], queue)
        if count == 0:
            continue
        for start in range(count - 2):
            _best_pair_first(nodes, layouts, about, queue, start, min(count, start + _WINDOW))
            left, right = queue[start], queue[start + 1]
            queue[start + 1] = _multiply(nodes, layouts, about, waiting, left, right, -1)
        variable = order[turn] if turn < len(order) else -1
        right = queue[count - 2] if count > 1 else 0
        node = _multiply(nodes, layouts, about, waiting, queue[count - 1], right, variable)
        if turn == len(order):
            return node
        _file(nodes, layouts, about, waiting, buckets, node)
    return 0


@helper
def _smallest_first(nodes: Ints, waiting: Ints, first: int, queue: Ints) -> int:
    """List a bucket in `queue`, sorted by size to within a factor of four."""
    count, above, has_larger = 0, 0, first != 0
    while has_larger:
        node, has_larger, up_to = first, False, max(16, 4 * above)
        while node:
            has_larger = has_larger or nodes[node, CELLS] > up_to
            if above < nodes[node, CELLS] <= up_to:
                queue[count] = node
                count += 1
            node = waiting[node, _NEXT]
        above = up_to
    return count


@helper
def _best_pair_first(
    nodes: Ints, layouts: Ints, about: Ints, queue: Ints, start: int, stop: int
) -> None:
    """Move the two tensors with the cheapest product to the front of queue[start:stop]."""
    least, left, right = -1, start, start + 1
    for one in range(start, stop - 1):
        _mark(nodes, layouts, about, queue[one], 1)
        for other in range(one + 1, stop):
            cells = nodes[queue[one], CELLS]
            for at in range(nodes[queue[other], FIRST], nodes[queue[other], LAST]):
                cells *= 1 if about[layouts[at], _MARK] else about[layouts[at], _SIZE]
            if least < 0 or cells < least:
                least, left, right = cells, one, other
        _mark(nodes, layouts, about, queue[one], -1)
    queue[start], queue[left] = queue[left], queue[start]
    queue[start + 1], queue[right] = queue[right], queue[start + 1]


@helper
def _mark(nodes: Ints, layouts: Ints, about: Ints, node: int, step: int) -> None:
    for at in range(nodes[node, FIRST], nodes[node, LAST]):
        about[layouts[at], _MARK] += step


@helper
def _multiply(
    nodes: Ints, layouts: Ints, about: Ints, waiting: Ints, left: int, right: int, due: int
) -> int:
    """Add the product of two nodes, without `due` or any other variable that can go with it."""
    maximises = due >= 0 and about[due, _ROLE] & MAXIMISED != 0
    node = _new_node(nodes, MAX_PRODUCT if maximises else SUM_PRODUCT, due)
    nodes[node, LEFT], nodes[node, RIGHT] = left, right
    waiting[node, _HAS_UTILITY] = waiting[left, _HAS_UTILITY] | waiting[right, _HAS_UTILITY]
    for child in (nodes[node, LEFT], nodes[node, RIGHT]):
        nodes[child, PARENT] = node
        _mark(nodes, layouts, about, child, 1)
    for child in (nodes[node, LEFT], nodes[node, RIGHT]):
        for at in range(nodes[child, FIRST], nodes[child, LAST]):
            variable = layouts[at]
            if about[variable, _MARK]:
                about[variable, _USES] -= about[variable, _MARK]
                about[variable, _MARK] = 0
                stays = about[variable, _USES] > 0 or about[variable, _ROLE] & (KEPT | MAXIMISED)
                if stays and variable != due:
                    _extend(nodes, layouts, about, node, variable)
    return node


@helper
def _lay_out(nodes: Ints, layouts: Ints, about: Ints, joint: int, summed: Ints) -> None:
    """Order each tensor's axes like its parent's, behind those that the parent sums out.

    The innermost axes then agree along a branch, which makes the inner loops contiguous.
    """
    at = nodes[joint, FIRST]
    for variable in range(len(about)):
        if joint and about[variable, _ROLE] & KEPT:
            layouts[at] = variable
            at += 1
    for node in range(nodes[0, SOURCE] - 1, 0, -1):
        parent = nodes[node, PARENT]
        if parent == 0 or nodes[node, KIND] == TABLE:
            continue
        _mark(nodes, layouts, about, parent, 1)
        count = 0
        for at in range(nodes[node, FIRST], nodes[node, LAST]):
            about[layouts[at], _MARK] += 2
            if about[layouts[at], _MARK] == 2:
                count = _insert_by_turn(about, summed, count, layouts[at])
        for at in range(count):
            layouts[nodes[node, FIRST] + at] = summed[at]
        for at in range(nodes[parent, FIRST], nodes[parent, LAST]):
            if about[layouts[at], _MARK] == 3:
                layouts[nodes[node, FIRST] + count] = layouts[at]
                count += 1
        _mark(nodes, layouts, about, parent, -1)
        _mark(nodes, layouts, about, node, -2)


@helper
def _insert_by_turn(about: Ints, listed: Ints, count: int, variable: int) -> int:
    at = count
    while at and about[listed[at - 1], _TURN] > about[variable, _TURN]:
        listed[at] = listed[at - 1]
        at -= 1
    listed[at] = variable
    return count + 1
