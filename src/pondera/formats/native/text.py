"""Values as TOML text, with one row of a table on each line. TOML libraries give a cell a line."""

import re
from array import array
from collections.abc import Iterator
from functools import lru_cache
from numbers import Real
from typing import Any

from pondera.base.errors import PonderaError
from pondera.formats.native.source import DEEPEST, Keys

_BARE = re.compile(r"[A-Za-z0-9_-]+")
_SPECIAL = re.compile(r'[\x00-\x1f\x7f-\x9f\u2028\u2029"\\]')
_SHORT_ESCAPES = {"\n": r"\n", "\t": r"\t", '"': r"\"", "\\": r"\\"}


class Section(dict[str | Keys, Any]):
    """A table under a header of its own. Any other dict is inline. A tuple is a dotted key."""


def lines(section: Section, path: Keys = ()) -> Iterator[str]:
    """Yield a section's own lines, and then those of the sections within it."""
    inner = {key: value for key, value in section.items() if isinstance(value, Section)}
    if len(path) == DEEPEST:  # no header can be longer, so the rest of a deep tree goes inline
        inner = {}
    if path and (len(inner) < len(section) or not section):
        yield from ("", f"[{_key(path)}]")
    yield from (f"{_key(k)} = {_value(v)}" for k, v in section.items() if k not in inner)
    for key, child in inner.items():
        yield from lines(child, (*path, str(key)))


def _key(key: str | Keys) -> str:
    return _word(key) if isinstance(key, str) else ".".join(map(_word, key))


@lru_cache(maxsize=1024)
def _word(name: str) -> str:
    return name if _BARE.fullmatch(name) else _quoted(name)


@lru_cache(maxsize=1024)
def _row(packed: bytes) -> str:
    """Real tables repeat a few rows often. They go by their bytes, as -0.0 equals 0.0."""
    return f"[{', '.join(map(_value, array('d', packed)))}]"


def _value(value: object) -> str:
    if type(value) is list and set(map(type, value)) == {float}:
        return _row(array("d", value).tobytes())
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float | Real):
        text = repr(float(value))
        return text if text == "-0.0" else text.removesuffix(".0")  # the integer has no sign
    if isinstance(value, str):
        return _prose(value) if "\n" in value else _quoted(value)
    if isinstance(value, tuple) and value and isinstance(value[0], tuple):  # a matrix
        return "[\n" + "".join(f"    {_value(row)},\n" for row in value) + "]"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, dict):
        pairs = ", ".join(f"{_key(key)} = {_value(inner)}" for key, inner in value.items())
        return f"{{ {pairs} }}" if pairs else "{}"
    raise PonderaError(f"{value!r} is neither text nor a number. Replace it with one.")


def _quoted(text: str) -> str:
    return f'"{_escaped(text)}"'


def _prose(text: str) -> str:
    return '"""\n' + "\n".join(map(_escaped, text.split("\n"))) + '"""'


def _escaped(text: str) -> str:
    return _SPECIAL.sub(lambda m: _SHORT_ESCAPES.get(m[0], rf"\u{ord(m[0]):04X}"), text)
