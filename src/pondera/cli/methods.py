"""The options of reading cases, learning links and fitting numbers, and their library arguments.

Each has the name of its argument, so that the library's messages fit the command line too.
"""

import csv
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from pondera.base.errors import PonderaError
from pondera.cli.arguments import flag, open_model, refuse_together
from pondera.cli.numbers import by_name, number
from pondera.cli.options import together


def _repeatable(name: str, metavar: str, meaning: str, **more: Any) -> Any:
    return click.option(name, multiple=True, metavar=metavar, help=f"{meaning} Repeatable.", **more)


def _count(name: str, meaning: str) -> Any:
    return click.option(name, type=int, metavar="N", help=meaning)


reading = together(
    _repeatable("--ignore", "COLUMN", "Leave out a column, such as an id."),
    _repeatable(
        "--missing", "[COLUMN=]RULE", "keep for EM (the default), erase the row, or make a state."
    ),
    _repeatable("--na", "[COLUMN=]RULE", "Whether NA among labels is missing or a state."),
    click.option("--weights", metavar="COLUMN", help="How many cases each row stands for."),
    click.option("--sheet", metavar="NAME", help="Which sheet of a workbook to read."),
)
selection = together(
    _repeatable("--variables", "COLUMN", "Use only this column."),
    click.option("--model-variables", is_flag=True, help="Use only the nodes of --model."),
)
links = together(
    _repeatable(
        "--discretise", "[COLUMN=]RULE", "As width:3, frequency:4, mdl:TARGET, cuts:10,20 or none."
    ),
    click.option("--method", metavar="order|hc|pc|naive|tan", help="By default order."),
    click.option(
        "--score",
        metavar="NAME",
        help="For order and hc: sparse (the default), bic (that of --bootstrap), mdl, aic, k2, "
        "bd, bdeu or entropy.",
    ),
    click.option("--alpha", metavar="NUMBER", help="The prior of the scores bd and bdeu."),
    _count("--tabu", "For hc: the steps to try past a peak."),
    click.option("--test", metavar="NAME", help="For pc: g (the default) or chi2."),
    click.option("--significance", metavar="LEVEL", help="For pc. By default 0.05."),
    _count("--max-given", "For pc: the most variables that a test is given."),
    _count("--max-parents", "The most parents of a node."),
    _repeatable("--required", "FROM TO", "A link that must be there.", nargs=2),
    _repeatable("--forbidden", "FROM TO", "A link that must not be there.", nargs=2),
    _repeatable("--tiers", "A,B", "A tier, the earliest first. No link runs to an earlier one."),
    click.option("--model", metavar="MODEL", help="Take states and positions from this network."),
    _repeatable("--allow", "EDITS", "With --start: any of add,remove,reverse, or none."),
)
numbers = together(
    _repeatable("--experience", "[NODE=]CASES", "Count the present numbers as this many cases."),
    _repeatable("--fixed", "NODE", "Keep a node's numbers."),
    _repeatable("--overwrite", "NODE", "Fit a node, or * for all, though it loses its form."),
    click.option("--tolerance", metavar="GAIN", help="EM stops at this gain for each case."),
    _count("--max-iterations", "The most steps of EM. By default 1000."),
)
search = together(
    click.option("--prior", metavar="COUNT", help="Added to each cell's count. By default 0.5."),
    click.option(
        "--start", is_flag=True, help="Begin at the model: its links to learn, its numbers to fit."
    ),
    _count("--restarts", "Further random starts, of which the best is kept."),
    _count("--seed", "Chooses whatever is random. By default 0."),
)

READING = ("ignore", "missing", "na", "weights", "sheet")
PREPARING = (*READING, "variables", "discretise")
FITTING_ONLY = ("experience", "fixed", "overwrite", "tolerance", "max_iterations")
SEARCH = ("prior", "start", "restarts", "seed")


def given(typed: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments for the options that were used, so the library's defaults hold."""
    used = {n: v for n, v in typed.items() if v is not None and v is not False and v != ()}
    if used.pop("model_variables", False):
        refuse_together(model_variables=True, variables=used.get("variables"))
        return given(used) | {"variables": "model"}
    return {n: _READERS[n](v, flag(n)) if n in _READERS else v for n, v in used.items()}


def for_fitting(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {**arguments, "start": "model"} if "start" in arguments else dict(arguments)


def taken(arguments: dict[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """Remove some of the arguments, and return them."""
    return {name: arguments.pop(name) for name in names if name in arguments}


def _rules(texts: Sequence[str], option: str) -> dict[str, str] | None:
    from pondera.data.rules import by_column

    try:
        return by_column(texts)
    except PonderaError as error:
        raise PonderaError(f"{option}: {error}") from None


def _names(text: str) -> list[str]:
    """Split at commas, except within double quotes."""
    rows = csv.reader(text.splitlines(), skipinitialspace=True)
    return [name.strip() for row in rows for name in row if name.strip()]


def _edits(texts: Sequence[str], _: str) -> list[str]:
    edits = [edit for text in texts for edit in _names(text)]
    return [] if edits == ["none"] else edits


def _experience(texts: Sequence[str], option: str) -> float | dict[str, float]:
    if len(texts) == 1 and "=" not in texts[0]:
        return number(texts[0], option)
    return by_name(texts, option, number)


_READERS: dict[str, Callable[[Any, str], Any]] = {
    **dict.fromkeys(("discretise", "missing", "na"), _rules),
    **dict.fromkeys(("alpha", "significance", "prior", "tolerance"), number),
    "tiers": lambda texts, _: [*map(_names, texts)],
    "model": lambda source, _: open_model(source),
    "allow": _edits,
    "experience": _experience,
    "overwrite": lambda names, _: "*" in names or names,
}
