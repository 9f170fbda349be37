"""The `[cohort]` table: a state-transition model in short."""

from collections.abc import Callable
from functools import partial
from pathlib import PureWindowsPath
from typing import Annotated, Any

from msgspec import Meta, Struct
from msgspec.structs import asdict

from pondera.formats.native.schema import (
    Names,
    Number,
    Sections,
    Text,
    as_table,
    entry_of,
    value_of,
)
from pondera.formats.native.source import PlacedError, under
from pondera.model import Model
from pondera.model.cohorts import Design
from pondera.model.cohorts.parts import PartError

_Amount = Annotated[float | str, Meta(description="a number, or an expression in quotes")]
_Row = Annotated[dict[str, float | str], Meta(description="a table of numbers or expressions")]
_Numbers = Annotated[tuple[float, ...], Meta(description="a list of numbers")]


class _CohortEntry(Struct):
    states: Names
    start: Annotated[
        str | dict[str, float | str] | None, Meta(description="a state, or a table of shares")
    ] = None
    age: _Amount | None = None
    longest_stay: Annotated[int, Meta(description="a whole number of cycles")] | None = None
    absorbing: Names = ()
    strategies: Sections = {}
    chances: Sections = {}
    define: Sections = {}
    lookups: Sections = {}
    life_tables: Sections = {}
    curves: Sections = {}
    leave: Sections = {}
    partition: Annotated[dict[str, str], Meta(description="a table of curves by state")] = {}
    rewards: Sections = {}


class _LookupEntry(Struct):
    keys: _Numbers
    values: _Numbers
    at: Text = "age"
    until: Number | None = None


class TableFile(Struct):
    """A look-up in a file of its own, and the part of that which is meant."""

    file: Text
    by: Text = "age"
    column: Text | None = None
    where: Annotated[
        dict[str, str | int], Meta(description='a table of cells by column, like { sex = "male" }')
    ] = {}
    sheet: Text | None = None
    at: Text | None = None
    until: Number | None = None

    @property
    def path(self) -> str:
        return PureWindowsPath(self.file).as_posix()  # which knows both kinds of slash


class LifeTableFile(TableFile):
    holds: Text | None = None


# Gives the keys, the values, where the last row ends if that is said, and the values' heading.
ReadTable = Callable[[TableFile], tuple[list[float], list[float], float | None, str]]


class _CurveEntry(Struct):
    family: Text
    arguments: _Row
    hazard_ratio: _Amount = 1
    clock: Text = "time"
    unit: Text = "year"


class _LeaveEntry(Struct):
    rates: _Row | None = None
    first: _Row | None = None
    then: _Row | None = None


class _RewardEntry(Struct):
    criterion: Text
    per_year: _Row | None = None
    per_cycle: _Row | None = None
    moves: Annotated[
        dict[str, dict[str, float | str]] | None,
        Meta(description="a table by the states left and entered, like { well.ill = 100 }"),
    ] = None
    once: _Amount | None = None


def read(head: Model, given: dict[str, Any], read_table: ReadTable) -> Model:
    """Return the diagram of a cohort whose timing, parameters and criteria `head` has."""
    tables = {
        "lookups": partial(_lookup, read_table),
        "life_tables": partial(_life_table, read_table),
    }
    with under("cohort"):
        entry = entry_of(given, _CohortEntry)
        design = Design(head, entry.states, entry.start, entry.age, entry.longest_stay)
        with under("strategies"):
            design.strategies({n: value_of(entry.strategies, n, _Row) for n in entry.strategies})
        for section, add in (_SECTIONS | tables).items():
            for name in (table := as_table(getattr(entry, section))):
                with under(section, name):
                    add(design, name, table[name])
        with under("absorbing"):
            design.absorbing(*entry.absorbing)
        if entry.partition:
            with under("partition"):
                design.partition(entry.partition)
        try:
            return design.build()
        except PartError as error:
            raise PlacedError(str(error), *error.keys) from None


def _lookup(read: ReadTable, design: Design, name: str, given: Any) -> None:
    if "file" in as_table(given):
        _from_file(read, design, name, entry_of(given, TableFile))
    else:
        design.table(name, **_keys(given, _LookupEntry))


def _life_table(read: ReadTable, design: Design, name: str, given: Any) -> None:
    _from_file(read, design, name, entry_of(given, LifeTableFile))


def _from_file(read: ReadTable, design: Design, name: str, table: TableFile) -> None:
    keys, values, end, _ = read(table)
    at = table.at or ("age" if isinstance(table, LifeTableFile) else table.by)
    design.table(name, keys, values, at=at, until=end if table.until is None else table.until)


def _curve(design: Design, name: str, given: Any) -> None:
    keys = _keys(given, _CurveEntry)
    arguments = keys.pop("arguments")
    if misplaced := sorted(arguments.keys() & {*keys, "name", "self"}):
        raise PlacedError(f"{misplaced[0]!r} is no argument of a family. Move it out.", "arguments")
    design.curve(name, **keys, **arguments)


def _keys(given: Any, schema: type[Struct]) -> dict[str, Any]:
    return asdict(entry_of(given, schema))


_SECTIONS: dict[str, Callable[[Design, str, Any], None]] = {
    "chances": lambda design, name, given: design.chance(name, as_table(given)),
    "define": lambda design, name, given: design.define(**{name: given}),
    "curves": _curve,
    "leave": lambda design, name, given: design.leave(name, **_keys(given, _LeaveEntry)),
    "rewards": lambda design, name, given: design.reward(name, **_keys(given, _RewardEntry)),
}
