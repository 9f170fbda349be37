"""Work off the event loop, with its progress and a Cancel button."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from nicegui import ui

from pondera.base.progress import reported_to
from pondera.editor.analysis import Cancelled, Run
from pondera.editor.controls import box, button

_Result = TypeVar("_Result")


class Work:
    """A cancelled job goes on until it next reports its progress, which may take long.

    Only `waits` for that if the job changes something that others will use.
    """

    def __init__(self, *, waits: bool) -> None:
        self._waits, self._given_up = waits, asyncio.Event()
        self._run: Run | None = None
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
            with suppress(Cancelled), reported_to(run.task):
                return job()
            return None

        run = self._run = Run(lambda: self._line.is_deleted)
        self._given_up.clear()
        self._tell()
        self._line.set_visibility(True)
        working = asyncio.create_task(asyncio.to_thread(watched))
        giving_up = asyncio.create_task(self._given_up.wait())
        try:
            await asyncio.wait([working, giving_up], return_when=asyncio.FIRST_COMPLETED)
            return working.result() if working.done() else None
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
