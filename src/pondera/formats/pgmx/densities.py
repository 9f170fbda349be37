"""`Discretized Cauchy` and `Conditional Gaussian`: a density, cut into a node's states.

Each has two tables over the parents. The first and last states take the whole tails.
"""

from itertools import product
from math import isinf
from typing import NamedTuple

from pondera.formats.markup import Element, Fault, add, child, listed
from pondera.formats.pgmx import tables
from pondera.formats.pgmx.context import Reading, Writing
from pondera.formats.pgmx.evidence import number_inside
from pondera.formats.pgmx.tables import Potential
from pondera.model import Intervals, Node, Numeric, Role
from pondera.model.expressions import Apply, Expression, Random, Use, as_term, constant, number_in
from pondera.model.relations import Family, Relation, Table, by_states, table_of
from pondera.model.relations.by_states import split


class _Form(NamedTuple):
    law: str
    tags: tuple[str, str]
    arguments: tuple[str, str]


FORMS = {
    "Discretized Cauchy": _Form("Cauchy", ("Median", "Scale"), ("median", "scale")),
    # Despite its name, OpenMarkov takes the second number as the standard deviation.
    "Conditional Gaussian": _Form("Normal", ("Mean", "Variance"), ("mean", "sd")),
}


def read_density(potential: Potential, family: Family, reading: Reading) -> Relation:
    kind = potential.element.get("type", "")
    if family.is_numeric:
        raise family.error(f"{kind!r} gives states, not numbers. Use a 'UnivariateDistr'.")
    form, numbers = FORMS[kind], _as_number(family.in_order([p.name for p in potential.named]))
    parts = [_read_part(child(potential.element, tag), numbers, reading) for tag in form.tags]
    cells = zip(*(map(as_term, part.cells().ravel().tolist()) for part in parts), strict=True)
    laws = (Random(form.law, tuple(zip(form.arguments, pair, strict=True))) for pair in cells)
    keys = product(*(parent.states for parent in numbers.parents))
    leaves = {key: _cut(law, family.node) for key, law in zip(keys, laws, strict=True)}
    relation = by_states([parent.name for parent in numbers.parents], leaves).bound(family)
    relation.require_finished(family)
    return relation


def _as_number(family: Family) -> Family:
    """Return the family of one argument, which has a number for each of the parents' states."""
    return family.tabular._replace(node=Node(family.node.name, Role.UTILITY, Numeric()))


def _read_part(holder: Element, numbers: Family, reading: Reading) -> Table:
    element = child(holder, "Potential")
    if element.get("type") not in (*tables.TABLE_TYPES, "Exact"):
        raise Fault(element, f"the <{holder.tag!s}> of {numbers.node.name!r} must be a 'Table'.")
    named = [reading.node(reference).name for reference in listed(element, "Variables", "Variable")]
    parents = numbers.in_order([name for name in named if name != numbers.node.name]).parents
    return tables.read_table(Potential(element, numbers.node, parents), numbers, reading)


def _cut(law: Expression, node: Node) -> Expression:
    """Return the expression that sends each tail to the state at that end."""
    if not isinstance(domain := node.domain, Intervals):
        return Apply("state", (law,))
    for operation, at in ("max", 0), ("min", -1):
        if not isinf(edge := domain.edges[at]):
            inside = number_inside(domain, domain.states[at]) if domain.find(edge) is None else edge
            law = Apply(operation, (law, constant(inside)))
    return law


def write_density(element: Element, relation: Relation, family: Family, writing: Writing) -> bool:
    """Write a relation that is just what one of these forms is read as, and say whether it is."""
    if (parts := split(relation, family)) is None:
        return False
    names, leaves = parts
    laws = {key: _uncut(leaf.expression, family.node) for key, leaf in leaves.items()}
    for kind, form in FORMS.items():
        if all(law is not None and _suits(law, form) for law in laws.values()):
            element.set("type", kind)
            tables.write_scope(element, family, writing)
            for tag, name in zip(form.tags, form.arguments, strict=True):
                cells = {key: _cell(law, name) for key, law in laws.items() if law}
                _write_part(add(element, tag), cells, family, names, writing)
            return True
    return False


def _uncut(expression: Expression, node: Node) -> Random | None:
    law = next((term for term in expression.terms() if isinstance(term, Random)), None)
    return law if law is not None and expression == _cut(law, node) else None


def _suits(law: Random, form: _Form) -> bool:
    is_same = (law.law, tuple(dict(law.arguments))) == (form.law, form.arguments)
    return is_same and all(_cell(law, name) is not None for name in form.arguments)


def _cell(law: Random, name: str) -> float | Use | None:
    """Return an argument, if a cell can hold it."""
    term = dict(law.arguments)[name]
    return term if isinstance(term, Use) else number_in(term)


def _write_part(
    holder: Element,
    cells: dict[tuple[str, ...], float | Use | None],
    family: Family,
    names: tuple[str, ...],
    writing: Writing,
) -> None:
    numbers = _as_number(family)
    table = table_of(numbers.in_order(names), cells).fitted(numbers)
    element = add(holder, "Potential", type="Table", role="conditionalProbability")
    tables.write_compact(element, table, numbers, writing)
    element.remove(child(element, "UtilityVariable"))  # its table is over the parents alone
