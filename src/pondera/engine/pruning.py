"""Which factors a query needs.

A variable with nothing observed or wanted at or below it is barren, and sums to 1. Of the rest,
the observed variables cut the network into parts, and a part with nothing wanted in it only
scales the answer.
"""

import numpy as np

from pondera.base.arrays import Bools, Ints
from pondera.engine.codes import (
    EVALUATE_SEPARATED,
    FIRST,
    HEAD,
    KEPT,
    LAST,
    MAXIMISED,
    OBSERVED,
    POSITIVE,
    SET,
    TARGET,
    UTILITY,
    VERIFY_SEPARATED,
)
from pondera.engine.jit import Kernel, helper


@Kernel
def needed_factors(factors: Ints, scopes: Ints, own: Ints, roles: Ints, separated: int) -> Bools:
    """Return a mask over `factors`. `own` and `roles` are by variable; see `codes`."""
    needed = np.empty(len(factors), np.bool_)
    _mark_ancestors(factors, scopes, own, roles, needed, np.empty(len(factors), np.int64))
    if separated != EVALUATE_SEPARATED:
        parts = np.empty(len(factors), np.int64)
        _join_parts(factors, scopes, own, roles, needed, parts)
        _drop_parts(factors, roles, needed, parts, separated, np.empty(len(factors), np.bool_))
    return needed


@helper
def _mark_ancestors(
    factors: Ints, scopes: Ints, own: Ints, roles: Ints, needed: Bools, stack: Ints
) -> None:
    depth = 0
    for factor in range(len(factors)):
        head = factors[factor, HEAD]
        needed[factor] = head == UTILITY or (roles[head] != 0 and roles[head] & SET == 0)
        if needed[factor]:
            stack[depth] = factor
            depth += 1
    while depth:
        depth -= 1
        factor = stack[depth]
        for at in range(factors[factor, FIRST], factors[factor, LAST]):
            above = own[scopes[at]]
            if roles[scopes[at]] == 0 and not needed[above]:
                needed[above] = True
                stack[depth] = above
                depth += 1


@helper
def _join_parts(
    factors: Ints, scopes: Ints, own: Ints, roles: Ints, needed: Bools, parts: Ints
) -> None:
    """Make `parts` a union-find forest of the factors that share an unobserved variable."""
    for factor in range(len(factors)):
        parts[factor] = factor
    for factor in range(len(factors)):
        for at in range(factors[factor, FIRST], factors[factor, LAST]):
            if needed[factor] and roles[scopes[at]] & OBSERVED == 0:
                parts[_part(parts, factor)] = _part(parts, own[scopes[at]])


@helper
def _drop_parts(
    factors: Ints, roles: Ints, needed: Bools, parts: Ints, separated: int, matters: Bools
) -> None:
    for factor in range(len(factors)):
        matters[factor] = False
    for factor in range(len(factors)):
        head = factors[factor, HEAD]
        is_wanted = head == UTILITY or roles[head] & (TARGET | KEPT | MAXIMISED) != 0
        may_be_zero = separated == VERIFY_SEPARATED and factors[factor, POSITIVE] == 0
        if needed[factor] and (is_wanted or may_be_zero):
            matters[_part(parts, factor)] = True
    for factor in range(len(factors)):
        needed[factor] = needed[factor] and matters[_part(parts, factor)]


@helper
def _part(parts: Ints, factor: int) -> int:
    while parts[factor] != factor:
        parts[factor] = parts[parts[factor]]
        factor = parts[factor]
    return factor
