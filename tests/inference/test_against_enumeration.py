"""Every query on random small models, against brute force."""

from math import log, sqrt
from random import Random

import polars as pl
import pytest
from hypothesis import given, settings
from oracle import random_case, random_findings, seeds

import pondera

pytestmark = pytest.mark.usefixtures("both_ways")


def scene(seed):
    rng = Random(seed)
    case = random_case(rng)
    evidence, do = random_findings(rng, case)
    return rng, case, evidence, do, case.mass([], evidence, do)[()]


def close(value):
    return pytest.approx(value, abs=1e-12)


@given(seeds)
@settings(max_examples=250)
def test_posteriors(seed):
    rng, case, evidence, do, total = scene(seed)
    targets = rng.choice([None, rng.sample(list(case.states), rng.randint(0, len(case.states)))])
    if total == 0:
        with pytest.raises(pondera.ImpossibleEvidence):
            pondera.infer(case.to_model(), evidence, targets=targets, do=do)
        return
    post = pondera.infer(case.to_model(), evidence, targets=targets, do=do)
    assert set(post) == set(case.states if targets is None else targets)
    assert post.log_evidence == close(log(total))
    for node, marginal in post.items():
        masses = case.mass([node], evidence, do)
        assert marginal == close({state: mass / total for (state,), mass in masses.items()})


@given(seeds)
def test_a_conflict_is_impossible_and_minimal(seed):
    _, case, evidence, do, total = scene(seed)
    while total > 0:
        seed += 1
        _, case, evidence, do, total = scene(seed)
    with pytest.raises(pondera.ImpossibleEvidence) as caught:
        pondera.infer(case.to_model(), evidence, do=do)
    conflict = caught.value.conflict
    assert case.mass([], conflict, do)[()] == 0
    for spared in conflict:
        assert spared in str(caught.value)
        assert case.mass([], {n: f for n, f in conflict.items() if n != spared}, do)[()] > 0


@given(seeds)
def test_joint(seed):
    rng, case, evidence, do, total = scene(seed)
    nodes = rng.sample(list(case.states), rng.randint(1, min(4, len(case.states))))
    if total == 0:
        with pytest.raises(pondera.ImpossibleEvidence):
            pondera.joint(case.to_model(), nodes, evidence, do=do)
        return
    expected = {states: mass / total for states, mass in case.mass(nodes, evidence, do).items()}
    assert dict(pondera.joint(case.to_model(), nodes, evidence, do=do)) == close(expected)


@given(seeds)
@settings(max_examples=200)
def test_most_probable_explanation(seed):
    _, case, evidence, do, total = scene(seed)
    if total == 0:
        with pytest.raises(pondera.ImpossibleEvidence):
            pondera.mpe(case.to_model(), evidence, do=do)
        return
    best, worlds = pondera.mpe(case.to_model(), evidence, do=do), list(case.worlds(evidence, do))
    highest = max(mass for _, mass in worlds)
    assert [mass for world, mass in worlds if world == dict(best)] == [close(highest)]
    assert best.probability == close(highest / total)


@given(seeds)
def test_predict(seed):
    rng = Random(seed)
    case = random_case(rng, most=5)
    target = rng.choice(list(case.states))
    blanks = {node: rng.choice([0, 0, 0.4, 1]) for node in case.states if rng.random() < 0.8}
    blanks.setdefault(target, 0)
    worlds, masses = zip(*case.worlds(), strict=True)
    rows = [
        {node: None if rng.random() < share else world[node] for node, share in blanks.items()}
        for world in rng.choices(worlds, masses, k=rng.choice([1, 3, 9]))
    ]
    frame = pl.DataFrame(rows, schema=dict.fromkeys(blanks, pl.String))
    predicted = pondera.predict(case.to_model(), frame, target)
    assert predicted.columns == case.states[target]
    for row, answer in zip(rows, predicted.rows(), strict=True):
        evidence = {node: state for node, state in row.items() if state and node != target}
        masses = list(case.mass([target], evidence).values())
        assert list(answer) == close([mass / sum(masses) for mass in masses])


@given(seeds)
@settings(max_examples=20)
def test_sample(seed):
    _, case, _, do, _ = scene(seed)
    rows = 2000
    counts = (
        pondera.sample(case.to_model(), rows, seed=seed, do=do).group_by(list(case.states)).len()
    )
    seen = {row[:-1]: row[-1] for row in counts.rows()}
    for states, chance in case.mass(list(case.states), do=do).items():
        allowed = 5 * sqrt(rows * chance * abs(1 - chance)) + 3 if chance else 0
        assert abs(seen.get(states, 0) - rows * chance) <= allowed
