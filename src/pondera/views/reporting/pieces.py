"""Charts and tables as a page has them: whole, and sized for paper."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from hashlib import sha256

from pondera.base.result import Result
from pondera.views import html
from pondera.views.charts.kinds import chart_of
from pondera.views.lettering import markup, plain

CHART = '<div class="chart"'
WIDTH = 700
_PRINTED_HEIGHT, _PRINTED_SCALE = 880, 0.75  # so that a tall chart fits a sheet, and two others do


def chart(result: Result, kind: str | None = None) -> str:
    # A table spells out the numbered strategies, which would make a chart several sheets tall.
    figure = replace(chart_of(result, kind, {}), key=()).figure(WIDTH)
    name = sha256(figure.to_json().encode()).hexdigest()[:16]  # Plotly's own differs in each run
    inner = figure.to_html(
        config={"displayModeBar": False}, include_plotlyjs=False, full_html=False, div_id=name
    )
    scale = min(_PRINTED_SCALE, _PRINTED_HEIGHT / figure.layout.height)
    return f'{CHART} style="--fit:{scale:.2f}">{inner}</div>'


def charted(result: Result) -> Iterator[str]:
    yield result._repr_html_()
    yield chart(result)


def subheading(words: str) -> str:
    return f"<h3>{markup(words)}</h3>"


def table(headings: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Return every row of some words, less the columns that are blank throughout."""
    cells = ([*map(plain, row)] for row in rows)
    columns = [column for column in zip(headings, *cells, strict=True) if any(column[1:])]
    return html.aligned([*zip(*columns, strict=True)], "<" * len(columns)) if columns else ""
