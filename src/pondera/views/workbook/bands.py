"""Look-up tables: finding one among a tape's comparisons, and the sheet that holds each once."""

from collections.abc import Iterator, Sequence
from math import inf
from typing import TypeGuard

from pondera.markov.tape import Slot, Value
from pondera.views.workbook.grid import Cell, Formula, Sheet, Span

_SMALLEST, _LARGEST = 1e-300, 1e307  # well within a spreadsheet's numbers


def threshold(value: Value) -> tuple[Slot, float] | None:
    """If a value is a choice by whether a key has reached some number, return those two."""
    if not (_is(value, "if") and _is(test := value.operands[1], ">", ">=")):
        return None
    key, edge = test.operands
    if not isinstance(key, Slot) or isinstance(edge, Slot):
        return None
    return key, edge or _SMALLEST * (test.source == ">")  # any other edge has its leeway already


def bands(
    value: Value, key: Slot, low: float = -_LARGEST, high: float = inf
) -> Iterator[tuple[float, Value]]:
    """Return what nested choices by one key can give, each with the key from which it holds."""
    if low >= high:
        return
    if isinstance(value, Slot) and (found := threshold(value)) and found[0] is key:
        yield from bands(value.operands[2], key, low, min(found[1], high))
        yield from bands(value.operands[0], key, max(found[1], low), high)
    else:
        yield low, value


def _is(value: Value, *operations: str) -> TypeGuard[Slot]:
    return isinstance(value, Slot) and value.source in operations


class Tables:
    """The look-up tables of all strategies."""

    def __init__(self) -> None:
        self.sheet = Sheet("Tables", (16,))
        self.sheet.head(
            "Look-up tables",
            "A value holds from its key up to the next. #N/A marks where a table ends.",
            "Keys are moved by a hair, so that rounding cannot put a number in the wrong row.",
        )
        self._known: dict[object, Formula] = {}

    def __bool__(self) -> bool:
        return bool(self._known)

    def ranges(self, title: str, rows: Sequence[tuple[float, Cell]]) -> Formula:
        """Return the keys and the values of a table, as the last two arguments of LOOKUP."""
        content = tuple((low, tuple(cell.formula) or cell.value) for low, cell in rows)
        if content not in self._known:
            keys = [Cell(low, (), "key") for low, _ in rows]
            self.sheet.add(title, style="strong")
            self.sheet.add("from", "value", style="heading")
            for key, (_, cell) in zip(keys, rows, strict=True):
                self.sheet.add(key, cell)
            self.sheet.add()
            values = [cell for _, cell in rows]
            self._known[content] = [Span([keys[0], keys[-1]]), ",", Span([values[0], values[-1]])]
        return self._known[content]
