"""Cases in a model's terms, and in an order that their file has no part in."""

from dataclasses import replace
from typing import Any

import numpy as np

from pondera.base.arrays import Floats, Ints
from pondera.base.errors import ModelError, PonderaError, listing
from pondera.data.dataset import Dataset
from pondera.data.preparation import prepare
from pondera.model import Kind, Model, Node, Numeric, Role


def matched(model: Model, cases: Any, **reading: Any) -> Dataset:
    """Return the columns that are nodes, with states numbered as the model numbers them."""
    require_static(model)
    options = {name: value for name, value in reading.items() if value is not None}
    if options or not isinstance(cases, Dataset):
        cases = prepare(cases, model=model, **options)
    data: Dataset = cases
    if not len(data):
        raise PonderaError("there are no cases. Give a table with at least one row.")
    nodes = {node.name: node for node in model if node.role is not Role.UTILITY}
    if all(n in nodes and nodes[n].states == d.states for n, d in data.domains.items()):
        return data
    rows = {name: at for at, name in enumerate(data.domains) if name in nodes}
    if not rows:
        raise PonderaError(f"no column is named as a node is. The nodes are {listing(nodes)}.")
    codes = np.array([_positions(nodes[n], data, at)[data.codes[at]] for n, at in rows.items()])
    domains = {n: d for n in rows if not isinstance(d := nodes[n].domain, Numeric)}
    return replace(data, domains=domains, codes=codes)


def _positions(node: Node, data: Dataset, column: int) -> np.ndarray:
    """Return the node's position for each of the column's states, and then that of a blank."""
    found = [node.domain.find(state) for state in data.domains[node.name].states]
    for at, state in enumerate(data.domains[node.name].states):
        if found[at] is None and len(rows := np.flatnonzero(data.codes[column] == at)):
            raise PonderaError(
                f"{case_named(rows[0])}: node {node.name!r} has no state {state!r}. "
                f"{node.domain.remedy(state)}"
            )
    return np.array([-1 if at is None else at for at in (*found, None)], dtype=np.int16)


def require_static(model: Model) -> None:
    """Refuse a model in which a case is not simply a state of each node."""
    if not isinstance(model, Model):
        raise PonderaError(f"give a model first and then the cases, not {model!r:.60}.")
    if model.kind is Kind.MID:
        raise PonderaError(
            "a Markov model cannot be fitted to cases or scored on them, as its slices share "
            "their numbers. Fit a network of one cycle, and copy its tables."
        )
    for node in model if model.kind is Kind.DAN else ():
        table = getattr(node.relation, "values", None) if node.role is Role.CHANCE else None
        is_absent = table is not None and (table == 0).all(axis=-1).any()
        if is_absent or any(link.allows for link in node.conditions):
            raise ModelError.at(
                node.name,
                "it is restricted or may not exist, so a blank cell could mean two things. "
                "Use a network without restrictions, with a state such as 'not done'.",
            )


def case_named(row: int) -> str:
    return f"row {row} (counting from 0)"


def weights_of(data: Dataset) -> Floats:
    return np.ones(len(data)) if data.weights is None else data.weights


def canonical_order(data: Dataset) -> tuple[Ints, Ints]:
    """Return the rows sorted by a hash of their cells and then by weight, and the sorted hashes.

    Rows that change places are alike, so no sum over this order depends on that of the file.
    """
    rows = {name: at for at, name in enumerate(data.domains)}
    factors = np.random.SeedSequence(0).generate_state(len(rows), np.uint64).view(np.int64)
    hashes = np.zeros(len(data), dtype=np.int64)
    for name, factor in zip(sorted(rows), factors, strict=True):
        hashes += data.codes[rows[name]].astype(np.int64) * factor  # which wraps on purpose
    order = hashes.argsort() if data.weights is None else np.lexsort((data.weights, hashes))
    return order, hashes[order]
