"""How two parents strengthen or weaken each other's effect.

Follows Wellman and Henrion (1993), "Explaining 'explaining away'", IEEE Transactions on Pattern
Analysis and Machine Intelligence 15:287-292.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import reduce
from itertools import combinations, product
from math import comb
from typing import Any

import numpy as np

from pondera.base import text
from pondera.base.arrays import Floats
from pondera.base.errors import TooLarge, UnknownName
from pondera.base.result import Result
from pondera.base.tidy import as_columns
from pondera.explaining.gaps import Gaps, Sign, added
from pondera.explaining.influences import MOST_ROWS_SHOWN, checked_tolerance, snapshot_of
from pondera.explaining.link_words import high_state, synergy_in_words
from pondera.explaining.measuring import heights, least_gap, require_numbers
from pondera.explaining.responses import NotWorkedOut, Response, boundary, response_of
from pondera.model import Model, Node, Role
from pondera.model.dominance import TOLERANCE, rising_states

MOST_SYNERGIES = 200_000
_MOST_PRODUCTS = 2**22
_AT_ONCE = 2**12  # cells
_TINY = np.array(np.finfo(float).tiny)

_Key = tuple[str, ...]


@dataclass(frozen=True, slots=True)
class Synergy:
    """An additive synergy, or with a `state` of the target a product synergy.

    `highs` holds the states that are taken as highest: of the two parents, and of the target.
    """

    parents: tuple[str, str]
    target: str
    state: str | None
    sign: Sign
    highs: tuple[str | None, ...]
    note: str = ""  # why the sign is "?", if it could not be worked out


class Synergies(Result, Mapping[_Key, Synergy]):
    """`synergies["A", "B", "C"]` is additive, and `synergies["A", "B", "C", "yes"]` a product."""

    def __init__(self, model: Model, found: list[Synergy]) -> None:
        self.model = model
        self._found = {(*s.parents, s.target, *filter(None, [s.state])): s for s in found}

    def __getitem__(self, key: _Key) -> Synergy:
        for either in (key, (*key[1::-1], *key[2:])) if isinstance(key, tuple) else ():
            if either in self._found:
                return self._found[either]
        raise UnknownName(
            f"there is no synergy {key!r}. Name two parents that have states, their child, "
            "and for a product synergy one of its states."
        )

    def __iter__(self) -> Iterator[_Key]:
        return iter(self._found)

    def __len__(self) -> int:
        return len(self._found)

    def sentences(self) -> list[str]:
        return [synergy_in_words(self.model, one) for one in self.values()]

    def to_dict(self) -> dict[str, Any]:
        lists = ({"parents": list(s.parents), "highs": list(s.highs)} for s in self.values())
        return {"synergies": [asdict(s) | own for s, own in zip(self.values(), lists, strict=True)]}

    def to_columns(self) -> dict[str, list[Any]]:
        headings = "first", "first_high", "second", "second_high", "target", "target_high"
        rows = [(*_ends(one), one.state, one.sign, one.note) for one in self.values()]
        return as_columns((*headings, "state", "sign", "note"), rows)

    def __str__(self) -> str:
        if not self:
            return "No node has two parents or neighbours with states."
        rows = [_row(one) for one in list(self.values())[:MOST_ROWS_SHOWN]]
        headings = "of", "high", "and", "high", "on", "high", "synergy", "sign", ""
        return text.columns([headings, *rows], "<" * 9) + text.omitted(len(self) - len(rows))


def synergies(model: Model, node: str | None = None, *, tolerance: float = TOLERANCE) -> Synergies:
    """Return the synergies of each two parents or neighbours of every node, or of one `node`.

    An additive synergy is "+" if raising either parent makes the other's step do more to raise
    the node. A product synergy is "-" if it makes the other's step multiply a state's probability
    by less. Once that state is observed, each of the two then explains the other away.

    >>> import pondera
    >>> pondera.synergies(pondera.example("asia"))["lung", "tub", "either", "yes"].sign
    '-'
    """
    model, tolerance = snapshot_of(model, "synergies"), checked_tolerance(tolerance)
    nodes = [model[node]] if node is not None else list(model)
    nodes = [one for one in nodes if one.role is not Role.DECISION or one.relation]
    count = sum(comb(len(_sources(model, n)), 2) * (1 + len(n.states)) for n in nodes)
    if count > MOST_SYNERGIES:
        raise TooLarge(
            f"there are {count:,} synergies, and at most {MOST_SYNERGIES:,} can be listed. "
            "Name one node, with fewer parents."
        )
    return Synergies(model, [one for n in nodes for one in _on(model, n, tolerance)])


def _sources(model: Model, node: Node) -> list[str]:
    return [name for name in boundary(model, node.name) if model[name].states]


def _on(model: Model, node: Node, tolerance: float) -> Iterator[Synergy]:
    response: Response | None = None
    for pair, state in product(combinations(_sources(model, node), 2), (None, *node.states)):
        highs = tuple(high_state(model[name]) for name in (*pair, node.name))
        try:
            response = response or tabular_response(model, node.name)
            sign = (
                additive_sign(response, pair, tolerance)
                if state is None
                else product_sign(response, pair, state, tolerance)
            )
        except NotWorkedOut as cause:
            yield Synergy(pair, node.name, state, "?", highs, str(cause))
        else:
            yield Synergy(pair, node.name, state, sign, highs)


def tabular_response(model: Model, name: str) -> Response:
    require_numbers(model, name)
    if not model[name].states and model[name].role is Role.CHANCE:
        raise NotWorkedOut("it is a number, and has no table")
    return response_of(model, name)


def additive_sign(response: Response, pair: tuple[str, str], tolerance: float) -> Sign:
    values = heights(response, list(pair))
    least = least_gap(response, values, tolerance)
    corners = _corners(values, has_holes=bool(np.isnan(values).any()))
    return _summed((high - one - other + low for high, one, other, low in corners), least)


def product_sign(
    response: Response, pair: tuple[str, str], state: str, tolerance: float, *, mixed: bool = False
) -> Sign:
    """With `mixed`, the sign holds also while the other parents are uncertain.

    That is the second product synergy of Druzdzel and Henrion (1993), UAI 9:317-325.
    """
    cells = response.by_state(pair, rising_states(response.node).index(state))
    if mixed and cells.size * cells.shape[-1] > _MOST_PRODUCTS:
        raise NotWorkedOut("it has too many other parents")
    # A parent's state that rules this one out makes only determinants of 0.
    cells = cells[np.ix_(cells.any(axis=(1, 2)), cells.any(axis=(0, 2)))]
    corners = _corners(cells, has_holes=not (cells > 0).all())
    return _summed((determinants(*four, mixed=mixed) for four in corners), tolerance)


def determinants(
    high: Floats, one: Floats, other: Floats, low: Floats, *, mixed: bool = False
) -> Floats:
    """Return each determinant over its largest cell, to which its rounding is in proportion."""
    largest: Floats = reduce(np.maximum, [high, one, other, low, _TINY])
    if not mixed:
        return (high * low - one * other) / largest
    crossed = high[..., None] * low[..., None, :] - one[..., None] * other[..., None, :]
    both: Floats = np.maximum(largest[..., None], largest[..., None, :])
    return (crossed + crossed.swapaxes(-1, -2)) / both


def spans(sizes: Sequence[int], *, has_holes: bool) -> Iterator[tuple[int, ...]]:
    """Yield how far apart the states to compare lie, on each axis.

    Neighbours speak for all, unless zeros or missing cells break the chain.
    """
    return product(*(range(1, size if has_holes else min(size, 2)) for size in sizes))


def _corners(cells: Floats, *, has_holes: bool) -> Iterator[tuple[Floats, Floats, Floats, Floats]]:
    """Yield the corners of rectangles on the first two axes, from the highest to the lowest.

    Neighbours come first, as they often settle the sign. Then come many widths at once.
    """
    height, width = cells.shape[:2]
    for a, b in spans((height, width), has_holes=False):
        yield cells[a:, b:], cells[a:, :-b], cells[:-a, b:], cells[:-a, :-b]
    if has_holes and cells.size:
        left, right = np.triu_indices(width, 1)
        step = max(1, _AT_ONCE // cells[:, 0].size)
        for start in range(0, len(left), step):
            lefts, rights = (cells[:, side[start : start + step]] for side in (left, right))
            for a in range(1, height):
                yield rights[a:], lefts[a:], rights[:-a], lefts[:-a]


def _summed(differences: Iterator[Floats], tolerance: float) -> Sign:
    sign: Sign = "0"
    for some in differences:
        if (sign := added([sign, Gaps.among(some).sign(tolerance)])) == "?":
            break
    return sign


def _ends(one: Synergy) -> list[str | None]:
    return [cell for end in zip((*one.parents, one.target), one.highs, strict=True) for cell in end]


def _row(one: Synergy) -> list[str]:
    kind = "additive" if one.state is None else f"product, for {one.state}"
    return [*(cell or "" for cell in _ends(one)), kind, one.sign, one.note]
