"""The command that runs a probabilistic sensitivity analysis."""

from __future__ import annotations

from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Unpack

import click

import pondera
from pondera.cli import options
from pondera.cli.outputs import Outputs
from pondera.cli.settings import open_problem

if TYPE_CHECKING:
    from pondera.cli.questions import Typed


@click.command()
@options.source
@click.option("--count", "-n", type=float, metavar="N", help="Draws. By default 10000.")
@options.draws_from
@click.option("--seed", type=int, metavar="N", help="One seed always gives the same draws.")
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
@click.option("--patients", type=float, metavar="N", help="Those who gain from it in each year.")
@click.option("--years", type=float, metavar="N", help="For how long the technology will be used.")
@click.option("--population-discount", metavar="RATE", help="Of those years. By default 0.")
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
    from random import SystemRandom

    from pondera.cli.cluster import connected
    from pondera.cli.draws import rerunnable
    from pondera.cli.questions import Questions

    outputs = Outputs(asked, source, *draws_from)
    model, terms = open_problem(source, asked)
    questions = Questions(model, asked)
    seed = SystemRandom().getrandbits(32) if seed is None else seed  # known even if a draw fails
    terms |= {"seed": seed, "chunk": chunk, "draws_from": draws_from or None}
    # A seed alone does not give the draws of a table again.
    with connected(dask) as client, nullcontext() if draws_from else rerunnable(seed):
        simulation = pondera.psa(model, count, executor=client, **terms)
    questions.answer(simulation, outputs)
