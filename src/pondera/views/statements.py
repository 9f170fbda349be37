"""Stated signs, in squares on their links, and synergies, on arcs between two links."""

from collections.abc import Iterable

from pondera.model import Model, Node
from pondera.model.statements import Signed
from pondera.views.arrows import along
from pondera.views.frame import SAMPLE, SAMPLE_LINE
from pondera.views.layout import Curve, Point
from pondera.views.lettering import elided, plain
from pondera.views.markings import badge
from pondera.views.shapes import path, points, text, tooltip
from pondera.views.style import SMALL_SIZE

_NEAREST, _APART = 0.72, 0.24  # as shares of the way along a link
_STATE_ROOM = 60.0


def synergies_of(node: Node) -> list[Signed]:
    return [one for one in node.statements if isinstance(one, Signed) and one.is_synergy]


def signed_ends(nodes: Iterable[Node]) -> set[str]:
    stated = (one for node in nodes for one in node.statements if isinstance(one, Signed))
    return {name for one in stated for name in one.nodes}


def stated_sign(sign: str, source: Node, target: Node, at: Point, way: Point) -> str:
    words = tooltip(f"Stated: the sign {sign} of {source.name} on {target.name}")
    return f'<g class="pd-stated">{words}{badge(sign, at, is_stated=True)}</g>'


def synergy_arc(synergy: Signed, rank: int, routes: Iterable[list[Curve]]) -> str:
    """Join two routes to one target. `rank` keeps the synergies of one pair apart."""
    share = max(_NEAREST - _APART * rank, 0.0)
    one, other = (along(route, share)[0] for route in routes)
    words = tooltip(f"Stated: {synergy}")
    return f'<g class="pd-stated">{words}{_arc(synergy.sign, synergy.state, one, other)}</g>'


def key_to(model: Model) -> dict[str, str]:
    key = {}
    if model.signs:
        key["stated sign"] = SAMPLE_LINE + badge("+", SAMPLE / 2, is_stated=True)
    if model.synergies:
        is_product = any(one.state is not None for one in model.synergies)
        meaning = "stated synergy" + " (with a state, product)" * is_product
        key[meaning] = _arc("+", None, 0j, complex(SAMPLE))
    return key


def _arc(sign: str, state: str | None, one: Point, other: Point) -> str:
    middle = (one + other) / 2
    shapes = path("pd-synergy", f"M{points(one)}L{points(other)}")
    label = elided(plain(state or ""), _STATE_ROOM, SMALL_SIZE)
    shapes += text(label, middle + 10 - 4j, "pd-muted") if label else ""
    return shapes + badge(sign, middle, is_stated=True)
