"""One Bayesian network from several."""

import warnings
from collections.abc import Mapping, Sequence
from typing import get_args

from pondera.base import progress
from pondera.base.errors import PonderaWarning
from pondera.fusion import wording
from pondera.fusion.matching import merged, require_matching
from pondera.fusion.pooling import Pooling
from pondera.fusion.result import Fusion
from pondera.fusion.sources import Models, Source, Weights, sources_of
from pondera.fusion.structure import GraphRule, fused_names, parents_by, votes_on_links
from pondera.fusion.tables import Fused, agreed, fused, require_room
from pondera.model import Model, Node
from pondera.model.contents import require_known


def fuse(
    models: Models,
    *,
    graph: GraphRule = "union",
    pooling: Pooling = "linear",
    weights: Weights = None,
) -> Fusion:
    """Fuse Bayesian networks into one, the result's `model`, and report where they disagree.

    `models` is a list, or a mapping from a label to each. Nodes and states are matched by name.
    `graph` chooses the links. Where they make a cycle, the one with the least weight is turned.
    Each column is the weighted mean, arithmetic ("linear") or geometric ("logarithmic"), of what
    exact inference gives in each network. A network of weight 0 is left out altogether.

    >>> import pondera
    >>> ours, theirs = pondera.example("disease-test"), pondera.example("disease-test")
    >>> theirs.set_table("Disease", {"absent": 0.8, "present": 0.2})
    >>> both = pondera.fuse([ours, theirs], weights=[3, 1]).model
    >>> round(both.column("Disease")["present"], 4)  # 0.75 * 0.08 + 0.25 * 0.2
    0.11
    """
    require_known(graph, get_args(GraphRule), "graph rule")
    require_known(pooling, get_args(Pooling), "pooling")
    given = sources_of(models, weights)
    sources = [source._replace(model=source.model.snapshot()) for source in given if source.weight]
    names = dict.fromkeys(fused_names(sources, graph))
    require_matching(names, sources)
    votes = votes_on_links(sources, graph, names)
    parents = parents_by(names, (vote.fused_arrow for vote in votes if vote.fate != "dropped"))
    parts = _with_numbers({n: merged(n, parents[n], sources) for n in names}, sources, pooling)
    gaps = tuple(gap for part in parts for gap in part.gaps)
    if caution := wording.caution(gaps):
        warnings.warn(caution, PonderaWarning, stacklevel=2)
    found = sorted(filter(None, (p.disagreement for p in parts)), key=lambda d: -d.distance)
    return Fusion(
        model=_model_of([part.node for part in parts], sources),
        networks={source.label: source.model.snapshot() for source in given},
        weights={source.label: source.weight for source in given},
        graph=graph,
        pooling=pooling,
        links=tuple(votes),
        disagreements={one.node: one for one in found},
        gaps=gaps,
    )


def _with_numbers(
    nodes: Mapping[str, Node], sources: Sequence[Source], pooling: Pooling
) -> list[Fused]:
    families = {name: [*(nodes[p] for p in node.parents), node] for name, node in nodes.items()}
    parts = {n: Fused(node) for n in nodes if (node := agreed(families[n], sources))}
    waiting = [family for name, family in families.items() if name not in parts]
    require_room(waiting, len(sources))
    with progress.task("Pooling the tables", len(waiting)) as advance:
        for family in waiting:
            parts[family[-1].name] = fused(family, sources, pooling)
            advance(1)
    return [parts[name] for name in nodes]


def _model_of(nodes: Sequence[Node], sources: Sequence[Source]) -> Model:
    names = dict.fromkeys(filter(None, (source.model.name for source in sources)))
    comments = dict.fromkeys(filter(None, (source.model.comment for source in sources)))
    return Model(" + ".join(names), nodes, comment="\n\n".join(comments))
