"""EM's way to its answer, and how well a model predicted."""

import numpy as np

from pondera.base.text import amount
from pondera.learning.estimates import Estimate
from pondera.learning.likelihood import sentences
from pondera.learning.performance import Validation
from pondera.model import Labelled, Node, Role
from pondera.model.relations.gate_recipes import present_state
from pondera.views.charts.canvas import MOST_SERIES, Chart, Panel, leading
from pondera.views.charts.looks import INK, MUTED, Spec, look
from pondera.views.charts.wording import literal

_MOST_POINTS = 1000  # of a curve; more would not show
_MOST_STATES_WITH_NUMBERS = 15
_DIAGONAL: Spec = {"mode": "lines", "line": {"color": MUTED, "width": 1, "dash": "4px,3px"}}


def trace(result: Estimate) -> Chart:
    panel = Panel("Step", "Log-likelihood plus the prior's term")
    for at, steps in enumerate(result.traces[:MOST_SERIES]):
        name = f"other start {at}" if at else "best start"
        style: Spec = look(at).curve() | {"zorder": -at, "showlegend": len(result.traces) > 1}
        panel.add(name, range(len(steps)), steps, remark=f"ends at {amount(steps[-1])}", **style)
    longest = max(map(len, result.traces))
    panel.x |= {"zeroline": False} | ({"dtick": 1} if longest < 12 else {})
    notes = [_in_a_line(result), *sentences(result.cautions)]
    if len(result.traces) > MOST_SERIES:
        notes.append(f"Showing {MOST_SERIES} of {len(result.traces)} starts.")
    return Chart("The objective of fitting, step by step", [panel], notes)


def roc(result: Validation) -> Chart:
    panel = _square("False positive rate (1 - specificity)", "True positive rate (sensitivity)")
    panel.add("chance", [0, 1], [0, 1], **_DIAGONAL)
    shown, cut = _states_shown(result)
    for at in shown:
        if curve := result.forecasts.curves.get(state := result.states[at]):
            x, y = curve.false_positive, curve.true_positive
            kept = np.diff(np.floor((x + y) * _MOST_POINTS / 2), prepend=-1) > 0
            style = look(at).curve() | {"mode": "lines"}
            panel.add(state, x[kept], y[kept], remark=f"AUC {curve.area:.3f}", **style)
    notes = ["Each state is told from all the others by its probability.", cut]
    return Chart(f"ROC curve for {result.target}", [panel], [*notes, _basis(result)])


def calibration(result: Validation) -> Chart:
    panel = _square("Probability given to the state", "Share of the cases that had it")
    panel.add("perfect calibration", [0, 1], [0, 1], **_DIAGONAL)
    shown, cut = _states_shown(result)
    for at in shown:
        bins, style = result.calibration(state := result.states[at]), look(at).curve()
        style["marker"]["size"] = (6 + 18 * np.sqrt(bins.cases / bins.cases.sum())).tolist()
        style["hovertext"] = [f"{literal(state)}: {cases:,.10g} cases" for cases in bins.cases]
        panel.add(state, bins.forecast, bins.observed, **style)
    notes = ["Forecasts are put in ten bins of equal width. A larger mark holds more cases.", cut]
    return Chart(f"Calibration for {result.target}", [panel], [*notes, _basis(result)])


def confusion(result: Validation) -> Chart:
    panel, counts = Panel("Most probable state", "Actual state"), result.confusion
    panel.rows(result.states)
    panel.height = max(panel.height, 320)
    places, totals = range(len(counts)), counts.sum(axis=1, keepdims=True)
    shares = counts / np.where(totals > 0, totals, 1)
    panel.y["range"] = [len(counts) - 0.5, -0.5]
    panel.x |= {key: panel.y[key] for key in ("tickvals", "ticktext", "showgrid", "zeroline")}
    cells: Spec = {"type": "heatmap", "z": shares.tolist(), "zmin": 0, "zmax": 1}
    cells |= {"colorscale": [[0, "#f4f7fa"], [1, look(0).colour]], "showscale": False}
    cells |= {"hovertext": [[f"{cell:,.10g} cases" for cell in row] for row in counts]}
    panel.add("cases", places, places, showlegend=False, hoverinfo="text", xgap=2, ygap=2, **cells)
    for (y, x), cell in np.ndenumerate(counts) if len(counts) <= _MOST_STATES_WITH_NUMBERS else ():
        font = {"color": "white" if shares[y, x] > 0.65 else INK}
        panel.label(f"{round(cell, 2):,.10g}", x, y, font=font)
    notes = ["A cell is shaded by its share of its row.", _basis(result)]
    return Chart(f"Confusion matrix for {result.target}", [panel], notes)


def _square(x: str, y: str) -> Panel:
    panel = Panel(x, y)
    for axis in panel.x, panel.y:
        axis |= {"range": [-0.03, 1.03], "zeroline": False, "dtick": 0.2}
    return panel


def _states_shown(result: Validation) -> tuple[list[int], str]:
    """Of two states, whose curves mirror each other, show that which is present or else rarer."""
    totals = result.confusion.sum(axis=1)
    if len(totals) != 2:
        return leading(totals, "states, the commonest")
    present = present_state(Node("", Role.CHANCE, Labelled(result.states)))
    return [int(totals.argmin()) if present is None else present], ""


def _basis(result: Validation) -> str:
    return f"{result.title}. {_in_a_line(result)}"


def _in_a_line(result: Estimate | Validation) -> str:
    return " ".join(f"{name}: {value}." for name, value in result.facts())
