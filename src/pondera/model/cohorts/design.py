"""A state-transition model in its author's terms."""

from collections.abc import Mapping, Sequence
from typing import Any

from pondera.base.errors import PonderaError, UnknownName, remedy
from pondera.model.cohorts.assembly import assembled
from pondera.model.cohorts.conversions import Amount, competing
from pondera.model.cohorts.curves import Curve
from pondera.model.cohorts.lookups import Lookup
from pondera.model.cohorts.parts import ALWAYS, ANY, CLOCKS, Parts, Reward, about
from pondera.model.cohorts.rows import REST, Row, checked, in_turn, partitioned
from pondera.model.criterion import Criterion
from pondera.model.expressions import KEYWORDS
from pondera.model.model import Model
from pondera.model.names import distinct_names, whole_number
from pondera.model.rules import require_moves_counted


class Design:
    """What `Cohort` and a native file's `[cohort]` share. `head` has the timing and parameters."""

    def __init__(
        self,
        head: Model,
        states: Sequence[str],
        start: str | Row | None = None,
        age: Amount | None = None,
        longest_stay: int | None = None,
    ) -> None:
        if longest_stay is not None:
            whole_number(longest_stay, "the longest stay, in cycles,", 1)
        self._head = head
        self._parts = Parts(distinct_names(states, "state"), age, longest_stay)
        if start is not None:
            with about("the start"):
                self._parts.start = checked(
                    self._by_state({start: 1} if isinstance(start, str) else start)
                )

    def strategies(self, named: Mapping[str, Row] | None = None, /, **more: Row) -> None:
        """Name the strategies, each with its values of the settings that expressions use."""
        strategies = {**(named or {}), **more}
        if self._parts.strategies:
            raise PonderaError("the strategies are already named. Give them all at once.")
        for name, settings in strategies.items():
            if not isinstance(settings, Mapping):
                raise PonderaError(f"strategy {name!r} needs a table of settings, even if empty.")
        for setting in dict.fromkeys(key for given in strategies.values() for key in given):
            if lacking := [name for name, given in strategies.items() if setting not in given]:
                raise PonderaError(f"strategy {lacking[0]!r} does not set {setting!r}. Set it.")
            self._parts.settings[self._new(setting)] = {
                name: given[setting] for name, given in strategies.items()
            }
        self._parts.strategies = tuple(strategies)

    def parameter(self, name: str, value: float | Sequence[float], **details: Any) -> None:
        """Add a named number, with any `distribution`, `range`, `unit` and `source`."""
        self._head.set_parameter(self._new(name), value, **details)

    def define(self, /, **expressions: Amount) -> None:
        """Name expressions, for others to use."""
        for name, expression in expressions.items():
            self._parts.definitions[self._new(name)] = expression

    def table(
        self,
        name: str,
        keys: Sequence[float],
        values: Sequence[float],
        *,
        at: str = "age",
        until: float | None = None,
    ) -> None:
        """Let `name` stand for the value whose key is the last not above the expression `at`."""
        with about(f"look-up {name!r}"):
            self._parts.lookups[self._new(name)] = Lookup(list(keys), list(values), at, until)

    def curve(
        self,
        name: str,
        family: str,
        *,
        hazard_ratio: Amount = 1,
        clock: str = "time",
        unit: str = "year",
        **arguments: Amount,
    ) -> None:
        """Let `name` stand for a survival curve's rate per year, over the coming cycle."""
        timing = self._head.timing
        with about(f"curve {name!r}"):
            curve = Curve(family, arguments, hazard_ratio, clock, unit.removesuffix("s"), timing)
        self.define(**{name: curve.rate})
        self._parts.curves[name] = curve

    def chance(self, name: str, outcomes: Row) -> None:
        """Add a fork before the first cycle. Expressions ask for it as `name == "outcome"`."""
        with about(f"chance {name!r}"):
            self._parts.chances[self._new(name)] = checked(outcomes)

    def leave(
        self,
        state: str,
        then: Row | None = None,
        *,
        first: Row | None = None,
        rates: Row | None = None,
    ) -> None:
        """Say where those in a state go in one cycle.

        Competing `rates` per year, or the probabilities in `first`, take their share of all.
        `then` shares out those left, who otherwise stay.
        """
        self._by_state({state: 0})
        with about(f"{ALWAYS}, state {state!r}"):
            if state in self._parts.rows:
                raise PonderaError("its moves are already given. Give them all at once.")
            if first and rates:
                raise PonderaError("it has both 'first' and 'rates'. Keep one of them.")
            before = competing(self._by_state(rates)) if rates else self._by_state(first or {})
            if state in (rates or ()):
                raise PonderaError("it has a rate to itself. Remove it: those left stay.")
            after = dict(self._by_state(then or {}))
            if not (before or after):
                raise PonderaError("it has no moves. Give some, or call it absorbing.")
            if before and REST not in after.values():
                after.setdefault(state, REST)
            self._parts.rows[state] = in_turn(before, after)

    def absorbing(self, *states: str) -> None:
        """Name the states that no one leaves."""
        for state in states:
            self.leave(state, {state: 1})

    def partition(self, curves: Mapping[str, str]) -> None:
        """Give each state but the last the curve of those who are in it or an earlier one."""
        *living, last = self._parts.states
        if set(self._by_state(curves)) != set(living) or not living:
            raise PonderaError(f"a partition needs a curve for each state but the last, {last!r}.")
        known = {name: c for name, c in self._parts.curves.items() if c.clock == "time"}
        for name in curves.values():
            if name not in known:
                raise UnknownName(f"no curve {name!r} runs on 'time'. {remedy(name, known)}")
        self._parts.partition = dict(curves)
        self._parts.survivals = {state: known[curves[state]].survival for state in living}
        self._parts.shares = partitioned(self._parts.survivals, last)

    def criterion(self, name: str, *, per_year: Row | None = None, **details: Any) -> None:
        """Add a kind of outcome, with `Criterion`'s details. Only "cost" need not say its side."""
        if "side" not in details and name not in ("cost", "effect"):
            raise PonderaError(f"criterion {name!r} needs side='cost' or side='effect'.")
        if name in self._head.criteria:
            raise PonderaError(f"criterion {name!r} already exists. Add to it with reward.")
        self._head.set_criterion(Criterion(name), **{"side": name, **details})
        if per_year is not None:
            self.reward(f"{name} in each state", name, per_year=per_year)

    def reward(
        self,
        name: str,
        criterion: str,
        *,
        per_year: Row | None = None,
        per_cycle: Row | None = None,
        moves: Mapping[str, Row] | None = None,
        once: Amount | None = None,
    ) -> None:
        """Add a named amount: by state, by the states left and entered, or once at the start."""
        with about(f"reward {name!r}"):
            if sum(form is not None for form in (per_year, per_cycle, moves, once)) != 1:
                raise PonderaError("give it just one of per_year, per_cycle, moves and once.")
            if name in self._parts.rewards:
                raise PonderaError("it already exists. Choose another name.")
            if criterion not in (known := self._head.criteria):
                raise PonderaError(
                    f"there is no criterion {criterion!r}. {remedy(criterion, known)}"
                )
            cells: dict[tuple[str, ...], Amount] = {} if once is None else {(): once}
            for state, amount in self._by_state(per_year or per_cycle or {}).items():
                cells[state,] = f"({amount}) * cycle_years" if per_year else amount
            cells |= self._moves(moves or {})
            if not cells:
                raise PonderaError("it has no amounts. Give one, or remove it.")
            self._parts.rewards[name] = Reward(criterion, cells)

    def on_move(self, source: str, target: str, /, **amounts: Amount) -> None:
        """Add amounts, by criterion, for each move from one state to another."""
        move = f"entering {target}" if source == ANY else f"moving from {source} to {target}"
        for criterion, amount in amounts.items():
            self.reward(f"{criterion} of {move}", criterion, moves={source: {target: amount}})

    def on_enter(self, state: str, /, **amounts: Amount) -> None:
        """Add amounts, by criterion, for each arrival from another state."""
        self.on_move(ANY, state, **amounts)

    def once(self, /, **amounts: Amount) -> None:
        """Add amounts, by criterion, at the start. No weight or discount touches them."""
        for criterion, amount in amounts.items():
            self.reward(f"{criterion} at the start", criterion, once=amount)

    def build(self) -> Model:
        """Return the Markov influence diagram, which is a model like any other."""
        model = assembled(self._head.copy(), self._parts)
        require_moves_counted(model.timing, model)
        return model

    def _moves(self, moves: Mapping[str, Row]) -> dict[tuple[str, ...], Amount]:
        cells: dict[tuple[str, ...], Amount] = {}
        for target, amount in self._by_state(moves.get(ANY, {})).items():
            cells |= {(source, target): amount for source in self._parts.states if source != target}
        for source, row in self._by_state({s: r for s, r in moves.items() if s != ANY}).items():
            cells |= {(source, target): amount for target, amount in self._by_state(row).items()}
        return cells

    def _by_state(self, given: Mapping[str, Any]) -> Mapping[str, Any]:
        if not isinstance(given, Mapping):
            raise PonderaError(f"give a table by state, not {given!r:.60}.")
        for state in given:
            if state not in (states := self._parts.states):
                raise UnknownName(f"there is no state {state!r}. {remedy(state, states)}")
        return given

    def _new(self, name: str) -> str:
        if not name.isidentifier() or name in (*KEYWORDS, REST):
            raise PonderaError(f"{name!r} cannot stand in an expression. Use one plain word.")
        if name in CLOCKS or name in self._head.parameters or self._parts.defines(name):
            raise PonderaError(f"{name!r} already has a meaning. Choose another name.")
        return name
