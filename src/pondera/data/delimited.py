"""Text with separators, as cells. The model's names show the header and the separator."""

import csv
import re
from typing import NamedTuple

import polars as pl
from charset_normalizer import from_bytes

from pondera.data.spelling import CellError, Names

_SEPARATORS = ",;\t|"
_MOST_TITLE_ROWS = 100


class Sheet(NamedTuple):
    """Headings, the cells below each, and the number that a spreadsheet gives each row."""

    header: list[str]
    columns: list[pl.Series]
    rows: pl.Series
    separator: str = ""
    encoding: str = "utf_8"

    def doubt(self, text: str) -> str:
        """Return a sentence to add where a wrong guess of the encoding may have spoilt `text`."""
        if text.isascii() or self.encoding.startswith("utf"):
            return ""
        return f" The file was read as {self.encoding}; if letters look wrong, save it as UTF-8."


def read_delimited(data: bytes, nodes: Names) -> Sheet:
    """Return the cells as text. A row of blanks is a case, unless no other case follows it."""
    decoded = from_bytes(data).best()
    if decoded is None:
        raise CellError("it is not text in a known encoding. Save it as CSV in UTF-8.")
    lines = str(decoded).replace("\r\n", "\n").replace("\r", "\n").split("\n")
    top, separator = _header_place(lines, nodes)
    records = _records(lines[top:], separator, top + 1)
    header = _cells(records["text"][0], separator)
    records = _cases(records[1:], separator, len(header))
    columns = _columns(records, separator, header)
    return Sheet(header, columns, records["row"], separator, decoded.encoding)


def _header_place(lines: list[str], nodes: Names) -> tuple[int, str]:
    """Return the line and the separator that give the most names of nodes, and then of cells."""
    filled = [at for at, line in enumerate(lines[:_MOST_TITLE_ROWS]) if line.strip()]
    if not filled:
        raise CellError("the file is empty. Put the names of nodes in its first row.")

    def fit(place: tuple[int, str]) -> tuple[int, int, int]:
        at, separator = place
        cells = _cells(lines[at], separator)
        return len({nodes.find(cell) for cell in cells} - {None}), len(cells), -at

    return max(((at, separator) for at in filled for separator in _SEPARATORS), key=fit)


def _cells(record: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([_tight(record, separator)], delimiter=separator))
    except csv.Error:  # a cell far too long for a heading
        return [record[:80]]


def _tight(text: str, separator: str) -> str:
    """Remove spaces around quoted cells, which would hide their quotes from a parser."""
    edge = re.escape(separator)
    return re.sub(rf'(?<![^{edge}]) *("(?:[^"]|"")*+") *(?![^{edge}])', r"\1", text)


def _records(lines: list[str], separator: str, first_row: int) -> pl.DataFrame:
    """Join the lines that a quoted cell spans, and number the rows."""
    frame = pl.DataFrame({"text": lines})
    is_open = frame["text"].str.count_matches('"', literal=True).cum_sum() % 2 == 1
    frame = frame.with_columns(row=(~is_open).shift(fill_value=True).cum_sum() + first_row - 1)
    if is_open.any():
        frame = frame.group_by("row", maintain_order=True).agg(pl.col("text").str.join("\n"))
    if frame["text"].str.contains_any([' "', '" ']).any():
        frame = frame.with_columns(text=pl.Series([_tight(t, separator) for t in frame["text"]]))
    cell = rf'(?:"(?:[^"]|"")*"|[^"\n{re.escape(separator)}]*)'
    broken = frame.filter(~pl.col("text").str.contains(rf"^{cell}(?:[{separator}]{cell})*$"))
    if len(broken):
        advice = "Put the whole cell in quotes, and write any quote inside it twice."
        raise CellError(f"a quote is out of place. {advice}", broken["row"][0])
    return frame


def _cases(records: pl.DataFrame, separator: str, width: int) -> pl.DataFrame:
    filled = (records["text"].str.strip_chars(f' "{separator}\x1a') != "").arg_true()
    records = records[: filled[-1] + 1 if len(filled) else 0]
    empty = rf"^[\s&&[^{separator}]]*$"
    # With one column, an empty line is the only way to write a blank.
    return records if width == 1 else records.filter(~pl.col("text").str.contains(empty))


def _columns(records: pl.DataFrame, separator: str, header: list[str]) -> list[pl.Series]:
    _require_even(records, separator, header)
    # The extra cell keeps a lone blank from being taken for an empty line.
    text = (records["text"] + f"{separator}\n").str.join().item()
    if not text:
        return [pl.Series(dtype=pl.String) for _ in header]
    names = separator.join(map(str, range(len(header))))
    return pl.read_csv(
        f"{names}\n{text}".encode(),
        separator=separator,
        infer_schema=False,
        truncate_ragged_lines=True,
    ).get_columns()


def _require_even(records: pl.DataFrame, separator: str, header: list[str]) -> None:
    """Refuse a row with a cell too few or too many, whose findings may be in wrong columns."""
    bare = records["text"].str.replace_all('"[^"]*"', "x")
    counts = bare.str.count_matches(separator, literal=True) + 1
    filled = bare.str.strip_chars_end(f" {separator}").str.count_matches(separator, literal=True)
    named = max((at for at, heading in enumerate(header) if heading.strip()), default=0) + 1
    uneven = ((counts < named) | (filled >= len(header))).arg_true()
    if len(uneven):
        count, row = counts[uneven[0]], records["row"][uneven[0]]
        advice = (
            f"Write a {separator!r} for each blank, or remove the row if it is not a case."
            if count < named
            else f"Put quotes round any cell that holds a {separator!r}."
        )
        cells = "1 cell" if count == 1 else f"{count} cells"
        raise CellError(f"the row has {cells}, and the header has {named}. {advice}", row)
