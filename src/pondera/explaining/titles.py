"""What an explanation calls each node. Arguments and exported data go by names."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from pondera.base.errors import assignments
from pondera.explaining.link_words import called
from pondera.model import Model


class Titles(dict[str, str]):
    """By name. Whatever has no title is called by its name."""

    def __missing__(self, name: str) -> str:
        return name

    def assignments(self, states: Mapping[str, Any]) -> str:
        return assignments({self[name]: state for name, state in states.items()})


def titles_in(model: Model) -> Titles:
    """Return each node's title, as drawings show it, with its name if another shares that."""
    return model.derived(_titles)


def _titles(model: Model) -> Titles:
    shown = {node.name: called(node) for node in model}
    counts = Counter(shown.values())
    return Titles(
        (name, title if counts[title] == 1 else f"{title} ({name})")
        for name, title in shown.items()
        if title != name
    )
