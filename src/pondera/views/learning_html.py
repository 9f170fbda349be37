"""How fitting and validation show themselves in a notebook."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from pondera.learning.estimates import Estimate
from pondera.learning.likelihood import Likelihood, sentences
from pondera.learning.performance import Validation
from pondera.views import html


def _facts(result: Estimate | Likelihood | Validation) -> str:
    return html.table([html.words(name), html.words(value)] for name, value in result.facts())


def _estimate_parts(result: Estimate) -> Iterator[str]:
    yield _facts(result)
    yield from map(html.aside, sentences((*result.notes, *result.cautions)))


def _likelihood_parts(result: Likelihood) -> Iterator[str]:
    yield _facts(result)
    yield from map(html.aside, sentences(result.notes))


def _validation_parts(result: Validation) -> Iterator[str]:
    yield html.heading(result.title)
    yield _facts(result)
    if result.target is not None:
        rows = result.table()
        yield html.aligned(rows[: html.MOST_ROWS + 1], "<" + ">" * (len(rows[0]) - 1))
        yield html.abridged(html.MOST_ROWS, len(rows) - 1, "states")
    yield from map(html.aside, sentences(result.notes))


VIEWS: dict[type, Callable[[Any], Iterable[str]]] = {
    Estimate: _estimate_parts,
    Likelihood: _likelihood_parts,
    Validation: _validation_parts,
}
