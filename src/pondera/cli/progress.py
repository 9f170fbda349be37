"""Progress on a terminal's standard error, once work has gone on for half a second."""

from __future__ import annotations

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from pondera.base.progress import Advance
from pondera.base.text import printable

if TYPE_CHECKING:
    from rich.progress import Progress

DELAY, _REFRESH = 0.5, 0.1  # seconds


@dataclass(eq=False)
class _Task:
    title: str
    total: float | None
    done: float = 0.0


class Display:
    """Shows the innermost task that is running. Work only counts; a thread of ours draws."""

    def __init__(self) -> None:
        self._tasks: list[_Task] = []
        self._lock = threading.Lock()

    @contextmanager
    def task(self, title: str, total: float | None) -> Iterator[Advance]:
        task = _Task(printable(title), total)

        def advance(amount: float) -> None:
            with self._lock:
                task.done += amount

        is_shown = not self._tasks and sys.stderr.isatty()
        self._tasks.append(task)
        try:
            with self._drawing(is_shown):
                yield advance
        finally:
            self._tasks.remove(task)

    @contextmanager
    def _drawing(self, is_shown: bool) -> Iterator[None]:
        over = threading.Event()
        painter = threading.Thread(target=self._paint, args=(over,), daemon=True)
        if is_shown:
            painter.start()
        try:
            yield
        finally:
            over.set()
            if is_shown:
                painter.join()  # the line is cleared before anything else is printed

    def _paint(self, over: threading.Event) -> None:
        if over.wait(DELAY):
            return
        with _rich_progress() as progress:
            shown, line = None, progress.add_task("", visible=False)
            while not over.is_set():
                task = self._tasks[-1]
                if task is not shown:
                    progress.remove_task(line)
                    shown, line = task, progress.add_task(task.title, total=task.total)
                progress.update(line, completed=task.done, refresh=True)
                over.wait(_REFRESH)


def _rich_progress() -> Progress:
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn

    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        console=Console(stderr=True),
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
