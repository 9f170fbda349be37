"""Every strategy along one parameter, and a map of the best one over two."""

import numpy as np

from pondera.base.arrays import Floats
from pondera.economics.sensitivity.grids import OneWay, TwoWay
from pondera.views.charts.canvas import Chart, Panel, leading
from pondera.views.charts.looks import INK, Spec, look_of
from pondera.views.charts.wording import input_title, literal, number, side_title

_BENEFIT = "net monetary benefit"
_MOST_MARKS, _MOST_RINGS = 15, 41  # along an axis


def net_benefit(result: OneWay) -> Chart:
    return _one_way(result, {side_title(result.basis, _BENEFIT): result.net_benefit})


def incremental(result: OneWay, reference: str | int = 0) -> Chart:
    basis, origin = result.basis, result.basis.position(reference)
    gains = result.net_benefit - result.net_benefit[:, [origin]]
    axis = side_title(basis, _BENEFIT, is_incremental=True)
    return _one_way(result, {axis: gains}, f", against {basis.names[origin]!r}")


def totals(result: OneWay) -> Chart:
    sides = {"cost": result.cost, "effect": result.effect}
    return _one_way(result, {side_title(result.basis, s): values for s, values in sides.items()})


def two_way(result: TwoWay) -> Chart:
    basis, (first, second) = result.basis, result.inputs
    (x, across), (y, up) = (np.unique(axis, return_index=True) for axis in result.axes)
    best = result.best[np.ix_(across, up)]
    panel, winners = Panel(input_title(first), input_title(second)), np.unique(best).tolist()
    is_marked = np.outer(_spaced(len(x), _MOST_MARKS), _spaced(len(y), _MOST_MARKS))
    for at in winners:
        own, name = look_of(basis, at), basis.names[at]
        cells: Spec = {
            "type": "heatmap",
            "z": np.where(best == at, 1, np.nan).T.tolist(),
            "opacity": 0.4,
        }
        paint: Spec = {"colorscale": [[0, own.colour], [1, own.colour]], "showscale": False}
        paint |= {"hovertext": None, "hoverinfo": "skip"}
        panel.add(name, _edges(x), _edges(y), showlegend=False, **cells, **paint)
        marks = (best == at) & is_marked
        i, j = np.nonzero(marks if marks.any() else best == at)
        panel.add(name, x[i], y[j], mode="markers", marker=own.marker(8))
    ring = {"symbol": "circle-open", "size": 20, "color": INK, "line": {"width": 2.5}}
    panel.add("base values", [first.base], [second.base], mode="markers", marker=ring)
    for axis in panel.x, panel.y:
        axis |= {"showgrid": False, "zeroline": False}
    grid = f"Borders are only as exact as the grid, which has {len(x)} by {len(y)} points."
    title = f"Best strategy by {first.name} and {second.name}"
    return Chart(title, [panel], [*result.summary()[1:], grid], result.legend())


def _one_way(result: OneWay, figures: dict[str, Floats], against: str = "") -> Chart:
    basis, one, order = result.basis, result.input, np.argsort(result.values)
    x, count, panels = result.values[order], len(basis.names), []
    if result.is_ranked:
        behind = result.net_benefit.max(axis=1, keepdims=True) - result.net_benefit
        shown, cut = leading(-behind.min(axis=0), "strategies, the closest to being best")
    else:
        shown, cut = leading(np.zeros(count), "strategies, the first")
    for axis, values in figures.items():
        panels.append(
            panel := Panel(input_title(one), axis, height=440 if len(figures) < 2 else 260)
        )
        for at in shown:
            panel.add(basis.names[at], x, values[order, at], **look_of(basis, at).curve())
        if result.is_ranked:
            points = order[_spaced(len(x), _MOST_RINGS)]
            best = result.best[points]
            ring = {"symbol": "circle-open", "size": 16, "color": INK}
            hover = [f"best: {literal(basis.names[at])}" for at in best]
            style: Spec = {"mode": "markers", "marker": ring, "hovertext": hover}
            panel.add("best strategy", result.values[points], values[points, best], **style)
        if x[0] <= one.base <= x[-1]:
            panel.rule(one.base, f"base: {number(one.base)}")
    return Chart(result.title + against, panels, [*result.summary()[1:], cut], basis.legend(shown))


def _spaced(count: int, most: int) -> np.ndarray:
    """Say which of `count` points to mark, at even steps."""
    return np.asarray(np.arange(count) % -(-count // most) == 0)


def _edges(centres: Floats) -> Floats:
    if len(centres) == 1:
        return np.asarray(centres + np.array([-0.05, 0.05]) * (abs(centres) or 1))
    outer = np.pad(centres, 1, "reflect", reflect_type="odd")
    return (outer[:-1] + outer[1:]) / 2
