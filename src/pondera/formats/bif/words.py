"""How BIF spells names, quoted text and properties."""

import re

# Every pattern of this package runs in linear time: no repeat can match what follows it.
QUOTED = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*"'


def up_to(stops: str) -> str:
    """Return a pattern for the text before any of these characters, unless it is in quotes."""
    return rf'[^{stops}"]*+(?:{QUOTED}[^{stops}"]*+)*'


PROPERTY = r"property\b(?P<property>" + up_to(r";\n") + r")\s*+;"

_LISTED = re.compile(rf'{QUOTED}|[^\s,"]+')
_BARE = re.compile(r'(?!.*/[/*])[^\s",;(){}|]+')
_SPECIAL = re.compile(r'[\x00-\x1f";\\]')
_ESCAPE = re.compile(r'\\(u00[0-9a-fA-F]{2}|["\\n])')
_SHORT_ESCAPES = {"\n": r"\n", "\\": r"\\"}
_WHOLLY_QUOTED = re.compile(QUOTED)
_KEY_AND_VALUE = re.compile(r"([^\s=]*)\s*=?\s*(.*)", re.DOTALL)


def listed(text: str, expected: int) -> list[str]:
    """Split a list into its names, as they are spelt.

    Commas are optional, so only the expected count tells "very low" from two names.
    """
    names = _LISTED.findall(text)
    if len(names) > expected == text.count(",") + 1 and '"' not in text:
        return [name.strip() for name in text.split(",")]
    return names


def spelt(name: str) -> str:
    """Write a name, bare where possible, because few programs read quoted ones."""
    return name if name.isprintable() and _BARE.fullmatch(name) else quoted(name)


def quoted(text: str) -> str:
    # Quotes and semicolons go by their codes, since other readers end the text at either.
    escaped = _SPECIAL.sub(lambda m: _SHORT_ESCAPES.get(m[0], rf"\u{ord(m[0]):04x}"), text)
    return f'"{escaped}"'


def unquoted(word: str) -> str:
    """Return the text that a bare or quoted word stands for."""
    if '"' not in word or not _WHOLLY_QUOTED.fullmatch(word):
        return word
    return _ESCAPE.sub(_unescaped, word[1:-1])


def key_and_value(text: str) -> tuple[str, str]:
    """Read a property in any dialect.

    >>> key_and_value('"position = (73, 165)"'), key_and_value("software aGrUM")
    (('position', '(73, 165)'), ('software', 'aGrUM'))
    """
    parts = _KEY_AND_VALUE.match(unquoted(text.strip()).strip())
    assert parts
    return parts[1], unquoted(parts[2])


def _unescaped(escape: re.Match[str]) -> str:
    code = escape[1]
    return chr(int(code[1:], 16)) if code[0] == "u" else code.replace("n", "\n")
