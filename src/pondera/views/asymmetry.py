"""The signs on a DAN's links: a stroke restricts, two rule a node out, and an eye reveals."""

from collections.abc import Iterable

from pondera.model import Link, Node
from pondera.views.frame import SAMPLE, SAMPLE_LINE
from pondera.views.layout import Point
from pondera.views.shapes import circle, path, points

_MEANINGS = {"restricts": "restricts", "removes": "can rule out", "reveals": "reveals"}
_SPACING = 15.0


def effects_of(link: Link) -> list[str]:
    """Return what a link does. One state that restricts totally makes the whole link do so."""
    is_total = any(not left for _, left in link.allows)
    restriction = ["removes" if is_total else "restricts"] if link.allows else []
    return restriction + ["reveals"] * bool(link.reveals)


def in_words(source: Node, target: Node) -> str:
    link, clauses = target.link_from(source.name), []
    allows = dict(link.allows)
    for state in source.states if not link.is_plain else ():
        if state in allows:
            left = ", ".join(own for own in target.states if own in allows[state])
            clauses.append(f"{state} " + (f"allows only {left}" if left else "rules it out"))
        if state in link.reveals:
            clauses.append(f"{state} reveals it")
    return f"{source.name} → {target.name}: {'; '.join(clauses)}" if clauses else ""


def signs(effects: list[str], middle: Point, way: Point) -> str:
    """Return a sign for each effect, on a line that passes `middle` in the direction `way`."""
    first = middle - way * _SPACING * (len(effects) - 1) / 2
    return "".join(_sign(e, first + at * _SPACING * way, way) for at, e in enumerate(effects))


def key_to(links: Iterable[Link]) -> dict[str, str]:
    used = {effect for link in links for effect in effects_of(link)}
    return {
        meaning: SAMPLE_LINE + _sign(effect, SAMPLE / 2, 1)
        for effect, meaning in _MEANINGS.items()
        if effect in used
    }


def _sign(effect: str, at: Point, way: Point) -> str:
    if effect == "reveals":
        lids = f"M{points(at - 8)}Q{points(at - 9j, at + 8)}Q{points(at + 9j, at - 8)}Z"
        return path("pd-sign", lids) + circle("pd-pupil", at, 2.2)
    centres = [at] if effect == "restricts" else [at - 2.2 * way, at + 2.2 * way]
    return path("pd-sign", "".join(f"M{points(c - 6j * way, c + 6j * way)}" for c in centres))
