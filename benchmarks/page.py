"""The page of benchmarks, written from the results of the jobs."""

import platform
import re
from importlib import metadata
from itertools import groupby
from pathlib import Path
from statistics import mode
from textwrap import fill

import psutil
from apart import MEMORY_GIB
from harness import REPEAT_SECONDS
from jobs import CHAPTER_OF, JOBS, described
from tables import SLACK, Target, figure, line

PACKAGES = ("NumPy", "Numba", "SciPy", "pyAgrum", "Compiled Knowledge", "PyBNesian", "heormodel")
VERDICTS = {True: "yes", False: "**no**", None: "**not measured**"}
METHOD = f"""\
This command writes the whole page. It needs Linux, Python 3.12 or later, and pip 25.1 or later.

```sh
pip install -e . --group bench
python benchmarks/run.py CORPUS --page docs/benchmarks.md
```

`CORPUS` holds the bnlearn repository's networks as `bif/*.bif.gz`, OpenMarkov's networks as
`pgmx/*.pgmx`, and Hugin's files in `hugin/`. `--jobs` runs some jobs again and keeps the results of
the others. `--only`, `--threads` and `--seed` narrow or repeat a run.

Each job has its own process, with Pondera's kernels already compiled. Both sides get the same work
and the same threads, and a job fails if their answers differ. A ratio is the peer's time over
Pondera's, and a mean of ratios is geometric. Unless a section says otherwise, a time is the median
of a few repeats, which stop after {REPEAT_SECONDS} s. Where a peer's time is capped, so is its
memory, at {MEMORY_GIB} GiB. Growth counts as proportional up to {SLACK:g} times the proportion."""


def wrapped(paragraph):
    return fill(paragraph, 100, break_long_words=False, break_on_hyphens=False)


def setting(threads, seed, only):
    """Return a sentence on all that a job's figures depend on."""
    cpu = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = psutil.virtual_memory().total / 2**30
    installed = {one.name.lower(): one.version for one in metadata.distributions()}
    versions = (f"{n} {installed.get(n.lower().replace(' ', '-'), 'missing')}" for n in PACKAGES)
    return (
        f"Measured on {psutil.cpu_count()} cores of {cpu[1] if cpu else platform.machine()} with "
        f"{memory:.0f} GiB, {threads} threads a side and seed {seed}, under Python "
        f"{platform.python_version()}, {', '.join(versions)}."
    ) + (f" The networks were narrowed to {', '.join(only)}." if only else "")


def page(results):
    usual = mode(result["setting"] for result in results.values())
    minutes = sum(result["seconds"] for result in results.values()) / 60
    parts = ["# Benchmarks", wrapped(f"{usual} The jobs took {minutes:.0f} minutes.")]
    parts += ["## Targets", summary(results), "## Method", METHOD]
    for chapter, jobs in groupby(JOBS, CHAPTER_OF.get):
        parts += [f"## {chapter}", *(section(job, results.get(job), usual) for job in jobs)]
    return "\n\n".join(parts) + "\n"


def summary(results):
    """Return the table of targets, with those that are not met first."""
    rows = []
    for job in JOBS:
        heading, result = described(job)[0], results.get(job)
        targets = [Target(*target) for target in result["targets"]] if result else []
        if not result or result["failure"]:
            targets.append(Target(heading, "", "failed" if result else "not run", None))
        anchor = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
        rows += [target._replace(work=f"[{target.work}](#{anchor})") for target in targets]
    rows.sort(key=lambda row: bool(row.is_met))
    met = sum(bool(row.is_met) for row in rows)
    lead = f"{met} of {len(rows)} are met, and the others come first. The worst case decides."
    table = [Target("work", "target", "measured", "met"), ["---"] * 4]
    table += [row._replace(is_met=VERDICTS[row.is_met]) for row in rows]
    return "\n".join([lead, "", *map(line, table)])


def section(job, result, usual):
    heading, method = described(job)
    parts = [f"### {heading}", *map(wrapped, method.split("\n\n"))]
    if not result:
        parts.append(f"The job `{job}` has not been run.")
    else:
        parts += result["text"]
        if result["failure"]:
            parts.append(f"**The job failed.** {result['failure']}")
        own = f" {result['setting']}" * (result["setting"] != usual)
        parts.append(wrapped(f"The job `{job}` took {figure(result['seconds'])} s.{own}"))
    return "\n\n".join(filter(None, parts))
