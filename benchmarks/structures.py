"""Learning links: time against PyBNesian, and distance from the truth against several peers."""

import multiprocessing
import shutil
import statistics
import subprocess
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import polars as pl
import pyagrum as gum
import pybnesian
from apart import timed_apart
from harness import repeated, timed
from processes import peak_mib
from tables import Table, at_least, at_most, ms, times

import pondera
from pondera.learning.graphs import Pattern, mask_of

NETWORKS = ("alarm", "hepar2", "andes", "child", "water", "barley", "mildew")
ROWS = (10_000, 100_000)
SAMPLES = dict(zip(ROWS, (2, 1), strict=True))
GOAL = 3
LEAST_CAP, CAP_TIMES = 3, 4  # seconds, and multiples of our time
MOST_FOR_CHI_SQUARE = 46_000  # rows; with more, PyBNesian's statistic can come out negative
BNLEARN = """
suppressMessages(library(bnlearn))
cases <- read.csv(commandArgs(TRUE)[1], colClasses = "factor", check.names = FALSE, na.strings = "")
write.table(arcs(tabu(cases)), sep = "\\t", quote = FALSE, row.names = FALSE, col.names = FALSE)
"""
MILLION = """
import pondera
pondera.set_threads(threads)
pondera.learn(path, method=method)
"""


def search(run):
    """Searching for links.

    Fresh samples. Both sides get the same pandas frame, and our time includes fitting the numbers,
    which PyBNesian's does not. Hill climbing uses BIC, ours with its tabu walk. PC uses chi-square
    on the smaller samples and G on the larger, where PyBNesian's chi-square fails. The default
    search has no counterpart there, and its ratio is to PyBNesian's hill climbing.

    PyBNesian is stopped after {LEAST_CAP} s or {CAP_TIMES} times our time, whichever is longer, and
    the ratio is then a lower bound, marked ≥. Times under 20 ms vary by a fifth from run to run.
    `barley` and `mildew` have variables of up to 100 states.
    """
    table = Table("network, rows", "`hc`, ms", "ratio", "`pc`, ms", "ratio", "default, ms", "ratio")
    climbing, testing = {}, {}
    for network in run.networks(*NETWORKS):
        for count in ROWS:
            frame, case = (
                _for_pybnesian(_varying(network.cases(count))),
                f"{network.name}, {count:,}",
            )
            test = "chi2" if count < MOST_FOR_CHI_SQUARE else "g"
            hc, pc, default = (
                repeated(partial(timed, partial(pondera.learn, frame, **options)), 3)[0]
                for options in (
                    {"method": "hc", "score": "bic"},
                    {"method": "pc", "test": test},
                    {},
                )
            )
            (their_hc, hc_mark), (their_pc, pc_mark) = (
                _capped(_climb, frame, hc),
                _capped(_pc, frame, pc),
            )
            climbing[case], testing[case] = their_hc / hc, their_pc / pc
            table.add(
                case,
                *(ms(hc), hc_mark + times(climbing[case])),
                *(ms(pc), pc_mark + times(testing[case])),
                *(ms(default), hc_mark + times(their_hc / default)),
            )
    yield table
    yield at_least("hill climbing", climbing, GOAL, "PyBNesian")
    yield at_least("PC", testing, GOAL, "PyBNesian")


def _capped(peer, frame, ours):
    """Return the peer's seconds, and a mark if it was stopped then."""
    cap = max(LEAST_CAP, CAP_TIMES * ours)
    outcome = timed_apart(lambda: peer(frame).num_arcs(), cap)
    return (outcome[0], "") if outcome else (cap, "≥")


def accuracy(run):
    """Distance from the true network.

    The structural Hamming distance, with each program's defaults, as a mean of {SAMPLES[10000]}
    samples of 10,000 rows and from {SAMPLES[100000]} of 100,000. bnlearn is used if `Rscript` is on
    PATH. The peers get the columns in the file's order, from which their ties take many true
    directions. A blank would take minutes, and is not run.

    The default score and search were chosen on these networks but `barley` and `mildew`, and on
    `insurance`, `hailfinder` and `win95pts`. The variables of `hailfinder` copy one another.
    """
    ours = {"default": {}, "`hc`": {"method": "hc"}, "`pc`": {"method": "pc"}}
    peers = {"PyBNesian hc": _pybnesian_hc, "PyBNesian PC": _pybnesian_pc, "pyAgrum MIIC": _miic}
    peers |= {"bnlearn tabu": _bnlearn} if shutil.which("Rscript") else {}
    table, gaps, started = Table("network, rows", *ours, *peers), {}, []
    with ProcessPoolExecutor(run.threads, multiprocessing.get_context("spawn")) as pool:
        for network in run.networks(*NETWORKS, "hailfinder"):
            for count, samples in SAMPLES.items():
                paths = [run.scratch / f"{network.name}-{count}-{at}.csv" for at in range(samples)]
                learners = [*(partial(_ours, **terms) for terms in ours.values()), *peers.values()]
                for path in paths:
                    _varying(network.cases(count)).write_csv(path)
                tasks = [[pool.submit(_learned, one, path) for path in paths] for one in learners]
                started.append((f"{network.name}, {count:,}", network.model, tasks))
        for case, model, tasks in started:
            means = [_mean_distance(model, [task.result() for task in some]) for some in tasks]
            table.add(case, *(None if mean is None else f"{mean:.1f}" for mean in means))
            if theirs := [mean for mean in means[len(ours) :] if mean is not None]:
                gaps[case] = means[0] - min(theirs)
    yield table
    yield at_most(
        "`learn` by default", gaps, 0, " links", "further from the truth than the best peer"
    )


def _learned(learner, path):
    cases = pl.read_csv(path, infer_schema=False)
    return learner(cases.cast(pl.Categorical), path)


def _mean_distance(model, found):
    return None if None in found else statistics.mean(_distance(model, links) for links in found)


def million(run):
    """A million rows.

    A whole process learns from a million rows of 100 columns of `andes`, in a Parquet file of text.
    """
    table, peaks = Table("method", "s", "peak, MiB"), {}
    for network in run.networks("andes"):
        path, names = run.scratch / "cases.parquet", network.model.topological_order()[:100]
        network.cases(1_000_000).select(names).cast(pl.String).write_parquet(path)
        for method in "order", "hc", "pc":
            job = {"path": str(path), "threads": run.threads, "method": method}
            seconds, peak = timed(partial(peak_mib, MILLION, **job))
            table.add(f"`{method}`", seconds, peak)
            peaks[f"`{method}`"] = peak * 2**20 / 1e9
    yield table
    yield at_most("learning from a million rows", peaks, 2, " GB")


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


def _is_vast(cases):
    return len(cases) * cases.width**2 > 1e9


def _pybnesian_hc(cases, _):
    return None if _is_vast(cases) else _climb(_for_pybnesian(cases)).arcs()


def _pybnesian_pc(cases, _):
    if len(cases) > MOST_FOR_CHI_SQUARE and cases.width > 50:  # it would take minutes
        return None
    graph = _pc(_for_pybnesian(cases))
    return [*graph.arcs(), *graph.edges(), *(edge[::-1] for edge in graph.edges())]


def _ours(cases, _, **options):
    return [(link.source, link.target) for link in pondera.learn(cases, **options).links]


def _miic(cases, path):
    if len(cases) > ROWS[0] or cases.width > 100:  # it would take minutes
        return None
    learner = gum.BNLearner(str(path), ["?"], False)
    learner.useMIIC()
    return [tuple(map(learner.nameFromId, arc)) for arc in learner.learnDAG().arcs()]


def _bnlearn(cases, path):
    if _is_vast(cases):
        return None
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
