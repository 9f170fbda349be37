"""The commands that move chosen parameters, and show what the decision does."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, Unpack

import click

import pondera
from pondera.base.result import Result
from pondera.cli import numbers, options
from pondera.cli.outputs import Outputs
from pondera.cli.settings import Asked, open_problem


class _Analysis(Asked):
    source: str
    wtp: float | None


class _Varied(_Analysis):
    spread: str | None


_analysis = options.together(
    options.wtp, options.most_strategies, options.settings, options.outputs
)
_varied = options.together(
    click.option(
        "--spread", metavar="SHARE", help="Vary a parameter that has no range by this, as 20%."
    ),
    _analysis,
)
_points = click.option("--points", type=int, metavar="N", help="How many values to try in a range.")
_between = click.option("--between", metavar="LOW:HIGH", help="The range, in place of its own.")
_ranges = click.option(
    "--range",
    "ranges",
    multiple=True,
    metavar="PARAMETER=LOW:HIGH",
    help="A range, in place of the parameter's own. Repeatable.",
)
_one_at_a_time = options.together(
    click.argument("vary", nargs=-1, metavar="[PARAMETER]..."),
    click.option(
        "--outcome",
        default="net_benefit",
        metavar="net_benefit|icer|cost|effect",
        help="What to follow.",
    ),
    click.option(
        "--compare",
        multiple=True,
        metavar="STRATEGY",
        help="Give it once or twice. By default, the best and the runner-up.",
    ),
    _ranges,
)


@click.command()
@options.source
@_one_at_a_time
@_varied
def tornado(
    vary: Sequence[str],
    outcome: str,
    compare: Sequence[str],
    ranges: Sequence[str],
    **asked: Unpack[_Varied],
) -> None:
    """Rank parameters by how far each moves an outcome."""
    own = {"vary": vary, "outcome": outcome, "compare": compare, "ranges": _ends_of(ranges)}
    _vary(pondera.tornado, asked, **own)


@click.command()
@options.source
@_one_at_a_time
@_points
@_varied
def spider(
    vary: Sequence[str],
    outcome: str,
    compare: Sequence[str],
    ranges: Sequence[str],
    points: int | None,
    **asked: Unpack[_Varied],
) -> None:
    """Show an outcome against each parameter's relative change."""
    own = {"vary": vary, "outcome": outcome, "compare": compare, "ranges": _ends_of(ranges)}
    _vary(pondera.spider, asked, points=points, **own)


@click.command("one-way")
@options.source
@click.argument("parameter")
@click.option("--values", metavar="A,B,...", help="The values to try, or LOW:HIGH:STEP.")
@_between
@_points
@_varied
def one_way(
    parameter: str,
    values: str | None,
    between: str | None,
    points: int | None,
    **asked: Unpack[_Varied],
) -> None:
    """Show every strategy's cost and effect along one parameter."""
    listed = None if values is None else numbers.series(values, "--values")
    own = {"values": listed, "between": _ends(between), "points": points}
    _vary(pondera.one_way, asked, parameter=parameter, **own)


@click.command("two-way")
@options.source
@click.argument("first")
@click.argument("second")
@click.option(
    "--values", multiple=True, metavar="PARAMETER=A,B,...", help="The values to try. Repeatable."
)
@_ranges
@_points
@_varied
def two_way(
    first: str,
    second: str,
    values: Sequence[str],
    ranges: Sequence[str],
    points: int | None,
    **asked: Unpack[_Varied],
) -> None:
    """Show the best strategy at each pair of values of two parameters."""
    listed = numbers.by_name(values, "--values", numbers.series)
    own = {"values": listed, "ranges": _ends_of(ranges), "points": points}
    _vary(pondera.two_way, asked, first=first, second=second, **own)


@click.command()
@options.source
@click.argument("parameter")
@_between
@_points
@_varied
def threshold(
    parameter: str, between: str | None, points: int | None, **asked: Unpack[_Varied]
) -> None:
    """Find the values of a parameter at which the best strategy changes."""
    _vary(pondera.threshold, asked, parameter=parameter, between=_ends(between), points=points)


@click.command()
@options.source
@click.argument("file", type=options.FILE, metavar="SCENARIOS")
@_analysis
def scenarios(file: Path, **asked: Unpack[_Analysis]) -> None:
    """Set named scenarios beside the base case.

    SCENARIOS is a TOML file with a table of options for each.
    """
    _run(pondera.scenarios, asked, {"named": file}, file)


def _vary(analysis: Callable[..., Result], asked: _Varied, **own: Any) -> None:
    """Pass on only what was typed, so that the analysis keeps its defaults."""
    spread = None if asked["spread"] is None else numbers.number(asked["spread"], "--spread")
    typed = {name: value for name, value in own.items() if value not in (None, ())}
    _run(analysis, asked, typed | {"spread": spread})


def _run(
    analysis: Callable[..., Result], asked: _Analysis, own: dict[str, Any], *inputs: Path
) -> None:
    outputs = Outputs(asked, asked["source"], *inputs)
    model, terms = open_problem(asked["source"], asked)
    outputs.deliver(analysis(model, wtp=asked["wtp"], **terms, **own))


def _ends(text: str | None) -> tuple[float, float] | None:
    return None if text is None else numbers.ends(text, "--between")


def _ends_of(texts: Sequence[str]) -> dict[str, tuple[float, float]]:
    return numbers.by_name(texts, "--range", numbers.ends)
