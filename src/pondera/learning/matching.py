"""Cases in a model's terms, and in an order that their file has no part in."""

from dataclasses import replace
from typing import Any, Unpack

import numpy as np

from pondera.base.arrays import Floats, Ints
from pondera.base.errors import ModelError, PonderaError
from pondera.data.dataset import Dataset
from pondera.data.preparation import Reading, prepared
from pondera.model import STANDING, Kind, Model, Node, Role
from pondera.model.relations import Table, Tree


def matched(model: Model, cases: Any, **reading: Unpack[Reading]) -> Dataset:
    """Return the columns that are nodes, with states numbered as the model numbers them."""
    require_static(model)
    for option in reading.keys() - Reading.__annotations__.keys():
        raise PonderaError(f"there is no option {option!r}. Check its spelling.")
    if isinstance(cases, Dataset) and len(cases) and not reading:
        states = {node.name: node.states for node in model}
        if all(states.get(name) == domain.states for name, domain in cases.domains.items()):
            return cases
    return prepared(cases, model=model, variables="model", **reading)


def require_static(model: Model) -> None:
    """Refuse a model in which a case is not simply a state of each node."""
    if not isinstance(model, Model):
        raise PonderaError(f"give a model first and then the cases, not {model!r:.60}.")
    if model.standing:
        raise PonderaError(
            f"the case {STANDING!r} selects among the model's cases, which counting cannot allow "
            "for. Remove it from a copy of the model."
        )
    if model.kind is Kind.MID:
        raise PonderaError(
            "a Markov model cannot be fitted to cases or scored on them, as its slices share "
            "their numbers. Fit a network of one cycle, and copy its tables."
        )
    for node in model if model.kind is Kind.DAN else ():
        if _may_be_absent(model, node) or any(link.allows for link in node.conditions):
            raise ModelError.at(
                node.name,
                "it is restricted or may not exist, so a blank cell could mean two things. "
                "Use a network without restrictions, with a state such as 'not done'.",
            )


def _may_be_absent(model: Model, node: Node) -> bool:
    if node.role is not Role.CHANCE or not isinstance(node.relation, Table | Tree):
        return False
    table = node.relation.values if isinstance(node.relation, Table) else model.table(node.name)
    return bool((table == 0).all(axis=-1).any())


def weights_of(data: Dataset) -> Floats:
    return np.ones(len(data)) if data.weights is None else data.weights


def in_pieces(data: Dataset, counts: Floats) -> Dataset:
    """Return each row that many times, with its weight shared among the copies."""
    rows = np.repeat(np.arange(len(data)), counts.astype(np.int64))
    return replace(data.take(rows), weights=(weights_of(data) / counts)[rows])


def canonical_order(data: Dataset) -> tuple[Ints, Ints]:
    """Return the rows sorted by a hash of their cells and then by weight, and the sorted hashes.

    Rows that change places are alike, so no sum over this order depends on that of the file.
    """
    rows = data.places
    factors = np.random.SeedSequence(0).generate_state(len(rows), np.uint64).view(np.int64)
    hashes = np.zeros(len(data), dtype=np.int64)
    for name, factor in zip(sorted(rows), factors, strict=True):
        hashes += data.codes[rows[name]].astype(np.int64) * factor  # which wraps on purpose
    order = hashes.argsort() if data.weights is None else np.lexsort((data.weights, hashes))
    return order, hashes[order]
