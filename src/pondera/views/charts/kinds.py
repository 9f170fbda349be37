"""Which charts a result has."""

from collections.abc import Callable, Mapping
from inspect import signature
from typing import Any

from pondera.base.errors import PonderaError, remedy
from pondera.economics.cea import CostEffectiveness
from pondera.economics.estimates import Estimates
from pondera.economics.simulation import Simulation
from pondera.views.charts import planes
from pondera.views.charts.canvas import Chart

_Kinds = dict[str, Callable[..., Chart]]


def chart_of(result: object, kind: str | None, options: Mapping[str, Any]) -> Chart:
    kinds, name = _kinds_of(result), type(result).__name__
    if not kinds:
        raise PonderaError(
            "plot takes the result of cea, evolution, psa or a sensitivity analysis, and not a "
            f"{name}. Use draw for a model, a posterior, a solution or a tree."
        )
    kind = next(iter(kinds)) if kind is None else kind
    if kind not in list(kinds):
        raise PonderaError(f"this result has no chart {kind!r}. {remedy(kind, kinds)}")
    given = {option: value for option, value in options.items() if value is not None}
    for option in given.keys() - signature(kinds[kind]).parameters.keys():
        raise PonderaError(f"the chart {kind!r} of this result takes no {option}. Leave it out.")
    return kinds[kind](result, **given)


def _kinds_of(result: object) -> _Kinds:
    """Return the charts by name. The first is the default."""
    match result:
        case CostEffectiveness():
            return {"plane": planes.plane}
        case Simulation():
            return {"plane": planes.cloud, "incremental": planes.incremental}
        case Estimates():
            return {"intervals": planes.intervals}
    return {}
