"""The commands that ask a model one question."""

from collections.abc import Sequence

import click

import pondera
from pondera.base.errors import PonderaError
from pondera.cli import options
from pondera.cli.arguments import evidence_of, open_model, refuse_together, states_of
from pondera.cli.console import show


@click.command()
@options.source
@options.findings
@options.case
@options.do
@click.option(
    "--target",
    "-t",
    "targets",
    multiple=True,
    metavar="NODE",
    help="Show only this node. Repeatable.",
)
@click.option("--joint", is_flag=True, help="Show the targets' joint distribution.")
@click.option("--mpe", is_flag=True, help="Show the most probable explanation.")
@options.as_json
def infer(
    source: str,
    findings: Sequence[str],
    case: str | None,
    do: Sequence[str],
    targets: Sequence[str],
    joint: bool,
    mpe: bool,
    as_json: bool,
) -> None:
    """Show how probable each state is, given the findings."""
    refuse_together(mpe=mpe, joint=joint)
    refuse_together(mpe=mpe, target=targets)
    if joint and not targets:
        raise PonderaError("--joint needs its nodes. Name each with --target.")
    model = open_model(source)
    evidence, forced = evidence_of(model, findings, case), states_of(model, do)
    if mpe:
        show(pondera.mpe(model, evidence, do=forced), as_json=as_json)
    elif joint:
        show(pondera.joint(model, targets, evidence, do=forced), as_json=as_json)
    else:
        show(pondera.infer(model, evidence, targets=targets or None, do=forced), as_json=as_json)
