"""The ways to show a result. Each works off the event loop, and returns what shows it."""

import asyncio
from collections.abc import Callable
from typing import Any

from nicegui import context, ui

import pondera
from pondera.base.result import Result
from pondera.data.files import for_spreadsheets
from pondera.economics.export import table_of
from pondera.editor.controls import box, button, explained

Show = Callable[[], object]
Output = Callable[[Any], Show]

_CHART_WIDTH = 600  # as in panels.css; a chart stretches to fill a broader panel
_LEAST_SCALE = 0.75  # of a picture, so that it can still be read


def table(result: Result, markup: str | None = None) -> Show:
    """Show a result as it shows itself in a notebook, or as the library's `markup` of it."""

    def show() -> None:
        ui.html(shown, sanitize=False).classes("scroll")  # the library has escaped every name
        table_download(result)

    shown = markup or result._repr_html_()
    return show


def table_download(result: Result) -> None:
    def written() -> bytes:
        return for_spreadsheets(table_of(result)).write_csv(include_bom=True).encode()

    download_button("Download the table", f"{type(result).__name__.lower()}.csv", written)


def chart(result: Result, kind: str | None = None) -> Show:
    def show() -> None:
        with box("scroll"):
            ui.plotly(figure).classes("chart")

    figure = pondera.plot(result, kind, width=_CHART_WIDTH).update_layout(width=None).to_dict()
    # It takes the panel's width once. Plotly raises an error if it is resized while hidden.
    figure["config"] = {"displaylogo": False, "responsive": False}
    return show


def picture(subject: Any, name: str) -> Show:
    def show() -> None:
        with box("scroll"):
            least = f"min-width: {_LEAST_SCALE * drawing.width:.0f}px"
            ui.html(drawing.svg, sanitize=False).classes("picture").style(least)
        download_button("Download the picture", f"{name}.svg", drawing.svg.encode)

    drawing = pondera.draw(subject)
    return show


def download_button(label: str, name: str, content: Callable[[], bytes]) -> None:
    async def send() -> None:
        with explained(), context.client:  # the panel may be closed meanwhile
            ui.download.content(await asyncio.to_thread(content), name)

    button(label, send)
