"""What a strategy does, apart from what it is worth, so that other numbers can be tried on it."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass
from math import log
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Bools, Ints
from pondera.lowering.network import Lowered


class Plan(ABC):
    @abstractmethod
    def applied(self, lowered: Lowered) -> Lowered:
        """Return the Bayesian network in which every open decision follows this plan."""


class Rule(NamedTuple):
    """The position of the option to take, for each configuration of the nodes that are `given`."""

    given: tuple[str, ...]
    choices: Ints


@dataclass(frozen=True, eq=False)
class TablePlan(Plan):
    rules: Mapping[str, Rule]  # by decision

    def applied(self, lowered: Lowered) -> Lowered:
        factors = lowered.copy()
        for name, (given, choices) in self.rules.items():
            decision = factors.variables[name]
            chances = np.asarray(np.eye(factors.sizes[decision])[choices])
            factors.decide(decision, [factors.variables[node] for node in given], chances)
        return factors


@dataclass(frozen=True, eq=False)
class TreePlan(Plan):
    """The `ends` at which a DAN's strategy can arrive: each node's state, or -1 if unseen."""

    ends: NDArray[Any]
    is_free: Bools  # by variable
    is_known: Bools  # from the start

    def applied(self, lowered: Lowered) -> Lowered:
        """One more variable picks an end, and all that is seen must agree with it."""
        factors, count = lowered.copy(), len(self.ends)
        end = factors.add([], np.full(count, 1 / count))
        factors.log_scale, factors.constrained = log(count), []
        for variable, states in enumerate(self.ends.T[..., None]):
            agrees = (states == np.arange(factors.sizes[variable])) | (states < 0)
            if self.is_free[variable]:
                factors.decide(variable, [end], agrees.astype(np.float64))
            elif not agrees.all() and not self.is_known[variable]:
                table = np.stack([~agrees, agrees], axis=-1).astype(np.float64)
                factors.held[factors.add([end, variable], table)] = 1
        return factors
