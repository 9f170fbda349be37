"""The derivative of a posterior or an expected utility by every number of the model."""

from collections.abc import Iterator
from functools import cached_property
from typing import Any, Unpack

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, UnknownName, listing, remedy
from pondera.decisions.objective import Objective, checked_price
from pondera.decisions.options import Options, configured
from pondera.explaining.derivatives.blocks import KINDS, PARAMETER, POTENTIAL, PROBABILITY, Block
from pondera.explaining.derivatives.number import Number
from pondera.explaining.derivatives.questions import OfPosterior, Question
from pondera.explaining.derivatives.strategies import OfUtility
from pondera.explaining.derivatives.swings import Swings, leaders, matters, swings
from pondera.explaining.derivatives.tipping import TippingPoints, tipping_points
from pondera.explaining.narrated import Narrated, by_column, lines
from pondera.explaining.titles import Titles
from pondera.lowering.observations import require_model
from pondera.model import Evidence, Kind, Model, Role
from pondera.model.findings import as_evidence
from pondera.model.names import finite_number, whole_number

_MOST_SHOWN = 8  # of each kind
_REFUSED = {
    Kind.MID: "a Markov model uses each number in many slices. Use tornado or threshold for its "
    "parameters, or expand it first.",
    Kind.DAN: "a DAN's zeros decide which scenarios exist, so its cells have no derivatives. "
    "Name the numbers as parameters, and use tornado or threshold.",
}


def sensitivity(
    model: Model,
    target: str | None = None,
    state: str | None = None,
    *,
    wtp: float | None = None,
    **options: Unpack[Options],
) -> "Sensitivity":
    """Return the derivative of P(target = state | evidence) by every number of the model.

    Without a target it is that of the best strategy's expected utility, with the options of
    `solve`. As a probability moves, the rest of its column makes room in proportion.
    Follows Darwiche (2003), Journal of the ACM 50:280-305.

    >>> import pondera
    >>> result = sensitivity(pondera.example("disease-test"), "Test", "positive")
    >>> round(result.number("Disease", "present").derivative, 4)  # 0.75 - 0.04
    0.71
    """
    if (kind := require_model(model).kind) in _REFUSED:
        raise PonderaError(_REFUSED[kind])
    if target is None and state is None:
        if not any(node.role is Role.UTILITY for node in model):
            raise PonderaError("this model has no utility. Name a target and one of its states.")
        objective = Objective(None if wtp is None else checked_price(wtp))
        return Sensitivity(OfUtility(model, objective, options))
    if target is None or state is None:
        raise PonderaError("name both a target and one of its states.")
    if wtp is not None or len(options) > ("evidence" in options):
        model = _for_posterior(model, wtp, options)
    return Sensitivity(OfPosterior(model, target, state, options.get("evidence")))


def _for_posterior(model: Model, wtp: float | None, options: Options) -> Model:
    model, given = configured(model, options), {"wtp": wtp, **options}
    unused = [n for n, v in given.items() if v is not None and n not in ("evidence", "parameters")]
    if unused:
        raise PonderaError(f"a posterior takes no {listing(unused)}. Leave out it or the target.")
    return model


class Sensitivity(Narrated):
    """The answer's `value`, and its derivatives. Iterating gives every `Number`."""

    def __init__(self, question: Question) -> None:
        self.question, self.value = question, question.base.value

    @property
    def model(self) -> Model:
        return self.question.catalogue.model

    @cached_property
    def derivatives(self) -> Floats:
        """One for each number, in the order of iteration."""
        return self.question.derivatives()

    def __len__(self) -> int:
        return int(self.question.catalogue.starts[-1])

    def __iter__(self) -> Iterator[Number]:
        return map(self._number, range(len(self)))

    def number(self, name: str, state: str | None = None, given: Evidence | None = None) -> Number:
        """Return a node's cell, or a parameter. A gate is `given` a cause, or none for its leak."""
        catalogue, states = self.question.catalogue, dict(as_evidence(given, "given"))
        if not isinstance(name, str):
            raise UnknownName(f"name a node or a parameter, not {name!r:.60}.")
        is_node = name in self.model and (
            state is not None or self.model[name].role is Role.UTILITY
        )
        listed = catalogue.class_name(name) if is_node else name
        blocks = [b for b in catalogue.blocks if b.name == listed and b.kind != POTENTIAL]
        if not blocks:
            known = {block.name: None for block in catalogue.blocks if block.kind != POTENTIAL}
            raise UnknownName(f"{name!r} has no numbers here. {remedy(name, known)}")
        for block in blocks:
            own = {a.name: state for a in block.axes[-1:] if block.kind == PROBABILITY}
            fits = (state is None) != bool(own) and not (is_node and block.kind == PARAMETER)
            if fits and {axis.name for axis in block.axes} == {*states, *own}:
                return self._cell(block, states | own)
        raise UnknownName(f"name one number of {name!r}, such as {self._first(blocks[0])}.")

    def weight(self, states: Evidence) -> Number:
        """Return a cell of the potential on just these nodes."""
        given = as_evidence(states, "a potential's states")
        for block in self.question.catalogue.blocks:
            if block.kind == POTENTIAL and {axis.name for axis in block.axes} == given.keys():
                return self._cell(block, given)
        raise UnknownName(f"there is no potential of just {listing(given)}.")

    def steepest(self, most: int = _MOST_SHOWN) -> list[Number]:
        """Return the numbers of each kind with the largest derivatives."""
        catalogue, most = self.question.catalogue, whole_number(most, "'most'", 1)
        sizes = abs(self.derivatives) * catalogue.is_distinct * matters(self.question)
        kinds = (sizes * (catalogue.kinds == at) for at in range(len(KINDS)))
        return [self._number(at) for scores in kinds for at in leaders(scores, most)]

    def tornado(self, spread: float = 0.2, most: int = 15) -> Swings:
        """Return the exact answers at both ends of a range, for the numbers that move it most."""
        if not 0 < finite_number(spread, "the spread") <= 1:
            raise PonderaError(f"the spread must be above 0 and at most 1, not {spread}.")
        return swings(self.question, spread, whole_number(most, "'most'", 1))

    def smallest_change(self, threshold: float | None = None, most: int = 3) -> TippingPoints:
        """Return the least changes of one number that take the answer across a threshold.

        Without one, they alter the most probable state, or the best strategy.
        """
        level = None if threshold is None else finite_number(threshold, "the threshold")
        return tipping_points(self.question, level, whole_number(most, "'most'", 1))

    def summary(self) -> list[str]:
        title = f"Sensitivity of {self.question.title}, which is {text.amount(self.value)}"
        return [title, *self.question.conditions()]

    def sentences(self) -> list[str]:
        return self.tornado(most=3).sentences()

    def sections(self) -> list[str]:
        rows = [[n.words, f"{n.value:.6g}", f"{n.derivative:.6g}"] for n in self.steepest()]
        if not rows:
            return [lines([f"All {len(self):,} derivatives are 0."])]
        table = text.columns([["number", "value", "derivative"], *rows], "<>>")
        return [table, f"These are the steepest of {len(self):,} numbers."]

    def to_columns(self) -> dict[str, list[Any]]:
        return by_column(("number", "kind", "value", "derivative"), map(Number.to_dict, self))

    def to_dict(self) -> dict[str, Any]:
        numbers = [number.to_dict() for number in self]
        return {"of": self.question.name, "value": self.value, "numbers": numbers}

    def _number(self, position: int) -> Number:
        return Number(self.question, position)

    def _first(self, block: Block) -> str:
        return block.label([0] * len(block.axes), Titles())

    def _cell(self, block: Block, states: dict[str, Any]) -> Number:
        for name, known in block.axes:
            if states[name] not in known:
                advice = remedy(states[name], known)
                raise UnknownName(f"node {name!r} has no state {states[name]!r}. {advice}")
        at = [axis.states.index(states[axis.name]) for axis in block.axes]
        catalogue = self.question.catalogue
        cell = int(np.ravel_multi_index(at, block.values.shape)) if at else 0
        return self._number(catalogue.starts[catalogue.blocks.index(block)] + cell)
