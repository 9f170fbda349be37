"""Work on many draws, cut into chunks of bounded memory and run on threads or any executor."""

import sys
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import BrokenExecutor, CancelledError, Executor
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from numbers import Integral
from typing import Any, TypeVar

from pondera.base import progress
from pondera.base.errors import PonderaError
from pondera.engine import threads

_Result = TypeVar("_Result")

_MOST_NUMBERS = 2**21  # in the memory of one chunk
_MOST_WORK = 1e9  # multiplications in one chunk, after which an interrupt is heard
_WORTH_THREADS = 3e6
_LONGEST, _LONGEST_SENT, _SHORTEST = 8192, 32_768, 16
_AHEAD = 4  # chunks sent for each worker, so that none waits for its next


def spans(
    count: int, chunk: int | None, size: int, work: int, executor: Executor | None
) -> list[slice]:
    """Cut draws that each hold `size` numbers and take `work` multiplications."""
    if chunk is None:
        longest = _LONGEST if executor is None else _LONGEST_SENT
        longest = max(_SHORTEST, min(longest, _MOST_NUMBERS // size, int(_MOST_WORK // (work + 1))))
        shares = _workers_of(executor).count() if count * work > _WORTH_THREADS else 1
        chunk = -(-count // (shares * -(-count // (shares * longest))))  # all equally long
    elif not isinstance(chunk, Integral) or chunk < 1:
        raise PonderaError(f"a chunk must be a whole number of draws, 1 or more, not {chunk!r}.")
    return [slice(start, min(start + chunk, count)) for start in range(0, count, chunk)]


@contextmanager
def results(
    jobs: Iterable[partial[_Result]], count: int, executor: Executor | None, title: str
) -> Iterator[Iterator[_Result]]:
    """Give the jobs' results in order. Those not yet started are dropped when the block is left.

    All jobs have the same first argument, so that a cluster need be sent it only once.
    """
    workers, pending = _workers_of(executor), deque[Any]()

    def in_order(jobs: Iterator[partial[_Result]]) -> Iterator[_Result]:
        if executor is None and min(count, workers.count()) == 1:
            yield from (job() for job in jobs)
            return
        pending.extend(map(workers.submit, islice(jobs, workers.ahead())))
        while pending:
            result = pending[0].result()
            pending.popleft()
            pending.extend(map(workers.submit, islice(jobs, 1)))
            yield result

    def reported(advance: progress.Advance) -> Iterator[_Result]:
        for result in in_order(iter(jobs)):
            advance(1)
            yield result

    with progress.task(title, count) as advance:
        try:
            yield reported(advance)
        except workers.failures as error:
            raise PonderaError(
                f"the executor did not finish the work ({type(error).__name__}). Check that it "
                "still runs and that its workers have enough memory, or use smaller chunks."
            ) from error
        finally:
            workers.drop(pending)


class _Workers:
    """Any executor."""

    failures: tuple[type[BaseException], ...] = (BrokenExecutor, CancelledError)

    def __init__(self, executor: Any) -> None:
        self._executor = executor

    def count(self) -> int:
        # The standard library's pools have no public way to tell.
        return int(getattr(self._executor, "_max_workers", threads.available()))

    def ahead(self) -> int:
        return _AHEAD * self.count()

    def submit(self, job: partial[Any]) -> Any:
        return self._executor.submit(job)

    def drop(self, futures: Sequence[Any]) -> None:
        for future in reversed(futures):  # or dropping one would let the next one start
            future.cancel()


class _Threads(_Workers):
    """Our own pool, which starts at once all that it is given."""

    def count(self) -> int:
        return threads.available()

    def ahead(self) -> int:
        return self.count()


class _Cluster(_Workers):
    """A Dask client. Jobs are wrapped, or Dask would search their arguments and hash them."""

    def __init__(self, client: Any, placement: dict[str, Any]) -> None:
        from distributed import KilledWorker
        from distributed.comm.core import CommClosedError

        super().__init__(client)
        self.failures = (CancelledError, KilledWorker, CommClosedError)
        # Without a fifo_timeout of 0, jobs that are sent together run in any order.
        self._submit = partial(client.submit, **placement | {"pure": False, "fifo_timeout": 0})
        self._common: list[Any] = []

    def count(self) -> int:
        return sum(self._executor.nthreads().values()) or super().count()  # it may yet grow

    def submit(self, job: partial[Any]) -> Any:
        common, *own = job.args
        if not self._common:
            # As a task, unlike scattered data, it outlives the workers that hold it.
            with warnings.catch_warnings():
                warnings.filterwarnings("ignore", "Sending large graph")
                self._common.append(self._submit(partial(_common_part, common)))
        return self._submit(partial(_chunk, job.func, own, job.keywords), *self._common)

    def drop(self, futures: Sequence[Any]) -> None:
        if self._common and self._executor.status == "running":
            with suppress(OSError):  # a scheduler that is gone has nothing left to drop
                self._executor.cancel([*futures, *self._common])


def _workers_of(executor: Any) -> _Workers:
    if executor is None:
        return _Threads(threads.pool())
    if dask := sys.modules.get("distributed"):
        if isinstance(executor, dask.Client):
            return _Cluster(executor, {})
        if isinstance(executor, dask.cfexecutor.ClientExecutor):
            return _Cluster(executor._client, executor._kwargs)
    if not hasattr(executor, "submit"):
        raise PonderaError(
            f"an executor needs a submit method, and {executor!r:.60} has none. "
            "Give a concurrent.futures.Executor, or a Dask client."
        )
    return _Workers(executor)


def _common_part(value: object) -> object:
    return value


def _chunk(
    function: Callable[..., _Result], own: Sequence[Any], keywords: dict[str, Any], common: object
) -> _Result:
    return function(common, *own, **keywords)
