"""Finding out whether a model can be analysed, by trying."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import pondera
from pondera.base.errors import PonderaError
from pondera.base.text import printable
from pondera.cli.arguments import open_model
from pondera.decisions.checks import blind_restrictions
from pondera.model import Kind, Model


class Checkup(NamedTuple):
    source: str
    model: Model | None  # None if the file did not load
    problems: list[str]

    def to_dict(self) -> dict[str, Any]:
        about = {}
        if (model := self.model) is not None:
            about = {"kind": model.kind, "nodes": len(model), "links": len(model.links)}
        return {"source": self.source, **about, "ok": not self.problems, "problems": self.problems}

    def __str__(self) -> str:
        if self.model is None:
            return self.problems[0]  # which names the file itself
        lines = self.problems or [f"{repr(self.model)[1:-1]}. No problems."]
        return "\n".join(printable(f"{self.source}: {line}") for line in lines)


def checkup(source: str) -> Checkup:
    """Load a model, and list what is missing in it, or else what stops its analyses."""
    try:
        model = open_model(source)
    except PonderaError as error:
        return Checkup(source, None, [str(error)])
    return Checkup(source, model, model.problems() or _failures(model))


def _failures(model: Model) -> list[str]:
    if model.kind is not Kind.BAYESIAN_NETWORK:
        # Any price will do: that a cost needs one is no fault of the model.
        solving = partial(pondera.solve, model, wtp=1.0 if model.criteria else None, exact=False)
        return _failure("", solving) or blind_restrictions(model)
    failures = _failure("", partial(pondera.infer, model))
    for name, case in () if failures else model.cases.items():
        failures += _failure(f"stored case {name!r}: ", partial(pondera.infer, model, case))
    return failures


def _failure(where: str, analysis: Callable[[], object]) -> list[str]:
    try:
        analysis()
    except PonderaError as error:
        return [f"{where}{error}"]
    return []
