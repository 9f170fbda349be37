"""How an economic result shows itself in a notebook: what it rests on, a table, and a legend."""

from collections.abc import Callable, Iterator, Sequence
from itertools import starmap
from textwrap import dedent
from typing import Any, TypeAlias

from pondera.economics.breakdown import Breakdown
from pondera.economics.cea import CostEffectiveness
from pondera.economics.estimates import Estimates
from pondera.economics.evolution import Evolution
from pondera.economics.sampled import Sampled
from pondera.economics.sensitivity.analysis import Analysis, OneAtATime
from pondera.economics.sensitivity.grids import Grid
from pondera.economics.sensitivity.swings import Tornado
from pondera.economics.simulation import Simulation
from pondera.economics.transitions import Transitions
from pondera.views import html
from pondera.views.states import MOST_LEGIBLE, MOST_STATES, state_drawing

_SIDES = ("cost", "effect")
_HEADINGS = {
    "wtp": "willingness to pay",
    "error": "MC error",
    "is_best_on_average": "best on average",
    "group": "parameter",
    "evpi": "EVPI",
    "evppi": "EVPPI",
    "population_evpi": "population EVPI",
    "population_evppi": "population EVPPI",
    "population_error": "its MC error",
    "icer": "ICER",
}
_IN_NOTES = ("lowest", "highest", "notes")  # of a tornado, whose notes go below its table
_Economic: TypeAlias = Analysis | Breakdown | Sampled


def _cea_parts(result: CostEffectiveness) -> Iterator[str]:
    yield from map(html.aside, result.summary())
    headings, rows = result.table()
    steps = (dedent("\n".join(result.basis.legend([at])[1:])).splitlines() for at in result.shown())
    named = (
        [html.explained(str(row[0]), own), *row[1:]] for row, own in zip(rows, steps, strict=True)
    )
    yield html.grid(headings, named, len(result.strategies), "strategies")
    yield from map(html.heading, result.verdict())


def _evolution_parts(result: Evolution) -> Iterator[str]:
    yield from map(html.aside, [result.title, *result.basis.lines])
    for name, table in result.tables():
        yield html.heading(name) * bool(name) + html.section(table)
    yield _legend(result.basis.legend())


def _transitions_parts(found: Transitions) -> Iterator[str]:
    yield from map(html.aside, found.basis.lines)
    if len(found.states) > MOST_STATES:
        moves = found.to_columns()
        yield html.heading(found.title)
        yield html.grid([*moves], zip(*moves.values(), strict=True), len(moves["to"]), "moves")
    else:
        is_drawn = len(found.states) <= MOST_LEGIBLE
        yield state_drawing(found)._repr_html_() if is_drawn else html.heading(found.title)
        yield html.aligned(found.rows(), "<" + ">" * len(found.states))
    yield html.section("\n".join(found.notes()))


def _parts(result: _Economic) -> Iterator[str]:
    """Show the tidy table if all of it fits. Its first rows would mislead, so else the print."""
    result = result.estimates() if isinstance(result, Simulation) else result
    basis, columns = result.basis, _short_table(result)
    summary = result.summary() if isinstance(result, Analysis | Sampled) else basis.lines
    yield from map(html.aside, summary)
    if not columns:
        yield from map(html.section, result.sections())
        return
    if isinstance(result, Estimates):
        yield html.panels(starmap(html.aligned, result.tables()))
    else:
        yield _readable(result, columns)
    if isinstance(result, Tornado):
        yield from map(html.aside, result.notes())
    if isinstance(result, OneAtATime):
        yield from map(html.aside, result.not_varied().splitlines())
    yield _legend(result.legend() if isinstance(result, Analysis) else basis.legend())


def _readable(result: _Economic, columns: dict[str, list[Any]]) -> str:
    """Head the columns in words, and leave out those that say nothing."""
    own = [one.name for one in result.inputs] if isinstance(result, Grid) else []
    headings, shown = [], []
    for name, values in columns.items():
        cells = [("yes" if v else "") if isinstance(v, bool) else v for v in values]
        if name in own or (name not in _IN_NOTES and any(c not in (None, "") for c in cells)):
            words = result.basis.heading(name) if name in _SIDES else name.replace("_", " ")
            headings.append(name if name in own else _HEADINGS.get(name, words))
            shown.append(cells)
    rows = list(zip(*shown, strict=True))
    return html.grid(headings, rows, len(rows))


def _short_table(result: _Economic) -> dict[str, list[Any]]:
    if isinstance(result, Grid) and result.cost.size > html.MOST_ROWS:
        return {}
    columns = result.to_columns()
    return columns if max(map(len, columns.values())) <= html.MOST_ROWS else {}


def _legend(lines: Sequence[str]) -> str:
    return html.table([[html.indented(lines)]]) if lines else ""


VIEWS: dict[type, Callable[[Any], Iterator[str]]] = {
    CostEffectiveness: _cea_parts,
    Evolution: _evolution_parts,
    Transitions: _transitions_parts,
    **dict.fromkeys((Analysis, Breakdown, Sampled), _parts),
}
