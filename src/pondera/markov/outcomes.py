"""What a node can come to in each configuration, with a code for each value that can occur."""

from collections.abc import Iterable, Sequence
from itertools import chain, repeat
from typing import Any, NamedTuple

from pondera.markov.frames import Outcomes
from pondera.markov.tape import Value, base_of, identity


class Coded(NamedTuple):
    """What each configuration of a node's parents can lead to."""

    codes: Outcomes
    values: tuple[Any, ...]  # by code: the position of a state, or a number
    cells: list[tuple[Value, int]]  # the weight of each outcome in turn, as a step takes it
    certain: tuple[int, ...] | None  # the one code of each configuration, if all weights are 1


def gathered(ways: Sequence[Sequence[tuple[Any, Value]]]) -> Coded:
    """Do as `coded`, from each configuration's values with their weights."""
    reached = [tuple([value for value, _ in way]) for way in ways]
    return coded(reached, (weight for way in ways for _, weight in way))


def coded(reached: Sequence[tuple[Any, ...]], weights: Iterable[Value]) -> Coded:
    """Give a code to each value that can occur. `weights` has one for each in turn."""
    patterns = set(reached)
    values = sorted(set(chain.from_iterable(patterns)))
    code = {value: at for at, value in enumerate(values)}
    by_pattern = {pattern: tuple(map(code.__getitem__, pattern)) for pattern in patterns}
    codes, cells = tuple(map(by_pattern.__getitem__, reached)), [*zip(weights, repeat(0))]
    is_certain = all(patterns) and len(reached) == len(cells) == cells.count((1.0, 0))
    return Coded(codes, tuple(values), cells, tuple([c for (c,) in codes]) if is_certain else None)


def numbered(numbers: Sequence[Value]) -> Coded:
    """Give a code to each of these certain numbers. Those that differ only by noise share one."""
    if len(numbers) == 1:
        return Coded((), tuple(numbers), [], (0,))
    keys = [*map(identity, numbers)]
    values = dict(zip(keys, numbers, strict=True))
    code = {key: at for at, key in enumerate(sorted(values, key=base_of))}
    return Coded((), tuple(map(values.__getitem__, code)), [], tuple(map(code.__getitem__, keys)))
