"""How well some parents explain a variable, remembered for each family that a search meets.

The scores are those of Koller and Friedman (2009), "Probabilistic Graphical Models", chapter 18.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, reduce
from math import log
from operator import or_

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, listing
from pondera.learning.constraints import Constraints
from pondera.learning.counting import MOST_CELLS, Counter, Score
from pondera.learning.graphs import members, undirected
from pondera.learning.kernels import DIRICHLET, EQUIVALENT, LIKELIHOOD

_NOISE, _NOISE_PER_CASE = 1e-5, 1e-12
_CELLS_ALWAYS_ALLOWED = 4096
_NEAR_GROWTH = 3
_MOST_GAINS_KEPT = 2**24


def _sparse(log_cases: float, log_variables: float) -> Score:
    """Charge less than BIC for a parameter, so that colliders show, and more for a link."""
    # The second keeps chance from linking any of very many pairs, however few the cases.
    link_cost = max((log_cases + log_variables) / 2, 2 * log_variables - 2)
    return Score(LIKELIHOOD, max(1.0, log_cases / 8), link_cost)


# Each from the cases, and the prior count of a cell or of a table if one is given.
SCORES: dict[str, Callable[[Counter, float | None], Score]] = {
    "sparse": lambda cases, _: _sparse(log(max(cases.total, 1)), log(len(cases.names))),
    "bd": lambda _, alpha: Score(DIRICHLET, float(alpha or 0.5)),
    "k2": lambda _, __: Score(DIRICHLET, 1.0),
    "bdeu": lambda _, alpha: Score(EQUIVALENT, float(alpha or 1)),
    "bic": lambda cases, _: Score(LIKELIHOOD, log(max(cases.total, 1)) / 2),
    "mdl": lambda cases, _: SCORES["bic"](cases, None),
    "aic": lambda _, __: Score(LIKELIHOOD, 1.0),
    "entropy": lambda _, __: Score(LIKELIHOOD, 0.0),
}


class Family:
    """A variable's `score` with these parents, and the gain from adding or removing each other."""

    def __init__(self, parents: list[int], score: float, gains: Floats) -> None:
        self._parents, self.score, self.gains = parents, score, gains

    @cached_property
    def removals(self) -> list[tuple[int, float]]:
        return [(parent, self.gains.item(parent)) for parent in self._parents]

    @cached_property
    def ranked(self) -> list[tuple[float, int]]:
        """The loss from each variable, with that variable, the best first."""
        order = (losses := -self.gains).argsort(kind="stable")
        return list(zip(losses[order].tolist(), order.tolist(), strict=True))


class Scorer:
    def __init__(self, cases: Counter, score: Score, constraints: Constraints) -> None:
        self.cases, self.constraints, self._score = cases, constraints, score
        self.noise = max(_NOISE, _NOISE_PER_CASE * cases.total)  # a smaller gain is rounding
        self._known: list[dict[int, Family]] = [{} for _ in cases.names]
        self._open = np.zeros((len(cases.names), len(cases.names) + 1))  # see `kernels.toggle`
        self._room = _MOST_GAINS_KEPT // (len(cases.names) + 100)
        self._most = max(_CELLS_ALWAYS_ALLOWED, cases.most_cells)

    def near(self, parents: Sequence[int]) -> "Scorer":
        """Return a quicker scorer for graphs like this one.

        It adds only parents that are within two links here, and makes no table much larger.
        """
        nearer = Scorer(self.cases, self._score, self.constraints)
        largest = max(self.cases.cells(members(m | 1 << child)) for child, m in enumerate(parents))
        nearer._most = min(self._most, _NEAR_GROWTH * largest)
        linked = undirected(parents)
        nearer._open = np.full_like(self._open, -np.inf)
        for child, mask in enumerate(linked):
            close = reduce(or_, (linked[other] for other in members(mask)), mask)
            nearer._open[child, members(close)] = 0.0
        return nearer

    def family(self, child: int, parents: int) -> Family:
        if family := self._known[child].get(parents) or self.family_if_small(child, parents):
            return family
        names = listing(self.cases.names[parent] for parent in members(parents))
        raise PonderaError(
            f"the table of {self.cases.names[child]!r} given {names} would have over "
            f"{MOST_CELLS:,} cells, which is too many to score. Give it fewer parents."
        )

    def total(self, parents: Sequence[int]) -> float:
        return sum(self.family(child, mask).score for child, mask in enumerate(parents))

    def family_if_small(self, child: int, parents: int) -> Family | None:
        if found := self._known[child].get(parents):
            return found
        cases, present = self.cases, members(parents)
        if cases.cells(family := [*present, child]) > MOST_CELLS:
            return None
        scores = self._open[child].copy()
        cases.toggle(family, self._most, self._score, scores)
        self._room -= 1
        if self._room < 0:
            self._known, self._room = [{} for _ in cases.names], sum(map(len, self._known))
        found = Family(present, scores.item(-1), scores[:-1])
        self._known[child][parents] = found
        return found
