"""Cases with blanks, and their likelihood and expected counts by enumeration alone."""

from collections import Counter
from math import inf, log

import polars as pl


def frame(rows, columns=None):
    """Return mappings from nodes to states as a table, with a blank for what a row leaves out."""
    columns = columns or list(dict.fromkeys(node for row in rows for node in row))
    cells = {node: [row.get(node) for row in rows] for node in columns}
    return pl.DataFrame(cells, dict.fromkeys(columns, pl.String))


def repeated(columns, counts):
    """Return a table in which each row, written with a letter a cell, stands so many times."""
    rows = [dict(zip(columns, row, strict=True)) for row, n in counts.items() for _ in range(n)]
    return frame([{node: s for node, s in row.items() if s != "?"} for row in rows], columns)


def random_rows(rng, case, count, blank=0.4):
    """Return possible rows. The first is whole, so that every node has a column."""
    worlds, masses = zip(*case.worlds(), strict=True)
    first, *others = rng.choices(worlds, masses, k=count)
    return [first, *({n: s for n, s in row.items() if rng.random() > blank} for row in others)]


def log_mass(case, row):
    mass = case.mass([], row)[()]
    return log(mass) if mass else -inf


def expected_counts(case, rows, weights):
    """Return counts by (node, *parents' states, state), of the rows that bear on the node."""
    counts = Counter()
    for row, weight in zip(rows, weights, strict=True):
        bearing = {node for node in row if len(case.states[node]) > 1}
        for node in reversed(case.states):
            if node in bearing and len(case.states[node]) > 1:
                bearing.update(case.parents[node])
        total = case.mass([], row)[()]
        for world, mass in case.worlds(row):
            for node in bearing:
                family = (world[member] for member in (*case.parents[node], node))
                counts[node, *family] += weight * mass / total
    return counts
