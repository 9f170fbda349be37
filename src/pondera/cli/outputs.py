"""Where a result goes: to the console, and to files whose names are checked before the work."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NotRequired, Protocol, TypedDict

import pondera
from pondera.base import progress
from pondera.base.errors import PonderaError
from pondera.base.result import Result
from pondera.cli import console
from pondera.cli.arguments import require_free, require_model_file

if TYPE_CHECKING:
    import polars as pl

    from pondera.model import Model


class Destinations(TypedDict):
    """As they were typed."""

    as_json: bool
    output: Path | None
    plot: NotRequired[Path | None]
    chart: NotRequired[str | None]


def destinations_in(typed: dict[str, Any]) -> Destinations:
    """Remove the destinations from a command's options, and return them."""
    found: Any = {name: typed.pop(name) for name in Destinations.__annotations__ if name in typed}
    return found  # type: ignore[no-any-return]


class Outputs:
    """A result is always printed. Its table and its chart are saved as well if they are named."""

    def __init__(self, asked: Destinations, *inputs: str | Path) -> None:
        self.as_json, self._kind = asked["as_json"], asked.get("chart")
        table, chart = asked["output"], asked.get("plot")
        if self._kind is not None and chart is None:
            raise PonderaError("--chart chooses what --plot draws. Give --plot a file.")
        for path in filter(None, (table, chart)):
            require_free(path, *inputs)
        self._write_table = None if table is None else _table_writer(table)
        self._write_chart = None if chart is None else _chart_writer(chart)

    def deliver(self, result: Result) -> None:
        self.save_table(result)
        console.show(result, as_json=self.as_json)
        self.save_chart(result)  # last, since a chart can fail where the numbers do not

    def deliver_part(self, part: Result, origin: Result, under: Sequence[str]) -> None:
        """Give what was derived from another result, `under` lines that say what it rests on."""
        self.save_table(part, origin)
        console.show(part, as_json=self.as_json, under=under)

    def save_table(self, result: Result, origin: Result | None = None) -> None:
        if self._write_table is not None:
            from pondera.economics.export import table_of

            with progress.task("Writing the table"):
                self._write_table(table_of(result, origin))

    def save_chart(self, result: Result, **options: Any) -> None:
        if self._write_chart is not None:
            from pondera.views.charts import plot

            with progress.task("Drawing the chart"):
                self._write_chart(plot(result, self._kind, **options))


class _Report(Protocol):
    def to_dict(self) -> dict[str, Any]: ...


class ModelOutput:
    """A new model is not printed, so its report always says whether it was saved."""

    def __init__(self, path: Path | None, *inputs: str | Path) -> None:
        if path is not None:
            require_model_file(path, *inputs)
        self._path = path

    def deliver(self, model: Model, report: _Report, *, as_json: bool) -> None:
        fate = "The model was not saved. To keep it, add -o FILE, as in -o model.toml."
        if self._path is not None:
            pondera.save(model, self._path)
            fate = f"Saved the model as {self._path}."
        if as_json:
            console.say_json(report.to_dict() | {"saved": self._path})
        else:
            console.say(f"{report}\n\n{fate}")


def _table_writer(path: Path) -> Callable[[pl.DataFrame], None]:
    from pondera.data.files import table_writer

    return table_writer(path)


def _chart_writer(path: Path) -> Callable[[Any], None]:
    from pondera.views.charts import chart_writer

    return chart_writer(path)
