"""A dynamic network's beliefs, slice by slice."""

import numpy as np

from pondera.base.errors import PonderaError
from pondera.markov.tracking import Course, Tracking
from pondera.views.charts.canvas import Chart, Panel, leading
from pondera.views.charts.looks import BAND, INK, look

_MOST_PANELS = 8


def tracking(result: Tracking) -> Chart:
    """Give each variable a panel: the probability of each state, or a number's mean."""
    courses = [course for course in result.courses if course.slices[0] is not None]
    if not courses:
        raise PonderaError("no target lies in a slice, so there is no course to draw. Add one.")
    shown, cut = leading(np.zeros(len(courses)), "variables, the first", _MOST_PANELS)
    title, *notes = result.summary()
    panels, ranks = [], dict[str, int]()  # a state has one look, and one entry in the legend
    for course in map(courses.__getitem__, shown):
        panels.append(panel := _panel(result, course, 440 if len(shown) == 1 else 240))
        notes.append(_states(panel, course, ranks) if course.has_states else _mean(panel, course))
    return Chart(title, panels, [*dict.fromkeys(notes), cut], columns=1 + (len(shown) > 3))


def _panel(result: Tracking, course: Course, height: float) -> Panel:
    across = f"Slice (a cycle is {result.model.timing.cycle})"
    panel = Panel(across, "Probability" if course.has_states else "Value", course.variable, height)
    panel.x |= {"zeroline": False, "dtick": 1 if len(course.slices) < 8 else None}  # no halves
    last = result.last_finding
    if last is not None and (course.slices[0] or 0) <= last < (course.slices[-1] or 0):
        line = {"color": INK, "width": 1, "dash": "4px,3px"}
        panel.shapes.append({"x0": last, "x1": last, "y0": 0, "y1": 1, "line": line})
        panel.label("predicted", last, 1, yref="domain", xanchor="left", yanchor="top", xshift=4)
    return panel


def _states(panel: Panel, course: Course, ranks: dict[str, int]) -> str:
    shown, cut = leading(course.values.max(axis=0), "states, those that peak highest")
    panel.y["range"] = [-0.03, 1.12]
    for at in shown:
        style = look(ranks.setdefault(course.columns[at], len(ranks))).curve(markers=8)
        panel.add(course.columns[at], np.array(course.slices), course.values[:, at], **style)
    return cut


def _mean(panel: Panel, course: Course) -> str:
    slices, (mean, sd) = np.array(course.slices), course.values.T
    if sd.any():
        ends = np.concatenate([mean + 2 * sd, (mean - 2 * sd)[::-1]])
        panel.add("± 2 sd", np.concatenate([slices, slices[::-1]]), ends, hoverinfo="skip", **BAND)
    marker = {"size": 5, "maxdisplayed": 40}
    panel.add("mean", slices, mean, mode="lines+markers", line={"color": INK}, marker=marker)
    return ""
