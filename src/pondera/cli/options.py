"""The arguments that commands share, each declared once."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

Source = Annotated[
    str, Argument(metavar="MODEL", help="A .toml, .bif or .pgmx file, or an example's name.")
]
Findings = Annotated[
    list[str] | None,
    Option(
        "--evidence",
        "-e",
        metavar="NODE=STATE",
        help="A finding: a state, a number, or likelihoods as yes:0.8,no:0.2. Repeatable.",
    ),
]
Case = Annotated[
    str | None, Option(metavar="NAME", help="Start from findings that are stored in the model.")
]
Do = Annotated[
    list[str] | None,
    Option(metavar="NODE=STATE", help="Force a state, whatever the node's parents. Repeatable."),
]
Policies = Annotated[
    list[str] | None,
    Option("--policy", metavar="DECISION=OPTION", help="Impose a choice. Repeatable."),
]
Wtp = Annotated[
    float | None, Option(metavar="PRICE", help="The willingness to pay for a unit of effect.")
]
Json = Annotated[bool, Option("--json", help="Print the result as JSON.")]
TableFile = Annotated[
    Path | None,
    Option("--output", "-o", metavar="FILE", help="Write a .csv, .tsv or .parquet file."),
]
