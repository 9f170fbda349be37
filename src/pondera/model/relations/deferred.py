"""One column of a relation that no expression can state, as operations made up for it."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from pondera.base.arrays import Floats
from pondera.model.expressions import Apply, Expression, Parent, Use
from pondera.model.expressions.operations import Bespoke, Operation
from pondera.model.formula import Balanced
from pondera.model.relations.base import Column, Family, Point, Relation
from pondera.model.relations.computed import Computed


def deferred_column(relation: Computed, family: Family, point: Point) -> Column:
    """Return numbers, or cells that work the column out from parameters and numeric parents."""
    known = [0.0 if point[p.name] is None else point[p.name] for p in family.parents]
    uses = [use for name in sorted(relation.parameters) for use in _components(name, family)]
    operands = (*uses, *(Parent(p.name) for p in family.parents if not p.states))
    cells: list[float | Expression]
    if not operands:
        cells = [*relation.evaluate(family, [np.array([v]) for v in known]).ravel().tolist()]
    else:
        cells, column = [], _Column(relation, family, known, uses)
        for at in range(len(family.node.states) or 1):
            name = _Cell(f"the distribution of {family.node.name!r}")
            name.operation = Operation(partial(column.cell, at), len(operands))
            name.relation, name.operands = relation, operands
            cells.append(Apply(name, operands))
    return cells if family.is_numeric else Balanced(cells)


def restated(cell: Expression) -> Relation | None:
    """Return the relation behind a deferred cell, with what now stands for its numeric parents."""
    if not (isinstance(cell, Apply) and isinstance(cell.operation, _Cell)):
        return None
    now = dict(zip(cell.operation.operands, cell.operands, strict=True))
    return cell.operation.relation.rewritten(lambda term: now.get(term, term))


class _Cell(Bespoke):
    relation: Computed
    operands: tuple[Expression, ...]  # as they were first given


def _components(name: str, family: Family) -> list[Use]:
    values = family.draws[name]
    return [Use(name)] if values.ndim == 1 else [Use(name, at) for at in range(values.shape[1])]


class _Column:
    """Its cells are asked for one by one, with the same operands, and worked out together."""

    def __init__(
        self, relation: Computed, family: Family, known: Sequence[Any], uses: Sequence[Use]
    ) -> None:
        self._relation, self._family, self._known, self._uses = relation, family, known, uses
        self._latest: tuple[bytes, Floats] = (b"", np.empty(0))

    def cell(self, state: int, *operands: Any) -> Floats:
        arrays = np.stack(np.broadcast_arrays(*operands))
        key, cells = self._latest
        if key != (wanted := arrays.tobytes()):
            cells = self._cells(arrays.reshape(len(arrays), -1))
            self._latest = wanted, cells
        return cells[:, state].reshape(arrays.shape[1:]).copy()

    def _cells(self, operands: Floats) -> Floats:
        rows, columns = iter(operands), dict[str, list[Floats]]()
        for use in self._uses:
            columns.setdefault(use.parameter, []).append(next(rows))
        family = self._family
        draws = {
            name: np.stack(parts, axis=1).reshape(-1, *family.draws[name].shape[1:])
            for name, parts in columns.items()
        }
        pairs = zip(family.parents, self._known, strict=True)
        parents = [np.array([value]) if parent.states else next(rows) for parent, value in pairs]
        values = self._relation.attempt(family._replace(draws=draws), parents)
        return np.broadcast_to(values.T, (len(family.node.states) or 1, operands.shape[1])).T
