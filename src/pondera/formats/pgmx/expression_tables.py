"""Tables of expressions over the numeric parents: `AugmentedProbTable` and `UnivariateDistr`."""

import re
from collections.abc import Callable, Sequence
from itertools import product
from math import prod
from typing import NamedTuple

import numpy as np

from pondera.base.errors import PonderaError, listing
from pondera.formats.markup import (
    Element,
    Fault,
    add,
    attribute,
    child,
    located,
    number,
    numbers,
    spelled,
    text_of,
    unsupported,
)
from pondera.formats.pgmx import functions, tables
from pondera.formats.pgmx.context import Reading, Writing
from pondera.formats.pgmx.tables import Potential
from pondera.formats.pgmx.uncertainty import require_certain
from pondera.model import Kind, Node
from pondera.model.expressions import (
    Apply,
    Expression,
    Number,
    Random,
    as_term,
    constant,
    joined,
    number_in,
)
from pondera.model.expressions.signatures import arranged
from pondera.model.formula import Formula, Rest
from pondera.model.relations import Family, Function, Relation, Table, by_states, table_of
from pondera.model.relations.by_states import split

AUGMENTED, UNIVARIATE, BINOMIAL = "AugmentedProbTable", "UnivariateDistr", "Binomial"

_COMPLEMENT, _EXACT, _WEIGHTS = "Complement", "Exact", "Distribution"
_QUOTED = re.compile(r'"((?:\{[^}]*\}|[^"{])*)"')


class _Law(NamedTuple):
    name: str
    arguments: tuple[str, ...]  # ours, in the file's order
    convert: Callable[..., Sequence[Expression]] | None = None  # from the file's numbers


def _square(term: Expression) -> Expression:
    return Apply("pow", (term, Number(2.0)))


# By distribution and parametrization. The first of a distribution is what a file means by none.
_LAWS = {
    ("Normal", "mu, sigma"): _Law("Normal", ("mean", "sd")),
    ("LogNormal", ""): _Law("LogNormal", ("mean", "sd")),
    ("Beta", ""): _Law("Beta", ("a", "b")),
    ("Gamma", ""): _Law("Gamma", ("shape", "scale")),
    ("Range", ""): _Law("Uniform", ("low", "high")),
    ("Triangular", ""): _Law("Triangular", ("low", "high", "mode")),
    ("Beta", "alpha, N"): _Law("Beta", ("a", "b"), lambda a, n: (a, Apply("-", (n, a)))),
    ("Gamma-mv", ""): _Law(
        "Gamma",
        ("shape", "scale"),
        lambda mean, sd: (_square(Apply("/", (mean, sd))), Apply("/", (_square(sd), mean))),
    ),
}
_USUAL = {("Normal", ""): "mu, sigma", ("Beta", "alpha, beta"): "", ("LogNormal", "mu, sigma"): ""}


# Reading


def read_augmented(potential: Potential, family: Family, reading: Reading) -> Relation:
    if family.is_numeric:
        raise family.error(f"{AUGMENTED!r} gives states, not numbers. Use a {UNIVARIATE!r}.")
    parents, rows = _rows(potential, len(family.node.states), family, reading)
    names = [parent.name for parent in parents]
    terms = (cell for row in rows.values() for cell in row if not isinstance(cell, Rest))
    if reading.kind is not Kind.MID and any(term.parents for term in terms):  # so continuous ones
        return by_states(names, {key: _weighted(row) for key, row in rows.items()}).bound(family)
    cells = {key: [_as_cell(cell) for cell in row] for key, row in rows.items()}
    return table_of(family.in_order(names), cells).fitted(family).bound(family)


def _weighted(row: Sequence[Formula]) -> Random:
    given = [cell for cell in row if not isinstance(cell, Rest)]
    rest = Apply("-", (Number(1.0), joined("+", given))) if given else Number(1.0)
    share = rest if (count := len(row) - len(given)) == 1 else Apply("/", (rest, constant(count)))
    return Random(_WEIGHTS, tuple(("", share if isinstance(c, Rest) else c) for c in row))


def read_univariate(potential: Potential, family: Family, reading: Reading) -> Relation:
    """Read a `UnivariateDistr`, or an `Exact`."""
    element = potential.element
    if not family.is_numeric:
        raise family.error(f"{element.get('type')!r} gives numbers, not states. Use a 'Table'.")
    is_exact = element.get("type") == _EXACT or attribute(element, "distribution") == _EXACT
    if is_exact and element.find("Functions") is None:
        source = _plain_source(element)
        return tables.table_from(source, numbers(source), potential, family, reading)
    law = None if is_exact else _law(element, family)
    parents, rows = _rows(potential, len(law.arguments) if law else 1, family, reading)
    leaves = {key: _drawn(law, [_as_number(cell) for cell in row]) for key, row in rows.items()}
    return by_states([parent.name for parent in parents], leaves).bound(family)


def read_binomial(potential: Potential, family: Family, reading: Reading) -> Function:
    n, p = (number(child(potential.element, tag)) for tag in ("NumberOfCases", "Theta"))
    if not (n >= 0 and n.is_integer() and 0 <= p <= 1):
        raise family.error(f"a binomial needs a count and a probability, not {n:g} and {p:g}.")
    return Function(Random(BINOMIAL, (("n", constant(n)), ("p", constant(p))))).bound(family)


def _law(element: Element, family: Family) -> _Law:
    name, form = attribute(element, "distribution"), element.get("parametrization", "")
    if (law := _LAWS.get((name, _USUAL.get((name, form), form)))) is None:
        what = f"the {name!r} distribution{f' by {form!r}' * bool(form)} of {family.node.name!r}"
        known = listing(" by ".join(filter(None, key)) for key in _LAWS)
        raise unsupported(element, what, f"Use one of: {known}.")
    return law


def _drawn(law: _Law | None, cells: Sequence[Expression]) -> Expression:
    if law is None:
        return cells[0]
    given = zip(law.arguments, law.convert(*cells) if law.convert else cells, strict=True)
    return Random(law.name, arranged(law.name, list(given)))


def _plain_source(element: Element) -> Element:
    source = element.find("Parameters") if element.find("Values") is None else None
    return child(element, "Values") if source is None else source


def _rows(
    potential: Potential, height: int, family: Family, reading: Reading
) -> tuple[list[Node], dict[tuple[str, ...], Sequence[Formula]]]:
    """Return the parents that have states, and the cells of each of their configurations."""
    parents, element = [parent for parent in potential.named if parent.states], potential.element
    if (source := element.find("Functions")) is not None:
        cells = _expressions(source, family, reading)
    else:
        cells = [*map(constant, numbers(source := _plain_source(element)).tolist())]
    if len(cells) != (count := height * prod(len(parent.states) for parent in parents)):
        cause = f"node {family.node.name!r} needs {count} cells here, not {len(cells)}"
        raise Fault(source, f"{cause}. Give {height} for each combination of its parents' states.")
    keys = product(*(parent.states for parent in reversed(parents)))  # the first is fastest
    rows = {key[::-1]: cells[at * height : (at + 1) * height] for at, key in enumerate(keys)}
    return parents, {key: rows[key] for key in product(*(parent.states for parent in parents))}


def _expressions(source: Element, family: Family, reading: Reading) -> list[Formula]:
    if _QUOTED.sub("", text := text_of(source)).strip():
        raise Fault(source, 'each cell of <Functions> stands in double quotes, as in "0.5".')
    with located(source):
        return [
            Rest() if cell.strip() == _COMPLEMENT else functions.parsed(cell, family, reading)
            for cell in _QUOTED.findall(text)
        ]


def _as_cell(cell: Formula) -> Formula | float:
    return cell if isinstance(cell, Rest) or (value := number_in(cell)) is None else value


def _as_number(cell: Formula) -> Expression:
    if isinstance(cell, Rest):
        raise PonderaError(f"only a probability can be a {_COMPLEMENT!r}. Give a number.")
    return cell


# Writing


def write_cells(element: Element, table: Table, family: Family, writing: Writing) -> None:
    """Write a table, as one of expressions if its cells use numeric parents."""
    if not table.parents:
        tables.write_compact(element, table, family, writing)
        return
    cells = tables.in_file_order(table.cells(), family.tabular)
    columns = cells.reshape(-1, len(family.node.states) or 1).tolist()
    if any(len({c.weight for c in column if isinstance(c, Rest)}) > 1 for column in columns):
        raise PonderaError(
            "in a table of ProbModelXML that uses a number, the cells 'rest' share equally. "
            "Write each out, or save it as .toml."
        )
    element.attrib.update(_kind(_EXACT, "") if family.is_numeric else {"type": AUGMENTED})
    tables.write_scope(element, family, writing)
    _write_functions(element, np.ravel(cells).tolist(), family, writing)


def write_weights(element: Element, relation: Relation, family: Family, writing: Writing) -> bool:
    """Write weights of the states that depend on numbers, and say whether it is such."""
    scope, laws = _in_file_order(relation, family)
    columns = [law for law in laws if isinstance(law, Random) and law.law == _WEIGHTS]
    if len(columns) < len(laws) or not any(law.parents for law in laws) or not family.numbers:
        return False
    element.set("type", AUGMENTED)
    tables.write_scope(element, scope, writing)
    _write_functions(element, [c for law in columns for c in _chances(law)], family, writing)
    return True


def _chances(law: Random) -> Sequence[Formula]:
    """Return the cells that weights were read from, or else each as its share of their sum."""
    weights = [weight for _, weight in law.arguments]
    for rest in weights:
        if _weighted(row := [Rest() if weight == rest else weight for weight in weights]) == law:
            return row
    return [Apply("/", (weight, joined("+", weights))) for weight in weights]


def _in_file_order(relation: Relation, family: Family) -> tuple[Family, list[Expression]]:
    """Return the parents to name, and an expression for each configuration if it has those."""
    if (parts := split(relation, family)) is None:
        return family, []
    names, leaves = parts
    scope = family.only({*names, *family.numbers})
    slowest_first = [parent for parent in reversed(scope.parents) if parent.states]
    places = [[parent.name for parent in slowest_first].index(name) for name in names]
    keys = product(*(parent.states for parent in slowest_first))
    return scope, [leaves[tuple(key[at] for at in places)].expression for key in keys]


def write_random(element: Element, relation: Relation, family: Family, writing: Writing) -> bool:
    """Write a number that is drawn from one law throughout, and say whether it is one."""
    scope, laws = _in_file_order(relation, family)
    if len(laws) == 1 and _write_binomial(element, laws[0], family, writing):
        return True
    for (kind, form), law in _LAWS.items():
        rows = [_arguments(one, law) for one in laws]
        if law.convert is None and rows and all(rows):
            if any(isinstance(one, Random) and one.argument("variance") for one in laws):
                writing.drop("the variance, saved as a standard deviation, of", family.node.name)
            element.attrib.update(_kind(kind, form))
            tables.write_scope(element, scope, writing)
            _write_functions(element, [cell for row in rows for cell in row], family, writing)
            return True
    return False


def _write_binomial(element: Element, law: Expression, family: Family, writing: Writing) -> bool:
    if not isinstance(law, Random) or law.law != BINOMIAL:
        return False
    n, p = (number_in(term) for _, term in law.arguments)
    if n is None or p is None or not n.is_integer():
        return False
    element.set("type", BINOMIAL)
    tables.write_scope(element, family, writing)
    add(element, "NumberOfCases", str(int(n)))
    add(element, "Theta", spelled(p))
    return True


def _arguments(term: Expression, law: _Law) -> list[Expression]:
    """Return a distribution's arguments in the file's order, or nothing if it has others."""
    if not isinstance(term, Random) or term.law != law.name:
        return []
    given = dict(term.arguments)
    if "variance" in given:
        given["sd"] = Apply("sqrt", (given.pop("variance"),))
    is_plain = given.keys() == set(law.arguments) and not any(a.is_random for a in given.values())
    return [given[name] for name in law.arguments] if is_plain else []


def _kind(distribution: str, form: str) -> dict[str, str]:
    named = {"type": UNIVARIATE, "distribution": distribution}
    return named | {"parametrization": form} if form else named


def _write_functions(
    element: Element, cells: Sequence[Formula | float], family: Family, writing: Writing
) -> None:
    def spelt(cell: Formula | float) -> str:
        if isinstance(cell, Rest):
            return _COMPLEMENT
        term = as_term(cell)
        require_certain(term.parameters, f"a table of expressions holds {term} as it is", writing)
        plain = functions.certain(term, family, writing)
        if states := [p.name for p in family.only(plain.parents).parents if p.states]:
            raise PonderaError(
                f"a table of expressions cannot use {states[0]!r} as a number, as it has states. "
                "Give each of them an expression with by_states, or save it as .toml."
            )
        return functions.in_java(plain, writing.names)

    add(element, "Functions", " ".join(f'"{spelt(cell)}"' for cell in cells))
