"""Finding out whether a model can be analysed, by trying."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import pondera
from pondera.base.errors import PonderaError
from pondera.base.text import printable
from pondera.cli.arguments import open_model
from pondera.cli.draws import rerunnable
from pondera.decisions.checks import blind_restrictions
from pondera.economics.doubts import doubts
from pondera.economics.sampling import draw_parameters
from pondera.model import Kind, Model

_DRAWS, _SEED = 200, 0


class Checkup(NamedTuple):
    source: str
    model: Model | None  # None if the file did not load
    problems: list[str]
    doubts: Sequence[str] = ()  # which stop no analysis

    def to_dict(self) -> dict[str, Any]:
        about = {}
        if (model := self.model) is not None:
            about = {"kind": model.kind, "nodes": len(model), "links": len(model.links)}
        found = {"ok": not self.problems, "problems": self.problems, "doubts": list(self.doubts)}
        return {"source": self.source, **about, **found}

    def __str__(self) -> str:
        if self.model is None:
            return self.problems[0]  # which names the file itself
        lines = self.problems or [f"{repr(self.model)[1:-1]}. No problems."]
        lines = [*lines, *(f"Is this meant? {doubt}" for doubt in self.doubts)]
        return "\n".join(printable(f"{self.source}: {line}") for line in lines)


def checkup(source: str) -> Checkup:
    """Load a model, and list what is missing in it, or else what stops its analyses."""
    try:
        model = open_model(source)
    except PonderaError as error:
        return Checkup(source, None, [str(error)])
    problems = model.problems() or _failures(model) or _in_draws(model)
    return Checkup(source, model, problems, [] if problems else doubts(model))


def _failures(model: Model) -> list[str]:
    if model.kind is not Kind.BAYESIAN_NETWORK:
        # Any price will do: that a cost needs one is no fault of the model.
        solving = partial(pondera.solve, model, wtp=1.0 if model.criteria else None, exact=False)
        return _failure("", solving) or blind_restrictions(model)
    failures = _failure("", partial(pondera.infer, model))
    for name, case in () if failures else model.cases.items():
        failures += _failure(f"stored case {name!r}: ", partial(pondera.infer, model, case))
    return failures


def _in_draws(model: Model) -> list[str]:
    """Report a number that is sound at the base values, and not in some draw."""
    if not any(p.distribution and not p.is_complement for p in model.parameters.values()):
        return []
    is_network = model.kind is Kind.BAYESIAN_NETWORK
    return _failure("", partial(_tabulate if is_network else _compare, model))


def _compare(model: Model) -> None:
    with rerunnable(_SEED):
        pondera.psa(model, _DRAWS, seed=_SEED, exact=False)


def _tabulate(network: Model) -> None:
    draws = draw_parameters(network, _DRAWS, _SEED)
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
