"""The section that says whether a model is sound."""

from collections.abc import Iterator

from pondera.decisions.checks import blind_restrictions
from pondera.economics.audit import audit
from pondera.economics.doubts import doubts
from pondera.explaining.trials import DRAWS, broken_statements, can_be_drawn, unsound_draw
from pondera.model import Kind
from pondera.model.blanks import left_to_draw
from pondera.views import html
from pondera.views.reporting.pieces import table
from pondera.views.reporting.request import Request


def checks(request: Request) -> Iterator[str]:
    model, found = request.model, list[tuple[str, str, str]]()
    for name, faults in _trials(request):
        found += [(name, "failed", fault) for fault in faults] or [(name, "passed", "")]
    is_markov = model.kind is Kind.MID and _has_results(request)
    if is_markov and not (request.is_tracked or left_to_draw(model)):
        found += audit(request.given, **request.options).checks
    yield table(["check", "status", "detail"], found)
    request.failed_checks += dict.fromkeys(name for name, status, _ in found if status == "failed")
    if _has_results(request):
        yield from (html.line(f"Is this meant? {doubt}") for doubt in doubts(model))


def _has_results(request: Request) -> bool:
    return request.is_finished and "Results" not in request.faults


def _trials(request: Request) -> Iterator[tuple[str, list[str]]]:
    """Yield each trial that suits the model, with what it found amiss."""
    model, faults = request.model, request.faults.items()
    yield "the model is complete", model.problems()
    if not request.is_finished:
        return
    yield "every analysis above runs", [f"{title}: {fault}" for title, fault in faults]
    if left_to_draw(model) or "Results" in request.faults:
        return
    if model.statements and can_be_drawn(model):
        broken = broken_statements(model, request.seed)
        yield "the numbers meet the stated signs and constraints", broken
    if model.kind is Kind.DAN:
        yield "a restricted decision knows what restricts it", blind_restrictions(model)
    if (model.is_network or request.is_tracked) and request.has_draws:
        count = min(request.draws, DRAWS)
        unsound = unsound_draw(model, count, request.seed, None)
        yield f"{count} draws of the parameters are sound", unsound
