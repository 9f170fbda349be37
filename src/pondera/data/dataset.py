"""Cases that are ready to be counted."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Floats, Ints
from pondera.model.domain import Intervals, Labelled

Cells: TypeAlias = NDArray[np.int16]  # states by position, as (variable, row); -1 is missing


@dataclass(frozen=True, eq=False)
class Dataset:
    """A row of `codes` for each of `domains`, in C order, and perhaps a weight for each case."""

    domains: Mapping[str, Labelled | Intervals]
    codes: Cells
    weights: Floats | None = None  # finite and above 0
    notes: tuple[str, ...] = ()  # sentences on what was taken as missing, erased or left out

    def __len__(self) -> int:
        return int(self.codes.shape[1])

    def take(self, rows: Ints) -> Self:
        """Return these cases, which may repeat."""
        weights = None if self.weights is None else self.weights[rows]
        return replace(self, codes=self.codes.take(rows, axis=1), weights=weights)
