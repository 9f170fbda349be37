"""Models from the state-transition builder, beside NumPy scripts, and as their tunnels grow."""

from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from tomllib import loads

import numpy as np
from harness import agree, median_time
from markov import DRAWS, FIRST, first_run
from tables import Ratios, Table, in_proportion, ms

import pondera

_TEXT = (Path(pondera.__file__).parent / "examples" / "sick-sicker.toml").read_text()
_FILE = loads(_TEXT)
_CURVE = (
    'curves.tunnel = { family = "weibull", clock = "stay", '
    "arguments = { shape = 1.1, scale = 12.5 } }\ndefine.drugs"
)


def builder(run):
    """State-transition models.

    `psa` of the Sick-Sicker model with {DRAWS:,} draws, beside vectorised NumPy scripts. The
    scripts are handed their draws, and Pondera makes its own.

    The second table has first runs on a model with a long tunnel and monthly cycles. A stay is no
    longer than the time so far, so the places in use, and with them the non-zero transitions, grow
    more slowly than the tunnel. Once a tunnel is full its cycles are alike and share their work,
    which makes a short one cheaper than in proportion.
    """
    table, by_age = Ratios("Sick-Sicker", "NumPy"), partial(pondera.example, "sick-sicker")
    drawing = partial(pondera.psa, n=DRAWS, seed=run.seed)
    for case, opened, length in ("by age", by_age, 1), ("with a tunnel", _with_tunnel, 76):
        ours, result = median_time(partial(drawing, opened()), 3)
        theirs, totals = median_time(partial(_script, result.parameters, length), 3)
        agree([result.cost, result.effect], totals, 1e-6)
        table.add(case, ours, theirs)
        table.add(case + FIRST, first_run(drawing, opened), theirs)
    yield table
    yield table.target(f"`psa` of Sick-Sicker, {DRAWS:,} draws", 0.5)
    yield from _growth(run.seed)


def _growth(seed):
    table = Table(
        "hazard", "tunnel", "cycles", "places in all cycles", "`cea`, ms", "`psa` of 1,000, ms"
    )
    sizes = (125, 600), (250, 600), (500, 600), (1000, 1200)
    cases = [("by stay", "decline", size) for size in sizes]
    cases.append(("by stay and age", "decline + 0.0001 * exp(0.08 * age)", sizes[0]))
    analyses = pondera.cea, partial(pondera.psa, n=1000, seed=seed)
    for case, hazard, (length, horizon) in cases:
        opened = partial(_long_tunnel, hazard, length, horizon)
        places = sum(min(cycle, length) for cycle in range(horizon + 1))
        table.add(case, length, horizon, places, *(ms(first_run(one, opened)) for one in analyses))
    yield table
    for one, other in (0, 2), (2, 3):
        (_, few, _, places, *short), (_, many, _, more, *long) = table.rows[one], table.rows[other]
        growths = {"`cea`": long[0] / short[0], "`psa`": long[1] / short[1]}
        work = (
            f"a tunnel of {many:,} states over one of {few}, with {more / places:.1f}x the places"
        )
        yield in_proportion(work, growths, more / places)


def _with_tunnel():
    with TemporaryDirectory() as folder:
        path = Path(folder) / "tunnel.toml"
        path.write_text(_TEXT.replace("define.drugs", _CURVE).replace("(worsening", "(tunnel"))
        return pondera.load(path)


def _long_tunnel(hazard, length, horizon):
    states = ["well", "ill", "dead"]
    c = pondera.Cohort(
        states, start="well", horizon=horizon, cycle="1 month", age=40, longest_stay=length
    )
    c.strategies(usual={})
    c.parameter("shape", 1.3, distribution=pondera.Distribution("uniform", low=1.1, high=1.5))
    c.curve("decline", "weibull", shape="shape", scale=8, clock="stay")
    c.leave("well", rates={"ill": 0.1})
    c.leave("ill", rates={"dead": hazard})
    c.absorbing("dead")
    c.criterion("cost", per_year={"ill": 4000})
    c.criterion("effect", per_year={"well": 0.9, "ill": 0.6})
    return c.build()


def _script(p, length):
    arms = [_arm(p, length, a, b) for a, b in ((0, 0), (1, 0), (0, 1), (1, 1))]
    return [np.stack(side, axis=1) for side in zip(*arms, strict=True)]


def _arm(p, length, a, b):
    weights = np.array(_FILE["timing"]["counting"]) / 1.03 ** np.arange(76)
    rates = (
        np.diff((0.08 * np.arange(length + 1)) ** 1.1)[:, None] if length > 1 else p["worsening"]
    )
    worsen = np.atleast_2d(-np.expm1(-rates * p["hr_B"] ** b))
    onset, recover = -np.expm1(-p["onset"]), -np.expm1(-p["recovery"])
    drugs, quality = a * p["cost_A"] + b * p["cost_B"], p["utility_A" if a else "utility_S1"]
    well, sick, sicker = np.ones(DRAWS), np.zeros((length, DRAWS)), np.zeros(DRAWS)
    cost, effect = weights[0] * p["cost_H"], weights[0] * p["utility_H"]
    for t, h in enumerate(_FILE["cohort"]["lookups"]["mortality"]["values"], 1):
        used, before = min(t, length), well + sick[:t].sum(0) + sicker
        well, alive = well * np.exp(-h), sick[:used] * np.exp(-h * p["hr_S1"])
        worse, fallen = alive * worsen[:used], well * onset
        sicker = sicker * np.exp(-h * p["hr_S2"]) + worse.sum(0)
        well, staying = well - fallen + alive.sum(0) * recover, alive * (1 - recover) - worse
        if length > 1:
            sick[0], sick[1 : used + 1] = fallen, staying
        else:
            sick = staying + fallen
        ill = sick[: t + 1].sum(0)
        care = well * p["cost_H"] + ill * (p["cost_S1"] + drugs) + sicker * (p["cost_S2"] + drugs)
        events = fallen * p["cost_onset"] + (before - well - ill - sicker) * p["cost_death"]
        life = well * p["utility_H"] + ill * quality + sicker * p["utility_S2"]
        cost = cost + weights[t] * (care + events)
        effect = effect + weights[t] * (life - fallen * p["loss_onset"])
    return cost, effect
