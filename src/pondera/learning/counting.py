"""Cases arranged so that many tables can be counted quickly."""

from collections.abc import Sequence
from math import prod

import numpy as np

from pondera.base import memory
from pondera.base.arrays import Floats
from pondera.data.dataset import Dataset


def table_counts(data: Dataset, names: Sequence[str]) -> Floats:
    """Return the weight of the cases in each cell, leaving out those with a blank in these."""
    rows = {name: at for at, name in enumerate(data.domains)}
    shape = [len(data.domains[name].states) for name in names]
    cells = prod(shape)
    memory.require(24 * cells, f"the table of {names[-1]!r}", "Give it fewer parents or states.")
    codes = data.codes[[rows[name] for name in names]]
    index = codes[0].astype(np.intp)
    for own, size in zip(codes[1:], shape[1:], strict=True):
        index *= size
        index += own
    if codes.size and codes.min() < 0:
        index[codes.min(axis=0) < 0] = cells
    return np.bincount(index, data.weights, cells + 1)[:cells].astype(np.float64).reshape(shape)
