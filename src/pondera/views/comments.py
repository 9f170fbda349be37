"""A comment as plain text. Other programs store theirs as HTML, which never reaches a page."""

import re

from lxml import etree, html

_BLOCKS = ("p", "div", "br", "li", "tr", "h1", "h2", "h3", "h4", "h5", "h6")
_BREAK = "\N{PARAGRAPH SEPARATOR}"


def plain_comment(comment: str) -> str:
    """Return the words of an HTML comment, a paragraph to a line. Any other stays as it is.

    >>> plain_comment("<html><p>One\\n  <b>two</b> &lt; 3<script>x</script></p><p>Four</p></html>")
    'One two < 3\\nFour'
    """
    if not re.match(r"\s*<html[\s>]", comment, re.IGNORECASE):
        return comment
    try:
        page = html.document_fromstring(comment)
        etree.strip_elements(page, "head", "script", "style", with_tail=False)
        for part in page.iter(*_BLOCKS, "td", "th", "a"):
            end = _BREAK if part.tag in _BLOCKS else " " * (part.tag != "a")
            address = part.get("href", "")
            cited = f" ({address})" if address and address not in part.text_content() else ""
            part.tail = cited + end + (part.tail or "")
    except (etree.LxmlError, ValueError):
        return comment
    lines = (" ".join(line.split()) for line in page.text_content().split(_BREAK))
    return "\n".join(filter(None, lines))
