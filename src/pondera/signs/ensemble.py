"""A model with many draws of its blank numbers, which reach the engine along its batch axis."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from pondera.base import progress
from pondera.base.arrays import Floats
from pondera.base.errors import ImpossibleEvidence
from pondera.engine.batch import joint_by_row
from pondera.engine.network import Network
from pondera.lowering.network import Lowered
from pondera.lowering.observations import Observations
from pondera.model import Model, Node
from pondera.model.node import Axis
from pondera.model.parameter import Draws
from pondera.model.relations import Family, Table
from pondera.model.relations.member import Member, is_member, kept_by
from pondera.signs.sampling import Drawn

_CELLS_AT_ONCE = 2**21


class _Varying(Table):
    """A table that is read, like a parameter, from its family's draws under `key`."""

    __slots__ = ("key",)
    key: str

    def __init__(self, axes: Sequence[Axis], values: Floats, key: str) -> None:
        super().__init__(axes, values)
        object.__setattr__(self, "key", key)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.axes, self.values, self.key)

    def tabulate(self, family: Family) -> Floats:
        return family.draws.get(self.key, self.values[None])


class Ensemble:
    """`model` has the first draw's numbers, and gives way to any others in `chunks`."""

    def __init__(self, blank: Model, parts: Sequence[Drawn], count: int) -> None:
        self._blank, self.count = blank, count
        sheets = ((sheet, part.values) for part in parts for sheet in part.sheets)
        self._sheets = {f"sheet {at}": pair for at, pair in enumerate(sheets)}
        self.model = self._filled(0, _Varying)

    def at(self, draw: int) -> Model:
        return self._filled(draw, lambda axes, values, _: Table(axes, values))

    def chunks(self, more_cells: float = 0) -> Iterator[tuple[Draws, int]]:
        """Yield the tables of as many draws as fit in a bounded space, and their number."""
        varying = {key: pair for key, pair in self._sheets.items() if pair[0].is_drawn}
        cells = sum(sheet.scale.size for sheet, _ in varying.values()) + more_cells
        stride = max(1, int(_CELLS_AT_ONCE / (1 + cells)))
        with progress.task("Evaluating draws", self.count) as advance:
            for start in range(0, self.count, stride):
                rows = slice(start, min(start + stride, self.count))
                tables = {
                    key: sheet.values(values[rows]) for key, (sheet, values) in varying.items()
                }
                yield tables, rows.stop - start
                advance(rows.stop - start)

    def _filled(self, draw: int, make: Callable[[Sequence[Axis], Floats, str], Table]) -> Model:
        tables: dict[str, list[Table]] = {}
        for key, (sheet, values) in self._sheets.items():
            numbers = sheet.values(values[draw : draw + 1])[0]
            tables.setdefault(sheet.keeper, []).append(make(sheet.axes, numbers, key))
        return self._blank.remade(_with_tables(node, tables) for node in self._blank)


def _with_tables(node: Node, tables: Mapping[str, list[Table]]) -> Node:
    if node.name not in tables:
        return node
    if not is_member(node):
        return replace(node, relation=tables[node.name][0])
    pairs = zip(kept_by(node), tables[node.name], strict=True)
    return replace(node, relation=Member(tuple(replace(old, table=new) for old, new in pairs)))


def cells_of(lowered: Lowered) -> int:
    """Return how many numbers the factors of one draw hold."""
    return sum(factor.values.size for factor in lowered.own.values())


def by_draw(
    known: Observations, kept: Sequence[int], count: int, network: Network | None = None
) -> Floats:
    """Return the posterior of some variables as (cell, draw), and then that times any utility."""
    values, given = known.in_each_draw(count)
    roles = bytes(known.roles)
    out, possible = joint_by_row(
        network or known.lowered.network, values, given, kept, roles, known.likelihoods
    )
    if not possible.all():
        raise ImpossibleEvidence("the findings have probability zero in some draws. Change one.")
    return out
