"""Scoring a model, or a way of learning one, on cases that had no part in it."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple, TypeAlias, Unpack

import numpy as np

from pondera.base import progress
from pondera.base.arrays import Floats, Ints
from pondera.base.errors import ModelError, PonderaError, UnknownName, listing, remedy
from pondera.data.dataset import Dataset
from pondera.data.preparation import Reading
from pondera.data.table import table_of
from pondera.engine import chunks
from pondera.learning.fitting import FitOptions, estimate
from pondera.learning.folds import Source, column_of, dealt, pieces_of, split
from pondera.learning.forecasts import Forecasts
from pondera.learning.likelihood import Likelihood, case_logs
from pondera.learning.matching import matched, weights_of
from pondera.learning.performance import Validation
from pondera.model import Intervals, Model, Role
from pondera.model.names import whole_number

Learner: TypeAlias = Callable[[Dataset], Model]


class _Scores(NamedTuple):
    logs: Floats  # by case
    joints: Floats  # the same with the target in each state, as (case, state)
    notes: tuple[str, ...] = ()


class _Trial(NamedTuple):
    """All that the folds share."""

    learner: Model | Learner
    options: FitOptions
    data: Dataset
    folds: Ints
    target: str | None


def validate(
    model: Model, cases: Any, target: str | None = None, **reading: Unpack[Reading]
) -> Validation:
    """Score a model as it is, on cases that it was not fitted to.

    The `target` is predicted in each case from that case's other cells.

    >>> import pondera, polars
    >>> cases = polars.DataFrame({"Disease": ["present", "absent"], "Test": ["positive"] * 2})
    >>> validate(pondera.example("disease-test"), cases, target="Disease").accuracy
    0.5
    """
    data = matched(model, cases, **reading)
    _check_target(model, data, target)
    return _result(data, target, None, _score(model, data, target))


def cross_validate(
    learner: Model | Learner,
    cases: Any,
    *,
    target: str | None = None,
    folds: int = 10,
    executor: Executor | None = None,
    discretise: Any = None,
    trust_intervals: bool = False,
    **options: Unpack[FitOptions],
) -> Validation:
    """Score each fold of the cases with a model made from the other folds.

    A model keeps its links and has its numbers fitted anew, with the options of `fit`. A function
    from cases to a model, such as `functools.partial(pondera.learn, method="pc")`, is run anew.
    Each fold gets its share of each state of the `target`, and `seed` chooses which cases.

    `discretise` prepares the cases for a function. Cuts that are chosen by a target ("mdl") are
    chosen again in each fold, as cuts that had seen the held-out cases would flatter the scores.
    For that reason cases that already have intervals are refused, unless `trust_intervals` says
    that no target had a part in them.
    """
    seed = whole_number(options.get("seed", 0), "the seed", 0)
    count = whole_number(folds, "the number of folds", 2)
    reading: Any = {n: options.pop(n) for n in Reading.__annotations__ if n in options}  # type: ignore[misc]
    if isinstance(learner, Model):
        if discretise is not None:
            raise PonderaError("a model has intervals of its own. Leave out 'discretise'.")
        source, data = None, matched(learner, cases, **reading)
    else:
        _check_learner(learner, options)
        if isinstance(cases, Dataset) and target is not None and not trust_intervals:
            _refuse_intervals(cases)
        source = Source(table_of(cases, (), reading.pop("sheet", None)), discretise, reading)
        data = source.data
    _check_target(learner, data, target)
    pieces = pieces_of(data, count)
    places = dealt(split(source.blind() if source else data, pieces), target, count, seed)
    trial = _Trial(learner, options, data := split(data, pieces), places, target)
    jobs = (
        partial(_run_fold, trial, fold, source.cut_by(places != fold, pieces))
        if source and source.supervised
        else partial(_run_fold, trial, fold)
        for fold in range(count)
    )
    with chunks.results(jobs, count, executor, "Cross-validating") as results:
        logs, joints, notes = zip(*results, strict=True)
    back = np.argsort(np.argsort(trial.folds, kind="stable"))
    remarks = tuple(dict.fromkeys(note for own in notes for note in own))
    scores = _Scores(np.concatenate(logs)[back], np.concatenate(joints)[back], remarks)
    return _result(data, target, trial.folds, scores)


def _check_learner(learner: object, options: FitOptions) -> None:
    if not callable(learner):
        raise PonderaError(f"give a model, or a function that learns one, and not {learner!r:.60}.")
    if early := getattr(learner, "keywords", {}).keys() & {*Reading.__annotations__, "discretise"}:
        raise PonderaError(
            f"the function gets cases that are already prepared. Give {listing(sorted(early))} "
            "to the cross-validation instead."
        )
    if unused := options.keys() - {"seed"}:
        raise PonderaError(
            f"options for fitting a model were given with a function: {listing(sorted(unused))}. "
            "Give them to the function itself."
        )


def _refuse_intervals(data: Dataset) -> None:
    if names := [name for name, domain in data.domains.items() if isinstance(domain, Intervals)]:
        raise PonderaError(
            f"the intervals of {listing(names)} were chosen before the cases were split, and if "
            "the target chose them the scores would flatter. Give the raw cases and 'discretise', "
            "or set 'trust_intervals' if it did not."
        )


def _check_target(model: object, data: Dataset, target: str | None) -> None:
    if target is None:
        return
    if isinstance(model, Model) and model[target].role is not Role.CHANCE:
        raise ModelError.at(target, "only a chance node can be predicted. Choose another target.")
    if target not in data.domains:
        raise UnknownName(f"the cases have no column {target!r}. {remedy(target, data.domains)}")
    if column_of(data, target).max() < 0:
        raise PonderaError(f"column {target!r} is blank in every case. Choose another target.")


def _run_fold(trial: _Trial, fold: int, recut: Dataset | None = None) -> _Scores:
    data = replace(trial.data if recut is None else recut, notes=())
    training, held_out = (
        data.take(np.flatnonzero(rows)) for rows in (trial.folds != fold, trial.folds == fold)
    )
    notes: tuple[str, ...] = ()
    with progress.reported_to(None):
        if isinstance(trial.learner, Model):
            fitted = estimate(trial.learner, training, **trial.options)
            model, notes = fitted.model, (*fitted.notes, *fitted.cautions)
        elif not isinstance(model := trial.learner(training), Model):
            raise PonderaError(f"the function must return a model, and it gave {model!r:.60}.")
        return _score(model, held_out, trial.target)._replace(notes=notes)


def _score(model: Model, data: Dataset, target: str | None) -> _Scores:
    joints = np.empty((len(data), 0))
    if target is not None:
        states, trying = data.domains[target].states, replace(data, codes=data.codes.copy())
        joints = np.full((len(data), len(states)), -np.inf)
        for at, state in enumerate(states):
            if model[target].domain.find(state) is not None:
                column_of(trying, target)[column_of(data, target) >= 0] = at
                joints[:, at] = case_logs(model, matched(model, trying))
    return _Scores(case_logs(model, matched(model, data)), joints)


def _result(data: Dataset, target: str | None, folds: Ints | None, scores: _Scores) -> Validation:
    weights, notes = weights_of(data), [*data.notes, *scores.notes]
    labelled, forecasts = np.empty(0, dtype=np.int64), None
    if target is not None:
        actual = column_of(data, target).astype(np.int64)
        labelled = np.flatnonzero(actual >= 0)
        joints = scores.joints[labelled]
        is_unanswered = joints.max(axis=1) == -np.inf
        joints[is_unanswered] = 0.0  # leaving them out would flatter the model
        logs = joints - np.logaddexp.reduce(joints, axis=1, keepdims=True)
        forecasts = Forecasts(
            data.domains[target].states, logs, actual[labelled], weights[labelled]
        )
        if blank := len(data) - len(labelled):
            notes.append(f"only the likelihood covers rows that leave {target!r} blank: {blank:,}.")
        if unanswered := int(is_unanswered.sum()):
            notes.append(
                f"rows that are impossible whatever {target!r} is were given even chances: "
                f"{unanswered:,}. Fit with a prior above 0."
            )
    likelihood = Likelihood(scores.logs, weights, data.rows, tuple(notes))
    return Validation(likelihood, folds, target, labelled, forecasts)
