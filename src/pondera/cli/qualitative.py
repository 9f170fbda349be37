"""The command that answers from signs and constraints, where numbers are missing."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Unpack

import click

import pondera
from pondera.base.errors import PonderaError
from pondera.base.result import Result
from pondera.cli import options
from pondera.cli.arguments import (
    evidence_and_do,
    evidence_of,
    open_model,
    refuse_together,
    target_of,
)
from pondera.cli.outputs import Destinations, Outputs
from pondera.model import Evidence

if TYPE_CHECKING:
    from pondera.signs.worlds import Worlds


@click.command()
@options.source
@options.count("10,000")
@options.seed
@click.option(
    "--target",
    "-t",
    metavar="NODE[=STATE]",
    help="Show only this. By default all nodes, or with decisions how often each option is best.",
)
@options.findings
@options.case
@options.do
@click.option(
    "--versus",
    multiple=True,
    metavar="NODE=STATE",
    help="A second set of findings, to compare with draw by draw. Repeatable.",
)
@click.option("--versus-prior", is_flag=True, help="Compare with having no findings.")
@options.wtp
@options.outputs
def qualitative(
    source: str,
    count: int | None,
    seed: int | None,
    target: str | None,
    findings: Sequence[str],
    case: str | None,
    do: Sequence[str],
    versus: Sequence[str],
    versus_prior: bool,
    wtp: float | None,
    **destinations: Unpack[Destinations],
) -> None:
    """Draw the numbers that fit a model's signs, and show the range of its answers."""
    refuse_together(versus=versus, versus_prior=versus_prior)
    outputs, model = Outputs(destinations, source), open_model(source)
    evidence, forced = evidence_and_do(model, findings, do, case)
    other = evidence_of(model, versus) if versus or versus_prior else None
    node, state = target_of(model, target)
    node = None if node is None else model[node].name  # refused before any draw
    is_choice = node is None and not model.is_network
    if other is not None and state is None:
        raise PonderaError("a comparison is of one probability. Name it with --target NODE=STATE.")
    if is_choice and forced:
        raise PonderaError("--do needs a --target. To impose an option, give it as a finding.")
    if wtp is not None and not is_choice:
        raise PonderaError("--wtp is for choosing an option. Leave it out when asking of a node.")
    worlds = pondera.qualitative(model, 10_000 if count is None else count, seed=seed)
    if is_choice:
        outputs.deliver(worlds.best(evidence if findings or case else None, wtp=wtp))
    else:
        outputs.deliver(_answer(worlds, node, state, evidence, forced, other))


def _answer(
    worlds: "Worlds",
    node: str | None,
    state: str | None,
    evidence: Evidence,
    do: Evidence,
    other: Evidence | None,
) -> Result:
    if node is None or state is None:
        return worlds.distributions(node, evidence, do)
    given = partial(worlds.distribution, node, state)
    return given(evidence, do) if other is None else given(evidence, do).versus(given(other))
