"""Cases that are ready to be counted."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from html import escape
from math import fsum
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from pondera.base.arrays import Floats, Ints
from pondera.base.errors import listing
from pondera.base.result import Result
from pondera.base.text import columns, counted, printable, unused
from pondera.data.frames import row_named
from pondera.model.domain import Intervals, Labelled

Cells: TypeAlias = NDArray[np.int16]  # states by position, as (variable, row); -1 is missing


@dataclass(frozen=True, eq=False, repr=False)
class Cases:
    """Cases that remember which rows they were, so that a message can name one."""

    rows: Ints = field(kw_only=True)  # as the `file` shows them, or without a file counting from 0
    file: str = field(default="", kw_only=True)
    notes: tuple[str, ...] = field(default=(), kw_only=True)  # on what was missing or left out

    def __len__(self) -> int:
        return len(self.rows)

    def named(self, case: int | np.integer[Any]) -> str:
        return row_named(int(self.rows[case]), self.file)


@dataclass(frozen=True, eq=False, repr=False)
class Dataset(Cases, Result):
    """A row of `codes` for each of `domains`, in C order, and perhaps a weight for each case."""

    domains: Mapping[str, Labelled | Intervals]
    codes: Cells
    weights: Floats | None = None  # finite and above 0

    @cached_property
    def places(self) -> dict[str, int]:
        """Each variable's row of `codes`."""
        return {name: at for at, name in enumerate(self.domains)}

    @property
    def total(self) -> float:
        """The number of cases, of which a row of weight 3 is three."""
        return float(len(self)) if self.weights is None else fsum(self.weights)

    def take(self, at: Ints) -> Self:
        """Return these cases, which may repeat."""
        weights = None if self.weights is None else self.weights[at]
        return replace(self, codes=self.codes.take(at, axis=1), weights=weights, rows=self.rows[at])

    def to_polars(self) -> pl.DataFrame:
        """Return the cases, with null for a missing value, and their `weight` if they have one."""
        cases = [
            states_named(name, domain.states, codes)
            for (name, domain), codes in zip(self.domains.items(), self.codes, strict=True)
        ]
        if self.weights is not None:
            cases.append(pl.Series(unused("weight", self.domains), self.weights))
        return pl.DataFrame(cases)

    def to_columns(self) -> dict[str, list[Any]]:
        return self.to_polars().to_dict(as_series=False)

    def to_pandas(self) -> Any:
        """Return the cases as ordered categoricals, so that the states keep their order."""
        frame = super().to_pandas()
        for name, domain in self.domains.items():
            kind = frame[name].astype("category")
            frame[name] = kind.cat.set_categories(domain.states, ordered=True)
        return frame

    def to_dict(self) -> dict[str, Any]:
        """Return the number of cases, each variable's states and missing values, and the notes."""
        variables = {
            name: {"states": list(domain.states), "missing": int(np.count_nonzero(codes < 0))}
            for (name, domain), codes in zip(self.domains.items(), self.codes, strict=True)
        }
        return {"cases": len(self), "variables": variables, "notes": list(self.notes)}

    def __str__(self) -> str:
        rows = [
            [name, f"{about['missing']:,}", listing(about["states"])]
            for name, about in self.to_dict()["variables"].items()
        ]
        title = counted(len(self), "case")
        if self.weights is not None:
            title += f", of total weight {self.total:,.10g}"
        table = columns([["variable", "missing", "states"], *rows], "<><")
        return "\n".join([title, table, *map(printable, self.notes)])

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


def states_named(name: str, states: Sequence[str], codes: NDArray[Any]) -> pl.Series:
    """Return the states at these positions, with null for -1."""
    choices = pl.Series([None, *states], dtype=pl.Enum(states))
    return choices.gather(codes.astype(np.int32) + 1).alias(name)
