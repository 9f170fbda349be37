"""Nodes in a circle, where any link that may come can be seen."""

from cmath import rect
from math import pi, sin, tau

from pondera.model import Model
from pondera.views.scene import scene_of

_GAP, _LEAST_RADIUS = 24.0, 200.0


def in_a_circle(model: Model) -> None:
    """Store in each node its place on a circle, clockwise from the top, with no overlap."""
    sizes = [card.size for card in scene_of(model).cards]
    ways = [rect(1, tau * at / len(sizes) - pi / 2) for at in range(len(sizes))]
    # Neighbours are apart once the chord between them is longer than their half diagonals.
    chord = max(abs(size.half) + abs(sizes[at - 1].half) for at, size in enumerate(sizes)) + _GAP
    radius = max(_LEAST_RADIUS, chord / (2 * sin(pi / max(2, len(sizes)))))
    for name, way in zip([*model.nodes], ways, strict=True):
        centre = radius * (way + 1 + 1j) + chord * (1 + 1j) / 2
        model.describe(name, position=(round(centre.real), round(centre.imag)))
