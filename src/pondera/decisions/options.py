"""The options that every analysis of a decision takes."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any, TypedDict, cast

from pondera.base.errors import PonderaError
from pondera.lowering.observations import require_model
from pondera.model import Evidence, Model
from pondera.model.contents import require_known
from pondera.model.names import as_names, checked_name
from pondera.model.rules import require_moves_counted


class Options(TypedDict, total=False):
    """Each replaces what the model says, for one run."""

    evidence: Evidence | None  # known before every decision
    policies: Mapping[str, Any] | None  # imposed
    horizon: int | None
    counting: str | Sequence[float] | None
    discount: float | Mapping[str, float] | None
    exclude: str | Collection[str] | None  # utility nodes that are left out
    parameters: Mapping[str, float | Sequence[float]] | None  # other base values
    exact: bool | None  # whether to search all of a LIMID's strategies


def configured(model: Model, options: Options) -> Model:
    """Return the model with the options' timing and parameters. Refuses an unknown option."""
    for name in options:
        require_known(name, Options.__annotations__, "option")
    timing: dict[str, Any] = {k: options.get(k) for k in ("horizon", "counting", "discount")}
    is_timed, values = any(v is not None for v in timing.values()), options.get("parameters")
    model = require_model(model)
    if not is_timed:  # a file or a later edit may have passed by the check in `set_timing`
        require_moves_counted(model.timing, model)
        if values is None:
            return model
    model = model.copy()
    if is_timed:
        model.set_timing(**timing)
    if values is not None:
        model.set_values(values)
    return model


def excluded(options: Options) -> tuple[str, ...]:
    """Return the names of the utilities that are left out."""
    given = options.get("exclude") or ()
    if not isinstance(given, Collection):
        raise PonderaError(f"give the utilities to exclude in a list, not as {given!r:.60}.")
    return tuple(checked_name(name, "a utility to exclude") for name in as_names(given))


def detached(options: Options) -> Options:
    """Return a copy that later changes to the user's lists and mappings do not reach."""
    return cast("Options", _copied(options))


def fingerprint(options: object) -> object:
    """Return what equal options share, or None unless they are all plain text and numbers."""
    if isinstance(options, dict | list | tuple):
        parts = [*map(fingerprint, options.items() if isinstance(options, dict) else options)]
        return None if None in parts else (type(options), *parts)
    return (type(options), options) if isinstance(options, str | int | float | None) else None


def _copied(value: object) -> object:
    if isinstance(value, Mapping):
        return {key: _copied(inner) for key, inner in value.items()}
    return [*map(_copied, value)] if isinstance(value, list) else value
