"""Any tree from left to right: a column for each level, and a fork midway between its branches."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

from pondera.views.frame import Drawing, Frame
from pondera.views.layout import Point, Size
from pondera.views.lettering import width
from pondera.views.shapes import path, placed, points, text, tooltip
from pondera.views.style import SMALL_SIZE, Theme

MOST_TWIGS = 1000

_BEND, _PAD, _GAP, _LINE = 28.0, 6.0, 9.0, 15.0
_FOOTING = 22.0  # more than a line, so that a figure is not read with the label below it


class Tip(NamedTuple):
    """What a branch leads to. Its SVG starts at the origin and reaches to the right."""

    kind: str
    svg: str
    size: Size


class Twig(NamedTuple):
    """A line with words above it, and below it a note on the left and a figure on the right."""

    level: int
    tip: Tip
    label: Sequence[str] = ()
    note: str = ""
    figure: str = ""
    kinds: Sequence[str] = ()
    whole: str = ""  # the label before it was shortened

    @property
    def length(self) -> float:
        below = f"{self.note}    {self.figure}".strip()
        longest = max(width(line, SMALL_SIZE, bold=True) for line in (*self.label, below))
        return longest + 2 * _PAD if longest else 0.0

    @property
    def reach(self) -> tuple[float, float]:
        """The room that it needs above its line, and below."""
        half, has_footing = self.tip.size.height / 2, bool(self.note or self.figure)
        return max(half, _LINE * len(self.label)), max(half, _FOOTING * has_footing)


def tree_drawing(
    name: str, twigs: Sequence[Twig], captions: Sequence[str], key: Mapping[str, str], theme: Theme
) -> Drawing:
    """Draw twigs that are listed depth first."""
    parents, columns = _parents(twigs), _columns(twigs)
    rows, height = _rows(twigs, parents)
    tips = [complex(columns[twig.level][1], y) for twig, y in zip(twigs, rows, strict=True)]
    right = max(at.real + twig.tip.size.width for twig, at in zip(twigs, tips, strict=True))
    frame = Frame(name, complex(right, height), captions, key)
    contents = []
    for twig, at, parent in zip(twigs, tips, parents, strict=True):
        fork = None if parent is None else tips[parent] + twigs[parent].tip.size.width - at
        parts = "".join(_parts(twig, columns[twig.level][0] - at.real, fork))
        kinds = " ".join(f"pd-{kind}" for kind in ("branch", twig.tip.kind, *twig.kinds))
        contents.append(placed(parts, at + frame.corner, kinds))
    return frame.filled(contents, theme)


def _parents(twigs: Sequence[Twig]) -> list[int | None]:
    latest: dict[int, int] = {}
    parents = []
    for at, twig in enumerate(twigs):
        parents.append(latest.get(twig.level - 1))
        latest[twig.level] = at
    return parents


def _columns(twigs: Sequence[Twig]) -> list[tuple[float, float]]:
    """Return, for each level, where its words start and where its tips do."""
    count = max(twig.level for twig in twigs) + 1
    lengths, widths = [0.0] * count, [0.0] * count
    for twig, following in zip(twigs, [*twigs[1:], twigs[0]], strict=True):
        lengths[twig.level] = max(lengths[twig.level], twig.length)
        if following.level > twig.level:  # a leaf has its row to itself, and may run on
            widths[twig.level] = max(widths[twig.level], twig.tip.size.width)
    starts = accumulate((a + b + _BEND for a, b in zip(lengths, widths, strict=True)), initial=0.0)
    return [(start, start + length) for start, length in zip(starts, lengths, strict=False)]


def _rows(twigs: Sequence[Twig], parents: Sequence[int | None]) -> tuple[list[float], float]:
    """Return the height of each twig's line, and of the whole. Each subtree has its own band."""
    children: list[list[int]] = [[] for _ in twigs]
    above, below = map(list, zip(*(twig.reach for twig in twigs), strict=True))
    rows = [0.0] * len(twigs)  # at first relative to the parent's
    for at in reversed(range(len(twigs))):
        if later := children[at][::-1]:
            for upper, lower in pairwise(later):
                rows[lower] = rows[upper] + below[upper] + _GAP + above[lower]
            half = rows[later[-1]] / 2
            for child in later:
                rows[child] -= half
            above[at] = max(above[at], half + above[later[0]])
            below[at] = max(below[at], half + below[later[-1]])
        if (parent := parents[at]) is not None:
            children[parent].append(at)
    for at, parent in enumerate(parents):
        rows[at] += above[at] if parent is None else rows[parent]
    return rows, above[0] + below[0]


def _parts(twig: Twig, start: float, fork: Point | None) -> Iterator[str]:
    """Yield a twig's SVG, with the origin at its tip."""
    yield tooltip(twig.whole)
    if fork is not None:
        before, middle = complex(start - _BEND, fork.imag), start - _BEND / 2
        bend = points(complex(middle, fork.imag), middle, start)
        yield path("pd-line", f"M{points(fork, before)}C{bend}H0")
    elif start:
        yield path("pd-line", f"M{start:.1f} 0H0")
    for row, line in enumerate(twig.label, 1 - len(twig.label)):
        yield text(line, complex(start + _PAD, row * _LINE - 5), "pd-label")
    if twig.note:
        yield text(twig.note, start + _PAD + 14j, "pd-muted")
    if twig.figure:
        yield text(twig.figure, -_PAD + 14j, "pd-value", "end")
    yield twig.tip.svg
