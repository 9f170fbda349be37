"""Work off the event loop, with its progress and a Cancel button."""

import asyncio
from collections.abc import Callable
from typing import TypeVar

from nicegui import ui

from pondera.base.progress import reported_to
from pondera.editor.analysis import Cancelled, Run
from pondera.editor.controls import box, button

_Result = TypeVar("_Result")


class Work:
    def __init__(self) -> None:
        self._run: Run | None = None
        with box("line working") as self._line:
            ui.spinner()
            self._status = ui.label().classes("muted grow")
            button("Cancel", self._cancel)
        self._line.set_visibility(False)
        ui.timer(0.2, lambda: self._run and self._status.set_text(self._run.status))

    @property
    def is_running(self) -> bool:
        return self._run is not None

    async def do(self, job: Callable[[], _Result]) -> _Result | None:
        """Return what the job gives, or None if Cancel, or leaving the page, stopped it."""

        def watched() -> _Result:
            with reported_to(run.task):
                return job()

        run = self._run = Run(lambda: self._line.is_deleted)
        self._status.set_text(run.status)
        self._line.set_visibility(True)
        try:
            return await asyncio.to_thread(watched)
        except Cancelled:
            return None
        finally:
            self._run = None
            if not self._line.is_deleted:
                self._line.set_visibility(False)

    def _cancel(self) -> None:
        if self._run:
            self._run.is_cancelled = True
