"""In a decision analysis network, a node that may not exist gets one more state to say so."""

from collections.abc import Container, Sequence
from dataclasses import replace

import numpy as np

from pondera.base import text
from pondera.base.arrays import Bools, Floats
from pondera.model import Labelled, Node, Role
from pondera.model.relations import Family
from pondera.model.relations.base import Piece

ABSENT = "(does not exist)"


def extended(node: Node) -> Node:
    return replace(node, domain=Labelled([*node.states, text.unused(ABSENT, node.states)]))


def allowed(node: Node, parent: Node) -> Bools:
    """Return (parent's state, node's state). A last row, all true, is for an absent parent."""
    mask = np.ones((len(parent.states) + 1, len(node.states)), dtype=bool)
    for state, left in node.link_from(parent.name).allows:
        mask[parent.index(state)] = [own in left for own in node.states]
    return mask


def may_be_absent(family: Family, optional: Container[str]) -> bool:
    """Say whether a free decision can be left with no option, or with no parent that exists."""
    if family.parents and all(parent.name in optional for parent in family.parents):
        return True
    reachable = np.ones((1, len(family.node.states)), dtype=bool)
    for parent in family.parents:
        if family.node.link_from(parent.name).allows:
            both = reachable[:, None] & allowed(family.node, parent)
            reachable = np.unique(both.reshape(-1, reachable.shape[1]), axis=0)
    return not reachable.any(axis=1).all()


def is_symmetric(family: Family, pieces: Sequence[Piece], optional: Container[str]) -> bool:
    """Say whether a relation needs nothing of this module."""
    node = family.node
    is_restricted = any(link.allows for link in node.conditions)
    is_whole = all(piece.values.any(axis=-1).all() for piece in pieces)
    return is_whole and not is_restricted and not any(name in optional for name in node.parents)


def asymmetric_piece(
    family: Family, table: Floats, optional: Container[str]
) -> tuple[Piece, Bools]:
    """Return a whole table with its restrictions applied, and the extra state if it needs one.

    Also return, by the parents' states, where a policy needs a parent that does not exist.
    """
    node, is_policy = family.node, family.node.role is Role.DECISION
    mask = np.ones([1] * table.ndim, dtype=bool)
    for axis, parent in enumerate(family.parents, start=1):
        if parent.name in optional:
            first = table.take([0], axis=axis)
            ignores_it = (table == first).all(axis=(axis, -1), keepdims=True)
            beyond = np.where(ignores_it, first, np.nan) if is_policy else 0 * first
            table = np.concatenate([table, beyond], axis=axis)
        shape = [-1 if at == axis else 1 for at in range(table.ndim - 1)]
        mask = mask & allowed(node, parent)[: table.shape[axis]].reshape(*shape, len(node.states))
    is_undefined, table = np.isnan(table[0, ..., 0]), np.nan_to_num(table, nan=1.0)
    left = table * mask
    if is_policy:
        # A forbidden choice stays, so that the solver can steer clear of it or name it.
        left = np.where(left.any(-1, keepdims=True), left, table * mask.any(-1, keepdims=True))
        if node.parents and all(name in optional for name in node.parents):
            np.moveaxis(left, 0, -1)[(-1,) * len(node.parents)] = 0
    total = left.sum(axis=-1, keepdims=True)
    values = left / np.where(total > 0, total, 1)
    if not total.all():
        values = np.concatenate([values, total == 0], axis=-1)
    return Piece((*node.parents, node.name), values), is_undefined & (total[0, ..., 0] > 0)


def is_constrained(node: Node, optional: Container[str]) -> bool:
    """Say whether what a decision can take, or whether it is taken, may depend on its parents."""
    is_restricted = any(link.allows for link in node.conditions)
    needed = any if node.relation else all  # an imposed policy needs every parent that it uses
    return is_restricted or (bool(node.parents) and needed(n in optional for n in node.parents))
