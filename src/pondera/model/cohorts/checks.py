"""What can be found wrong with a cohort before it is built, said in its author's terms."""

from pondera.base.errors import PonderaError, listing
from pondera.model.cohorts.curves import Curve
from pondera.model.cohorts.parts import ALWAYS, PartError, Parts, about
from pondera.model.cohorts.rows import REST, Row
from pondera.model.cohorts.scope import Scope

_SLACK = 1e-6  # a node's table would let 0.01 pass, and rescale the row


def require_sound(parts: Parts, scope: Scope) -> None:
    _require_complete(parts)
    for state, row in parts.rows.items():
        _require_whole(row, scope, f"state {state!r}", "leave", state, when=f"{ALWAYS}, ")
    for name, row in parts.chances.items():
        _require_whole(row, scope, f"chance {name!r}", "chances", name)
    if parts.start is not None:
        _require_whole(parts.start, scope, "the start", "start")
    for name, curve in parts.curves.items():
        with about(f"curve {name!r}", "curves", name):
            _require_falling(curve, scope)
            if name in parts.partition.values():
                _require_steady(curve, scope)


def _require_complete(parts: Parts) -> None:
    if not parts.strategies:
        raise PonderaError("the cohort has no strategies. Name at least one.")
    if parts.shares:
        if parts.rows or parts.start is not None:
            raise PonderaError("a partition's curves say who is where. Give no start and no moves.")
        if parts.rewards_moves:
            raise PonderaError("a partition does not say who moves. Give no reward for a move.")
    elif parts.start is None:
        raise PonderaError("the cohort has no start. Give a state, or the share in each.")
    elif lacking := [state for state in parts.states if state not in parts.rows]:
        raise PonderaError(f"no moves leave {listing(lacking)}. Give some, or call it absorbing.")


def _require_whole(row: Row, scope: Scope, subject: str, *keys: str, when: str = "") -> None:
    """A row that depends on more than parameters is checked in each cycle that reaches it."""
    with about(subject, *keys):
        shares = [scope.base_value(cell) for cell in row.values() if cell != REST]
    total = sum(filter(None, shares))
    is_over, is_under = total > 1 + _SLACK, total < 1 - _SLACK and REST not in row.values()
    if None not in shares and (is_over or is_under):
        advice = "Make them sum to at most 1." if is_over else "Let one be the 'rest'."
        raise PartError(f"{when}{subject}: the probabilities sum to {total:.7g}. {advice}", keys)


def _require_falling(curve: Curve, scope: Scope) -> None:
    for name, amount in curve.positives.items():
        value = scope.base_value(amount)
        if value is not None and value < 0:
            raise PonderaError(f"its {name} cannot be {value:g}. If that is a log, write exp(...).")


def _require_steady(curve: Curve, scope: Scope) -> None:
    """A share is read off the curve anew in each slice, so a new ratio would rewrite its past."""
    for name, amount in {**curve.arguments, "hazard_ratio": curve.hazard_ratio}.items():
        if scope.varies_in_time(amount):
            raise PonderaError(
                f"in a partition its {name} cannot change with time. For an age use "
                "'starting_age', and for an effect that wanes use moves."
            )
