"""What every benchmark shares: networks, fresh evidence, timing and comparing answers."""

import copy
import gzip
import random
import statistics
import time
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numba.core import event

import pondera
from pondera.engine import planner

OBSERVED_SHARE = 0.1
REPEAT_SECONDS = 1


@dataclass
class Network:
    """A `.bif.gz` file, unpacked so that both sides read the same plain text."""

    packed: Path
    scratch: Path
    seed: int

    @property
    def name(self):
        return self.packed.name.removesuffix(".bif.gz")

    @cached_property
    def path(self):
        path = self.scratch / f"{self.name}.bif"
        path.write_bytes(gzip.decompress(self.packed.read_bytes()))
        return path

    @cached_property
    def model(self):
        return pondera.load(self.path)

    @cached_property
    def rng(self):
        return random.Random(f"{self.seed} {self.name}")

    def some_nodes(self, share=OBSERVED_SHARE):
        return self.rng.sample(list(self.model.nodes), max(1, round(share * len(self.model))))

    def cases(self, count):
        return pondera.sample(self.model, count, seed=self.rng.randrange(2**32))

    def findings(self, count, nodes=None):
        """Return possible findings: on these nodes, or on other nodes each time."""
        rows = self.cases(count).to_dicts()
        return [{name: row[name] for name in nodes or self.some_nodes()} for row in rows]


@dataclass
class Run:
    """What every job is given."""

    corpus: Path
    only: list[str] | None
    threads: int
    seed: int
    scratch: Path

    def network(self, name):
        return Network(self.corpus / "bif" / f"{name}.bif.gz", self.scratch, self.seed)

    def networks(self, *names):
        """Yield these networks, or else all, but for those that `--only` leaves out."""
        files = sorted(self.corpus.glob("bif/*.bif.gz"))
        for name in names or (file.name.removesuffix(".bif.gz") for file in files):
            if not self.only or name in self.only:
                yield self.network(name)


def timed(work, *arguments):
    """Return the seconds that a call takes, and its result."""
    start = time.perf_counter()
    result = work(*arguments)
    return time.perf_counter() - start, result


def repeated(measure, repeats):
    """Return the median seconds and the result of a measurement, repeated while there is time.

    A run in which Numba compiled or loaded a kernel does not count.
    """
    runs, spent = [], 0
    while len(runs) < repeats and spent < REPEAT_SECONDS:
        with event.install_recorder("numba:compiler_lock") as compiling:
            seconds, run = timed(measure)
        if not compiling.buffer:
            runs.append(run)
            spent += seconds
    return statistics.median(seconds for seconds, _ in runs), runs[-1][1]


def median_time(work, repeats=5):
    """Return the median seconds of a warm call, and its result."""
    work()
    return repeated(lambda: timed(work), repeats)


def from_cold(analysis, subject, repeats=5):
    """Return the median seconds with nothing lowered or planned beforehand, and the result."""

    def measure():
        fresh = copy.deepcopy(subject)
        planner.plan.cache_clear()
        return timed(analysis, fresh)

    return repeated(measure, repeats)


def agree(ours, theirs, tolerance):
    """Stop the job if two lists of arrays differ: a ratio for a wrong answer means nothing."""
    gap = max(float(np.abs(np.subtract(a, b)).max()) for a, b in zip(ours, theirs, strict=True))
    if not gap <= tolerance:
        raise SystemExit(f"The answers differ by {gap:g}, which is more than {tolerance:g}.")
