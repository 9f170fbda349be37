"""What an explanation lays over a network: tinted nodes, and coloured, signed or dimmed links."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from pondera.model.dominance import Verdict
from pondera.views.frame import SAMPLE, SAMPLE_LINE
from pondera.views.layout import Point, Size
from pondera.views.shapes import circle, placed, rect, text

_SIGN_KINDS = {"+": "positive", "-": "negative", "0": "null", "?": "ambiguous"}
_TINT_WORDS: dict[Verdict, str] = {
    "higher": "higher",
    "lower": "lower",
    "incomparable": "moved both ways",
}
_WIDEST, _THINNEST = 5.0, 1.0
_PALEST, _DEEPEST = 0.2, 0.7  # text must stay legible


class Stroke(NamedTuple):
    """How one link is drawn."""

    sign: str = ""  # "+", "-", "0" or "?", which is written on it and sets its colour
    strength: float = 0.0  # from 0 to 1, which sets the width of a "+" or a "-"
    is_dim: bool = False
    words: str = ""  # its tooltip

    @property
    def kinds(self) -> list[str]:
        return ([_SIGN_KINDS[self.sign]] if self.sign else []) + ["dim"] * self.is_dim

    @property
    def width(self) -> float | None:
        if not self.sign:
            return None
        return max(_THINNEST, _WIDEST * min(self.strength, 1.0) * (self.sign in ("+", "-")))


class Tint(NamedTuple):
    """How a node's distribution lies against another, as `dominance.compared` gives it."""

    verdict: Verdict
    distance: float = 0.0

    def over(self, shape: str) -> str:
        """Return a wash of colour in the form of `shape`, which is deeper for a larger distance."""
        if self.verdict == "equal":
            return ""
        depth = _PALEST + (_DEEPEST - _PALEST) * min(self.distance, 1.0)
        return f'<g class="pd-{self.verdict}" fill-opacity="{depth:.2f}">{shape}</g>'


def merged(strokes: Sequence[Stroke]) -> Stroke:
    """Return one stroke for the two ways along an undirected link, which need not agree."""
    signs = {stroke.sign for stroke in strokes}
    return Stroke(
        "?" if len(signs) > 1 else "".join(signs),
        max((stroke.strength for stroke in strokes), default=0.0),
        any(stroke.is_dim for stroke in strokes),
        " ".join(stroke.words for stroke in strokes),
    )


def badge(sign: str, at: Point, *, is_stated: bool = False) -> str:
    """Return a sign in a disc, or one that was stated in a square."""
    box = rect("pd-badge", at - (7 + 7j), Size(14, 14), 2)
    shown = text(sign.replace("-", "\N{MINUS SIGN}"), at + 4j, "pd-mark", "middle")
    return (box if is_stated else circle("pd-badge", at, 7.5)) + shown


def key_to(strokes: Iterable[Stroke], tints: Iterable[Tint]) -> dict[str, str]:
    signs, verdicts = {stroke.sign for stroke in strokes}, {tint.verdict for tint in tints}
    patch = rect("pd-wash", -7j, Size(SAMPLE, 14), 7)
    key = {
        kind: placed(SAMPLE_LINE + badge(sign, SAMPLE / 2), 0j, f"pd-{kind}")
        for sign, kind in _SIGN_KINDS.items()
        if sign in signs
    }
    return key | {w: Tint(v, 0.5).over(patch) for v, w in _TINT_WORDS.items() if v in verdicts}
