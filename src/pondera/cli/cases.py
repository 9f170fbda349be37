"""The commands that read or make a table of cases."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

import pondera
from pondera.base import progress
from pondera.base.errors import PonderaError
from pondera.base.text import columns, probability
from pondera.cli import console, options
from pondera.cli.arguments import open_diagram, refuse_together, require_free, states_of

if TYPE_CHECKING:
    import polars as pl


@click.command()
@options.source
@options.cases
@click.option("--target", "-t", required=True, metavar="NODE", help="The node to predict.")
@click.option(
    "--keep", multiple=True, metavar="COLUMN", help="Copy a column, such as an id. Repeatable."
)
@options.table_file
@options.as_json
def predict(
    source: str, file: Path, target: str, keep: Sequence[str], output: Path | None, as_json: bool
) -> None:
    """Give a node's probabilities for each case in a file.

    CASES is a table (CSV, TSV, Excel, Parquet, .dbc, .dat) with a column for each observed node.
    """
    from pondera.data.files import read_cases
    from pondera.inference.predict import predict_rows

    deliver = _destination(output, as_json, _say_predictions, source, file)
    model = open_diagram(source, "predict", "evolution with findings")
    if clash := [name for name in keep if name in model[target].states]:
        raise PonderaError(f"the column {clash[0]!r} is named like a state. Rename it to keep it.")
    with progress.task(f"Reading {file.name}"):
        cases = read_cases(file, model, keep=keep, skip=[model[target].name])
    predicted = predict_rows(
        model, cases.findings, target, lambda at: f"{file}, row {cases.rows[at]}"
    )
    deliver(cases.kept.hstack(predicted) if keep else predicted)


@click.command()
@options.source
@click.argument("count", type=int, required=False)
@click.option("--count", "-n", "count_option", type=int, metavar="COUNT", help="The same as COUNT.")
@options.seed
@options.do
@options.table_file
@options.as_json
def sample(
    source: str,
    count: int | None,
    count_option: int | None,
    seed: int | None,
    do: Sequence[str],
    output: Path | None,
    as_json: bool,
) -> None:
    """Draw COUNT random cases, by default 10, and print them as CSV."""
    counts = {count, count_option} - {None}
    if len(counts) > 1:
        raise PonderaError("the number of cases is given twice. Choose one.")
    deliver = _destination(output, as_json, console.say_csv, source)
    model = open_diagram(source, "sample", "psa to draw its parameters")
    n = next((given for given in counts if given is not None), 10)
    deliver(pondera.sample(model, n, seed=seed, do=states_of(model, do)))


def _destination(
    output: Path | None, as_json: bool, say: Callable[[pl.DataFrame], None], *inputs: str | Path
) -> Callable[[pl.DataFrame], None]:
    from pondera.data.files import table_writer

    refuse_together(output=output, json=as_json)
    if output is None:
        return _say_json if as_json else say
    require_free(output, *inputs)
    return table_writer(output)


def _say_json(frame: pl.DataFrame) -> None:
    console.say_json(frame.to_dicts())


def _say_predictions(frame: pl.DataFrame) -> None:
    def written(cell: object) -> str:
        return probability(cell) if isinstance(cell, float) else "" if cell is None else str(cell)

    rows = [[str(at), *map(written, row)] for at, row in enumerate(frame.iter_rows(), 1)]
    align = ">" + "".join(">" if kind.is_numeric() else "<" for kind in frame.dtypes)
    console.say(columns([["case", *frame.columns], *rows], align))
