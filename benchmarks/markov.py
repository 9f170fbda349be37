"""Markov models: probabilistic analysis beside its peers, its growth, and real files."""

from functools import partial

import cohorts
from harness import agree, median_time, repeated, timed
from processes import peak_mib
from tables import Ratios, Table, at_least, at_most, figure, in_proportion, ms

import pondera

DRAWS = 10_000
FIRST = ", a model's first run"
MILLION = """
import pondera
pondera.psa(pondera.example("hiv"), 1_000_000, seed=1).acceptability()
"""


def psa(run):
    """Probabilistic sensitivity analysis.

    {DRAWS:,} draws. Each side draws its own parameters, and the answers are compared on Pondera's.
    The NumPy scripts, in `benchmarks/cohorts.py`, are vectorised and written for one model each. A
    model's *first run* includes tracing its cohort, which later runs reuse until it is edited.
    """
    hiv, hip = pondera.example("hiv"), pondera.example("hip")
    covariance = dict(hip.parameters["weibull"].distribution.arguments)["covariance"]
    heormodel = partial(cohorts.hiv_in_heormodel, threads=run.threads)
    cases = [
        ("hiv, a NumPy script", hiv, cohorts.hiv, cohorts.hiv_draws, 25),
        (
            "hip, a NumPy script",
            hip,
            cohorts.hip,
            partial(cohorts.hip_draws, covariance=covariance),
            25,
        ),
        ("hiv, heormodel", hiv, heormodel, cohorts.hiv_draws, 1),
    ]
    table, drawing = (
        Ratios("model and peer", "the peer"),
        partial(pondera.psa, n=DRAWS, seed=run.seed),
    )
    for case, model, peer, drawn, repeats in cases:
        ours, result = median_time(partial(drawing, model), 25)
        agree([result.cost, result.effect], peer(result.parameters), 1e-6)
        theirs, _ = median_time(lambda: peer(drawn(DRAWS, run.seed)), repeats)  # noqa: B023
        table.add(case, ours, theirs)
        table.add(
            case + FIRST, first_run(drawing, partial(pondera.example, model.name), 25), theirs
        )
    yield table
    for peer, goal in ("heormodel", 100), ("a NumPy script", 0.5):
        ratios = {c.replace(f", {peer}", ""): r for c, r in table.ratios.items() if peer in c}
        yield at_least(f"`psa`, {DRAWS:,} draws", ratios, goal, peer)


def first_run(analysis, opened, repeats=3):
    """Return the median seconds on a model just opened, which keeps no traced cohort."""
    return repeated(lambda: timed(analysis, opened()), repeats)[0]


def growth(run):
    """Longer horizons and more draws.

    A model's first run of `psa`, in ms, from {DRAWS:,} draws at its own horizon.
    """
    table = Table("model", "as it is", "10x the horizon", "100x", "10x the draws", "100x")
    growths = {}
    for name, horizon in ("hiv", 20), ("hip", 60):
        seconds = {}
        for longer, more in (1, 1), (10, 1), (100, 1), (1, 10), (1, 100):
            drawing = partial(pondera.psa, n=DRAWS * more, horizon=horizon * longer, seed=run.seed)
            seconds[longer, more] = first_run(drawing, partial(pondera.example, name))
        table.add(f"{name}, {horizon} cycles", *map(ms, seconds.values()))
        for step in 1, 10:
            growths[f"{name}, to {10 * step}x the horizon"] = (
                seconds[10 * step, 1] / seconds[step, 1]
            )
            growths[f"{name}, to {10 * step}x the draws"] = seconds[1, 10 * step] / seconds[1, step]
    yield table
    yield in_proportion("`psa`, ten times the horizon or the draws", growths)
    peak = peak_mib(MILLION)
    yield f"A million draws of `hiv`, with their acceptability curves, peak at {figure(peak)} MiB."
    yield at_most("a million draws of `hiv`", {"hiv": peak * 2**20 / 1e9}, 1, " GB")


def mids(run):
    """Markov influence diagrams from files.

    `cea` of each MID of the corpus, printed, and `psa` of {DRAWS:,} draws where it has any
    uncertain parameter. Both are first runs.
    """
    table, seconds = Table("file", "`cea`, ms", "`psa`, ms"), {}
    psa_of = partial(pondera.psa, n=DRAWS, seed=run.seed)
    for path in sorted(run.corpus.glob("pgmx/*.pgmx")):
        if b'type="MID"' in path.read_bytes()[:2000]:
            model = (opened := partial(pondera.load, path))()
            seconds[path.stem] = first_run(_printed_cea, opened)
            is_uncertain = any(parameter.distribution for parameter in model.parameters.values())
            drawing = first_run(psa_of, opened, 1) if is_uncertain else None
            table.add(path.stem, ms(seconds[path.stem]), ms(drawing))
    yield table
    yield at_most("`cea` of every MID, Cochlear and HPV among them", seconds, 10, " s")


def _printed_cea(model):
    return str(pondera.cea(model))
