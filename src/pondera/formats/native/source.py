"""TOML text as values, and the way back from a key to its line."""

import re
from collections.abc import Iterator
from io import BytesIO, TextIOWrapper
from itertools import takewhile
from typing import Any, TypeAlias

import rtoml

from pondera.base.errors import ModelError, PonderaError
from pondera.formats.base import FormatError, line_at, shortened
from pondera.model.relations.cells import ANY_OTHER

Keys: TypeAlias = tuple[str, ...]

DEEPEST = 80  # parts of a key, and brackets within each other, which is all that the parser takes
QUOTING = "Put a name in quotes if it has anything but letters, digits, '_' and '-', as in \"0.5\"."

_WORD = r"""(?:[\w-]++|"[^"\\\n]*+(?:\\.[^"\\\n]*+)*"|'[^'\n]*+')"""
_KEY = rf"{_WORD}(?:[ \t]*+\.[ \t]*+{_WORD})*"
_TOKEN = (
    r'''"""(?:[^\\]|\\[\s\S])*?"{3,5}|'{3}[\s\S]*?'{3,5}|#.*'''
    rf"|^[ \t]*+(?P<opening>\[\[?)[ \t]*+(?P<header>{_KEY})[ \t]*+(?P<closing>\]\]?)"
    rf"|(?P<key>{_KEY})(?P<equals>[ \t]*+=)?"
    r"|(?P<bracket>[][{}])"
)
_FAULT = re.compile(r"(.*?)(?: at line (\d+) column (\d+))?", re.DOTALL)
_PASTED = re.compile("[\xa0\u2009\u202f\u2018\u2019\u201c\u201d\u2013\u2212]")  # by word processors
_VALUES = "Write text in quotes, and numbers as 0.5 rather than .5 or 1/2."
_LISTS = "Put a comma between values, and ']' after the last."
_ONCE = f"Give each key once. {QUOTING}"
_ADVICE = {  # by the first of these that the parser's message holds
    "recurs": f"Nest keys and brackets at most {DEEPEST} deep.",
    "must be quoted": f"{_VALUES} Put a comma between the values of a list.",
    "mantissa": _VALUES,
    "array": _LISTS,
    "duplicate": _ONCE,
    "cannot extend": _ONCE,
    "key or value": "Give each key a line of its own, and write numbers with a decimal point.",
    "key": QUOTING,
    "unclosed table": QUOTING,
}


class PlacedError(PonderaError):
    """A fault in the value that `keys` lead to."""

    def __init__(self, cause: str, *keys: str) -> None:
        super().__init__(cause)
        self.keys = keys


class under:  # noqa: N801 (a class, as a generator would cost more than reading most keys)
    """Place any error below these keys, and open it with `subject` unless it names a node."""

    def __init__(self, *keys: str, subject: str = "") -> None:
        self._keys, self._subject = keys, subject

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, ModelError):
            raise PlacedError(str(error), *self._keys, *error.given.values()) from None
        if isinstance(error, PonderaError):
            inner = error.keys if isinstance(error, PlacedError) else ()
            is_named = str(error).startswith(self._subject)
            cause = str(error) if is_named else f"{self._subject}: {error}"
            raise PlacedError(cause, *self._keys, *inner) from None


def decoded(data: bytes) -> str:
    try:
        return TextIOWrapper(BytesIO(data), encoding="utf-8-sig").read()
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise FormatError("the text is not UTF-8, as TOML must be. Save it so.", line) from None


def parsed(text: str) -> dict[str, Any]:
    try:
        return rtoml.loads(text)
    except rtoml.TomlParsingError as error:
        fault = _FAULT.fullmatch(str(error))
        assert fault
        line = int(fault[2]) if fault[2] else _line_of_longest_key(text)
        line = min(line, line_at(text, len(text.rstrip())))
        shown = shortened(text.split("\n")[line - 1].strip(" \t"))
        advice = next((a for sign, a in _ADVICE.items() if sign in fault[1]), "Correct it.")
        if fault[3] and (pasted := _PASTED.search(text.split("\n")[line - 1], int(fault[3]) - 1)):
            advice = f"Type {pasted[0]!r} again, as a plain space, quote or minus sign. {advice}"
        raise FormatError(f"{shown!r} is not valid TOML ({fault[1]}). {advice}", line) from None


def _line_of_longest_key(text: str) -> int:
    """A key with too many parts is the one fault for which the parser names no line."""
    tokens = re.finditer(_TOKEN, text, re.MULTILINE)
    keys = ((token["header"] or token["key"] or "", token.start()) for token in tokens)
    return line_at(text, max(keys, key=lambda key: len(re.findall(_WORD, key[0])))[1])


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
    return tuple(next(iter(rtoml.loads(f"{w} = 0"))) if w[0] in "\"'" else w for w in words)
