"""What an answer rests on besides the model's nodes: in words, and as plain data."""

from collections.abc import Mapping
from typing import Any

from pondera.base import text
from pondera.base.errors import assignments
from pondera.decisions.options import excluded
from pondera.decisions.problem import Problem
from pondera.lowering.approximation import caveats
from pondera.model import PRE_RESOLUTION, Criterion, Kind, Model
from pondera.model.timing import split

_MOST_VALUES_SHOWN = 6


def conditions(problem: Problem) -> list[str]:
    """Return a line for each."""
    about, lines = as_data(problem), caveats(problem.origin) + timing_lines(problem.origin)
    if about["evidence"]:
        origin = " (stored in the model)" if about["evidence_is_stored"] else ""
        lines.append(f"Known from the start{origin}: {assignments(about['evidence'])}")
    stored = problem.origin.cases.get(PRE_RESOLUTION, {})
    if unused := {name: f for name, f in stored.items() if name not in about["evidence"]}:
        lines.append(f"Stored in the model, but not used: {assignments(unused)}")
    if about["imposed"]:
        lines.append(f"Imposed: {assignments(about['imposed'])}")
    if about["excluded"]:
        is_timed = problem.origin.kind is Kind.MID
        names = (
            n + " and its other slices" * (is_timed and split(n)[1] is not None)
            for n in about["excluded"]
        )
        lines.append(f"Left out: {', '.join(names)}")
    if values := about["parameters"]:
        shown = dict(list(values.items())[:_MOST_VALUES_SHOWN])
        more = f" and {len(values) - len(shown)} more" * (len(values) > len(shown))
        lines.append(f"Parameters set: {written_values(shown)}{more}")
    return [text.printable(line) for line in lines]


def as_data(problem: Problem) -> dict[str, Any]:
    model, options = problem.origin, problem.options
    about = {
        "evidence": dict(problem.stated_evidence),
        "evidence_is_stored": options.get("evidence") is None,
        "imposed": problem.imposed,
        "excluded": list(excluded(options)),
        "parameters": {n: model.parameters[n].value for n in options.get("parameters") or ()},
    }
    return about | timing_data(model)


def timing_data(model: Model) -> dict[str, Any]:
    if model.kind is not Kind.MID:
        return {}
    timing, criteria = model.timing, model.criteria.values()
    return {
        "horizon": timing.horizon,
        "cycle": timing.cycle,
        "counting": timing.counting,
        "discount": {criterion.name: criterion.discount for criterion in criteria},
        "discount_per": {criterion.name: criterion.discount_per for criterion in criteria},
    }


def timing_lines(model: Model) -> list[str]:
    if model.kind is not Kind.MID:
        return []
    timing, rates = model.timing, ", ".join(map(_rate, model.criteria.values()))
    is_discounted = any(criterion.discount for criterion in model.criteria.values())
    return [
        f"Horizon: {timing.last} cycle{'s' * (timing.last != 1)} of {timing.cycle}. "
        f"Counting: {timing.counted()}.",
        f"Discount, from slice 1 on: {rates}" if is_discounted else "Discount: none",
    ]


def written_values(values: Mapping[str, Any]) -> str:
    """Write parameters' values, each a number or a list of them."""

    def written(value: Any) -> str:
        return f"{value:.6g}" if isinstance(value, float) else f"[{', '.join(map(written, value))}]"

    return ", ".join(f"{name}={written(value)}" for name, value in values.items())


def _rate(criterion: Criterion) -> str:
    period = f" a {criterion.discount_per}" * bool(criterion.discount)
    return f"{criterion.name} {100 * criterion.discount:.10g}%{period}"
