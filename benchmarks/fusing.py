"""Fusing a network with a variant of it, beside one query of all its marginals."""

from dataclasses import replace

import numpy as np
import tables
from harness import from_cold

import pondera
from pondera.model.relations import Table

NETWORKS = ("alarm", "andes", "pigs", "pathfinder", "barley", "diabetes", "link", "munin")


def variant(model, rng):
    """Return the network with every number changed, and a link in twenty removed or reversed."""
    model, links = model.copy(), model.links
    for at in rng.choice(len(links), len(links) // 20, replace=False):
        source, target = links[at].source, links[at].target
        model.remove_link(source, target)
        if rng.random() < 0.5 and target not in model.descendants(source):
            model.add_link(target, source)
    return model.remade([replace(node, relation=_shaken(model, node.name, rng)) for node in model])


def _shaken(model, name, rng):
    table = model.table(name)
    table = table * rng.uniform(0.5, 1.5, table.shape)
    return Table(model.family(name).axes, table / table.sum(axis=-1, keepdims=True))


def fusion(run):
    """Fusion.

    `fuse` of a network with a variant of it, in which every number is changed and a link in twenty
    is removed or reversed. The baseline is one query for all marginals, with nothing planned.
    """
    table = tables.Table("network", "`fuse`, ms", "one query, ms")
    for network in run.networks(*NETWORKS):
        both = [network.model, variant(network.model, np.random.default_rng(run.seed))]
        fusing, query = from_cold(pondera.fuse, both, 3), from_cold(pondera.infer, both[0], 3)
        table.add(network.name, tables.ms(fusing[0]), tables.ms(query[0]))
    yield table
