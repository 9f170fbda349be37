"""Walking through a decision problem, one observation or choice at a time."""

from collections.abc import Mapping
from typing import NamedTuple

from pondera.inference.joint import joint_table
from pondera.lowering.observations import Observations


class Position(NamedTuple):
    """What has been observed and decided, as states by variable."""

    known: Mapping[int, int]
    scenario: int | None = None  # its number, where a solver has listed it

    def after(self, variable: int, state: int) -> "Position":
        return Position({**self.known, variable: state})

    def observing(self, variable: int, start: Observations) -> "Turn":
        """Return the turn at which a variable becomes known. No open decision may be above it."""
        chances = joint_table(start.given(self.known), [variable]).tolist()
        return Turn(
            [Move(variable, at, p, self.after(variable, at)) for at, p in enumerate(chances)]
        )


class Move(NamedTuple):
    variable: int
    state: int
    probability: float | None  # None for a choice
    position: Position  # where it leads


class Turn(NamedTuple):
    """The states that a chance node may show, or the options on offer and which is taken."""

    moves: list[Move]
    chosen: int | None = None
