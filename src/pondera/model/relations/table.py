"""A number for each configuration: conditional probabilities, or utilities."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import chain
from math import inf, isnan
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, listing
from pondera.model.expressions import Expression, Parent, Use
from pondera.model.expressions.evaluation import draws_of
from pondera.model.formula import (
    ONLY_NUMBERS,
    Formula,
    Rest,
    mean_of,
    shares_among,
    values_of,
    without_rests,
)
from pondera.model.node import Axis, Role
from pondera.model.relations.base import Column, Family, Point, Relation, Renaming
from pondera.model.relations.plain import whole_shape

TOLERANCE = 0.01  # how far from 1 rounding may take the sum of a column
EXACT = 1e-6  # the same, once arithmetic or a draw has made the column
_NOISE = 1e-9  # of floating-point arithmetic, as in 0.33 + 0.33 + 0.33 or 1 - 0.7 - 0.3
RESIDUE = 1e-15  # what rounding leaves of 1 - 0.7 - 0.2 - 0.1
_FEW_CELLS = 128


class Table(Relation):
    """Cells by label. The axes are the parents, then the node itself unless it is a number.

    A numeric chance parent has no axis. A cell can use it by its name in braces.

    `values` holds the numbers as they were given, with NaN in a blank cell and in one that
    has a formula. `formulas` is None, or an array of the same shape with None in plain cells.
    """

    __slots__ = ("_slack", "axes", "formulas", "values")

    _slack: float | None
    axes: tuple[Axis, ...]
    values: Floats
    formulas: NDArray[np.object_] | None

    def __init__(
        self,
        axes: Sequence[Axis],
        values: ArrayLike,
        formulas: NDArray[np.object_] | None = None,
    ) -> None:
        shape = [len(axis.states) for axis in axes]
        numbers = np.array(values, dtype=np.float64, order="C").reshape(shape)
        if formulas is not None and formulas.astype(bool).any():
            formulas = np.array(formulas).reshape(shape)
            formulas.flags.writeable = False
            numbers[formulas.astype(bool)] = np.nan
        else:
            formulas = None
        numbers.setflags(write=False)
        object.__setattr__(self, "_slack", None)
        object.__setattr__(self, "axes", tuple(axes))
        object.__setattr__(self, "values", numbers)
        object.__setattr__(self, "formulas", formulas)

    def __setattr__(self, name: str, value: object) -> None:
        raise AttributeError("A table cannot be changed. Use Model.set_table or set_column.")

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.axes, self.values, self.formulas)

    def __eq__(self, other: object) -> bool:
        return (
            isinstance(other, Table)
            and self.axes == other.axes
            and np.array_equal(self.values, other.values, equal_nan=True)
            and dict(self.formula_cells()) == dict(other.formula_cells())
        )

    def __hash__(self) -> int:
        return hash(self.axes)

    def __repr__(self) -> str:
        return f"Table({listing(axis.name for axis in self.axes)})"

    @property
    def slack(self) -> float:
        """How far from 1 a column's sum lies at most. Infinite if a cell is no probability.

        Readers, checks and analyses all ask, so it is worked out once.

        >>> Table([Axis("Rain", ("no", "yes"))], [0.5, 0.25]).slack
        0.25
        """
        if (slack := self._slack) is None:
            object.__setattr__(self, "_slack", slack := _slack_of(self.values))
        return slack

    def cells(self) -> NDArray[np.object_]:
        """Return what each cell holds: a number, a formula, or None where it is blank."""
        cells = np.where(np.isnan(self.values), np.array(None), self.values.astype(object))
        for at, formula in self.formula_cells():
            cells[at] = formula
        return cells

    def formula_cells(self) -> Iterator[tuple[tuple[int, ...], Formula]]:
        if self.formulas is not None:
            for at in np.argwhere(self.formulas.astype(bool)).tolist():
                yield tuple(at), self.formulas[tuple(at)]

    @property
    def parameters(self) -> frozenset[str]:
        if self.formulas is None:
            return frozenset()
        used = (f.parameters for _, f in self.formula_cells() if not isinstance(f, Rest))
        return frozenset[str]().union(*used)

    @property
    def parents(self) -> tuple[str, ...]:
        """The numeric parents that its cells use."""
        if self.formulas is None:
            return ()
        used = (f.parents for _, f in self.formula_cells() if not isinstance(f, Rest))
        return tuple(dict.fromkeys(chain.from_iterable(used)))

    def operands(self, family: Family) -> Collection[str]:
        return self.parents

    def within(self, family: Family) -> Family:
        return family.in_order([a.name for a in self.axes if a.name in family.node.parents])

    def renamed(self, renaming: Renaming) -> Self:
        def follow(term: Expression) -> Expression:
            return Parent(renaming.name(term.parent)) if isinstance(term, Parent) else term

        formulas = self.rewritten(follow).formulas
        return type(self)([renaming.axis(axis) for axis in self.axes], self.values, formulas)

    def rewritten(self, change: Callable[[Expression], Expression]) -> Self:
        if self.formulas is None:
            return self
        formulas = self.formulas.copy()
        for at, formula in self.formula_cells():
            if not isinstance(formula, Rest):
                formulas[at] = formula.rewritten(change)
        return type(self)(self.axes, self.values, formulas)

    def column(self, family: Family, point: Point) -> Column:
        at = tuple([point[a.name] for a in (self.axes if family.is_numeric else self.axes[:-1])])
        numbers: list[float] = self.values[(*at, ...)].ravel().tolist()
        if self.formulas is None:
            return numbers
        formulas = self.formulas[(*at, ...)].ravel().tolist()
        cells = [formula or number for formula, number in zip(formulas, numbers, strict=True)]
        return without_rests(cells)

    def bound(self, family: Family) -> Table:
        refuse_utility_parents(family)
        axes, table = family.axes, self
        if self.axes != axes:
            if _labels(self.axes) != _labels(axes):
                raise family.error(
                    f"the table is over {_described(self.axes)}, but the node needs one over "
                    f"{_described(axes)}."
                )
            table = self._over(axes)
        if family.is_numeric or table.slack > TOLERANCE:
            table._check(table._evaluated(family), family)
        return table

    def tabulate(self, family: Family) -> Floats:
        if self.slack <= RESIDUE:
            return self.values[None]
        self.require_finished(family)
        if used := self.parents:
            raise family.error(f"it has no table, as it depends on the number {used[0]!r}.")
        numbers = self._evaluated(family)
        if self.formulas is not None:  # plain numbers were checked when they were set
            self._check(numbers, family)
        if family.is_numeric:
            return numbers
        sums = _column_sums(numbers)[..., None]
        return numbers / (np.where(sums > 0, sums, 1) if family.may_not_exist else sums)

    def known(self, family: Family) -> Floats:
        """Return the numbers as written, with NaN in blanks and in a rest that they leave open."""
        numbers: Floats = self._evaluated(family)[0, ...]
        return numbers

    def blanks(self) -> NDArray[np.bool_]:
        blank: NDArray[np.bool_] = np.isnan(self.values)
        return blank if self.formulas is None else blank & ~self.formulas.astype(bool)

    def require_finished(self, family: Family) -> None:
        if self.slack == inf and (blank := self.blanks()).any():
            given = self._given(np.argwhere(blank)[0].tolist(), family)
            raise family.error("the numbers are missing. Fill them in.", given)

    def fitted(self, family: Family) -> Table:
        refuse_utility_parents(family)
        whole_shape(family)
        if lost := [name for name in self.parents if name not in family.numbers]:
            raise family.error(f"its cells use the parent {lost[0]!r}. Change them first.")
        table = self
        names = {axis.name for axis in family.axes}
        for axis in self.axes:
            if axis.name not in names:
                table = table._averaged(table.axes.index(axis), family)
        if not family.is_numeric:
            table = table._with_own_states(family)
        return table._over(family.axes)

    def _over(self, axes: Sequence[Axis]) -> Table:
        """Lay the cells out on other axes: copied along a new one, blank at a new state."""
        formulas = self.formulas
        if formulas is not None:
            formulas = _relaid(formulas, self.axes, axes, None)
        return Table(axes, _relaid(self.values, self.axes, axes, np.nan), formulas)

    def _averaged(self, at: int, family: Family) -> Table:
        """Drop a parent. Columns that do not depend on it stay as they are written."""
        others = self.axes[:at] + self.axes[at + 1 :]
        numbers = np.ma.masked_invalid(self._evaluated(family)[0])
        if family.may_not_exist:  # averaged only over the states in which the node exists
            numbers[(numbers == 0).filled(False).all(axis=-1)] = np.ma.masked
        means = np.ma.filled(numbers.mean(axis=at), np.nan) if family.may_guess else np.nan
        cells = self.values if self.formulas is None else self.cells()
        same = np.asarray((cells == cells.take([0], axis=at)).all(axis=at))
        if not family.is_numeric:
            same = np.asarray(same.all(axis=-1, keepdims=True))
        formulas = self.formulas
        if formulas is not None:
            formulas = np.where(same, formulas.take(0, axis=at), np.array(None))
        if formulas is not None and family.may_guess:
            # By the column that they become: its cells in each state of the parent.
            height = 1 if family.is_numeric else cells.shape[-1]
            groups = np.moveaxis(cells, at, 0).reshape(cells.shape[at], -1, height).swapaxes(0, 1)
            for column, group, stays in zip(
                formulas.reshape(-1, height), groups, same.flat, strict=True
            ):
                if not stays and (mean := mean_of(group.tolist(), family.may_not_exist)):
                    column[:] = mean
        return Table(others, np.where(same, self.values.take(0, axis=at), means), formulas)

    def _with_own_states(self, family: Family) -> Table:
        """Give a new state probability 0, and share a lost one's among those that stay."""
        old, new = self.axes[-1], family.node.axis
        if old == new:
            return self
        axes = (*self.axes[:-1], new)
        numbers = self._evaluated(family)[0]
        kept = _relaid(numbers, self.axes, axes, 0.0)
        lost = numbers[..., [state not in new.states for state in old.states]].sum(axis=-1)
        changed = np.asarray(lost > 0)[..., None]
        left = kept.sum(axis=-1, keepdims=True)
        is_shared = (left > 0) & family.may_guess
        shared = np.divide(kept, left, out=np.full_like(kept, np.nan), where=is_shared)
        values = np.where(changed, shared, _relaid(self.values, self.axes, axes, 0.0))
        values[np.isnan(numbers).all(axis=-1) & (self.formulas is None)] = np.nan
        formulas = self._over(axes).formulas
        if formulas is not None:
            formulas = np.where(changed, np.array(None), formulas)
            places = [old.states.index(s) if s in old.states else None for s in new.states]
            columns = self.cells().reshape(-1, len(old.states)).tolist()
            is_empty = ((left == 0) | (not family.may_guess)).flat
            for column, cells, share, empty in zip(
                formulas.reshape(-1, len(places)), columns, lost.flat, is_empty, strict=True
            ):
                if share != 0 and not empty and (shares := shares_among(cells, places)):
                    column[:] = shares
        return Table(axes, values, formulas)

    def _evaluated(self, family: Family) -> Floats:
        """Return the numbers as (draw, *axes), with each formula replaced by its value."""
        if self.formulas is None:
            return self.values[None]
        used: dict[tuple[int, ...], Floats] = {}
        shares = np.zeros(self.values.shape)
        rests = np.zeros(self.values.shape, dtype=bool)
        for at, formula in self.formula_cells():
            try:
                if not isinstance(formula, Rest):
                    used[at] = _values_if_known(formula, family)
                elif family.is_numeric:
                    raise PonderaError("utilities do not sum to 1, so none can be the 'rest'.")
                else:
                    shares[at], rests[at] = formula.weight, True
            except PonderaError as error:
                raise family.error(str(error), self._given(at, family)) from None
        numbers = np.repeat(self.values[None], max(map(len, used.values()), default=1), axis=0)
        for at, draws in used.items():
            np.moveaxis(numbers, 0, -1)[at] = draws if family.is_numeric else _snapped(draws)
        return _with_rests(numbers, rests, shares) if rests.any() else numbers

    def _check(self, numbers: Floats, family: Family) -> None:
        """Refuse an impossible number. Blank cells pass, as every comparison with NaN fails."""
        wrong = np.isinf(numbers) if family.is_numeric else numbers < 0
        if wrong.any():
            draw, *at = np.argwhere(wrong)[0].tolist()
            value = numbers[(draw, *at)]
            if family.is_numeric:
                cause = f"the utility is {value}. Give a finite number."
            else:
                state = self.axes[-1].states[at[-1]]
                cause = f"the probability of {state!r} is {value:g}. It cannot be negative."
            raise family.error(cause, self._given(at, family))
        if family.is_numeric:
            return
        sums = _column_sums(numbers)
        wrong = abs(sums - 1) > TOLERANCE + _NOISE
        if family.base is not None:  # a draw must not pass as rounding
            at_base = _column_sums(self._evaluated(family._replace(draws=family.base)))
            wrong = np.minimum(abs(sums - 1), abs(sums - at_base)) > EXACT
        wrong &= (sums > 0) | (not family.may_not_exist)
        if wrong.any():
            draw, *at = np.argwhere(wrong)[0].tolist()
            cause = f"the probabilities sum to {sums[(draw, *at)]:g}. Make them sum to 1."
            raise family.error(cause, self._given(at, family))

    def _given(self, at: Sequence[int], family: Family) -> dict[str, str]:
        parents = self.axes if family.is_numeric else self.axes[:-1]
        return {axis.name: axis.states[index] for axis, index in zip(parents, at, strict=False)}


def blank_table(family: Family) -> Table:
    return Table(family.axes, np.full(whole_shape(family), np.nan))


def refuse_utility_parents(family: Family) -> None:
    for parent in family.parents:
        if parent.role is Role.UTILITY:
            raise family.error(
                f"a table cannot depend on the utility {parent.name!r}. "
                "Combine utilities with a sum, a product, a function or a tree."
            )


def _values_if_known(cell: Expression, family: Family) -> Floats:
    """Return a cell's value in each draw, or NaN if it has one only once its parents do."""
    if not cell.parents:
        return values_of(cell, family.draws)
    for term in cell.terms():
        if isinstance(term, Use):
            draws_of(term, family.draws)
        elif isinstance(term, Parent) and term.parent not in family.numbers:
            raise term.place.error(f"{ONLY_NUMBERS} Remove this name, or make it such a parent.")
    return np.full(1, np.nan)


def _slack_of(values: Floats) -> float:
    if not values.ndim or not values.size:
        return inf
    if values.size > _FEW_CELLS:
        sums = _column_sums(values)
        least, most, lowest = float(sums.min()), float(sums.max()), values.min()
    else:  # without NumPy, whose calls cost more than these few cells
        cells = values.ravel().tolist()
        totals = [*map(sum, zip(*[iter(cells)] * values.shape[-1], strict=True))]
        least, most, lowest = min(totals), max(totals), min(cells)
        lowest = -inf if isnan(sum(totals)) else lowest  # `min` can pass over a blank
    return max(most - 1, 1 - least) if lowest >= 0 else inf


def _column_sums(numbers: Floats) -> Floats:
    # Several times faster than sum(axis=-1) on a short last axis.
    sums: Floats = np.einsum("...i->...", numbers)
    return sums


def _snapped(chances: Floats) -> Floats:
    return np.where((chances < 0) & (chances > -RESIDUE), 0.0, chances)


def _with_rests(numbers: Floats, rests: NDArray[np.bool_], shares: Floats) -> Floats:
    left = 1 - np.where(rests, 0.0, numbers).sum(axis=-1, keepdims=True)
    left[abs(left) < RESIDUE] = 0.0
    total = shares.sum(axis=-1, keepdims=True)
    return np.where(rests, left * shares / np.where(total > 0, total, 1), numbers)


def _relaid(cells: NDArray[Any], old: Sequence[Axis], new: Sequence[Axis], blank: Any) -> Any:
    place = {axis.name: at for at, axis in enumerate(old)}
    cells = cells.transpose([place[axis.name] for axis in new if axis.name in place])
    for at, axis in enumerate(new):
        if axis.name not in place:
            cells = np.repeat(np.expand_dims(cells, at), len(axis.states), axis=at)
        elif (states := old[place[axis.name]].states) != axis.states:
            padded = np.concatenate([cells, np.full_like(cells.take([0], axis=at), blank)], axis=at)
            index = {state: position for position, state in enumerate(states)}
            cells = padded.take([index.get(state, -1) for state in axis.states], axis=at)
    return cells


def _labels(axes: Sequence[Axis]) -> Mapping[str, set[str]]:
    return {axis.name: set(axis.states) for axis in axes}


def _described(axes: Sequence[Axis]) -> str:
    return "; ".join(f"{axis.name} ({', '.join(axis.states)})" for axis in axes) or "nothing"
