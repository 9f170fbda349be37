"""A Markov model written out as an ordinary influence diagram.

A numeric node becomes a node whose states are the values that it can reach. A relation that uses
one, or the time, becomes a table whose cells keep their parameters, or a tree where a column is a
distribution that rests on a parameter. Any other stays as it is.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import chain, pairwise, product
from math import prod
from typing import Any

import numpy as np

from pondera.base import progress, text
from pondera.base.errors import ModelError, TooLarge
from pondera.markov.columns import Columns
from pondera.markov.faults import Configuration, never
from pondera.markov.order import latest_slices
from pondera.markov.tape import Slot, Value, as_expression, base_of, identity
from pondera.markov.trace import traced
from pondera.markov.unrolling import Instance, Term, Unrolling
from pondera.model import (
    PRE_RESOLUTION,
    Evidence,
    Finding,
    Kind,
    Labelled,
    Model,
    Node,
    Numeric,
    Role,
    rules,
)
from pondera.model.expressions import Apply, Parent, constant
from pondera.model.expressions.operations import Bespoke
from pondera.model.graph import reachable
from pondera.model.relations import Family, Function, Relation, Renaming, Table, Tree
from pondera.model.relations.branch import Branch
from pondera.model.relations.deferred import restated
from pondera.model.timing import split

MOST_CELLS = 5_000_000
_SLICE_WIDTH, _ROW_HEIGHT, _STAGGER = 340.0, 90.0, 110.0


class Expansion:
    """Some instances and all above them, as the `nodes` of a diagram."""

    def __init__(self, unrolling: Unrolling, columns: Columns, wanted: Collection[str]) -> None:
        self.unrolling, self.columns = unrolling, columns
        self.nodes: dict[str, Node] = {}
        self._values: dict[str, Sequence[Any]] = {}  # by state: its position, or its number
        self._cells = 0
        self._latest = latest_slices(unrolling, wanted)
        with np.errstate(all="ignore"), progress.task("Unrolling", len(self._latest)) as advance:
            for name in self._latest:
                self.nodes[name] = self._node(unrolling.instances[name])
                advance(1)

    def position(self, name: str, value: Any) -> int:
        """Return the state of a node that stands for a position, or for the nearest number."""
        values = self._values[name]
        gaps = [(known is not value, abs(base_of(known) - base_of(value))) for known in values]
        return gaps.index(min(gaps))

    def weigh(self, terms: Mapping[str, Term]) -> dict[str, str]:
        """Have each utility count as its term says. Return the instance behind each that counts."""
        operands = {parent for node in self.nodes.values() for parent in node.parents}
        counted = {}
        for name, term in terms.items():
            criterion = term.criterion.name if self.unrolling.model.criteria else None
            if term.factor == 1 and name not in operands:
                node = replace(self.nodes[name], criterion=criterion)
            else:
                relation = Function(Apply("*", (constant(term.factor), Parent(name))))
                node = self.utility(f"{name} (weighted)", [name], relation, criterion)
            self.nodes[node.name], counted[node.name] = node, name
        return counted

    def utility(
        self, name: str, parents: Sequence[str], relation: Relation, criterion: str | None = None
    ) -> Node:
        """Add a utility under a free name like this one."""
        name = text.unused(text.unused(name, self.unrolling.instances), self.nodes)
        node = Node(name, Role.UTILITY, Numeric(), tuple(parents), relation, criterion=criterion)
        self.nodes[name] = node
        return node

    def model(self, evidence: Evidence) -> Model:
        """Return the diagram, with these findings as its pre-resolution case."""
        source, case = self.unrolling.model, self.findings(evidence)
        return Model(
            source.name,
            _by_slice(self._in_succession().values(), self.unrolling.instances),
            kind=Kind.INFLUENCE_DIAGRAM,
            parameters=source.parameters.values(),
            criteria=[replace(criterion, discount=0.0) for criterion in source.criteria.values()],
            cases={PRE_RESOLUTION: case} if case else None,
            comment=source.comment,
        )

    def findings(self, evidence: Evidence) -> dict[str, Finding]:
        """Return the findings with each number as the state that stands for it."""
        return {
            name: finding if self.unrolling[name].node.states else self._state(name, finding)
            for name, finding in evidence.items()
        }

    def _state(self, name: str, number: Any) -> str:
        at = self.position(name, number)
        if identity(base_of(self._values[name][at])) != identity(number):
            raise never(name, number)
        return self.nodes[name].states[at]

    def _in_succession(self) -> dict[str, Node]:
        """Return the nodes, with links between the decisions that time puts in order."""
        nodes, earlier = dict(self.nodes), defaultdict[str, list[str]](list)
        for first, second in _successions(self.unrolling, self._latest):
            earlier[second].append(first)
        for name, names in earlier.items():
            node = replace(
                nodes[name], parents=tuple(dict.fromkeys((*nodes[name].parents, *names)))
            )
            parents = tuple(nodes[parent] for parent in node.parents)
            family = Family(node, parents, self.unrolling[name].family.draws)
            nodes[name] = replace(node, relation=node.relation and node.relation.fitted(family))
        return nodes

    def _node(self, instance: Instance) -> Node:
        family, relation = instance.family, instance.node.relation
        node = replace(family.node, name=instance.name, parents=instance.parents, position=None)
        rules.require_finished(family)
        self._values[node.name] = range(len(node.states))
        if relation is None:
            return node
        if family.is_utility and any(parent.role is Role.UTILITY for parent in family.parents):
            node = replace(node, parents=tuple(map(self._as_operand, instance.parents)))
        elif family.numbers or relation.is_timed or (family.is_numeric and not family.is_utility):
            return self._tabulated(instance, node)
        return self._renamed(instance, node)

    def _renamed(self, instance: Instance, node: Node) -> Node:
        """Return a node whose relation names it and its parents by their own slices."""
        before, relation = (instance.node.name, *instance.node.parents), node.relation
        assert relation is not None
        pairs = zip(before, (node.name, *node.parents), strict=True)
        # The latest first, so that a new name is never one that is still to be changed.
        for old, new in sorted(pairs, key=lambda pair: -(split(pair[0])[1] or 0)):
            relation = relation if old == new else relation.renamed(Renaming(old, new))
        return replace(node, relation=relation)

    def _as_operand(self, name: str) -> str:
        """Return a node, or if it is a numeric chance node a utility that holds its number."""
        family = self.unrolling[name].family
        if family.is_utility or not family.is_numeric:
            return name
        table = _table(
            Family(Node("", Role.UTILITY, Numeric()), (self.nodes[name],), {}),
            self._values[name],
            name,
        )
        return self.utility(f"{name} (value)", [name], table).name

    def _tabulated(self, instance: Instance, node: Node) -> Node:
        parents = tuple([self.nodes[parent] for parent in instance.parents])
        self._count(prod(len(p.states) for p in parents) * max(len(node.states), 1), node.name)
        configurations = product(*(self._values[parent] for parent in instance.parents))
        columns = [self._column(instance, configuration) for configuration in configurations]
        if node.is_number:
            node, columns = self._with_states(node, columns)
        size = len(node.states)
        filler = [1 / size] * size if size else [0.0]
        columns = [column or filler for column in columns]
        if any(map(_deferred, columns)):
            return self._renamed(
                instance, replace(node, relation=_tree(instance, parents, columns))
            )
        cells = [*chain.from_iterable(columns)]
        return replace(node, relation=_table(Family(node, parents, {}), cells, node.name))

    def _with_states(
        self, node: Node, columns: list[Sequence[Value]]
    ) -> tuple[Node, list[Sequence[Value]]]:
        distinct = {identity(column[0]): column[0] for column in columns if column}
        keys = sorted(distinct, key=lambda key: base_of(distinct[key]))
        self._values[node.name] = values = [distinct[key] for key in keys]
        states: dict[str, None] = {}
        for value in values:
            states[text.unused(f"{base_of(value):.13g}", states)] = None
        self._count(len(columns) * len(keys), node.name)
        ones = dict(zip(keys, np.eye(len(keys)).tolist(), strict=True))
        certain = [ones[identity(column[0])] if column else column for column in columns]
        return replace(node, domain=Labelled(states)), certain

    def _count(self, cells: int, name: str) -> None:
        self._cells += cells
        if self._cells > MOST_CELLS:
            raise TooLarge(
                f"unrolled as far as {name!r}, the tables of the nodes that use numbers have "
                f"over {MOST_CELLS:,} cells. Shorten the horizon."
            )

    def _column(self, instance: Instance, configuration: Configuration) -> Sequence[Value]:
        """Return a column, or nothing if it has no value and no one can ever come to it."""
        try:
            return self.columns.of(instance, [configuration], as_written=True)[0]
        except ModelError:
            self._followed  # noqa: B018 (raises the error of a column that can be reached)
            return ()

    @cached_property
    def _followed(self) -> object:
        everything = dict.fromkeys(self._latest, (1, 0.0))
        return traced(
            self.unrolling,
            Columns(self.unrolling.model, self.columns.varying),
            {},
            [],
            everything,
            1,
        )


def _by_slice(nodes: Iterable[Node], instances: Mapping[str, Instance]) -> list[Node]:
    """Give each slice a column and each variable a row, with what is timeless on the left."""
    placed, rows = [], dict[tuple[str, bool], int]()
    for node in nodes:
        # A node that was added, to weigh another or to hold its number, goes under that one.
        owner = node.name if node.name in instances else next(iter(node.parents), "")
        variable, time = split(owner)
        row = rows.setdefault((variable, owner == node.name), len(rows))
        # Staggered, or the links within a slice would lie on one line.
        x = _SLICE_WIDTH * (0 if time is None else time + 1) + _STAGGER * (row % 2)
        placed.append(replace(node, position=(x, _ROW_HEIGHT * row)))
    return placed


def _successions(unrolling: Unrolling, latest: Mapping[str, int]) -> Iterable[tuple[str, str]]:
    """Return pairs of decisions, the earlier first, wherever their order can matter."""
    instances = map(unrolling.instances.__getitem__, latest)
    decisions = [one for one in instances if one.node.role is Role.DECISION]
    once = [one.name for one in decisions if one.time is None]
    timed = [one.name for one in decisions if one.time is not None]
    if not any(unrolling[name].is_free for name in timed):
        # Those in slices only follow rules. None waits for them, unless a path says so.
        awaited = reachable(once, unrolling.parents)
        free = any(one.is_free for one in decisions)
        return product(once if free else (), [name for name in timed if name not in awaited])
    # Each is made after the last slice that it rests on, and remembers all that came before.
    groups = defaultdict[int, list[str]](list)
    for one in decisions:
        groups[latest[one.name]].append(one.name)
    return chain.from_iterable(product(groups[a], groups[b]) for a, b in pairwise(sorted(groups)))


def _deferred(column: Sequence[Value]) -> bool:
    return isinstance(first := column[0], Slot) and isinstance(first.source, Bespoke)


def _tree(
    instance: Instance, parents: Sequence[Node], columns: Sequence[Sequence[Value]]
) -> Relation:
    """Return a branch for each column, in the names of the declaration, as no table could say."""
    alone = Family(instance.node, (), {})
    with rules.blaming(instance.name):
        level = [
            restated(as_expression(column[0])) or _table(alone, column, instance.name)
            for column in columns
        ]
    for name, parent in reversed([*zip(instance.node.parents, parents, strict=True)]):
        rest = iter(level)
        level = [
            Tree(name, [Branch((state,), next(rest)) for state in parent.states])
            for _ in range(len(level) // len(parent.states))
        ]
    return level[0]


def _table(family: Family, cells: Sequence[Value], name: str) -> Table:
    numbers = [np.nan if isinstance(cell, Slot) else cell for cell in cells]
    if Slot not in map(type, cells):
        return Table(family.axes, numbers)
    with rules.blaming(name):
        formulas = [as_expression(cell) if isinstance(cell, Slot) else None for cell in cells]
    return Table(family.axes, numbers, np.array(formulas, dtype=object))
