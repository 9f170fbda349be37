"""The paper that every picture is drawn on, with its style sheet and the lines under it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import ceil
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from pondera.base.errors import PonderaError
from pondera.base.files import replacing
from pondera.views.layout import Point
from pondera.views.lettering import markup, plain, width, wrapped
from pondera.views.shapes import path, placed, text
from pondera.views.style import SMALL_SIZE, TITLE_SIZE, Theme, sheet

_MARGIN, _LINE, _CAPTION_ROOM = 20.0, 22.0, 640.0
SAMPLE, _KEY_GAP = 36.0, 8.0  # the width of a sample in the key, and the space after it
SAMPLE_LINE = path("pd-line", f"M0 0H{SAMPLE:g}")
_SMALLEST_SCALE = 0.7  # a notebook scrolls a picture sooner than shrink it further


@dataclass(frozen=True, slots=True, repr=False)
class Drawing:
    """An SVG picture. In one of a network, `positions` holds each node's centre, in pixels."""

    svg: str
    width: int
    height: int
    positions: dict[str, tuple[float, float]]

    def save(self, path: str | PathLike[str]) -> None:
        """Write an `.svg` file. If anything fails, an older file of that name stays whole."""
        file = Path(path)
        if file.suffix.lower() != ".svg":
            raise PonderaError(f"{file}: a drawing's name must end in '.svg'.")
        with replacing(file) as stream:
            stream.write(self.svg.encode("utf-8"))

    def __repr__(self) -> str:
        nodes = f" of {len(self.positions)} nodes" if self.positions else ""
        return f"<drawing{nodes}, {self.width} x {self.height} pixels>"

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        fit = f"max-width:100%;min-width:{self.width * _SMALLEST_SCALE:.0f}px;height:auto"
        picture = self.svg.replace("<svg ", f'<svg style="display:block;{fit}" ', 1)
        return f'<div style="overflow:auto;max-height:900px">{picture}</div>'


class Frame(NamedTuple):
    """Room for contents of some `extent`, then captions, then a key."""

    name: str
    extent: Point
    captions: Sequence[str] = ()
    key: Mapping[str, str] = {}  # by its meaning, SVG that runs from the origin to x = SAMPLE

    @property
    def corner(self) -> Point:
        """Where the contents start."""
        return complex((self._size[0] - self.extent.real) / 2, _MARGIN)

    def filled(
        self, contents: Sequence[str], theme: Theme, centres: Mapping[str, Point] = {}
    ) -> Drawing:
        wide, tall = self._size
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" class="pondera pd-{theme}" role="img" '
            f'aria-label="{markup(plain(self.name))}" width="{wide}" height="{tall}" '
            f'viewBox="0 0 {wide} {tall}">\n<style>{sheet(theme)}</style>',
            f'<rect class="pd-paper" width="{wide}" height="{tall}" rx="12"/>',
            *contents,
            *self._footer(complex(wide / 2, _MARGIN + self.extent.imag + 1.5 * _LINE)),
            "</svg>\n",
        ]
        positions = {name: (round(c.real, 1), round(c.imag, 1)) for name, c in centres.items()}
        return Drawing("\n".join(parts), wide, tall, positions)

    @property
    def _captions(self) -> list[str]:
        room = max(_CAPTION_ROOM, self.extent.real)
        return [line for text in self.captions for line in wrapped(plain(text), room, TITLE_SIZE)]

    @property
    def _key_widths(self) -> list[float]:
        return [SAMPLE + width(meaning, SMALL_SIZE) + 3 * _KEY_GAP for meaning in self.key]

    @property
    def _size(self) -> tuple[int, int]:
        widths = [width(caption, TITLE_SIZE, bold=True) for caption in self._captions]
        lines = len(self._captions) + bool(self.key)
        wide = max(self.extent.real, sum(self._key_widths), *widths)
        tall = self.extent.imag + (_LINE * (lines + 0.5) if lines else 0.0)
        return ceil(wide + 2 * _MARGIN), ceil(tall + 2 * _MARGIN)

    def _footer(self, at: Point) -> list[str]:
        parts = []
        for caption in self._captions:
            parts.append(text(caption, at, "pd-title", "middle"))
            at += 1j * _LINE
        at += _KEY_GAP - sum(self._key_widths) / 2 - 4j
        for (meaning, sample), room in zip(self.key.items(), self._key_widths, strict=True):
            words = text(meaning, SAMPLE + _KEY_GAP + 4j, "pd-muted")
            parts.append(placed(sample + words, at, "pd-key"))
            at += room
        return parts
