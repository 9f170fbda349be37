"""Learning links: time against PyBNesian, and distance from the truth against several peers."""

import shutil
import statistics
import subprocess
from collections import defaultdict
from functools import partial

import polars as pl
import pyagrum as gum
import pybnesian
from harness import Report, median_time, timed
from processes import peak_kib

import pondera
from pondera.learning.graphs import Pattern, mask_of

# The default score was not tuned on the last two.
NETWORKS = ("alarm", "hepar2", "andes", "child", "water", "barley", "mildew")
ROWS = (10_000, 100_000)
SEEDS = 3
MOST_FOR_CHI_SQUARE = 46_000  # rows; with more, PyBNesian's statistic can come out negative
BNLEARN = """
suppressMessages(library(bnlearn))
cases <- read.csv(commandArgs(TRUE)[1], colClasses = "factor", check.names = FALSE, na.strings = "")
write.table(arcs(tabu(cases)), sep = "\\t", quote = FALSE, row.names = FALSE, col.names = FALSE)
"""
MILLION = """
import pondera
pondera.set_threads(threads)
pondera.learn(path, **queries)
"""


def search(networks):
    rows = defaultdict(list)
    for network in (network for network in networks if network.name in NETWORKS):
        for count in ROWS:
            cases = _varying(network.cases(count))
            frame, case = _for_pybnesian(cases), f"{network.name}, {count:,} rows"
            seconds = {}
            for peer in _climb, _pc:
                once, _ = timed(peer, frame)
                seconds[peer] = once if once > 1 else median_time(partial(peer, frame), 3)[0]
            for title, peer, options in (
                ("Hill climbing with BIC", _climb, {"method": "hc", "score": "bic"}),
                (
                    "PC",
                    _pc,
                    {"method": "pc", "test": "chi2" if count < MOST_FOR_CHI_SQUARE else "g"},
                ),
                ("The default search, against hill climbing", _climb, {}),
            ):
                ours, _ = median_time(partial(pondera.learn, frame, **options), 3 if options else 1)
                rows[title].append((case, ours, seconds[peer]))
    for title, figures in rows.items():
        report = Report(f"{title}; ours also fits the numbers", "PyBNesian")
        for row in figures:
            report.add(*row)
        report.close()


def accuracy(networks):
    """Peers get the columns in the file's order, from which their ties take true directions."""
    learners = {
        "Pondera": _ours,
        "Pondera hc": partial(_ours, method="hc"),
        "Pondera pc": partial(_ours, method="pc"),
        "PyBNesian hc": lambda cases, _: _climb(_for_pybnesian(cases)).arcs(),
        "PyBNesian PC": _pybnesian_pc,
        "pyAgrum MIIC": _miic,
    } | ({"bnlearn tabu": _bnlearn} if shutil.which("Rscript") else {})
    print(f"\n## Structural Hamming distance, mean of {SEEDS} samples\n")
    print(f"| case | {' | '.join(learners)} |\n| --- |{' ---: |' * len(learners)}")
    for network in (network for network in networks if network.name in NETWORKS):
        for count in ROWS:
            found, path = defaultdict(list), network.scratch / "cases.csv"
            for _ in range(SEEDS):
                (cases := _varying(network.cases(count))).write_csv(path)
                for name, learner in learners.items():
                    if (links := learner(cases, path)) is not None:
                        found[name].append(_distance(network.model, links))
            means = (f"{statistics.mean(found[n]):.1f}" if found[n] else "" for n in learners)
            print(f"| {network.name}, {count:,} rows | {' | '.join(means)} |", flush=True)


def million(networks):
    for network in (network for network in networks if network.name == "andes"):
        path, names = network.scratch / "cases.parquet", network.model.topological_order()[:100]
        network.cases(1_000_000).select(names).cast(pl.String).write_parquet(path)
        print("\n## A million rows of 100 columns, from a Parquet file of text\n")
        for method in "order", "hc", "pc":
            job = str(path), pondera.engine.threads.available(), {"method": method}
            seconds, peak = timed(peak_kib, MILLION, job)
            print(f"{method}: {seconds:.1f} s and {peak / 1024:.0f} MiB for the whole process")


def _varying(cases):
    """The peers refuse a constant column."""
    return cases.select(column for column in cases if column.n_unique() > 1)


def _for_pybnesian(cases):
    frame = cases.to_pandas()
    return frame.apply(lambda column: column.cat.remove_unused_categories().cat.as_unordered())


def _climb(frame):
    return pybnesian.hc(frame, bn_type=pybnesian.DiscreteBNType(), score="bic", operators=["arcs"])


def _pc(frame):
    test = pybnesian.ChiSquare if len(frame) < MOST_FOR_CHI_SQUARE else pybnesian.MutualInformation
    return pybnesian.PC().estimate(test(frame))


def _pybnesian_pc(cases, _):
    if len(cases) > MOST_FOR_CHI_SQUARE and cases.width > 50:  # it would take minutes
        return None
    graph = _pc(_for_pybnesian(cases))
    return [*graph.arcs(), *graph.edges(), *(edge[::-1] for edge in graph.edges())]


def _ours(cases, _, **options):
    return [(link.source, link.target) for link in pondera.learn(cases, **options).links]


def _miic(cases, path):
    if len(cases) * cases.width**2 > 1e8:  # it would take minutes
        return None
    learner = gum.BNLearner(str(path), ["?"], False)
    learner.useMIIC()
    return [tuple(map(learner.nameFromId, arc)) for arc in learner.learnDAG().arcs()]


def _bnlearn(_, path):
    (script := path.with_suffix(".R")).write_text(BNLEARN)
    done = subprocess.run(["Rscript", script, path], check=True, capture_output=True, text=True)
    return [tuple(line.split("\t")) for line in done.stdout.splitlines()]


def _distance(model, links):
    """A link that is listed both ways has no direction."""

    def masks(pairs):
        return [mask_of(names.index(a) for a, b in pairs if b == name) for name in names]

    names, links = list(model.nodes), set(links)
    turned = {link[::-1] for link in links}
    truth = Pattern.of(masks([(link.source, link.target) for link in model.links]))
    is_partial = bool(links & turned)
    found = (
        Pattern(masks(links | turned), masks(links - turned))
        if is_partial
        else Pattern.of(masks(links))
    )
    return sum(truth.way(a, b) != found.way(a, b) for a in range(len(names)) for b in range(a))
