"""A whole table from a few of its columns.

A column is a weighted mean of the stated ones around it. For ordered states that is the mean of
their quantile functions, which moves a peak where a mean of probabilities would make two.
"""

from collections.abc import Callable, Collection, Iterable, Mapping
from itertools import product
from typing import Any

import numpy as np

from pondera.base.arrays import Bools, Floats
from pondera.base.errors import TooLarge, listing, remedy
from pondera.model.domain import Numbered
from pondera.model.model import Model
from pondera.model.names import as_names, finite_number
from pondera.model.node import Node
from pondera.model.relations.base import Family
from pondera.model.relations.cells import ANY_OTHER, Cells, table_of
from pondera.model.relations.table import Table

MOST_COLUMNS, MOST_STATED = 20_000, 100


def interpolate(
    model: Model,
    node: str,
    columns: Mapping[Any, Cells],
    *,
    weights: Mapping[str, float] | None = None,
    unordered: str | Iterable[str] = (),
) -> dict[tuple[str, ...], Any]:
    """Return a table for `set_table` that keeps these `columns`, and fills in all the others.

    A stated column counts by the inverse of its distance, unless another lies between. A distance
    adds up the share of each parent's range that is crossed, times its weight (by default 1).
    States are in order, but for those of the parents, or the node, that are named as `unordered`.

    >>> import pondera
    >>> model = pondera.Model()
    >>> model.add_chance("Rain", ["little", "some", "much"])
    >>> model.add_chance("Crop", ["poor", "fair", "good"], parents="Rain")
    >>> interpolate(model, "Crop", {"little": [1, 0, 0], "much": [0, 0, 1]})["some",]
    [0.0, 1.0, 0.0]
    """
    family = model.family(node).tabular
    labels = _known(family, as_names(unordered), node)
    is_stated, written, stated = _stated(family, columns)
    places = np.array([*product(*map(_places, family.parents))])
    is_label = np.array([parent.name in labels for parent in family.parents])
    sizes, anchors = _weights(family, weights), places[is_stated]
    _require_varied(family, anchors)
    mixed = _mixer(stated, is_ordered=node not in labels and stated.shape[1] > 2)
    for at in np.flatnonzero(~is_stated):
        written[at] = mixed(_shares(places[at], anchors, sizes, is_label))
    rows = written[:, 0] if family.is_numeric else written
    return dict(zip(product(*(p.states for p in family.parents)), rows.tolist(), strict=True))


def _known(family: Family, names: Collection[str], *others: str) -> Collection[str]:
    known = [*(parent.name for parent in family.parents), *others]
    for name in names:
        if name not in known:
            raise family.error(f"{name!r} is not one of its parents. {remedy(name, known)}")
    return names


def _weights(family: Family, weights: Mapping[str, float] | None) -> Floats:
    if not isinstance(weights := {} if weights is None else weights, Mapping):
        raise family.error(f"give the weights by parent, and not as {weights!r:.60}.")
    for name in _known(family, weights):
        if finite_number(weights[name], f"the weight of {name!r}") <= 0:
            raise family.error(f"the weight of {name!r} is {weights[name]:g}. Give one above 0.")
    return np.array([weights.get(parent.name, 1.0) for parent in family.parents], dtype=float)


def _stated(family: Family, columns: Mapping[Any, Cells]) -> tuple[Bools, Floats, Floats]:
    """Return which columns are stated, all as they were written, and the stated ones exactly."""
    if not family.parents or not isinstance(columns, Mapping):
        raise family.error("interpolating needs parents, and some columns by their states.")
    table = table_of(family, {(ANY_OTHER,) * len(family.parents): None, **columns})
    if used := [*table.parameters, *table.parents]:
        raise family.error(f"the stated columns use {listing(used)}. Give plain numbers.")
    height = len(family.node.states) or 1
    written = table.values.reshape(-1, height).copy()
    is_stated = np.asarray(~table.blanks().reshape(-1, height).all(axis=1))
    _require_few(family, len(written), int(is_stated.sum()))
    written[~is_stated] = 1 / height
    exact = Table(table.axes, written, table.formulas).tabulate(family).reshape(-1, height)
    return is_stated, np.where(np.isnan(written), exact, written), exact[is_stated]


def _require_few(family: Family, columns: int, stated: int) -> None:
    if not stated:
        raise family.error("no column is stated. Give at least the two extremes.")
    if columns > MOST_COLUMNS or stated > MOST_STATED:
        raise TooLarge(
            f"node {family.node.name!r}: at most {MOST_COLUMNS:,} columns can be filled in from "
            f"{MOST_STATED}, and not {columns:,} from {stated:,}. Use an expression or a gate."
        )


def _require_varied(family: Family, anchors: Floats) -> None:
    for parent, places in zip(family.parents, anchors.T, strict=True):
        if parent.states[1:] and not np.ptp(places):
            raise family.error(
                f"the stated columns all have one state of {parent.name!r}, so they say nothing "
                "of its effect. State one with another."
            )


def _places(parent: Node) -> Floats:
    """Return where each state lies, from 0 to 1."""
    domain = parent.domain
    places = np.array(domain.values if isinstance(domain, Numbered) else range(len(domain.states)))
    return np.asarray((places - places.min()) / (np.ptp(places) or 1))


def _shares(place: Floats, anchors: Floats, sizes: Floats, is_label: Bools) -> Floats:
    """Return how much each stated column counts at one place."""

    def distances(first: Floats, second: Floats) -> Floats:
        return np.asarray(np.where(is_label, first != second, abs(first - second)) @ sizes)

    direct = distances(anchors, place)
    detours = direct + distances(anchors[:, None], anchors)  # (to, by way of)
    is_in_sight = (detours <= direct[:, None] * (1 + 1e-12)).sum(axis=1) == 1
    nearness = is_in_sight / direct
    return np.asarray(nearness / nearness.sum())


def _mixer(stated: Floats, *, is_ordered: bool) -> Callable[[Floats], Floats]:
    """Return what makes a column of the shares of the stated ones."""
    if not is_ordered:
        return lambda shares: shares @ stated
    # State k is spread over [k, k + 1], so all quantile functions are straight between `levels`.
    tops = stated.cumsum(axis=1).clip(max=1)
    tops /= tops[:, -1:]
    levels = np.unique([0.0, *tops.flat])
    ends = np.stack([levels[:-1], levels[1:]], axis=1)
    quantiles = np.stack([_quantiles(own, ends).ravel() for own in tops])
    edges = np.arange(stated.shape[1] + 1)
    return lambda shares: np.diff(np.interp(edges, (shares @ quantiles).round(14), ends.ravel()))


def _quantiles(tops: Floats, ends: Floats) -> Floats:
    """Return the quantile at both ends of each stretch of probability, which is in one state."""
    states = np.searchsorted(tops, ends[:, 1:])
    bottoms = np.insert(tops, 0, 0.0)[states]
    return np.asarray(states + (ends - bottoms) / (tops[states] - bottoms))
