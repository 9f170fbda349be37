"""The arguments that commands share, each declared once."""

import os
import sys
from collections.abc import Callable
from functools import reduce
from pathlib import Path
from typing import Any

import click

_Decorator = Callable[[Callable[..., Any]], Callable[..., Any]]


def together(*options: _Decorator) -> _Decorator:
    return lambda command: reduce(lambda so_far, option: option(so_far), options[::-1], command)


def count(usual: str) -> _Decorator:
    """Declare how many draws to make. It is read as a float, so that 1e6 can be typed."""
    meaning = f"How many draws. By default {usual}."
    return click.option("--count", "-n", type=float, metavar="N", help=meaning)


def targets(meaning: str) -> _Decorator:
    return click.option(
        "--target", "-t", "targets", multiple=True, metavar="NODE", help=f"{meaning} Repeatable."
    )


def as_path(word: str) -> Path:
    """In an ASCII locale, give the system the bytes that were typed."""
    is_ascii = sys.getfilesystemencoding() == "ascii"
    return Path(os.fsdecode(word.encode(errors="surrogateescape")) if is_ascii else word)


class _File(click.Path):
    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        return super().convert(as_path(str(value)), param, ctx)


FILE = _File(path_type=Path, readable=False)  # the library says what is wrong with a path

source = click.argument("source", metavar="MODEL")
cases = click.argument("file", type=FILE, metavar="CASES")
findings = click.option(
    "--evidence",
    "-e",
    "findings",
    multiple=True,
    metavar="NODE=STATE",
    help="A finding: a state, a number, or likelihoods as yes:0.8,no:0.2. Repeatable.",
)
case = click.option("--case", metavar="NAME", help="Start from findings stored in the model.")
do = click.option(
    "--do",
    multiple=True,
    metavar="NODE=STATE",
    help="Force a state, whatever the node's parents. Repeatable.",
)
method = together(
    click.option(
        "--method",
        default="exact",
        metavar="exact|importance|weighting|loopy|discretise",
        help="Any but the first is approximate. If in doubt, importance.",
    ),
    click.option("--samples", type=int, metavar="N", help="How many to draw. By default 100,000."),
    click.option("--seed", type=int, metavar="N", help="By default one is drawn, and printed."),
)
no_evidence = click.option(
    "--no-evidence", is_flag=True, help="Ignore the model's pre-resolution findings."
)
policy = click.option(
    "--policy",
    "policies",
    multiple=True,
    metavar="DECISION=OPTION",
    help="Impose a choice, or chances as yes:0.3,no:0.7. Repeatable.",
)
premises = together(
    findings,
    case,
    no_evidence,
    policy,
    click.option(
        "--exact/--no-exact",
        default=None,
        help="Whether to search all of a LIMID's strategies. By default, if that is cheap.",
    ),
)
settings = together(
    premises,
    click.option("--horizon", type=int, metavar="CYCLES", help="How long a Markov model runs."),
    click.option(
        "--counting",
        metavar="end|start|half|simpson",
        help="Which slices earn. Or a weight for each from slice 0, as 0.5,1,0.5.",
    ),
    click.option(
        "--discount",
        "discounts",
        multiple=True,
        metavar="[CRITERION=]RATE",
        help="As 0.06 or 6%, for one criterion or for all. Repeatable.",
    ),
    click.option(
        "--exclude", multiple=True, metavar="NODE", help="Leave out a utility. Repeatable."
    ),
    click.option(
        "--set",
        "assignments",
        multiple=True,
        metavar="PARAMETER=VALUE",
        help="Give a parameter, or a component of one, another value. Repeatable.",
    ),
)
one_draw = together(
    click.option("--draw", type=int, metavar="N", help="Use the parameters of this draw of psa."),
    click.option("--seed", "draw_seed", type=int, metavar="N", help="The seed of that psa."),
)
seed = click.option("--seed", type=int, metavar="N", help="One seed always gives the same result.")
population = together(
    click.option(
        "--patients", type=float, metavar="N", help="Those who gain from it in each year."
    ),
    click.option(
        "--years", type=float, metavar="N", help="For how long the technology will be used."
    ),
    click.option("--population-discount", metavar="RATE", help="Of those years. By default 0."),
)
draws_from = click.option(
    "--draws-from",
    type=FILE,
    multiple=True,
    metavar="TABLE",
    help="Take the parameters that it has columns for from its rows. Repeatable, for chains.",
)
most_strategies = click.option(
    "--most-strategies",
    type=int,
    metavar="N",
    help="Past this many, compare only those that can be the best. By default 100.",
)
then = click.option(
    "--then",
    multiple=True,
    metavar="NODE=STATE",
    help="A finding made after solving, which changes no decision. Repeatable.",
)
tree = together(
    click.option("--tree", is_flag=True, help="Show the decision tree."),
    click.option("--fold", is_flag=True, help="In the tree, close the options not taken."),
    click.option("--depth", type=int, metavar="N", help="Show only N levels of the tree."),
)
wtp = click.option(
    "--wtp", type=float, metavar="PRICE", help="The willingness to pay for a unit of effect."
)
dask = click.option("--dask", metavar="ADDRESS", help="Use the Dask scheduler at tcp://HOST:PORT.")
looks = together(
    click.option(
        "--layout", default="stored", metavar="stored|auto|down|right", help="Where nodes go."
    ),
    click.option("--theme", default="auto", metavar="auto|light|dark", help="The colours."),
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
table_file = click.option(
    "--output", "-o", type=FILE, metavar="FILE", help="Write a .csv, .tsv, .xlsx or .parquet."
)
table_outputs = together(as_json, table_file)
chart_file = click.option(
    "--plot", type=FILE, metavar="FILE", help="Write a .html, .png, .svg or .pdf."
)
outputs = together(
    table_outputs,
    chart_file,
    click.option("--chart", metavar="KIND", help="Which of the result's charts to plot."),
)
model_file = click.option(
    "--output", "-o", type=FILE, metavar="FILE", help="Write a model file, such as a .toml."
)
