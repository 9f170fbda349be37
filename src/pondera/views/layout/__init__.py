"""Where nodes and links go. It knows sizes and links by number, and nothing of models."""

from pondera.views.layout.layered import Direction, layered
from pondera.views.layout.plan import Curve, Layout, Pair, Point, Size
from pondera.views.layout.stored import around_stored

__all__ = ["Curve", "Direction", "Layout", "Pair", "Point", "Size", "around_stored", "layered"]
