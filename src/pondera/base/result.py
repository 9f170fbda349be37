"""What every result of an analysis can do."""

from __future__ import annotations

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

from pondera.base.errors import PonderaError

if TYPE_CHECKING:
    import pandas as pd
    import polars as pl


class Result(ABC):
    """An answer that prints itself, and converts to plain data or a tidy table."""

    __slots__ = ()

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the result as plain values that JSON can hold."""

    @abstractmethod
    def to_columns(self) -> dict[str, list[Any]]:
        """Return the result as a tidy table, column by column."""

    @abstractmethod
    def __str__(self) -> str: ...

    def to_polars(self) -> pl.DataFrame:
        """Return the result as a tidy Polars frame."""
        import polars as pl

        return pl.DataFrame(self.to_columns())

    def to_pandas(self) -> pd.DataFrame:
        """Return the result as a tidy pandas frame."""
        try:
            import pandas as pd
        except ImportError:
            raise PonderaError("pandas is not installed. Install it, or use to_polars().") from None
        return pd.DataFrame(self.to_columns())

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        from pondera.views.notebook import result_html

        return result_html(self)
