"""Finding out whether a model can be analysed, by trying."""

import warnings
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NamedTuple, cast

import pondera
from pondera.base.errors import ModelError, PonderaError, PonderaWarning, TooLarge
from pondera.base.text import printable
from pondera.cli.draws import rerunnable
from pondera.cli.settings import Settings, open_problem
from pondera.decisions.checks import blind_restrictions
from pondera.decisions.options import Options, configured
from pondera.economics.audit import Audit, audit
from pondera.economics.doubts import doubts
from pondera.economics.sampling import draw_parameters
from pondera.inference.continuous.linear import NotGaussian
from pondera.inference.continuous.question import is_hybrid
from pondera.markov.columns import is_random
from pondera.model import Kind, Model, Role
from pondera.model.blanks import left_to_draw
from pondera.model.timing import split

_DRAWS, _SAMPLES, _BINS, _SEED = 200, 5000, 8, 0


class Checkup(NamedTuple):
    source: str
    model: Model | None  # None if the file did not load
    problems: list[str]
    doubts: Sequence[str] = ()  # which stop no analysis
    limits: Sequence[str] = ()  # the analyses that a sound model needs in place of the usual ones
    audit: Audit | None = None  # of a Markov model

    def to_dict(self) -> dict[str, Any]:
        about = {}
        if (model := self.model) is not None:
            about = {"kind": model.kind, "nodes": len(model), "links": len(model.links)}
        found = {"ok": not self.problems, "problems": self.problems, "doubts": list(self.doubts)}
        limits = {"limits": list(self.limits)} if self.limits else {}
        tests = {"audit": self.audit.to_dict()["checks"]} if self.audit else {}
        return {"source": self.source, **about, **found, **limits, **tests}

    def __str__(self) -> str:
        if self.model is None:
            return self.problems[0]  # which names the file itself
        lines = self.problems or [f"{repr(self.model)[1:-1]}. No problems."]
        lines = [*lines, *self.limits, *(f"Is this meant? {doubt}" for doubt in self.doubts)]
        checks = self.audit.checks if self.audit else ()
        lines += [str(check) for check in checks if check.status != "failed"]
        return "\n".join(printable(f"{self.source}: {line}") for line in lines)


def checkup(source: str, dead: Sequence[str], settings: Settings) -> Checkup:
    """Load a model, and list what is missing in it, or else what stops its analyses."""
    try:
        model, terms = open_problem(source, settings)
        options = cast("Options", {key: one for key, one in terms.items() if one is not None})
        model = configured(model, options)
    except PonderaError as error:
        return Checkup(source, None, [str(error)])
    limits: dict[str, None] = {}
    problems = model.problems() or _failures(model, options, limits) or _in_draws(model, options)
    if problems:
        return Checkup(source, model, problems)
    tests = _audited(model, dead, options, limits)
    failed = [str(check) for check in tests.checks if check.status == "failed"] if tests else []
    return Checkup(source, model, failed, doubts(model), list(limits), tests)


def _audited(
    model: Model, dead: Sequence[str], options: Options, limits: dict[str, None]
) -> Audit | None:
    if not dead and (model.kind is not Kind.MID or _is_continuous(model) or left_to_draw(model)):
        return None
    try:
        return audit(model, dead=dead or None, **options)
    except PonderaError as error:
        if dead:
            raise
        limits[f"The tests of its cohort could not be run: {error}"] = None
        return None


def _failures(model: Model, options: Options, limits: dict[str, None]) -> list[str]:
    """Return what stops the analyses, and note in `limits` what only restricts them."""
    if left_to_draw(model):
        limits["Its blank numbers are left to its statements. Use qualitative."] = None
        return _failure("", partial(_draw_worlds, model))
    if model.statements and _can_be_drawn(model) and (broken := _broken_statements(model)):
        return broken
    if model.is_network:
        asking = partial(_answer, partial(pondera.infer, model), limits)
        failures = _failure("", partial(asking, options.get("evidence")))
        for name, case in () if failures else model.cases.items():
            failures += _failure(f"stored case {name!r}: ", partial(asking, case))
        return failures
    if not _is_continuous(model):
        return _failure("", partial(_solve, model, options)) or blind_restrictions(model)
    if model.kind is Kind.MID:
        limits["It has continuous nodes, which only track follows."] = None
        policies = {**_first_options(model), **(options.get("policies") or {})}
        tracking = partial(pondera.track, model, policies=policies)
        return _failure("", partial(_answer, tracking, limits, options.get("evidence")))
    limits["It has continuous nodes. Give them bins, or use discretise, before solving it."] = None
    return _failure("", partial(_solve_binned, model, options))


def _can_be_drawn(model: Model) -> bool:
    return model.kind not in (Kind.MID, Kind.DAN) and not _is_continuous(model)


def _broken_statements(model: Model) -> list[str]:
    with suppress(TooLarge):  # which is no fault of a model that has all its numbers
        try:
            pondera.qualitative(model, 1, seed=_SEED)
        except ModelError as error:
            return [str(error)]
    return []


def _draw_worlds(model: Model) -> None:
    """Draw some numbers, which shows that the statements agree, and analyse one set of them."""
    with warnings.catch_warnings(action="ignore", category=PonderaWarning):  # of so short a run
        one = pondera.qualitative(model, 1, seed=_SEED).model(0)
    for failure in _failures(one, {}, {}):
        raise PonderaError(failure)


def _answer(query: Callable[..., object], limits: dict[str, None], case: Any = None) -> None:
    try:
        query(case)
    except (NotGaussian, TooLarge):
        query(case, method="importance", samples=_SAMPLES, seed=_SEED)
        limits["An exact answer is out of reach. Use --method importance."] = None


def _solve(model: Model, options: Options) -> None:
    # Any price will do: that a cost needs one is no fault of the model.
    pondera.solve(model, wtp=1.0 if model.criteria else None, **_quick(options))


def _quick(options: Options) -> Options:
    return {"exact": False, **options}


def _solve_binned(model: Model, options: Options) -> None:
    with warnings.catch_warnings(action="ignore", category=PonderaWarning):  # of a copy
        _solve(pondera.discretise(model, _BINS), options)


def _is_continuous(model: Model) -> bool:
    return is_hybrid(model) or any(is_random(model.family(node.name)) for node in model)


def _first_options(model: Model) -> dict[str, str]:
    undecided = (node for node in model if node.role is Role.DECISION and node.relation is None)
    return {split(node.name)[0]: node.states[0] for node in undecided}


def _in_draws(model: Model, options: Options) -> list[str]:
    """Report a number that is sound at the base values, and not in some draw."""
    held = options.get("parameters") or ()
    drawn = [name for name, p in model.parameters.items() if p.distribution and name not in held]
    if all(model.parameters[name].is_complement for name in drawn):
        return []
    if model.is_network or _is_continuous(model):
        return _failure("", partial(_tabulate, model, drawn))
    return _failure("", partial(_compare, model, options))


def _compare(model: Model, options: Options) -> None:
    with rerunnable(_SEED):
        pondera.psa(model, _DRAWS, seed=_SEED, **_quick(options))


def _tabulate(network: Model, drawn: Sequence[str]) -> None:
    draws = draw_parameters(network, _DRAWS, _SEED, drawn)
    for at in range(_DRAWS):
        try:
            network.copy().set_values({name: values[at].tolist() for name, values in draws.items()})
        except PonderaError as error:
            raise PonderaError(f"in draw {at} from seed {_SEED}, {error}") from None


def _failure(where: str, analysis: Callable[[], object]) -> list[str]:
    try:
        analysis()
    except PonderaError as error:
        return [f"{where}{error}"]
    return []
