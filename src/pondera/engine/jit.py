"""Kernels that run as plain Python until compiling them pays.

Loading Numba takes most of a second, and a textbook problem takes milliseconds without it.
So each kernel is an ordinary function, and is compiled once the process has spent a small
allowance on interpreting.

Numba's disk cache watches only a kernel's own file. Keep its helpers in that file, and after
changing a constant in `codes`, delete the engine's `__pycache__`.
"""

import threading
from collections.abc import Callable
from typing import Any, Generic, ParamSpec, TypeVar

from pondera.base import progress

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")
_Function = TypeVar("_Function", bound=Callable[..., Any])

_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}
_lock = threading.Lock()
_unregistered: list[tuple[Callable[..., Any], dict[str, Any]]] = []
_allowance = 30_000.0  # microseconds of interpreting


def expect_few_jobs() -> None:
    """Say that the process will end soon, so that only long work is worth loading Numba for."""
    allow(700_000)


def allow(microseconds: float) -> None:
    """Set how much more work may be interpreted."""
    global _allowance
    _allowance = microseconds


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
        self.interpreted = function
        self._compiled: Callable[_Arguments, _Value] | None = None

    def costing(self, microseconds: float) -> Callable[_Arguments, _Value]:
        """Return the form to call for a job that would take about this long interpreted."""
        global _allowance
        if microseconds < _allowance:
            _allowance -= microseconds
            return self.interpreted
        _allowance = 0.0
        return self._compiled or self._compile_and_call

    def _compile_and_call(self, *args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Value:
        with _lock:
            if self._compiled is None:
                with progress.task("Preparing the engine (slow only after installing)"):
                    self._compiled = _compiled(self.interpreted, args)
        return self._compiled(*args, **kwargs)


def _compiled(function: _Function, args: tuple[Any, ...]) -> Any:
    import numba
    from numba.extending import register_jitable

    while _unregistered:
        waiting, options = _unregistered.pop()
        register_jitable(**_OPTIONS, **options)(waiting)
    try:
        dispatcher = numba.njit(cache=True, nogil=True, **_OPTIONS)(function)
    except RuntimeError:  # no folder, not even the user's own, can hold the cache
        dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    if not numba.config.DISABLE_JIT:
        dispatcher.compile(tuple(map(numba.typeof, args)))
    return dispatcher
