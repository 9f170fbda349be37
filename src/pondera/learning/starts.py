"""Where EM begins."""

from collections.abc import Container
from zlib import crc32

import numpy as np

from pondera.base.arrays import Floats
from pondera.data.dataset import Dataset
from pondera.learning.counting import table_counts
from pondera.learning.unknowns import Block, Unknowns

_RESTARTS = 4  # by default, where nothing says what the states of a hidden node mean
_SHAKE = 0.05  # the share of random numbers in a start that the model supplies
_LIFT = 1e-6  # of a zero, which EM could never leave


def from_model(unknowns: Unknowns) -> Floats:
    """Return the model's own numbers, uniform where it has none."""
    numbers = unknowns.allowed.copy()
    for block, cells in zip(unknowns.blocks, unknowns.split(numbers), strict=True):
        if (present := block.present()) is not None:
            cells *= np.where(present > 0, present, _LIFT)
    return unknowns.normalised(numbers)


class Starts:
    """The cases in which a whole family is given lie close to the answer, and so come first.

    A family with a hidden member begins near the model's numbers, which keeps the meaning of its
    states. If those do not tell the states apart, they are a saddle, and it begins at random.
    """

    def __init__(self, unknowns: Unknowns, data: Dataset, seen: Container[str], seed: int) -> None:
        self._unknowns, self._seed = unknowns, seed
        self._first = from_model(unknowns)
        self._shares: list[float] = []  # of random numbers, by block
        latent, told_apart = set[str](), set[str]()
        for block, cells in zip(unknowns.blocks, unknowns.split(self._first), strict=True):
            names = [axis.name for axis in block.axes]
            hidden = {name: at for at, name in enumerate(names[:-1]) if name not in seen}
            counted = None
            if not hidden and block.name in seen and block.name not in unknowns.gates:
                counted = np.round(table_counts(data, names), 6)  # whatever the order of the rows
                if not counted.any():  # never seen together, which hides them as well
                    hidden, counted = {name: at for at, name in enumerate(names[:-1])}, None
            telling = {name for name, at in hidden.items() if np.ptp(cells, axis=at).any()}
            latent |= hidden.keys()
            told_apart |= telling
            if counted is not None:
                cells[...] = counted + 0.5
                self._shares.append(0.0)
            else:
                self._shares.append(1.0 if hidden and not telling else _SHAKE)
        self._first = unknowns.normalised(self._first)
        self.usual_restarts = _RESTARTS if latent and not told_apart else 0

    def numbers(self, attempt: int) -> Floats:
        """Return a start. After the first, all that was not counted is drawn afresh."""
        unknowns, numbers = self._unknowns, self._first.copy()
        later = [float(share > 0 or not any(self._shares)) for share in self._shares]
        shares = later if attempt else self._shares
        for block, cells, share in zip(
            unknowns.blocks, unknowns.split(numbers), shares, strict=True
        ):
            if share:
                cells += share * (self._random(block, attempt) - cells)
        return unknowns.normalised(numbers * unknowns.allowed)

    def _random(self, block: Block, attempt: int) -> Floats:
        """Draw by name, so that the order of nodes and of parents does not matter."""
        names = [axis.name for axis in block.axes]
        order = sorted(range(len(names)), key=names.__getitem__)
        keys = [crc32(name.encode(errors="replace")) for name in (block.name, *sorted(names))]
        generator = np.random.default_rng([self._seed, attempt, *keys])
        draws = generator.gamma(2.0, size=[block.shape[at] for at in order])
        draws = draws.transpose(np.argsort(order))
        return np.asarray(draws / draws.sum(axis=-1, keepdims=True))
