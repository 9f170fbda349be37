"""Whole processes: start-up, and peak memory."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

from harness import Report, timed

import pondera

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
# The high-water mark in /proc starts afresh in a new program; getrusage inherits the parent's.
MEASURED = """
import json, re, sys
path, threads, queries = json.load(sys.stdin)
{}
print(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
"""


def seconds(command, **environment):
    def run():
        subprocess.run(command, check=True, capture_output=True, env={**os.environ, **environment})

    return timed(run)[0]


def start(networks):
    solve = [Path(sysconfig.get_path("scripts"), "pondera"), "solve", "decide-test"]
    times = []
    for _ in range(9):
        with tempfile.TemporaryDirectory() as fresh:
            # A copy with neither bytecode nor kernels, as an installer may leave it.
            ignored = shutil.ignore_patterns("__pycache__")
            shutil.copytree(Path(pondera.__file__).parent, Path(fresh, "pondera"), ignore=ignored)
            runs = [seconds(solve, PYTHONPATH=fresh, PYTHONDONTWRITEBYTECODE="") for _ in range(2)]
        times.append([*runs, seconds([sys.executable, "-c", "import numpy"])])
    first, later, numpy = map(statistics.median, zip(*times, strict=True))
    report = Report("pondera solve decide-test, the whole process", "import numpy")
    report.add("first run", first, numpy)
    report.add("later runs", later, numpy)


def peak_kib(program, job):
    command = [sys.executable, "-c", MEASURED.format(program)]
    done = subprocess.run(
        command, input=json.dumps(job), text=True, check=True, capture_output=True
    )
    return int(done.stdout)


def memory(networks):
    report = Report("Peak memory of a process that loads and answers", "pyAgrum", "MiB", 1 / 1024)
    for network in (network for network in networks if network.name in ("link", "munin1")):
        job = str(network.path), pondera.engine.threads.available(), network.findings(5)
        report.add(f"{network.name}, 5 queries", peak_kib(OURS, job), peak_kib(THEIRS, job))
