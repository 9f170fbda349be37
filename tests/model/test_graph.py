from itertools import combinations, product
from random import Random

import pytest
from hypothesis import given
from oracle import seeds

from pondera import Model, PonderaError


def random_graph(rng):
    parents = {}
    for at in rng.sample(range(9), rng.randint(2, 9)):
        parents[f"n{at}"] = rng.sample(list(parents), rng.randint(0, min(len(parents), 3)))
    model = Model()
    for name in sorted(parents):
        model.add_chance(name, ["a", "b"])
    for name in parents:
        model.set_parents(name, parents[name])
    return parents, model


def above(parents, names):
    return {found for name in names for found in (name, *above(parents, parents[name]))}


def separated_in_the_moral_graph(parents, first, second, given):
    """Lauritzen's criterion, which shares nothing with walking trails."""
    families = [(name, *parents[name]) for name in above(parents, [first, second, *given])]
    edges = [set(pair) for family in families for pair in combinations(family, 2)]
    reached = {first}
    for _ in parents:
        reached.update(*[edge for edge in edges if edge & reached and not edge & set(given)])
    return second not in reached


@given(seeds)
def test_graph_queries(seed):
    rng = Random(seed)
    parents, model = random_graph(rng)
    order = model.topological_order()
    assert sorted(order) == sorted(parents)
    assert all(order.index(link.source) < order.index(link.target) for link in model.links)
    for first, second in combinations(parents, 2):
        others = [name for name in parents if name not in (first, second)]
        given = rng.sample(others, rng.randint(0, len(others)))
        expected = separated_in_the_moral_graph(parents, first, second, given)
        assert model.d_separated(first, second, given) == expected
        in_blanket = not separated_in_the_moral_graph(parents, first, second, others)
        assert (second in model.markov_blanket(first)) == in_blanket
        assert (first in model.ancestors(second)) == (first in above(parents, [second]))
        assert (second in model.descendants(first)) == (first in above(parents, [second]))


@given(seeds)
def test_a_likelihood_separates_as_a_finding_on_a_further_child_does(seed):
    rng = Random(seed)
    parents, model = random_graph(rng)
    for first, second in combinations(parents, 2):
        weighed = [name for name in parents if rng.random() < 0.3]
        seen = [n for n in parents if n not in (first, second, *weighed) and rng.random() < 0.3]
        readings = {f"reading of {name}": [name] for name in weighed}
        findings = dict.fromkeys(seen, "a") | {name: {"a": 0.8, "b": 0.2} for name in weighed}
        expected = separated_in_the_moral_graph(
            parents | readings, first, second, [*seen, *readings]
        )
        assert model.d_separated(first, second, findings) == expected


@given(seeds)
def test_a_link_is_refused_just_where_it_closes_a_cycle(seed):
    parents, model = random_graph(Random(seed))
    for source, target in product(parents, repeat=2):
        if target in above(parents, [source]):
            with pytest.raises(PonderaError, match="cycle"):
                model.add_link(source, target)
        elif source not in parents[target]:
            model.copy().add_link(source, target)


@given(seeds)
def test_a_renamed_node_keeps_its_place_and_its_links(seed):
    parents, model = random_graph(rng := Random(seed))
    before, old = model.copy(), rng.choice(sorted(parents))
    model.rename_node(old, "new")
    name = {n: "new" if n == old else n for n in sorted(parents)}
    assert list(model.nodes) == list(name.values())
    for one in parents:
        assert model.parents(name[one]) == tuple(name[p] for p in parents[one])
        children = [child for child in parents if one in parents[child]]
        assert model.children(name[one]) == tuple(name[child] for child in children)
        assert before.children(one) == tuple(children)
