"""Listing all the distinct strategies of a small decision analysis network."""

from itertools import product
from math import prod

import numpy as np

from pondera.decisions.scenarios import Scenarios

_MOST_SCENARIOS = 50_000  # with more, there are too many strategies in all but odd cases

# By the ends at which it can arrive, a strategy's move in each scenario in which it has a choice.
_Strategies = dict[frozenset[int], dict[int, int]]


def every_strategy(scenarios: Scenarios, most: int) -> list[dict[int, int]] | None:
    """Return each strategy's choices, unless there are over `most` strategies."""
    if len(scenarios.rows) > _MOST_SCENARIOS:
        return None
    first, targets = scenarios.first_move.tolist(), scenarios.moves.target.tolist()
    is_choice = np.isnan(scenarios.moves.probability).tolist()
    beyond: dict[int, _Strategies] = {}
    for scenario in reversed(range(len(scenarios.rows))):
        later = [beyond[target] for target in targets[first[scenario] : first[scenario + 1]]]
        found: _Strategies = {} if later else {frozenset([scenario]): {}}
        if later and is_choice[first[scenario]]:
            for move, strategies in enumerate(later):
                for ends, choices in strategies.items():
                    found.setdefault(ends, {scenario: move, **choices})
        elif prod(map(len, later)) > most:
            return None
        elif later:
            for parts in product(*(strategies.items() for strategies in later)):
                ends = frozenset[int]().union(*(ends for ends, _ in parts))
                found[ends] = {at: move for _, choices in parts for at, move in choices.items()}
        if len(found) > most:
            return None
        beyond[scenario] = found
    return list(beyond[0].values())
