"""Memory in which programs run, kept between queries because fresh pages are slow."""

import weakref

import numpy as np

from pondera.base.arrays import Floats, Ints
from pondera.engine.codes import TILE
from pondera.engine.kernels import widen
from pondera.engine.network import Network

_MOST_KEPT = 2**25  # cells, over all idle workspaces
_NO_SCALES: Ints = np.empty(0, dtype=np.int64)
_idle: list["Workspace"] = []


class Workspace:
    """A network's tables followed by room to work. One thread of one query uses it at a time."""

    __slots__ = ("_holds", "cells", "offsets", "scales")

    def __init__(self, size: int, *, wide: bool = False) -> None:
        self.cells = _aligned(size)
        self.scales = np.zeros(size, dtype=np.int64) if wide else _NO_SCALES
        self.offsets: Ints = np.empty((3, 0), dtype=np.int64)
        self._holds: weakref.ref[Network] | None = None

    def load(self, network: Network) -> None:
        if self._holds is None or self._holds() is not network:
            self._holds = None  # in case of an interrupt
            self.write(0, network.cells)
            longest = int(network.structure.sizes.max(initial=TILE))
            self.offsets = np.empty((3, 2 * longest + 8), dtype=np.int64)
            self._holds = weakref.ref(network)

    def write(self, address: int, numbers: Floats) -> None:
        place = slice(address, address + len(numbers))
        if len(self.scales):
            self.cells[place], self.scales[place] = widen(numbers)
        else:
            self.cells[place] = numbers


def reuse(size: int) -> Workspace | None:
    """Take an idle workspace of at least `size` cells, if the latest one is that large."""
    try:
        workspace = _idle.pop()
    except IndexError:
        return None
    return workspace if len(workspace.cells) >= size else None


def release(workspace: Workspace) -> None:
    held = len(workspace.cells)
    for other in _idle:
        held += len(other.cells)
    if held <= _MOST_KEPT and not len(workspace.scales):
        _idle.append(workspace)


def _aligned(size: int) -> Floats:
    """Allocate cells that start on a cache line."""
    padded = np.empty(size + 8)
    skip = -padded.ctypes.data % 64 // 8
    return padded[skip : skip + size]
