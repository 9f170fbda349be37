"""A node as an expression over its parents and the model's parameters."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Floats, Ints
from pondera.base.errors import PonderaError
from pondera.model import expressions
from pondera.model.domain import Intervals
from pondera.model.expressions import Expression, InState, Name, Parent, Quoted, Use, state_numbers
from pondera.model.expressions.evaluation import NOT_FINITE, Given
from pondera.model.node import Axis
from pondera.model.parameter import Draws
from pondera.model.relations import usage
from pondera.model.relations.base import Column, Family, Point, Renaming, each_draw
from pondera.model.relations.computed import Computed
from pondera.model.relations.deferred import deferred_column
from pondera.model.relations.plain import whole_shape
from pondera.model.relations.points import Grid, measured


@dataclass(frozen=True, slots=True, init=False, repr=False)
class Function(Computed):
    """A value or a distribution, given by an expression. Its parents may have states or numbers.

    A name in braces is a parent, and brings its link. A bare one is a parameter, or a parent
    that is listed. A node with states gets a table, which follows any change of bins.

    >>> import pondera
    >>> model = pondera.Model()
    >>> model.add_decision("Dose", ["0", "5", "20"])
    >>> model.add_utility("Cost", relation=Function("3 * {Dose} + 10 if {Dose} > 0 else 0"))
    >>> model.table("Cost").tolist()
    [0.0, 25.0, 70.0]
    """

    expression: Expression
    own: Axis = field(compare=False)  # the node's states, to follow them or notice that they move
    _tables: dict[object, Floats] = field(compare=False)  # the latest, by all that it rests on

    def __init__(self, expression: str | Expression, own: Axis | None = None) -> None:
        if not isinstance(expression, str | Expression):
            raise PonderaError(f"give a function as text, such as 'a * b', not {expression!r}.")
        parsed = expressions.parse(expression) if isinstance(expression, str) else expression
        object.__setattr__(self, "expression", parsed)
        object.__setattr__(self, "own", own or Axis("", ()))
        object.__setattr__(self, "_tables", {})

    def __repr__(self) -> str:
        return f"Function({str(self.expression)!r})"

    @property
    def parents(self) -> tuple[str, ...]:
        return self.expression.parents

    @property
    def parameters(self) -> frozenset[str]:
        return self.expression.parameters

    def text(self, family: Family) -> str:
        """Return the expression, marking each parameter that has the name of a parent."""

        def marked(term: Expression) -> Expression:
            clashes = isinstance(term, Use) and term.parameter in family.node.parents
            return Name(f"${term}") if clashes else term

        return str(self.expression.rewritten(marked))

    def within(self, family: Family) -> Family:
        has_bare_names = any(isinstance(term, Name) for term in self.expression.terms())
        is_resolved = not has_bare_names and set(self.parents) <= set(family.node.parents)
        return family.only(self.parents) if is_resolved else family

    def bound(self, family: Family) -> Self:
        function = self.resolved(family, is_whole=True)
        object.__setattr__(function, "_tables", dict(self._tables))
        return function

    def resolved(self, family: Family, *, is_whole: bool = False) -> Self:
        """Return it with each name as a parent or a parameter: a plain number unless `is_whole`."""
        parents = {parent.name: parent for parent in family.parents}
        try:
            resolved = expressions.resolved(self.expression, parents, family.draws)
            usage.require_sound(resolved, family, is_whole=is_whole)
            if is_whole and not family.is_numeric:
                usage.require_suited(resolved, family)
        except PonderaError as error:
            raise family.error(str(error)) from None
        return type(self)(resolved, family.node.axis)

    def column(self, family: Family, point: Point) -> Column:
        used = self.within(family)
        if self._is_plain(used):
            return [self.expression]
        return deferred_column(self, used, point)

    def attempt(self, family: Family, parents: Sequence[NDArray[Any]]) -> Floats:
        pairs = list(zip(family.parents, parents, strict=True))
        if self._is_plain(family):
            given = {parent.name: Given(parent.states, values) for parent, values in pairs}
            return expressions.evaluate(self.expression, family.draws, given)
        used = self.within(family)
        if not all(parent.states for parent in used.parents):
            return self._worked_out(family, parents)
        table = self._table(used)
        draws = each_draw(table, parents)
        return np.asarray(table[(draws, *(values for p, values in pairs if p in used.parents))])

    def tabulate(self, family: Family) -> Floats:
        is_whole = len(self.parents) == len(family.parents) and not family.numbers
        if (
            is_whole
            and not family.is_numeric
            and not np.isnan((table := self._table(family)).sum())
        ):
            return table
        return Computed.tabulate(self, family)

    def fault(self, family: Family, point: Mapping[str, Any]) -> str:
        if family.is_numeric:
            return f"{self.expression} is not a finite number. {NOT_FINITE}"
        from pondera.model.relations.misfits import misfit

        values = [np.array([point[parent.name]]) for parent in family.parents]
        return misfit(self.expression, family, Grid(self.expression, family, values))

    def require_finished(self, family: Family) -> None:
        self.require_table(family)

    def fitted(self, family: Family) -> Self:
        """Refuse an edit that takes away, or renumbers, what the expression uses."""
        parents, node = {parent.name: parent for parent in family.parents}, family.node
        for term in self.expression.terms():
            cause = ""
            if isinstance(term, Parent | InState):
                cause = usage.broken_by(term, parents.get(term.parent))
            elif isinstance(term, Quoted) and term.state not in node.states:
                cause = f"uses the state {term.state!r}"
            elif usage.is_by_position(term) and _have_moved(self.own.states, node.states):
                cause = "goes by the places of the states, which would move"
            if cause and not self._only_copies(term, family):
                raise family.error(self._refusal(cause))
        return self

    def renamed(self, renaming: Renaming) -> Self:
        def follow(term: Expression) -> Expression:
            if isinstance(term, InState):
                name, (state,) = renaming.axis(Axis(term.parent, (term.state,)))
                return replace(term, parent=name, state=state)
            if isinstance(term, Quoted):
                return Quoted(*renaming.axis(Axis(self.own.name, (term.state,))).states)
            if not isinstance(term, Parent):
                return term
            name, states = renaming.axis(Axis(term.parent, term.states))
            cause = usage.renumbered(name, states, state_numbers(term.states), states)
            if cause and not term.numbers:
                raise PonderaError(self._refusal(cause))
            return Parent(name, states, term.numbers)

        return type(self)(self.expression.rewritten(follow), renaming.axis(self.own))

    def rewritten(self, change: Callable[[Expression], Expression]) -> Self:
        return type(self)(self.expression.rewritten(change), self.own)

    def _only_copies(self, term: Expression, family: Family) -> bool:
        if not isinstance(term, Parent) or term.parent not in family.node.parents:
            return False
        is_outcome = any(term is outcome for outcome in usage.outcomes_of(self.expression))
        return is_outcome and usage.copies_label(term, family)

    def _is_plain(self, family: Family) -> bool:
        """Say whether its value is the node's, with no states to sort into or to average over."""
        has_intervals = any(isinstance(parent.domain, Intervals) for parent in family.parents)
        return family.is_numeric and not (has_intervals and measured(self.expression, family))

    def _table(self, family: Family) -> Floats:
        """Return the table over all of the family, with NaN where it has no value."""
        node, values = family.node, (family.draws[name] for name in sorted(self.parameters))
        parents = tuple((parent.name, parent.domain) for parent in family.parents)
        key = node.domain, node.points, parents, tuple(value.tobytes() for value in values)
        if (table := self._tables.get(key)) is None:
            sizes = whole_shape(family)[: len(family.parents)]
            draws, places = _without_runs({name: family.draws[name] for name in self.parameters})
            every = np.indices((1, *sizes), sparse=True)[1:]
            table = self._worked_out(family._replace(draws={**family.draws, **draws}), every)
            table = table[places] if draws else table
            table.flags.writeable = False
            if len(table) == 1:  # draws are seldom asked for twice, and take much room
                object.__setattr__(self, "_tables", {key: table})
        return table

    def _worked_out(self, family: Family, parents: Sequence[NDArray[Any]]) -> Floats:
        grid = Grid(self.expression, family, parents)
        if not family.is_numeric:
            from pondera.model.relations.binning import tabulated  # few models need its imports

            try:
                return tabulated(self.expression, family, grid)
            except PonderaError as error:
                raise family.error(str(error)) from None
        total = np.zeros(grid.shape)
        for _, given in grid.blocks():
            values = expressions.evaluate(self.expression, family.draws, given)
            total += (values[..., 0] / grid.size).sum(axis=-1)
        return total

    def _refusal(self, cause: str) -> str:
        return f"the function {self.expression} {cause}. Change the function first."


def _without_runs(draws: Draws) -> tuple[Draws, Ints]:
    """Return those that vary with one draw of each run of equal ones, and each draw's run.

    While a sensitivity analysis moves other parameters, these stand still. Without runs, none is
    returned.
    """
    varying = {name: values for name, values in draws.items() if len(values) > 1}
    is_new = np.arange(max(map(len, varying.values()), default=1)) == 0
    for values in varying.values():
        is_new[1:] |= (values[1:] != values[:-1]).reshape(len(values) - 1, -1).any(axis=1)
    kept = {} if is_new.all() else {name: values[is_new] for name, values in varying.items()}
    return kept, np.cumsum(is_new) - 1


def _have_moved(old: Sequence[str], new: Sequence[str]) -> bool:
    places = {state: at for at, state in enumerate(old)}
    return any(places.get(state, at) != at for at, state in enumerate(new))
