"""The arguments that commands share, each declared once."""

from pathlib import Path

import click

FILE = click.Path(path_type=Path, readable=False)  # the library says what is wrong with a path

source = click.argument("source", metavar="MODEL")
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
policies = click.option(
    "--policy",
    "policies",
    multiple=True,
    metavar="DECISION=OPTION",
    help="Impose a choice. Repeatable.",
)
wtp = click.option(
    "--wtp", type=float, metavar="PRICE", help="The willingness to pay for a unit of effect."
)
as_json = click.option("--json", "as_json", is_flag=True, help="Print the result as JSON.")
table_file = click.option(
    "--output", "-o", type=FILE, metavar="FILE", help="Write a .csv, .tsv or .parquet file."
)
model_file = click.option(
    "--output", "-o", type=FILE, metavar="FILE", help="Write a .toml, .bif or .pgmx file."
)
