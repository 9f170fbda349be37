"""Columns without the branches that no change to the workbook could take."""

from collections.abc import Callable, Collection, Sequence
from math import inf, isnan

from pondera.markov.columns import Columns
from pondera.markov.faults import Configuration
from pondera.markov.tape import Slot, Tape, Value
from pondera.markov.unrolling import Instance
from pondera.model import Model
from pondera.model.parameter import Draws
from pondera.views.workbook.bands import bands, threshold
from pondera.views.workbook.formulas import COMPARISONS, origin_of


class PrunedColumns(Columns):
    """Every parameter varies, as each is a cell that can be changed."""

    def __init__(self, model: Model) -> None:
        super().__init__(model, model.parameters)
        self.tape = _ClockedTape({n: p.as_draw for n, p in model.parameters.items()}, self.varying)
        self._tidied: dict[tuple[Value, bool], Value] = {}

    def of(
        self,
        instance: Instance,
        configurations: Sequence[Configuration],
        strategy: Callable[[int], str] = lambda _: "",
        *,
        as_written: bool = False,
    ) -> list[Sequence[Value]]:
        columns = super().of(instance, configurations, strategy, as_written=as_written)
        is_chance = not instance.family.is_numeric
        return [[self._tidy(cell, is_chance) for cell in column] for column in columns]

    def _tidy(self, cell: Value, is_chance: bool) -> Value:
        if not (found := threshold(cell)):
            return cell
        if (cell, is_chance) not in self._tidied:
            values = [value for _, value in bands(cell, found[0])]
            is_never = is_chance and all(type(v) is float and (not v or isnan(v)) for v in values)
            self._tidied[cell, is_chance] = 0.0 if is_never else self._pruned(cell, found[0])
        return self._tidied[cell, is_chance]

    def _pruned(self, value: Value, key: Slot, low: float = -inf, high: float = inf) -> Value:
        """Drop the tests of `key` that its lying between `low` and `high` has answered."""
        if not (isinstance(value, Slot) and (found := threshold(value)) and found[0] is key):
            return value
        (above, test, below), edge = value.operands, found[1]
        if not low < edge < high:
            return self._pruned(above if edge <= low else below, key, low, high)
        above, below = self._pruned(above, key, edge, high), self._pruned(below, key, low, edge)
        return above if above == below else self.tape.apply("if", above, test, below)


class _ClockedTape(Tape):
    """Settles comparisons that rest only on the time, which is the same whatever is changed."""

    def __init__(self, base: Draws, varying: Collection[str]) -> None:
        super().__init__(base, varying)
        self._timed: set[Slot] = set()

    def apply(self, operation: str, *operands: Value) -> Value:
        value = super().apply(operation, *operands)
        if isinstance(value, Slot) and all(map(self._is_fixed, operands)):
            if operation in COMPARISONS:
                return value.base
            self._timed.add(value)
        return value

    def _is_fixed(self, value: Value) -> bool:
        return not isinstance(value, Slot) or value in self._timed or origin_of(value) is value
