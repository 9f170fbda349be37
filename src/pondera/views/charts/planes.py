"""The cost-effectiveness plane: of fixed values, of means with intervals, and of draws."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from pondera.base.arrays import Floats
from pondera.economics.basis import Basis
from pondera.economics.cea import CostEffectiveness
from pondera.economics.dominance import Standing
from pondera.economics.estimates import Estimates, Spread
from pondera.economics.simulation import Simulation
from pondera.views.charts.canvas import MOST_SERIES, Chart, Panel, leading, padded
from pondera.views.charts.looks import INK, MUTED, PLAIN, Spec, look_of
from pondera.views.charts.wording import literal, number, side_title

_MOST_DOTS, _MOST_DRAWS = 6000, 2000  # in all, and of one strategy
_LABEL = (0.16, 0.1)  # the share of the plane's width and height that an ICER's label needs
_HOLLOW = "A hollow marker is a strategy off the frontier."


def plane(result: CostEffectiveness) -> Chart:
    basis, standings = result.basis, result.standings
    points = np.array([(strategy.effect, strategy.cost) for strategy in result.strategies])
    panel, named = _panel(basis), _named(standings)
    _frontier(panel, points, standings, points)
    if rest := [at for at in range(len(points)) if at not in named]:
        dots: Spec = {
            "mode": "markers",
            "marker": PLAIN.marker(6, is_hollow=True),
            "legendrank": 2000,
        }
        hover = [literal(basis.names[at]) for at in rest]
        panel.add(f"{len(rest)} more off the frontier", *points[rest].T, hovertext=hover, **dots)
    _strategies(panel, basis, points, standings, named)
    notes = [*result.summary(), *result.verdict(), _on_markers(standings)]
    return Chart("Cost-effectiveness plane", [panel], notes, basis.legend(named))


def cloud(result: Simulation) -> Chart:
    return _cloud(result, result.estimates(), _panel(result.basis), "Cost and effect in each draw")


def incremental(
    result: Simulation, wtp: float | None = None, reference: str | int | None = None
) -> Chart:
    basis, estimates = result.basis, result.estimates()
    cheapest = _on_frontier(estimates.standings, estimates.cost.mean)[0]
    origin = cheapest if reference is None else basis.position(reference)
    panel = _panel(basis, is_incremental=True)
    title = f"Cost and effect in each draw, less those of {basis.names[origin]!r}"
    price = None if wtp is None else basis.price(wtp)
    return _cloud(result, estimates, panel, title, origin, price)


def intervals(result: Estimates) -> Chart:
    basis, (shown, cut) = result.basis, _foremost(result)
    if basis.is_priced:
        panel, means = _panel(basis), _means(result)
        ends = [(result.effect.low, result.cost.low), (result.effect.high, result.cost.high)]
        _frontier(panel, means, result.standings, np.hstack(ends).T)
        for at in shown:
            x, y = (_whisker(basis, side, at) for side in (result.effect, result.cost))
            cross: Spec = {"error_x": x, "error_y": y, "mode": "lines", "showlegend": False}
            panel.add(basis.names[at], *means[[at]].T, **cross)
        _strategies(panel, basis, means, result.standings, shown)
    else:
        panel = Panel("Utility", "Strategy")
        panel.rows([basis.names[at] for at in shown])
        for row, at in enumerate(shown):
            style: Spec = {
                "marker": look_of(basis, at).marker(),
                "mode": "markers",
                "showlegend": False,
            }
            whisker = _whisker(basis, result.effect, at)
            panel.add(basis.names[at], [result.effect.mean[at]], [row], error_x=whisker, **style)
    what = "cost and effect" if basis.is_priced else "utility"
    title = f"Mean {what}, with intervals that hold {100 * result.level:g}% of the draws"
    markers = _on_markers(result.standings) * basis.is_priced
    return Chart(title, [panel], [*result.summary(), markers, cut], basis.legend(shown))


def _cloud(
    result: Simulation,
    estimates: Estimates,
    panel: Panel,
    title: str,
    origin: int | None = None,
    wtp: float | None = None,
) -> Chart:
    basis, (shown, cut) = result.basis, _foremost(estimates)
    shown = shown if origin is None else sorted({*shown, origin})
    # Draws are independent, so the first ones are a fair sample.
    count = min(result.n, _MOST_DRAWS, _MOST_DOTS // len(shown))
    draws = np.stack([result.effect[:count], result.cost[:count]], axis=-1)
    means = _means(estimates)
    if origin is not None:
        draws, means = draws - draws[:, [origin]], means - means[origin]
    for at in (at for at in shown if at != origin):
        colour, symbol, *_ = look_of(basis, at)
        dot = {"color": colour, "symbol": symbol, "size": 4, "opacity": 0.35}
        panel.add(basis.names[at], *draws[:, at].T, mode="markers", marker=dot, showlegend=False)
    extent = np.vstack([*draws[:, shown], means])
    if wtp is not None:
        _price_line(panel, wtp, extent)
    _frontier(panel, means, estimates.standings, None)
    _strategies(panel, basis, means, estimates.standings, shown)
    thinned = f"The dots are the first {count:,} of the draws. " * (count < result.n)
    large = f"{thinned}Large markers, the frontier and the ICERs are those of the means of all."
    notes = [*result.summary(), f"{large} {_on_markers(estimates.standings)}", cut]
    return Chart(title, [panel], notes, basis.legend(shown))


def _panel(basis: Basis, *, is_incremental: bool = False) -> Panel:
    x, y = (side_title(basis, side, is_incremental=is_incremental) for side in ("effect", "cost"))
    return Panel(x, y)


def _means(estimates: Estimates) -> Floats:
    return np.stack([estimates.effect.mean, estimates.cost.mean], axis=1)


def _on_frontier(standings: Sequence[Standing], cost: Floats) -> list[int]:
    return [at for at in np.argsort(cost).tolist() if standings[at].status == "frontier"]


def _named(standings: Sequence[Standing]) -> list[int]:
    """Return every strategy or, of many, those on the frontier."""
    is_short = len(standings) <= MOST_SERIES
    return [at for at, one in enumerate(standings) if is_short or one.status == "frontier"]


def _foremost(estimates: Estimates) -> tuple[list[int], str]:
    if not estimates.basis.is_priced:
        return leading(estimates.effect.mean, "strategies, the best on average")
    named, count = _named(estimates.standings), len(estimates.names)
    return named, f"Of {count} strategies, only the frontier is shown." * (len(named) < count)


def _frontier(
    panel: Panel, points: Floats, standings: Sequence[Standing], extent: Floats | None
) -> None:
    """Join the frontier. Given the plane's `extent`, write each ICER that has room by its step."""
    order = _on_frontier(standings, points[:, 1])
    if len(order) > 1:
        line = {"color": INK, "width": 1.5}
        panel.add("frontier", *points[order].T, mode="lines", line=line, legendrank=1500)
    if extent is None:
        return
    panel.x["range"] = padded(extent[:, 0], 0.06, 0.24)
    for before, at in pairwise(order):
        if (points[at] - points[before] > _LABEL * np.ptp(extent, axis=0)).any():
            # Nothing lies below the frontier and to its right.
            corner: Spec = {"xanchor": "left", "yanchor": "top", "xshift": 3, "yshift": -3}
            corner["bgcolor"] = "rgba(255,255,255,0.8)"
            panel.label(_status(standings[at]), *points[[before, at]].mean(axis=0), **corner)


def _strategies(
    panel: Panel, basis: Basis, points: Floats, standings: Sequence[Standing], shown: list[int]
) -> None:
    for at in sorted(shown, key=lambda at: standings[at].status == "frontier"):  # these on top
        is_beaten = standings[at].status != "frontier"
        marker = look_of(basis, at).marker(is_hollow=is_beaten)
        style: Spec = {"mode": "markers", "marker": marker, "legendrank": at}
        panel.add(basis.names[at], *points[[at]].T, remark=_status(standings[at]), **style)


def _status(standing: Standing) -> str:
    words = {"frontier": "cheapest", "equivalent": "equivalent to one on the frontier"}
    if standing.icer is None:
        return words.get(standing.status, standing.status)
    return f"ICER {number(standing.icer)}"


def _on_markers(standings: Sequence[Standing]) -> str:
    return _HOLLOW * any(standing.status != "frontier" for standing in standings)


def _price_line(panel: Panel, wtp: float, extent: Floats) -> None:
    across, up = padded(extent[:, 0]), padded(extent[:, 1])
    panel.x["range"], panel.y["range"] = across, up  # or a steep line would squash the cloud
    style: Spec = {"mode": "lines", "line": {"color": MUTED, "dash": "6px,4px"}, "legendrank": 1600}
    name, remark = f"willingness to pay of {number(wtp, 7)}", "a draw below it beats the reference"
    panel.add(name, across, wtp * np.array(across), remark=remark, **style)


def _whisker(basis: Basis, spread: Spread, at: int) -> Spec:
    above, below = spread.high[at] - spread.mean[at], spread.mean[at] - spread.low[at]
    line = {"color": look_of(basis, at).colour, "thickness": 1.2}
    return {"array": [above], "arrayminus": [below], **line}
