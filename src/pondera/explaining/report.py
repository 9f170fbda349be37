"""What the explanations of an answer share: their findings, and how figures are written."""

from abc import abstractmethod
from collections.abc import Iterable
from math import isfinite
from typing import Any

from pondera.base import text
from pondera.base.errors import assignments
from pondera.explaining.link_words import series
from pondera.explaining.narrated import Narrated
from pondera.explaining.titles import titles_in
from pondera.lowering.observations import Observations
from pondera.model.findings import settled

NOISE = 1e-9  # a logarithm or a distance that rounding alone could make
MOST_TOLD = 6  # things that get a sentence each, or a place in one


class Report(Narrated):
    """A result about some findings, whose tables each have a title."""

    def __init__(self, known: Observations) -> None:
        self.model = model = known.model
        self.evidence = {name: settled(model[name], f) for name, f in known.evidence.items()}
        self.do = {name: settled(model[name], state) for name, state in known.do.items()}

    @abstractmethod
    def titled(self) -> list[tuple[str, str]]:
        """Return each part's title, and its table or lines."""

    def summary(self) -> list[str]:
        """Return what was known, a line for each kind."""
        given = {"Set": self.do, "Findings": self.evidence}
        lines = {
            kind: assignments(found) if len(found) <= 2 * MOST_TOLD else f"{len(found):,} nodes"
            for kind, found in given.items()
        }
        return [f"{kind}: {line}" for kind, line in lines.items() if line]

    def called(self, name: str) -> str:
        return titles_in(self.model)[name]

    def label(self, name: str) -> str:
        """Return a finding in words."""
        return assignments({self.called(name): self.evidence[name]})

    def _premises(self) -> dict[str, Any]:
        return {"evidence": self.evidence, "do": self.do}

    def sections(self) -> list[str]:
        return [f"{text.printable(title)}\n{body}".strip("\n") for title, body in self.titled()]


def denoised(value: float) -> float:
    return 0.0 if abs(value) < NOISE else float(value)


def as_json(value: float) -> float | str:
    """Spell an infinite figure, for which JSON has no number."""
    return value if isfinite(value) else f"{value:+}"


def signed(value: float) -> str:
    return "0" if not value else f"{value:+.4f}" if abs(value) >= 5e-5 else f"{value:+.1e}"


def in_words(things: Iterable[str]) -> str:
    """Join the first few things, and count the rest.

    >>> in_words(["a"]), in_words("abc"), in_words("abcdefgh")
    ('a', 'a, b and c', 'a, b, c, d, e, f and 2 more')
    """
    shown = list(things)
    if len(shown) > MOST_TOLD:
        shown = [*shown[:MOST_TOLD], f"{len(shown) - MOST_TOLD:,} more"]
    return series(shown)
