"""Markov models: probabilistic analysis beside its peers, its growth, and real files."""

import subprocess
import sys
from functools import partial
from statistics import median

import cohorts
from harness import Report, agree, median_time, timed

import pondera

DRAWS = 10_000
_PEAK = """
import pondera, re
pondera.psa(pondera.example("hiv"), 1_000_000, seed=1).acceptability()
print(int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1]) / 1024)
"""


def psa(options):
    """Each side draws its own parameters. The answers are compared on Pondera's."""
    hiv, hip = pondera.example("hiv"), pondera.example("hip")
    covariance = dict(hip.parameters["weibull"].distribution.arguments)["covariance"]
    heormodel = partial(cohorts.hiv_in_heormodel, threads=options.threads)
    cases = [
        ("hiv, a NumPy script", hiv, cohorts.hiv, cohorts.hiv_draws, 25),
        (
            "hip, a NumPy script",
            hip,
            cohorts.hip,
            partial(cohorts.hip_draws, covariance=covariance),
            25,
        ),
        ("hiv, heormodel", hiv, heormodel, cohorts.hiv_draws, 3),
    ]
    report = Report(f"{DRAWS:,} draws", "the peer")
    for case, model, peer, drawn, repeats in cases:
        ours, result = median_time(partial(pondera.psa, model, DRAWS, seed=options.seed), 25)
        agree([result.cost, result.effect], peer(result.parameters), 1e-6)
        theirs, _ = median_time(lambda: peer(drawn(DRAWS, options.seed)), repeats)  # noqa: B023
        report.add(case, ours, theirs)
        fresh = [pondera.example(model.name) for _ in range(25)]  # which keep no traced cohort
        first = median(timed(partial(pondera.psa, m, DRAWS, seed=options.seed))[0] for m in fresh)
        report.add(f"{case}, a model's first run", first, theirs)


def growth(options):
    print("\n## Growth\n\n| model | horizon | draws | ms |\n| --- | ---: | ---: | ---: |")
    for name, horizon in ("hiv", 20), ("hip", 60):
        for longer, more in (1, 1), (10, 1), (100, 1), (1, 10), (1, 100):
            size = {"horizon": horizon * longer, "n": DRAWS * more}
            run = partial(pondera.psa, seed=options.seed, **size)
            seconds = median(timed(run, pondera.example(name))[0] for _ in range(3))
            print(f"| {name} | {size['horizon']:,} | {size['n']:,} | {1e3 * seconds:,.0f} |")
    peak = float(subprocess.check_output([sys.executable, "-c", _PEAK]))
    print(f"\nA process that makes a million draws of hiv peaks at {peak:.0f} MiB.")


def mids(options):
    print(
        f"\n## Real files\n\n| file | `cea`, ms | `psa` of {DRAWS:,}, ms |\n| --- | ---: | ---: |"
    )
    for path in sorted(options.corpus.glob("pgmx/*.pgmx")):
        if b'type="MID"' in path.read_bytes()[:2000]:
            model = pondera.load(path)
            seconds = median(timed(_printed_cea, pondera.load(path))[0] for _ in range(3))
            is_uncertain = any(parameter.distribution for parameter in model.parameters.values())
            draws = f"{1e3 * timed(pondera.psa, model)[0]:,.0f}" if is_uncertain else ""
            print(f"| {path.stem} | {1e3 * seconds:.3g} | {draws} |", flush=True)


def _printed_cea(model):
    return str(pondera.cea(model))
