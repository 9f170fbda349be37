"""The commands that ask a model one question."""

from typing import Annotated

from typer import Option

import pondera
from pondera.base.errors import PonderaError
from pondera.cli.arguments import evidence_of, open_model, refuse_together, states_of
from pondera.cli.console import show
from pondera.cli.options import Case, Do, Findings, Json, Policies, Source, Wtp

Targets = Annotated[
    list[str] | None,
    Option("--target", "-t", metavar="NODE", help="Show only this node. Repeatable."),
]
Joint = Annotated[bool, Option("--joint", help="Show the targets' joint distribution.")]
Mpe = Annotated[bool, Option("--mpe", help="Show the most probable explanation.")]
NoEvidence = Annotated[
    bool, Option("--no-evidence", help="Ignore the pre-resolution findings in the model.")
]


def infer(
    source: Source,
    findings: Findings = None,
    case: Case = None,
    do: Do = None,
    targets: Targets = None,
    joint: Joint = False,
    mpe: Mpe = False,
    as_json: Json = False,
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
    elif joint and targets:
        show(pondera.joint(model, targets, evidence, do=forced), as_json=as_json)
    else:
        show(pondera.infer(model, evidence, targets=targets or None, do=forced), as_json=as_json)


def solve(
    source: Source,
    findings: Findings = None,
    case: Case = None,
    no_evidence: NoEvidence = False,
    policies: Policies = None,
    wtp: Wtp = None,
    as_json: Json = False,
) -> None:
    """Find the best policies and their expected utility."""
    refuse_together(no_evidence=no_evidence, evidence=findings or case)
    model = open_model(source)
    evidence = evidence_of(model, findings, case) if findings or case or no_evidence else None
    imposed = states_of(model, policies)
    show(pondera.solve(model, evidence=evidence, policies=imposed, wtp=wtp), as_json=as_json)
