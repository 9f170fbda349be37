"""Time Pondera and its peers in one run, compare their answers, and print the ratios."""

import argparse
import os
import random
import resource
import tempfile
import warnings
from pathlib import Path

import psutil

ON_NETWORKS = ("warm", "changing", "first", "predict", "sample", "start", "memory")
ON_NETWORKS += ("em", "search", "accuracy", "million")
JOBS = (*ON_NETWORKS, "influence", "limid", "dans", "psa", "growth", "mids")


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="holds bif/*.bif.gz and pgmx/*.pgmx")
    parser.add_argument("--jobs", nargs="+", choices=JOBS, default=JOBS)
    parser.add_argument("--only", nargs="+", metavar="NETWORK")
    parser.add_argument("--threads", type=int, default=os.cpu_count())
    parser.add_argument("--seed", type=int, default=random.randrange(10**6), help="default: fresh")
    return parser.parse_args()


def main():
    options = arguments()
    os.environ["POLARS_MAX_THREADS"] = str(options.threads)  # read when Polars is imported
    # On some findings pyAgrum would take all of the machine's memory, and be killed.
    cap = psutil.virtual_memory().total // 2
    resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
    import diagrams
    import fitting
    import markov
    import processes
    import pyagrum
    import queries
    import structures
    from harness import Network

    import pondera
    from pondera.engine import jit

    warnings.simplefilter("ignore", pondera.PonderaWarning)
    pondera.set_threads(options.threads)
    pyagrum.setNumberOfThreads(options.threads)
    jit.allow(0)  # as in any process that has asked a few queries
    pondera.infer(pondera.example("asia"), targets="lung")
    print(f"Seed {options.seed}, {options.threads} threads a side, pyAgrum {pyagrum.__version__}.")
    with tempfile.TemporaryDirectory() as scratch:
        for job in options.jobs:
            if job not in ON_NETWORKS:
                getattr(diagrams if hasattr(diagrams, job) else markov, job)(options)
                continue
            files = sorted(options.corpus.glob("bif/*.bif.gz"))
            if not files:
                raise SystemExit(f"{options.corpus} holds no bif/*.bif.gz files.")
            networks = (Network(file, Path(scratch), options.seed) for file in files)
            chosen = (n for n in networks if not options.only or n.name in options.only)
            home = next(m for m in (queries, processes, fitting, structures) if hasattr(m, job))
            getattr(home, job)(chosen)


if __name__ == "__main__":
    main()
