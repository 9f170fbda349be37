"""Refusing a job that cannot fit, before anything is allocated."""

from contextlib import suppress
from pathlib import Path

from pondera.base.errors import TooLarge

_ALWAYS_FITS = 64 * 2**20  # below this, asking the system costs more than the job
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_UNITS = ("bytes", "KiB", "MiB", "GiB", "TiB", "PiB", "EiB")


def available() -> float:
    """Return the bytes that this process can still take without swapping."""
    import psutil

    free, process = float(psutil.virtual_memory().available), psutil.Process()
    with suppress(OSError, ValueError):  # outside a container, or in one with no limit
        free = min(free, int(_CONTAINER_LIMIT.read_text()) - process.memory_info().rss)
    if hasattr(psutil, "RLIMIT_AS"):
        ceiling, _ = process.rlimit(psutil.RLIMIT_AS)
        if ceiling != psutil.RLIM_INFINITY:
            free = min(free, ceiling - process.memory_info().vms)
    return free


def fits(needed: float) -> bool:
    """Say whether `needed` bytes can be allocated."""
    return needed <= _ALWAYS_FITS or needed <= available()


def require(needed: float, job: str, advice: str) -> None:
    """Raise `TooLarge` unless `needed` bytes can be allocated."""
    if not fits(needed):
        needed = float(min(needed, 1e300))
        raise TooLarge(
            f"{job} needs {in_units(needed)} of memory, and {in_units(available())} is free. "
            f"{advice}",
            needed,
        )


def in_units(size: float) -> str:
    """Write a number of bytes in the largest unit that it fills.

    >>> in_units(3.5 * 2**30)
    '3.5 GiB'
    """
    power = sum(size >= 1024.0**step for step in range(1, len(_UNITS)))
    return f"{size / 1024.0**power:.4g} {_UNITS[power]}"
