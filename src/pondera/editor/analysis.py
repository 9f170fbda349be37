"""What every analysis panel has: options, a run that can be cancelled, and its result."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from nicegui import ui

import pondera
from pondera.base.errors import PonderaError
from pondera.base.progress import Advance, reported_to
from pondera.base.result import Result
from pondera.data.files import for_spreadsheets
from pondera.economics.doubts import doubts
from pondera.economics.export import table_of
from pondera.editor.calls import Call
from pondera.editor.controls import box, button, choice, field, sentence
from pondera.editor.desk import Desk
from pondera.editor.properties import COUNTINGS
from pondera.editor.typed import number
from pondera.model import Kind, Model

Read = Callable[[], Any]
# Works off the event loop, and returns what shows it.
Output = Callable[[Any], Callable[[], object]]


def number_box(label: str, value: object = None) -> Read:
    """Add a box, and return how to read it: a number, or None if it is blank."""
    made = field(label, value)
    return lambda: number(made.value, repr(label)) if made.value.strip() else None


def wtp_box(model: Model) -> Read:
    return number_box("Willingness to pay") if model.criteria else lambda: None


def timing_boxes(model: Model) -> Read:
    """Add boxes that override a Markov model's own timing, and return how to read them."""
    if model.kind is not Kind.MID:
        return dict

    def read() -> dict[str, Any]:
        given = {name: rate() for name, rate in rates.items()}
        discount = {name: round(p / 100, 14) for name, p in given.items() if p is not None}
        return {"horizon": horizon(), "counting": counting.value, "discount": discount or None}

    horizon = number_box("Other horizon")
    counting = choice("Other counting", COUNTINGS, None, clearable=True)
    rates = {name: number_box(f"% discount of {name}") for name in model.criteria}
    return read


def show_doubts(desk: Desk) -> None:
    """Add a line on what is unlikely to be meant, such as a value far from its distribution."""

    def look() -> None:
        try:
            note.set_text("\n".join(map(sentence, doubts(desk.model))))
        except PonderaError as error:
            note.set_text(sentence(error))

    note = ui.label().classes("warning")
    desk.watchers.append(look)
    look()


def table(result: Result) -> Callable[[], object]:
    def download() -> None:
        rows = for_spreadsheets(table_of(result)).write_csv(include_bom=True)
        ui.download.content(rows.encode(), f"{type(result).__name__.lower()}.csv")

    def show() -> None:
        ui.html(markup, sanitize=False).classes("scroll")  # the library has escaped every name
        button("Download the table", download)

    markup = result._repr_html_()
    return show


def chart(result: Result) -> Callable[[], object]:
    figure = pondera.plot(result).update_layout(width=None).to_dict()
    figure["config"] = {"displaylogo": False, "responsive": True}
    return lambda: ui.plotly(figure).classes("chart")


def picture(subject: Any) -> Callable[[], object]:
    markup = pondera.draw(subject)._repr_html_()
    return lambda: ui.html(markup, sanitize=False)


class _Cancelled(BaseException):
    """Unwinds the work as an interrupt does."""


class _Run:
    def __init__(self) -> None:
        self.is_cancelled, self.status = False, "Working…"

    @contextmanager
    def task(self, title: str, total: float | None) -> Iterator[Advance]:
        done = 0.0

        def advance(amount: float) -> None:
            nonlocal done
            done += amount
            self.status = f"{title}: {done / total:.0%}" if total else f"{title}…"
            if self.is_cancelled:
                raise _Cancelled

        advance(0)
        yield advance


class Analysis:
    """A Run button. `plan` reads the options, and returns the call and how to show its result."""

    def __init__(self, desk: Desk, plan: Callable[[], tuple[Call, list[Output]]]) -> None:
        self._desk, self._plan = desk, plan
        self._model: Model | None = None
        self._asked: object = None
        self._run = _Run()
        with box("line"):
            self._start = button("Run", self._go, is_main=True)
            with box("line grow") as self._progress:
                ui.spinner()
                status = ui.label().classes("muted grow")
                button("Cancel", self._cancel)
        ui.timer(0.2, lambda: status.set_text(self._run.status))
        ui.timer(0.3, self._check_age)
        self._note = ui.label().classes("warning")
        self._body = box("stack")
        self._set_busy(False)
        desk.watchers.append(self._check_age)

    async def _go(self) -> None:
        def work() -> list[Callable[[], object]]:
            with reported_to(run.task):
                result = call.run(model)
                return [output(result) for output in outputs]

        run = self._run = _Run()
        model, self._model = self._desk.model, None
        self._body.clear()
        self._note.set_text("")
        self._set_busy(True)
        try:
            call, outputs = self._plan()
            shows = await asyncio.to_thread(work)
        except _Cancelled:
            return
        except PonderaError as error:
            if not run.is_cancelled:
                self._note.set_text(sentence(error))
            return
        finally:
            if run is self._run:
                self._set_busy(False)
        if not run.is_cancelled and not self._body.is_deleted:
            with self._body:
                for show in shows:
                    show()
                ui.label(str(call)).classes("code")
            self._model, self._asked = model, (call, outputs)
            self._check_age()

    def _cancel(self) -> None:
        self._run.is_cancelled = True
        self._set_busy(False)
        self._note.set_text("Cancelled.")

    def _set_busy(self, is_busy: bool) -> None:
        self._start.set_enabled(not is_busy)
        self._progress.set_visibility(is_busy)

    def _check_age(self) -> None:
        if self._model is None:
            return
        try:
            is_as_asked = self._plan() == self._asked
        except PonderaError:
            is_as_asked = False
        is_current = self._model is self._desk.model
        what = "options have" if is_current else "model has"
        note = f"The {what} changed since this result. Run it again."
        self._note.set_text("" if is_current and is_as_asked else note)
