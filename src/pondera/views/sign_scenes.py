"""A model's influences as the colours, widths and signs of its links."""

from collections.abc import Mapping
from dataclasses import replace

from pondera.explaining.influences import Influence, Influences
from pondera.explaining.link_words import in_words
from pondera.views.markings import Stroke
from pondera.views.scene import Scene, stroked

_FOR_A_SLOPE = 0.4  # which has units, and so no width of its own


def with_influences(scene: Scene, found: Influences) -> Scene:
    """Colour each link by its sign, and have each node say which of its states is high."""
    strokes = {ends: _stroke(link, in_words(found.model, link)) for ends, link in found.items()}
    highs = {link.source: link.source_high for link in found.values()}
    highs |= {link.target: link.target_high for link in found.values()}
    return stroked(with_highs(scene, highs), strokes)


def with_highs(scene: Scene, highs: Mapping[str, str | None]) -> Scene:
    cards = [
        replace(card, lines=[f"high: {high}", *card.lines])
        if (high := highs.get(card.node.name))
        else card
        for card in scene.cards
    ]
    return scene._replace(cards=cards)


def _stroke(link: Influence, words: str) -> Stroke:
    """A sign that could not be worked out is not drawn as an ambiguous one."""
    if link.strength is None:
        return Stroke(words=words)
    share = _FOR_A_SLOPE if link.measure in ("slope", "mean") else link.strength
    return Stroke(link.sign, share, words=words)
