"""Files of posterior draws, as CmdStan, JAGS, BUGS and R write them."""

import re
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

import polars as pl

from pondera.base.errors import PonderaError
from pondera.data.table import Table, read_upload, table_of

_START = 2**12  # bytes, which show a file's layout
_CODA_ENTRY = re.compile(rb"\s*([^\s,;]+(?:,\d+\]?)*)[ \t]+(\d{1,18})[ \t]+(\d{1,18})\s*")
_R_HEADER = re.compile(rb'"[^"\n]*"(?:[ \t]"[^"\n]*")*\r?\n"[^"\n]*"[ \t][^"\n]')
_WARMED_UP = b"# Adaptation terminated"


def chain_tables(source: Any, names: Sequence[str]) -> list[Table]:
    """Return a table for each chain. `source` is a frame, a path, or a list of paths."""
    is_list = isinstance(source, list | tuple) and all(map(_is_path, source)) and len(source) > 0
    if not is_list and not _is_path(source):
        return [table_of(source, names, None)]
    paths = [Path(one) for one in (source if is_list else [source])]
    if len({path.resolve() for path in paths}) < len(paths):
        raise PonderaError("a file of draws is given twice. Give each chain once.")
    if not (indexes := [path for path in paths if _is_coda_index(path)]):
        return [_table(path, names) for path in paths]
    if indexes[1:] or not paths[1:]:
        raise PonderaError(f"{indexes[0]} is a CODA index. Give one, and the files of its chains.")
    return [_coda_chain(indexes[0], path) for path in paths if path not in indexes]


def _is_path(source: object) -> bool:
    return isinstance(source, str | PathLike)


def _start(path: Path) -> bytes:
    """A pipe can be read only once, so it is left for the reader of plain tables."""
    return _content(path, _START) if path.is_file() else b""


def _content(path: Path, size: int = -1) -> bytes:
    try:
        with path.open("rb") as file:
            return file.read(size)
    except OSError as error:
        raise PonderaError(f"{path}: {error.strerror or error}. Check the path.") from None


def _table(path: Path, names: Sequence[str]) -> Table:
    start = _start(path)
    if start.startswith(b"#") and re.search(rb"^(# stan_version|lp__,)", start, re.MULTILINE):
        return read_upload(_stan_draws(_content(path)), str(path))
    if _R_HEADER.match(start):  # of write.table, which gives the rows' names no heading
        return read_upload(b"sample\t" + _content(path).replace(b" ", b"\t"), str(path))
    return table_of(path, names, None)


def _stan_draws(content: bytes) -> bytes:
    """Empty the comments and any draws of the warm-up, so that other rows keep their numbers."""
    lines = [line.strip() for line in content.splitlines()]
    header = next((at for at, line in enumerate(lines) if line and line[:1] != b"#"), 0)
    first = lines.index(_WARMED_UP) if _WARMED_UP in lines else header
    is_kept = [at == header or (at > first and line[:1] != b"#") for at, line in enumerate(lines)]
    return b"\n".join(line * kept for line, kept in zip(lines, is_kept, strict=True))


def _is_coda_index(path: Path) -> bool:
    first = _CODA_ENTRY.fullmatch(_start(path).partition(b"\n")[0])
    return first is not None and first[1][:1].isalpha() and first[2] == b"1"


def _coda_chain(index: Path, chain: Path) -> Table:
    """The index says which lines of a chain hold each variable. A line has iteration and value."""
    lines = pl.Series(_content(chain).decode(errors="replace").splitlines(), dtype=pl.String)
    iterations, written = lines.str.extract_groups(r"^\s*(\d+)\s+(\S+)\s*$").struct.unnest()
    values = written.cast(pl.Float64, strict=False)
    columns: dict[str, pl.Series] = {}
    monitored: list[pl.Series] = []  # the iterations of each
    for row, line in enumerate(_content(index).rstrip().splitlines(), 1):
        if not (entry := _CODA_ENTRY.fullmatch(line)):
            raise PonderaError(f"{index}, row {row}: give a name, and its first and last line.")
        name, first, last = entry[1].decode(errors="replace"), int(entry[2]), int(entry[3])
        if not 1 <= first <= last <= len(values):
            raise PonderaError(
                f"{index}, row {row}: {chain} has no lines {first} to {last}. "
                "Give the index and the chains of one run."
            )
        columns[name] = values[first - 1 : last]
        monitored.append(iterations[first - 1 : last])
        for at in columns[name].is_finite().fill_null(False).not_().arg_true()[:1]:
            raise PonderaError(f"{chain}, row {first + at}: give an iteration and a finite value.")
    # With the index of a shorter run, one variable would be given the draws of another.
    if not all(map(monitored[0].equals, monitored)):
        raise PonderaError(
            f"{index}: its variables have different iterations in {chain}. "
            "Give the index and the chains of one run, which monitors all of them alike."
        )
    return table_of(pl.DataFrame(columns), (), None)
