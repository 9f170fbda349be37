"""Hugin's `.dat`: a line of names, then a case on each line, with commas or blanks between."""

import re
from collections.abc import Iterable

import polars as pl

from pondera.base.text import counted
from pondera.data.sheets import Sheet, transposed
from pondera.data.spelling import CellError

_CELL = re.compile(r'"[^"]*"|[^\s,]+|(?<=,)(?=\s*,)')
_MISSING = {"N/A": "", "*": ""}  # the format's own blanks


def read_dat(text: Iterable[str]) -> Sheet:
    """Return the cases. If the header starts with `#`, each case starts with its weight."""
    lines = {number: line for number, line in enumerate(text, 1) if line.strip()}
    if not lines:
        raise CellError("the file is empty. Put the names of the columns in its first row.")
    first = lines.pop(min(lines)).strip()
    is_weighted = first.startswith("#")
    header = [name.strip('"') for name in _cells(first.removeprefix("#").lstrip(", \t"))]
    cases, width = [*map(_cells, lines.values())], len(header) + is_weighted
    for number, cells in zip(lines, cases, strict=True):
        if len(cells) != width:
            cause = f"the row has {counted(len(cells), 'cell')}, and the header has {width}."
            raise CellError(f"{cause} Write ? for a missing value, and quote labels.", number)
    columns = [c.replace(_MISSING).str.strip_chars('"') for c in transposed(cases, width)]
    weights = columns.pop(0).cast(pl.Float64, strict=False).to_numpy() if is_weighted else None
    rows = pl.Series(list(lines), dtype=pl.Int64)
    return Sheet(header, columns, rows, weights=weights, by_position=True)


def _cells(line: str) -> list[str]:
    # The extra commas let a blank be found at either end.
    return _CELL.findall(f",{line},")
