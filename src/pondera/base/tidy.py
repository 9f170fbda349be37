"""A table by its rows, or by its columns."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any


def as_columns(headings: Iterable[str], rows: Iterable[Sequence[Any]]) -> dict[str, list[Any]]:
    """Return a column for each heading, even if there are no rows.

    >>> as_columns(["a", "b"], [(1, 2), (3, 4)])
    {'a': [1, 3], 'b': [2, 4]}
    """
    listed = list(rows)
    return {heading: [row[at] for row in listed] for at, heading in enumerate(headings)}


def as_rows(columns: Mapping[str, Sequence[Any]]) -> list[dict[str, Any]]:
    """Return each row's cells by heading.

    >>> as_rows({"a": [1, 3], "b": [2, 4]})
    [{'a': 1, 'b': 2}, {'a': 3, 'b': 4}]
    """
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
