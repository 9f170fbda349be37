"""A peer in a process of its own, since it cannot be interrupted and may take all the memory."""

import multiprocessing
import resource
import time

import psutil
from harness import REPEAT_SECONDS, repeated, timed

MEMORY_GIB = 6


def cap_memory():
    """Let this process take only so much more."""
    cap = psutil.Process().memory_info().vms + MEMORY_GIB * 2**30
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))


def timed_if_it_fits(work, *arguments):
    """Return `timed`, or None if the memory runs out."""
    try:
        return timed(work, *arguments)
    except Exception as error:
        if not _is_out_of_memory(error):
            raise
    return None


def _is_out_of_memory(error):
    return isinstance(error, MemoryError) or "bad_alloc" in str(error)


class Apart:
    """Starts `work(*arguments)` in a fork, where Polars and Pondera's threads cannot be used.

    A reply is None if the time or the memory ran out, and the process is then gone.
    """

    def __init__(self, work, *arguments):
        context = multiprocessing.get_context("fork")
        self._pipe, theirs = context.Pipe()
        ends = self._pipe, theirs
        self._process = context.Process(target=_serve, args=(*ends, work, arguments), daemon=True)
        self._process.start()
        self._asked = time.perf_counter()
        theirs.close()

    def wait(self, seconds):
        """Return the seconds that the work took, allowing it so many since it began."""
        try:
            if not self._pipe.poll(max(0, self._asked + seconds - time.perf_counter())):
                return self.stop()
            reply = self._pipe.recv()
        except EOFError:
            return self.stop()
        if isinstance(reply, Exception):
            raise reply
        return reply

    def call(self, function, *arguments, seconds):
        """Return `function(result of the work, *arguments)`."""
        self._pipe.send((function, arguments))
        self._asked = time.perf_counter()
        return self.wait(seconds)

    def outcome(self, seconds):
        """Return the work's seconds and its result, as `timed` does, and end the process."""
        with self:
            taken = self.wait(seconds)
            return taken and (taken, self.call(_itself, seconds=60))

    def stop(self):
        self._process.kill()
        self._process.join()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.stop()


def timed_apart(work, seconds, repeats=3):
    """Return the seconds and the result of a peer's work, or None if one run passes the caps.

    A fork is slow to touch its memory at first, so quick work is timed again.
    """
    with Apart(lambda: work) as apart:
        apart.wait(60)
        once = apart.call(_repeated, 1, seconds=seconds)
        if once is None or once[0] > REPEAT_SECONDS / 2:
            return once
        return apart.call(_repeated, repeats, seconds=60)


def _itself(result):
    return result


def _repeated(work, repeats):
    return repeated(lambda: timed(work), repeats)


def _serve(callers_end, pipe, work, arguments):
    callers_end.close()  # so that this process ends with its caller
    cap_memory()
    try:
        seconds, result = timed(work, *arguments)
        pipe.send(seconds)
        while True:
            function, arguments = pipe.recv()
            pipe.send(function(result, *arguments))
    except Exception as error:
        pipe.send(None if _is_out_of_memory(error) else RuntimeError(repr(error)))
