"""From a UAI file to a model whose nodes and states are named by their positions."""

from collections.abc import Mapping, Sequence
from math import prod
from typing import NamedTuple

from pondera.base.arrays import Floats
from pondera.base.errors import ModelError
from pondera.formats.base import Beside
from pondera.formats.beside import nothing_beside
from pondera.formats.tables import MOST_CELLS
from pondera.formats.uai.words import Words
from pondera.model import Kind, Labelled, Model, Node, Potential, Role
from pondera.model.node import Axis
from pondera.model.potentials import with_potentials
from pondera.model.relations import Table
from pondera.model.relations.member import Member
from pondera.model.relations.plain import MOST_AXES

MOST_VARIABLES = 1_000_000
MOST_STATES = 2_000_000  # of all variables together, which a few digits could declare
ROUNDING = 1e-3  # how far from 1 the sum of a distribution may be

_NOT_DISTRIBUTIONS = (
    "Read from a BAYES file whose tables are not all distributions. "
    "They are kept as potentials, and their product is normalised as a whole."
)

_Domains = Mapping[tuple[str, ...], Labelled]


class _Factor(NamedTuple):
    scope: list[int]
    weights: Floats
    at: int  # where its scope stands among the words


def read(data: bytes, beside: Beside = nothing_beside) -> Model:
    words = Words(data, ("BAYES", "MARKOV"))
    axes = _variables(words)
    factors = _factors(words, [len(axis.states) for axis in axes])
    words.require_end("the last table")
    domains = {states: Labelled(states) for states in {axis.states for axis in axes}}
    if words.heading == "MARKOV":
        return _markov_network(axes, domains, factors, "")
    by_child = _by_child(words, factors, len(axes))
    tables = [_table(factor, axes) for factor in by_child]
    if any(table.slack > ROUNDING for table in tables):
        return _markov_network(axes, domains, factors, _NOT_DISTRIBUTIONS)
    try:
        return Model("", [_with_table(table, domains) for table in tables])
    except ModelError as error:
        raise words.error(str(error), by_child[int(error.node)].at) from None


def _variables(words: Words) -> list[Axis]:
    axes, room = [], MOST_STATES
    labels: dict[int, tuple[str, ...]] = {}
    for at in range(words.whole("the number of variables", 0, MOST_VARIABLES)):
        size = words.whole(f"the size of variable {at}", 1, MOST_STATES)
        if (room := room - size) < 0:
            cause = f"the variables pass the limit of {MOST_STATES:,} states in all. Use fewer."
            raise words.error(cause, words.at - 1)
        if size not in labels:
            labels[size] = tuple(map(str, range(size)))
        axes.append(Axis(str(at), labels[size]))
    return axes


def _factors(words: Words, sizes: Sequence[int]) -> list[_Factor]:
    count = words.whole("the number of factors", 0, MOST_CELLS if sizes else 0)
    scopes = [(words.at, _scope(words, number, sizes)) for number in range(count)]
    return [
        _Factor(scope, _weights(words, number, prod([sizes[v] for v in scope])), at)
        for number, (at, scope) in enumerate(scopes)
    ]


def _scope(words: Words, number: int, sizes: Sequence[int]) -> list[int]:
    width = words.whole(f"the number of variables of factor {number}", 0, MOST_AXES)
    what = f"a variable of factor {number}"
    scope = [words.whole(what, 0, len(sizes) - 1) for _ in range(width)]
    if len(set(scope)) < width:
        raise words.error(f"factor {number} lists a variable twice. Remove one.", words.at - 1)
    if prod([sizes[variable] for variable in scope]) > MOST_CELLS:
        cause = f"factor {number} would pass the limit of {MOST_CELLS:,} cells. Split it."
        raise words.error(cause, words.at - 1)
    return scope


def _weights(words: Words, number: int, cells: int) -> Floats:
    words.whole(f"the number of cells of factor {number}", cells, cells)
    weights = words.numbers(cells, f"the end of the table of factor {number}")
    if weights.min() < 0:
        cause = f"factor {number} has the weight {weights.min():g}. Give weights, not logarithms."
        raise words.error(cause, words.at - cells + int(weights.argmin()))
    return weights


def _by_child(words: Words, factors: Sequence[_Factor], count: int) -> list[_Factor]:
    rule = "In a BAYES file each variable ends one scope. Correct that, or write MARKOV."
    found: dict[int, _Factor] = {}
    for number, factor in enumerate(factors):
        if not factor.scope or found.setdefault(factor.scope[-1], factor) is not factor:
            raise words.error(f"factor {number} has no variable of its own. {rule}", factor.at)
    for variable in range(count):
        if variable not in found:
            raise words.error(f"variable {variable} has no table. {rule}", 1 + variable)
    return [found[variable] for variable in range(count)]


def _table(factor: _Factor, axes: Sequence[Axis]) -> Table:
    return Table([axes[variable] for variable in factor.scope], factor.weights)


def _with_table(table: Table, domains: _Domains) -> Node:
    *parents, (name, states) = table.axes
    return Node(name, Role.CHANCE, domains[states], tuple([axis.name for axis in parents]), table)


def _markov_network(
    axes: Sequence[Axis], domains: _Domains, factors: Sequence[_Factor], comment: str
) -> Model:
    def potential(factor: _Factor) -> Potential:
        if not factor.scope:  # a constant, which scales the normaliser wherever it goes
            factor = _Factor([0], factor.weights.repeat(len(axes[0].states)), factor.at)
        return Potential(_table(factor, axes))

    members = [Node(name, Role.CHANCE, domains[states], (), Member()) for name, states in axes]
    linked = with_potentials(members, map(potential, factors))
    return Model("", linked, kind=Kind.CHAIN_GRAPH, comment=comment)
