from itertools import combinations
from random import Random

from hypothesis import given
from oracle import seeds

from pondera import Model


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
