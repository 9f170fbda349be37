"""Naive Bayes, and its augmentation by a tree.

Follows Friedman, Geiger and Goldszmidt (1997), "Bayesian network classifiers", Machine Learning
29:131-163.
"""

import numpy as np

from pondera.base.errors import PonderaError
from pondera.learning.counting import MOST_CELLS, Counter
from pondera.learning.kernels import G


def naive_bayes(count: int, target: int) -> list[int]:
    return [0 if variable == target else 1 << target for variable in range(count)]


def tree_augmented(cases: Counter, target: int) -> list[int]:
    """Join the features by the tree of most information given the target, from the first name."""
    parents = naive_bayes(len(cases.names), target)
    waiting = [variable for variable in range(len(parents)) if variable != target]
    if not waiting:
        return parents
    widest = sorted(waiting, key=cases.sizes.__getitem__)[-2:]
    if cases.cells([target, *widest]) > MOST_CELLS:
        raise PonderaError(f"{cases.names[widest[-1]]!r} has too many states. Merge some.")
    newest = waiting.pop(0)
    best, nearest = np.full(len(parents), -1.0), np.zeros(len(parents), np.int64)
    while waiting:
        found = cases.measure([((target, newest), waiting)], G).round(6)
        nearest[waiting] = np.where(found > best[waiting], newest, nearest[waiting])
        best[waiting] = np.maximum(found, best[waiting])
        newest = waiting.pop(int(best[waiting].argmax()))
        parents[newest] |= 1 << int(nearest[newest])
    return parents
