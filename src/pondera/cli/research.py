"""The commands that value a study, and that work out a budget."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

import click

import pondera
from pondera.base.errors import PonderaError, remedy
from pondera.cli import numbers, options
from pondera.cli.outputs import Outputs
from pondera.cli.settings import Asked, open_problem

if TYPE_CHECKING:
    from pondera.economics.studies import Study

_STUDY_SETTINGS = ("sd", "follow_up", "share")
_SHARES = re.compile(r"=\s*(rest\s*|[-+.\d\[][^=]*)$")


@click.command()
@options.source
@click.option(
    "--study",
    "studies",
    multiple=True,
    required=True,
    metavar="OUTCOME:PARAMETER",
    help="What is measured, as binomial:risk or normal:gain,sd=2,share=0.5. Repeatable.",
)
@click.option(
    "--size",
    "sizes",
    multiple=True,
    required=True,
    metavar="SIZES",
    help="Participants: a number, or a range as LOW:HIGH:STEP. Repeatable.",
)
@options.wtp
@options.count("10,000")
@options.draws_from
@options.seed
@options.population
@click.option("--delay", type=float, default=0, metavar="YEARS", help="Until the study reports.")
@click.option("--fixed-cost", type=float, metavar="COST", help="Of the study, whatever its size.")
@click.option("--participant-cost", type=float, metavar="COST", help="Of each participant.")
@options.most_strategies
@options.settings
@options.outputs
def evsi(
    source: str,
    studies: Sequence[str],
    sizes: Sequence[str],
    wtp: float | None,
    count: int | None,
    draws_from: Sequence[Path],
    seed: int | None,
    patients: float | None,
    years: float | None,
    population_discount: str | None,
    delay: float,
    fixed_cost: float | None,
    participant_cost: float | None,
    **asked: Unpack[Asked],
) -> None:
    """Value a study at each size. Given its cost, find the size with the most net benefit."""
    from pondera.cli.draws import simulated
    from pondera.economics.evsi import Funding, checked_sizes
    from pondera.economics.population import population_of

    outputs, design = Outputs(asked, source, *draws_from), [*map(_study, studies)]
    counts = checked_sizes(size for text in sizes for size in numbers.series(text, "--size"))
    rate = numbers.number(population_discount or "0", "--population-discount")
    costs: dict[str, Any] = {
        "delay": delay,
        "fixed_cost": fixed_cost,
        "participant_cost": participant_cost,
    }
    Funding(population_of(patients, years, rate), **costs)  # refused before any draw is made
    model, terms = open_problem(source, asked)
    if model.criteria and wtp is None:
        raise PonderaError("a study's value depends on the price of effect. Give --wtp.")
    draws = simulated(model, count, seed, draws_from, **terms)
    outputs.deliver(
        draws.evsi(design, counts, wtp, patients=patients, years=years, discount=rate, **costs)
    )


@click.command()
@options.source
@click.option(
    "--current",
    multiple=True,
    required=True,
    metavar="STRATEGY[=SHARES]",
    help="Its share without the change: one, one a year as 10%,20%, or else the rest. Repeatable.",
)
@click.option(
    "--future",
    multiple=True,
    required=True,
    metavar="STRATEGY[=SHARES]",
    help="Its share with the change, in the same way. Repeatable.",
)
@click.option("--eligible", type=float, default=0, metavar="N", help="Patients there at the start.")
@click.option("--entrants", default="0", metavar="N", help="New patients a year, or in each year.")
@click.option("--years", type=int, default=5, metavar="N", help="By default 5.")
@options.settings
@options.one_draw
@options.outputs
def budget(
    source: str,
    current: Sequence[str],
    future: Sequence[str],
    eligible: float,
    entrants: str,
    years: int,
    **asked: Unpack[Asked],
) -> None:
    """Show what a change in the strategies' market shares costs in each year, undiscounted."""
    outputs = Outputs(asked, source)
    model, terms = open_problem(source, asked)
    terms |= {
        "current": _market(current, "--current"),
        "future": _market(future, "--future"),
        "entrants": _yearly(entrants, "--entrants"),
    }
    outputs.deliver(pondera.budget_impact(model, eligible=eligible, years=years, **terms))


def _study(text: str) -> Study:
    head, *rest = text.split(",")
    outcome, sign, parameter = map(str.strip, head.partition(":"))
    if not sign:
        raise PonderaError(f"--study: {text!r} has no ':'. Write it as binomial:PARAMETER.")
    settings = numbers.by_name(
        (one.replace("follow-up", "follow_up") for one in rest), "--study", numbers.number
    )
    for name in settings:
        if name not in _STUDY_SETTINGS:
            raise PonderaError(f"--study has no setting {name!r}. {remedy(name, _STUDY_SETTINGS)}")
    return pondera.Study(outcome, parameter, **settings)


def _yearly(text: str, option: str) -> float | list[float]:
    values = numbers.series(text, option)
    return values if values[1:] else values[0]


def _market(texts: Sequence[str], option: str) -> dict[str, float | list[float] | str]:
    """A strategy with no share takes the rest. Its own name may hold a '='."""
    given = (text if _SHARES.search(text) else f"{text}=rest" for text in texts)
    return numbers.by_name(given, option, _share)


def _share(text: str, option: str) -> float | list[float] | str:
    return text if text == "rest" else _yearly(text, option)
