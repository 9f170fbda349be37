"""The nodes of a cohort's Markov influence diagram. No arithmetic is done here."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any

from pondera.base.errors import PonderaError
from pondera.model.cohorts.checks import require_sound
from pondera.model.cohorts.conversions import Amount
from pondera.model.cohorts.parts import (
    ANY,
    CROSSING,
    NEXT_STATE,
    STATE,
    STRATEGY,
    Parts,
    Reward,
    about,
    key_of,
)
from pondera.model.cohorts.rows import REST, Row
from pondera.model.cohorts.scope import CYCLE, STARTING_AGE, STAY, Scope, lookup_node
from pondera.model.expressions import Expression, Quoted
from pondera.model.model import Model
from pondera.model.node import Role
from pondera.model.relations import Tree
from pondera.model.timing import in_slice, split

_Cells = dict[tuple[str, ...], Any]  # by the states of the leading parents: a cell, or a row


def assembled(model: Model, parts: Parts) -> Model:
    """Add a cohort's nodes to a model that has its timing, parameters and criteria."""
    require_sound(parts, Scope(model, parts))
    _Assembly(model, parts).run()
    _lay_out(model)
    return model.remade(model, timing=replace(model.timing, built_for=model.timing.cycle))


class _Assembly:
    def __init__(self, model: Model, parts: Parts) -> None:
        self.model, self.parts, self.scope = model, parts, Scope(model, parts)
        self._front: dict[str, Callable[[], None]] = {}  # nodes before the cycles, yet to be added
        self._begun: set[str] = set()

    def run(self) -> None:
        # All is written out first, to learn which clocks and look-ups each state needs.
        moves: _Cells = {(s,): self._moves(s, row) for s, row in self.parts.rows.items()}
        rewards = {name: self._amounts(name, reward) for name, reward in self.parts.rewards.items()}
        keys = self._lookup_keys()
        self._add_front()
        self._add_first_state()
        if STAY in self.scope.users:
            self.model.add_numeric(STAY, 1, comment="Cycles in the present state, from 1.")
        for (name, time), key in keys.items():
            self._add_lookup(name, time, key)
        if moves:
            self.model.add_chance(NEXT_STATE, self.parts.states, **self._table([STATE], moves))
        if STAY in self.scope.users:
            self._add_tunnels()
        for name, cells in rewards.items():
            self._add_reward(name, cells)

    def _row(self, row: Row, state: str | None, time: int = 0) -> dict[str, Any]:
        """Write out a row of probabilities, which is the only place for a rest."""
        return {to: p if p == REST else self.scope.cell(p, state, time) for to, p in row.items()}

    def _moves(self, state: str, row: Row) -> dict[str, Any]:
        with about(f"state {state!r}", "leave", state):
            return self._row(row, state, 1)

    def _amounts(self, name: str, reward: Reward) -> _Cells:
        with about(f"reward {name!r}", "rewards", name):
            return {
                key: self.scope.cell(amount, key[0] if key else None, int(len(key) == 2))
                for key, amount in reward.cells.items()
            }

    def _lookup_keys(self) -> dict[tuple[str, int], Expression]:
        keys = {}
        for name in reversed(self.parts.lookups):  # a key may use an earlier one
            for time in 0, 1:
                for state in tuple(self.scope.users.get(lookup_node(name, time), ())):
                    with about(f"look-up {name!r}", "lookups", name):
                        keys[name, time] = self.scope.key(name, state, time)
        return dict(reversed(keys.items()))

    def _add_front(self) -> None:
        model, parts = self.model, self.parts
        model.add_decision(STRATEGY, parts.strategies)
        self._front = {name: partial(self._add_setting, name) for name in parts.settings}
        self._front |= {name: partial(self._add_chance, name) for name in parts.chances}
        if parts.age is not None:
            self._front[STARTING_AGE] = partial(self._add_age, parts.age)
        for name in self._front:
            self._provide(name)
        if parts.shares or CYCLE in self.scope.users:
            model.add_numeric(CYCLE, 0)
            model.add_numeric(_next(CYCLE), f"{{{CYCLE}}} + 1")

    def _add_setting(self, name: str) -> None:
        with about(f"setting {name!r}", "strategies"):
            amounts = self.parts.settings[name].items()
            cells: _Cells = {(strategy,): self.scope.cell(a, None) for strategy, a in amounts}
            self.model.add_numeric(name, **self._table([STRATEGY], cells))

    def _add_chance(self, name: str) -> None:
        with about(f"chance {name!r}", "chances", name):
            row = self._row(self.parts.chances[name], None)
            self.model.add_chance(name, list(row), **self._table([], {(): row}))

    def _add_age(self, age: Amount) -> None:
        with about("the age", "age"):
            age = self._text(age, None) if isinstance(age, str) else age
            self.model.add_numeric(STARTING_AGE, age, unit="years")

    def _text(self, amount: Amount, state: str | None) -> str:
        self._add_parents([cell := self.scope.cell(amount, state)])
        return str(cell)

    def _add_first_state(self) -> None:
        parts = self.parts
        part = "partition" if parts.shares else "start"
        with about(f"the {part}", part):
            row = (
                self._row(parts.shares, ANY) if parts.shares else self._row(parts.start or {}, None)
            )
            self.model.add_chance(STATE, parts.states, **self._table([], {(): row}))
        if crossings := [f"{a} > {b} + 1e-12" for a, b in pairwise(parts.survivals.values())]:
            self.model.add_numeric(in_slice(CROSSING, 0), self._text(" or ".join(crossings), ANY))

    def _add_lookup(self, name: str, time: int, key: Expression) -> None:
        node = lookup_node(name, time)
        key_node = in_slice(key_of(split(node)[0]), time)
        self._add_parents([key])
        self.model.add_numeric(key_node, str(key))
        users = tuple(state for state in self.parts.states if state in self.scope.users[node])
        others = {ANY: 0} if len(users) < len(self.parts.states) else {}
        branches: dict[Any, Any] = {users: self.parts.lookups[name].tree(key_node), **others}
        self.model.add_numeric(node, relation=Tree(STATE, branches))

    def _add_tunnels(self) -> None:
        """Count the stay only in states that ask for it, so that the others do not multiply."""
        if self.parts.shares:
            raise PonderaError("a partition does not say who stays. Use 'time', not 'stay'.")
        longer, most = f"{{{STAY}}} + 1", self.parts.longest_stay
        stays = " or ".join(
            f"{{{STATE}}} == {Quoted(state)} and {{{NEXT_STATE}}} == {Quoted(state)}"
            for state in self.parts.states
            if state in self.scope.users[STAY]
        )
        capped = longer if most is None else f"min({longer}, {most})"
        self.model.add_numeric(_next(STAY), f"{capped} if {stays} else 1")

    def _add_reward(self, name: str, cells: _Cells) -> None:
        count = len(next(iter(cells)))
        others = {(ANY,) * count: 0} if len(cells) < len(self.parts.states) ** count else {}
        table = self._table([STATE, NEXT_STATE][:count], cells | others)
        node = in_slice(name, count - 1 if count else None)
        self.model.add_utility(node, criterion=self.parts.rewards[name].criterion, **table)

    def _table(self, leading: list[str], cells: _Cells) -> dict[str, Any]:
        """Return the parents and table of a node whose cells may name further parents."""
        self._add_parents(terms := list(_flat(cells.values())))
        parents = list(dict.fromkeys([*leading, *(p for term in terms for p in term.parents)]))
        table = {key: _plain(cell) for key, cell in cells.items()}
        return {"parents": parents, "table": table.get((), table)}

    def _add_parents(self, terms: Iterable[Expression]) -> None:
        for name in (parent for term in terms for parent in term.parents):
            self._provide(name)

    def _provide(self, name: str) -> None:
        """Add a condition or a node that precedes the cycles, after those on which it rests."""
        if name in self.model:
            return
        if condition := self.scope.conditions.get(name):
            self._add_parents([condition])
            self.model.add_numeric(name, str(condition))
        elif name in self._front:
            if name in self._begun:
                raise PonderaError(f"{name!r} rests on itself. Break the circle.")
            self._begun.add(name)
            self._front[name]()


def _lay_out(model: Model) -> None:
    """Put what precedes the cycles, each slice and the rewards in columns of their own."""
    filled = Counter[int]()
    for node in list(model):
        time = split(node.name)[1]
        column = 3 if node.role is Role.UTILITY else 0 if time is None else time + 1
        model.describe(node.name, position=(140 + 320 * column, 70 + 120 * filled[column]))
        filled[column] += 1


def _next(node: str) -> str:
    return in_slice(split(node)[0], 1)


def _flat(cells: Iterable[Any]) -> Iterable[Expression]:
    for cell in cells:
        if isinstance(cell, Mapping):
            yield from _flat(cell.values())
        elif isinstance(cell, Expression):
            yield cell


def _plain(cell: Any) -> Any:
    if isinstance(cell, Mapping):
        return {state: _plain(one) for state, one in cell.items()}
    return getattr(cell, "value", str(cell)) if isinstance(cell, Expression) else cell
