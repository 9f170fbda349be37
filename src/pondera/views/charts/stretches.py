"""Which strategy is best over which stretch: of a parameter, or of the price in each scenario."""

from collections.abc import Iterator
from itertools import chain, pairwise

import numpy as np

from pondera.economics.sensitivity.scenario_table import BASE_CASE, Scenario, Scenarios
from pondera.economics.sensitivity.thresholds import Thresholds
from pondera.views.charts.canvas import Chart, Panel, padded
from pondera.views.charts.looks import PLAIN, Spec, look, look_of
from pondera.views.charts.wording import SIZE, input_title, literal, number, price_title
from pondera.views.lettering import width

_WIDEST_LINEAR = 30  # ratio of prices, past which the axis is logarithmic
_LEAST_ROOM = 430  # pixels across a panel


def threshold(result: Thresholds) -> Chart:
    basis, one, stretches = result.basis, result.input, result.intervals
    panel = Panel(input_title(one), "Best strategy")
    spans = [f"{number(low, 7)} to {number(high, 7)}" for low, high, _ in stretches]
    panel.rows([name for *_, name in stretches], spans)
    for row, (low, high, name) in enumerate(stretches):
        bar = look_of(basis, basis.position(name)).bar()
        panel.add(name, [high - low], [row], base=low, showlegend=False, hoverinfo="text", **bar)
    panel.x["range"] = padded([one.low, one.high], 0.01, 0.01)
    if one.low <= one.base <= one.high:
        panel.rule(one.base, f"base: {number(one.base)}")
    none = "There is no threshold: one strategy is best over the whole range." * (len(spans) == 1)
    return Chart(result.title, [panel], [*result.summary()[1:], none], result.legend())


def scenarios(result: Scenarios) -> Chart:
    runs = list(result.scenarios.values())
    changes = [f"{run.name}: {'; '.join(run.changes) or 'no change'}" for run in runs[1:]]
    first, *rest = result.summary()[1:] or [""]
    notes = [f"{BASE_CASE.capitalize()}. {first}" if result.basis.lines else first, *rest, *changes]
    if result.basis.is_priced:
        title, panel = "Best strategy at each willingness to pay, by scenario", _by_price(result)
        notes.append("A figure is the ICER at which the best strategy changes, if there is room.")
    else:
        title, panel = "Utility of the best strategy, by scenario", _by_utility(result)
    key = dict(_spelt_out(result, run, at) for run in runs for at in _frontier(run))
    return Chart(title, [panel], notes, [line for lines in key.values() for line in lines])


def _by_utility(result: Scenarios) -> Panel:
    runs = list(result.scenarios.values())
    panel, utilities = Panel("Utility", "Scenario"), [run.effect[0] for run in runs]
    panel.rows(
        [run.name for run in runs], [f"best: {_spelt_out(result, run, 0)[0]}" for run in runs]
    )
    rows = range(len(runs))
    panel.add("utility", utilities, rows, mode="markers", marker=PLAIN.marker(), showlegend=False)
    for row, utility in enumerate(utilities):
        panel.beside(number(utility, 7), utility, row, xshift=10)
    panel.x["range"] = padded(utilities, 0.1, 0.25)
    return panel


def _by_price(result: Scenarios) -> Panel:
    runs, panel = list(result.scenarios.values()), Panel(price_title(result.basis), "Scenario")
    panel.rows([run.name for run in runs])
    panel.height = max(panel.height, 68 * len(runs))
    icers = [[icer for at in _frontier(run) if (icer := run.standings[at].icer)] for run in runs]
    prices = [price for price in chain(*icers, [result.wtp]) if price] or [1.0]
    is_log = max(prices) > _WIDEST_LINEAR * min(prices) and result.wtp != 0
    low, high = (min(prices) / 3, max(prices) * 3) if is_log else (0, max(prices) * 1.25)
    scaled = np.log10 if is_log else np.asarray
    panel.x |= {"type": "log" if is_log else "linear", "range": scaled([low, high]).tolist()}
    if is_log:
        panel.x["dtick"], panel.titles = 1, (f"{panel.titles[0]}, log scale", panel.titles[1])
    places = {name: at for at, name in enumerate(result.basis.names)}
    for row, (run, own) in enumerate(zip(runs, icers, strict=True)):
        for at, (start, stop) in zip(_frontier(run), pairwise([low, *own, high]), strict=True):
            name = _spelt_out(result, run, at)[0]
            style: Spec = {"base": start, "width": 0.42, "hoverinfo": "text"}
            style["hovertext"] = f"{literal(name)}: best from {number(start * (start > low))}"
            bar = look(places.setdefault(name, len(places))).bar()
            panel.add(name, [stop - start], [row], **style, **bar)
        for label, x, is_above in _staggered(own, scaled(own), float(np.ptp(panel.x["range"]))):
            side: Spec = {"yanchor": "bottom" if is_above else "top", "bgcolor": "white"}
            panel.label(label, x, row + (-0.21 if is_above else 0.21), **side)
    if result.wtp is not None:
        panel.rule(result.wtp, f"willingness to pay: {number(result.wtp, 7)}", is_log=is_log)
    return panel


def _staggered(
    icers: list[float], places: np.ndarray, extent: float
) -> Iterator[tuple[str, float, bool]]:
    """Yield each label above its bar, or below if that place is taken, unless both are."""
    taken = {True: -np.inf, False: -np.inf}
    for text, x in zip(map(number, icers), places.tolist(), strict=True):
        half = (width(text, SIZE) + SIZE) / 2 / _LEAST_ROOM * extent
        for is_above in [side for side, end in taken.items() if x - half > end][:1]:
            taken[is_above] = x + half
            yield text, x, is_above


def _frontier(run: Scenario) -> list[int]:
    return [at for at in run.shown if run.standings[at].status == "frontier"]


def _spelt_out(result: Scenarios, run: Scenario, at: int) -> tuple[str, list[str]]:
    """Return a strategy's name and its key. A numbered name may mean another in the base case."""
    name, base, lines = run.basis.names[at], result.basis, run.basis.legend([at])
    if lines and (name not in base.names or base.legend([base.position(name)]) != lines):
        name = f"{name} in {run.name}"
    return name, [name, *lines[1:]] if lines else []
