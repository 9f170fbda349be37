"""The dialog that cuts a node's range into bins. Nothing reaches the model until it is applied."""

from collections.abc import Callable
from functools import partial
from math import inf, isinf

import numpy as np
from nicegui import ui

from pondera.base.errors import PonderaError
from pondera.base.text import exact
from pondera.editor.controls import applying, box, button, dialog, explained, field, icon_button
from pondera.editor.inspected import Inspected
from pondera.editor.typed import edge, number, whole_number
from pondera.model import retyping
from pondera.model.domain import Domain, Intervals

MOST_BINS = 1000
MOST_LISTED = 60


class Bins:
    """Intervals while they are edited, with a name, or a blank, for each."""

    def __init__(self, start: Intervals) -> None:
        self.intervals = Intervals(start.edges, belongs=start.belongs)
        self.names = retyping.own_names(start)

    @property
    def edges(self) -> list[float]:
        return list(self.intervals.edges)

    def domain(self) -> Domain:
        return retyping.named(self.intervals, self.names)

    def make_equal(self, low: float, high: float, count: int, *, below: bool, above: bool) -> None:
        if not low < high:
            raise PonderaError(f"the bins cannot run from {low} to {high}. Give the smaller first.")
        # Rounded at the scale of the range, or an edge that should be 0 could be 1e-17.
        decimals = 14 - int(np.floor(np.log10(max(abs(low), abs(high)))))
        edges = [round(one, decimals) for one in np.linspace(low, high, count + 1).tolist()]
        self.intervals = Intervals([*[-inf] * below, *edges, *[inf] * above])
        self.names = [""] * len(self.intervals.states)

    def move(self, at: int, to: float) -> None:
        self._cut([*self.edges[:at], to, *self.edges[at + 1 :]])

    def split(self, at: int) -> None:
        """Halve a bin. An infinite one gives up a bin as wide as its neighbour."""
        edges = self.edges
        low, high = edges[at : at + 2]
        finite = [one for one in edges if not isinf(one)]
        if low == high:
            raise PonderaError("a single point cannot be split. Move one of its edges.")
        if isinf(low):
            cut = 2 * finite[0] - finite[1] if finite[1:] else finite[0] - 1 if finite else 0
        elif isinf(high):
            cut = 2 * finite[-1] - finite[-2] if finite[1:] else low + 1
        else:
            cut = (low + high) / 2
        self._cut([*edges[: at + 1], cut, *edges[at + 1 :]])
        self.names[at : at + 1] = "", ""

    def merge(self, at: int) -> None:
        self._cut([*self.edges[: at + 1], *self.edges[at + 2 :]])
        self.names[at : at + 2] = [""]

    def _cut(self, edges: list[float]) -> None:
        self.intervals = retyping.with_edges(self.intervals, edges)


def show(subject: Inspected) -> None:
    def apply() -> None:
        domain = bins.domain()
        subject.desk.document.edit(lambda model: retyping.set_domain(model, subject.name, domain))

    def again(change: Callable[[], None]) -> None:
        with explained():
            change()
            with rows.clear():
                _rows(bins, again)

    start = subject.node.domain
    assert isinstance(start, Intervals)
    bins = Bins(start)
    with dialog(f"Bins of {subject.name}", "middling") as window:
        _equal_bins(bins, again)
        with box("stack bins") as rows:
            _rows(bins, again)
        if subject.node.relation and not retyping.is_expression(subject.node.relation):
            ui.label("Its table is kept only if the number of bins stays.").classes("muted")
        applying(window, apply)


def _equal_bins(bins: Bins, again: Callable[[Callable[[], None]], None]) -> None:
    def make() -> None:
        ends = number(low.value, "From"), number(high.value, "To")
        many = whole_number(count.value, "Count", 1, MOST_BINS)
        bins.make_equal(*ends, many, below=bool(below.value), above=bool(above.value))

    finite = [one for one in bins.edges if not isinf(one)] or [0]
    with box("line"):
        low, high = field("From", exact(finite[0])), field("To", exact(finite[-1]))
        count = field("Count", len(finite) - 1 or 10)
        button("Make equal bins", partial(again, make))
    with box("line ends"):
        below = ui.checkbox("and one down to -inf", value=isinf(bins.edges[0])).props("dense")
        above = ui.checkbox("and one up to inf", value=isinf(bins.edges[-1])).props("dense")


def _rows(bins: Bins, again: Callable[[Callable[[], None]], None]) -> None:
    def move(at: int, typed: str) -> None:
        bins.move(at, edge(typed))
        for place, label in enumerate(labels):
            label.set_text(bins.intervals.written(place))

    def rename(at: int, typed: str) -> None:
        bins.names[at] = typed

    count, labels = len(bins.names), []
    for at in range(min(count, MOST_LISTED)):
        with box("line"):
            field(f"Edge {at + 1}", exact(bins.edges[at]), partial(move, at))
            labels.append(ui.label(bins.intervals.written(at)).classes("interval muted"))
            field(f"Name {at + 1}", bins.names[at], partial(rename, at))
            icon_button(
                "call_split", f"Split bin {at + 1}", partial(again, partial(bins.split, at))
            )
            merge = partial(again, partial(bins.merge, at))
            icon_button("merge", f"Merge bin {at + 1} with the next", merge).set_enabled(
                at < count - 1
            )
    if count > MOST_LISTED:
        ui.label(f"and {count - MOST_LISTED:,} more bins").classes("muted")
    with box("line"):
        field(f"Edge {count + 1}", exact(bins.edges[-1]), partial(move, count))
