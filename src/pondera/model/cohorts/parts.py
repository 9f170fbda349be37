"""All that has been said of a cohort."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from pondera.base.errors import PonderaError
from pondera.model.cohorts.conversions import Amount
from pondera.model.cohorts.curves import Curve
from pondera.model.cohorts.lookups import Lookup
from pondera.model.cohorts.rows import Row

ANY = "*"
ALWAYS = "under every strategy, in every cycle"
CLOCKS = ("cycle", "time", "age", "starting_age", "stay", "cycle_years", "strategy")  # given names
STRATEGY, STATE, NEXT_STATE = "Strategy", "State [0]", "State [1]"
CROSSING = "Curves cross"  # the variable that is 1 where a partition's curve is capped
IN_THE_SLICE = " in the slice"  # ends the name of a look-up that is not read for a move


def key_of(lookup: str) -> str:
    """Return the name of the variable that says where a look-up's variable is read."""
    return f"Key of {lookup}"


class Reward(NamedTuple):
    criterion: str
    cells: Mapping[tuple[str, ...], Amount]  # by no state, by one, or by those left and entered


@dataclass
class Parts:
    states: tuple[str, ...]
    age: Amount | None
    longest_stay: int | None
    start: Row | None = None
    strategies: tuple[str, ...] = ()
    settings: dict[str, Row] = field(default_factory=dict)
    definitions: dict[str, Amount] = field(default_factory=dict)
    lookups: dict[str, Lookup] = field(default_factory=dict)
    curves: dict[str, Curve] = field(default_factory=dict)
    chances: dict[str, Row] = field(default_factory=dict)
    rows: dict[str, Row] = field(default_factory=dict)
    partition: Mapping[str, str] = field(default_factory=dict)  # each state's curve
    survivals: Mapping[str, str] = field(default_factory=dict)
    shares: Row = field(default_factory=dict)
    rewards: dict[str, Reward] = field(default_factory=dict)

    def defines(self, name: str) -> bool:
        """Say whether its author has given a name a meaning, other than as a parameter."""
        return any(
            name in own for own in (self.settings, self.definitions, self.lookups, self.chances)
        )

    @property
    def rewards_moves(self) -> bool:
        return any(len(key) == 2 for reward in self.rewards.values() for key in reward.cells)


class PartError(PonderaError):
    """A fault in the part of a cohort that a short file has under these `keys`."""

    def __init__(self, cause: str, keys: tuple[str, ...] = ()) -> None:
        super().__init__(cause)
        self.keys = keys


@contextmanager
def about(subject: str, *keys: str) -> Iterator[None]:
    """Open any error with what it concerns. The innermost keys are kept."""
    try:
        yield
    except PonderaError as error:
        inner = error.keys if isinstance(error, PartError) else ()
        raise PartError(f"{subject}: {error}", inner or keys) from None
