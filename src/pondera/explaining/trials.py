"""Finding out whether a model can be analysed, by trying."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any

from pondera.base.errors import ModelError, PonderaError, PonderaWarning, TooLarge
from pondera.decisions.checks import blind_restrictions
from pondera.decisions.options import Options
from pondera.decisions.solve import solve
from pondera.decisions.tracking import track
from pondera.economics.sampling import draw_parameters
from pondera.inference.continuous.discretising import discretise
from pondera.inference.continuous.linear import NotGaussian
from pondera.inference.posterior import infer
from pondera.lowering.hybrid import is_hybrid
from pondera.markov.columns import is_random
from pondera.model import Kind, Model, Role
from pondera.model.blanks import left_to_draw
from pondera.model.timing import split
from pondera.signs.worlds import qualitative

DRAWS, SEED = 200, 0
_SAMPLES, _BINS = 5000, 8


def failures_of(model: Model, options: Options, limits: dict[str, None]) -> list[str]:
    """Return what stops the analyses, and note in `limits` what only restricts them."""
    if left_to_draw(model):
        limits["Its blank numbers are left to its statements. Use qualitative."] = None
        return failure("", partial(_draw_worlds, model))
    if model.statements and can_be_drawn(model) and (broken := broken_statements(model, SEED)):
        return broken
    if model.is_network:
        asking = partial(_answer, partial(infer, model), limits)
        failures = failure("", partial(asking, options.get("evidence")))
        for name, case in () if failures else model.cases.items():
            failures += failure(f"stored case {name!r}: ", partial(asking, case))
        return failures
    if not is_continuous(model):
        return failure("", partial(_solve, model, options)) or blind_restrictions(model)
    if model.kind is Kind.MID:
        limits["It has continuous nodes, which only track follows."] = None
        policies = {**_first_options(model), **(options.get("policies") or {})}
        tracking = partial(track, model, policies=policies)
        return failure("", partial(_answer, tracking, limits, options.get("evidence")))
    limits["It has continuous nodes. Give them bins, or use discretise, before solving it."] = None
    return failure("", partial(_solve_binned, model, options))


def can_be_drawn(model: Model) -> bool:
    return model.kind not in (Kind.MID, Kind.DAN) and not is_continuous(model)


def broken_statements(model: Model, seed: int) -> list[str]:
    with suppress(TooLarge):  # which is no fault of a model that has all its numbers
        try:
            qualitative(model, 1, seed=seed)
        except ModelError as error:
            return [str(error)]
    return []


def _draw_worlds(model: Model) -> None:
    """Draw some numbers, which shows that the statements agree, and analyse one set of them."""
    with warnings.catch_warnings(action="ignore", category=PonderaWarning):  # of so short a run
        one = qualitative(model, 1, seed=SEED).model(0)
    for failure in failures_of(one, {}, {}):
        raise PonderaError(failure)


def _answer(query: Callable[..., object], limits: dict[str, None], case: Any = None) -> None:
    try:
        query(case)
    except (NotGaussian, TooLarge):
        query(case, method="importance", samples=_SAMPLES, seed=SEED)
        limits["An exact answer is out of reach. Use --method importance."] = None


def _solve(model: Model, options: Options) -> None:
    # Any price will do: that a cost needs one is no fault of the model.
    solve(model, wtp=1.0 if model.criteria else None, **quick(options))


def quick(options: Options) -> Options:
    return {"exact": False, **options}


def _solve_binned(model: Model, options: Options) -> None:
    with warnings.catch_warnings(action="ignore", category=PonderaWarning):  # of a copy
        _solve(discretise(model, _BINS), options)


def is_continuous(model: Model) -> bool:
    return is_hybrid(model) or any(is_random(model.family(node.name)) for node in model)


def _first_options(model: Model) -> dict[str, str]:
    undecided = (node for node in model if node.role is Role.DECISION and node.relation is None)
    return {split(node.name)[0]: node.states[0] for node in undecided}


def unsound_draw(model: Model, count: int, seed: int, drawn: Sequence[str] | None) -> list[str]:
    """Report the first draw of the parameters that the model's checks refuse."""
    draws = draw_parameters(model, count, seed, drawn)
    for at in range(count):
        try:
            model.copy().set_values({name: values[at].tolist() for name, values in draws.items()})
        except PonderaError as error:
            return [f"in draw {at} from seed {seed}, {error}"]
    return []


def failure(where: str, analysis: Callable[[], object]) -> list[str]:
    try:
        analysis()
    except PonderaError as error:
        return [f"{where}{error}"]
    return []
