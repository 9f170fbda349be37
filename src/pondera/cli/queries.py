"""The commands that ask a model one question."""

from collections.abc import Sequence
from typing import Any, Unpack

import click

import pondera
from pondera.base.errors import PonderaError
from pondera.cli import options
from pondera.cli.arguments import (
    evidence_and_do,
    open_diagram,
    refuse_together,
)
from pondera.cli.outputs import Destinations, Outputs


@click.command()
@options.source
@options.findings
@options.case
@options.do
@options.targets("Show only this node.")
@click.option("--joint", is_flag=True, help="Show the targets' joint distribution.")
@click.option("--mpe", is_flag=True, help="Show the most probable states of all nodes or targets.")
@click.option("-k", type=int, metavar="N", help="With --mpe, show the N most probable.")
@options.method
@options.table_outputs
def infer(
    source: str,
    findings: Sequence[str],
    case: str | None,
    do: Sequence[str],
    targets: Sequence[str],
    joint: bool,
    mpe: bool,
    k: int | None,
    method: str,
    samples: int | None,
    seed: int | None,
    **destinations: Unpack[Destinations],
) -> None:
    """Show how probable each state is, given the findings."""
    refuse_together(mpe=mpe, joint=joint)
    if k is not None and not mpe:
        raise PonderaError("-k counts explanations. Add --mpe.")
    if joint and not targets:
        raise PonderaError("--joint needs its nodes. Name each with --target.")
    if (mpe or joint) and (method, samples, seed) != ("exact", None, None):
        raise PonderaError("--joint and --mpe are exact. Leave out --method, --samples and --seed.")
    outputs = Outputs(destinations, source)
    model = open_diagram(source, "infer", "track to follow its nodes through time")
    evidence, forced = evidence_and_do(model, findings, do, case)
    if mpe:
        outputs.deliver(pondera.mpe(model, evidence, targets=targets or None, k=k, do=forced))
    elif joint:
        outputs.deliver(pondera.joint(model, targets, evidence, do=forced))
    else:
        how: dict[str, Any] = {"method": method, "samples": samples, "seed": seed}
        outputs.deliver(pondera.infer(model, evidence, targets=targets or None, do=forced, **how))
