"""Draws that another program made of several parameters together, such as a posterior sample."""

import re
import warnings
from collections import defaultdict
from collections.abc import Container, Mapping, Sequence
from typing import Any

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, PonderaWarning, listing
from pondera.data.spelling import CellError, Names
from pondera.data.table import Table
from pondera.economics.cells import numbers_of, texts_in
from pondera.economics.chains import chain_tables
from pondera.model import Model, Parameter

# As p[1]; as Stan's p.1; as p.1. of R's data frames; as PyMC's p__1.
_COMPONENT = re.compile(r"([\w. ]+?)(?:\[\s*|\.|__)([0-9]{1,9})(?:\s*\]|\.)?")
_JOINT = re.compile(r"(?<=\w)[. ](?=[^\W\d])")  # as in R's relative.risk
_WHOLE = -1  # in place of a component
_BOOKKEEPING = re.compile(
    r".*__|\.?(chain|draw|iter|iteration|sample|deviance|lprior|log_lik\b.*)|Unnamed: 0",
    re.IGNORECASE,
)


def joint_draws(
    model: Model, source: Any, n: int | None, held: Container[str]
) -> dict[str, Floats]:
    """Return the values of each parameter that has columns: all rows, or `n` evenly spaced."""
    tables = chain_tables(source, list(model.parameters))
    found = [_headings(model, table) for table in tables]
    chains = [_chain(model, *pair, held) for pair in zip(tables, found, strict=True)]
    for table, chain in zip(tables, chains, strict=True):
        if odd := sorted(chain.keys() ^ chains[0].keys()):
            cause = f"only some of the chains have {listing(odd)}. Give the files of one run."
            raise table.fault(CellError(cause))
    _warn_of_strangers(tables[0], {h for headings in found[0].values() for h in headings})
    rows = _rows(sum(map(len, tables)), n)
    return {name: np.concatenate([chain[name] for chain in chains])[rows] for name in chains[0]}


def _chain(
    model: Model, table: Table, found: Mapping[str, list[str]], held: Container[str]
) -> dict[str, Floats]:
    wanted = {name: headings for name, headings in found.items() if headings and name not in held}
    if not wanted:
        free = listing(name for name in model.parameters if name not in held) or "none"
        raise table.fault(CellError(f"no column is named after a parameter to draw: {free}."))
    if len(table) < 2:
        raise table.fault(CellError("there are fewer than 2 draws. Give a row for each."))
    numbers = _numbers(table, [heading for one in wanted.values() for heading in one])
    return {
        name: np.column_stack([numbers[heading] for heading in headings])
        if isinstance(model.parameters[name].value, tuple)
        else numbers[headings[0]]
        for name, headings in wanted.items()
    }


def _headings(model: Model, table: Table) -> dict[str, list[str]]:
    """Return the columns of each parameter that has some, despite case and what joins words."""
    names, parts = Names(list(model.parameters)), defaultdict[str, list[tuple[int, str]]](list)
    for heading in table.columns:
        if name := names.find(_JOINT.sub("_", heading)):
            parts[name].append((_WHOLE, heading))
        elif (match := _COMPONENT.fullmatch(heading)) and (
            name := names.find(_JOINT.sub("_", match[1]))
        ):
            parts[name].append((int(match[2]), heading))
    found = {name: sorted(parts[name]) for name in model.parameters if name in parts}
    for name, columns in found.items():
        if cause := _misfit(model.parameters[name], [at for at, _ in columns]):
            raise table.fault(CellError(cause))
    return {name: [heading for _, heading in columns] for name, columns in found.items()}


def _misfit(parameter: Parameter, places: list[int]) -> str | None:
    """A list needs every component, so it is plain whether they count from 0 or from 1."""
    name = parameter.name
    if not isinstance(parameter.value, tuple):
        return None if places == [_WHOLE] else f"{name!r} is one number. Give one column so named."
    size = len(parameter.value)
    if places in ([*range(size)], [*range(1, size + 1)]):
        return None
    return f"{name!r} is a list of {size}. Give the columns {name}[0] to {name}[{size - 1}]."


def _warn_of_strangers(table: Table, used: Container[str]) -> None:
    if others := [h for h in table.columns if h not in used and not _BOOKKEEPING.fullmatch(h)]:
        said = f"Left out the draws of {listing(others)}: the model has no parameter so named."
        warnings.warn(said, PonderaWarning, stacklevel=4)


def _rows(count: int, n: int | None) -> Any:
    if n is not None and n > count:
        raise PonderaError(
            f"{n:,} draws were asked for, and the table has {count:,}. Ask for no more, "
            "since repeating rows would understate the Monte Carlo error."
        )
    return slice(None) if n is None else np.arange(n) * count // n


def _numbers(table: Table, headings: Sequence[str]) -> dict[str, Floats]:
    numbers = numbers_of(table, {heading: texts_in(table, heading) for heading in headings})
    for heading, values in numbers.items():
        if (blank := np.isnan(values)).any():
            cause = "the cell is blank. Give every parameter in every draw."
            raise table.fault(CellError(cause, int(blank.argmax()), heading))
    return numbers
