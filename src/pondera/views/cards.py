"""What one node shows, how large that is, and its SVG."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from math import ceil, fsum, isnan, nan
from typing import Literal, NamedTuple

from pondera.base.text import probability
from pondera.model import Node, Role
from pondera.views.layout import Point, Size
from pondera.views.lettering import case_tag, elided, markup, plain, told_apart, width, wrapped
from pondera.views.markings import Tint
from pondera.views.profiles import LEAST_SIZE, Profile, profiles_svg
from pondera.views.shapes import path, rect, text, tooltip
from pondera.views.style import SMALL_SIZE, TITLE_SIZE

MOST_ROWS = 8

_TITLE_ROOM, _LABEL_ROOM, _LINE_ROOM = 170.0, 120.0, 400.0
_LINE, _PAD_X, _PAD_Y, _BELOW_TITLE = 17.0, 14.0, 9.0, 4.0
_LEAST_WIDTH, _LEAST_BAR, _COLUMN_GAP = 56.0, 56.0, 8.0
_ROUNDING, _POINT = 17.5, 13.0  # of a chance node's corners, and of a utility's two tips
_RING = 3.5  # between the two outlines of a continuous node


class Bar(NamedTuple):
    label: str
    share: float  # NaN while it is not known
    error: float = nan  # the standard error of a share that was sampled
    worth: str = ""  # of an option


class Mark(NamedTuple):
    """What the user said about a node: a finding, an intervention or a policy."""

    kind: Literal["observed", "later", "forced", "imposed"]
    text: str


def bars_of(distribution: Mapping[str, float], most: int = MOST_ROWS) -> list[Bar]:
    """Return a bar for each state, or for the most probable and one for all the others.

    >>> [bar[:2] for bar in bars_of({"a": 0.125, "b": 0.5, "c": 0.125, "d": 0.25}, most=3)]
    [('b', 0.5), ('d', 0.25), ('2 others', 0.25)]
    """
    bars = [Bar(state, share) for state, share in distribution.items()]
    if len(bars) <= most:
        return bars
    rest = set(sorted(bars, key=lambda bar: -bar.share)[most - 1 :])
    others = Bar(f"{len(rest)} others", min(fsum(bar.share for bar in rest), 1.0))
    return [*(bar for bar in bars if bar not in rest), others]


def shortened(states: Sequence[str]) -> list[str]:
    return told_apart(states, _LABEL_ROOM, SMALL_SIZE)


@dataclass(frozen=True)
class Card:
    """A node's name, then its nature and any mark, then lines of text, then bars or profiles."""

    node: Node
    mark: Mark | None = None
    lines: Sequence[str] = ()
    bars: Sequence[Bar] = ()
    nature: str = ""  # what its shape does not say
    digits: int = 4
    cases: Sequence[int] = ()  # where several are compared, the number of each bar's case
    problem: str = ""  # why it is unfinished, where that is to be flagged
    profiles: Sequence[Profile] = ()
    is_continuous: bool = False
    is_approximate: bool = False
    tint: Tint | None = None
    is_dim: bool = False

    @cached_property
    def size(self) -> Size:
        widths = [width(line, TITLE_SIZE, bold=True) for line in self._title]
        widths += [width(line, SMALL_SIZE, bold=True) for line in self._marks]
        widths += [width(line, SMALL_SIZE) for line in (*self._lines, self.nature)]
        if self.bars:
            widths.append(sum(self._columns) + self._worth_column + _LEAST_BAR)
        if self.profiles:
            widths.append(LEAST_SIZE.width)
        tips = _POINT if self.node.role is Role.UTILITY else 0.0
        rows = len(self._title) + len(self._marks) + len(self.lines) + len(self.bars)
        rows += bool(self.nature)
        height = 2 * _PAD_Y + rows * _LINE + _BELOW_TITLE * (bool(self.lines) + bool(self.bars))
        height += (_BELOW_TITLE + LEAST_SIZE.height) * bool(self.profiles)
        return Size(max(_LEAST_WIDTH, 2 * ceil((max(widths) + tips) / 2 + _PAD_X)), height)

    @property
    def is_cut_off(self) -> bool:
        """Whether an intervention has taken the place of its parents."""
        return self.mark is not None and self.mark.kind == "forced"

    def holds(self, offset: Point) -> bool:
        """Say whether the shape covers the point that lies `offset` from its centre."""
        half = self.size.half
        x, y = half.real - abs(offset.real), half.imag - abs(offset.imag)  # inwards from a corner
        if x < 0 or y < 0 or self.node.role is Role.DECISION:
            return x >= 0 and y >= 0
        if self.node.role is Role.UTILITY:
            return x >= _POINT * (1 - y / half.imag)
        return max(x, y) >= _ROUNDING or abs(complex(x - _ROUNDING, y - _ROUNDING)) <= _ROUNDING

    def svg(self, centre: Point) -> str:
        """Return a group whose origin is the node's centre, so that one transform moves it."""
        kinds = f"pd-node pd-{self.node.role}" + (f" pd-{self.mark.kind}" if self.mark else "")
        kinds += " pd-dim" * self.is_dim
        return (
            f'<g class="{kinds}" data-node="{markup(self.node.name)}" '
            f'transform="translate({centre.real:.1f} {centre.imag:.1f})">'
            f"{tooltip(self.node.name)}{self._shape()}{''.join(self._rows())}{self._flag()}</g>"
        )

    @cached_property
    def _title(self) -> list[str]:
        return wrapped(plain(self.node.title.strip() or self.node.name), _TITLE_ROOM, TITLE_SIZE)

    @cached_property
    def _marks(self) -> list[str]:
        return [elided(plain(self.mark.text), _TITLE_ROOM, SMALL_SIZE)] if self.mark else []

    @cached_property
    def _lines(self) -> list[str]:
        return [elided(plain(line), _LINE_ROOM, SMALL_SIZE) for line in self.lines]

    @cached_property
    def _labels(self) -> list[str]:
        states = list(dict.fromkeys(bar.label for bar in self.bars))
        short = dict(zip(states, shortened(states), strict=True))
        labels = [short[bar.label] for bar in self.bars]
        return [
            f"{case_tag(n)} {label}" for n, label in zip(self.cases, labels, strict=False)
        ] or labels

    @cached_property
    def _columns(self) -> tuple[float, float]:
        """The room taken by the states on the left, and by the numbers on the right."""
        labels = max(width(label, SMALL_SIZE) for label in self._labels)
        numbers = max(width(self._number(bar), SMALL_SIZE) for bar in self.bars)
        return labels + _COLUMN_GAP, numbers + _COLUMN_GAP

    @cached_property
    def _worth_column(self) -> float:
        widths = (width(bar.worth, SMALL_SIZE) + _COLUMN_GAP for bar in self.bars if bar.worth)
        return max(widths, default=0.0)

    def _number(self, bar: Bar) -> str:
        if isnan(bar.share):
            return "?"
        share = probability(bar.share, self.digits)
        if isnan(bar.error):
            return "≈ " * self.is_approximate + share
        return f"{share} ± {probability(bar.error, self.digits)}"

    def _flag(self) -> str:
        if not self.problem:
            return ""
        at = complex(self.size.width / 2 - 6, 5 - self.size.height / 2)
        disc = rect("pd-disc", at - (8 + 8j), Size(16, 16), 8)
        sign = text("!", at + 4j, "pd-mark", "middle")
        return f'<g class="pd-flag">{tooltip(self.problem)}{disc}{sign}</g>'

    def _shape(self) -> str:
        shape = self._outline("pd-shape")
        if self.tint:
            shape += self.tint.over(self._outline("pd-wash"))
        if self.is_continuous:
            inner = Size(self.size.width - 2 * _RING, self.size.height - 2 * _RING)
            shape += rect("pd-ring", -inner.half, inner, _ROUNDING - _RING)
        return shape

    def _outline(self, kind: str) -> str:
        x, y = self.size.width / 2, self.size.height / 2
        if self.node.role is Role.UTILITY:
            flat = x - _POINT
            outline = f"M{-x:g} 0L{-flat:g} {-y:g}H{flat:g}L{x:g} 0L{flat:g} {y:g}H{-flat:g}Z"
            return path(kind, outline)
        rounding = _ROUNDING if self.node.role is Role.CHANCE else 1
        return rect(kind, complex(-x, -y), self.size, rounding)

    def _rows(self) -> Iterator[str]:
        y = _PAD_Y - self.size.height / 2 + 13  # the first baseline
        nature = [self.nature] if self.nature else []
        for kind, lines in (
            ("pd-title", self._title),
            ("pd-nature", nature),
            ("pd-mark", self._marks),
        ):
            for line in lines:
                yield text(line, 1j * y, kind, "middle")
                y += _LINE
        y += _BELOW_TITLE - 1
        for line in self._lines:
            yield text(line, 1j * y, "pd-note", "middle")
            y += _LINE
        y += _BELOW_TITLE * bool(self.lines)
        for at, bar in enumerate(self.bars):
            case = f" pd-case-{self.cases[at]}" if self.cases else ""
            yield self._bar(bar, self._labels[at], y + at * _LINE, f"pd-state{case}")
        if self.profiles:
            room = Size(self.size.width - 2 * _PAD_X, LEAST_SIZE.height)
            top = y + len(self.bars) * _LINE - 10
            yield profiles_svg(self.profiles, complex(-room.width / 2, top), room)

    def _bar(self, bar: Bar, label: str, y: float, kinds: str) -> str:
        edge, (labels, numbers) = self.size.width / 2 - _PAD_X, self._columns
        corner, length = complex(labels - edge, y - 7), 2 * edge - labels - numbers
        length, end = length - self._worth_column, edge - self._worth_column
        worth = text(bar.worth, complex(end + _COLUMN_GAP, y), "pd-muted") if bar.worth else ""
        filled = 0 if isnan(bar.share) else length * bar.share
        whole = tooltip(bar.label) if label != bar.label else ""
        return (
            f'<g class="{kinds}">{whole}{text(label, complex(-edge, y), "pd-muted")}'
            f"{rect('pd-track', corner, Size(length, 6), 2)}"
            f"{rect('pd-bar', corner, Size(filled, 6), 2)}"
            f"{text(self._number(bar), complex(end, y), 'pd-number', 'end')}{worth}</g>"
        )
