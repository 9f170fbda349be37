"""How models and results show themselves in a notebook."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import Any

from pondera.base.result import Result
from pondera.base.text import amount, probability
from pondera.decisions.outcome import Outcome
from pondera.explaining.influences import Influences
from pondera.fusion.result import Fusion
from pondera.inference.answer import Answer
from pondera.inference.continuous.density import Density
from pondera.inference.marginal import Marginal
from pondera.inference.posterior import Posterior
from pondera.inference.wording import errors_of, moments_of
from pondera.learning.comparison import Comparison
from pondera.model import Model
from pondera.views import (
    decision_html,
    economic_html,
    html,
    learning_html,
    narrated_html,
    qualitative_html,
    sign_html,
    tracking_html,
)
from pondera.views.cards import Mark, bars_of
from pondera.views.drawing import draw
from pondera.views.fusion import fusion_drawing
from pondera.views.scene import headline_of, marks_of

MOST_NODES_DRAWN, MOST_LINKS_DRAWN, MOST_STATES = 250, 1000, 12


def model_html(model: Model) -> str:
    """Return the model's picture, or for a large one its first nodes."""
    title = html.aside(repr(model)[1:-1])
    if is_drawn(len(model), len(model.links)):
        return html.block(title, draw(model)._repr_html_() if len(model) else "")
    rows = ([node.name, node.role, len(node.states), len(node.parents)] for node in model)
    table = html.grid(["node", "role", "states", "parents"], rows, len(model), "nodes")
    return html.block(title, table, html.aside("pondera.draw(model) draws all of it."))


def result_html(result: Result) -> str:
    """Return the view that suits a result, which is its tidy table if it has no other."""
    view = next((_VIEWS[kind] for kind in type(result).__mro__ if kind in _VIEWS), _tidy_parts)
    return html.block(*view(result))


def is_drawn(nodes: int, links: int) -> bool:
    return nodes <= MOST_NODES_DRAWN and links <= MOST_LINKS_DRAWN


def _tidy_parts(result: Result) -> Iterator[str]:
    if isinstance(result, Answer):
        yield from map(html.aside, result.summary())
    columns = result.to_columns()
    count = max(map(len, columns.values()), default=0)
    yield html.grid(list(columns), zip(*columns.values(), strict=True), count)


def _posterior_parts(posterior: Posterior) -> Iterator[str]:
    summary, is_marked = posterior.summary(), not posterior.is_exact
    yield from [html.titles(summary)] if is_marked and summary else map(html.aside, summary)
    marks, names = marks_of(posterior), islice(posterior, html.MOST_PANELS)
    yield html.panels(_marginal(name, posterior[name], marks.get(name)) for name in names)
    yield html.abridged(html.MOST_PANELS, len(posterior), "nodes")


def _outcome_parts(outcome: Outcome) -> Iterator[str]:
    yield html.titles(headline_of(outcome))
    yield from _posterior_parts(outcome)
    if means := outcome.utilities:
        yield html.grid(["utility", "expected"], means.items(), len(means), "utilities")


def _comparison_parts(comparison: Comparison) -> Iterator[str]:
    if is_drawn(len(comparison.first), len(comparison.pairs)):
        yield draw(comparison)._repr_html_()
    else:
        yield html.titles([comparison.headline, "pondera.draw(comparison) draws all of it."])
    if differences := comparison.differences:
        rows = (pair.spelt_out() for pair in differences)
        yield html.grid(["first", "second"], rows, len(differences), "differences")


def _fusion_parts(fusion: Fusion) -> Iterator[str]:
    yield html.titles(fusion.summary())
    if is_drawn(len(fusion.model), len(fusion.links)):
        yield fusion_drawing(fusion)._repr_html_()
    yield from map(html.section, fusion.sections())


def _influences_parts(found: Influences) -> Iterator[str]:
    if found and is_drawn(len(found.model), len(found)):
        yield draw(found)._repr_html_()
    yield from _tidy_parts(found)


def _marginal(name: str, marginal: Marginal | Density, mark: Mark | None) -> str:
    body = _states(marginal) if isinstance(marginal, Marginal) else _density(marginal)
    return html.heading(f"{name} ({mark.text})" if mark else name) + body


def _states(marginal: Marginal) -> str:
    errors, moments = errors_of(marginal), moments_of(marginal)
    rows = (
        [html.words(bar.label), html.bar(bar.share), html.figure(probability(bar.share))]
        + [html.figure(errors.get(bar.label, ""))] * bool(errors)
        for bar in bars_of(marginal, MOST_STATES)
    )
    return html.table(rows) + html.aside(moments) * bool(moments)


def _density(density: Density) -> str:
    if not density.sd:
        return html.line(amount(density.mean))
    figures = density.to_dict().items()
    rows = (
        [html.words(k.replace("standard_error", "error of the mean")), html.figure(f"{v:.5g}")]
        for k, v in figures
    )
    return html.curve(density.curve()[1].tolist()) + html.table(rows)


_VIEWS: dict[type, Callable[[Any], Iterable[str]]] = {
    Posterior: _posterior_parts,
    Outcome: _outcome_parts,
    Influences: _influences_parts,
    Comparison: _comparison_parts,
    Fusion: _fusion_parts,
    **decision_html.VIEWS,
    **economic_html.VIEWS,
    **learning_html.VIEWS,
    **narrated_html.VIEWS,
    **qualitative_html.VIEWS,
    **sign_html.VIEWS,
    **tracking_html.VIEWS,
}
