"""What `pondera check` finds, and how it says so."""

from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple, cast

import pondera
from pondera.base.errors import PonderaError
from pondera.base.text import printable
from pondera.cli.draws import rerunnable
from pondera.cli.settings import Settings, open_problem
from pondera.decisions.options import Options, configured
from pondera.economics.audit import Audit, audit
from pondera.economics.doubts import doubts
from pondera.explaining.trials import (
    DRAWS,
    SEED,
    failure,
    failures_of,
    is_continuous,
    quick,
    unsound_draw,
)
from pondera.model import Kind, Model
from pondera.model.blanks import left_to_draw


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
    problems = model.problems() or failures_of(model, options, limits) or _in_draws(model, options)
    if problems:
        return Checkup(source, model, problems)
    tests = _audited(model, dead, options, limits)
    failed = [str(check) for check in tests.checks if check.status == "failed"] if tests else []
    return Checkup(source, model, failed, doubts(model), list(limits), tests)


def _audited(
    model: Model, dead: Sequence[str], options: Options, limits: dict[str, None]
) -> Audit | None:
    if not dead and (model.kind is not Kind.MID or is_continuous(model) or left_to_draw(model)):
        return None
    try:
        return audit(model, dead=dead or None, **options)
    except PonderaError as error:
        if dead:
            raise
        limits[f"The tests of its cohort could not be run: {error}"] = None
        return None


def _in_draws(model: Model, options: Options) -> list[str]:
    """Report a number that is sound at the base values, and not in some draw."""
    held = options.get("parameters") or ()
    drawn = [name for name, p in model.parameters.items() if p.distribution and name not in held]
    if all(model.parameters[name].is_complement for name in drawn):
        return []
    if model.is_network or is_continuous(model):
        return unsound_draw(model, DRAWS, SEED, drawn)
    return failure("", partial(_compare, model, options))


def _compare(model: Model, options: Options) -> None:
    with rerunnable(SEED):
        pondera.psa(model, DRAWS, seed=SEED, **quick(options))
