"""A picture of a model, alone or with a result written into its nodes."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from os import PathLike
from pathlib import Path
from typing import Literal, TypeAlias, get_args

from pondera.base.errors import PonderaError, remedy
from pondera.base.files import replacing
from pondera.decisions.solution import Solution
from pondera.inference.posterior import Posterior
from pondera.model import Model, Role
from pondera.views.arrows import arrow
from pondera.views.cards import Card, text
from pondera.views.layout import Layout, Pair, Point, around_stored, layered
from pondera.views.lettering import markup, plain, width
from pondera.views.scene import Scene, scene_of
from pondera.views.style import THEMES, TITLE_SIZE, Theme, sheet

Arrangement: TypeAlias = Literal["stored", "auto", "down", "right"]

_MARGIN, _CAPTION_LINE = 20.0, 22.0
_SMALLEST_SCALE = 0.7  # a notebook scrolls a picture sooner than shrink it further


@dataclass(frozen=True, slots=True, repr=False)
class Drawing:
    """An SVG picture. `positions` holds each node's centre in it, in pixels."""

    svg: str
    width: int
    height: int
    positions: dict[str, tuple[float, float]]

    def save(self, path: str | PathLike[str]) -> None:
        """Write an `.svg` file. If anything fails, an older file of that name stays whole."""
        path = Path(path)
        if path.suffix.lower() != ".svg":
            raise PonderaError(f"{path}: a drawing's name must end in '.svg'.")
        with replacing(path) as file:
            file.write(self.svg.encode("utf-8"))

    def __repr__(self) -> str:
        return f"<drawing of {len(self.positions)} nodes, {self.width} x {self.height} pixels>"

    def _repr_svg_(self) -> str:
        return self.svg

    def _repr_html_(self) -> str:
        fit = f"max-width:100%;min-width:{self.width * _SMALLEST_SCALE:.0f}px;height:auto"
        picture = self.svg.replace("<svg ", f'<svg style="display:block;{fit}" ', 1)
        return f'<div style="overflow:auto;max-height:900px">{picture}</div>'


def draw(
    subject: Model | Posterior | Solution, *, layout: Arrangement = "stored", theme: Theme = "auto"
) -> Drawing:
    """Draw a model, a posterior with its bars, or a solution with its policies.

    `layout` "stored" keeps the model's positions where it has any. "auto" ignores them, and
    "down" or "right" also says which way links point. `theme` "auto" follows the page.

    >>> import pondera
    >>> post = pondera.infer(pondera.example("disease-test"), {"Test": "positive"})
    >>> "0.6198" in pondera.draw(post).svg
    True
    """
    for option, value, known in ("layout", layout, get_args(Arrangement)), ("theme", theme, THEMES):
        if value not in known:
            raise PonderaError(f"there is no {option} {value!r}. {remedy(value, known)}")
    scene = scene_of(subject)
    return _framed(scene, _arranged(scene.cards, layout), theme)


def _arranged(cards: Sequence[Card], layout: Arrangement) -> Layout:
    number = {card.node.name: at for at, card in enumerate(cards)}
    links = [(number[p], at) for at, card in enumerate(cards) for p in card.node.parents]
    sizes = [card.size for card in cards]
    if layout != "stored":
        return layered(sizes, links, layout)
    stored = {at: complex(*c.node.position) for at, c in enumerate(cards) if c.node.position}
    return around_stored(sizes, links, stored)


def _framed(scene: Scene, layout: Layout, theme: Theme) -> Drawing:
    low, high = layout.bounds([card.size for card in scene.cards])
    extent, captions = high - low, scene.captions
    widths = [extent.real, *(width(caption, TITLE_SIZE, bold=True) for caption in captions)]
    footer = _CAPTION_LINE * (len(captions) + 0.5) if captions else 0.0
    wide, tall = ceil(max(widths) + 2 * _MARGIN), ceil(extent.imag + footer + 2 * _MARGIN)
    layout = layout.shifted(complex((wide - extent.real) / 2, _MARGIN) - low)
    svg = (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="pondera pd-{theme}" role="img" '
        f'aria-label="{markup(plain(scene.name or "Network"))}" width="{wide}" height="{tall}" '
        f'viewBox="0 0 {wide} {tall}">\n<style>{sheet(theme)}</style>\n'
        f'<rect class="pd-paper" width="{wide}" height="{tall}" rx="12"/>\n'
    )
    svg += "\n".join(_contents(scene, layout, complex(wide / 2, tall - _MARGIN))) + "\n</svg>\n"
    centres = {card.node.name: layout.centres[at] for at, card in enumerate(scene.cards)}
    positions = {name: (round(c.real, 1), round(c.imag, 1)) for name, c in centres.items()}
    return Drawing(svg, wide, tall, positions)


def _contents(scene: Scene, layout: Layout, foot: Point) -> Iterator[str]:
    for link in layout.routes:
        yield _link(scene.cards, layout, link)
    for at, card in enumerate(scene.cards):
        yield card.svg(layout.centres[at])
    for row, caption in enumerate(scene.captions, 1 - len(scene.captions)):
        yield text(caption, foot + 1j * row * _CAPTION_LINE, "pd-title", "middle")


def _link(cards: Sequence[Card], layout: Layout, link: Pair) -> str:
    source, target = (cards[end] for end in link)
    start, end = (layout.centres[end] for end in link)
    kinds = "pd-link"
    if target.node.role is Role.DECISION:
        kinds += " pd-informs"
    if target.is_cut_off:
        kinds += " pd-cut"
    shapes = arrow(
        layout.routes[link], lambda p: source.holds(p - start), lambda p: target.holds(p - end)
    )
    ends = f'data-source="{markup(source.node.name)}" data-target="{markup(target.node.name)}"'
    return f'<g class="{kinds}" {ends}>{shapes}</g>'
