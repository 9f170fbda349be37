"""Charts of results. Plotly and the analyses are imported only once one is asked for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from pondera.views.charts.files import chart_writer

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

    from pondera.base.result import Result
    from pondera.economics.benefit import Prices

__all__ = ["chart_writer", "plot"]


def plot(
    result: Result,
    kind: str | None = None,
    *,
    wtp: Prices = None,
    reference: str | int | None = None,
    width: int = 980,
) -> Figure:
    """Return a Plotly chart of an analysis, a fit or a validation, with a footnote on its basis.

    `kind` chooses among the result's charts; a wrong one lists them. `wtp` goes to a simulation's
    curves, or draws a price on its "incremental" plane. An "incremental" chart subtracts the
    strategy `reference`. At a `width` under 800 pixels, the legend goes below the axes.

    >>> import pondera
    >>> plot(pondera.cea(pondera.example("hiv"))).layout.title.text
    'Cost-effectiveness plane'
    """
    from pondera.views.charts.kinds import chart_of

    return chart_of(result, kind, {"wtp": wtp, "reference": reference}).figure(width)
