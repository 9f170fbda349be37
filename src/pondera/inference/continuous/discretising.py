"""A discrete model that stands in for one with continuous nodes."""

import warnings
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from math import inf, prod

from pondera.base.errors import ModelError, PonderaError, PonderaWarning, TooLarge, listing
from pondera.inference.approximate.weights import Weights
from pondera.inference.continuous.density import Sampled
from pondera.inference.continuous.edges import chosen_intervals
from pondera.inference.continuous.partial_sums import with_partial_sums
from pondera.inference.continuous.question import Question
from pondera.inference.continuous.sampler import Draws, Sampler
from pondera.inference.continuous.tabulating import averaged
from pondera.lowering.approximation import mark_as_binned
from pondera.lowering.hybrid import is_hybrid
from pondera.lowering.standing import in_force
from pondera.model import Evidence, Intervals, Model, Node, Role
from pondera.model.expressions import Apply, Parent, evaluate
from pondera.model.findings import as_evidence
from pondera.model.names import whole_number
from pondera.model.relations import Family, Function, Relation, Table, Tree, Uniform
from pondera.model.relations.points import USUAL_POINTS
from pondera.model.relations.tree import leaves_of
from pondera.model.span import Span

Bins = int | Intervals | None

_PILOT = 40_000
_FEWEST_BINS, _USUAL_BINS, _MOST_BINS = 8, 64, 10_000
_MOST_CELLS = 10**6  # of a table, when the bins are chosen for the user
_LARGEST_TABLE = 3 * 10**7
_BUDGET = 2 * 10**7  # cells of a table times the points in each
_COMPARISONS = ("<", "<=", ">", ">=")


def discretise(
    model: Model, bins: Bins | Mapping[str, Bins] = None, *, evidence: Evidence | None = None
) -> Model:
    """Return a model with intervals for each continuous node, on which every analysis works.

    Its answers say that they are approximate: see whether they change with more `bins`. That is a
    rough number for every node, or by node a number or `Intervals`. Bins are narrowest where the
    probability is, given any `evidence`, and each number in that gets a very narrow one. A sum of
    three or more continuous parents gets further nodes, which add them up two at a time.

    >>> import pondera
    >>> model = pondera.Model()
    >>> model.add_numeric("Weight", "Normal(70, sd=10)")
    >>> round(pondera.infer(discretise(model))["Weight"].sd)
    10
    """
    if not is_hybrid(model):
        return model.copy()
    own = [node.name for node in model if node.is_number]
    model = with_partial_sums(model.flattened())
    numbers = [node.name for node in model if node.is_number]
    question = Question(_at_random(model), in_force(model, as_evidence(evidence)), numbers)
    binned = with_bins(model, Binning(question, bins).domains(), keeps_forms=True)
    if lost := [n.name for n in model if _parameters(n) - _parameters(binned[n.name])]:
        message = f"{listing(lost)} became plain tables, which no longer follow their parameters."
        warnings.warn(message, PonderaWarning, stacklevel=2)
    mark_as_binned(binned, own)
    return binned


class Binning:
    """Chooses intervals from samples of the prior and of the posterior."""

    def __init__(self, question: Question, bins: Bins | Mapping[str, Bins] = None) -> None:
        self._question, model = question, question.model
        self._names = [name for name in question.order if model[name].is_number]
        self._asked = dict(bins) if isinstance(bins, Mapping) else dict.fromkeys(self._names, bins)
        for name, wanted in self._asked.items():
            _check_bins(model[name], wanted)
        self._sampler = Sampler(question, seed=0)
        self.sampled: dict[str, Sampled] = {}  # the posteriors that the bins were chosen for

    @property
    def counted(self) -> set[str]:
        """The nodes whose finding has a probability, and not a density."""
        return self._sampler.counted

    def domains(self) -> dict[str, Intervals]:
        question, model = self._question, self._question.model
        prior = Sampler(Question(model, None, self._names, question.do), seed=0).draw(_PILOT)
        posterior = (
            self._sampler.draw(_PILOT, self._sampler.adapted()) if question.evidence else None
        )
        cuts, domains = _thresholds(model), {}
        for name in self._names:
            if not isinstance(bins := self._asked.get(name) or _usual_bins(model, name), Intervals):
                before, finding = _outline(model[name], prior), question.numbers.get(name)
                after = _outline(model[name], posterior) if finding is None else None
                assert before is not None
                if sampled := after if question.evidence else before:
                    self.sampled[name] = sampled
                bins = chosen_intervals(before, after, finding, cuts[name], bins)
            domains[name] = bins
        return domains


def with_bins(model: Model, domains: Mapping[str, Intervals], *, keeps_forms: bool) -> Model:
    """Return a flat model with these domains. Unless it `keeps_forms`, they get plain tables."""
    nodes = {n.name: replace(n, domain=domains.get(n.name, n.domain)) for n in model}
    changed = {*domains, *(child for name in domains for child in model.children(name))}
    for name in (name for name in nodes if name in changed and nodes[name].relation):
        family = model.family(name)
        parents = tuple(nodes[parent] for parent in family.node.parents)
        node = replace(nodes[name], points=nodes[name].points or _points(nodes[name], parents))
        binned = family._replace(node=node, parents=parents, numbers=frozenset())
        nodes[name] = replace(node, relation=_relation(family, binned, keeps_forms))
    return model.flattened().remade(nodes.values())


def _relation(family: Family, binned: Family, keeps_forms: bool) -> Relation:
    relation = family.node.relation
    assert relation is not None
    if any(not parent.states for parent in binned.parents):  # a utility of utilities has no table
        return relation
    if (cells := prod(len(axis.states) for axis in binned.axes)) > _LARGEST_TABLE:
        raise TooLarge(
            f"with bins, node {family.node.name!r} would have a table of over {_LARGEST_TABLE:,} "
            "cells. Ask for fewer bins, or work out a part of its expression in another node.",
            float(min(8 * cells, 1e300)),
        )
    if _is_kept_by_bins(relation, family):
        with suppress(ModelError):
            table = (kept := relation.bound(binned)).tabulate(binned)[0]
            return kept if keeps_forms else Table(binned.axes, table)
    return Table(binned.axes, averaged(family, binned))


def _is_kept_by_bins(relation: Relation, family: Family) -> bool:
    """Say whether a relation means the same once its node and its parents have intervals."""
    if not isinstance(relation, Tree):
        return isinstance(relation, Function)
    are_formulas = all(isinstance(leaf, Function) for leaf, _ in relation.leaves())
    return not relation.cuts and (are_formulas or not family.node.is_number)


def _points(node: Node, parents: tuple[Node, ...]) -> int | None:
    """Return fewer points than usual where their grid would be vast."""
    axes = sum(isinstance(parent.domain, Intervals) for parent in parents)
    cells = prod(len(member.states) or 1 for member in (node, *parents))
    points = max(int((_BUDGET / min(cells, _BUDGET)) ** (1 / max(axes, 1))), 2)
    return points if axes and points < USUAL_POINTS else None


def _usual_bins(model: Model, name: str) -> int:
    def affordable(node: Node) -> float:
        members = [node, *map(model.__getitem__, node.parents)]
        others = min(prod(len(member.states) or 1 for member in members), _MOST_CELLS)
        return float((_MOST_CELLS / others) ** (1 / sum(one.is_number for one in members)))

    least = min(affordable(model[head]) for head in (name, *model.children(name)))
    return min(max(int(least), _FEWEST_BINS), _USUAL_BINS)


def _thresholds(model: Model) -> dict[str, set[float]]:
    """Return the numbers at which something branches on each continuous node."""
    found = defaultdict[str, set[float]](set)
    for node in model:
        for name, cut in (*_forks(node), *_comparisons(model, node)):
            found[name].add(cut)
    return found


def _forks(node: Node) -> Iterator[tuple[str, float]]:
    """Yield where a tree changes branch. Its outer ends would make bins that no branch takes."""
    for tree, branch, _ in node.relation.walk() if isinstance(node.relation, Tree) else ():
        if isinstance(branch.when, Span) and branch is not tree.branches[0]:
            yield tree.on, branch.when.low


def _comparisons(model: Model, node: Node) -> Iterator[tuple[str, float]]:
    leaves = leaves_of(node.relation)
    terms = (t for leaf in leaves if isinstance(leaf, Function) for t in leaf.expression.terms())
    for term in (t for t in terms if isinstance(t, Apply) and t.operation in _COMPARISONS):
        for one, other in (term.operands, term.operands[::-1]):
            if isinstance(one, Parent) and not other.parents and not other.is_random:
                yield one.parent, evaluate(other, model.family(node.name).draws).item()


def _outline(node: Node, draws: Draws | None) -> Sampled | None:
    if draws is None or draws.logs.max() == -inf:
        return None
    return Sampled(node, draws.values[node.name], Weights(draws.logs))


def _at_random(model: Model) -> Model:
    """Return the model with its open decisions made at random, so that bins suit every option."""
    nodes = [
        replace(n, relation=Uniform()) if n.role is Role.DECISION and not n.relation else n
        for n in model
    ]
    parameters, criteria = model.parameters.values(), model.criteria.values()
    return Model(model.name, nodes, kind=model.kind, parameters=parameters, criteria=criteria)


def _check_bins(node: Node, bins: Bins) -> None:
    if not node.is_number:
        raise PonderaError(f"node {node.name!r} is not continuous. Leave it out of the bins.")
    is_count = bins is not None and not isinstance(bins, Intervals)
    if is_count and whole_number(bins, "the number of bins", 3) > _MOST_BINS:
        raise PonderaError(f"a node can get at most {_MOST_BINS:,} bins. Ask for fewer.")


def _parameters(node: Node) -> frozenset[str]:
    return node.relation.parameters if node.relation else frozenset()
