"""From the names in a cohort's expressions to the nodes that hold them."""

from collections import defaultdict
from contextlib import nullcontext
from itertools import dropwhile

from pondera.base.errors import PonderaError, remedy
from pondera.model.cohorts.conversions import Amount, written_out
from pondera.model.cohorts.parts import CLOCKS, IN_THE_SLICE, STRATEGY, Parts, about
from pondera.model.cohorts.rows import REST
from pondera.model.expressions import (
    Apply,
    Expression,
    Name,
    Number,
    Parent,
    Quoted,
    as_term,
    evaluate,
    parse,
    resolved,
)
from pondera.model.model import Model
from pondera.model.names import finite_number
from pondera.model.timing import IN_A_YEAR, split

CYCLE, STAY, STARTING_AGE = "Cycle [0]", "Stay [0]", "Starting age"
_MOST_TERMS = 5_000


def lookup_node(name: str, time: int) -> str:
    """A look-up for a move lies in the slice of arrival, so none is made past the horizon."""
    return f"{name} [1]" if time else f"{name}{IN_THE_SLICE} [0]"


class Scope:
    """Writes out expressions, and notes for which states each node is needed."""

    def __init__(self, model: Model, parts: Parts) -> None:
        self._parameters, self._parts = model.parameters, parts
        self.users = defaultdict[str, set[str]](set)
        self.conditions: dict[str, Expression] = {}  # nodes, since a cell can use only numbers
        length, in_a_year = model.timing.cycle_length, IN_A_YEAR[model.timing.cycle_unit]
        # Multiplied before it is divided, so that twelve months are exactly a year.
        self._definitions = {
            **parts.definitions,
            "cycle_years": f"{length} / {in_a_year}",
            "time": f"cycle * {length} / {in_a_year}",
            "starting_age": f"{{{STARTING_AGE}}}",
            "age": "starting_age + time",
        }

    def cell(self, amount: Amount, state: str | None, time: int = 0) -> Expression:
        """Return an amount for those in a state, or with no state one that precedes the cycles."""
        term = self._term(amount, time, ())
        for parent in term.parents:
            if state is None and _is_timed(parent):
                raise PonderaError(
                    "it comes before the first cycle, so it cannot use a clock, a curve or a "
                    "look-up. Use a parameter, or 'starting_age'."
                )
            self.users[parent].add(state or "")
        return term

    def key(self, lookup: str, state: str, time: int) -> Expression:
        """Return where a look-up is read. A clock may be spelt as in a heading, like "Age"."""
        parts, at = self._parts, self._parts.lookups[lookup].at
        if isinstance(at, str) and (clock := at.lower()) in CLOCKS and at != clock:
            if at in self._parameters or parts.defines(at):
                raise PonderaError(
                    f"its key {at!r} may be yours or the clock. Give it at={clock!r} for the "
                    "clock, or else rename yours."
                )
            at = clock
        key = self.cell(at, state, time)
        for later in dropwhile(lookup.__ne__, parts.lookups):
            if lookup_node(later, time) in key.parents:
                raise PonderaError(
                    f"its key uses {later!r}. Use only look-ups that come before it."
                )
        return key

    def base_value(self, amount: Amount) -> float | None:
        """Return an amount at the base values, unless it depends on more than parameters."""
        term = self._term(amount, 0, ())
        if term.parents:
            return None
        draws = {name: parameter.as_draw for name, parameter in self._parameters.items()}
        return float(evaluate(resolved(term, {}, draws), draws).item())

    def varies_in_time(self, amount: Amount) -> bool:
        return any(map(_is_timed, self._term(amount, 0, ()).parents))

    def _term(self, amount: Amount, time: int, within: tuple[str, ...]) -> Expression:
        if not isinstance(amount, str):
            return as_term(finite_number(amount, "an amount that is not an expression"))

        def change(term: Expression) -> Expression:
            if isinstance(term, Name):
                return self._meaning(term.name, time, within)
            if isinstance(term, Apply) and any(isinstance(o, Quoted) for o in term.operands):
                name = str(term).replace("{", "").replace("}", "")
                self.conditions[name] = term
                return Parent(name)
            return _tidy(term)

        term = parse(written_out(amount)).rewritten(change)
        if sum(1 for _ in term.terms()) > _MOST_TERMS:
            raise PonderaError(f"written out, it has over {_MOST_TERMS:,} terms. Simplify it.")
        return term

    def _meaning(self, name: str, time: int, within: tuple[str, ...]) -> Expression:
        parts = self._parts
        if name == REST:
            raise PonderaError(
                "'rest' can stand only alone, for one probability among others. "
                "Give a number or an expression."
            )
        if name in within:
            raise PonderaError(f"{name!r} is defined by itself. Break the circle.")
        if name in self._parameters:
            if name in CLOCKS:
                raise PonderaError(f"{name!r} already has a meaning. Rename the parameter.")
            return Name(name)
        if name == "starting_age" and parts.age is None:
            raise PonderaError("it uses an age. Give the cohort its age at the start.")
        if name in self._definitions:
            section = "curves" if name in parts.curves else "define"
            with about(repr(name), section, name) if name in parts.definitions else nullcontext():
                return self._term(self._definitions[name], time, (*within, name))
        nodes = {"cycle": CYCLE, "stay": STAY, "strategy": STRATEGY}
        nodes |= {own: own for own in (*parts.settings, *parts.chances)}
        nodes |= {own: lookup_node(own, time) for own in parts.lookups}
        if name not in nodes:
            advice = remedy(name, [*self._parameters, *self._definitions, *nodes])
            raise PonderaError(f"nothing is called {name!r}. {advice}")
        return Parent(nodes[name])


def _is_timed(node: str) -> bool:
    return split(node)[1] is not None


def _tidy(term: Expression) -> Expression:
    """Drop a factor of 1, which yearly cycles would leave in every formula."""
    if isinstance(term, Apply) and term.operation in ("*", "/") and term.operands[1] == Number(1):
        return term.operands[0]
    return term
