"""The commands that analyse decisions."""

from collections.abc import Sequence
from typing import Unpack

import click

import pondera
from pondera.base.errors import PonderaError, assignments
from pondera.base.text import printable
from pondera.cli import options
from pondera.cli.arguments import Premises, evidence_of, open_model, posed, refuse_together
from pondera.cli.console import show


@click.command()
@options.source
@options.premises
@options.wtp
@options.then
@click.option("--posteriors", is_flag=True, help="Show what to expect of every node.")
@click.option("--risk", is_flag=True, help="Show the distribution of the total utility.")
@options.tree
@options.as_json
def solve(
    source: str,
    wtp: float | None,
    then: Sequence[str],
    posteriors: bool,
    risk: bool,
    tree: bool,
    fold: bool,
    depth: int | None,
    as_json: bool,
    **premises: Unpack[Premises],
) -> None:
    """Find the best strategy and its expected utility."""
    tree = tree or fold or depth is not None
    refuse_together(posteriors=posteriors, risk=risk, tree=tree)
    refuse_together(then=then, tree=tree)
    model = open_model(source)
    later = evidence_of(model, then)
    best = pondera.solve(model, wtp=wtp, **posed(model, premises))
    if tree:
        show(best.tree(fold=fold, depth=depth), as_json=as_json, under=best.summary())
    elif risk:
        given = [printable(f"Findings: {assignments(later)}")] if later else []
        show(best.risk_profile(later), as_json=as_json, under=[*best.summary(), *given])
    elif posteriors or later:
        show(best.infer(later), as_json=as_json, under=best.summary())
    else:
        show(best, as_json=as_json)


@click.command()
@options.source
@options.premises
@options.wtp
@options.as_json
def cea(source: str, wtp: float | None, as_json: bool, **premises: Unpack[Premises]) -> None:
    """Find the best strategy at every willingness to pay, or with --wtp at one."""
    model = open_model(source)
    terms = posed(model, premises)
    result = pondera.cea(model, **terms) if wtp is None else pondera.solve(model, wtp=wtp, **terms)
    show(result, as_json=as_json)


@click.command()
@options.source
@click.argument("node", required=False)
@click.option("--before", metavar="DECISION", help="Observe it just before this decision.")
@click.option("--sensitivity", type=float, metavar="P", help="Of a test, in place of certainty.")
@click.option("--specificity", type=float, metavar="P", help="Of the same test.")
@options.premises
@options.wtp
@options.as_json
def value(
    source: str,
    node: str | None,
    before: str | None,
    sensitivity: float | None,
    specificity: float | None,
    wtp: float | None,
    as_json: bool,
    **premises: Unpack[Premises],
) -> None:
    """Show what it is worth to know NODE before deciding, or rank all chance nodes."""
    if (sensitivity is None) != (specificity is None):
        raise PonderaError("a test needs both --sensitivity and --specificity.")
    model = open_model(source)
    test = {"before": before, "sensitivity": sensitivity, "specificity": specificity}
    terms = {**posed(model, premises), **test, "wtp": wtp}
    if node is None:
        show(pondera.rank_information(model, **terms), as_json=as_json)
    else:
        show(pondera.value_of_information(model, node, **terms), as_json=as_json)
