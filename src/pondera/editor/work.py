"""Work off the event loop, with its progress and a Cancel button."""

import asyncio
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from typing import TypeVar

from nicegui import ui

from pondera.base.progress import Advance, reported_to
from pondera.editor.controls import box, button

_Result = TypeVar("_Result")


class _Cancelled(BaseException):
    """Unwinds the work as an interrupt does."""


@dataclass
class _Task:
    title: str
    total: float | None
    done: float = 0.0


class _Run:
    """Hears of the progress of some work, and stops it there once `is_cancelled`."""

    def __init__(self, is_abandoned: Callable[[], bool]) -> None:
        self.is_cancelled, self._is_abandoned = False, is_abandoned
        self._tasks: list[_Task] = []

    @property
    def is_wanted(self) -> bool:
        return not (self.is_cancelled or self._is_abandoned())

    @property
    def status(self) -> str:
        """Tell of the outermost task that has a size, since those inside it come and go."""
        tasks = list(self._tasks)
        for task in tasks:
            if task.total:
                return f"{task.title}: {task.done / task.total:.0%}"
        return f"{tasks[-1].title if tasks else 'Working'}…"

    @contextmanager
    def task(self, title: str, total: float | None) -> Iterator[Advance]:
        def advance(amount: float) -> None:
            task.done += amount
            if not self.is_wanted:
                raise _Cancelled

        self._tasks.append(task := _Task(title, total))
        try:
            advance(0)
            yield advance
        finally:
            self._tasks.pop()


class Work:
    """A cancelled job goes on until it next reports its progress, which may take long.

    Only `waits` for that if the job changes something that others will use.
    """

    def __init__(self, *, waits: bool) -> None:
        self._waits, self._given_up = waits, asyncio.Event()
        self._run: _Run | None = None
        with box("line working") as self._line:
            ui.spinner()
            self._status = ui.label().classes("muted grow")
            button("Cancel", self._cancel)
        self._line.set_visibility(False)
        ui.timer(0.2, self._tell)

    @property
    def is_running(self) -> bool:
        return self._run is not None

    async def do(self, job: Callable[[], _Result]) -> _Result | None:
        """Return what the job gives, or None if Cancel, or leaving the page, stopped it."""

        def watched() -> _Result | None:
            with suppress(_Cancelled), reported_to(run.task):
                return job()
            return None

        run = self._run = _Run(lambda: self._line.is_deleted)
        self._given_up.clear()
        self._tell()
        self._line.set_visibility(True)
        working = asyncio.create_task(asyncio.to_thread(watched))
        giving_up = asyncio.create_task(self._given_up.wait())
        try:
            await asyncio.wait([working, giving_up], return_when=asyncio.FIRST_COMPLETED)
            result = working.result() if working.done() else None
            return result if self._waits or run.is_wanted else None
        finally:
            working.cancel()
            giving_up.cancel()
            self._run = None
            if not self._line.is_deleted:
                self._line.set_visibility(False)

    def _tell(self) -> None:
        if self._run:
            self._status.set_text("Cancelling…" if self._run.is_cancelled else self._run.status)

    def _cancel(self) -> None:
        if self._run:
            self._run.is_cancelled = True
            if not self._waits:
                self._given_up.set()
