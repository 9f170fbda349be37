"""Which states of a cohort are death.

Names say so, or else rewards do. That no one leaves a state is not enough, since that is the very
thing that a validator wants tested.
"""

import re
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

from pondera.base.errors import UnknownName, listing, remedy
from pondera.economics.moves import Reach
from pondera.model import Model, Role
from pondera.model.names import as_names
from pondera.model.timing import split

RESIDUE = 1e-12  # what rounding leaves of a probability of 0

_DEAD = re.compile(r"(?<![a-z])(dead|deaths?|died|deceased)(?![a-z])")
_DENIED = re.compile(r"(?<![a-z])(no|not|non|near|pre)[\W_]*(dea|die|dec)|death[\W_]*free")
_YES, _NO = ("yes", "true"), ("no", "false")
_WORD_START = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")  # CVDeath too


class Dead(NamedTuple):
    variable: str
    states: list[str]
    is_inferred: bool = False  # from rewards

    def __str__(self) -> str:
        is_plain = self.states[0].lower() not in (*_YES, *_NO)
        return listing(state if is_plain else f"{self.variable}={state}" for state in self.states)


def dead_states(model: Model, reach: Reach, named: str | Collection[str] | None) -> list[Dead]:
    """Return those of each variable that has any."""
    variables = _variables(model)
    if named is None:
        found = [Dead(v, [s for s in all_ if _says_dead(v, s)]) for v, all_ in variables.items()]
        if not any(dead.states for dead in found):
            found = [Dead(v, _lifeless(v, all_, reach), True) for v, all_ in variables.items()]
    else:
        given, known = as_names(named), {s: None for all_ in variables.values() for s in all_}
        for state in given:
            if state not in known:
                raise UnknownName(f"the cohort has no state {state!r}. {remedy(state, known)}")
        found = [Dead(v, [s for s in all_ if s in given]) for v, all_ in variables.items()]
    return [dead for dead in found if dead.states]


def absorbing(variable: str, reach: Reach) -> set[str]:
    """Return the states that some reach, and that no one leaves."""
    stays = defaultdict[str, list[bool]](list)
    for move in reach.moves_of(variable):
        if (origin := move.origin) is not None:
            stays[origin].append(all(s == origin or p <= RESIDUE for s, p in move.chances.items()))
    return {state for state, always in stays.items() if all(always)}


def _variables(model: Model) -> dict[str, tuple[str, ...]]:
    """Beside a variable that remembers its past, one that does not is an event and no state."""
    chance = (node for node in model if node.role is Role.CHANCE and node.states)
    timed = [node for node in chance if split(node.name)[1] is not None]
    remembering = [n for n in timed if split(n.name)[0] in (split(p)[0] for p in n.parents)]
    return {split(node.name)[0]: node.states for node in remembering or timed}


def _says_dead(variable: str, state: str) -> bool:
    """A variable named just "Dead" or "Alive" says it with a yes or a no."""
    if state.lower() in _YES:
        return _DEAD.fullmatch(variable.lower()) is not None
    if state.lower() in _NO:
        return variable.lower() == "alive"
    words = _WORD_START.sub(" ", state).lower()
    return bool(_DEAD.search(words) and not _DENIED.search(words))


def _lifeless(variable: str, states: tuple[str, ...], reach: Reach) -> list[str]:
    """Return the states without effect, where others gain all of it, and in which few start.

    One with a cost may be a stay in hospital, so it counts only if it is never left.
    """
    gains = [dict(one.states) for one in reach.earnings if one.side == "effect" and one.amount > 0]
    if not gains or not all(variable in given for given in gains):
        return []
    earned = reach.earned_in(variable)
    effects = {s: [e.amount for e in all_ if e.side == "effect"] for s, all_ in earned.items()}
    moves, kept = reach.moves_of(variable), absorbing(variable, reach)
    first = min((move.instance.time or 0 for move in moves), default=0)
    starts = [move.chances for move in moves if move.instance.time == first]
    return [
        state
        for state in states
        if state in effects
        and not any(effects[state])
        and (state in kept or not any(one.amount for one in earned[state]))
        and not all(chances.get(state, 0) > 0.5 for chances in starts)
    ]
