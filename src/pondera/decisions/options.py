"""The options that every analysis of a decision takes."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypedDict

from pondera.base.errors import PonderaError, remedy
from pondera.lowering.observations import require_model
from pondera.model import Evidence, Model


class Options(TypedDict, total=False):
    """Each replaces what the model says, for one run."""

    evidence: Evidence | None  # known before every decision
    policies: Mapping[str, Any] | None  # imposed
    horizon: int | None
    counting: str | Sequence[float] | None
    discount: float | Mapping[str, float] | None
    exclude: str | Iterable[str] | None  # utility nodes that are left out
    parameters: Mapping[str, float | Sequence[float]] | None  # other base values
    exact: bool | None  # whether to search all of a LIMID's strategies


def configured(model: Model, options: Options) -> Model:
    """Return the model with the options' timing and parameters. Refuses an unknown option."""
    for name in options:
        if name not in Options.__annotations__:
            advice = remedy(name, Options.__annotations__)
            raise PonderaError(f"there is no option {name!r}. {advice}")
    timing: dict[str, Any] = {k: options.get(k) for k in ("horizon", "counting", "discount")}
    is_timed, values = any(v is not None for v in timing.values()), options.get("parameters")
    if not is_timed and values is None:
        return require_model(model)
    model = require_model(model).copy()
    if is_timed:
        model.set_timing(**timing)
    if values is not None:
        model.set_values(values)
    return model
