"""Numbers as people write them: with a decimal point or comma, and thousands in groups."""

import re

import numpy as np
import polars as pl

from pondera.base.arrays import Floats

_NUMBERS = {  # by decimal mark
    mark: rf"^[+\-]?(\d*|[1-9]\d{{0,2}}([{group} ']\d{{3}})+)([{mark}]\d*)?([eE][+\-]?\d+)?$"
    for mark, group in (".,", ",.")
}
_ANY_NUMBER = re.compile(rf"(?=[+\-]?[.,]?[0-9])(?:{'|'.join(_NUMBERS.values())})|[+\-]?[iI]nf$")
_MINUS = "\N{MINUS SIGN}"


def is_numeral(text: str) -> bool:
    """Say whether a cell spells a number.

    >>> [is_numeral(text) for text in ("-1,5", "1 234.5", "1-5", "+")]
    [True, True, False, False]
    """
    return _ANY_NUMBER.match(" ".join(text.split()).replace(_MINUS, "-")) is not None


def readings(texts: pl.Series, separator: str) -> tuple[Floats, Floats]:
    """Return two readings of each cell of a column, with NaN for one that is not a number.

    They differ for a cell such as `1,234`, if no other shows which mark is the decimal one.
    """
    plain = texts.cast(pl.Float64, strict=False)
    if separator != ";" and plain.null_count() == texts.null_count():
        return plain.to_numpy(), plain.to_numpy()
    texts = texts.str.strip_chars().str.replace_all(r"\s+", " ").str.replace(_MINUS, "-")
    point, comma = (_read(texts, mark) for mark in ".,")
    by_point, by_comma = ~np.isnan(point), ~np.isnan(comma)
    shows_point, shows_comma = (by_point & ~by_comma).any(), (by_comma & ~by_point).any()
    point, comma = np.where(by_point, point, comma), np.where(by_comma, comma, point)
    if shows_point != shows_comma:
        return (point, point) if shows_point else (comma, comma)
    if not shows_point and separator != ";":  # only there do points often group thousands
        comma = np.where(texts.str.contains(".", literal=True).to_numpy(), point, comma)
    return point, comma


def either_way(cell: str) -> str:
    """Return the complaint about a cell whose readings differ."""
    return (
        f"{cell.strip()!r} could be a fraction or a number in the thousands. "
        "Remove the thousands separator, or add a 0 after the decimals."
    )


def _read(texts: pl.Series, mark: str) -> Floats:
    bare = texts.str.replace_all(rf"[[., ']&&[^{mark}]]", "").str.replace(",", ".", literal=True)
    fits = texts.str.contains(rf"{_NUMBERS[mark]}|^[+\-]?[iI]nf$").fill_null(False).to_numpy()
    return np.where(fits, bare.cast(pl.Float64, strict=False).to_numpy(), np.nan)
