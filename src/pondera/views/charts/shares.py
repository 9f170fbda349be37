"""What makes up a strategy's totals: its utilities, and its cycles."""

import numpy as np

from pondera.base.arrays import Floats
from pondera.economics.breakdown import Breakdown
from pondera.economics.evolution import Evolution
from pondera.model.timing import split
from pondera.views.charts.canvas import Chart, Panel, leading, padded
from pondera.views.charts.looks import Look, look, look_of
from pondera.views.charts.wording import number, side_title, with_unit

_MOST_BARS = 24
_PANEL_HEIGHTS = (440, 340, 190)  # of one, of two, and of more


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


def evolution(result: Evolution, *, by_state: bool = False) -> Chart:
    """Give each strategy a panel of states, or each state, at its own scale, one of strategies."""
    basis, values = result.basis, result.values
    shown, cut = leading(np.zeros(len(basis.names)), "strategies, the first")
    states, dropped = leading(values.max(axis=(0, 1)), "states, those that peak highest")
    by_state = by_state or not result.has_states
    names = [result.columns[at] for at in states], [basis.names[at] for at in shown]
    curves = values[shown][:, :, states].transpose(2, 0, 1)  # (state, strategy, cycle)
    if by_state:
        panels = _panels(result, *names, curves, [look_of(basis, at) for at in shown])
    else:
        looks = [look(rank) for rank in range(len(states))]
        panels = _panels(result, *names[::-1], curves.swapaxes(0, 1), looks)
        for panel in panels:
            panel.y["range"] = padded([0, curves.max()], 0.03, 0.03)
    is_undiscounted = (
        bool(result.criterion and result.criterion.discount) and not result.is_discounted
    )
    unapplied = "counting weights" + " and the discount" * is_undiscounted
    unweighted = f"The {unapplied} are not applied to these curves."
    one_off = "One-off amounts, which lie in no cycle, are left out." * bool(result.one_off.any())
    notes = [*basis.lines, f"{unweighted} {one_off}", cut, dropped]
    legend = "Strategy" if by_state else "State"
    return Chart(result.title, panels, notes, basis.legend(shown), legend=legend, columns=2)


def _panels(
    result: Evolution, headings: list[str], series: list[str], curves: Floats, looks: list[Look]
) -> list[Panel]:
    titles = f"Cycle (of {result.basis.model.timing.cycle})", _quantity(result)
    height, panels = _PANEL_HEIGHTS[min(len(headings), 3) - 1], []
    for heading, own in zip(headings, curves, strict=True):
        panels.append(panel := Panel(*titles, heading * result.has_states, height))
        panel.x |= {"zeroline": False, "dtick": 1 if len(result.cycles) < 8 else None}  # no halves
        for name, curve, style in zip(series, own, looks, strict=True):
            panel.add(name, result.cycles, curve, **style.curve(markers=8))
    return panels


def _quantity(result: Evolution) -> str:
    if result.has_states:
        return "Cycles in the state so far" if result.is_cumulative else "Probability"
    name = f"{'Cumulative' if result.is_cumulative else 'Mean'} {result.variable}"
    units = (node.unit for node in result.basis.model if split(node.name)[0] == result.variable)
    return with_unit(name, next(units, "") or (result.criterion.unit if result.criterion else ""))
