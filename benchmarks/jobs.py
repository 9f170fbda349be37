"""The list of jobs, and running one in a process of its own.

A job is a generator that takes a `Run` and yields what `tables` defines. Its docstring is its
section of the page: a heading, then the method, where `{NAME}` is a constant of its module.
"""

import gc
import inspect
import multiprocessing
import signal
import tempfile
import time
import traceback
import warnings
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from importlib import import_module
from pathlib import Path

from harness import Run
from tables import Target

import pondera
from pondera.engine import jit

MOST_SECONDS = 600
CHAPTERS = {
    "Exact inference": "marginals.warm marginals.changing marginals.first processes.memory "
    "queries.predict queries.sample",
    "Everyday work": "processes.start processes.verbs sizes.sizes editor.editor",
    "Decisions": "diagrams.influence diagrams.limid diagrams.dans",
    "Markov models": "markov.psa markov.growth markov.mids builder.builder",
    "Learning": "structures.search structures.accuracy structures.million fitting.em",
    "Numeric nodes, approximation and sub-models": "expressions.expressions hugin.cached "
    "sampling.sampling instances.instances slices.slices",
    "Files": "files.files files.readback",
    "Explanation, fusion and qualitative models": "derivatives.derivatives fusing.fusion "
    "qualitative.qualitative",
}
_PATHS = [(chapter, *path.split(".")) for chapter in CHAPTERS for path in CHAPTERS[chapter].split()]
JOBS = {job: module for _, module, job in _PATHS}
CHAPTER_OF = {job: chapter for chapter, _, job in _PATHS}


def described(job):
    """Return a job's heading and its method."""
    try:
        module = import_module(JOBS[job])
    except ImportError:  # a peer is not installed, as the job's own failure says
        return job, ""
    heading, _, method = inspect.getdoc(getattr(module, job)).partition("\n\n")
    return heading.removesuffix("."), method.format_map(vars(module))


def perform(job, **options):
    """Return the job's text, targets and seconds, and why it failed if it did."""
    start = time.perf_counter()
    with (
        tempfile.TemporaryDirectory() as scratch,
        ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool,
    ):
        try:
            pieces, failure = pool.submit(_run, job, Run(scratch=Path(scratch), **options)).result()
        except BrokenExecutor:
            pieces, failure = [], f"Its process was killed, or took over {MOST_SECONDS} s."
    return {
        "text": [piece for piece in pieces if isinstance(piece, str) and piece],
        "targets": [piece for piece in pieces if isinstance(piece, Target)],
        "failure": failure,
        "seconds": time.perf_counter() - start,
    }


def _run(job, run):
    signal.alarm(MOST_SECONDS)
    pieces = []
    try:
        work = getattr(import_module(JOBS[job]), job)
        _prepare(run.threads)
        for piece in work(run):
            pieces.append(piece if isinstance(piece, Target) else str(piece))
    except (Exception, SystemExit) as error:
        traceback.print_exc()
        return pieces, f"{type(error).__name__}: {error}".splitlines()[0]
    finally:
        for worker in multiprocessing.active_children():  # a peer's idle pool would keep us waiting
            worker.terminate()
    return pieces, None


def _prepare(threads):
    import pyagrum

    warnings.simplefilter("ignore", pondera.PonderaWarning)
    pondera.set_threads(threads)
    pyagrum.setNumberOfThreads(threads)
    jit.allow(0)  # as in any process that has asked a few queries
    pondera.infer(pondera.example("asia"), targets="lung")
    gc.collect()
    gc.freeze()  # or the collector's walks over the peers' modules would count as ours
