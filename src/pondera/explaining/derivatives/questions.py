"""What is differentiated, and what would count as another conclusion."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from pondera.base.arrays import Floats
from pondera.engine.network import Factor, Network
from pondera.explaining.derivatives.catalogue import Catalogue
from pondera.explaining.derivatives.passes import Pass
from pondera.explaining.titles import Titles, titles_in
from pondera.inference.posterior import infer
from pondera.lowering.observations import Observations
from pondera.model import Evidence, Model

_MOST_KEPT = 4


class Question(ABC):
    catalogue: Catalogue
    base: Pass
    proviso = ""  # that goes with any other value of the answer
    is_complete = True  # whether `rivals` yields every other conclusion

    @property
    @abstractmethod
    def title(self) -> str: ...

    @property
    def name(self) -> str:
        """The title, with nodes by their names."""
        return self.title

    @property
    def titles(self) -> Titles:
        return titles_in(self.catalogue.model)

    @property
    @abstractmethod
    def conclusion(self) -> str:
        """What the model concludes, as the subject of a sentence."""

    @abstractmethod
    def conditions(self) -> list[str]:
        """Return what the answer rests on, a line for each."""

    @cached_property
    def slopes(self) -> Floats:
        """Those of the answer, as (sum or total, number)."""
        return self.catalogue.slopes(self.base)

    def derivatives(self) -> Floats:
        return self.base.derivatives(self.slopes)

    @abstractmethod
    def value_in(self, model: Model) -> float: ...

    @abstractmethod
    def rivals(self) -> Iterator[tuple[Pass, Pass]]:
        """Yield what wins now, with each thing that could overtake it."""

    @abstractmethod
    def altered_in(self, model: Model) -> str:
        """Return what another model concludes, or nothing if it is the same."""


class OfPosterior(Question):
    """A probability is the expectation of a utility that is 1 in its state, and 0 elsewhere."""

    def __init__(self, model: Model, target: str, state: str, evidence: Evidence | None) -> None:
        self.catalogue = model.derived(Catalogue)
        self._known = known = Observations(model, evidence, None, self.catalogue.factors)
        if known.lowered.open_decisions:
            Observations(model, evidence).require_decided([target])
        self._variable, self._node = known.variable(target), model[target]
        self._state = self._node.index(state)
        self.base = self._pass(self._state)

    @property
    def title(self) -> str:
        return self._called(self.titles)

    @property
    def name(self) -> str:
        return self._called(Titles())

    def _called(self, titles: Titles) -> str:
        return f"P({titles.assignments({self._node.name: self._node.states[self._state]})})"

    @property
    def conclusion(self) -> str:
        best = self._node.states[self._best]
        return f"{best!r} is the most probable state of {self.titles[self._node.name]}"

    def conditions(self) -> list[str]:
        return infer(self.catalogue.model, self._known.evidence, targets=[]).summary()[:1]

    def derivatives(self) -> Floats:
        return self.catalogue.derivatives(self.base)

    def value_in(self, model: Model) -> float:
        return self._chances(model)[self._state]

    def rivals(self) -> Iterator[tuple[Pass, Pass]]:
        best = self._pass(self._best)
        return ((best, self._pass(at)) for at in range(len(self._node.states)) if at != self._best)

    def altered_in(self, model: Model) -> str:
        chances = self._chances(model)
        if max(chances) <= chances[self._best] + 1e-14:
            return ""
        return f"{self._node.states[np.argmax(chances)]!r} is the most probable"

    @cached_property
    def _best(self) -> int:
        return int(np.argmax(self._chances(self.catalogue.model)))

    def _chances(self, model: Model) -> list[float]:
        name = self._node.name
        return list(infer(model, self._known.evidence, targets=name)[name].values())

    def _pass(self, state: int) -> Pass:
        kept, key = self.catalogue.model.derived(_recent), (self._variable, state)
        if (found := kept.get(key)) is None:
            prize = Factor((self._variable,), np.eye(1, len(self._node.states), state)[0], True)
            if len(kept) >= _MOST_KEPT:
                kept.clear()
            found = kept[key] = [prize], self._known.lowered.network.extended([prize])
        return Pass(self._known, *found)


def _recent(model: Model) -> dict[tuple[int, int], tuple[list[Factor], Network]]:
    return {}
