"""Very many findings and very many parents, against closed forms."""

from concurrent.futures import ThreadPoolExecutor
from math import exp, log, prod

import numpy as np
import polars as pl
import pytest

import pondera

YES_NO = ["no", "yes"]


def hidden_chain(length, move, emit):
    model = pondera.Model()
    for at in range(length):
        parents, table = ([f"h{at - 1}"], move) if at else ([], [0.5, 0.5])
        model.add_chance(f"h{at}", YES_NO, parents=parents, table=table)
        model.add_chance(f"o{at}", YES_NO, parents=f"h{at}", table=emit)
    return model


def test_a_chain_with_5000_findings():
    move, emit = np.array([[0.9, 0.1], [0.3, 0.7]]), np.array([[0.8, 0.2], [0.1, 0.9]])
    seen = np.random.default_rng(1).integers(2, size=5000)
    belief, best, total = np.array([0.5, 0.5]), np.log([0.5, 0.5]), 0.0
    for at, state in enumerate(seen):  # the forward algorithm, and Viterbi's
        belief = (belief @ move if at else belief) * emit[:, state]
        best = ((best[:, None] + np.log(move)).max(axis=0) if at else best) + np.log(emit[:, state])
        total += log(belief.sum())
        belief /= belief.sum()
    model = hidden_chain(5000, move, emit)
    evidence = {f"o{at}": YES_NO[state] for at, state in enumerate(seen)}
    post = pondera.infer(model, evidence)
    assert post.log_evidence == pytest.approx(total, rel=1e-12)
    assert total < -3000
    assert post["h4999"]["yes"] == pytest.approx(belief[1], abs=1e-12)
    assert pondera.mpe(model, evidence).log_joint == pytest.approx(best.max(), rel=1e-12)


def test_a_chain_that_is_observed_whole():
    model = pondera.Model()
    model.add_chance("x0", {"no": 0.5, "yes": 0.5})
    for at in range(1, 5000):
        model.add_chance(f"x{at}", YES_NO, parents=f"x{at - 1}", table=[[0.9, 0.1], [0.1, 0.9]])
    post = pondera.infer(model, {f"x{at}": YES_NO[at % 2] for at in range(5000)})
    assert post.log_evidence == pytest.approx(log(0.5) + 4999 * log(0.1), rel=1e-12)


def witnesses(count):
    model = pondera.Model()
    model.add_chance("truth", {"no": 0.5, "yes": 0.5})
    for at in range(count):
        model.add_chance(f"w{at}", YES_NO, parents="truth", table=[[0.99, 0.01], [0.01, 0.99]])
    return model


@pytest.mark.parametrize("first", [0, 1])
def test_a_state_that_falls_below_1e_308_of_another_can_recover(first):
    evidence = {f"w{at}": YES_NO[first if at < 500 else 1 - first] for at in range(1001)}
    model = witnesses(1001)
    assert pondera.infer(model, evidence)["truth"][YES_NO[1 - first]] == pytest.approx(0.99)
    assert pondera.mpe(model, evidence)["truth"] == YES_NO[1 - first]
    rows = [evidence, dict.fromkeys(evidence), evidence, {**evidence, "w1000": None}] * 2
    predicted = pondera.predict(model, pl.DataFrame(rows), "truth")[YES_NO[1 - first]]
    assert predicted.to_list() == pytest.approx([0.99, 0.5, 0.99, 0.5] * 2)


def test_a_decision_after_a_thousand_findings():
    model = witnesses(1001)
    model.add_decision("bet", YES_NO)
    model.add_utility("prize", parents=["bet", "truth"], table=[[1, -1], [-1, 1]])
    best = pondera.solve(model, evidence={f"w{at}": YES_NO[at >= 500] for at in range(1001)})
    assert (best.utility, best.policy("bet")[{}]) == (pytest.approx(0.98), "yes")


@pytest.mark.usefixtures("both_ways")
def test_tiny_cells_are_not_taken_for_zeros():
    model = pondera.Model()
    model.add_chance("a", {"no": 1, "yes": 1e-300})
    model.add_chance("b", YES_NO, parents="a", table=[[1, 0], [1, 1e-300]])
    post = pondera.infer(model, {"b": "yes"})
    assert post["a"] == {"no": 0, "yes": 1}
    assert post.log_evidence == pytest.approx(-600 * log(10))


def test_a_conflict_is_found_among_thousands_of_findings():
    model = witnesses(2000)
    for name in ("copy", "twin"):
        model.add_chance(name, YES_NO, parents="truth", table={"no": "no", "yes": "yes"})
    evidence = {"copy": "yes", **{f"w{at}": "no" for at in range(2000)}, "twin": "no"}
    with pytest.raises(pondera.ImpossibleEvidence) as caught:
        pondera.infer(model, evidence)
    assert caught.value.conflict == {"copy": "yes", "twin": "no"}


def diseases(count):
    model = pondera.Model()
    priors = {f"d{at}": 0.001 * (1 + at % 9) for at in range(count)}
    for name, prior in priors.items():
        model.add_chance(name, {"no": 1 - prior, "yes": prior})
    return model, priors


def test_a_noisy_or_of_100_parents():
    model, priors = diseases(100)
    powers = {name: 0.1 + 0.008 * at for at, name in enumerate(priors)}
    model.add_chance("sign", YES_NO, relation=pondera.noisy_or(powers, leak=0.02))
    absent = 0.98 * prod(1 - priors[name] * powers[name] for name in priors)
    absent_given = absent * (1 - powers["d7"]) / (1 - priors["d7"] * powers["d7"])
    post = pondera.infer(model, {"sign": "yes"})
    assert post.evidence_probability == pytest.approx(1 - absent, rel=1e-12)
    assert post["d7"]["yes"] == pytest.approx(priors["d7"] * (1 - absent_given) / (1 - absent))
    share = (pondera.sample(model, 20_000, seed=1)["sign"] == "no").mean()
    assert share == pytest.approx(absent, abs=0.015)
    assert set(pondera.mpe(model, {"sign": "no"}).values()) == {"no"}
    with pytest.raises(pondera.TooLarge, match="a gate costs as much as its whole table"):
        pondera.mpe(model, {"sign": "yes"})
    with pytest.raises(pondera.TooLarge, match="whole table of node 'sign'"):
        model.table("sign")


def test_absent_signs_cost_nothing_however_many_causes_they_share():
    model, priors = diseases(100)
    for at in range(80):
        model.add_chance(f"s{at}", YES_NO, relation=pondera.noisy_or(dict.fromkeys(priors, 0.01)))
    evidence = {f"s{at}": "no" for at in range(80)}
    escape = {name: 1 - prior + prior * 0.99**80 for name, prior in priors.items()}
    post = pondera.infer(model, evidence)
    assert post.log_evidence == pytest.approx(sum(map(log, escape.values())))
    expected = pytest.approx(priors["d3"] * 0.99**80 / escape["d3"])
    assert post["d3"]["yes"] == expected
    assert pondera.predict(model, pl.DataFrame([evidence] * 5), "d3")["yes"][4] == expected
    assert pondera.infer(model)["s5"]["no"] == pytest.approx(
        exp(sum(log(1 - 0.01 * prior) for prior in priors.values()))
    )


def test_a_node_with_thousands_of_states():
    model = pondera.Model()
    states = [f"s{at}" for at in range(3000)]
    model.add_chance("many", states, relation=pondera.Uniform())
    high = np.linspace(0, 1, 3000)
    model.add_chance("high", YES_NO, parents="many", table=np.stack([1 - high, high], axis=1))
    post = pondera.infer(model, {"high": "yes"})
    assert list(post["many"].values()) == pytest.approx(high / 1500)
    drawn = pondera.sample(model, 30_000, seed=1)["many"].to_physical()
    assert (drawn.min(), drawn.max()) == (0, 2999)


def test_one_model_answers_several_threads_at_once():
    model = witnesses(40)

    def ask(ayes):
        evidence = {f"w{at}": YES_NO[at < ayes] for at in range(2 * ayes - 1)}
        return pondera.infer(model, evidence)["truth"]["yes"]

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(ask, [*range(1, 20)] * 20)) == pytest.approx([0.99] * 380)
