"""Small pieces of HTML. Styles are inline and take the page's colours, so they suit any theme."""

from collections.abc import Iterable, Sequence
from itertools import islice
from math import isfinite
from typing import NamedTuple

from pondera.base.text import Columns, amount
from pondera.views.lettering import markup
from pondera.views.style import BAR_COLOUR, FONT

MOST_PANELS, MOST_ROWS, MOST_COLUMNS = 80, 50, 24

_GREY = "rgba(128,138,158,.25)"
_CELL = "padding:3px 10px;background:none;border:0;overflow-wrap:anywhere"


class Cell(NamedTuple):
    html: str
    align: str = "left"


def words(text: object) -> Cell:
    return Cell(f'<div style="max-width:24em">{markup(str(text))}</div>')


def figure(text: str) -> Cell:
    return Cell(markup(text), "right")


def indented(lines: Iterable[str]) -> Cell:
    return Cell("".join(f'<div style="white-space:pre">{markup(text)}</div>' for text in lines))


def explained(title: str, lines: Iterable[str]) -> Cell:
    """Return some words, with smaller ones below that spell them out."""
    style = "white-space:pre-wrap;width:max-content;max-width:19em;font-size:.88em;opacity:.75"
    below = "".join(f'<div style="{style}">{markup(text)}</div>' for text in lines)
    return Cell(words(title).html + below)


def section(printed: str) -> str:
    """Return a part of what a result prints: a table as a table, and else its lines."""
    if isinstance(printed, Columns):
        whole = aligned(printed.rows, printed.align)
        return f'<div style="max-height:600px;overflow:auto">{whole}</div>'
    return "".join(line(text, "opacity:.75;white-space:pre-wrap") for text in printed.splitlines())


def bar(share: float) -> Cell:
    filled = f'<div style="width:{share:.1%};height:6px;background:{BAR_COLOUR}"></div>'
    track = f"width:90px;border-radius:3px;overflow:hidden;background:{_GREY}"
    return Cell(f'<div style="{track}">{filled}</div>')


def curve(heights: Sequence[float]) -> str:
    """Return a small filled outline of evenly spaced heights, or nothing if it has no shape."""
    if not all(map(isfinite, heights)) or not (top := max(heights)):
        return ""
    last = len(heights) - 1
    points = " ".join(
        f"{180 * at / last:.1f},{40 - 40 * y / top:.1f}" for at, y in enumerate(heights)
    )
    outline = f'<polygon points="0,40 {points} 180,40" fill="{BAR_COLOUR}"/>'
    return f'<svg width="180" height="40" style="display:block;margin:3px 10px">{outline}</svg>'


def table(rows: Iterable[Sequence[Cell]], header: Sequence[Cell] = ()) -> str:
    rule = f";border-bottom:1px solid {_GREY}"
    head = f"<thead>{_row(header, 'th', rule)}</thead>" if header else ""  # repeats on each sheet
    style = "border-collapse:collapse;margin:0;font-size:inherit;color:inherit;table-layout:auto"
    return f'<table style="{style}">{head}{"".join(_row(row, "td") for row in rows)}</table>'


def grid(
    header: Sequence[str], rows: Iterable[Iterable[object]], count: int, things: str = "rows"
) -> str:
    """Return the first of `count` rows of plain values as a table, with numbers to the right."""
    cells = [list(map(_cell, islice(row, MOST_COLUMNS))) for row in islice(rows, MOST_ROWS)]
    heads = [
        figure(name) if any(row[at].align == "right" for row in cells) else words(name)
        for at, name in enumerate(header[:MOST_COLUMNS])
    ]
    notes = abridged(MOST_ROWS, count, things) + abridged(MOST_COLUMNS, len(header), "columns")
    return table(cells, heads) + notes


def aligned(rows: Sequence[Sequence[str]], sides: str) -> str:
    """Return as a table what `text.columns` would print. Its first row holds the headings."""
    head, *body = (
        [
            figure(cell) if side == ">" else words(cell)
            for cell, side in zip(row, sides, strict=True)
        ]
        for row in rows
    )
    return table(body, head)


def abridged(most: int, count: int, things: str) -> str:
    return aside(f"Showing the first {most} of {count:,} {things}.") if count > most else ""


def line(text: str, style: str = "") -> str:
    return f'<div style="padding:3px 10px;overflow-wrap:anywhere;{style}">{markup(text)}</div>'


def heading(text: str) -> str:
    return line(text, "font-weight:600")


def aside(text: str) -> str:
    return line(text, "opacity:.75")


def titles(summary: Sequence[str]) -> str:
    return heading(summary[0]) + "".join(map(aside, summary[1:]))


def panels(contents: Iterable[str]) -> str:
    """Set framed pieces side by side, on as many lines as they need."""
    frame = f"border:1px solid {_GREY};border-radius:10px;padding:6px 2px;overflow-x:auto"
    framed = "".join(f'<div style="{frame}">{content}</div>' for content in contents)
    flow = "display:flex;flex-wrap:wrap;align-items:flex-start;gap:10px;margin:6px 0"
    return f'<div style="{flow}">{framed}</div>'


def block(*parts: str) -> str:
    style = markup(f"font:13px/1.4 {FONT};font-variant-numeric:tabular-nums;overflow-x:auto")
    # The classes keep MathJax from typesetting a name such as "$5 to $10".
    return f'<div class="tex2jax_ignore mathjax_ignore" style="{style}">{"".join(parts)}</div>'


def _cell(value: object) -> Cell:
    if isinstance(value, Cell):
        return value
    if isinstance(value, int | float) and not isinstance(value, bool):
        return figure(amount(value))
    return words("" if value is None else value)


def _row(cells: Sequence[Cell], tag: str, more: str = "") -> str:
    inner = (f'<{tag} style="{_CELL};text-align:{c.align}{more}">{c.html}</{tag}>' for c in cells)
    return f'<tr style="background:none">{"".join(inner)}</tr>'
