"""How an economic result shows itself in a notebook: what it rests on, a table, and a legend."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

from pondera.base.errors import listing
from pondera.economics.breakdown import Breakdown
from pondera.economics.cea import CostEffectiveness
from pondera.economics.estimates import Estimates
from pondera.economics.evolution import Evolution
from pondera.economics.sampled import Sampled
from pondera.economics.sensitivity.analysis import Analysis, OneAtATime
from pondera.economics.sensitivity.grids import Grid
from pondera.economics.simulation import Simulation
from pondera.views import html

_SIDES = ("cost", "effect")
_Economic: TypeAlias = Analysis | Breakdown | Evolution | Sampled


def _cea_parts(result: CostEffectiveness) -> Iterator[str]:
    yield from map(html.aside, result.summary())
    yield html.grid(*result.table(), len(result.strategies), "strategies")
    yield from map(html.heading, result.verdict())
    yield _legend(result.basis.legend(result.shown()))


def _parts(result: _Economic) -> Iterator[str]:
    """Show the tidy table if all of it fits. Its first rows would mislead, so else the print."""
    result = result.estimates() if isinstance(result, Simulation) else result
    basis, columns = result.basis, _short_table(result)
    summary = result.summary() if isinstance(result, Analysis | Sampled) else basis.lines
    summary = [result.title, *summary] if isinstance(result, Evolution) else summary
    yield from map(html.aside, summary)
    if not columns:
        yield html.as_printed(str(result).replace("\n".join(summary), "", 1).strip("\n"))
        return
    rows = list(zip(*columns.values(), strict=True))
    yield html.grid([basis.heading(n) if n in _SIDES else n for n in columns], rows, len(rows))
    if isinstance(result, Estimates):
        yield html.aside(f"From low to high lie {100 * result.level:g}% of the draws.")
    if isinstance(result, OneAtATime) and result.skipped:
        yield html.aside(f"Not varied: {listing(result.skipped)}")
    yield _legend(result.legend() if isinstance(result, Analysis) else basis.legend())


def _short_table(result: _Economic) -> dict[str, list[Any]]:
    is_vast = isinstance(result, Grid) and result.cost.size > html.MOST_ROWS
    if is_vast or isinstance(result, Evolution):  # whose totals are only in its print
        return {}
    columns = result.to_columns()
    return columns if max(map(len, columns.values())) <= html.MOST_ROWS else {}


def _legend(lines: Sequence[str]) -> str:
    return html.table([[html.indented(lines)]]) if lines else ""


VIEWS: dict[type, Callable[[Any], Iterator[str]]] = {
    CostEffectiveness: _cea_parts,
    **dict.fromkeys((Analysis, Breakdown, Evolution, Sampled), _parts),
}
