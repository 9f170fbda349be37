"""The sections of a report as one page, which needs no other file."""

import warnings
from collections.abc import Iterator
from pathlib import PurePath

from plotly.offline import get_plotlyjs

from pondera.base import progress
from pondera.base.errors import PonderaError, PonderaWarning, TooLarge, listing
from pondera.model import Kind
from pondera.views import html
from pondera.views.lettering import markup
from pondera.views.reporting import analyses, description
from pondera.views.reporting.checks import checks
from pondera.views.reporting.pieces import CHART, WIDTH
from pondera.views.reporting.request import Request
from pondera.views.style import FONT

_SPELT_OUT = {
    Kind.MID: "Markov model",
    Kind.DAN: "Decision analysis network",
    Kind.LIMID: "Limited-memory influence diagram",
}
# The notebook's pieces scroll, which paper cannot.
_STYLE = f"""
@page {{ margin: 16mm 12mm; @bottom-center {{ content: counter(page); font: 10px sans-serif }} }}
html {{ color-scheme: only light; print-color-adjust: exact }}
body {{ font: 13px/1.45 {FONT}; color: #1b2230; max-width: {WIDTH}px; margin: 32px auto }}
h1, h2, h3 {{ overflow-wrap: anywhere }}
h1 {{ font-size: 26px; margin: 0 10px }}
h2 {{ font-size: 17px; margin: 30px 10px 8px; border-bottom: 1px solid #bbc }}
h3 {{ font-size: 14px; margin: 18px 10px 6px }}
h2, h3, thead {{ break-after: avoid }}
a {{ margin: 0 10px }}
nav {{ margin: 8px 0 }}
nav a {{ display: inline-block }}
section {{ overflow-x: auto }}
section > div[style*="opacity"], section > div > div[style*="opacity"] {{ font-size: 11.5px }}
section div {{ max-height: none !important }}
svg.pondera {{ min-width: 0 !important; max-height: 780px; margin: 6px auto }}
table {{ margin: 8px 0 !important }}
td, th {{ vertical-align: top; overflow-wrap: break-word !important }}
td:last-child > div {{ max-width: 44em !important }}
td[style*="text-align:right"] {{ white-space: nowrap }}
tr, svg, .chart, div[style*="border-radius:10px"] {{ break-inside: avoid }}
.chart {{ margin: 12px auto; width: {WIDTH}px }}
pre {{ margin: 6px 10px; font-size: 11px; white-space: pre-wrap; overflow-wrap: anywhere }}
.fault {{ border-left: 3px solid #b26a00; margin: 6px 10px }}
@media print {{
  body {{ margin: 0 auto }}
  nav, a {{ display: none }}
  section, section div {{ overflow: visible !important }}
  table, .chart {{ zoom: var(--fit, 1) }}
  table {{ font-size: 10.5px !important }}
  td, th {{ padding: 2px 10px !important }}
}}
"""
# Paper would cut a wide table off. Its printed type is smaller than that which is measured.
_FIT = f"""
for (const table of document.querySelectorAll("table"))
  table.style.setProperty("--fit", Math.min(1, {WIDTH - 10} / table.offsetWidth));
"""


def page(request: Request) -> str:
    model, made = request.model, _sections(request)
    links = "".join(f'<a href="#s{at}">{markup(title)}</a>' for at, title in enumerate(made))
    body = "\n".join(
        f'<section id="s{at}"><h2>{markup(title)}</h2>{content}</section>'
        for at, (title, content) in enumerate(made.items())
    )
    script = f"<script>{get_plotlyjs()}</script>" if CHART in body else ""
    title = markup(model.name or PurePath(request.file).stem)
    kind = _SPELT_OUT.get(model.kind) or model.kind.replace("-", " ").capitalize()
    about = html.aside(f"{kind}. Nodes: {len(model):,}. Links: {len(model.links):,}.")
    return (
        '<!DOCTYPE html>\n<html lang="en" data-theme="light"><head><meta charset="utf-8">'
        f"<title>{title}</title><style>{_STYLE}</style>{script}</head>\n"
        f"<body><h1>{title}</h1>{about}{''.join(map(_marked, _alarms(request)))}"
        f"<nav>{links}</nav>\n{body}\n<script>{_FIT}</script></body></html>\n"
    )


def _sections(request: Request) -> dict[str, str]:
    """Return the sections that have something to say, by their titles."""
    results = analyses.suited_to(request)
    sections = {
        "Diagram": description.diagram,
        "Assumptions": description.assumptions,
        "Notes on the nodes": description.notes,
        "Parameters": description.parameters,
        **results,
        "Checks": checks,
        "To reproduce this report": description.provenance,
        "The model in full": description.in_full,
    }
    made = {}
    with progress.task("Writing the report", len(sections)) as advance:
        for title, parts in sections.items():
            if title not in results or "Results" not in request.faults:  # or it fails alike
                made[title] = _section(title, parts(request), request)
            advance(1)
    return {title: content for title, content in made.items() if content}


def _section(title: str, parts: Iterator[str], request: Request) -> str:
    """Return what can be made of a section, and why no more can."""
    body = []
    try:
        for part in parts:
            body.append(part)  # what precedes an error is kept
    except PonderaError as error:
        if title == "Results" and request.options and not isinstance(error, TooLarge):
            raise  # a mistyped option must not replace a good report
        warnings.warn(f"the report's section {title!r} is incomplete: {error}", PonderaWarning, 2)
        request.faults[title] = error
        body.append(_marked(f"Not computed: {error}"))
    return "".join(body)


def _alarms(request: Request) -> Iterator[str]:
    if request.faults:
        yield f"Incomplete sections: {listing(request.faults)}."
    if request.failed_checks:
        yield f"Failed checks: {listing(request.failed_checks)}."


def _marked(words: str) -> str:
    return f'<div class="fault">{html.line(words)}</div>'
