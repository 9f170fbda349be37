"""Small random models with awkward names, for round trips."""

from math import inf, prod

import numpy as np
from hypothesis import settings
from hypothesis import strategies as st

from pondera.model import Criterion, Distribution, Intervals, Model, Role
from pondera.model.relations import Uniform, noisy_and, noisy_max, noisy_min, noisy_or
from pondera.model.relations.gate_recipes import tuning

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)

AWKWARD = ["*", "?", "0", "0.5", "5", "yes", "no", "rest", "table", "default", "unknown", "a b"]
AWKWARD += ["a, b", "a//b", "/*", "<7.5", "(0,1]", "x;", "}", "|", '"', "'''", "\\", "\\n", "\n"]
AWKWARD += ["\r\n", " ", "#", "Größe", "小", "\ufeff", "\x7f", "comment", "position", '"a"']

names = st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=4)
texts = st.just("") | names | st.lists(names, max_size=3).map("".join)
numbers = st.floats(-1e300, 1e300) | st.integers(-999, 999)
chances = st.floats(0, 1) | st.sampled_from([0.0, 0.95, 1.0])
positions = st.none() | st.tuples(numbers, numbers)
properties = st.lists(st.tuples(texts, texts), max_size=2).map(tuple)
states = st.just(["no", "yes"]) | st.lists(names, min_size=1, max_size=3, unique=True)


def some(items, most=3):
    return st.lists(st.sampled_from(items), max_size=most, unique=True) if items else st.just([])


@st.composite
def distributions(draw, shape):
    weights = np.random.default_rng(draw(st.integers(0, 99))).integers(0, 4, shape) + 0.0
    weights[..., 0] += weights.sum(axis=-1) == 0
    return weights / weights.sum(axis=-1, keepdims=True)


def shape_of(model, name):
    return tuple(len(axis.states) for axis in model.family(name).axes)


@st.composite
def networks(draw):
    """All that BIF holds, and no more."""
    plain = st.lists(st.tuples(st.sampled_from(["author", "x-y"]), texts), max_size=2).map(tuple)
    model = Model(draw(texts), comment=draw(texts), properties=draw(plain))
    for name in draw(st.lists(names, max_size=4, unique=True)):
        model.add_chance(name, draw(states), parents=draw(some(list(model.nodes))))
        model.describe(name, position=draw(positions), comment=draw(texts), properties=draw(plain))
        model.set_table(name, draw(distributions(shape_of(model, name))))
    return model


@st.composite
def intervals(draw):
    edges = sorted(draw(st.sets(st.sampled_from([-inf, -1.5, 0, 0.1, 37, inf]), min_size=2)))[:4]
    count = len(edges) - 1
    labels = st.lists(names, min_size=count, max_size=count, unique=True)
    sides = st.lists(st.sampled_from(["left", "right"]), min_size=count + 1, max_size=count + 1)
    return Intervals(edges, draw(st.none() | labels), draw(st.none() | sides))


@st.composite
def models(draw):
    """Anything that a model holds."""
    model = Model(draw(texts), comment=draw(texts), properties=draw(properties))
    _add_definitions(draw, model)
    for name in draw(st.lists(names, max_size=5, unique=True)):
        _add_node(draw, model, name)
        model.describe(name, position=draw(positions), properties=draw(properties))
        model.describe(name, comment=draw(texts), unit=draw(texts))
        model.describe(name, precision=draw(st.none() | numbers))
    for case in draw(st.lists(names, max_size=2, unique=True)):
        observed = draw(some([node.name for node in model if node.states]))
        model.set_case(case, {name: draw(_findings(model[name])) for name in observed})
    return Model(
        model.name,
        draw(st.permutations(list(model))),
        parameters=model.parameters.values(),
        criteria=model.criteria.values(),
        cases=model.cases,
        comment=model.comment,
        properties=model.properties,
    )


def _add_definitions(draw, model):
    sizes = st.floats(1e-6, 1e6)
    known = st.none() | st.builds(Distribution, st.just("gamma"), mean=sizes, se=sizes)
    model.set_parameter("p", draw(chances), distribution=draw(known), unit=draw(texts))
    model.set_parameter("größen", [0.25, 0.5], range=(0, 1), source=draw(texts))
    sides = st.sampled_from(["cost", "effect"])
    for name in draw(st.lists(names, max_size=2, unique=True)):
        weight, scale = draw(st.none() | numbers), draw(numbers)
        model.set_criterion(Criterion(name, draw(sides), draw(texts), weight, scale))


def _add_node(draw, model, name):
    parents = draw(some([node.name for node in model if node.states]))
    role = draw(st.sampled_from([Role.CHANCE, *Role]))
    if role is Role.UTILITY:
        _add_utility(draw, model, name, parents)
        return
    add = model.add_chance if role is Role.CHANCE else model.add_decision
    add(name, draw(states | intervals()), parents=parents)
    draw(st.sampled_from([_set_table, _set_gate, _set_binary_gate, _set_plain]))(draw, model, name)


def _add_utility(draw, model, name, parents):
    terms = draw(some([node.name for node in model if not node.states]))
    criterion = draw(st.sampled_from([None, *model.criteria]))
    model.add_utility(name, parents=terms or parents, criterion=criterion)
    if not terms and draw(st.booleans()):
        shape, cell = shape_of(model, name), numbers | st.sampled_from(["p", "größen[1]", None])
        cells = np.array([draw(cell) for _ in range(prod(shape))], dtype=object)
        model.set_table(name, cells.reshape(shape).tolist())


def _set_plain(draw, model, name):
    model.set_relation(name, draw(st.sampled_from([None, Uniform()])))


def _set_table(draw, model, name):
    shape = shape_of(model, name)
    cells = draw(distributions(shape)).astype(object)
    row = cells.reshape(-1, shape[-1])[-1]
    if draw(st.booleans()):
        row[:] = draw(st.sampled_from([None, "rest", "rest(0.3)"]))
        row[:-1][:1] = draw(st.sampled_from([None, "p", "größen[0]"]))
    model.set_table(name, cells.tolist())


def _set_gate(draw, model, name):
    count = len(model[name].states)
    law = draw(st.sampled_from([noisy_max, noisy_min, *[tuning] * (count == 3)]))
    causes = {p: draw(distributions((len(model[p].states), count))) for p in model.parents(name)}
    leak = draw(st.none() | distributions((count,)))
    model.set_relation(name, law(causes, leak, draw(st.permutations(model[name].states))))


def _set_binary_gate(draw, model, name):
    if len(model[name].states) == 2:
        chance, law = chances | st.just("p"), draw(st.sampled_from([noisy_or, noisy_and]))
        causes = {p: {s: draw(chance) for s in model[p].states} for p in model.parents(name)}
        present = draw(st.sampled_from(model[name].states))
        model.set_relation(name, law(causes, draw(chance), present))


def _findings(node):
    measured = [x for x in (-2.0, 0.05, 1.0, 37.0) if node.domain.find(x) is not None]
    likelihoods = st.fixed_dictionaries(dict.fromkeys(node.states, chances))
    return st.sampled_from([*node.states, *measured]) | likelihoods
