"""The commands that analyse decisions."""

from collections.abc import Sequence
from typing import Unpack

import click

import pondera
from pondera.base.errors import PonderaError, assignments
from pondera.base.text import printable
from pondera.cli import options
from pondera.cli.arguments import evidence_of, refuse_together
from pondera.cli.outputs import Outputs
from pondera.cli.settings import Asked, open_problem


@click.command()
@options.source
@options.wtp
@options.then
@click.option("--posteriors", is_flag=True, help="Show what to expect of every node.")
@click.option("--risk", is_flag=True, help="Show the distribution of the total utility.")
@click.option("--samples", type=int, metavar="N", help="Estimate that from N simulated cases.")
@options.tree
@options.settings
@options.one_draw
@options.table_outputs
def solve(
    source: str,
    wtp: float | None,
    then: Sequence[str],
    posteriors: bool,
    risk: bool,
    samples: int | None,
    tree: bool,
    fold: bool,
    depth: int | None,
    **asked: Unpack[Asked],
) -> None:
    """Find the best strategy and its expected utility."""
    tree = tree or fold or depth is not None
    risk = risk or samples is not None
    refuse_together(posteriors=posteriors, risk=risk, tree=tree)
    refuse_together(then=then, tree=tree)
    outputs = Outputs(asked, source)
    model, terms = open_problem(source, asked)
    later = evidence_of(model, then)
    best = pondera.solve(model, wtp=wtp, **terms)
    if tree:
        outputs.deliver_part(best.tree(fold=fold, depth=depth), best, best.summary())
    elif risk:
        given = [printable(f"Findings: {assignments(later)}")] if later else []
        profile = best.risk_profile(later, samples=samples, seed=None if samples is None else 1)
        outputs.deliver_part(profile, best, [*best.summary(), *given])
    elif posteriors or later:
        outputs.deliver_part(best.infer(later), best, best.summary())
    else:
        outputs.deliver(best)


@click.command()
@options.source
@click.argument("node", required=False)
@click.option("--before", metavar="DECISION", help="Observe it just before this decision.")
@click.option("--sensitivity", type=float, metavar="P", help="Of a test, in place of certainty.")
@click.option("--specificity", type=float, metavar="P", help="Of the same test.")
@options.wtp
@options.settings
@options.table_outputs
def value(
    source: str,
    node: str | None,
    before: str | None,
    sensitivity: float | None,
    specificity: float | None,
    wtp: float | None,
    **asked: Unpack[Asked],
) -> None:
    """Show what it is worth to know NODE before deciding, or rank all chance nodes."""
    if (sensitivity is None) != (specificity is None):
        raise PonderaError("a test needs both --sensitivity and --specificity.")
    outputs = Outputs(asked, source)
    model, settings = open_problem(source, asked)
    test = {"before": before, "sensitivity": sensitivity, "specificity": specificity}
    terms = {**settings, **test, "wtp": wtp}
    if node is None:
        outputs.deliver(pondera.rank_information(model, **terms))
    else:
        outputs.deliver(pondera.value_of_information(model, node, **terms))
