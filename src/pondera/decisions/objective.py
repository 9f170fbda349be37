"""What a strategy maximises, and how ties are broken."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce
from math import inf

import numpy as np

from pondera.base.arrays import Bools, Floats, Ints
from pondera.base.errors import NoPrice, PonderaError, listing
from pondera.model import Criterion, Model
from pondera.model.criterion import PLAIN
from pondera.model.names import finite_number

TIE = 5e-13  # how far rounding may have moved a value, relative to its size


@dataclass(frozen=True, slots=True)
class Objective:
    """A plain utility, or with a willingness to pay the net benefit.

    Values are arrays whose first axis holds the *columns*: the utility, or cost and effect. Both
    are carried through the same choices, as optimising them apart would be wrong.
    """

    wtp: float | None = None

    @property
    def measure(self) -> str:
        return "utility" if self.wtp is None else "net benefit"

    def net(self, values: Floats) -> Floats:
        """Return what is maximised."""
        if self.wtp is None:
            return values[0, ...]
        return np.asarray(values[1] if self.wtp == inf else self.wtp * values[1] - values[0])

    def ties(self, values: Floats, allowed: Bools | None = None) -> Bools:
        """Return, from values as (column, option, ...), which options no other one beats."""
        sizes = abs(values)
        if self.wtp is not None:
            sizes[0] *= -1
        return _highest(self.net(values), self.net(sizes), allowed)

    def best(self, values: Floats, allowed: Bools | None = None) -> Bools:
        """Return `ties`, narrowed to the cheapest of them and then to the most effective."""
        best = self.ties(values, allowed)
        if self.wtp is not None:
            for signed in (-values[0], values[1]):
                best = _highest(signed, abs(signed), best)
        return best

    def choose(self, values: Floats, allowed: Bools | None = None) -> Ints:
        return np.asarray(self.best(values, allowed).argmax(axis=0))

    def value_of_best(self, values: Floats) -> Floats:
        if self.wtp is None:  # no choices are needed, and a large table is spared several passes
            return np.asarray(reduce(np.maximum, values[0]))[None]
        return np.take_along_axis(values, self.choose(values)[None, None], axis=1)[:, 0]


def _highest(values: Floats, sizes: Floats, allowed: Bools | None) -> Bools:
    if allowed is not None:
        values = np.where(allowed, values, -inf)
    # Each option has its own margin, so that a vast penalty on one cannot make the others tie.
    return np.asarray(values + TIE * sizes >= (values - TIE * sizes).max(axis=0))


def checked_price(wtp: float) -> float:
    price = finite_number(wtp, "the willingness to pay")
    if price < 0:
        raise PonderaError(f"the willingness to pay cannot be negative, and is {wtp}.")
    return price


def weights(model: Model, utilities: Collection[str], is_priced: bool) -> dict[str, Floats]:
    """Return what each utility is multiplied by in each column."""
    criteria = {name: model.criterion_of(name) or PLAIN for name in utilities}
    if not is_priced:
        _refuse_mixing(set(criteria.values()))
        return {name: np.array([c.plain_weight]) for name, c in criteria.items()}
    if criteria and not model.criteria:
        raise PonderaError(
            "this model has no criteria to say which utilities are costs and which are effects. "
            "Add them, or just find the best strategy, which adds the utilities up."
        )
    return {
        n: c.scale * np.array([c.side == "cost", c.side != "cost"]) for n, c in criteria.items()
    }


def _refuse_mixing(criteria: set[Criterion]) -> None:
    costs = [criterion for criterion in criteria if criterion.side == "cost"]
    unpriced = sorted(cost.name for cost in costs if cost.weight is None or cost.weight > 0)
    if unpriced and len(costs) < len(criteria):
        raise NoPrice(
            f"the cost {listing(unpriced)} cannot be added to an effect. Give a willingness to pay "
            "for a unit of effect, or give each cost criterion a negative weight."
        )
