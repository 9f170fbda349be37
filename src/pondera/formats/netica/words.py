"""How Netica spells strings and names, and the user fields that hold what it cannot."""

import re
from collections.abc import Collection, Mapping
from functools import lru_cache

from pondera.base.errors import PonderaError
from pondera.formats.base import shortened
from pondera.formats.identifiers import Identifiers, restored

# Every pattern of this package runs in linear time: no repeat can match what follows it.
STRING = r'"[^"\\]*+(?:\\[\s\S][^"\\]*+)*+"'
NAME, STATES, CASE = "Pondera_name", "Pondera_states", "Pondera_case"
USUAL_CASE = "findings"
IDENTIFIER = re.compile(r"[A-Za-z][A-Za-z0-9_]{0,29}")

_STEM = 22  # characters, which leaves room for a count
_LETTERS = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "\\": "\\"}
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1f]")
_ESCAPES = str.maketrans({meaning: f"\\{letter}" for letter, meaning in _LETTERS.items()})
_ESCAPE = re.compile(r'\\(?:([ntr"\\])|\n[ \t]*+(?:\\?\|)?)')


def quoted(text: str) -> str:
    if found := _CONTROL.search(text):  # which has no escape, and makes a file look binary
        raise PonderaError(
            f"the format cannot hold the character {found[0]!r} in {shortened(text)!r}. Remove it."
        )
    return f'"{text.translate(_ESCAPES)}"'


def unquoted(string: str) -> str:
    r"""Return the text of a string. A backslash that ends a line joins the next.

    >>> unquoted('"one \\\n    line\\\n    \\| of \\"text\\""')
    'one line of "text"'
    """
    return _ESCAPE.sub(lambda found: _LETTERS.get(found[1], ""), string[1:-1])


def identifiers(names: Collection[str], taken: Collection[str] = ()) -> dict[str, str]:
    """Return each name as a letter and at most 29 more letters, digits and underscores."""
    fit = {name: name for name in names if IDENTIFIER.fullmatch(name) and name not in taken}
    if len(fit) == len(names):
        return fit
    free = Identifiers(fit, taken)
    return {name: fit.get(name) or free.fresh(_stem(name)) for name in names}


def names_of(originals: Mapping[str, str | None]) -> dict[str, str]:
    """Undo `identifiers`. What has since been renamed or copied keeps its identifier."""
    names = {key: name if name and _spells(key, name) else key for key, name in originals.items()}
    return names if len(set(names.values())) == len(names) else {key: key for key in names}


@lru_cache(maxsize=4096)  # as many nodes have the same states
def _spells(identifier: str, name: str) -> bool:
    return restored({identifier: _stem(name)})[identifier] == _stem(name)


def _stem(name: str) -> str:
    return Identifiers([]).fresh(name)[:_STEM].rstrip("_")
