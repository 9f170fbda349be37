"""Every column of probabilities and every reward that a cohort can reach, as they were written."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import filterfalse
from typing import Any, NamedTuple

from pondera.decisions.markov import Setting
from pondera.markov.columns import Columns
from pondera.markov.tape import Value, base_of
from pondera.markov.trace import traced
from pondera.markov.unrolling import Instance
from pondera.model import Role
from pondera.model.timing import split


class Move(NamedTuple):
    instance: Instance
    configuration: tuple[Any, ...]  # each parent's number, or the position of its state
    chances: dict[str, float]  # not divided by their sum, as analyses have them

    @property
    def origin(self) -> str | None:
        """The variable's own state in the latest earlier slice that it depends on."""
        own = [
            (split(parent.name)[1] or 0, parent.states[value])
            for parent, value in zip(self.instance.family.parents, self.configuration, strict=True)
            if split(parent.name)[0] == self.instance.variable and parent.states
        ]
        return max(own)[1] if own else None

    @property
    def place(self) -> str:
        one = self.instance
        given = ", ".join(
            f"{name}={parent.states[value] if parent.states else format(base_of(value), 'g')}"
            for name, parent, value in zip(
                one.parents, one.family.parents, self.configuration, strict=True
            )
        )
        return f"{one.name!r} given {given}" if given else repr(one.name)


class Earning(NamedTuple):
    instance: Instance  # a utility in some slice
    states: tuple[tuple[str, str], ...]  # the variable and state of each parent that has states
    amount: float
    side: str


class Reach(NamedTuple):
    moves: list[Move]
    earnings: list[Earning]

    def moves_of(self, variable: str) -> list[Move]:
        return [move for move in self.moves if move.instance.variable == variable]

    def earned_in(self, variable: str) -> dict[str, list[Earning]]:
        """Return the rewards of each state. That of a move has two states, and is left out."""
        found = defaultdict[str, list[Earning]](list)
        for one in self.earnings:
            if len(own := [state for name, state in one.states if name == variable]) == 1:
                found[own[0]].append(one)
        return dict(found)


def reachable(setting: Setting) -> Reach:
    """Return what any strategy reaches. Slices that are alike give theirs once."""
    columns, instances = _Noting(setting), setting.unrolling.instances
    chance = {name: one for name, one in instances.items() if _is_chance(one)}
    widest = max((len(one.node.states) for one in chance.values()), default=1)
    tallies = dict.fromkeys([*chance, *setting.terms], (1, 1.0))  # so that none is pruned
    traced(setting.unrolling, columns, setting.evidence, [], tallies, 1 + widest)
    return columns.reach


def _is_chance(instance: Instance) -> bool:
    return instance.node.role is Role.CHANCE and bool(instance.node.states)


class _Noting(Columns):
    def __init__(self, setting: Setting) -> None:
        super().__init__(setting.model, ())
        self.reach, self._terms = Reach([], []), setting.terms
        self._seen = defaultdict[object, set[object]](
            set
        )  # a tunnel repeats most of the last slice

    def of(
        self,
        instance: Instance,
        configurations: Sequence[tuple[Any, ...]],
        strategy: Callable[[int], str] = lambda _: "",
        *,
        as_written: bool = False,
    ) -> list[Sequence[Value]]:
        used = super().of(instance, configurations, strategy, as_written=as_written)
        if _is_chance(instance):
            declared = self.declared(instance)
            time = 1.0 if instance.time is None else float(instance.time)
            seen = self._seen[declared, declared.is_timed and time]
            for given in filterfalse(seen.__contains__, configurations):
                seen.add(given)
                form, inputs = declared.forms[declared.branches(given)], (*given, time)
                cells = form.cells.given(tuple(inputs[place] for place in form.cells.inputs))
                chances = zip(form.states, map(base_of, cells), strict=True)
                nonzero = {state: chance for state, chance in chances if chance}
                self.reach.moves.append(Move(instance, given, nonzero))
        elif instance.name in self._terms and instance.time is not None:
            side = self._terms[instance.name].criterion.side
            for given, [amount] in zip(configurations, used, strict=True):
                pairs = zip(instance.family.parents, given, strict=True)
                states = tuple((split(p.name)[0], p.states[at]) for p, at in pairs if p.states)
                self.reach.earnings.append(Earning(instance, states, base_of(amount), side))
        return used
