"""Progress of long work, told to whichever front end listens. Silent by default."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from contextvars import ContextVar
from typing import TypeAlias

Advance: TypeAlias = Callable[[float], None]  # takes the amount done since the last call
Listener: TypeAlias = Callable[[str, float | None], AbstractContextManager[Advance]]

_listener: ContextVar[Listener | None] = ContextVar("progress", default=None)


@contextmanager
def reported_to(listener: Listener | None) -> Iterator[None]:
    """Have `listener(title, total)` open each task that starts inside this block."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


def task(title: str, total: float | None = None) -> AbstractContextManager[Advance]:
    """Open a piece of work that may be long. `total` is None when its size is unknown."""
    listener = _listener.get()
    return listener(title, total) if listener else nullcontext(lambda _: None)
