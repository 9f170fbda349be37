"""A potential as a relation: numbers, expressions, or Gaussians."""

import re
from collections.abc import Mapping, Sequence
from itertools import product
from math import nan, prod

from pondera.base.errors import ModelError, PonderaError, listing
from pondera.formats.hugin.blocks import Block
from pondera.formats.hugin.language import HUGIN
from pondera.formats.hugin.meanings import Meanings, Stated, listed_expressions
from pondera.formats.hugin.unfinished import UNFINISHED, unmarked
from pondera.formats.infix import parse
from pondera.formats.scanning import is_number
from pondera.formats.tables import cells_of, table_from
from pondera.model import Node, Role
from pondera.model.expressions import Expression, Number, Random
from pondera.model.relations import Delta, Recipe, Table, Uniform
from pondera.model.relations.by_states import by_states

_BRACKETS = re.compile(r"[()\s]*+")


class Potential:
    """One node's potential. `parents` are by identifier, without function nodes."""

    def __init__(
        self,
        block: Block,
        node: Node,
        parents: Mapping[str, Node],
        functions: Mapping[str, Expression],
    ) -> None:
        self._block, self._node, self._parents = block, node, parents
        self._meanings = Meanings(parents, functions)
        self._discrete = [parent for parent in parents.values() if parent.states]
        self.axes = [parent.axis for parent in self._discrete]

    @property
    def points(self) -> int | None:
        text = self._block.text("samples_per_interval")
        if text is not None and not (is_number(text) and float(text).is_integer()):
            raise PonderaError(f"samples_per_interval must be a whole number, not {text!r}.")
        return None if text is None else int(float(text))

    def relation(self) -> Recipe | None:
        """A decision has none, since its numbers are only where Hugin's search starts."""
        node, attributes = self._node, self._block.attributes
        if node.role is Role.DECISION:
            return None
        cells_of(self.axes + [node.axis] * bool(node.states))
        if node.is_number:
            return self._gaussians()
        self._require_discrete_parents()
        if "model_data" in attributes:
            stated = listed_expressions(self._block.scanner("model_data"))
            if stated or "data" not in attributes:
                return self._by_states(self._model_nodes(), stated) if stated else None
        return self.table() or (Uniform() if node.states else Delta(0.0))

    def table(self) -> Table | None:
        if "data" not in self._block.attributes:
            return None
        scanner, has_states = self._block.scanner("data"), bool(self._node.states)
        with scanner.blaming(scanner.at, f"node {self._block.name!r}"):
            axes = self.axes + [self._node.axis] * has_states
            return table_from(scanner.numbers("()"), axes, are_weights=has_states)

    def _require_discrete_parents(self) -> None:
        for name, parent in self._parents.items():
            if not parent.states:
                raise PonderaError(
                    f"its parent {name!r} has no states, which Hugin allows only for a "
                    "continuous node. Remove the link."
                )

    def _model_nodes(self) -> list[Node]:
        names = self._block.names("model_nodes")
        if len(set(names)) < len(names) or not set(names) <= self._parents.keys():
            raise PonderaError(
                f"its model_nodes must be different parents, and are {listing(names)}. "
                f"Choose among {listing(self._parents) or 'none'}."
            )
        return [self._parents[name] for name in names]

    def _gaussians(self) -> Recipe | None:
        if "model_data" in self._block.attributes:
            raise PonderaError("a continuous node takes data = normal (mean, variance), no model.")
        if "data" not in self._block.attributes:
            return None
        scanner, stated = self._block.scanner("data"), []
        while scanner.take(_BRACKETS) and not scanner.is_done:
            at, term = scanner.at, parse(scanner, HUGIN)
            if not isinstance(term, Random) or term.law != "Normal":
                raise scanner.error("write normal (mean, variance) for a continuous node.", at)
            is_certain = term.argument("variance") == Number(0.0)
            stated.append(Stated(term.argument("mean") if is_certain else term, at))
        return self._by_states(self._discrete, stated)

    def _by_states(self, nodes: Sequence[Node], stated: Sequence[Stated]) -> Recipe | None:
        if len(stated) != (needed := prod([len(node.states) for node in nodes])):
            each = f"one for each configuration of {listing(node.name for node in nodes)}"
            raise ModelError.at(
                self._block.name,
                f"there are {len(stated):,} expressions, and it needs "
                f"{f'{needed:,}: {each}' if nodes else 'one'}. Add or remove some.",
            )
        if all(one.term is None for one in stated):
            return None
        keys, terms = product(*(node.states for node in nodes)), map(self._term, stated)
        relation = by_states([node.name for node in nodes], dict(zip(keys, terms, strict=True)))
        return relation if all(one.term for one in stated) else unmarked(relation, self._blank())

    def _term(self, stated: Stated) -> Expression:
        with self._block.file.blaming(stated.at, f"node {self._block.name!r}"):
            return UNFINISHED if stated.term is None else self._meanings.value(stated.term)

    def _blank(self) -> Table:
        states = self._node.states
        return Table([self._node.axis], [nan] * len(states)) if states else Table([], nan)
