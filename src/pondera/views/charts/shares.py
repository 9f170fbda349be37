"""What makes up a strategy's totals: its utilities, and its cycles."""

import numpy as np

from pondera.economics.breakdown import Breakdown
from pondera.economics.evolution import Evolution
from pondera.model.timing import split
from pondera.views.charts.canvas import Chart, Panel, leading, padded
from pondera.views.charts.looks import look, look_of
from pondera.views.charts.wording import number, side_title, with_unit

_MOST_BARS, _PANEL_HEIGHT = 24, 190


def breakdown(result: Breakdown) -> Chart:
    basis, panels = result.basis, list[Panel]()
    shown, cut = leading(np.zeros(len(basis.names)), "strategies, the first", _MOST_BARS)
    names, parts = [basis.names[at] for at in shown], dict[str, int]()
    for side, by_strategy in ("cost", result.cost), ("effect", result.effect):
        utilities = list(by_strategy[names[0]])
        values = np.array([list(by_strategy[name].values()) for name in names])
        panels.append(panel := Panel(side_title(basis, side), "Strategy"))
        panel.rows(names)
        for utility, column in zip(utilities, values.T, strict=True):
            own = look(parts.setdefault(utility, len(parts)))
            panel.add(utility, column, range(len(names)), **own.bar())
        ends = values.clip(0).sum(axis=1)
        for row, total in enumerate(values.sum(axis=1)):
            panel.beside(number(total, 7), ends[row], row)
        panel.x["range"] = padded([*ends, *values.clip(None, 0).sum(axis=1)], 0.01, 0.24)
    notes = [
        *basis.lines,
        "The figure beside a bar is its total, after weights and discounts.",
        cut,
    ]
    title, key = "Cost and effect by utility", basis.legend(shown)
    return Chart(title, panels, notes, key, legend="Utility", is_stacked=True)


def evolution(result: Evolution) -> Chart:
    basis, values = result.basis, result.values
    shown, cut = leading(np.zeros(len(basis.names)), "strategies, the first")
    states, dropped = leading(values.max(axis=(0, 1)), "states, those that peak highest")
    titles = f"Cycle (of {basis.model.timing.cycle})", _quantity(result)
    if result.has_states:
        height = 440 if len(shown) == 1 else 340 if len(shown) == 2 else _PANEL_HEIGHT
        panels = [Panel(*titles, basis.names[at], height) for at in shown]
        for panel, at in zip(panels, shown, strict=True):
            panel.y["range"] = padded([0, values[shown].max()], 0.03, 0.03)
            for rank, state in enumerate(states):
                curve = result.cycles, values[at, :, state]
                panel.add(result.columns[state], *curve, **look(rank).curve(markers=6))
    else:
        panels = [Panel(*titles)]
        for at in shown:
            curve = result.cycles, values[at, :, 0]
            panels[0].add(basis.names[at], *curve, **look_of(basis, at).curve())
    for panel in panels if len(result.cycles) < 8 else ():
        panel.x["dtick"] = 1  # there are no half cycles
    unweighted = "The counting weights are not applied to these curves."
    one_off = "One-off amounts, which lie in no cycle, are left out." * bool(result.one_off.any())
    notes = [*basis.lines, f"{unweighted} {one_off}", cut, dropped]
    legend = "State" if result.has_states else "Strategy"
    return Chart(result.title, panels, notes, basis.legend(shown), legend=legend, columns=2)


def _quantity(result: Evolution) -> str:
    if result.has_states:
        return "Cycles in the state so far" if result.is_cumulative else "Probability"
    name = f"{'Cumulative' if result.is_cumulative else 'Mean'} {result.variable}"
    units = (node.unit for node in result.basis.model if split(node.name)[0] == result.variable)
    return with_unit(name, next(units, "") or (result.criterion.unit if result.criterion else ""))
