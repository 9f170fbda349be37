"""Saving a chart as a page or an image, without the network."""

from __future__ import annotations

from collections.abc import Callable
from importlib.util import find_spec
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from pondera.base.errors import PonderaError, listing
from pondera.base.files import replacing

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

_SUFFIXES = (".html", ".png", ".svg", ".pdf")
_OR_A_PAGE = "or save the chart as '.html'."


def chart_writer(path: str | PathLike[str]) -> Callable[[Figure], None]:
    """Return what saves a chart, in the format that the file's extension names.

    A name that cannot be served is refused now, before a long analysis. If a save fails, an older
    file of that name stays whole.
    """
    file = Path(path)
    if (suffix := file.suffix.lower()) not in _SUFFIXES:
        raise PonderaError(f"{file}: a chart's name must end in one of {listing(_SUFFIXES)}.")
    if suffix != ".html" and find_spec("kaleido") is None:
        raise PonderaError(
            f"{file}: an image needs Kaleido and Chrome. Install Pondera's extra 'images' "
            f"(or pip install kaleido), {_OR_A_PAGE}"
        )

    def write(figure: Figure) -> None:
        content = _page(figure) if suffix == ".html" else _image(figure, file)
        with replacing(file) as stream:
            stream.write(content)

    return write


def _page(figure: Figure) -> bytes:
    # Plotly's toolbar would otherwise offer to upload the user's results.
    config = {"displaylogo": False, "showSendToCloud": False}
    page: str = figure.to_html(config=config, include_plotlyjs=True, div_id="chart")
    return page.encode("utf-8")


def _image(figure: Figure, file: Path) -> bytes:
    import kaleido
    from kaleido.errors import BrowserClosedError, BrowserFailedError, ChromeNotFoundError

    form = file.suffix.lower()[1:]
    size = {side: pixels for side in ("width", "height") if (pixels := figure.layout[side])}
    options = {"format": form, "scale": 2 if form == "png" else 1, **size}
    try:
        # Kaleido would fetch MathJax from the internet.
        return bytes(kaleido.calc_fig_sync(figure, opts=options, kopts={"mathjax": False}))
    except (ChromeNotFoundError, BrowserFailedError, BrowserClosedError, TimeoutError) as error:
        raise PonderaError(
            f"{file}: an image needs Chrome, which is missing or did not run. Install Chrome or "
            f"Chromium, name it in the variable BROWSER_PATH, {_OR_A_PAGE}"
        ) from error
