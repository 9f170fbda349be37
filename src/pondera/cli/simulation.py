"""The command that runs a probabilistic sensitivity analysis."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

from pondera.cli import options
from pondera.cli.outputs import Outputs
from pondera.cli.settings import open_problem

if TYPE_CHECKING:
    from pondera.cli.questions import Typed


@click.command()
@options.source
@options.count("10,000")
@options.draws_from
@options.seed
@click.option(
    "--wtp",
    "prices",
    multiple=True,
    metavar="PRICES",
    help="A price, several as A,B, or a range as LOW:HIGH or LOW:HIGH:STEP. Repeatable.",
)
@click.option("--estimates", is_flag=True, help="Show means, intervals and ICERs: the default.")
@click.option("--level", metavar="SHARE", help="The draws within an interval. By default 95%.")
@click.option("--acceptability", is_flag=True, help="Show how often each strategy is the best.")
@click.option("--evpi", is_flag=True, help="Show the value of learning all parameters.")
@click.option("--evppi", is_flag=True, help="Show the value of learning each parameter.")
@click.option(
    "--group",
    "groups",
    multiple=True,
    metavar="[TITLE=]A,B",
    help="Show the value of learning these parameters together. Repeatable.",
)
@options.population
@click.option("--draws", is_flag=True, help="Give every draw: as CSV, unless -o names a file.")
@click.option("--chunk", type=int, metavar="N", help="Evaluate this many draws at a time.")
@options.dask
@options.most_strategies
@options.settings
@options.outputs
def psa(
    source: str,
    count: int | None,
    draws_from: tuple[Path, ...],
    seed: int | None,
    chunk: int | None,
    dask: str | None,
    **asked: Unpack[Typed],
) -> None:
    """Draw the uncertain parameters many times, and compare the strategies in each draw."""
    from pondera.cli.cluster import connected
    from pondera.cli.draws import simulated
    from pondera.cli.questions import Questions

    outputs = Outputs(asked, source, *draws_from)
    model, terms = open_problem(source, asked)
    questions = Questions(model, asked)
    with connected(dask) as client:
        simulation = simulated(
            model, count, seed, draws_from, chunk=chunk, executor=client, **terms
        )
    questions.answer(simulation, outputs)
