"""Text in a chart. Plotly reads markup in every string, so each must pass through `literal`."""

import re
from collections.abc import Sequence
from html import unescape

from pondera.economics.basis import Basis
from pondera.economics.sampled import rounded
from pondera.economics.sensitivity.inputs import Input
from pondera.views.lettering import plain, wrapped

SIZE, BREAK = 12, "<br>"

# Tags, entities, LaTeX between dollars, and the %{...} of templates.
_MARKUP = re.compile(r"[<>&${]")


def literal(text: str) -> str:
    """Return what makes Plotly show a text as it is.

    >>> literal("<b>$5")
    '&#60;b&#62;&#36;5'
    """
    return _MARKUP.sub(lambda sign: f"&#{ord(sign[0])};", plain(text))


def as_shown(markup: str) -> str:
    """Return the text that Plotly makes of our own markup."""
    return unescape(re.sub("<[^>]*>", "", markup.replace(BREAK, " ")))


def paragraph(text: str, room: float, size: float = SIZE, most: int = 4) -> str:
    """Return literal text on at most `most` lines of `room` pixels."""
    return BREAK.join(map(literal, wrapped(plain(text), room, size, most)))


def remarked(text: str, remark: str, room: float) -> str:
    """Return a paragraph, with any remark in small italics below it."""
    below = f'{BREAK}<i style="font-size:11px">{paragraph(remark, room, 10)}</i>' if remark else ""
    return paragraph(text, room) + below


def line_count(texts: Sequence[str]) -> int:
    return sum(text.count(BREAK) + 1 for text in texts)


def number(value: float, digits: int = 5) -> str:
    """Write a figure briefly, with its thousands marked as on the axes.

    >>> number(44710.27), number(-6275.956), number(0.000123456)
    ('44,710', '-6,276', '0.00012346')
    """
    return re.sub(r"(?<![\d.])\d{4,}", lambda whole: f"{int(whole[0]):,}", rounded(value, digits))


def with_unit(name: str, unit: str) -> str:
    return f"{name} ({unit})" if unit else name


def side_title(basis: Basis, side: str, *, is_incremental: bool = False) -> str:
    """Name the axis of "cost", "effect" or "net monetary benefit". Unpriced, all are utility."""
    name = "incremental " * is_incremental + (side if basis.is_priced else "utility")
    return with_unit(name.capitalize(), basis.unit("effect" if side == "effect" else "cost"))


def price_title(basis: Basis) -> str:
    cost, effect = basis.unit("cost") or "cost", basis.unit("effect") or "unit of effect"
    return f"Willingness to pay ({cost} per {effect})"


def input_title(one: Input) -> str:
    return with_unit(one.name, one.unit)


def at_price(basis: Basis, wtp: float) -> str:
    return f" at a willingness to pay of {number(wtp, 7)}" if basis.is_priced else ""
