"""Tables. The first variable varies fastest, so a file lists a `Table`'s axes backwards."""

from collections.abc import Sequence
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pondera.base.arrays import Floats
from pondera.base.errors import listing
from pondera.formats.pgmx import uncertainty
from pondera.formats.pgmx.context import Reading, Writing
from pondera.formats.pgmx.elements import (
    Element,
    Fault,
    add,
    attribute,
    child,
    listed,
    located,
    number,
    numbers,
    spelled_all,
    text_of,
    unsupported,
)
from pondera.model import Node, Role
from pondera.model.formula import Use
from pondera.model.relations import Family, Relation, Table
from pondera.model.relations.plain import whole_shape
from pondera.model.relations.table import refuse_utility_parents

TABLE_TYPES = ("Table", "ProbTable")


class Potential(NamedTuple):
    """An element, the node whose relation it is, and the parents that it names."""

    element: Element
    owner: Node
    named: tuple[Node, ...]


def read_scope(element: Element, reading: Reading) -> Potential:
    nodes = [reading.node(reference) for reference in listed(element, "Variables", "Variable")]
    if (utility := element.find("UtilityVariable")) is not None:
        owner = reading.node(utility)
        nodes = nodes if nodes[:1] == [owner] else [owner, *nodes]
    if not nodes:
        raise Fault(element, "the potential names no variable. List its node in <Variables>.")
    names = [node.name for node in nodes]
    if len(set(names)) < len(names):
        raise Fault(element, f"the potential repeats one of {listing(names)}. List each once.")
    return Potential(element, nodes[0], tuple(nodes[1:]))


def write_scope(element: Element, owner: Node, parents: Sequence[str], writing: Writing) -> None:
    if owner.role is Role.UTILITY:
        writing.refer(element, [owner.name], "UtilityVariable")
    else:
        parents = [owner.name, *parents]
    if parents:
        writing.refer(add(element, "Variables"), parents)


def read_table(potential: Potential, family: Family, reading: Reading) -> Table:
    values = child(potential.element, "Values")
    return table_from(values, numbers(values), potential, family, reading)


def read_exact(potential: Potential, family: Family, reading: Reading) -> Table:
    element = potential.element
    if not family.is_utility:
        raise family.error(f"{element.get('type')!r} gives numbers, not states. Use a 'Table'.")
    if (functions := element.find("Functions")) is not None:
        what = f"the table of expressions (Functions) of {family.node.name!r}"
        raise unsupported(functions, what, "Give its numbers in <Values>.")
    values = element.find("Parameters") if element.find("Values") is None else None
    values = child(element, "Values") if values is None else values
    return table_from(values, numbers(values), potential, family, reading)


def read_univariate(potential: Potential, family: Family, reading: Reading) -> Table:
    distribution = attribute(potential.element, "distribution")
    if distribution != "Exact":
        what = f"the {distribution!r} distribution (UnivariateDistr) of {family.node.name!r}"
        raise unsupported(potential.element, what, "Give it a table.")
    return read_exact(potential, family, reading)


def table_from(
    source: Element, values: Floats, potential: Potential, family: Family, reading: Reading
) -> Table:
    """Lay out the numbers that `source` gave, repeated along any parent that is not named."""
    own = family._replace(parents=potential.named[::-1])
    with located(source):
        refuse_utility_parents(own)
        _require_size(values, own)
        values = values.reshape(whole_shape(own))
        formulas = uncertainty.read_cells(potential.element, values, family.node, reading)
        table = Table(own.axes, values, formulas)
        if len(own.parents) < len(family.parents):
            table = table.fitted(family)
        return table.bound(family)


def _require_size(values: Floats, family: Family) -> None:
    sizes = [len(axis.states) for axis in family.axes]
    if len(values) != prod(sizes):
        over = listing(axis.name for axis in reversed(family.axes)) or "no variable"
        raise family.error(
            f"a table over {over} has {prod(sizes)} values, not {len(values)}. "
            "Give one for each combination of states."
        )


def read_delta(potential: Potential, family: Family, reading: Reading) -> Table:
    given = next(potential.element.iterchildren("State", "StateIndex", "NumericValue"), None)
    if given is None or (family.is_utility and given.tag != "NumericValue"):
        needed = "<NumericValue>" if family.is_utility else "<State> or <StateIndex>"
        raise family.error(f"its 'Delta' has no value. Add a {needed}.")
    with located(given):
        if family.is_utility:
            values = numbers(given)
        else:
            values = 1.0 * (np.arange(len(family.node.states)) == _certain_state(given, family))
    return table_from(given, values, potential._replace(named=()), family, reading)


def _certain_state(given: Element, family: Family) -> int:
    node = family.node
    if given.tag == "State":
        state = given.get("name", text_of(given))
        return node.index(state if state in node.states else state.strip())
    value = number(given)
    if given.tag == "NumericValue":
        return node.index(value)
    if value not in range(len(node.states)):
        raise family.error(f"it has no state number {value:g}. Use 0 to {len(node.states) - 1}.")
    return int(value)


def write_tabulated(element: Element, relation: Relation, family: Family, writing: Writing) -> None:
    """Write a relation for which the format has no form."""
    if uncertain := uncertainty.uncertain_among(relation.parameters, writing.model):
        raise family.error(
            f"its relation fits only as a table, which would lose the distribution of "
            f"{listing(uncertain)}. Save it as .toml."
        )
    writing.drop("the form of the relation, saved as a table, of", family.node.name)
    write_table(element, Table(family.axes, relation.tabulate(family)[0]), family, writing)


def write_compact(element: Element, table: Table, family: Family, writing: Writing) -> None:
    """Leave out each parent that only repeats uncertain cells, as a file draws each cell apart."""
    if uncertainty.uncertain_among(table.parameters, writing.model):
        cells = table.cells()
        family = family._replace(
            parents=tuple(
                parent
                for at, parent in enumerate(family.parents)
                if len(parent.states) == 1 or (cells != cells.take([0], axis=at)).any()
            )
        )
        table = table.fitted(family)
    write_table(element, table, family, writing)


def write_table(element: Element, table: Table, family: Family, writing: Writing) -> None:
    element.set("type", "Table")
    write_scope(element, family.node, [parent.name for parent in family.parents], writing)
    values = _in_file_order(_base_values(table, family), family)
    add(element, "Values", spelled_all(values.ravel().tolist()))
    if table.formulas is not None:
        formulas = _in_file_order(table.formulas, family)
        uncertainty.write_cells(element, values, formulas, family.node, writing)


def _base_values(table: Table, family: Family) -> Floats:
    """Return the numbers as they were given, with each formula at its base value."""
    if table.formulas is None:
        return table.values
    values = np.where(np.isnan(table.values), table.tabulate(family)[0], table.values)
    for at, formula in table.formula_cells():
        if isinstance(formula, Use):  # as it is, where `tabulate` has normalised it
            values[at] = formula.evaluate(family.draws)[0]
    return values


def _in_file_order(cells: NDArray[Any], family: Family) -> NDArray[Any]:
    count = len(family.parents)
    return cells.transpose([*reversed(range(count)), *range(count, cells.ndim)])
