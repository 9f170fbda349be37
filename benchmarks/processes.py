"""Whole processes: start-up, the main verbs, and peak memory."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from contextlib import contextmanager
from functools import partial
from pathlib import Path

from apart import cap_memory
from harness import repeated, timed
from tables import Table, at_most, ms, times

import pondera

PONDERA = Path(sysconfig.get_path("scripts"), "pondera")
NUMPY = [sys.executable, "-c", "import numpy"]
QUERIES, PEER_CAP, ROWS = 5, 10, 10_000
VERBS = (
    "--help",
    "infer alarm.bif -e BP=LOW",
    "infer munin.bif",
    "cea hiv",
    "psa hiv --seed 1",
    "tornado hiv --wtp 7000 --spread 20%",
    f"sample alarm.bif {ROWS} --seed 1 -o sampled.csv",
    "predict alarm.bif cases.csv --target BP",
    "learn cases.csv -o learned.toml",
    "fit alarm.bif cases.csv -o fitted.toml",
    "convert alarm.bif alarm.pgmx",
    "draw alarm.bif -o alarm.svg",
    "report hiv -o report.html",
)
OURS = """
import pondera
pondera.set_threads(threads)
model = pondera.load(path)
for evidence in queries:
    dict(pondera.infer(model, evidence))
"""
THEIRS = """
import pyagrum as gum
gum.setNumberOfThreads(threads)
network = gum.loadBN(path)
for evidence in queries:
    engine = gum.LazyPropagation(network)
    engine.setEvidence(evidence)
    try:
        [engine.posterior(name) for name in network.names()]
    except Exception as error:  # past the cap on memory, so its true peak is higher still
        assert "bad_alloc" in str(error)
"""
FLOOR = """
import pondera.engine.jit
pondera.engine.jit.allow(0)
pondera.infer(pondera.example("asia"))
"""


def seconds(command, folder=None, **environment):
    options = {"check": True, "capture_output": True, "env": os.environ | environment}
    return timed(partial(subprocess.run, command, cwd=folder, **options))[0]


@contextmanager
def _just_installed():
    """Yield the environment of a copy of Pondera with neither bytecode nor compiled kernels."""
    with tempfile.TemporaryDirectory() as fresh:
        ignored = shutil.ignore_patterns("__pycache__")
        shutil.copytree(Path(pondera.__file__).parent, Path(fresh, "pondera"), ignore=ignored)
        yield {"PYTHONPATH": fresh, "PYTHONDONTWRITEBYTECODE": ""}


def start(run):
    """Starting up.

    `pondera solve decide-test` as a whole process, beside `python -c "import numpy"`. The first run
    has neither bytecode nor compiled kernels for Pondera, as an installer may leave it.
    """
    solve, rounds = [PONDERA, "solve", "decide-test"], []
    for _ in range(5):
        with _just_installed() as environment:
            runs = [seconds(solve, **environment) for _ in range(2)]
        rounds.append([*runs, seconds(NUMPY)])
    first, later, numpy = map(statistics.median, zip(*rounds, strict=True))
    table, multiples = Table("run", "ms", "NumPy's import, ms", "as long"), {}
    for case, ours in ("first run", first), ("later runs", later):
        multiples[case] = ours / numpy
        table.add(case, ms(ours), ms(numpy), times(multiples[case]))
    yield table
    yield at_most("`pondera solve decide-test`", multiples, 4, "x", "the import of NumPy")


def verbs(run):
    """The main verbs.

    Whole processes, with no peer: the baseline is one that only imports NumPy. `cases.csv` has
    {ROWS:,} rows. A *first run* is as above. A kernel that was never compiled is interpreted
    until that has cost about as much as compiling it, so the later figure is from a warm install.
    """
    folder = run.network("munin").path.parent
    run.network("alarm").cases(ROWS).write_csv(folder / "cases.csv")
    commands = {"import pondera": [sys.executable, "-c", "import pondera; pondera.Model()"]}
    commands |= {f"pondera {verb}": [PONDERA, *verb.split()] for verb in VERBS}
    table = Table("command", "ms", "as long as NumPy's import", "first run, ms")
    baseline = statistics.median(seconds(NUMPY) for _ in range(5))
    for name, command in commands.items():
        with _just_installed() as environment:
            first = seconds(command, folder, **environment)
        once = partial(seconds, command, folder, PYTHONDONTWRITEBYTECODE="")
        once()
        later, _ = repeated(lambda once=once: (once(), None), 3)
        table.add(f"`{name}`", ms(later), times(later / baseline), ms(first))
    yield table


def peak_mib(program, cap=None, **variables):
    """Return the peak memory of a program that is given these variables, up to `cap` seconds."""
    # The high-water mark in /proc starts afresh in a new program; getrusage inherits the parent's.
    script = f"import json, sys\nglobals().update(json.load(sys.stdin))\n{program}\n"
    script += "print(open('/proc/self/status').read())"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", script], **pipes) as process:
        try:
            status, _ = process.communicate(json.dumps(variables), timeout=cap)
        except subprocess.TimeoutExpired:
            status = Path(f"/proc/{process.pid}/status").read_text()
            process.kill()
        else:
            if process.returncode:
                raise subprocess.CalledProcessError(process.returncode, "the measured program")
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def memory(run):
    """Peak memory.

    A process loads the file and answers {QUERIES} queries. pyAgrum is stopped after {PEER_CAP} s,
    and its memory is capped, so its true peak may be higher. The last row shows how much
    of our peak is there for any compiled query, most of it Numba. On a single easy query pyAgrum
    can stay below that.
    """
    cap_memory()
    table, shares = Table("network", "Pondera, MiB", "pyAgrum, MiB"), {}
    for network in run.networks("link", "munin1"):
        job = {"path": str(network.path), "threads": run.threads}
        job["queries"] = network.findings(QUERIES)
        ours, theirs = peak_mib(OURS, **job), peak_mib(THEIRS, PEER_CAP, **job)
        shares[network.name] = ours / theirs
        table.add(network.name, ours, theirs)
    table.add("asia, with the kernels loaded", peak_mib(FLOOR), None)
    yield table
    yield at_most("peak memory", shares, 1, "x", "pyAgrum's")
