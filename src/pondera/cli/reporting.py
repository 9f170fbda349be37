"""The command that writes a report or a workbook."""

from pathlib import Path
from typing import Unpack

import click

import pondera
from pondera.cli import options
from pondera.cli.settings import Settings, open_problem


@click.command()
@options.source
@click.option(
    "--output",
    "-o",
    "file",
    type=options.FILE,
    required=True,
    metavar="FILE",
    help="A page (.html), or for a Markov model a workbook of formulas (.xlsx).",
)
@options.wtp
@options.count("1,000, and in a workbook none")
@options.seed
@options.settings
def report(
    source: str,
    file: Path,
    wtp: float | None,
    count: int | None,
    seed: int | None,
    **settings: Unpack[Settings],
) -> None:
    """Write a report with the diagram, parameters, results, charts and checks."""
    model, terms = open_problem(source, settings)
    pondera.report(model, file, wtp=wtp, draws=count, seed=seed, **terms)
