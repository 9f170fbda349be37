"""The mark that a model carries, also in its file, when it only approximates another."""

from pondera.base.errors import listing
from pondera.model import Model

_KEY = "approximation"


def mark_as_binned(model: Model, names: list[str]) -> None:
    kept = tuple(pair for pair in model.properties if pair[0] != _KEY)
    model.properties = (*kept, (_KEY, f"bins stand for the continuous {listing(names)}"))


def caveats(model: Model) -> list[str]:
    """Return the line that every answer from such a model says."""
    return [f"Approximate: {cause}" for key, cause in model.properties if key == _KEY]
