"""A policy in a few lines, by only those observations that change the choice."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

import numpy as np

from pondera.decisions.policy import Policy, Scenario, TablePolicy
from pondera.model import Node, Role
from pondera.views.cards import MOST_ROWS, shortened

_UNKNOWN = "(unknown)"


class _Rules(NamedTuple):
    given: list[Node]
    rows: Iterable[tuple[Sequence[int], int]]  # states, with -1 for one not known, and the option
    size: int


def in_brief(policy: Policy) -> list[str]:
    given, rows, size = _tabled(policy) if isinstance(policy, TablePolicy) else _listed(policy)
    options = shortened(policy.options)
    if size <= 1:
        return [f"choose {options[choice]}" for _, choice in rows] or ["never arises"]
    labels = [[*shortened(node.states), _UNKNOWN] for node in given]
    lines = [
        ", ".join(label[i] for label, i in zip(labels, at, strict=True)) + f" → {options[choice]}"
        for at, choice in islice(rows, size if size <= MOST_ROWS else MOST_ROWS - 1)
    ]
    rest = [f"and {size - len(lines):,} more scenarios"] if size > len(lines) else []
    return [f"by {', '.join(node.name for node in given)}:", *lines, *rest]


def _tabled(policy: TablePolicy) -> _Rules:
    given: list[Node] = []
    choices = np.where(policy.possible, policy.choices, -1)
    for name in policy.given:
        agreed = choices.max(axis=len(given), keepdims=True)
        if ((choices == agreed) | (choices < 0)).all():
            choices = agreed.squeeze(len(given))
        else:
            given.append(policy.model[name])
    scenarios = np.argwhere(choices >= 0)
    return _Rules(
        given, ((at.tolist(), int(choices[tuple(at)])) for at in scenarios), len(scenarios)
    )


def _listed(policy: Policy) -> _Rules:
    scenarios, given = list(policy.scenarios()), [policy.model[name] for name in policy.given]
    # Earlier choices go first: they follow from the observations, which say more.
    for node in sorted(given, key=lambda node: node.role is not Role.DECISION):
        others = [other for other in given if other is not node]
        rows = _seen_through(others, scenarios)
        if len(dict(rows)) == len(rows):
            given = others
    rows = _seen_through(given, scenarios)
    return _Rules(given, sorted((at, policy.options.index(best)) for at, best in rows), len(rows))


def _seen_through(nodes: list[Node], rows: list[Scenario]) -> set[tuple[tuple[int, ...], str]]:
    return {
        (tuple(n.index(given[n.name]) if n.name in given else -1 for n in nodes), best[0])
        for given, best, _ in rows
    }
