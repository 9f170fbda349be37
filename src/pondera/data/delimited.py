"""Text with separators, as cells. It is read in blocks, so that a large file is never held."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import TextIOWrapper
from itertools import chain, islice
from locale import getencoding
from typing import BinaryIO, TextIO

import polars as pl

from pondera.base.encodings import encoding_of
from pondera.base.text import counted
from pondera.data.sheets import (
    MOST_TITLE_ROWS,
    Sheet,
    header_row,
    node_count,
    packed,
    skipped_title,
)
from pondera.data.spelling import CellError, Names

_SEPARATORS = "\t;,|"  # a tie goes to the first, since commas are also decimal marks
_OPEN_CELL = re.compile(rf'(?:^|[{_SEPARATORS}]) *"(?:[^"]|"")*+$')
_BLOCK = 2**24
# What spreadsheets on Windows write in the commoner other scripts. A lone accent or £ often passes
# for one of these, so they count only beside a word that has no ASCII letters.
_SCRIPTS, _FOREIGN_WORD = ("cp1251", "cp1253", "cp932", "gb18030", "cp949"), rb"[\x80-\xff]{3}"
_CENTRAL_EUROPEAN = "cp1250"  # nothing tells it from western text, so only its own system reads it


def decoded(file: BinaryIO) -> TextIO:
    """Return the text of a file, in the encoding that its first block shows."""
    start = file.read(_BLOCK)
    lines = start if len(start) < _BLOCK else start[: start.rfind(b"\n")]
    others = [*_SCRIPTS] if not lines.isascii() and re.search(_FOREIGN_WORD, lines) else []
    if (guess := encoding_of(lines, [*others, *{_CENTRAL_EUROPEAN} & {getencoding()}])) is None:
        raise CellError("it is not text in a known encoding. Save it as CSV in UTF-8.")
    file.seek(0)
    return TextIOWrapper(file, "utf_8" if guess == "ascii" else guess)


def read_delimited(text: TextIO, nodes: Names) -> Sheet:
    """Return the cells as text. A row of blanks is a case, unless no other case follows it."""
    lines = _first_rows(text)
    cells = {separator: [_cells(line, separator) for line in lines] for separator in _SEPARATORS}
    separator = max(cells, key=lambda separator: _fit(cells[separator], nodes, separator))
    top = header_row(cells[separator], nodes)
    blocks = _blocks(lines[top:], text, separator, top + 1)
    first = next(blocks)
    header = _cells(first["text"][0], separator)
    places, parts, kinds = [], [], None
    for records in _cases(chain([first[1:]], blocks), separator, len(header)):
        part = packed(_columns(records, separator, header), kinds)
        kinds = part.schema if len(part) else None
        parts.append(part)
        places.append(records.drop("text"))
    rows, filled = pl.concat(places)
    columns = pl.concat([part for part in parts if len(part)] or parts[:1]).get_columns()
    notes = skipped_title(cells[separator], top)
    return Sheet(header, columns, rows, separator, text.encoding, filled, notes=notes)


def _first_rows(text: TextIO) -> list[str]:
    """Join the lines of a wrapped heading, but not those after a lone quote in a title."""
    rows: list[str] = []
    for line in islice(text, MOST_TITLE_ROWS):
        is_open = rows and rows[-1].count('"') % 2 and _OPEN_CELL.search(rows[-1])
        rows.append(rows.pop() + line if is_open else line)
    return [row.removesuffix("\n") for row in rows]


def _fit(rows: list[list[str]], nodes: Names, separator: str) -> tuple[int, int, bool]:
    """Rate a separator by the nodes that it finds, and then by the rows that it cuts alike."""
    widths = [len(row) for row in rows if "".join(row).strip()]
    [(width, alike)] = Counter(w for w in widths if w > 1).most_common(1) or [(0, 0)]
    is_usual = 2 * alike >= len(widths) or width == widths[-1]
    named = max((node_count(row, nodes) for row in rows), default=0)
    # With a single column, a comma in a cell is the likeliest fault to report.
    return named, alike * is_usual, separator == "," and not alike * is_usual


def _blocks(lines: list[str], text: TextIO, separator: str, row: int) -> Iterator[pl.DataFrame]:
    """Yield `lines` and the rest of `text` as numbered records."""
    block = "".join(f"{line}\n" for line in lines) + text.read(_BLOCK)
    while block:
        parts = [block, text.readline()]
        quotes = block.count('"') + parts[1].count('"')
        while quotes % 2 and (line := text.readline()):  # never stop inside a quoted cell
            parts.append(line)
            quotes += line.count('"')
        records = _records("".join(parts).removesuffix("\n").split("\n"), separator, row)
        yield records
        row, block = row + len(records), text.read(_BLOCK)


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
    quotes = frame["text"].str.count_matches('"', literal=True)
    is_open = quotes.cum_sum() % 2 == 1
    frame = frame.with_columns(row=(~is_open).shift(fill_value=True).cum_sum() + first_row - 1)
    if not quotes.sum():
        return frame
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


def _cases(blocks: Iterator[pl.DataFrame], separator: str, width: int) -> Iterator[pl.DataFrame]:
    """Yield the records that are cases, and whether each is `filled` with anything."""
    waiting: list[pl.DataFrame] = []  # blanks, which are cases only if another follows
    for block in blocks:
        is_filled = pl.col("text").str.contains(rf'[^\s"\x1a{separator}]')
        records = pl.concat([*waiting, block.select("text", "row", filled=is_filled)])
        filled = records["filled"].arg_true()
        end = filled[-1] + 1 if len(filled) else 0
        records, waiting = records[:end], [records[end:]]
        empty = rf"^[\s&&[^{separator}]]*$"
        # With one column, an empty line is the only way to write a blank.
        yield records if width == 1 else records.filter(~pl.col("text").str.contains(empty))


def _columns(records: pl.DataFrame, separator: str, header: list[str]) -> pl.DataFrame:
    _require_even(records, separator, header)
    names = separator.join(map(str, range(len(header))))
    # The extra cell keeps a lone blank from being taken for an empty line.
    text = (records["text"] + f"{separator}\n").str.join().item()
    return pl.read_csv(
        f"{names}\n{text}".encode(),
        separator=separator,
        infer_schema=False,
        truncate_ragged_lines=True,
    )


def _require_even(records: pl.DataFrame, separator: str, header: list[str]) -> None:
    """Refuse a row with a cell too few or too many, whose findings may be in wrong columns."""
    bare = records["text"].str.replace_all('"[^"]*"', "x")
    counts = bare.str.count_matches(separator, literal=True) + 1
    if (counts == len(header)).all():
        return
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
        cells = counted(count, "cell")
        raise CellError(f"the row has {cells}, and the header has {named}. {advice}", row)
