"""The first rows of a table of cases."""

from html import escape

import polars as pl
from nicegui import ui

ROWS = 12


def show(frame: pl.DataFrame) -> None:
    def row(tag: str, cells: list[object]) -> str:
        texts = ("" if cell is None else escape(str(cell)) for cell in cells)
        return f"<tr>{''.join(f'<{tag}>{text}</{tag}>' for text in texts)}</tr>"

    body = "".join(row("td", [*cells]) for cells in frame.head(ROWS).iter_rows())
    markup = f"<table>{row('th', [*frame.columns])}{body}</table>"
    ui.html(markup, sanitize=False).classes("scroll preview")
