"""Time Pondera and its peers, compare their answers, and print the figures or write the page."""

import argparse
import json
import os
import random
from pathlib import Path

from jobs import JOBS, perform
from page import VERDICTS, page, section, setting


def arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("corpus", type=Path, help="holds bif/*.bif.gz, pgmx/ and hugin/")
    add("--page", type=Path, help="write the page here, from these jobs and the kept results")
    add("--results", type=Path, default=Path(__file__).with_name("results.json"), help="for --page")
    add("--jobs", nargs="*", choices=JOBS, help="default: all; with none, only write the page")
    add("--only", nargs="+", metavar="NETWORK")
    add("--threads", type=int, default=os.cpu_count())
    add("--seed", type=int, help="default: that of the kept results, or else a fresh one")
    options = parser.parse_args()
    if not any(options.corpus.glob("bif/*.bif.gz")):
        parser.error(f"{options.corpus} holds no bif/*.bif.gz files.")
    return options


def main():
    options = arguments()
    os.environ["POLARS_MAX_THREADS"] = str(options.threads)  # read when a job imports Polars
    is_adding = options.page and options.jobs is not None and options.results.exists()
    results = json.loads(options.results.read_text()) if is_adding else {}
    seeds = [options.seed, *(kept["seed"] for kept in results.values()), random.randrange(10**6)]
    seed = next(seed for seed in seeds if seed is not None)
    terms = {"threads": options.threads, "seed": seed, "only": options.only}
    print(here := setting(**terms), flush=True)
    for job in JOBS if options.jobs is None else options.jobs:
        result = perform(job, corpus=options.corpus.resolve(), **terms)
        results[job] = result | {"seed": seed, "setting": here}
        print(f"\n{section(job, results[job], here)}\n", flush=True)
        for work, goal, measured, is_met in result["targets"]:
            print(f"- {work}, {goal}: {measured}. Met: {VERDICTS[is_met]}", flush=True)
        if options.page:
            options.results.write_text(json.dumps(results, indent=1))
    if options.page and results:
        options.page.write_text(page(results), encoding="utf-8")
    if failed := [job for job, result in results.items() if result["failure"]]:
        raise SystemExit(f"These jobs failed: {' '.join(failed)}")


if __name__ == "__main__":
    main()
