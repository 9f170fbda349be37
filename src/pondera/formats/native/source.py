"""TOML text as values, and the way back from a key to its line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO, TextIOWrapper
from itertools import takewhile
from typing import Any, TypeAlias

import tomli

from pondera.base.errors import ModelError, PonderaError
from pondera.formats.base import FormatError, line_at, shortened
from pondera.model.relations.cells import ANY_OTHER

Keys: TypeAlias = tuple[str, ...]

QUOTING = "Put a name in quotes if it has anything but letters, digits, '_' and '-', as in \"0.5\"."

_WORD = r"""(?:[\w-]++|"[^"\\\n]*+(?:\\.[^"\\\n]*+)*"|'[^'\n]*+')"""
_KEY = rf"{_WORD}(?:[ \t]*+\.[ \t]*+{_WORD})*"
_TOKEN = (
    r'''"""(?:[^\\]|\\[\s\S])*?"{3,5}|'{3}[\s\S]*?'{3,5}|#.*'''
    rf"|^[ \t]*+(?P<opening>\[\[?)[ \t]*+(?P<header>{_KEY})[ \t]*+(?P<closing>\]\]?)"
    rf"|(?P<key>{_KEY})(?P<equals>[ \t]*+=)?"
    r"|(?P<bracket>[][{}])"
)
_ADVICE = {
    "Invalid value": "Write text in quotes, and numbers as 0.5 rather than .5 or 1/2.",
    "Unclosed array": "Put a comma between values, and ']' after the last.",
    "Cannot": f"Give each key once. {QUOTING}",
    "Expected": QUOTING,
    "Invalid statement": QUOTING,
}


class PlacedError(PonderaError):
    """A fault in the value that `keys` lead to."""

    def __init__(self, cause: str, *keys: str) -> None:
        super().__init__(cause)
        self.keys = keys


@contextmanager
def under(*keys: str, subject: str = "") -> Iterator[None]:
    """Place any error below these keys, and open it with `subject` unless it names a node."""
    try:
        yield
    except ModelError as error:
        raise PlacedError(str(error), *keys, *error.given.values()) from None
    except PonderaError as error:
        inner = error.keys if isinstance(error, PlacedError) else ()
        is_named = str(error).startswith(subject)
        cause = str(error) if is_named else f"{subject}: {error}"
        raise PlacedError(cause, *keys, *inner) from None


def decoded(data: bytes) -> str:
    try:
        return TextIOWrapper(BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FormatError("the text is not UTF-8, as TOML must be. Save it so.", line) from None


def parsed(text: str) -> dict[str, Any]:
    try:
        return tomli.loads(text)
    except tomli.TOMLDecodeError as error:
        line = line_at(text, min(error.pos, len(text.rstrip())))
        shown = shortened(text.split("\n")[line - 1].strip())
        advice = next((a for start, a in _ADVICE.items() if error.msg.startswith(start)), "")
        cause = f"{shown!r} is not valid TOML ({error.msg}). {advice or 'Correct it.'}"
        raise FormatError(cause, line) from None
    except (RecursionError, ValueError) as error:  # endless nesting, or thousands of digits
        raise FormatError(f"it cannot be read as TOML ({error}). Check the file.") from None


def short_key(data: bytes) -> str | None:
    """Return the key of the table that stands for a file's nodes, if it has one."""
    mentioned = [key for key in ("cohort", "tree") if key.encode() in data]
    document = parsed(decoded(data)) if mentioned else {}
    return next((key for key in mentioned if key in document), None)


def line_of(keys: Keys, text: str) -> int:
    """Return the first line that shares the most leading keys with `keys`.

    >>> line_of(("a", "b", "c"), '[a]\\nc = 1\\nb."c" = 2')
    3
    """
    _, offset = max(_keys(text), key=lambda found: _likeness(found[0], keys), default=((), 0))
    return line_at(text, offset if keys else 0)


def _likeness(found: Keys, keys: Keys) -> tuple[int, int]:
    """Count the leading keys that agree, and then those that agree without a wildcard."""
    shared = [
        *takewhile(lambda pair: pair[0] in (pair[1], ANY_OTHER), zip(found, keys, strict=False))
    ]
    return len(shared), sum(ours == theirs for ours, theirs in shared)


def _keys(text: str) -> Iterator[tuple[Keys, int]]:
    """Yield the whole path and the offset of each key in valid TOML. The parser keeps neither."""
    last: Keys = ()
    within = [last]  # the table, then each bracket that is open
    for token in re.finditer(_TOKEN, text, re.MULTILINE):
        if token["header"] and len(within) == 1:
            within = [_parts(token["header"])]
            yield within[0], token.start()
        elif token["equals"]:
            last = within[-1] + _parts(token["key"])
            yield last, token.start()
        elif not token["key"]:  # what looks like a header may be a line of a nested list
            for bracket in token["bracket"] or (token["opening"] or "") + (token["closing"] or ""):
                within = [*within, last] if bracket in "[{" else within[:-1]


def _parts(key: str) -> Keys:
    words: list[str] = re.findall(_WORD, key)
    return tuple(next(iter(tomli.loads(f"{w} = 0"))) if w[0] in "\"'" else w for w in words)
