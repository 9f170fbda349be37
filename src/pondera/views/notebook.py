"""How models and results show themselves in a notebook."""

from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np

from pondera.base.result import Result
from pondera.base.text import amount, probability
from pondera.decisions.policy import Policy
from pondera.decisions.solution import Solution
from pondera.inference.answer import Answer
from pondera.inference.posterior import Posterior
from pondera.model import Model
from pondera.views import html
from pondera.views.cards import Mark, bars_of
from pondera.views.drawing import draw
from pondera.views.scene import marks_of

MOST_NODES_DRAWN, MOST_LINKS_DRAWN = 250, 1000
MOST_PANELS, MOST_ROWS, MOST_STATES, MOST_COLUMNS = 80, 50, 12, 24


def model_html(model: Model) -> str:
    """Return the model's picture, or for a large one its first nodes."""
    title = html.aside(repr(model)[1:-1])
    if len(model) <= MOST_NODES_DRAWN and len(model.links) <= MOST_LINKS_DRAWN:
        return html.block(title, draw(model)._repr_html_() if len(model) else "")
    rows = ([node.name, node.role, len(node.states), len(node.parents)] for node in model)
    table = _table(["node", "role", "states", "parents"], rows, len(model), "nodes")
    return html.block(title, table, html.aside("pondera.draw(model) draws all of it."))


def result_html(result: Result) -> str:
    """Return bars for a posterior, policy tables for a solution, and otherwise a table."""
    if isinstance(result, Posterior):
        return html.block(*_conditions(result), _marginals(result))
    if isinstance(result, Solution):
        return _solution(result)
    if isinstance(result, Policy):
        return html.block(html.panels([_policy(result)]))
    columns = result.to_columns()
    count = max(map(len, columns.values()), default=0)
    table = _table(list(columns), zip(*columns.values(), strict=True), count)
    return html.block(*(_conditions(result) if isinstance(result, Answer) else ()), table)


def _conditions(answer: Answer) -> Iterator[str]:
    return map(html.aside, answer.summary())


def _marginals(posterior: Posterior) -> str:
    marks = marks_of(posterior.evidence, posterior.do)
    names = islice(posterior, MOST_PANELS)
    panels = html.panels(_marginal(name, posterior[name], marks.get(name)) for name in names)
    return panels + _abridged(MOST_PANELS, len(posterior), "nodes")


def _marginal(name: str, marginal: dict[str, float], mark: Mark | None) -> str:
    rows = (
        [html.words(state), html.bar(share), html.figure(probability(share))]
        for state, share in bars_of(marginal, MOST_STATES)
    )
    return html.heading(f"{name} ({mark.text})" if mark else name) + html.table(rows)


def _solution(solution: Solution) -> str:
    utility, *conditions = solution.summary()
    policies = html.panels(map(_policy, islice(solution.policies.values(), MOST_PANELS)))
    rest = _abridged(MOST_PANELS, len(solution.policies), "decisions")
    return html.block(html.heading(utility), *map(html.aside, conditions), policies, rest)


def _policy(policy: Policy) -> str:
    header = [*policy.given, "choose", *(f"value of {option}" for option in policy.options)]
    rows = ([*at.values(), " or ".join(best), *values] for at, best, values in policy.scenarios())
    count = int(np.count_nonzero(policy.possible))
    return html.heading(policy.decision) + _table(header, rows, count)


def _table(
    header: list[str], rows: Iterable[Iterable[object]], count: int, things: str = "rows"
) -> str:
    cells = [list(map(_cell, islice(row, MOST_COLUMNS))) for row in islice(rows, MOST_ROWS)]
    first = cells[0] if cells else map(html.words, header)
    heads = [html.words(h)._replace(align=c.align) for h, c in zip(header, first, strict=False)]
    notes = _abridged(MOST_ROWS, count, things) + _abridged(MOST_COLUMNS, len(header), "columns")
    return html.table(cells, heads) + notes


def _cell(value: object) -> html.Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return html.figure(amount(value))
    return html.words("" if value is None else value)


def _abridged(most: int, count: int, things: str) -> str:
    return html.aside(f"Showing the first {most} of {count:,} {things}.") if count > most else ""
