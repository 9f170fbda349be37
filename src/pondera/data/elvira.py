"""Elvira's `.dbc`: the declarations of nodes, and then the cases in square brackets."""

import re
from collections.abc import Iterator

import polars as pl

from pondera.base.errors import remedy
from pondera.base.text import counted
from pondera.data.sheets import Sheet, transposed
from pondera.data.spelling import CellError
from pondera.formats.base import FormatError
from pondera.formats.elvira import blocks, words
from pondera.formats.elvira.nodes import identifier_of, listed_states
from pondera.formats.elvira.words import STRING
from pondera.formats.scanning import Scanner

_CASE = re.compile(rf"[\s,]*+(?:\[((?:{STRING}|[^\"\[\]])*+)\]|(?P<end>\))|)")
_CASES = re.compile(
    rf"relation\s*+\{{\s*+(?:[\w-]++\s*+=\s*+(?:\w++|{STRING})\s*+;\s*+)*+cases\s*+=\s*+\("
)
_CELL = re.compile(rf'{STRING}|[^\s",]+')
_NO_DATABASE = "it is not an Elvira database, which declares nodes and then 'cases = ('."


def read_dbc(text: str) -> Sheet:
    """Return the cases, whose rows are the lines of the file. Declared states keep their order."""
    try:
        file = words.scanner(text)
        nodes, declared = _declarations(file)
    except FormatError as error:
        raise CellError(str(error), error.line) from None
    lines, cases = [], []
    for line, cells in _cases(file.text, file.at):
        if len(cells) != len(nodes):
            cause = f"the case has {counted(len(cells), 'cell')} for {counted(len(nodes), 'node')}."
            raise CellError(f"{cause} Write ? for a missing value.", line)
        lines.append(line)
        cases.append(cells)
    columns = [
        _column(name, states, cells, lines)
        for (name, states), cells in zip(nodes, transposed(cases, len(nodes)), strict=True)
    ]
    note = f"The file announces {declared:.0f} cases, and has {len(cases)}."
    doubts = () if declared in (None, len(cases)) else (note,)
    return Sheet(
        [name for name, _ in nodes], columns, pl.Series(lines, dtype=pl.Int64), doubts=doubts
    )


def _declarations(file: Scanner) -> tuple[list[tuple[str, list[str]]], float | None]:
    """Read up to the cases. Return each node's states (none if it is continuous), and the count."""
    if not file.sees("data-base"):
        raise CellError(_NO_DATABASE)
    whole, nodes = blocks.head(file, "data-base Name {"), []
    for block in blocks.members(file, whole, until=_CASES):
        if block.kind == "node":
            with file.blaming(block.at):
                nodes.append((identifier_of(block), list(listed_states(block))))
    if not nodes or not file.take(_CASES):
        raise CellError(_NO_DATABASE)
    with file.blaming(whole.at):
        return nodes, whole.number("number-of-cases")


def _cases(text: str, start: int) -> Iterator[tuple[int, list[str]]]:
    line = text.count("\n", 0, start) + 1
    for found in _CASE.finditer(text, start):
        line += found[0].count("\n")
        if found["end"]:
            return
        if found[1] is None:
            raise CellError("a case in [ ] or a closing ) is missing. Is the file cut short?", line)
        yield line, _CELL.findall(found[1])


def _column(name: str, states: list[str], cells: pl.Series, lines: list[int]) -> pl.Series:
    if not states:
        return cells
    if len(set(states)) < len(states):
        raise CellError(f"node {name!r} lists a state twice. Remove one.")
    # A bare whole number is a position, even where the states are numbers.
    meanings = {
        **{state: state for state in states if not state.isdecimal()},
        **{f'"{state}"': state for state in states},
        **{str(at): state for at, state in enumerate(states)},
        "?": None,
    }
    if len(wrong := (~cells.is_in(list(meanings))).arg_true()):
        cell = cells[wrong[0]]
        advice = f"Positions run from 0 to {len(states) - 1}."
        advice = advice if cell.isdecimal() else remedy(cell.strip('"'), states)
        raise CellError(f"there is no state {cell}. {advice}", lines[wrong[0]], name)
    return cells.replace_strict(meanings, return_dtype=pl.String).cast(pl.Enum(states))
