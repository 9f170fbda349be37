"""The sections that say what a model is, and how to get the same report again."""

from base64 import b64encode
from collections.abc import Iterator, Sequence
from hashlib import sha256
from importlib.metadata import version

from pondera.base.errors import assignments
from pondera.base.text import amount
from pondera.model import Criterion, Kind
from pondera.model.findings import as_plain
from pondera.views import html
from pondera.views.comments import plain_comment
from pondera.views.drawing import draw
from pondera.views.laws import law_of
from pondera.views.lettering import markup
from pondera.views.notebook import is_drawn
from pondera.views.reporting.pieces import table
from pondera.views.reporting.request import Request

_LONGEST_LISTING, _LONGEST_ARGUMENT = 60_000, 200  # characters
_LARGEST_ENCLOSURE = 8 << 20  # bytes
_MAKERS = ("Pondera", "NumPy", "SciPy")  # whose versions can change a draw


def diagram(request: Request) -> Iterator[str]:
    model = request.model
    if not is_drawn(len(model), len(model.links)):
        yield html.aside("It is too large for a page. pondera draw makes a picture of all of it.")
    elif len(model):
        yield draw(model, theme="light")._repr_html_()


def assumptions(request: Request) -> Iterator[str]:
    model = request.model
    yield from map(html.line, plain_comment(model.comment).splitlines())
    if model.kind is Kind.MID:
        timing = model.timing
        horizon = "not set" if timing.horizon is None else timing.horizon
        yield html.line(f"Cycle: {timing.cycle}. Horizon: {horizon}.")
    criteria = (
        [c.name, c.side, c.unit, amount(c.scale), _discount(c) * (model.kind is Kind.MID)]
        for c in model.criteria.values()
    )
    yield table(["criterion", "side", "unit", "scale", "discount"], criteria)
    nodes = ([n.name, n.title, n.role, ", ".join(n.states), ", ".join(n.parents)] for n in model)
    yield table(["node", "title", "role", "states", "depends on"], nodes)
    cases = ([name, assignments(as_plain(case))] for name, case in model.cases.items())
    yield table(["stored case", "findings"], cases)


def _discount(criterion: Criterion) -> str:
    return f"{amount(100 * criterion.discount)}% a {criterion.discount_per}"


def notes(request: Request) -> Iterator[str]:
    comments = ((n.name, plain_comment(n.comment).strip().splitlines()) for n in request.model)
    rows = [[html.words(name), html.Cell(_paragraphs(lines))] for name, lines in comments if lines]
    yield html.table(rows) if rows else ""


def _paragraphs(lines: Sequence[str]) -> str:
    return "".join(html.words(line).html for line in lines)


def parameters(request: Request) -> Iterator[str]:
    rows = (
        [
            p.name,
            _numbers(p.value),
            p.unit,
            law_of(p, _LONGEST_ARGUMENT),
            _numbers(p.range, " to "),
            p.source or "none",
        ]
        for p in request.model.parameters.values()
    )
    yield table(["parameter", "value", "unit", "distribution", "range", "source"], rows)


def provenance(request: Request) -> Iterator[str]:
    source = request.source.encode("utf-8", "replace")
    versions = ", ".join(f"{name} {version(name)}" for name in _MAKERS)
    yield html.line(f"{versions}, seed {request.seed}")
    yield html.line(f"Model digest (SHA-256 of model.toml): {sha256(source).hexdigest()}")
    if len(source) <= _LARGEST_ENCLOSURE:
        address = f"data:application/toml;base64,{b64encode(source).decode()}"
        yield f'<a download="model.toml" href="{address}">Save model.toml from this page</a>'
    yield html.aside("pondera convert makes the same model.toml from the model's own file.")
    yield f"<pre>model = pondera.load('model.toml')\n{markup(request.call)}</pre>"


def in_full(request: Request) -> Iterator[str]:
    if len(request.source) > _LONGEST_LISTING:
        yield html.aside("It is too long to print. Send the model's file with a printed report.")
    else:
        yield "<pre>" + "\n".join(map(markup, request.source.split("\n"))) + "</pre>"


def _numbers(value: float | Sequence[float] | None, between: str = ", ") -> str:
    if value is None:
        return ""
    return between.join(map(amount, value)) if isinstance(value, Sequence) else amount(value)
