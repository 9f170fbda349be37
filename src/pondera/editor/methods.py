"""The choice of how probabilities are worked out. Only the user ever changes it."""

from collections.abc import Callable, Sequence
from functools import partial

from pondera.editor.controls import box, button, choice, field
from pondera.editor.desk import Desk
from pondera.editor.query import NOT_EXACTLY
from pondera.editor.typed import whole_number
from pondera.inference.approximate.methods import SAMPLERS
from pondera.views.marginals import is_continuous

TITLES = {
    "exact": "Exact",
    "importance": "Importance sampling",
    "weighting": "Likelihood weighting",
    "loopy": "Loopy propagation",
    "discretise": "Automatic bins",
}
MOST_SAMPLES = 10_000_000  # a query on the canvas cannot be cancelled


def show(desk: Desk) -> Callable[[], None]:
    """Add the controls, and return what keeps them up with the query."""

    def set_samples(typed: str) -> None:
        desk.ask(samples=whole_number(typed, "the number of samples", 1, MOST_SAMPLES))

    def follow() -> None:
        is_network = desk.model.is_network and not desk.is_qualitative
        chooser.value = desk.query.method
        chooser.set_visibility(is_network)
        samples.set_visibility(is_network and desk.query.method in SAMPLERS)

    chooser = choice("Method", TITLES, desk.query.method, partial(_choose, desk)).classes("method")
    samples = field("Samples", desk.query.samples, set_samples).classes("samples")
    follow()
    return follow


def offer(desk: Desk, captions: Sequence[str]) -> None:
    """Add a button for each approximate method that could answer, if the exact one could not."""
    if NOT_EXACTLY in captions:
        is_hybrid = any(is_continuous(node, desk.model) for node in desk.model)
        with box("line end offer"):
            for method in (*SAMPLERS[::-1], "discretise" if is_hybrid else "loopy"):
                button(TITLES[method], partial(_choose, desk, method))


def _choose(desk: Desk, method: str) -> None:
    if method != desk.query.method:
        desk.ask(method=method)
