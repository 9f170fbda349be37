"""How the results of a decision analysis show themselves in a notebook."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from pondera.base.text import amount, probability
from pondera.decisions.policy import Policy
from pondera.decisions.ranking import Ranking
from pondera.decisions.risk import RiskProfile
from pondera.decisions.solution import Solution
from pondera.decisions.strategy import Strategy
from pondera.decisions.tree import DecisionTree
from pondera.decisions.value import InformationValue
from pondera.model import Kind
from pondera.views import html
from pondera.views.drawing import draw
from pondera.views.html import MOST_PANELS, MOST_ROWS
from pondera.views.trees import depth_that_fits

_MOST_BRANCHES, _MOST_LINES, _MOST_BARS = 120, 12, 30


def _solution_parts(solution: Solution) -> Iterator[str]:
    yield html.titles(solution.summary())
    if solution.policies:
        yield (picture := _picture(solution.strategy))
        # A DAN's policies only spread its course over tables.
        if not picture or solution.model.kind is not Kind.DAN:
            yield _policies(solution.strategy) + html.aside(solution.note_on_values())


def policies_html(solution: Solution, first: Collection[str] = ()) -> str:
    """Return the value of each option of each decision, starting with the decisions `first`."""
    parts = _policies(solution.strategy, first), html.aside(solution.note_on_values())
    return html.block(html.titles(solution.summary()), *(parts if solution.policies else ()))


def _strategy_parts(strategy: Strategy) -> Iterator[str]:
    yield html.titles(Solution(strategy).summary())
    yield _picture(strategy) or _policies(strategy)


def _policy_parts(policy: Policy) -> Iterator[str]:
    yield html.panels([_policy(policy)])


def _tree_parts(tree: DecisionTree) -> Iterator[str]:
    depth = depth_that_fits(tree, _MOST_BRANCHES)
    yield draw(tree if depth is None else replace(tree, depth=depth))._repr_html_()
    if depth is not None:
        yield html.aside(f"Showing it to depth {depth}. pondera.draw(tree) draws larger trees.")


def _risk_parts(risk: RiskProfile) -> Iterator[str]:
    yield html.titles(risk.summary())
    groups = _ranges(risk)
    chances = [min(1.0, float(risk.probabilities[group].sum())) for group in groups]
    rows = []
    for group, chance in zip(groups, chances, strict=True):
        low, high = risk.values[group][[0, -1]].tolist()
        total = amount(low) if low == high else f"{amount(low)} to {amount(high)}"
        up_to = round(float(risk.probabilities[: group.stop].sum()), 12)
        figures = map(html.figure, (total, probability(chance), probability(up_to)))
        rows.append([*figures, html.bar(chance / max(chances))])
    yield html.table(rows, list(map(html.figure, ("total", "probability", "cumulative", ""))))
    if len(groups) < len(risk.values):
        yield html.aside(f"The {len(risk.values):,} different totals are grouped in ranges.")


def _value_parts(worth: InformationValue) -> Iterator[str]:
    yield html.titles(worth.summary())
    sides = {"With it": worth.knowing, "Without it": worth.without}
    yield html.panels(
        html.heading(side) + html.table([[_steps(solution.strategy)]])
        for side, solution in sides.items()
    )


def _ranking_parts(ranking: Ranking) -> Iterator[str]:
    yield html.titles(ranking.summary())
    largest = max(ranking.values.values()) or 1.0
    rows = ([node, value, html.bar(value / largest)] for node, value in ranking.values.items())
    yield html.grid(["node", "value", ""], rows, len(ranking.values), "nodes")
    yield from map(html.aside, islice(ranking.notes(), MOST_ROWS))
    yield html.abridged(MOST_ROWS, len(ranking.skipped), "nodes that were left out")


def _picture(strategy: Strategy) -> str:
    course = strategy.in_print()
    if course is None or any(islice(course.lines(), MOST_ROWS, None)):
        return ""
    return draw(course)._repr_html_()


def _steps(strategy: Strategy) -> html.Cell:
    course = strategy.in_print()
    if course is None:
        return html.words("(too long to show)")
    lines = list(islice(course.lines(), _MOST_LINES + 1))
    return html.indented(lines[:_MOST_LINES] + ["... and more"] * (len(lines) > _MOST_LINES))


def _policies(strategy: Strategy, first: Collection[str] = ()) -> str:
    policies = sorted(strategy.policies.values(), key=lambda policy: policy.decision not in first)
    rest = html.abridged(MOST_PANELS, len(policies), "decisions")
    return html.panels(map(_policy, islice(policies, MOST_PANELS))) + rest


def _policy(policy: Policy) -> str:
    header, rows = policy.rows(MOST_ROWS)
    table = html.grid(header, rows, len(rows)) if rows else html.aside("It never arises.")
    if len(rows) < policy.size:
        table += html.aside(f"Showing {len(rows)} possible scenarios, of {policy.size:,} in all.")
    return html.heading(policy.decision) + table


def _ranges(risk: RiskProfile) -> list[slice]:
    """Return each total on its own or, of many, those in each of some equally wide ranges."""
    values = risk.values
    edges = values
    if len(values) > _MOST_BARS:
        edges = np.linspace(values[0], values[-1], _MOST_BARS, endpoint=False)
    starts = np.unique(np.searchsorted(values, edges)).tolist()
    return list(map(slice, starts, [*starts[1:], len(values)]))


VIEWS: dict[type, Callable[[Any], Iterator[str]]] = {
    Solution: _solution_parts,
    Strategy: _strategy_parts,
    Policy: _policy_parts,
    DecisionTree: _tree_parts,
    RiskProfile: _risk_parts,
    InformationValue: _value_parts,
    Ranking: _ranking_parts,
}
