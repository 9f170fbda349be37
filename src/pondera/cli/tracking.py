"""The command that follows a dynamic network through its findings."""

from collections.abc import Sequence
from pathlib import Path
from typing import Unpack

import click

import pondera
from pondera.cli import options
from pondera.cli.arguments import Premises, open_model, posed
from pondera.cli.outputs import Destinations, Outputs


@click.command()
@options.source
@click.argument("series", type=options.FILE, required=False)
@options.findings
@options.case
@options.no_evidence
@options.policy
@options.targets("Show only this variable, or this slice of one.")
@click.option("--horizon", type=int, metavar="SLICE", help="The last slice to predict.")
@click.option("--filter", "filters", is_flag=True, help="Give a slice only the findings up to it.")
@options.method
@options.outputs
def track(
    source: str,
    series: Path | None,
    findings: Sequence[str],
    case: str | None,
    no_evidence: bool,
    policies: Sequence[str],
    targets: Sequence[str],
    horizon: int | None,
    filters: bool,
    method: str,
    samples: int | None,
    seed: int | None,
    **destinations: Unpack[Destinations],
) -> None:
    """Filter, smooth and predict through the slices of a Markov model.

    SERIES is a table with a column for each variable and a row for each slice from 0. Single
    findings are given as in -e 'Umbrella [3]=yes'.
    """
    outputs = Outputs(destinations, source, *filter(None, [series]))
    model = open_model(source)
    typed = Premises(
        findings=findings, case=case, no_evidence=no_evidence, policies=policies, exact=None
    )
    terms = posed(model, typed)
    evidence = terms["evidence"] if series is None else [series, terms["evidence"] or {}]
    terms = {"policies": terms["policies"], "method": method, "samples": samples, "seed": seed}
    terms |= {"horizon": horizon, "targets": targets or None, "smooth": not filters}
    outputs.deliver(pondera.track(model, evidence, **terms))
