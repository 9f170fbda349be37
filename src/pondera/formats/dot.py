"""A model's graph in Graphviz's DOT language, which is written and never read."""

import re
from collections.abc import Iterator

from pondera.formats.base import Beside, FormatError, Written
from pondera.model import Model, Node, Role

_SHAPES = {Role.CHANCE: "ellipse", Role.DECISION: "box", Role.UTILITY: "hexagon"}
_SPECIAL = re.compile(r'[\x00-\x1f\ufffe\uffff"\\&]')
# A label reads a backslash as the start of a command, and an ampersand as that of an entity.
_ESCAPES = {'"': r"\"", "\\": r"\\", "\n": r"\n", "&": "&amp;"}
_CONTROL_PICTURES = 0x2400
_LONGEST = 2000  # characters in one string, as Graphviz stops at 16,384 bytes


def read(data: bytes, beside: Beside) -> Model:
    raise FormatError("a DOT file holds no states or numbers. Open the model that it shows.")


def write(model: Model) -> Written:
    """Return the graph of any model, finished or not."""
    lines = [*map(_node, model), *_links(model)]
    body = "".join(f"    {line};\n" for line in lines)
    return Written(f"digraph {quoted(model.name)} {{\n{body}}}\n", ("states or numbers",))


def quoted(text: str) -> str:
    r"""Return a string that shows as the text.

    >>> print(quoted('say "R&D"\\'))
    "say \"R&amp;D\"\\"
    """
    parts = (text[at : at + _LONGEST] for at in range(0, len(text) or 1, _LONGEST))
    return " + ".join(f'"{_SPECIAL.sub(_escaped, part)}"' for part in parts)


def _escaped(found: re.Match[str]) -> str:
    return _ESCAPES.get(found[0]) or f"&#{_CONTROL_PICTURES + ord(found[0]) % 256};"


def _node(node: Node) -> str:
    attributes = [f"label={quoted(node.title.strip() or node.name)}", f"shape={_SHAPES[node.role]}"]
    if node.is_number:
        attributes.append("peripheries=2")
    if node.comment:
        attributes.append(f"tooltip={quoted(node.comment)}")
    if node.position is not None:  # Graphviz has y upwards
        attributes.append(f'pos="{node.position[0]:g},{0 - node.position[1]:g}"')
    return f"{quoted(node.name)} [{', '.join(attributes)}]"


def _links(model: Model) -> Iterator[str]:
    for link in model.links:
        style = " [style=dashed]" if model[link.target].role is Role.DECISION else ""
        style = style if link.is_directed else " [dir=none, constraint=false]"
        yield f"{quoted(link.source)} -> {quoted(link.target)}{style}"
