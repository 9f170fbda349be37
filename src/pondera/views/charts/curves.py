"""Curves over the willingness to pay, which at a single price become ranked bars."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np

from pondera.base.arrays import Floats, Ints
from pondera.economics.acceptability import Acceptability
from pondera.economics.information import PartialInformation, PerfectInformation
from pondera.views.charts.canvas import Chart, Panel, leading, padded
from pondera.views.charts.looks import BAND, INK, PLAIN, Look, Spec, look, look_of
from pondera.views.charts.wording import at_price, number, price_title, with_unit

_Priced: TypeAlias = Acceptability | PerfectInformation | PartialInformation

_MOST_GROUPS, _MOST_BARS, _MARKERS = 8, 20, 13
_BEST = "best on average"


def acceptability(result: Acceptability) -> Chart:
    merit = "most cost-effective" if result.basis.is_priced else "best"
    panel, shown, notes = _by_strategy(result, result.probability, f"Probability of being {merit}")
    if len(result.wtp) > 1:
        panel.y["range"] = [-0.02, 1.02]
    title = "Cost-effectiveness acceptability" if result.basis.is_priced else "Acceptability"
    notes.append(f"The Monte Carlo error of a probability is at most {result.error.max():.2g}.")
    return Chart(_titled(title, result), [panel], notes, result.basis.legend(shown))


def loss(result: Acceptability) -> Chart:
    panel, shown, notes = _by_strategy(result, result.loss, _money("Expected loss", result))
    notes.append("A loss is against the best strategy of each draw. The lowest loss is the EVPI.")
    return Chart(_titled("Expected loss", result), [panel], notes, result.basis.legend(shown))


def evpi(result: PerfectInformation, *, per_person: bool = False) -> Chart:
    scale, axis = _counted(result, "EVPI", per_person)
    values, margins = scale * result.per_person, 2 * scale * result.error
    if len(result.wtp) == 1:
        panel = _bars(axis, "What is learned", ["all parameters"], values, [PLAIN], margins)
    else:
        panel, order = _over_prices(result, axis), np.argsort(result.wtp)
        around = np.concatenate([order, order[::-1]])
        ends = np.concatenate([(values + margins)[order], (values - margins)[order[::-1]]])
        panel.add("Monte Carlo error", result.wtp[around], ends.clip(0), hoverinfo="skip", **BAND)
        _curve(panel, "EVPI", result.wtp, values, mode="lines", line={"color": INK})
    title = _titled("Expected value of perfect information", result)
    return Chart(title, [panel], [*result.summary(), _margin_note(result)])


def evppi(result: PartialInformation, *, per_person: bool = False) -> Chart:
    scale, axis = _counted(result, "EVPPI", per_person)
    names, values, whole = list(result.groups), scale * result.per_person, scale * result.evpi
    most = _MOST_BARS if len(result.wtp) == 1 else _MOST_GROUPS
    shown, cut = leading(values.max(axis=0), "parameters or groups, the most valuable", most)
    if len(result.wtp) == 1:
        shown.sort(key=lambda at: -values[0, at])
        bars = [names[at] for at in shown], values[0, shown], [PLAIN] * len(shown)
        margins = 2 * scale * result.error[0, shown]
        panel = _bars(axis, "What is learned", *bars, margins, reach=whole[0])
        panel.rule(whole[0], f"EVPI: {number(whole[0], 4)}")
        note = _margin_note(result)
    else:
        panel = _over_prices(result, axis)
        _curve(panel, "all parameters (EVPI)", result.wtp, whole, mode="lines", line={"color": INK})
        for rank, at in enumerate(shown):
            _curve(panel, names[at], result.wtp, values[:, at], **look(rank).curve())
        note = f"The Monte Carlo error is at most {number(scale * result.error.max(), 2)}."
    title = _titled("Expected value of partial perfect information", result)
    return Chart(title, [panel], [*result.summary(), note, cut])


def _by_strategy(
    result: Acceptability, values: Floats, axis: str
) -> tuple[Panel, list[int], list[str]]:
    basis, is_chosen = result.basis, np.isin(np.arange(len(result.names)), result.best)
    shown, cut = leading(result.probability.max(axis=0) + is_chosen, "strategies, the likeliest")
    notes = [*result.summary(), cut]
    if len(result.wtp) == 1:
        names, looks = [basis.names[at] for at in shown], [look_of(basis, at) for at in shown]
        remarks = [_BEST * (at in result.best) for at in shown]
        return _bars(axis, "Strategy", names, values[0, shown], looks, None, remarks), shown, notes
    panel = _over_prices(result, axis)
    _frontier(panel, result.wtp, values, result.best)
    for at in shown:
        _curve(panel, basis.names[at], result.wtp, values[:, at], **look_of(basis, at).curve())
    return panel, shown, notes


def _frontier(panel: Panel, wtp: Floats, values: Floats, best: Ints) -> None:
    """Shade the curve of the strategy to choose, with a break wherever that changes."""
    order = np.argsort(wtp)
    breaks = np.flatnonzero(np.diff(best[order])) + 1
    x, y = (np.insert(v, breaks, np.nan) for v in (wtp[order], values[order, best[order]]))
    style: Spec = {
        "line": {"width": 12},
        "marker": {"color": "#cfd5de", "size": 12},
        "legendrank": 2000,
    }
    panel.add(
        "frontier", x, y, remark=f"the strategy that is {_BEST}", mode="lines+markers", **style
    )


def _over_prices(result: _Priced, axis: str) -> Panel:
    panel = Panel(price_title(result.basis), axis)
    panel.x["range"], panel.y["rangemode"] = padded(result.wtp, 0.02, 0.02), "tozero"
    return panel


def _curve(panel: Panel, name: str, wtp: Floats, values: Floats, **style: Any) -> None:
    order = np.argsort(wtp)
    if "marker" in style:  # prices come in uneven steps, and their markers should not
        even = np.linspace(wtp.min(), wtp.max(), _MARKERS)
        style["selectedpoints"] = np.unique(np.searchsorted(wtp[order], even)).tolist()
        style["unselected"], style["marker"]["maxdisplayed"] = {"marker": {"opacity": 0}}, 0
    panel.add(name, wtp[order], values[order], **style)


def _bars(
    axis: str,
    things: str,
    names: Sequence[str],
    values: Floats,
    looks: Sequence[Look],
    margins: Floats | None,
    remarks: Sequence[str] = (),
    reach: float = 0.0,
) -> Panel:
    panel, ends = Panel(axis, things), values if margins is None else values + margins
    panel.rows(names, remarks)
    for row, (name, value, own) in enumerate(zip(names, values, looks, strict=True)):
        error = {} if margins is None else {"array": [margins[row]], "color": INK, "thickness": 1}
        panel.add(name, [value], [row], error_x=error, showlegend=False, **own.bar())
        panel.beside(number(value, 4), ends[row], row)
    panel.x["range"] = padded([0, reach, *ends], 0, 0.15)
    return panel


def _counted(
    result: PerfectInformation | PartialInformation, name: str, per_person: bool
) -> tuple[float, str]:
    """Return how many people the chart counts, and its axis's title."""
    if per_person or result.population is None:
        return 1.0, _money(name + " per person" * result.basis.is_priced, result)
    return result.population.size, _money(f"{name} for the population", result)


def _money(name: str, result: _Priced) -> str:
    basis = result.basis
    return with_unit(name, (basis.unit("cost") or "cost") if basis.is_priced else "utility")


def _titled(title: str, result: _Priced) -> str:
    return title + at_price(result.basis, result.wtp[0]) * (len(result.wtp) == 1)


def _margin_note(result: _Priced) -> str:
    mark = "A whisker" if len(result.wtp) == 1 else "The band"
    return f"{mark} reaches two Monte Carlo errors each way."
