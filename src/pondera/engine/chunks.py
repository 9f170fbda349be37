"""Work on many draws, cut into chunks of bounded memory and run on threads or any executor."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from itertools import islice
from numbers import Integral
from typing import TypeVar

from pondera.base import progress
from pondera.base.errors import PonderaError
from pondera.engine import threads

_Result = TypeVar("_Result")

_MOST_NUMBERS = 2**21  # in the memory of one chunk
_MOST_WORK = 3e8  # multiplications in one chunk, after which an interrupt is heard
_WORTH_THREADS = 3e6
_LONGEST, _LONGEST_SENT, _SHORTEST = 8192, 32_768, 16
_IN_FLIGHT = 256  # chunks with an executor, whose number of workers is its own affair


def spans(
    count: int, chunk: int | None, size: int, work: int, executor: Executor | None
) -> list[slice]:
    """Cut draws that each hold `size` numbers and take `work` multiplications."""
    if chunk is None:
        longest = _LONGEST if executor is None else _LONGEST_SENT
        longest = max(_SHORTEST, min(longest, _MOST_NUMBERS // size, int(_MOST_WORK // (work + 1))))
        shares = threads.available() if count * work > _WORTH_THREADS else 1
        chunk = -(-count // (shares * -(-count // (shares * longest))))  # all equally long
    elif not isinstance(chunk, Integral) or chunk < 1:
        raise PonderaError(f"a chunk must be a whole number of draws, 1 or more, not {chunk!r}.")
    return [slice(start, min(start + chunk, count)) for start in range(0, count, chunk)]


@contextmanager
def results(
    jobs: Iterable[Callable[[], _Result]], count: int, executor: Executor | None, title: str
) -> Iterator[Iterator[_Result]]:
    """Give the jobs' results in order. Those not yet started are dropped when the block is left."""
    if executor is not None and not hasattr(executor, "submit"):
        raise PonderaError(
            f"an executor needs a submit method, and {executor!r:.60} has none. "
            "Give a concurrent.futures.Executor, or a Dask client."
        )
    ahead = threads.available() if executor is None else _IN_FLIGHT
    pending: deque[Future[_Result]] = deque()

    def in_order(jobs: Iterator[Callable[[], _Result]]) -> Iterator[_Result]:
        if executor is None and min(count, ahead) == 1:
            yield from (job() for job in jobs)
            return
        submit = (executor or threads.pool()).submit
        pending.extend(map(submit, islice(jobs, ahead)))
        while pending:
            result = pending[0].result()
            pending.popleft()
            pending.extend(map(submit, islice(jobs, 1)))
            yield result

    def reported(advance: progress.Advance) -> Iterator[_Result]:
        for result in in_order(iter(jobs)):
            advance(1)
            yield result

    with progress.task(title, count) as advance:
        try:
            yield reported(advance)
        finally:
            for future in pending:
                future.cancel()
