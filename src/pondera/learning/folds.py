"""Cases dealt into folds, and discretised so that no fold sees its own answers."""

from collections.abc import Mapping
from dataclasses import replace
from math import inf
from typing import Any

import numpy as np

from pondera.base.arrays import Floats, Ints
from pondera.base.errors import PonderaError
from pondera.data import rules
from pondera.data.dataset import Dataset
from pondera.data.preparation import outcome, prepare
from pondera.data.table import Table
from pondera.learning.matching import canonical_order, in_pieces, weights_of
from pondera.model import Intervals

_FINEST = "frequency:1000"
_MOST_PIECES = 1_000_000


def column_of(data: Dataset, name: str) -> np.ndarray:
    return np.asarray(data.codes[data.places[name]])


def pieces_of(data: Dataset, folds: int) -> Floats | None:
    """Return how many parts to deal each row in, if the weights are counts of cases.

    Dealt whole, a row that stands for all cases of its kind would be new to its fold's model.
    """
    if data.weights is None or (data.weights % 1).any():
        return None
    return np.minimum(data.weights, max(folds, _MOST_PIECES // len(data)))


def split(data: Dataset, pieces: Floats | None) -> Dataset:
    return data if pieces is None else in_pieces(data, pieces)


def dealt(data: Dataset, target: str | None, count: int, seed: int) -> Ints:
    """Return each case's fold: shuffle the cases, sort them by the target, and deal them out."""
    if count > len(data):
        raise PonderaError(f"{len(data):,} rows cannot make {count:,} folds. Ask for fewer.")
    order = np.random.default_rng(seed).permutation(canonical_order(data)[0])
    if target is not None:
        order = order[np.argsort(column_of(data, target)[order], kind="stable")]
    return np.argsort(order) % count


class Source:
    """A table whose `supervised` columns can be cut anew, by the targets of some cases alone."""

    def __init__(self, table: Table, discretise: Any, options: Mapping[str, Any]) -> None:
        read = outcome(table, discretise=discretise, **options)
        self.data, self._table, self._kept = read.announced(), table, read.kept
        self._rules = discretise if isinstance(discretise, Mapping) else {rules.OTHERS: discretise}
        self._options: Any = {**options, "variables": list(self.data.domains), "ignore": None}
        cutting = rules.Rules(discretise, rules.cutting, table.heading)
        names = [name for name in self.data.domains if isinstance(cutting[name], rules.Supervised)]
        self.supervised = [name for name in self._cuts(True) if name in names] if names else []

    def blind(self) -> Dataset:
        """Return the cases with fine intervals, which tell them apart without any target."""
        return self._recut(dict.fromkeys(self.supervised, _FINEST))

    def cut_by(self, is_training: np.ndarray, pieces: Floats | None) -> Dataset:
        """Return all the cases, `split`, in the intervals that the training cases give."""
        shares = is_training
        if pieces is not None:
            shares = (
                np.add.reduceat(1.0 * is_training, (pieces.cumsum() - pieces).astype(int)) / pieces
            )
        cuts = self._cuts(shares)
        own = {name: cuts.get(name, Intervals([-inf, inf])) for name in self.supervised}
        return split(self._recut(own), pieces)

    def _cuts(self, is_used: np.ndarray | bool) -> dict[str, Intervals]:
        """Return the intervals that some cases give, left open for what the others hold."""
        found = self._prepared(is_used, discretise=self._rules, missing=None).domains
        return {
            name: Intervals([-inf, *domain.edges[1:-1], inf], belongs=domain.belongs)
            for name, domain in found.items()
            if isinstance(domain, Intervals)
        }

    def _recut(self, own: Mapping[str, Any]) -> Dataset:
        if not own:
            return self.data
        others = {
            c: r
            for c, r in self._rules.items()
            if c == rules.OTHERS or self._table.heading(c) not in own
        }
        data = self._prepared(True, discretise={**others, **own})
        return replace(self.data, domains=data.domains, codes=data.codes)

    def _prepared(self, is_used: np.ndarray | bool, **changes: Any) -> Dataset:
        weights = np.zeros(len(self._table))
        weights[self._kept] = weights_of(self.data) * is_used
        return prepare(self._table, **self._options | changes | {"weights": weights})
