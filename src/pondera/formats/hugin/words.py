"""How Hugin spells strings, and which attributes have a meaning."""

import re
from collections.abc import Iterable

from pondera.formats.scanning import as_text

# Every pattern of this package runs in linear time: no repeat can match what follows it.
STRING = r'"[^"\\\n]*+(?:\\.[^"\\\n]*+)*+"'
# Up to the semicolon. It holds no "=", so one that lacks its semicolon cannot hide the next.
VALUE = rf'[^;"{{}}=%]*+(?:{STRING}[^;"{{}}=%]*+)*+'

NAME, KIND, REMEMBERED = "Pondera_name", "Pondera_kind", "Pondera_remembered"
LABELS = "Pondera_labels"  # the names of states are meant, though they look like other numbers
PURPOSE, RELEVANCE, HIGH = "Pondera_purpose", "Pondera_relevance", "Pondera_high"
DESCRIPTION, SLICES = "HR_Desc", "HR_DBN_Num_Slices"

OF_CLASS = frozenset({"inputs", "outputs", DESCRIPTION, NAME, KIND})
OF_NODE = frozenset(
    {
        "label",
        "position",
        "states",
        "subtype",
        "state_values",
        DESCRIPTION,
        NAME,
        REMEMBERED,
        LABELS,
        PURPOSE,
        RELEVANCE,
        HIGH,
    }
)
OF_INSTANCE = frozenset({"position", DESCRIPTION, NAME})
OF_FUNCTION = frozenset({DESCRIPTION, NAME})
OF_POTENTIAL = frozenset({"data", "model_nodes", "model_data", "samples_per_interval"})

KEYWORDS = frozenset(
    {"net", "class", "instance", "temporal", "potential", "discrete", "continuous", "node"}
    | {"decision", "utility", "function", "states", "data", "experience", "normal"}
    | {"true", "false", "infinity", "if", "and", "or", "not"}
)

_LETTERS = dict(zip('ntrabfv"\\', '\n\t\r\a\b\f\v"\\', strict=True))
_ESCAPE = re.compile(r'(\\[01][0-7]{2}|(?:\\[23][0-7]{2})+)|\\([ntrabfv"\\])')
_SPECIAL = re.compile(r'[\x00-\x1f"\\]')
_SHORT = {
    "\n": r"\n",
    "\t": r"\t",
    "\\": r"\\",
}  # a quote goes by its code, as some readers end at any


def block_text(head: str, attributes: Iterable[tuple[str, str]]) -> str:
    lines = "".join([f"    {key} = {value};\n" for key, value in attributes])
    return f"{head}\n{{\n{lines}}}\n"


def quoted(text: str) -> str:
    escaped = _SPECIAL.sub(lambda found: _SHORT.get(found[0], rf"\{ord(found[0]):03o}"), text)
    return f'"{escaped}"'


def unquoted(string: str) -> str:
    r"""Return the text of a string. Octal escapes are the bytes of a character.

    >>> unquoted(r'"Tr\303\270ndelag \"S\""')
    'Trøndelag "S"'
    """
    return _ESCAPE.sub(_unescaped, string[1:-1]) if "\\" in string else string[1:-1]


def _unescaped(escape: re.Match[str]) -> str:
    if escape[2]:
        return _LETTERS[escape[2]]
    codes = bytes(int(code, 8) for code in escape[1].split("\\")[1:])
    # The spaces show that the last byte ends a character, and that the first is no mark.
    return codes.decode("ascii") if codes.isascii() else as_text(b" %b " % codes)[1:-1]
