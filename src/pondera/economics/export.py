"""A result as one tidy table in a file, which says in further columns what the result rests on."""

from collections.abc import Mapping
from dataclasses import replace
from os import PathLike
from typing import Any

import polars as pl

from pondera.base import text
from pondera.base.errors import PonderaError, assignments
from pondera.base.result import Result
from pondera.data.files import table_writer
from pondera.decisions.conditions import as_data, written_values
from pondera.economics.sampled import Sampled
from pondera.economics.sampling import components
from pondera.economics.sensitivity import Scenarios
from pondera.economics.simulation import Simulation

_BLOCK = 2**14  # rows of a constant column that are stored, however long it is
_MOST_DIGITS = 15  # that a spreadsheet keeps of a number


def export(result: Result, path: str | PathLike[str]) -> None:
    """Write a result's table to a .csv, .tsv, .xlsx or .parquet file.

    The table of a Markov model gains the columns `horizon`, `cycle_length`, `counting`, and a
    discount for each criterion. Findings, imposed policies, utilities left out, parameters set, a
    `seed` and a single `wtp` each add a column too. Draws are written strategy by strategy.
    """
    if not isinstance(result, Result):
        raise PonderaError(
            f"give the result of an analysis first and the path second, not {result!r:.60} first. "
            "To write a model, use save."
        )
    write = table_writer(path)
    write(table_of(result))


def table_of(result: Result, origin: Result | None = None) -> pl.DataFrame:
    """Return the table that `export` writes. `origin` is what the result was derived from."""
    if isinstance(result, Scenarios):
        return _by_scenario(result)
    table = _draws(result) if isinstance(result, Simulation) else result.to_polars()
    return _extended(table, _conditions(_about(origin or result)) | _settings(result))


def _by_scenario(result: Scenarios) -> pl.DataFrame:
    """Give each scenario's rows its own conditions."""
    table = result.to_polars()
    parts = [
        _extended(
            table.filter(pl.col("scenario") == name),
            _conditions(scenario.basis.about) | _settings(result),
        )
        for name, scenario in result.scenarios.items()
    ]
    return pl.concat(parts, how="diagonal")


def _draws(result: Simulation) -> pl.DataFrame:
    """Return the rows of `to_polars` as views of the result's arrays, which are not copied."""
    first = {name: values[:1] for name, values in result.parameters.items()}
    head = replace(result, n=1, cost=result.cost[:1], effect=result.effect[:1], parameters=first)
    headings, numbers = head.to_polars().columns, pl.int_range(result.n, eager=True)
    drawn = [pl.Series(values) for values in components(result.parameters).values()]
    sides = (result.cost, result.effect) if result.basis.is_priced else (result.effect,)

    def rows(at: int, name: str) -> pl.DataFrame:
        columns = [numbers, _constant(name, result.n), *(side[:, at] for side in sides), *drawn]
        return pl.DataFrame(dict(zip(headings, columns, strict=True)))

    return pl.concat([rows(at, name) for at, name in enumerate(result.names)], rechunk=False)


def _about(holder: Any) -> Mapping[str, Any]:
    """Return what a result rests on, if it is of a decision."""
    if hasattr(holder, "basis"):
        return holder.basis.about  # type: ignore[no-any-return]
    if hasattr(holder, "problem"):
        return as_data(holder.problem)
    inner = getattr(holder, "strategy", None) or getattr(holder, "without", None)
    return {} if inner is None else _about(inner)


def _conditions(about: Mapping[str, Any]) -> dict[str, Any]:
    words = {
        "findings": assignments(about.get("evidence", {})),
        "imposed": assignments(about.get("imposed", {})),
        "left_out": ", ".join(about.get("excluded", ())),
        "parameters_set": written_values(about.get("parameters", {})),
    }
    return _timing(about) | {name: said for name, said in words.items() if said}


def _timing(timing: Mapping[str, Any]) -> dict[str, Any]:
    if "cycle" not in timing:
        return {}
    counting = timing["counting"]
    return {
        "horizon": timing["horizon"],
        "cycle_length": timing["cycle"],
        "counting": counting if isinstance(counting, str) else " ".join(map(str, counting)),
        **{
            f"discount_{name}_per_{timing['discount_per'][name]}": float(rate)
            for name, rate in timing["discount"].items()
        },
    }


def _settings(result: Result) -> dict[str, Any]:
    if isinstance(result, Sampled):
        return {"seed": result.seed if result.seed < 10**_MOST_DIGITS else str(result.seed)}
    wtp = getattr(result, "wtp", None)
    return {} if wtp is None else {"wtp": wtp}


def _extended(table: pl.DataFrame, constants: Mapping[str, Any]) -> pl.DataFrame:
    return table.hstack(
        [
            _constant(value, len(table)).alias(text.unused(name, table.columns))
            for name, value in constants.items()
        ]
    )


def _constant(value: object, length: int) -> pl.Series:
    block = pl.Series([value] * min(length + 1, _BLOCK))
    return pl.concat([block] * (length // _BLOCK + 1), rechunk=False).head(length)
