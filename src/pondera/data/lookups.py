"""Look-up tables as they are published: in bands, by sex, between titles and footnotes."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from io import BytesIO
from itertools import pairwise
from math import inf, isfinite
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from pondera.base.errors import listing, remedy
from pondera.data.files import open_sheet, read_sheet
from pondera.data.numerals import either_way, is_numeral, readings
from pondera.data.sheets import Sheet
from pondera.data.spelling import CellError, Names, folded
from pondera.data.table import read_table

_UNIT = re.compile(r"\b(aged?|years?|yrs?)\b")
_NUMBER = r"(\d+(?:\.\d+)?)"
_BAND = re.compile(rf"{_NUMBER}(?:[-\N{{EN DASH}}\N{{EM DASH}}]|to){_NUMBER}")
_BELOW = re.compile(rf"(?:<|under|lessthan){_NUMBER}")
_FROM = re.compile(rf"(?:≥|>=){_NUMBER}|{_NUMBER}(?:\+|plus|(?:and|or|&)(?:over|older|more|above))")


class Content(NamedTuple):
    """A file that has been read already."""

    name: str
    data: bytes


class Choice(NamedTuple):
    """Which part of a table is meant. `where` keeps the rows that have these cells."""

    by: str = "age"
    column: str | None = None
    where: Mapping[str, str | float] | None = None
    sheet: str | None = None


class Steps(NamedTuple):
    """Values that each hold from their key up to the next, and the last `until` if that is said."""

    keys: list[float]
    values: list[float]
    until: float | None
    heading: str


class _Span(NamedTuple):
    low: float
    high: float | None  # as it is written
    is_band: bool = False  # which may or may not hold `high` itself


def read_lookup(
    source: Any, choice: Choice, likeliest: Callable[[list[str]], list[str]] = list
) -> Steps:
    """Read a path, a `Content` or a frame. `likeliest` narrows the columns, if none is chosen.

    >>> frame = pl.DataFrame({"Age": ["<1", "1-4", "5+"], "cost": [9, 5, 2]})
    >>> read_lookup(frame, Choice())
    Steps(keys=[0.0, 1.0, 5.0], values=[9.0, 5.0, 2.0], until=inf, heading='cost')
    """
    sheet, name = _opened(source, choice)
    try:
        if choice.sheet is None and sheet.sheets[1:]:  # they may be for men and women, or by year
            raise CellError(f"say which sheet holds the table: {listing(sheet.sheets)}.")
        sheet = _labelled(sheet.only_cases())
        key, value = _columns(sheet, choice, likeliest)
        sheet = _without_footnotes(sheet, key, value)
        for heading, wanted in (choice.where or {}).items():
            sheet = _where(sheet, _heading(sheet, heading), wanted)
        return _steps(sheet, key, value)
    except CellError as error:
        raise error.in_file(name) from None


def _opened(source: Any, choice: Choice) -> tuple[Sheet, str]:
    names = Names([choice.by, *filter(None, [choice.column]), *(choice.where or ())])
    if isinstance(source, Content):
        return read_sheet(BytesIO(source.data), source.name, names, choice.sheet), source.name
    if isinstance(source, str | PathLike):
        return open_sheet(Path(source), names, choice.sheet), str(source)
    table = read_table(source, sheet=choice.sheet)
    frame = table.preview(len(table))
    return Sheet(frame.columns, frame.get_columns(), pl.Series(range(len(frame)))), "the frame"


def _labelled(sheet: Sheet) -> Sheet:
    """Number the headings that repeat, as they do where men and women stand side by side."""
    headings = [" ".join(heading.split()) for heading in sheet.header]
    counts, seen, labels = Counter(headings), Counter[str](), []
    for heading in headings:
        seen[heading] += 1
        labels.append(
            f"{heading} ({seen[heading]})" if heading and counts[heading] > 1 else heading
        )
    return replace(sheet, header=labels)


def _heading(sheet: Sheet, name: str) -> str:
    if not (heading := Names(sheet.header).find(name)):
        raise CellError(f"there is no column {name!r}. {remedy(name, filter(None, sheet.header))}")
    return heading


def _columns(
    sheet: Sheet, choice: Choice, likeliest: Callable[[list[str]], list[str]]
) -> tuple[str, str]:
    """Return the headings of the keys and of the values."""
    keys, place = _key_headings(sheet, choice.by), sheet.header.index
    taken = ["", *keys, *(_heading(sheet, heading) for heading in choice.where or ())]
    others = [heading for heading in sheet.header if heading not in taken]
    values = [_heading(sheet, choice.column)] if choice.column else likeliest(others)
    if not values:
        raise CellError(f"it has no column of values beside {keys[0]!r}. Add one, with a heading.")
    if values[1:]:
        raise CellError(f"say which column holds the values: {listing(others)}.")
    before = [key for key in keys if place(key) < place(values[0])]
    return before[-1] if before else keys[0], values[0]


def _key_headings(sheet: Sheet, by: str) -> list[str]:
    """Find "age" also as "Age (years)" or "Exact age", and in each of several blocks."""
    if exact := Names(sheet.header).find(by):
        return [exact]
    opening = re.compile(rf"(exact )?{re.escape(folded(by))}(?![a-z])")
    found = [heading for heading in sheet.header if opening.match(folded(heading))]
    is_one = len({re.sub(r" \(\d+\)$", "", heading) for heading in found}) == 1
    return found if is_one else [_heading(sheet, by)]


def _cells(sheet: Sheet, heading: str) -> list[str]:
    column = sheet.columns[sheet.header.index(heading)]
    return [(cell or "").strip() for cell in column.cast(pl.String)]


def _kept(sheet: Sheet, rows: list[int]) -> Sheet:
    columns = [column.gather(rows) for column in sheet.columns]
    return replace(sheet, columns=columns, rows=sheet.rows.gather(rows))


def _without_footnotes(sheet: Sheet, key: str, value: str) -> Sheet:
    pairs = enumerate(zip(_cells(sheet, key), _cells(sheet, value), strict=True))
    rows = [at for at, (k, v) in pairs if v or is_numeral(k) or _span(k)]
    if not rows:
        raise CellError("it has no rows below its headings. Add some.")
    return _kept(sheet, [*range(rows[-1] + 1)])


def _where(sheet: Sheet, heading: str, wanted: str | float) -> Sheet:
    cells = _cells(sheet, heading)
    if "" in cells:
        raise CellError("the cell is blank. Fill it.", sheet.rows[cells.index("")], heading)
    if not (rows := [at for at, cell in enumerate(cells) if folded(cell) == folded(str(wanted))]):
        advice = remedy(str(wanted), dict.fromkeys(cells))
        raise CellError(f"no row has {wanted!r}. {advice}", column=heading)
    return _kept(sheet, rows)


@contextmanager
def _in_column(sheet: Sheet, heading: str) -> Iterator[list[str]]:
    """Yield a column's cells, and give any error the row's number in the file."""
    try:
        yield _cells(sheet, heading)
    except CellError as error:
        raise sheet.placed(CellError(str(error), error.row, heading)) from None


def _steps(sheet: Sheet, key: str, value: str) -> Steps:
    with _in_column(sheet, value) as cells:
        values = _numbers(cells, sheet.separator)
    with _in_column(sheet, key) as cells:
        worded = [*map(_span, cells)]
        plain = ["0" if span else cell for span, cell in zip(worded, cells, strict=True)]
        lows = _numbers(plain, sheet.separator)
        spans = [span or _Span(low, None) for span, low in zip(worded, lows, strict=True)]
        order = sorted(range(len(spans)), key=lambda at: spans[at].low)
        until = _end(spans, order, cells)
    return Steps([spans[at].low for at in order], [values[at] for at in order], until, value)


def _numbers(cells: list[str], separator: str) -> list[float]:
    first, second = readings(pl.Series(cells, dtype=pl.String), separator)
    for row, cell in enumerate(cells):
        if not isfinite(first[row]):
            raise CellError(f"{cell!r} is not a number. Correct it.", row)
        if first[row] != second[row]:
            raise CellError(either_way(cell), row)
    return list(map(float, first))


def _span(cell: str) -> _Span | None:
    text = "".join(_UNIT.sub("", cell.casefold()).split())
    if found := _BAND.fullmatch(text):
        return _Span(float(found[1]), float(found[2]), is_band=True)
    if found := _BELOW.fullmatch(text):
        return _Span(0.0, float(found[1]))
    if found := _FROM.fullmatch(text):
        return _Span(float(found[1] or found[2]), inf)
    has_unit = text.isdecimal() and not is_numeral(cell)
    return _Span(float(text), None) if has_unit else None


def _end(spans: list[_Span], order: list[int], cells: list[str]) -> float | None:
    """Return where the last row ends, once it is sure that each ends where the next begins."""
    pairs = [(spans[a], spans[b]) for a, b in pairwise(order)]
    # Bands run 0-4, 5-9 or else 0-5, 5-10.
    extra = int(not any(one.is_band and one.high == after.low for one, after in pairs))
    ends = [None if span.high is None else span.high + extra * span.is_band for span in spans]
    for a, b in pairwise(order):
        if spans[a].low == spans[b].low:
            advice = "Pick the rows of one sex or year, as with where={'sex': 'female'}."
            raise CellError(f"{cells[b]!r} has more than one row. {advice}", b)
        if ends[a] not in (None, spans[b].low):
            cause = f"{cells[b]!r} does not begin where {cells[a]!r} ends."
            raise CellError(f"{cause} Leave no gap and no overlap.", b)
    return ends[order[-1]]
