"""The cells that break a stated sign, synergy or constraint."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise, product
from typing import NamedTuple, TypeAlias

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import assignments
from pondera.explaining.measuring import heights, least_gap
from pondera.explaining.responses import NotWorkedOut, Response
from pondera.explaining.synergies import determinants, spans, tabular_response
from pondera.model import Model, Node
from pondera.model.constraints import Constraint, Quantity, Side
from pondera.model.dominance import rising_states
from pondera.model.statements import SIGNS, Signed
from pondera.signs.rows import Cells, rows_of
from pondera.signs.unknowns import Conflict, Unknowns

MOST_KEPT = 20  # of one statement's breaches

Breach: TypeAlias = Mapping[str, float]  # cells that are compared, such as "P(B=yes | A=no)"


class Breaches(NamedTuple):
    total: int
    first: list[Breach]
    is_open: bool = False  # whether blank cells may yet add any


def of_sign(model: Model, statement: Signed, tolerance: float) -> Breaches:
    """Raises `NotWorkedOut` unless the target has all its numbers."""
    response = tabular_response(model, statement.target)
    with suppress(NotWorkedOut):  # a vast gate is checked in its worst context, which has no name
        response = response.whole
    values, total, first = _compared(response, statement), 0, list[Breach]()
    least = least_gap(response, values, tolerance)
    has_holes = not (values > 0).all() if statement.state else bool(np.isnan(values).any())
    for span in spans(values.shape[: len(statement.parents)], has_holes=has_holes):
        gaps, sign = _contrast(values, span, statement), SIGNS[statement.sign]
        wrong = np.argwhere(sign * gaps < -least if sign else np.abs(gaps) > least)
        total += len(wrong)
        places = wrong[: MOST_KEPT - len(first)].tolist()
        first += [dict(_cells(response, statement, values, at, span)) for at in places]
    return Breaches(total, first)


def _compared(response: Response, statement: Signed) -> Floats:
    """Return (*sources, context, event)."""
    if statement.state is None:
        return heights(response, list(statement.parents))
    rank = rising_states(response.node).index(statement.state)
    return response.by_state(statement.parents, rank)[..., None]


def _contrast(values: Floats, span: Sequence[int], statement: Signed) -> Floats:
    ends = product(*((slice(step, None), slice(-step)) for step in span))
    high, *middle, low = (values[corner] for corner in ends)
    if not middle:
        return high - low
    one, other = middle
    return determinants(high, one, other, low) if statement.state else high - one - other + low


def _cells(
    response: Response, statement: Signed, values: Floats, at: list[int], span: Sequence[int]
) -> Iterator[tuple[str, float]]:
    *lows, context, event = at
    others = response.context(statement.parents, context)
    for corner in product(*((low, low + step) for low, step in zip(lows, span, strict=True))):
        ranks = zip(statement.parents, corner, strict=True)
        given = {name: rising_states(response.model[name])[rank] for name, rank in ranks} | others
        cell = _written(response.node, statement.state, event, assignments(given))
        yield cell, float(values[(*corner, context, event)])


def _written(node: Node, state: str | None, event: int, given: str) -> str:
    if not node.states:
        return f"U({node.name} | {given})"
    states = [state] if state else rising_states(node)[event + 1 :]
    return f"P({node.name}={states[0]}{' or higher' * (len(states) > 1)} | {given})"


def of_unfinished(model: Model, statement: Signed) -> Breaches:
    """The numbers that are given may break a sign already, whatever the blanks will hold."""
    verdict = _holds(Unknowns(model, model.component(statement.target), ()), statement)
    return Breaches(int(verdict is False), [], verdict is None)


def of_constraint(model: Model, statement: Constraint) -> Breaches:
    unknowns = Unknowns(model, model.component(statement.target), ())
    verdicts = [(one, _holds(unknowns, one)) for one in _instances(model, statement)]
    broken = [one for one, holds in verdicts if holds is False]
    first: list[Breach] = [dict(_values(unknowns, one)) for one in islice(broken, MOST_KEPT)]
    return Breaches(len(broken), first, any(holds is None for _, holds in verdicts))


def _holds(unknowns: Unknowns, statement: Signed | Constraint) -> bool | None:
    try:
        return None if rows_of(unknowns, [statement]) else True
    except Conflict:
        return False


def _instances(model: Model, constraint: Constraint) -> Iterator[Constraint]:
    """Yield each single comparison, for each state of the nodes that it speaks of as a whole."""
    nodes = model.nodes

    def pinned(side: Side, states: Mapping[str, str]) -> Side:
        return tuple(t._replace(quantity=t.quantity and within(t.quantity, states)) for t in side)

    def within(quantity: Quantity, states: Mapping[str, str]) -> Quantity:
        every = quantity.in_every(nodes)
        given = tuple((n, states[n] if n in every else state) for n, state in quantity.given)
        return quantity._replace(given=given)

    for sides, how in zip(pairwise(constraint.sides), constraint.comparisons, strict=True):
        single = replace(constraint, sides=sides, comparisons=(how,))
        names = list(dict.fromkeys(n for q in single.quantities for n in q.in_every(nodes)))
        for chosen in product(*(nodes[name].states for name in names)):
            states = dict(zip(names, chosen, strict=True))
            yield replace(single, sides=tuple(pinned(side, states) for side in sides))


def _values(unknowns: Unknowns, comparison: Constraint) -> Iterator[tuple[str, float]]:
    for quantity in comparison.quantities:
        form = Cells(unknowns).quantity(quantity, {})
        if form is not None and not form.variables:
            yield str(quantity), form.numerator().constant
