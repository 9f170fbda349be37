"""A scenario's options, laid over those of the base case."""

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, cast

import numpy as np

from pondera.base import text
from pondera.base.errors import PonderaError, remedy
from pondera.decisions.options import Options
from pondera.economics.sensitivity.inputs import use_of, wholes, with_complements
from pondera.formats.native.source import PlacedError, under
from pondera.model import PRE_RESOLUTION, Kind, Model, Parameter
from pondera.model.names import as_names, checked_name, finite_number
from pondera.model.timing import split


def own_options(given: object, based: Model) -> Options:
    """Return a scenario's options, with its parameters whole and those that follow them added."""
    if not isinstance(given, Mapping):
        raise PonderaError(f"it must be a table of options, not {given!r:.60}.")
    for name in given:
        if name not in Options.__annotations__:
            is_parameter = name in based.parameters
            advice = remedy(name, Options.__annotations__)
            advice = "Put it under 'parameters'." if is_parameter else advice
            raise PlacedError(f"there is no option {name!r}. {advice}", name)
    own = {name: value for name, value in given.items() if value is not None}
    if isinstance(own.get("parameters"), Mapping):
        with under("parameters"):
            own["parameters"] = _whole(own["parameters"], based)
    if "exclude" in own:
        own["exclude"] = [checked_name(name, "a utility") for name in as_names(own["exclude"])]
    return cast("Options", own)


def overlaid(own: Options, common: Options, model: Model) -> Options:
    """Merge tables key by key, so that a scenario changes only what it names.

    Anything else replaces what the base case has, and so does an empty table.
    """
    below: dict[str, Any] = dict(common)
    if common.get("evidence") is None:
        below["evidence"] = model.cases.get(PRE_RESOLUTION)
    if isinstance(common.get("discount"), Real):
        below["discount"] = dict.fromkeys(model.criteria, common["discount"])
    if isinstance(policies := own.get("policies"), Mapping) and model.kind is Kind.MID:
        below["policies"] = _not_replaced(common.get("policies") or {}, policies)
    merged = {name: _merged(value, below.get(name)) for name, value in own.items()}
    return cast("Options", {**common, **merged})


def described(options: Options) -> list[str]:
    """Return a phrase for each option.

    >>> described({"discount": {"cost": 0.06}, "exclude": ["Travel"], "evidence": {}})
    ['discount: cost=0.06', 'exclude: Travel', 'evidence: none']
    """
    return [f"{name}: {_in_words(value) or 'none'}" for name, value in options.items()]


def _not_replaced(below: Mapping[str, Any], above: Mapping[str, Any]) -> dict[str, Any]:
    """Drop each policy that starts in or after a slice from which a scenario's holds."""
    starts = [split(str(name)) for name in above]

    def is_replaced(variable: str, time: int | None) -> bool:
        return any(v == variable and (t or 0) <= (time or 0) for v, t in starts)

    return {name: policy for name, policy in below.items() if not is_replaced(*split(name))}


def _merged(above: object, below: object) -> object:
    if isinstance(above, Mapping) and above and isinstance(below, Mapping):
        return {**below, **above}
    return above


def _whole(values: Mapping[str, Any], based: Model) -> dict[str, Any]:
    whole = {n: Parameter(n, v).as_draw for n, v in values.items() if n in based.parameters}
    parts = {
        use_of(based, name): np.array([finite_number(value, f"the value of {name!r}")])
        for name, value in values.items()
        if name not in whole
    }
    for use in parts:
        if use.parameter in whole:
            raise PonderaError(f"it sets both {use.parameter!r} and {str(use)!r}. Remove one.")
    draws = with_complements(based, whole | wholes(based, parts))
    return {name: draw[0].tolist() for name, draw in draws.items()}


def _in_words(value: object, is_inner: bool = False) -> str:
    if isinstance(value, Mapping):
        words = ", ".join(f"{key}={_in_words(part, True)}" for key, part in value.items())
    elif isinstance(value, Iterable) and not isinstance(value, str):
        words = ", ".join(_in_words(part, True) for part in value)
    elif isinstance(value, float):
        return text.amount(value)
    else:
        return str(value) if isinstance(value, str | Real) else "(a policy)"
    return f"({words})" if is_inner else words
