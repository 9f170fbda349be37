"""Setting a model's parameters from a table."""

import re
import tomllib
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from math import isnan
from typing import Any

from pondera.base.errors import ModelError, PonderaError, PonderaWarning, listing, remedy
from pondera.base.tidy import as_rows
from pondera.data.spelling import CellError, Names, folded
from pondera.data.table import Table, table_of
from pondera.economics.cells import numbers_of, texts_in
from pondera.economics.doubts import stale_distributions
from pondera.economics.parameter_export import HEADINGS, NUMBERS, as_spreadsheets_keep
from pondera.lowering.observations import require_model
from pondera.model import Distribution, Model, Parameter

_TOGETHER = (("name", "value"), ("distribution", "arguments"), ("low", "high"))
_OPTIONAL = ("distribution", "arguments", "low", "high")
_NOTHING = ("na", "n/a", "-", "\N{EN DASH}", "none", "fixed")
_PERCENT, _BARE_POINT = re.compile(r"(?<=\d)\s?%"), re.compile(r"(?<![\w\]])\.(?=\d)")


def import_parameters(
    model: Model, source: Any, *, sheet: str | None = None, add: bool = False
) -> Model:
    """Return a copy of the model, with the parameters as a file or a frame has them.

    The table is like that of `export_parameters`. A parameter with no row is kept, and so is a
    detail with no column. A blank cell removes that detail. A name that the model lacks may be
    misspelt, so it is refused unless `add` is true.
    """
    known, table = require_model(model).parameters, table_of(source, HEADINGS, sheet)
    read: dict[str, Parameter] = {}
    rows: dict[str, int] = {}
    for at, row in enumerate(_rows(table)):
        with _placed(table, at):
            old = _named(row["name"].strip(), known, add)
            if (name := old.name) in rows:
                raise PonderaError(f"{name!r} is in row {table.number_of(rows[name])} too.")
            read[name], rows[name] = _parameter(old, row), at
    try:
        revised = _with(model, read)
    except ModelError as error:
        raise _blamed(error, model, table, read, rows) from None
    for doubt in sorted({*stale_distributions(revised)} - {*stale_distributions(model)}):
        warnings.warn(f"Now {doubt}", PonderaWarning, stacklevel=2)
    return revised


def _named(name: str, known: Mapping[str, Parameter], add: bool) -> Parameter:
    if not name:
        raise PonderaError("the row has no name. Give one, or remove the row.")
    if name not in known and not add:
        advice = f"{remedy(name, known)} To add it, use --add or add=True."
        raise PonderaError(f"there is no parameter {name!r}. {advice}")
    return known.get(name) or Parameter(name, 0.0)


def _rows(table: Table) -> list[dict[str, Any]]:
    headings = _headings(table)
    texts = {key: texts_in(table, heading) for key, heading in headings.items()}
    for key in texts.keys() & _OPTIONAL:
        texts[key] = ["" if folded(cell) in _NOTHING else cell for cell in texts[key]]
    lists = [cell.strip() if cell.strip().startswith("[") else "" for cell in texts["value"]]
    texts["value"] = ["" if one else c for one, c in zip(lists, texts["value"], strict=True)]
    numeric = [key for key in NUMBERS if key in texts]
    numbers = numbers_of(table, {headings[key]: texts[key] for key in numeric})
    columns = {**texts, **{key: numbers[headings[key]].tolist() for key in numeric}, "list": lists}
    columns["typed"] = [*map("".join, zip(*(texts[key] for key in numeric), strict=True))]
    return as_rows(columns)


def _headings(table: Table) -> dict[str, str]:
    names = Names(table.columns)
    found = {key: heading for key in HEADINGS if (heading := names.find(key)) is not None}
    for pair in _TOGETHER:
        absent = [key for key in pair if key not in found]
        if absent and (len(absent) == 1 or "name" in pair):
            cause = f"there is no column {absent[0]!r}. A table has {', '.join(HEADINGS)}."
            raise table.fault(CellError(cause))
    if not len(table):
        raise table.fault(CellError("the table has no rows. Give one for each parameter to set."))
    if others := [heading for heading in table.columns if heading not in found.values()]:
        said = f"Left out the columns {listing(others)}. Only {', '.join(HEADINGS)} are read."
        warnings.warn(said, PonderaWarning, stacklevel=4)
    return found


@contextmanager
def _placed(table: Table, row: int) -> Iterator[None]:
    try:
        yield
    except PonderaError as error:
        raise table.fault(CellError(str(error), row)) from None


def _parameter(old: Parameter, row: Mapping[str, Any]) -> Parameter:
    details: dict[str, Any] = {"value": _value(old, row)}
    for key in filter(row.__contains__, ("unit", "source")):
        is_same = row[key].split() == getattr(old, key).split()
        details[key] = getattr(old, key) if is_same else row[key].strip()
    if "distribution" in row:
        details["distribution"] = _distribution(row["distribution"].strip(), row["arguments"])
    if "low" in row:
        details["range"] = _range(old, row["low"], row["high"])
    new = replace(old, **details)
    if "%" in new.unit and "%" in row["typed"] + row["list"]:
        raise PonderaError(
            f"the unit of {old.name!r} is {new.unit!r}, so 5% could be 5 or 0.05. Leave out the %."
        )
    return new


def _value(old: Parameter, row: Mapping[str, Any]) -> Any:
    if row["list"]:
        return _parsed(f"value={row['list']}", row["list"], "[0.7, 0.2, 0.1]")["value"]
    if isnan(row["value"]):
        raise PonderaError(f"{old.name!r} has no value. Give one, or remove the row.")
    return _unrounded(row["value"], old.value)


def _range(old: Parameter, low: float, high: float) -> tuple[float, ...] | None:
    if isnan(low) != isnan(high):
        raise PonderaError(f"the range of {old.name!r} has one end. Give low and high, or neither.")
    return None if isnan(low) else tuple(map(_unrounded, (low, high), old.range or (low, high)))


def _unrounded(number: float, old: object) -> float:
    """Keep the digits that a spreadsheet dropped from a number which no one edited."""
    return old if isinstance(old, float) and as_spreadsheets_keep(old) == number else number


def _distribution(family: str, arguments: str) -> Distribution | None:
    if arguments.strip() and not family:
        raise PonderaError("there are arguments and no distribution. Name one, or clear them.")
    given = _parsed(arguments, arguments, "alpha=2.5, beta=98")
    return Distribution(family.lower(), given) if family else None


def _parsed(pairs: str, cell: str, example: str) -> dict[str, Any]:
    pairs = _BARE_POINT.sub("0.", _PERCENT.sub("e-2", pairs)).replace(";", ",")
    with suppress(ValueError, RecursionError):
        if "#" not in pairs:  # which would hide the rest of the cell
            return dict(tomllib.loads(f"pairs = {{{' '.join(pairs.split())}}}")["pairs"])
    raise PonderaError(
        f"{cell!r:.60} cannot be read. Write it like {example}, with decimal points."
    )


def _with(model: Model, read: Mapping[str, Parameter]) -> Model:
    """Values change together, since the cells of one column may be sound only so."""
    model = model.copy()
    for name, one in read.items():
        model.set_parameter(name, model.parameters.get(name, one).value, distribution=None)
    model.set_values({name: one.value for name, one in read.items()})
    for name, one in read.items():
        details = {key: getattr(one, key) for key in ("distribution", "range", "unit", "source")}
        model.set_parameter(name, one.value, **details)
    return model


def _blamed(
    error: ModelError,
    model: Model,
    table: Table,
    read: Mapping[str, Parameter],
    rows: Mapping[str, int],
) -> PonderaError:
    """Name the rows whose new values a node cannot take."""
    changed = [
        name for name, one in read.items() if one.value != model.parameters.get(name, one).value
    ]
    relation = model[error.node].relation if error.node and error.node in model else None
    first, *others = [n for n in changed if relation and n in relation.parameters] or [*read]
    also = "".join(f" and {name!r} in row {table.number_of(rows[name])}" for name in others)
    return table.fault(CellError(f"with this value of {first!r}{also}, {error}", rows[first]))
