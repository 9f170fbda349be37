"""The one number that a tornado or a spider follows."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, remedy
from pondera.decisions.objective import TIE, Objective
from pondera.economics.basis import Basis

Outcome: TypeAlias = Literal["net_benefit", "icer", "cost", "effect"]
Compare: TypeAlias = str | int | Sequence[str | int]

_TRADES = {1: "dearer and more effective", -1: "cheaper and less effective"}


class Reading(NamedTuple):
    """An outcome at one point: a `value`, or for an ICER that has no meaning there a `label`."""

    value: float | None
    label: str = ""

    def __str__(self) -> str:
        return self.label if self.value is None else text.amount(self.value)


@dataclass(frozen=True)
class Measure:
    """An outcome of one strategy, less that of the other if there are two.

    An ICER is a number only in one quadrant: where the first strategy is dearer and more
    effective (`quadrant` 1), or if the base case is so, where it is cheaper and less so (-1).
    """

    outcome: Outcome
    compared: tuple[int, ...]  # positions among the basis's strategies
    wtp: float | None
    title: str
    unit: str
    quadrant: int = 1

    def scores(self, totals: Floats) -> tuple[Floats, Floats]:
        """Return the outcome at each point, and how far rounding may have moved it.

        Beyond its quadrant an ICER scores 0 or infinity, by the side on which it left.
        """
        gains, noise = self._gains(totals)
        if self.outcome != "icer":
            price = 1.0 if self.wtp is None else self.wtp
            weights = np.array({"cost": (1, 0), "effect": (0, 1)}.get(self.outcome, (-1.0, price)))
            return weights @ gains + 0.0, abs(weights) @ noise
        cost, effect = self.quadrant * gains
        with np.errstate(divide="ignore", invalid="ignore"):
            ratio = np.where(effect > 0, np.maximum(cost, 0) / effect, np.inf)
            ratio[~gains.any(axis=0)] = np.nan
            return ratio, (noise[0] + ratio * noise[1]) / abs(effect)

    def readings(self, totals: Floats) -> list[Reading]:
        scores = self.scores(totals)[0].tolist()
        if self.outcome != "icer":
            return list(map(Reading, scores))
        signs = np.sign(self._gains(totals)[0]).astype(int).T.tolist()
        return [
            Reading(score)
            if cost == effect == self.quadrant
            else Reading(None, _label(cost, effect))
            for score, (cost, effect) in zip(scores, signs, strict=True)
        ]

    def _gains(self, totals: Floats) -> tuple[Floats, Floats]:
        return _gains(totals, self.compared)


def measure_for(
    basis: Basis, base: Floats, outcome: Outcome, compare: Compare | None, wtp: float | None
) -> Measure:
    """Return the measure that a user asks for. `base` holds the totals at the base values."""
    if outcome not in get_args(Outcome):
        raise PonderaError(f"there is no outcome {outcome!r}. {remedy(outcome, get_args(Outcome))}")
    if outcome in ("icer", "cost") and not basis.is_priced:
        raise PonderaError(
            f"this model has no criteria, and so no {outcome!r}. Leave 'outcome' out, to follow "
            "its utility."
        )
    needs_price = outcome == "net_benefit" or (compare is None and len(basis.names) > 2)
    price = price_of(basis, wtp, is_needed=needs_price)
    compared = _leaders(base, price, outcome) if compare is None else _named(compare, basis)
    if outcome == "icer" and len(compared) == 1:
        raise PonderaError("an ICER compares two strategies. Name two, or ask for another outcome.")
    quadrant = -1 if (_gains(base, compared)[0] < 0).all() else 1
    title = _title(basis, outcome, [basis.names[at] for at in compared], quadrant)
    shown = price if basis.is_priced else None
    return Measure(outcome, compared, shown, title, _unit(basis, outcome), quadrant)


def price_of(basis: Basis, wtp: float | None, *, is_needed: bool) -> float | None:
    """Return what strategies are ranked by, or None if they need not be and cannot be."""
    if basis.is_priced:
        return basis.price(wtp) if is_needed or wtp is not None else None
    if wtp is not None:
        raise PonderaError("this model has no criteria, so it has nothing to price. Leave wtp out.")
    return basis.price(None)


def _gains(totals: Floats, compared: tuple[int, ...]) -> tuple[Floats, Floats]:
    own = totals[:, list(compared)]
    gains, noise = own[:, 0] - own[:, 1:].sum(axis=1), TIE * abs(own).sum(axis=1)
    return np.where(abs(gains) > noise, gains, 0.0), noise


def _label(cost: int, effect: int) -> str:
    if cost == effect:
        return _TRADES.get(cost, "equivalent")
    return "dominant" if effect > cost else "dominated"


def _leaders(base: Floats, price: float | None, outcome: Outcome) -> tuple[int, ...]:
    """Return the best and the runner-up. For an ICER the more effective of them comes first."""
    totals, objective = base[..., 0], Objective(np.inf if price is None else price)
    best = int(objective.choose(totals))
    if totals.shape[1] == 1:
        return (best,)
    second = int(objective.choose(totals, np.arange(totals.shape[1]) != best))
    is_turned = outcome == "icer" and totals[1, second] > totals[1, best]
    return (second, best) if is_turned else (best, second)


def _named(compare: Compare, basis: Basis) -> tuple[int, ...]:
    given = [compare] if isinstance(compare, str) or not isinstance(compare, Sequence) else compare
    compared = tuple(map(basis.position, given))
    if not 1 <= len(set(compared)) == len(compared) <= 2:
        raise PonderaError(f"'compare' takes one strategy or two different ones, not {compare!r}.")
    return compared


def _title(basis: Basis, outcome: Outcome, names: Sequence[str], quadrant: int) -> str:
    who = " over ".join(map(repr, names))
    if outcome == "icer":
        return f"ICER of {who}" + " (saved per unit of effect lost)" * (quadrant < 0)
    what = outcome.replace("net_", "net monetary ") if basis.is_priced else "utility"
    return f"Incremental {what} of {who}" if names[1:] else f"{what.capitalize()} of {who}"


def _unit(basis: Basis, outcome: Outcome) -> str:
    cost, effect = basis.unit("cost"), basis.unit("effect")
    if outcome == "icer":
        return f"{cost} per {effect}" if cost and effect else ""
    return effect if outcome == "effect" else cost
