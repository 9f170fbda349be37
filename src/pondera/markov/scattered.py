"""A long column that is nearly all zeros, as when each month of a tunnel is a state."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, compress
from typing import Any

from pondera.markov.tape import Value


class Scattered(Sequence[Value]):
    """Zero everywhere, but for `cells` at `places`."""

    __slots__ = ("cells", "places", "size")

    def __init__(self, size: int, places: Sequence[int], cells: Sequence[Value]) -> None:
        self.size, self.places, self.cells = size, places, cells

    def __len__(self) -> int:
        return self.size

    def __getitem__(self, at: Any) -> Any:
        return [*self][at]

    def __iter__(self) -> Iterator[Value]:
        column: list[Value] = [0.0] * self.size
        for place, cell in zip(self.places, self.cells, strict=True):
            column[place] = cell
        return iter(column)


def without_zeros(
    columns: Sequence[Sequence[Value]], size: int
) -> tuple[list[tuple[int, ...]], Iterable[Value]]:
    """Return the places in each column that are not zero, and all of their cells in turn."""
    every = range(size)
    cells = [c.cells if type(c) is Scattered else c for c in columns]
    places = [c.places if type(c) is Scattered else every for c in columns]
    return [*map(tuple, map(compress, places, cells))], filter(None, chain.from_iterable(cells))
