"""The commands that weigh cost against effect, and that follow a Markov model through time."""

from pathlib import Path
from typing import Unpack

import click

import pondera
from pondera.cli import console, options
from pondera.cli.arguments import require_model_file
from pondera.cli.outputs import Outputs
from pondera.cli.settings import Asked, Settings, open_problem


@click.command()
@options.source
@options.wtp
@click.option("--breakdown", is_flag=True, help="Split cost and effect by utility node.")
@options.most_strategies
@options.settings
@options.one_draw
@options.outputs
def cea(source: str, wtp: float | None, breakdown: bool, **asked: Unpack[Asked]) -> None:
    """Compare all strategies by cost and effect. With --wtp, add their net benefits."""
    outputs = Outputs(asked, source)
    model, terms = open_problem(source, asked)
    result = pondera.cea(model, wtp=wtp, **terms)
    outputs.deliver(result.breakdown() if breakdown else result)


@click.command()
@options.source
@click.argument("variable")
@click.option("--strategy", metavar="NAME", help="Follow only this one of cea's strategies.")
@click.option("--discounted", is_flag=True, help="Discount a utility or a criterion.")
@click.option("--cumulative", is_flag=True, help="Add up the cycles so far.")
@options.settings
@options.one_draw
@options.outputs
def evolution(
    source: str,
    variable: str,
    strategy: str | None,
    discounted: bool,
    cumulative: bool,
    **asked: Unpack[Asked],
) -> None:
    """Follow a node or a criterion of a Markov model from cycle to cycle."""
    outputs = Outputs(asked, source)
    model, terms = open_problem(source, asked)
    terms |= {"strategy": strategy, "discounted": discounted, "cumulative": cumulative}
    outputs.deliver(pondera.evolution(model, variable, **terms))


@click.command()
@options.source
@options.settings
@options.one_draw
@options.model_file
def expand(source: str, output: Path | None, **settings: Unpack[Settings]) -> None:
    """Unroll a Markov model into an influence diagram, and print or save that."""
    from pondera.formats.native import write

    if output is not None:
        require_model_file(output, source)
    model, terms = open_problem(source, settings)
    diagram = pondera.expand(model, **terms)
    if output is None:
        console.say_file(write(diagram).text)
    else:
        pondera.save(diagram, output)
