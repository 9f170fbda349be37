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
@click.option("--draws", type=int, metavar="N", help="By default 1000, and in a workbook none.")
@click.option("--seed", type=int, metavar="N", help="One seed always gives the same draws.")
@options.settings
def report(
    source: str,
    file: Path,
    wtp: float | None,
    draws: int | None,
    seed: int | None,
    **settings: Unpack[Settings],
) -> None:
    """Write a report with the diagram, parameters, results, charts and checks."""
    model, terms = open_problem(source, settings)
    pondera.report(model, file, wtp=wtp, draws=draws, seed=seed, **terms)
