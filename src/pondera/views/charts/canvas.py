"""What all charts share: a title, panels with titled axes, a legend and a footnote."""

from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass
from math import ceil
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from plotly.graph_objects import Figure

from pondera.model.names import whole_number
from pondera.views.charts.looks import FAINT, INK, MUTED, Spec
from pondera.views.charts.wording import (
    BREAK,
    SIZE,
    as_shown,
    line_count,
    literal,
    paragraph,
    remarked,
)
from pondera.views.lettering import width
from pondera.views.style import FONT

MOST_SERIES = 12

_LEAST_WIDTH, _NARROW = 500, 800
_EDGE, _LEFT, _BELOW_AXIS = 20, 95, 72
_NAME_ROOM, _SAMPLE = 240, 45  # of a legend's entry
_LINE, _TITLE_SIZE, _NOTE_SIZE, _NOTE_LINE = 16, 17, 11, 14.5
_GAP_X, _GAP_Y = 80, 56
_KEY_COLUMNS = 2
_ON_PAPER = {"xref": "paper", "yref": "paper"}
_AXIS = {
    "gridcolor": FAINT,
    "linecolor": MUTED,
    "showline": True,
    "linewidth": 1,
    "zerolinecolor": MUTED,
    "zerolinewidth": 1,
    "ticks": "outside",
    "tickcolor": MUTED,
    "exponentformat": "none",
    "separatethousands": True,
    "automargin": True,
}


class Panel:
    """One pair of axes. Titles, names and labels are given as plain text."""

    def __init__(self, x: str, y: str, heading: str = "", height: float = 440) -> None:
        self.titles, self.heading, self.height = (x, y), heading, height
        self.x: Spec = {}
        self.y: Spec = {}
        self.left: float = _LEFT
        self.traces: list[Spec] = []
        self.labels: list[Spec] = []
        self.shapes: list[Spec] = []

    def add(self, name: str, x: ArrayLike, y: ArrayLike, *, remark: str = "", **style: Any) -> None:
        """Add a series. Those of one name share an entry in the legend."""
        entry = remarked(name, remark, _NAME_ROOM)
        values = {"x": np.asarray(x, float).tolist(), "y": np.asarray(y, float).tolist()}
        hover = {"hovertext": entry, "hoverinfo": "x+text" if "ticktext" in self.y else "x+y+text"}
        trace = {"type": "scatter", "name": entry, "legendgroup": literal(name)}
        self.traces.append(trace | values | hover | style)

    def rows(self, names: Sequence[str], remarks: Sequence[str] = ()) -> None:
        """Give each name a row, from y = 0 at the top. Numbers, since Plotly merges like names."""
        pairs = list(zip(names, remarks or [""] * len(names), strict=True))
        ticks = [remarked(name, remark, _NAME_ROOM) for name, remark in pairs]
        self.y |= {"tickvals": list(range(len(ticks))), "ticktext": ticks, "showgrid": False}
        self.y |= {"range": [len(ticks) - 0.4, -0.6], "zeroline": False}
        self.left = 65 + min(_NAME_ROOM, max(width(text, SIZE) for pair in pairs for text in pair))
        tallest = max(line_count([tick]) for tick in ticks)
        self.height = max(160, len(ticks) * max(34, _LINE * tallest + 8))

    def label(self, text: str, x: float, y: float, **style: Any) -> None:
        self.labels.append(_annotation(literal(text), x, y) | style)

    def beside(self, text: str, x: float, row: int, xshift: float = 4) -> None:
        self.label(text, x, row, xanchor="left", xshift=xshift)

    def rule(self, x: float, text: str, *, is_log: bool = False) -> None:
        """Mark one value of the horizontal axis, with a caption above the panel."""
        line = {"color": INK, "width": 1.5, "dash": "4px,3px"}
        self.shapes.append({"x0": x, "x1": x, "y0": 0, "y1": 1, "line": line})
        self.label(text, np.log10(x) if is_log else x, 1, yref="domain", yanchor="bottom")


@dataclass(frozen=True)
class Chart:
    """`notes` are the footnote's sentences, and `key` the lines that spell out strategies."""

    title: str
    panels: Sequence[Panel]
    notes: Iterable[str]
    key: Sequence[str] = ()
    _: KW_ONLY
    legend: str = ""
    is_stacked: bool = False
    columns: int = 1

    def figure(self, pixels: int) -> Figure:
        """Return the chart laid out for a width."""
        return _Sheet(self, whole_number(pixels, "a chart's width", _LEAST_WIDTH)).figure()


class _Sheet:
    """Where the parts of a chart go at one width."""

    def __init__(self, chart: Chart, pixels: int) -> None:
        panels, room, is_narrow = chart.panels, pixels - 2 * _EDGE, pixels < _NARROW
        self._width, self._title = pixels, paragraph(chart.title, room, _TITLE_SIZE - 1)
        self._panels, self._legend, self._is_stacked = panels, chart.legend, chart.is_stacked
        self._notes = [paragraph(note, room, _NOTE_SIZE - 1, 8) for note in chart.notes if note]
        self._key = _in_columns(chart.key, pixels)
        self._traces = list(self._placed_traces())
        self._entries = [trace["name"] for trace in self._traces if trace["showlegend"]]
        self._columns = min(len(panels), chart.columns, 2 if is_narrow else chart.columns)
        self._rows = ceil(len(panels) / self._columns)
        self._left = panels[0].left
        lines = [line for entry in self._entries for line in entry.split(BREAK)]
        widest = min(_NAME_ROOM, max((width(as_shown(line), SIZE) for line in lines), default=0))
        self._right = 2 * _EDGE + (widest + _SAMPLE) * (bool(lines) and not is_narrow)
        self._wide = (pixels - self._left - self._right + _GAP_X) / self._columns - _GAP_X
        self._headings = [paragraph(panel.heading, self._wide) for panel in panels]
        self._above = _LINE * max(line_count([heading]) for heading in self._headings)
        self._gap = _GAP_Y + _LINE + self._above
        high = min(panels[0].height, pixels / 2) if is_narrow else panels[0].height
        high = panels[0].height if "ticktext" in panels[0].y else high  # rows need all their room
        stacked = self._rows * (high + self._gap) - self._gap
        listed = _LINE * line_count(self._entries) + 6 * len(self._entries) + 2 * _LINE
        self._tall = stacked if is_narrow else max(stacked, listed)
        self._band = self._legend_height(widest + _SAMPLE) if is_narrow and lines else 0.0

    def _legend_height(self, entry_width: float) -> float:
        """Return the room that a legend needs when it is set in rows, below the axes."""
        across = max(1, int((self._width - self._left - self._right) // (entry_width + 5)))
        rows = [self._entries[at : at + across] for at in range(0, len(self._entries), across)]
        lines = sum(max(line_count([entry]) for entry in row) for row in rows)
        return _LINE * (lines + 1.5 * bool(self._legend)) + 4 * len(rows) + 10

    def _legend_place(self) -> Spec:
        title = {"text": literal(self._legend)}
        if not self._band:
            return {"title": title, "tracegroupgap": 2, "x": 1.02}
        corner = {"x": 0, "y": -(_BELOW_AXIS - 10) / self._tall, "yanchor": "top"}
        rows = {"orientation": "h", "traceorder": "normal", "maxheight": 2 * self._band}
        return {"title": title | {"side": "top"}} | corner | rows

    def figure(self) -> Figure:
        top = 2 * _EDGE + 1.3 * _TITLE_SIZE * line_count([self._title]) + self._above
        key = max((line_count([column]) + 1 for column in self._key), default=0)
        bottom = _BELOW_AXIS + self._band + _NOTE_LINE * (line_count(self._notes) + key) + _EDGE
        height = ceil(top + self._tall + bottom)
        place = {
            "x": _EDGE / self._width,
            "y": 1 - (_EDGE + _TITLE_SIZE) / height,
            "yanchor": "bottom",
        }
        layout: Spec = {
            "template": "none",
            "width": self._width,
            "height": height,
            "margin": {"l": self._left, "r": self._right, "t": top, "b": bottom},
            "font": {"family": FONT, "size": SIZE, "color": INK},
            "title": {"text": self._title, "font": {"size": _TITLE_SIZE, "weight": 600}, **place},
            "legend": self._legend_place(),
            "showlegend": bool(self._entries),
            "hovermode": "closest",
            "barmode": "relative" if self._is_stacked else "overlay",
            "annotations": self._footnote(),
            "shapes": [],
        }
        for at in range(len(self._panels)):
            self._lay_out(at, layout)
        return Figure(self._traces, layout)

    def _placed_traces(self) -> Iterable[Spec]:
        listed = set[str]()
        for at, panel in enumerate(self._panels):
            for trace in panel.traces:
                is_new = trace.get("showlegend", True) and trace["legendgroup"] not in listed
                listed |= {trace["legendgroup"]} if is_new else set()
                yield trace | {"xaxis": _id("x", at), "yaxis": _id("y", at), "showlegend": is_new}

    def _lay_out(self, at: int, layout: Spec) -> None:
        panel, (row, column) = self._panels[at], divmod(at, self._columns)
        x, y = _id("x", at), _id("y", at)
        across = _span(column, self._columns, _GAP_X / (self._width - self._left - self._right))
        down = _span(self._rows - 1 - row, self._rows, self._gap / self._tall)
        rooms = self._wide, (down[1] - down[0]) * self._tall
        titles = [paragraph(t, room, most=2) for t, room in zip(panel.titles, rooms, strict=True)]
        for axis, anchor, span, title, own in zip(
            "xy", (y, x), (across, down), titles, (panel.x, panel.y), strict=True
        ):
            named = {"text": title, "font": {"size": SIZE + 1}, "standoff": 10}
            placed = {"anchor": anchor, "domain": span, "title": named}
            layout[_id(f"{axis}axis", at)] = _AXIS | placed | own
        layout["shapes"] += [
            {"type": "line", "xref": x, "yref": f"{y} domain"} | s for s in panel.shapes
        ]
        for label in panel.labels:
            up = f"{y} domain" if label.get("yref") == "domain" else y
            layout["annotations"].append(label | {"xref": x, "yref": up})
        if panel.heading:
            heading = _annotation(self._headings[at], sum(across) / 2, down[1])
            anchors = {"xanchor": "center", "yanchor": "bottom", "font": {"weight": 600}}
            layout["annotations"].append(heading | _ON_PAPER | anchors)

    def _footnote(self) -> list[Spec]:
        def block(text: str, right: float, down: float) -> Spec:
            shifts = {
                "xshift": _EDGE - self._left + right,
                "yshift": -_BELOW_AXIS - self._band - down,
            }
            corner = {"xanchor": "left", "yanchor": "top", "align": "left"}
            font = {"font": {"size": _NOTE_SIZE, "color": MUTED}}
            return _annotation(text, 0, 0) | _ON_PAPER | shifts | corner | font

        below, step = _NOTE_LINE * (line_count(self._notes) + 1), self._width / _KEY_COLUMNS - _EDGE
        key = [block(column, at * step, below) for at, column in enumerate(self._key)]
        return [block(BREAK.join(self._notes), 0, 0), *key] if self._notes else key


def leading(scores: ArrayLike, things: str, most: int = MOST_SERIES) -> tuple[list[int], str]:
    """Return the places of the highest scores in their own order, and a note if that is not all."""
    order = np.argsort(-np.asarray(scores, float), kind="stable")
    note = f"Showing {most} of {len(order)} {things}. The table has them all."
    return sorted(order[:most].tolist()), note * (len(order) > most)


def padded(values: ArrayLike, before: float = 0.05, after: float = 0.05) -> list[float]:
    """Return a range that holds the values, with margins as shares of their extent."""
    numbers = np.asarray(values, dtype=np.float64)
    low, high = float(numbers.min()), float(numbers.max())
    is_flat = np.isclose(low, high, rtol=1e-10, atol=0)  # or rounding would fill the axis
    extent = (abs(high) or 1.0) if is_flat else high - low
    return [low - before * extent, high + after * extent]


def _annotation(text: str, x: float, y: float) -> Spec:
    return {"text": text, "x": x, "y": y, "showarrow": False}


def _id(prefix: str, at: int) -> str:
    return f"{prefix}{at + 1 if at else ''}"


def _span(at: int, count: int, gap: float) -> list[float]:
    step = (1 + gap) / count
    return [at * step, min(1.0, (at + 1) * step - gap)]


def _in_columns(key: Sequence[str], pixels: int) -> list[str]:
    """Share out the lines, and start a column only at a name, which is not indented."""
    columns: list[list[str]] = []
    for at, line in enumerate(key):
        indent = len(line) - len(line.lstrip(" "))
        if not columns or (not indent and at * _KEY_COLUMNS >= len(key) * len(columns)):
            columns.append([])
        room = max(pixels / _KEY_COLUMNS - 2 * _EDGE - 3 * indent, 100)
        text = paragraph(line, room, _NOTE_SIZE - 1).replace(BREAK, BREAK + "\xa0" * (indent + 1))
        columns[-1].append("\xa0" * indent + text if indent else f"<b>{text}</b>")
    return [BREAK.join(column) for column in columns]
