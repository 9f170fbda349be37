"""EM with a fifth of the cells blank, against pyAgrum's BNLearner, with the same prior."""

import numpy as np
import peers
import polars as pl
import pyagrum as gum
from harness import Report, agree, median_time, timed

import pondera

NETWORKS = ("alarm", "andes", "hailfinder", "hepar2", "insurance")
ROWS = (10_000, 100_000)
SMALL, SMALL_ROWS = "asia", 5_000  # on which pyAgrum converges within a minute
BLANK = 0.2
LONG_ENOUGH = 2.0  # seconds of pyAgrum's, to scale from


def em(networks):
    scaled = []
    for network in networks:
        if network.name == SMALL:
            _to_convergence(network)
        elif network.name in NETWORKS:
            for_a_row = _one_iteration(network)
            for rows in ROWS:
                ours, result = _ours(network, _written(network, rows))
                case = f"{network.name}, {rows:,} rows, {result.iterations} steps"
                scaled.append((case, ours, for_a_row * rows))
    title = "EM: Pondera to convergence, against one iteration of pyAgrum scaled from fewer rows"
    report = Report(title, "pyAgrum", "s", 1)
    for row in scaled:
        report.add(*row)
    report.close()


def _to_convergence(network):
    path = _written(network, SMALL_ROWS)
    ours, result = _ours(network, path)
    theirs, learned = _theirs(network, path, 1000)
    model = network.model.copy()
    for node in model:
        table = learned.cpt(node.name).reorganize([node.name, *reversed(node.parents)])
        model.set_table(node.name, table.toarray())
    agree([result.log_likelihood], [pondera.log_likelihood(model, path).total], 0.1)
    report = Report("EM, both to the same log-likelihood", "pyAgrum", "s", 1)
    report.add(f"{network.name}, {SMALL_ROWS:,} rows", ours, theirs)


def _one_iteration(network):
    """Return pyAgrum's seconds for each further row, which leaves out what it does only once."""
    rows, seconds = 8, []
    while len(seconds) < 2 or seconds[-1] < LONG_ENOUGH:
        rows *= 4 if seconds else 1
        seconds.append(_theirs(network, _written(network, rows), 1)[0])
    return (seconds[-1] - seconds[-2]) / (rows - rows // 4)


def _written(network, rows):
    cases, rng = network.cases(rows), np.random.default_rng(network.rng.randrange(2**32))
    kept = (pl.when(pl.Series(rng.random(rows) >= BLANK)).then(n).alias(n) for n in cases.columns)
    path = network.scratch / f"{network.name}.csv"
    cases.select(kept).write_csv(path)
    return path


def _ours(network, path):
    """Time all of it, with reading the file, from a model that has no numbers."""
    model = network.model.copy()
    for node in network.model:
        model.set_relation(node.name, None)
    return median_time(lambda: pondera.estimate(model, path), 1)


def _theirs(network, path, iterations):
    """Time the iterations alone, from pyAgrum's own start without its noise."""
    template, marked = peers.agrum_network(network.model), path.with_suffix(".marked.csv")
    pl.read_csv(path, infer_schema=False).write_csv(marked, null_value="?")
    learner = gum.BNLearner(str(marked), template, ["?"])
    learner.useSmoothingPrior(0.5)
    learner.useEMWithDiffCriterion(0.01, 0.0)
    learner.EMsetMaxIter(iterations)
    return timed(learner.learnParameters, template.dag(), False)
