"""Elvira's `.dbc`: the declarations of nodes, and then the cases in square brackets."""

import re
from collections.abc import Iterator

import polars as pl

from pondera.base.errors import remedy
from pondera.data.dataset import counted
from pondera.data.sheets import Sheet, transposed
from pondera.data.spelling import CellError

_STRING = r'"[^"]*"'
_WORD = rf'{_STRING}|[^\s",;(){{}}\[\]]+'
_COMMENT = re.compile(rf"({_STRING})|//[^\n]*|/\*.*?\*/", re.DOTALL)
_DECLARATION = re.compile(
    rf"(?:default|every)\s+node\s+states\s*=\s*\((?P<default>(?:{_STRING}|[^\")])*+)\)"
    rf"|\bnode\s+(?P<name>{_WORD})\s*(?:\((?P<kind>[^)]*)\))?"
    rf"\s*(?:;|\{{(?P<body>(?:{_STRING}|[^\"}}])*+)\}})"
    rf"|(?<![\w-])(?P<cases>cases)\s*=\s*\(|number-of-cases\s*=\s*(?P<count>\d+)|{_STRING}"
)
_STATES = re.compile(rf"(?<![\w-])states\s*=\s*\(((?:{_STRING}|[^\")])*+)\)|{_STRING}")
_CASE = re.compile(rf"[\s,]*+(?:\[((?:{_STRING}|[^\"\[\]])*+)\]|(?P<end>\))|)")
_CELL = re.compile(rf'{_STRING}|[^\s",]+')
_DEFAULT_STATES = ["absent", "present"]


def read_dbc(text: str) -> Sheet:
    """Return the cases, whose rows are the lines of the file. Declared states keep their order."""
    text = _COMMENT.sub(lambda found: found[1] or " " + "\n" * found[0].count("\n"), text)
    nodes, start, declared = _declarations(text)
    lines, cases = [], []
    for line, cells in _cases(text, start):
        if len(cells) != len(nodes):
            cause = f"the case has {counted(len(cells), 'cell')} for {counted(len(nodes), 'node')}."
            raise CellError(f"{cause} Write ? for a missing value.", line)
        lines.append(line)
        cases.append(cells)
    columns = [
        _column(name, states, cells, lines)
        for (name, states), cells in zip(nodes, transposed(cases, len(nodes)), strict=True)
    ]
    note = f"The file announces {declared} cases, and has {len(cases)}."
    doubts = () if declared in (None, len(cases)) else (note,)
    return Sheet(
        [name for name, _ in nodes], columns, pl.Series(lines, dtype=pl.Int64), doubts=doubts
    )


def _declarations(text: str) -> tuple[list[tuple[str, list[str]]], int, int | None]:
    """Return each node's states (none if it is continuous), where cases start, and their count."""
    nodes, default, count = [], _DEFAULT_STATES, None
    for found in _DECLARATION.finditer(text):
        if found["default"]:
            default = _words(found["default"])
        elif found["count"]:
            count = int(found["count"])
        elif found["name"]:
            body = found["body"] or ""
            listed = [_words(states) for states in _STATES.findall(body) if states]
            kind = found["kind"] or "".join(re.findall(r"type-of-variable\s*=\s*(\w+)", body))
            states = [] if kind.strip() == "continuous" else [*listed, default][0]
            nodes.append((found["name"].strip('"'), states))
        elif found["cases"] and nodes:
            return nodes, found.end(), count
    raise CellError("it is not an Elvira database, which declares nodes and then 'cases = ('.")


def _words(text: str) -> list[str]:
    return [word.strip('"') for word in _CELL.findall(text)]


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
