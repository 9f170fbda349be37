"""Every error that a user can cause, and the wording that they share."""

from collections.abc import Iterable, Mapping
from itertools import islice
from typing import Any
from unicodedata import normalize

_MOST_NAMES_SHOWN = 12


class PonderaError(Exception):
    """Something in the user's model, file or query is wrong. The message says what to do."""

    # If it arose in one draw of many, the values with which that draw can be run alone.
    parameters: Mapping[str, Any] | None = None


class ModelError(PonderaError):
    """A node breaks a rule. A reader uses `node` and `given` to find the line at fault."""

    def __init__(self, message: str, node: str = "", given: Mapping[str, str] | None = None):
        super().__init__(message)
        self.node = node
        self.given = dict(given or {})  # the parents' states, where one column is at fault

    @classmethod
    def at(cls, node: str, cause: str, given: Mapping[str, str] | None = None) -> "ModelError":
        """Return an error that opens with the node and the parents' states."""
        column = f", given {assignments(given)}" if given else ""
        if cause.startswith(subject := f"node {node!r} "):
            cause = f"it {cause.removeprefix(subject)}"
        return cls(f"node {node!r}{column}: {cause}", node, given)


class ImpossibleEvidence(PonderaError):
    """The findings have probability zero. None of those in `conflict` can be left out."""

    def __init__(self, message: str, conflict: Mapping[str, object] | None = None):
        super().__init__(message)
        self.conflict = dict(conflict or {})


class TooLarge(PonderaError):
    """A job cannot fit in memory. `needed` is its size in bytes."""

    def __init__(self, message: str, needed: float = 0.0):
        super().__init__(message)
        self.needed = needed


class NoPrice(PonderaError):
    """An analysis needs a willingness to pay, and was given none."""


class PonderaWarning(UserWarning):
    """The numbers are right, but something else was left behind, as when a gate is tabulated."""


class UnknownName(PonderaError, KeyError):
    """A node, state or other name does not exist. Also a `KeyError`, as mappings need."""

    def __str__(self) -> str:
        return str(self.args[0])


def remedy(name: object, choices: Iterable[str]) -> str:
    """Suggest the choice nearest to a wrong name, or else list the choices.

    >>> remedy("yess", ["yes", "no"])
    "Did you mean 'yes'?"
    >>> remedy("maybe", ["yes", "no"])
    "Use one of: 'yes', 'no'."
    """
    from difflib import get_close_matches

    choices = list(choices)
    if isinstance(name, str) and not name.isascii():
        for choice in choices:
            if choice != name and normalize("NFC", choice) == normalize("NFC", name):
                return f"It looks like {choice!r}, whose accents are encoded otherwise. Copy that."
    by_folded = {choice.casefold(): choice for choice in choices}
    if close := get_close_matches(str(name).casefold(), by_folded, n=1):
        return f"Did you mean {by_folded[close[0]]!r}?"
    return f"Use one of: {listing(choices)}." if choices else "There are none."


def listing(names: Iterable[object]) -> str:
    """Quote the first few names, and count the rest."""
    rest = iter(names)
    shown = ", ".join(map(repr, islice(rest, _MOST_NAMES_SHOWN)))
    hidden = sum(1 for _ in rest)
    return f"{shown} and {hidden} more" if hidden else shown


def assignments(states: Mapping[str, object]) -> str:
    """Write findings or a configuration the way a user would.

    >>> assignments({"smoke": "yes", "xray": "no"})
    'smoke=yes, xray=no'
    >>> assignments({"xray": {"yes": 0.8, "no": 0.2}})
    'xray=yes:0.8,no:0.2'
    """
    return ", ".join(f"{node}={_typed(state)}" for node, state in states.items())


def _typed(finding: object) -> object:
    if isinstance(finding, Mapping):
        return ",".join(f"{state}:{weight:g}" for state, weight in finding.items())
    return finding
