"""The commands that learn a network from cases, fit it, validate it and compare it with another."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import pondera
from pondera.base import progress
from pondera.base.errors import PonderaError
from pondera.cli import console, methods, options
from pondera.cli.arguments import flag, open_model, require_free
from pondera.cli.numbers import number
from pondera.cli.outputs import ModelOutput, Outputs, destinations_in

if TYPE_CHECKING:
    from pondera.learning.performance import Validation

_FEW_CELLS = 5000  # which are searched sooner than the kernel compiles


@click.command()
@options.cases
@options.model_file
@methods.links
@click.option("--target", "-t", metavar="NODE", help="For naive and tan: the class.")
@methods.search
@methods.selection
@methods.reading
@click.option("--bootstrap", type=int, metavar="N", help="Give links' strengths in N resamples.")
@click.option("--threshold", metavar="SHARE", help="The strength that -o keeps. By default 0.5.")
@options.dask
@options.as_json
def learn(
    file: Path,
    output: Path | None,
    bootstrap: int | None,
    threshold: str | None,
    dask: str | None,
    as_json: bool,
    **typed: Any,
) -> None:
    """Learn a network's links and numbers from a file of cases.

    CASES is a table (CSV, TSV, Excel, Parquet, .dbc, .dat) with a column for each variable.
    """
    from pondera.cli.cluster import connected
    from pondera.cli.learned import Learned
    from pondera.engine import jit

    if bootstrap is None:
        _refuse(methods.given({"threshold": threshold, "dask": dask}), "needs --bootstrap")
    least = _strength(threshold)
    saving = ModelOutput(output, file, *filter(None, [typed["model"]]))
    arguments = methods.given(typed)
    preparing = methods.taken(arguments, methods.PREPARING)
    with progress.task(f"Reading {file.name}"):
        cases = pondera.prepare(file, model=arguments.get("model"), **preparing)
    if bootstrap is None and cases.codes.size <= _FEW_CELLS:
        jit.expect_few_jobs()
    else:
        jit.allow(0)  # a search is many short jobs, and interpreting the first only delays the rest
    if bootstrap is None:
        with progress.task("Learning"):
            learned = Learned(cases, pondera.learn(cases, **arguments))
    else:
        with connected(dask) as client:
            strengths = pondera.link_strengths(cases, bootstrap, executor=client, **arguments)
        learned = Learned(cases, strengths.model(least), strengths, least)
    saving.deliver(learned.model, learned, as_json=as_json)


@click.command()
@options.source
@options.cases
@options.model_file
@methods.search
@methods.numbers
@click.option("--uncertain", is_flag=True, help="Make the counts Dirichlet parameters, for psa.")
@methods.reading
@options.as_json
@options.chart_file
def fit(
    source: str,
    file: Path,
    output: Path | None,
    as_json: bool,
    plot: Path | None,
    **typed: Any,
) -> None:
    """Fit a model's probabilities to a file of cases, by EM where values are missing."""
    saving = ModelOutput(output, source, file)
    charts = Outputs({"as_json": as_json, "output": None, "plot": plot}, source, file)
    model, arguments = open_model(source), methods.for_fitting(methods.given(typed))
    with progress.task(f"Fitting to {file.name}"):
        result = console.noted_once(lambda: pondera.estimate(model, file, **arguments))
    saving.deliver(result.model, result, as_json=as_json)
    charts.save_chart(result)


@click.command()
@click.argument("files", nargs=-1, metavar="[MODEL] CASES")
@click.option("--target", "-t", metavar="NODE", help="The node to predict from the other cells.")
@click.option("--folds", type=int, metavar="N", help="Cross-validate, in this many folds.")
@options.outputs
@methods.reading
@methods.search
@methods.numbers
@methods.links
@options.dask
def validate(
    files: Sequence[str], target: str | None, folds: int | None, dask: str | None, **typed: Any
) -> None:
    """Score a model, or a way of learning one, on cases that had no part in it.

    \b
    MODEL CASES            scores the model as it is.
    MODEL CASES --folds N  fits its numbers anew in each fold, with the options of fit.
    CASES --folds N        learns a network in each fold, with the options of learn.
    """
    if len(files) != 2 and (len(files) != 1 or folds is None):
        raise PonderaError("name a model and a file of cases, or with --folds the cases alone.")
    asked = destinations_in(typed)
    outputs = Outputs(asked, *files, *filter(None, [typed["model"]]))
    if asked.get("plot") and target is None:
        raise PonderaError("the charts are of a prediction. Name its node with --target.")
    arguments = methods.given(typed)
    reading = methods.taken(arguments, methods.READING) | {"target": target}
    if folds is not None:
        work = partial(_cross_validated, files, arguments, reading | {"folds": folds}, dask)
    else:
        _refuse(arguments | methods.given({"dask": dask}), "needs --folds")
        work = partial(pondera.validate, open_model(files[0]), files[1], **reading)
    with progress.task("Validating"):
        result = console.noted_once(work)
    outputs.deliver(result)


@click.command()
@click.argument("first", metavar="MODEL")
@click.argument("second", metavar="MODEL")
@options.table_outputs
@click.option("--plot", type=options.FILE, metavar="FILE", help="Draw both in one .svg file.")
@options.looks
def compare(
    first: str,
    second: str,
    as_json: bool,
    output: Path | None,
    plot: Path | None,
    layout: Any,
    theme: Any,
) -> None:
    """List the links in which two networks differ, but for directions that no data can tell."""
    outputs = Outputs({"as_json": as_json, "output": output}, first, second)
    if plot is not None:
        require_free(plot, first, second)
    comparison = pondera.compare(open_model(first), open_model(second))
    if plot is not None:
        pondera.draw(comparison, layout=layout, theme=theme).save(plot)
    outputs.deliver(comparison)


def _cross_validated(
    files: Sequence[str], arguments: dict[str, Any], terms: dict[str, Any], dask: str | None
) -> Validation:
    from pondera.cli.cluster import connected
    from pondera.learning.settings import METHODS

    learner: Any
    if len(files) == 2:
        fitting = methods.taken(arguments, (*methods.SEARCH, *methods.FITTING_ONLY))
        _refuse(arguments, "is for learning links. Leave it out, or leave out the model")
        learner, terms = open_model(files[0]), terms | methods.for_fitting(fitting)
    else:
        _refuse(methods.taken(arguments, methods.FITTING_ONLY), "needs a model to fit")
        terms |= methods.taken(arguments, ["discretise"]) | {"seed": arguments.get("seed", 0)}
        if "target" in METHODS.get(arguments.get("method", "").lower(), ()):
            arguments["target"] = terms["target"]
        learner = partial(pondera.learn, **arguments)
    with connected(dask) as client:
        return pondera.cross_validate(learner, files[-1], executor=client, **terms)


def _strength(text: str | None) -> float:
    """Read it before the resampling, after which the library would refuse it."""
    share = 0.5 if text is None else number(text, "--threshold")
    if not 0 < share <= 1:
        raise PonderaError("--threshold must be above 0 and at most 1, as in 0.5 or 50%.")
    return share


def _refuse(names: Iterable[str], cause: str) -> None:
    for name in names:
        raise PonderaError(f"{flag(name)} {cause}.")
