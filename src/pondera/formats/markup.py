"""XML in and out: safe parsing, numbers as text, and faults that know their element."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from io import BytesIO
from typing import Any, TypeAlias, TypeVar

import numpy as np
from lxml import etree

from pondera.base.arrays import Floats
from pondera.base.errors import PonderaError, remedy
from pondera.formats.base import FormatError, shortened
from pondera.formats.decimals import finite_numbers
from pondera.model.domain import as_number

Element: TypeAlias = etree._Element
_Choice = TypeVar("_Choice")

DECLARATION = '<?xml version="1.0" encoding="UTF-8"?>'
DEEPEST = 256  # elements within each other

_PARSING: dict[str, Any] = {
    "resolve_entities": False,
    "load_dtd": False,
    "no_network": True,
    "huge_tree": True,  # one table can pass the usual limit on a text
    "remove_comments": True,
    "remove_pis": True,
}
_TOO_DEEP = etree.XPath(f"({'/*' * (DEEPEST + 1)})[1]")
_NESTED = f"elements are nested deeper than the limit of {DEEPEST}. Flatten them."
_LAST_EXACT_LINE = 65534  # libxml2 keeps an element's line in 16 bits
# JavaBayes wrote the declaration in capitals, and an editor may put blank lines before it.
_OPENING = re.compile(rb"(?:\xef\xbb\xbf)?+(\s*+)(<\?xml\s[^>]*+>)", re.IGNORECASE)
_NOT_XML = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Fault(PonderaError):
    """Something wrong with an element, whose line is worked out only if it is reported."""

    def __init__(self, element: Element, cause: str) -> None:
        super().__init__(cause)
        self.element = element


class located:  # noqa: N801 (a class, as a generator would cost more than reading a small table)
    """Blame an element for any error that does not blame one yet."""

    def __init__(self, element: Element) -> None:
        self._element = element

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, PonderaError) and not isinstance(error, Fault):
            raise Fault(self._element, str(error)) from None


def unsupported(element: Element, what: str, advice: str) -> Fault:
    """The file does not open, so `advice` can only be followed elsewhere."""
    remedy = f"In the program that wrote the file, {advice[0].lower()}{advice[1:]}"
    return Fault(element, f"Pondera cannot read {what} yet. {remedy}")


# Reading


@contextmanager
def document(data: bytes, *, with_doctype: bool = False) -> Iterator[Element]:
    """Give a file's root, and turn any error in reading it into a `FormatError` with a line.

    A DOCTYPE, where it is allowed, is never fetched and may declare no entities.
    """
    if (found := _OPENING.match(data)) and (found[1] or not found[2].startswith(b"<?xml version")):
        data = found[2].lower() + found[1] + data[found.end() :]
    root = _parsed(data, with_doctype)
    try:
        with located(root):
            if too_deep := _TOO_DEEP(root):
                raise Fault(too_deep[0], _NESTED)
            yield root
    except Fault as fault:
        raise FormatError(str(fault), line_of(fault.element, data)) from None


def _parsed(data: bytes, with_doctype: bool) -> Element:
    parser = etree.XMLParser(**_PARSING)
    try:
        root: Element = etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        cause = re.sub(r", line \d+(, column \d+)?$", "", error.msg or "it is empty").strip()
        if "depth" in cause.lower():
            raise FormatError(_NESTED, error.lineno) from None
        advice = "Save it as UTF-8." if "encoding" in cause.lower() else "Repair the markup."
        raise FormatError(f"the XML is not well formed ({cause}). {advice}", error.lineno) from None
    _check_doctype(root, data, with_doctype)
    for entry in parser.error_log:  # under a DOCTYPE these only warn, and are left out of the text
        if entry.type_name == "WAR_UNDECLARED_ENTITY":
            raise FormatError(f"{entry.message}. Write out what it stands for.", entry.line)
    return root


def _check_doctype(root: Element, data: bytes, is_allowed: bool) -> None:
    """Entities and default attributes would change values unseen, whether resolved or not."""
    info = root.getroottree().docinfo
    if info.doctype and not is_allowed:
        raise FormatError(
            "a DOCTYPE is not allowed. Remove it, and write out the entities that it declares.",
            _line_with(b"<!DOCTYPE", data),
        )
    if info.internalDTD is not None and info.internalDTD.entities():
        raise FormatError(
            "the DOCTYPE may not declare entities. Write out what they stand for.",
            _line_with(b"<!ENTITY", data),
        )


def _line_with(mark: bytes, data: bytes) -> int:
    return data.count(b"\n", 0, max(data.find(mark), 0)) + 1


def line_of(element: Element, data: bytes) -> int | None:
    """Return the line of an element's start tag in the text that it came from."""
    if data.count(b"\n") < _LAST_EXACT_LINE:
        return element.sourceline
    elements = element.getroottree().iter()
    before = next(at for at, other in enumerate(elements) if other is element)
    parser = etree.XMLPullParser(["start"], **_PARSING)
    for line, text in enumerate(BytesIO(data), start=1):
        parser.feed(text)
        before -= sum(1 for _ in parser.read_events())
        if before < 0:
            return line
    return None


def tag_of(element: Element) -> str:
    return f"<{element.tag!s}>"


def child(element: Element, tag: str) -> Element:
    found = element.find(tag)
    if found is None:
        raise Fault(element, f"{tag_of(element)} has no <{tag}>. Add one.")
    return found


def listed(element: Element, group: str, tag: str) -> list[Element]:
    """Return the members of the first `group` under an element, if it has one."""
    found = element.find(group)
    return [] if found is None else list(found.iterchildren(tag))


def attribute(element: Element, name: str) -> str:
    value = element.get(name)
    if value is None:
        raise Fault(element, f"{tag_of(element)} has no attribute {name!r}. Add it.")
    return value


def chosen(element: Element, what: str, word: str, choices: Mapping[str, _Choice]) -> _Choice:
    if word not in choices:
        raise Fault(element, f"there is no {what} {word!r}. {remedy(word, choices)}")
    return choices[word]


def text_of(element: Element) -> str:
    if len(element):
        raise Fault(element[0], f"{tag_of(element)} holds only text. Remove {tag_of(element[0])}.")
    return element.text or ""


def number(element: Element, name: str | None = None) -> float:
    """Return the number in an attribute, or with no `name` in the text. It may be infinite."""
    word = text_of(element) if name is None else attribute(element, name)
    value = as_number(word)
    if value is None:
        raise _not_a_number(element, word)
    return value


def numbers(element: Element, name: str | None = None) -> Floats:
    """Return the finite numbers in an attribute, or with no `name` in the text."""
    text = text_of(element) if name is None else attribute(element, name)
    if (values := finite_numbers(text)) is not None:
        return values
    wrong = (word for word in text.split() if (x := as_number(word)) is None or np.isinf(x))
    raise _not_a_number(element, next(wrong))


def _not_a_number(element: Element, word: str) -> Fault:
    return Fault(
        element,
        f"{shortened(word)!r} in {tag_of(element)} is not a finite number. "
        "Write numbers as in 0.25 or 1.0E-4, with only spaces between them.",
    )


# Writing


def can_hold(text: str) -> bool:
    return not _NOT_XML.search(text)


def add(parent: Element, tag: str, content: str | None = None, /, **attributes: str) -> Element:
    for text in (content or "", *attributes.values()):
        if found := _NOT_XML.search(text):
            raise PonderaError(
                f"XML cannot hold the character {found[0]!r} in {shortened(text)!r}. Remove it."
            )
    element = etree.SubElement(parent, tag, attributes)
    element.text = content
    return element


def add_numbers(parent: Element, tag: str, finite: Iterable[float]) -> Element:
    """Add a table, whose text is long and needs no check."""
    element = etree.SubElement(parent, tag)
    element.text = _spelled_all(finite)
    return element


def spelled(*values: float) -> str:
    """Write numbers so that they read back the same, here and in Java.

    >>> spelled(1, 0.1, float("-inf"))
    '1.0 0.1 -Infinity'
    """
    return _spelled_all(map(float, values)).replace("inf", "Infinity")


def _spelled_all(finite: Iterable[float]) -> str:
    return " ".join(map(repr, finite))


def serialised(root: Element) -> str:
    etree.indent(root)
    return f"{DECLARATION}\n{etree.tostring(root, encoding='unicode')}\n"
