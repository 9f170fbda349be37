"""Everyday work on models of growing size, where the baseline is growth in proportion."""

import random
from functools import partial

from harness import from_cold, repeated, timed
from tables import Table, ms, times

import pondera

SIZES = (100, 1_000, 10_000)
REACH = 12


def built(count, seed):
    rng, model, names = random.Random(seed), pondera.Model(), []
    for at in range(count):
        parents = rng.sample(names[-REACH:], min(at, rng.randint(1, 2)))
        rows = [[p, 1 - p] for p in (rng.random() for _ in range(2 ** len(parents)))]
        table = rows if parents else rows[0]
        model.add_chance(f"N{at}", ["no", "yes"], parents=parents, table=table)
        names.append(f"N{at}")
    return model


def edits(model):
    """Return edits of the middle of the model, by name."""
    first, middle = "N0", f"N{len(model) // 2}"
    table = model.table(middle)[..., ::-1]
    return {
        "`set_table`": lambda m: m.set_table(middle, table),
        "`add_link`": lambda m: m.add_link(first, middle),
        "`rename_node`": lambda m: m.rename_node(middle, "Renamed"),
        "`rename_state`": lambda m: m.rename_state(middle, "yes", "present"),
        "`remove_node`": lambda m: m.remove_node(middle),
    }


def measured(count, run):
    """Return the seconds of each job on a model of this size."""

    def usual(work, *arguments):
        return repeated(partial(timed, work, *arguments), 3)[0]

    def on_a_copy(edit):
        return repeated(lambda: timed(edit, model.copy()), 5)[0]

    building, model = repeated(partial(timed, built, count, run.seed), 3)
    path = run.scratch / f"{count}.toml"
    return {
        "building, node by node": building,
        "`copy`": usual(model.copy),
        **{name: on_a_copy(edit) for name, edit in edits(model).items()},
        "`save`, as `.toml`": usual(pondera.save, model, path),
        "`load`": usual(pondera.load, path),
        "`infer`, the first time": from_cold(lambda m: dict(pondera.infer(m)), model, 3)[0],
        "`draw`, with its layout": usual(lambda: pondera.draw(model, layout="auto").svg),
    }


def sizes(run):
    """Large models.

    A random network in which each node has one or two parents among the {REACH} before it. There is
    no peer. The baseline is that ten times the nodes should take at most ten times as long.
    """
    measured(SIZES[0], run)  # imports and kernels
    columns = [measured(count, run) for count in SIZES]
    table = Table("job", *(f"{count:,} nodes, ms" for count in SIZES), "the last step")
    for job in columns[0]:
        seconds = [column[job] for column in columns]
        table.add(job, *map(ms, seconds), times(seconds[-1] / seconds[-2]))
    yield table
