"""The sign and strength of the links into one node, by what kind of node it is."""

from collections.abc import Callable
from contextlib import suppress
from math import prod
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from pondera.base.arrays import Floats
from pondera.base.errors import ModelError
from pondera.decisions.policy import TablePolicy
from pondera.explaining.gaps import Gaps, Sign, steps
from pondera.explaining.responses import (
    MOST_CELLS,
    NotWorkedOut,
    Response,
    boundary,
    response_of,
    varies_in_time,
)
from pondera.inference.continuous.linear import Form, NotGaussian, form_of
from pondera.model import Model, Role, rules
from pondera.model.blanks import implied_potentials
from pondera.model.dominance import rising, tails
from pondera.model.relations import Product, SameAsPrevious, Shift, Sum

Measure: TypeAlias = Literal["probability", "range", "slope", "mean"]


class Reading(NamedTuple):
    sign: Sign
    strength: float | None = None
    measure: Measure | None = None
    change: float | None = None
    note: str = ""


_Reader: TypeAlias = Callable[[str], Reading]
_ONE_FOR_ONE = Reading("+", 1.0, "slope", 1.0)


def readings(
    model: Model, name: str, tolerance: float, policy: TablePolicy | None = None
) -> dict[str, Reading]:
    """Return a reading for each of a node's parents and neighbours."""
    try:
        read = _reader(model, name, tolerance, policy)
        return {source: read(source) for source in boundary(model, name)}
    except NotWorkedOut as cause:
        return dict.fromkeys(boundary(model, name), Reading("?", note=str(cause)))


def require_numbers(model: Model, name: str) -> None:
    """Raise `NotWorkedOut` unless a node has all its numbers."""
    if model[name].relation is None:
        is_decision = model[name].role is Role.DECISION
        raise NotWorkedOut(f"it has no {'policy' if is_decision else 'numbers yet'}")
    if isinstance(model[name].relation, SameAsPrevious):
        raise NotWorkedOut("it is the same as in the previous slice")
    if name in model.derived(without_potentials):
        raise NotWorkedOut("it does not have all its numbers yet")
    try:
        for member in (name, *model.neighbours(name)):
            rules.require_finished(model.family(member))
    except ModelError:
        raise NotWorkedOut("it does not have all its numbers yet") from None


def without_potentials(model: Model) -> set[str]:
    """Return the nodes of components that have statements in place of potentials."""
    return {name for one in implied_potentials(model) for name in model.component(one.keeper)}


def heights(response: Response, sources: list[str]) -> Floats:
    """Return what a rise raises, as (*sources, context, cut): tails, or the node's number."""
    table = response.to(sources)
    return tails(table) if response.node.states else table


def least_gap(response: Response, values: Floats, tolerance: float) -> float:
    """Return the gap that counts as none. That of a number is a share of its largest value."""
    return tolerance * (1.0 if response.node.states else float(np.nanmax(np.abs(values))))


def _reader(model: Model, name: str, tolerance: float, policy: TablePolicy | None) -> _Reader:
    node, family = model[name], model.family(name)
    if policy is None:
        require_numbers(model, name)
    if isinstance(node.relation, Sum | Shift):
        used = {parent.name for parent in node.relation.within(family).parents}
        return lambda source: _ONE_FOR_ONE if source in used else Reading("0", 0.0, "slope", 0.0)
    if any(parent.role is Role.UTILITY for parent in family.parents):
        return _super_value_reader(model, name, tolerance)
    if not node.states and (node.role is Role.CHANCE or family.numbers):
        with suppress(*[NotWorkedOut] * varies_in_time(model, name)):  # whose values can be listed
            form = _linear(model, name)
            return lambda source: _along_line(model, form, source, tolerance)
    response = response_of(model, name, policy)
    return lambda source: _in_table(response, source, tolerance)


def _in_table(response: Response, source: str, tolerance: float) -> Reading:
    is_number = not response.model[source].states
    if is_number and source not in response.given:
        return Reading("0", 0.0, "probability", 0.0)
    values = heights(response, [source])
    differences = steps(values)
    if is_number and not differences.size:
        return Reading("?", note=f"{source!r} takes only one value")
    if differences.size and np.isnan(differences).all():
        return Reading("?", note=f"it never has numbers for two states of {source!r} to compare")
    if not response.node.states:
        return _of_utility(differences, values, tolerance)
    gaps = Gaps.among(differences)
    largest = gaps.largest(tolerance)
    return Reading(gaps.sign(tolerance), largest, "probability", largest)


def _of_utility(differences: Floats, values: Floats, tolerance: float) -> Reading:
    gaps, tolerance = Gaps.among(differences), tolerance * float(np.nanmax(np.abs(values)))
    span = float(np.nanmax(values) - np.nanmin(values))
    change = gaps.largest(tolerance)
    return Reading(gaps.sign(tolerance), change and change / span, "range", change)


def _super_value_reader(model: Model, name: str, tolerance: float) -> _Reader:
    values, parents = _over_operands(model, name, ends_only=True), model.parents(name)
    return lambda source: _of_utility(
        np.diff(values, axis=parents.index(source)), values, tolerance
    )


def _over_operands(model: Model, name: str, *, ends_only: bool) -> Floats:
    """Return a utility for every combination of the values that its parents can take."""
    require_numbers(model, name)
    family = model.family(name)
    relation = family.node.relation
    assert relation is not None
    if family.numbers or relation.is_timed:
        raise NotWorkedOut("its operands depend on numbers that have no table")
    ends_only &= isinstance(relation, Sum | Product)  # which are linear in each operand
    axes = [
        np.array(rising(p)) if p.states else _values(model, p.name, ends_only=ends_only)
        for p in family.parents
    ]
    if prod(map(len, axes)) > MOST_CELLS:
        raise NotWorkedOut(f"its operands have over {MOST_CELLS:,} combinations of values")
    try:
        values = relation.evaluate(family, np.ix_(np.zeros(1), *axes)[1:])
    except ModelError:
        raise NotWorkedOut("it has no value for some combination of its operands") from None
    return np.broadcast_to(values, (1, *map(len, axes)))[0, ...]


def _values(model: Model, name: str, *, ends_only: bool) -> Floats:
    values = np.unique(_over_operands(model, name, ends_only=ends_only))
    return values[[0, -1]] if ends_only else values


def _linear(model: Model, name: str) -> Form:
    relation = model[name].relation
    assert relation is not None
    if relation.is_timed:
        raise NotWorkedOut("it changes from slice to slice")
    try:
        return form_of(model, name)
    except NotGaussian:
        raise NotWorkedOut("it is not linear with normal noise") from None


def _along_line(model: Model, form: Form, source: str, tolerance: float) -> Reading:
    line = form.line
    if not model[source].states:
        gaps = Gaps.among(line.slopes.get(source, np.zeros(0)))
        return Reading(gaps.sign(0.0), max(gaps), "slope", max(gaps))
    if source not in form.switches:
        return Reading("0", 0.0, "mean", 0.0)
    axis, order = form.switches.index(source), rising(model[source])
    mean, *others = (
        (Gaps.among(np.diff(part.take(order, axis), axis=axis)), tolerance * np.abs(part).max())
        for part in (line.intercept, line.sd, *line.slopes.values())
    )
    if any(gaps.largest(least) for gaps, least in others):  # then the two curves cross
        return Reading("?", note=f"{source!r} changes its spread or a slope")
    gaps, least = mean
    return Reading(gaps.sign(float(least)), gaps.largest(least), "mean", gaps.largest(least))
