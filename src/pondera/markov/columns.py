"""One column of one node in one slice, as values on a tape, and checked."""

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import compress, count
from math import isnan
from operator import itemgetter
from typing import Any, NamedTuple, cast

import numpy as np

from pondera.base.errors import PonderaError
from pondera.markov.faults import Check, Configuration, fault, placed
from pondera.markov.scattered import Scattered
from pondera.markov.staging import Staged
from pondera.markov.tape import Slot, Tape, Value, base_of, settled
from pondera.markov.unrolling import Instance
from pondera.model import Model, rules
from pondera.model.expressions import Expression, InState, Parent, Random, state_numbers
from pondera.model.formula import Balanced
from pondera.model.relations import Family, Function, Tree
from pondera.model.relations.base import CYCLE_LENGTH, SLICE, Column
from pondera.model.relations.table import RESIDUE, TOLERANCE
from pondera.model.relations.tree import leaves_of
from pondera.model.timing import split

_WORTH_ARRAYS = 24  # columns
_WORTH_SCATTERING = 24  # states

_Pair = tuple[Sequence[Value], Sequence[Value]]  # a column as it is used, and as it was written

_DRAWN = (
    "{} is drawn at random, and a cohort's numbers must follow from its states. Give the node "
    "Intervals, or make the distribution a parameter's. Only track follows a continuous node."
)


def is_random(family: Family) -> bool:
    """Say whether a node is a number that is drawn from a distribution."""
    found = []

    def noted(term: Expression) -> Expression:
        found.append(term.is_random)
        return term

    if family.is_numeric and family.node.relation is not None:
        family.node.relation.rewritten(noted)
    return any(found)


class _Form(NamedTuple):
    """A column as far as it follows from states and branches, which many slices have in common."""

    cells: Staged  # its inputs are a configuration, and then the time
    is_balanced: bool
    is_rounded: bool  # written as numbers, which a file may have rounded
    known: dict[tuple[Any, ...], _Pair]  # by the inputs that it uses
    states: Sequence[str]  # of the cells
    whole: Callable[[Sequence[Value]], Sequence[Value]]  # puts back any zeros that they leave out


class Declared:
    """What one relation gives in all the slices that follow it."""

    def __init__(self, family: Family) -> None:
        rules.require_finished(family)
        self.family, relation = family, family.node.relation
        self.is_timed = relation is not None and relation.is_timed
        self.is_binned = not family.is_numeric and Function in map(type, leaves_of(relation))
        self.forms: dict[tuple[Any, ...], _Form] = {}
        self.recent: dict[Configuration, _Pair] = {}  # a tunnel adds only a few in each slice
        numeric = [(at, p.name) for at, p in enumerate(family.parents) if not p.states]
        cuts = relation.cuts if relation and numeric else {}
        self.operands = used = set(relation.operands(family) if relation and numeric else ())
        # A number in no slice is the same in all, so it is worked into a form once.
        self.changing = [at for at, name in numeric if split(name)[1] is not None]
        self._cuts = [(at, cuts.get(name, ())) for at, name in numeric if at in self.changing]
        self._only_compared = [(at, cuts.get(name, ())) for at, name in numeric if name not in used]

    def branches(self, configuration: Configuration) -> tuple[Any, ...]:
        """Return a configuration with each changing number as the stretch that holds it."""
        if not self._cuts:
            return configuration
        key = list(configuration)
        for at, cuts in self._cuts:
            key[at] = None if type(key[at]) is Slot else bisect_right(cuts, key[at])
        return tuple(key)

    def alike(self, values: list[tuple[Any, ...]]) -> tuple[Any, ...]:
        """Return, from each parent's possible values, what slices with the same columns share."""
        for at, cuts in self._only_compared:
            values[at] = tuple(
                [v if type(v) is Slot else bisect_right(cuts, v) for v in values[at]]
            )
        return tuple(values)


class Columns:
    def __init__(self, model: Model, varying: Collection[str]) -> None:
        self.tape = Tape({n: p.as_draw for n, p in model.parameters.items()}, varying)
        self.checks: list[Check] = []
        self.varying, self._timing = varying, model.timing
        self._declared: dict[int, Declared] = {}

    def declared(self, instance: Instance) -> Declared:
        if (found := self._declared.get(id(instance.family))) is None:
            found = self._declared[id(instance.family)] = Declared(instance.family)
        return found

    def of(
        self,
        instance: Instance,
        configurations: Sequence[Configuration],
        strategy: Callable[[int], str] = lambda _: "",
        *,
        as_written: bool = False,
    ) -> list[Sequence[Value]]:
        """Return the node's number, or each state's probability, in each configuration.

        `strategy` says how one of them was reached, for an error. `as_written`, a column is not
        divided by its sum, which would hide from a table what other parameters do to it.
        """
        declared = self.declared(instance)
        time = 1.0 if instance.time is None else float(instance.time)
        pairs: list[Any] = [*map(declared.recent.get, configurations)]
        if pairs.count(None) >= _WORTH_ARRAYS:
            _fill_plain(declared, configurations, time, pairs)
        for at in [at for at, pair in enumerate(pairs) if pair is None]:
            configuration = configurations[at]
            try:
                if (form := declared.forms.get(key := declared.branches(configuration))) is None:
                    form = declared.forms[key] = self._form(declared, configuration)
                used = tuple(map((*configuration, time).__getitem__, form.cells.inputs))
                if (pair := form.known.get(used)) is None:
                    cells = form.cells.given(used)
                    if declared.is_binned and any(isnan(base_of(cell)) for cell in cells):
                        raise PonderaError(_misfit(instance.family, configuration))
                    divided, total = self._checked(instance.family, form, cells)
                    column = form.whole(divided)
                    pair = form.known[used] = column, column if total is None else form.whole(cells)
                    if Slot in map(type, cells):
                        self.checks.append(
                            Check(instance, configuration, form.states, cells, total, strategy, at)
                        )
            except PonderaError as error:
                cause = str(error).removeprefix(str(instance.family.error("")))
                raise placed(instance, configuration, cause, strategy(at)) from None
            pairs[at] = pair
        if len(pairs) >= _WORTH_ARRAYS and not declared.is_timed:
            declared.recent = dict(zip(configurations, pairs, strict=True))
        return [*map(itemgetter(as_written), pairs)]

    def _form(self, declared: Declared, configuration: Configuration) -> _Form:
        family, relation = declared.family, declared.family.node.relation
        names, computed = family.node.parents, set[str]()
        pairs = zip(names, configuration, strict=True)
        column: Column = Balanced([1.0] * len(family.node.states))  # each option counts in full
        if relation is not None:
            column = relation.column(family, {n: None if type(v) is Slot else v for n, v in pairs})

        def meaning(term: Expression) -> Value | int | None:
            if isinstance(term, Random):
                raise PonderaError(_DRAWN.format(term))
            if term is CYCLE_LENGTH:
                return self._timing.cycle_in(family.node.unit)
            if not isinstance(term, Parent | InState):
                return len(names) if term is SLICE else None
            computed.add(term.parent)
            if (at := names.index(term.parent)) in declared.changing:
                return at
            states, value = family.parents[at].states, configuration[at]
            if isinstance(term, InState):
                return float((states[value] == term.state) == (term.operator == "=="))
            return (term.numbers or state_numbers(states))[value] if states else value

        is_balanced, states, whole = type(column) is Balanced, family.node.states, _as_it_is
        if len(states) >= _WORTH_SCATTERING and (places := [*compress(count(), column)]):
            whole = partial(Scattered, len(states), places)
            column, states = [column[at] for at in places], tuple(states[at] for at in places)
        cells = Staged(self.tape, column, meaning)
        return _Form(cells, is_balanced, not computed & declared.operands, {}, states, whole)

    def _checked(
        self, family: Family, form: _Form, cells: Sequence[Value]
    ) -> tuple[Sequence[Value], Slot | None]:
        """Return the cells as they are used, and their total if that may differ in a draw."""
        totals = () if form.is_balanced else (1.0,)
        bases = [cell.base if isinstance(cell, Slot) else cell for cell in cells]
        if cause := fault(form.states, bases, totals, TOLERANCE * form.is_rounded):
            raise PonderaError(cause)
        if not form.states:
            return cells if family.is_utility else [self.tape.merged(settled(cells[0]))], None
        if min(bases) < 0:  # a residue
            cells = [0.0 if type(cell) is float and cell < 0 else cell for cell in cells]
        if form.is_balanced:
            return cells, None
        total: Value = 0.0
        for cell in filter(None, cells):
            total = self.tape.apply("+", total, cell)
        if abs(base_of(total) - 1) > RESIDUE:
            cells = [self.tape.apply("/", cell, total) if cell else 0.0 for cell in cells]
        return cells, total if isinstance(total, Slot) else None


def _as_it_is(cells: Sequence[Value]) -> Sequence[Value]:
    return cells


def _fill_plain(
    declared: Declared, configurations: Sequence[Configuration], time: float, pairs: list[Any]
) -> None:
    """Work out together the missing columns that share a form, and are the same in every draw.

    Any that is not plainly sound stays missing, to be mended or refused on its own.
    """
    family, sharing = declared.family, defaultdict[tuple[Any, ...], list[int]](list)
    for at, configuration in enumerate(configurations):
        if pairs[at] is None:
            sharing[declared.branches(configuration)].append(at)
    for key, places in sharing.items():
        form = declared.forms.get(key)
        if form is None or len(places) < _WORTH_ARRAYS or not form.cells.is_plain:
            continue
        if None in key or not (family.is_numeric or form.is_balanced):
            continue
        given = [*zip(*map(configurations.__getitem__, places), strict=True), [time] * len(places)]
        cells = form.cells.given_many([np.array(given[at]) for at in form.cells.inputs])
        is_sound = np.isfinite(cells) if family.is_numeric else (cells >= 0) & (cells <= 1)
        columns = cells.tolist()
        if family.is_numeric and not family.is_utility:
            columns = [[settled(number)] for (number,) in columns]
        sound = np.asarray(is_sound.all(axis=1)).tolist()
        for at, column in compress(zip(places, map(form.whole, columns), strict=True), sound):
            pairs[at] = column, column


def _misfit(family: Family, configuration: Configuration) -> str:
    """Say why an expression gives no probabilities, such as what lies outside the states."""
    point = dict(zip(family.node.parents, map(base_of, configuration), strict=True))
    return cast("Function | Tree", family.node.relation).fault(family, point)
