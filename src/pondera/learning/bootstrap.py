"""How often each link is learned again from resampled cases.

Follows Friedman, Goldszmidt and Wyner (1999), "Data analysis with Bayesian networks: a bootstrap
approach", UAI 15:196-205.
"""

from collections import Counter
from concurrent.futures import Executor
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple, Unpack

import numpy as np

from pondera.base import progress
from pondera.base.errors import PonderaError
from pondera.base.result import Result
from pondera.base.text import columns
from pondera.data.dataset import Dataset
from pondera.engine import chunks
from pondera.learning.fitting import fit
from pondera.learning.graphs import Pattern, members
from pondera.learning.matching import canonical_order
from pondera.learning.moves import Move
from pondera.learning.orienting import Orienting
from pondera.learning.settings import LearnOptions, Settings, read
from pondera.learning.structure import network, structure
from pondera.model import Model
from pondera.model.names import finite_number, whole_number

RESAMPLING_SCORE = "bic"

_SURE = 0.7  # a direction's share; that of a link which can point either way is near a half


class Strength(NamedTuple):
    source: str
    target: str
    strength: float  # the share of resamples that link the two
    direction: float  # the share of those that point this way; half where either way would do


@dataclass(frozen=True, repr=False, eq=False)
class Strengths(Result):
    """Each pair that any resample links, the strongest first, in its commoner direction."""

    links: tuple[Strength, ...]
    resamples: int
    _data: Dataset
    _settings: Settings

    def model(self, threshold: float = 0.5) -> Model:
        """Return a network of the links that are this strong, with its numbers.

        They are oriented as PC's last phase does, after those whose direction most resamples give.
        """
        if not 0 < finite_number(threshold, "the threshold") <= 1:
            raise PonderaError("the threshold must be above 0 and at most 1. Write 50% as 0.5.")
        data, settings = self._data, self._settings
        constraints = settings.constraints(sorted(data.domains))
        graph = Orienting(constraints)
        strong = [link for link in self.links if link.strength >= threshold]
        for link in sorted(strong, key=lambda link: -link.direction):
            move = Move("orient", constraints.number(link.source), constraints.number(link.target))
            graph.join(move.source, move.target)
            if link.direction > _SURE and not graph.obstacle(move):
                graph.apply(move)
        graph.finish()
        return fit(network(data, graph.parents, settings), data, prior=settings.prior)

    def to_dict(self) -> dict[str, Any]:
        return {"resamples": self.resamples, "links": [link._asdict() for link in self.links]}

    def to_columns(self) -> dict[str, list[Any]]:
        return {key: [getattr(link, key) for link in self.links] for key in Strength._fields}

    def __str__(self) -> str:
        rows = [(f"{a} -> {b}", f"{share:.3f}", f"{way:.3f}") for a, b, share, way in self.links]
        table = columns([("link", "strength", "direction"), *rows], "<>>")
        return f"Links in {self.resamples:,} resamples of the cases\n\n{table}"


def link_strengths(
    cases: Any, n: int = 200, *, executor: Executor | None = None, **options: Unpack[LearnOptions]
) -> Strengths:
    """Learn from `n` resamples of the cases, with the options of `learn`, and count each link.

    The score is BIC unless one is named: a resample has twice the noise, which the default score's
    small charge for a parameter would take for links. A case of weight 3 is resampled as three.
    `executor` may be a `concurrent.futures` executor or a Dask client, with the same result.
    """
    count = whole_number(n, "the number of resamples", 1)
    data, settings = read(cases, options)
    if options.get("score") is None:
        settings = replace(settings, score=RESAMPLING_SCORE)
    common = data.take(canonical_order(data)[0]), settings
    ways: Counter[tuple[int, int]] = Counter()  # in halves
    jobs = (partial(_resampled, common, at) for at in range(count))
    with chunks.results(jobs, count, executor, "Resampling") as results:
        for pattern in results:
            for target, mask in enumerate(pattern.parents):
                ways.update({(source, target): 2 for source in members(mask)})
            ways.update(pattern.loose_links())
    names, links = sorted(data.domains), []
    for (source, target), own in ways.items():
        opposite = ways[target, source]
        if (own, target) > (opposite, source):
            shares = (own + opposite) / (2 * count), own / (own + opposite)
            links.append(Strength(names[source], names[target], *shares))
    links.sort(key=lambda link: (-link.strength, link))
    return Strengths(tuple(links), count, data, settings)


def _resampled(common: tuple[Dataset, Settings], number: int) -> Pattern:
    data, settings = common
    random = np.random.default_rng([settings.seed, number])
    if data.weights is None:
        drawn = data.take(random.integers(len(data), size=len(data)))
    else:
        counts = random.multinomial(max(1, round(data.total)), data.weights / data.total)
        kept = np.flatnonzero(counts)
        drawn = replace(data.take(kept), weights=counts[kept].astype(np.float64))
    with progress.reported_to(None):
        parents, _ = structure(drawn, settings)
    if settings.target is not None:  # a classifier's links all run from its target
        return Pattern.of(parents, parents)
    return Pattern.of(parents, settings.constraints(sorted(data.domains)).allowed)
