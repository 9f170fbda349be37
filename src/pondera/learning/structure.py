"""A network's links from cases."""

import warnings
from dataclasses import replace
from math import ceil
from random import Random
from typing import Any, Unpack

import numpy as np

from pondera.base import progress
from pondera.base.errors import PonderaWarning, listing
from pondera.data.dataset import Dataset
from pondera.learning.classifiers import naive_bayes, tree_augmented
from pondera.learning.climbing import HillClimb, summit
from pondera.learning.counting import Counter
from pondera.learning.em import completed, refined
from pondera.learning.fitting import fit
from pondera.learning.graphs import Pattern, members
from pondera.learning.independence import TESTS, Independence
from pondera.learning.matching import in_pieces, weights_of
from pondera.learning.ordering import search_orders
from pondera.learning.pc import PC
from pondera.learning.scores import SCORES, Scorer
from pondera.learning.settings import LearnOptions, Settings, read
from pondera.model import Model, Node, Role

_ROUNDS_OF_EM, _STEPS_OF_EM = 8, 6
_MOST_DRAWN = 500_000
_CASES_DRAWN, _MOST_COMPLETIONS = 50_000, 20  # the fewer the cases, the more draws for each


def learn(cases: Any, **options: Unpack[LearnOptions]) -> Model:
    """Return a Bayesian network, with its links and numbers, learned from a frame or a file.

    `method` is "order" (the default, and the most accurate), "hc" for hill climbing with `tabu`
    and `restarts`, "pc" with its `test`, `significance` and `max_given`, or for a `target`
    "naive" or "tan". The first two take a `score`: "sparse", "bic" (or "mdl"), "aic", "k2",
    "entropy", or "bd" and "bdeu" with their `alpha`. They fill blanks by structural EM.

    `required` and `forbidden` list links as pairs of names, `tiers` lists groups of variables
    that no link may run against, and `max_parents` limits each node. A `model` gives states and
    positions, and with `start` its links, of which `allow` says whether to "add", "remove" and
    "reverse". `prior` is that of `fit`. The other options are those of `prepare`.

    >>> import pondera
    >>> cases = pondera.sample(pondera.example("disease-test"), 1000, seed=1)
    >>> [(link.source, link.target) for link in learn(cases, tiers=["Disease", "Test"]).links]
    [('Disease', 'Test')]
    """
    data, settings = read(cases, options)
    parents, cautions = structure(data, settings)
    for caution in cautions:
        warnings.warn(caution, PonderaWarning, stacklevel=2)
    model = fit(network(data, parents, settings), data, prior=settings.prior)
    model.comment = " ".join(cautions)
    return model


def structure(data: Dataset, settings: Settings) -> tuple[list[int], list[str]]:
    """Return each variable's parents, in the order of the variables' names, and any cautions."""
    if settings.method == "pc":
        pc = pc_stepper(data, settings)
        pc.finish()
        return pc.parents, _sparse_tests(pc)
    if settings.target is None:
        return _searched(scorer_of(filled(data, settings), settings), settings), []
    target = settings.constraints(sorted(data.domains)).number(settings.target)
    if settings.method == "naive":
        return naive_bayes(len(data.domains), target), []
    return tree_augmented(Counter(data), target), []


def _sparse_tests(pc: PC) -> list[str]:
    names, untested = pc.constraints.names, pc.untested()
    caution = (
        "PC could not make all the tests of these pairs, whose tables have too many cells for the "
        f"cases: {listing(f'{names[one]} - {names[other]}' for one, other in untested)}. It links "
        "them as far as tables can hold. Merge some states, or use the default method."
    )
    return [caution] * bool(untested)


def network(data: Dataset, parents: list[int], settings: Settings) -> Model:
    """Return a network of these links, without numbers."""
    names, known = sorted(data.domains), settings.model or Model()
    links = {n: tuple(names[p] for p in members(m)) for n, m in zip(names, parents, strict=True)}

    def node(name: str) -> Node:
        plain = Node(name, Role.CHANCE, data.domains[name], links[name])
        if name not in known:
            return plain
        own = known[name]
        return replace(plain, position=own.position, comment=own.comment, unit=own.unit)

    return Model(nodes=map(node, data.domains))


def pc_stepper(data: Dataset, settings: Settings) -> PC:
    cases = Counter(data)
    most_given = len(cases.names) if settings.max_given is None else settings.max_given
    tester = Independence(cases, TESTS[settings.test])
    return PC(tester, settings.constraints(cases.names), settings.significance, most_given)


def scorer_of(data: Dataset, settings: Settings) -> Scorer:
    """Return a scorer of cases that have no blanks."""
    cases = Counter(data)
    score = SCORES[settings.score](cases, settings.alpha)
    return Scorer(cases, score, settings.constraints(cases.names))


def filled(data: Dataset, settings: Settings) -> Dataset:
    """Return the cases with their blanks drawn from a network that structural EM finds for them.

    Follows Friedman (1997), ICML 14:125-133, with expected counts estimated from exact draws.
    """
    if data.codes.min() >= 0:
        return data
    names = sorted(data.domains)  # or the draws would depend on the order of the columns
    rows = [data.places[name] for name in names]
    data = replace(data, domains={n: data.domains[n] for n in names}, codes=data.codes[rows])
    parents, drawn = [0] * len(data.domains), data
    with progress.task("Structural EM", _ROUNDS_OF_EM) as advance:
        for turn in range(_ROUNDS_OF_EM):
            model = fit(network(data, parents, settings), drawn)
            drawn = _completions(refined(model, data, _STEPS_OF_EM), data, settings.seed + turn)
            before, scorer = parents, scorer_of(drawn, settings)
            if turn == 1:  # the first draws that know of any link deserve a full search
                parents = _searched(scorer, replace(settings, restarts=0))
            else:
                parents = summit(scorer, parents if turn else scorer.constraints.start)
            if turn > 1 and Pattern.of(parents) == Pattern.of(before):
                break
            advance(1)
    return drawn


def _completions(model: Model, data: Dataset, seed: int) -> Dataset:
    """Return several draws of each case, which together weigh what it did.

    No draw counts as more than one case, or its luck would pass for evidence. So cases beyond
    those that are drawn count for nothing.
    """
    share = min(1.0, max(_MOST_DRAWN, len(data)) / data.total)
    copies = max(1, min(_MOST_COMPLETIONS, _CASES_DRAWN // max(len(data), ceil(data.total))))
    weights = weights_of(data) * share
    pieces = in_pieces(replace(data, weights=weights), np.ceil(weights * copies))
    return completed(model, pieces, seed)


def _searched(scorer: Scorer, settings: Settings) -> list[int]:
    random = Random(settings.seed)
    if settings.method == "hc":
        climb = HillClimb(scorer)
        climb.climb(settings.tabu)
        for _ in range(settings.restarts):
            climb.restart(settings.tabu, random)
        return climb.parents
    first = scorer
    if settings.score == "sparse":  # BIC's small families make better first graphs
        first = Scorer(scorer.cases, SCORES["bic"](scorer.cases, None), scorer.constraints)
    return search_orders(scorer, first, settings.restarts, random)
