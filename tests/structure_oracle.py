"""Scores, tests and equivalence classes from their definitions, on plain rows."""

from collections import Counter
from itertools import combinations, permutations, product
from math import lgamma, log, prod

import numpy as np
import polars as pl

import pondera


def rows_of(counts):
    """Return a frame from the count of each row, such as {"AB": None, "00": 40}."""
    names, *rows = counts
    listed = [list(row) for row in rows for _ in range(counts[row])]
    return pl.DataFrame(listed, schema=list(names), orient="row")


def random_cases(seed, variables, rows, most_states=3, density=0.5):
    """Return a random network, and cases from it."""
    random, model = np.random.default_rng(seed), pondera.Model()
    for name in random.permutation(list("ABCDEFGHIJKL"[:variables])).tolist():
        parents = [other for other in model.nodes if random.random() < density][-3:]
        states = [f"s{at}" for at in range(random.integers(2, most_states + 1))]
        shape = [len(model[parent].states) for parent in parents]
        table = random.dirichlet([0.5] * len(states), size=shape)
        model.add_chance(name, states, parents=parents, table=table)
    return model, pondera.sample(model, rows, seed=seed)


def family_score(frame, child, parents, score, alpha=None, weights=None):
    sizes = {name: len(frame[name].dtype.categories) for name in (child, *parents)}
    weights = [1] * len(frame) if weights is None else weights
    cells, columns = Counter(), Counter()
    for row, weight in zip(frame.select(*parents, child).rows(), weights, strict=True):
        cells[row] += weight
        columns[row[:-1]] += weight
    own, total = sizes[child], sum(weights)
    configurations = prod(sizes.values()) // own
    if score in ("k2", "bd", "bdeu"):
        prior = {"k2": 1, "bd": alpha or 0.5, "bdeu": (alpha or 1) / own / configurations}[score]
        return sum(lgamma(n + prior) - lgamma(prior) for n in cells.values()) - sum(
            lgamma(n + own * prior) - lgamma(own * prior) for n in columns.values()
        )
    likelihood = sum(n * log(n / columns[row[:-1]]) for row, n in cells.items())
    each = {"bic": log(total) / 2, "aic": 1, "entropy": 0, "sparse": max(1, log(total) / 8)}[score]
    link = max(log(total * frame.width) / 2, 2 * log(frame.width) - 2)
    links = len(parents) * link if score == "sparse" else 0
    return likelihood - each * configurations * (own - 1) - links


def parents_in(links, names):
    return {name: tuple(sorted(a for a, b in links if b == name)) for name in names}


def links_of(model):
    return {(link.source, link.target) for link in model.links}


def every_network(names):
    """Return each set of links without a cycle."""
    return {
        frozenset(
            pair for pair, is_there in zip(combinations(order, 2), chosen, strict=True) if is_there
        )
        for order in permutations(names)
        for chosen in product([False, True], repeat=len(names) * (len(names) - 1) // 2)
    }


def signature(links):
    """Return the skeleton and the colliders, which equivalent networks share."""
    skeleton = frozenset(map(frozenset, links))
    colliders = frozenset(
        (frozenset((a, b)), c)
        for (a, c), (b, d) in permutations(links, 2)
        if c == d and frozenset((a, b)) not in skeleton
    )
    return skeleton, colliders


def model_of(links, names):
    model = pondera.Model()
    for name in names:
        model.add_chance(name, ["no", "yes"])
    for link in links:
        model.add_link(*link)
    return model
