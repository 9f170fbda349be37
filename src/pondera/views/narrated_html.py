"""How a result that is told in sentences and tables shows itself in a notebook."""

from collections.abc import Callable, Iterator
from typing import Any

from pondera.explaining.narrated import Narrated
from pondera.explaining.report import Report
from pondera.views import html


def _parts(result: Narrated) -> Iterator[str]:
    yield html.titles(result.summary())
    yield from map(html.section, filter(None, result.sections()))


def _report_parts(result: Report) -> Iterator[str]:
    yield from map(html.aside, result.summary())
    yield from map(html.line, result.sentences())
    for title, body in result.titled():
        yield html.heading(title) + html.section(body)


VIEWS: dict[type, Callable[[Any], Iterator[str]]] = {Narrated: _parts, Report: _report_parts}
