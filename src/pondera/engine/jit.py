"""Kernels that run as plain Python until compiling them pays.

Loading Numba takes most of a second, and a textbook problem takes milliseconds without it.
So each kernel is an ordinary function, and is compiled once the process has spent a small
allowance on interpreting.

The first compiling after installing takes seconds for each kernel. So a kernel is interpreted
further, until that has cost about as long. The cost is added up over all processes, or one who
runs only short commands would never get the faster form.

Numba's disk cache watches only a kernel's own file. Keep its helpers in that file, and after
changing a constant in `codes`, delete the engine's `__pycache__`.
"""

import threading
from collections.abc import Callable
from math import inf
from pathlib import Path
from time import monotonic, thread_time
from typing import Any, Generic, ParamSpec, TypeVar

from pondera.base import progress
from pondera.engine import threads

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")
_Function = TypeVar("_Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_lock, _loading = threading.Lock(), threading.Lock()
_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []
# In microseconds of interpreting:
_LOADING = 700_000  # Numba
_COMPILING = 2_000_000  # one kernel
_TICK = 1000  # a byte of a tally, and the least that a job counts for
_allowance = 30_000.0


class _Patience:
    """How much may be interpreted at a stretch to put off compiling. More than that is a loop."""

    _PAUSE = 2.0  # seconds, which show that a person is asking

    def __init__(self, microseconds: float) -> None:
        self._most, self._spent, self._last = microseconds, 0.0, -inf

    def lasts(self) -> bool:
        if monotonic() - self._last > self._PAUSE:
            self._spent = 0.0
        if self._spent >= self._most:
            self._most = 0.0  # for good
        return self._most > 0

    def spend(self, microseconds: float) -> None:
        self._spent, self._last = self._spent + max(microseconds, _TICK), monotonic()


_patience = _Patience(250_000)


def expect_few_jobs() -> None:
    """Say that someone waits for each answer, so that only long work is worth compiling for."""
    allow(_LOADING, patience=inf)


def allow(microseconds: float, patience: float = 0.0) -> None:
    """Set how much more may be interpreted, and how much after that to put off a first compile."""
    global _allowance, _patience
    _allowance, _patience = microseconds, _Patience(patience)


def helper(function: _Function) -> _Function:
    """Mark a function that kernels call. It allocates nothing, so it counts no references."""
    _unregistered.append((function, {"_nrt": False}))
    return function


def summing_helper(function: _Function) -> _Function:
    """Mark a helper whose sums may be taken in any order, which lets them vectorise."""
    _unregistered.append((function, {"_nrt": False, "fastmath": {"reassoc", "contract"}}))
    return function


class Kernel(Generic[_Arguments, _Value]):
    """A function over arrays and numbers that gives the same answer compiled or not."""

    def __init__(self, function: Callable[_Arguments, _Value]) -> None:
        self._function = function
        self.interpreted: Callable[_Arguments, _Value] = self._interpret
        self._compiled: Callable[_Arguments, _Value] | None = None
        source = Path(function.__code__.co_filename)
        self._tally = source.parent / "__pycache__" / f"{source.stem}.{function.__name__}.tally"

    def costing(self, microseconds: float) -> Callable[_Arguments, _Value]:
        """Return the form to call for a job that would take about this long interpreted."""
        global _allowance
        if microseconds < _allowance:
            _allowance -= microseconds
            return self.interpreted
        _allowance = 0.0
        if self._compiled is not None:
            return self._compiled
        if _patience.lasts() and microseconds < self._left_after(0):
            return self.interpreted
        return self._compile_and_call

    def _interpret(self, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Value:
        start = thread_time()  # since an estimate can be many times too high
        value = self._function(*args, **kwargs)
        if not _allowance:
            _patience.spend(microseconds := 1e6 * (thread_time() - start))
            self._left_after(microseconds + _TICK)
        return value

    def _left_after(self, microseconds: float) -> float:
        """Add to the time interpreted since installing, and return what it is short of compiling.

        The tally is the length of a file, to which processes can add at the same time.
        """
        try:
            self._tally.parent.mkdir(exist_ok=True)
            with self._tally.open("ab") as tally:
                left = max(_COMPILING - _TICK * tally.tell(), 0)
                tally.write(bytes(int(min(microseconds, left) / _TICK)))
        except OSError:  # a read-only installation, whose kernels may well be cached elsewhere
            return 0.0
        return max(left - microseconds, 0.0)

    def _compile_and_call(self, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Value:
        with _lock:
            if self._compiled is None:
                with progress.task("Preparing the engine (slow only after installing)"):
                    self._compiled = _compiled(self._function, args)
                self._left_after(inf)  # later processes find it in the cache
        return self._compiled(*args, **kwargs)


def _load_numba() -> None:
    from numba.extending import register_jitable

    with _loading:
        while _unregistered:
            waiting, options = _unregistered.pop()
            register_jitable(**_OPTIONS, **options)(waiting)


def _compiled(function: _Function, args: tuple[Any, ...]) -> Any:
    # Ctrl-C reaches only the main thread, and an import of Numba that it cuts cannot be repeated.
    threads.pool().submit(_load_numba).result()
    import numba

    try:
        dispatcher = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # no folder, not even the user's own, can hold the cache
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        dispatcher.compile(tuple(map(numba.typeof, args)))
    return dispatcher
