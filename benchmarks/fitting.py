"""EM with a fifth of the cells blank, against pyAgrum's BNLearner, with the same prior."""

import numpy as np
import peers
import polars as pl
import pyagrum as gum
from harness import agree, repeated, timed
from tables import Ratios

import pondera

NETWORKS = ("alarm", "andes", "hailfinder", "hepar2", "insurance")
ROWS = (10_000, 100_000)
SMALL, SMALL_ROWS = "asia", 5_000  # on which pyAgrum converges within a minute
BLANK = 0.2
LONG_ENOUGH = 0.5  # seconds of pyAgrum's, to scale from


def em(run):
    """EM.

    A fifth of the cells are blank, both sides have the same prior, and our time includes reading
    the file. On `{SMALL}` both run to the same log-likelihood. On larger networks pyAgrum would
    take hours, so those ratios are lower bounds by extrapolation: our whole run, against one of its
    iterations scaled up from fewer rows.
    """
    table = Ratios("network, rows", "pyAgrum")
    table.add(f"{SMALL}, {SMALL_ROWS:,}", *_to_convergence(run.network(SMALL)))
    for network in run.networks(*NETWORKS):
        for_a_row = _one_iteration(network)
        for rows in ROWS:
            ours, result = _ours(network, _written(network, rows))
            note = f": {result.iterations} steps against one"
            table.add(f"{network.name}, {rows:,}", ours, for_a_row * rows, note)
    yield table
    yield table.target("EM", 20)


def _to_convergence(network):
    path = _written(network, SMALL_ROWS)
    ours, result = _ours(network, path)
    theirs, learned = _theirs(network, path, 1000)
    model = network.model.copy()
    for node in model:
        table = learned.cpt(node.name).reorganize([node.name, *reversed(node.parents)])
        model.set_table(node.name, table.toarray())
    reached = pondera.log_likelihood(model, path).total
    print(f"Log-likelihoods: ours {result.log_likelihood:.3f}, pyAgrum's {reached:.3f}.")
    # Where pyAgrum stops short, its time only favours it.
    agree([min(result.log_likelihood, reached)], [reached], 0.1)
    return ours, theirs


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
    return repeated(lambda: timed(pondera.estimate, model, path), 3)


def _theirs(network, path, iterations):
    """Time the iterations alone, from pyAgrum's own start without its noise."""
    template, marked = peers.agrum_network(network.model), path.with_suffix(".marked.csv")
    pl.read_csv(path, infer_schema=False).write_csv(marked, null_value="?")
    learner = gum.BNLearner(str(marked), template, ["?"])
    learner.useSmoothingPrior(0.5)
    learner.useEMWithDiffCriterion(0.01, 0.0)
    learner.EMsetMaxIter(iterations)
    return timed(learner.learnParameters, template.dag(), False)
