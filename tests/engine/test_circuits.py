"""A query that is asked often, which a circuit then answers."""

import itertools
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from networks import by_einsum, dense_network

import pondera
from pondera.base import memory
from pondera.engine import planner, reuse


@pytest.fixture
def circuits(monkeypatch):
    """Make a circuit at a plan's first run, whether it pays or not, and list those made."""
    made, make = [], reuse.circuit_of

    def recorded(programs, network, most_terms):
        made.append(make(programs, network, 2**19))
        return made[-1]

    for name in ("_FEWEST_RUNS", "_MAKING", "_RUNNING_A_TERM"):
        monkeypatch.setattr(reuse, name, 0)
    monkeypatch.setattr(reuse, "circuit_of", recorded)
    planner.plan.cache_clear()
    yield made
    planner.plan.cache_clear()


def repetitive_network(seed, nodes):
    """Columns from a few small integers, so that zeros and equal columns are common."""
    model = dense_network(seed, nodes, parents=3, sizes=(1, 2, 2, 3))
    rng = np.random.default_rng(seed)
    for name in model.nodes:
        table = rng.integers(0, 3, model.table(name).shape).astype(float)
        table[..., 0] += table.sum(-1) == 0
        model.set_table(name, table / table.sum(-1, keepdims=True))
    return model


def every_case(model, names):
    for states in itertools.product(*(model[name].states for name in names)):
        yield dict(zip(names, states, strict=True))


@pytest.mark.parametrize("seed", range(12))
def test_every_case_matches_einsum(seed, circuits, both_ways):
    model = repetitive_network(seed, nodes=7)
    for evidence in every_case(model, list(model.nodes)[seed % 3 :: 3]):
        masses = {name: by_einsum(model, evidence, name) for name in model.nodes}
        total = masses["n0"].sum()
        if total == 0:
            with pytest.raises(pondera.ImpossibleEvidence):
                pondera.infer(model, evidence)
            continue
        for targets in (None, ["n1", "n5"]):
            post = pondera.infer(model, evidence, targets=targets)
            assert post.log_evidence == pytest.approx(np.log(total), abs=1e-12)
            for name in post:
                assert [*post[name].values()] == pytest.approx(masses[name] / total, abs=1e-12)
    assert circuits
    assert None not in circuits


def test_targets_split_among_programs_share_one_circuit(circuits):
    model = dense_network(3, nodes=24, parents=0, sizes=(2,))
    rng = np.random.default_rng(0)
    for one, other in itertools.combinations(list(model.nodes), 2):
        table = rng.dirichlet([1, 1], (2, 2))
        model.add_chance(f"{one} {other}", ["a", "b"], parents=[one, other], table=table)
    prior = {name: model.table(name) for name in ("n0", "n1", "n2")}
    for at, state in enumerate("ab"):
        mass = np.einsum("i,j,ij->i", prior["n0"], prior["n1"], model.table("n0 n1")[..., at])
        below = np.einsum("i,j,ijk->k", mass / mass.sum(), prior["n2"], model.table("n0 n2"))
        post = pondera.infer(model, {"n0 n1": state})
        assert [*post["n0 n2"].values()] == pytest.approx(below, abs=1e-12)
        assert post.evidence_probability == pytest.approx(mass.sum(), abs=1e-12)
    assert circuits[0] is not None


def test_a_solved_diagram_keeps_its_published_value(circuits):
    assert pondera.solve(pondera.example("oil-wildcatter")).utility == pytest.approx(22.5)
    assert circuits


def test_findings_too_unlikely_for_a_circuit_keep_their_answer(circuits):
    model = pondera.Model()
    model.add_chance("cause", {"a": 0.5, "b": 0.5})
    table = {"a": [1e-30, 1 - 1e-30], "b": [2e-30, 1 - 2e-30]}
    for at in range(12):
        model.add_chance(f"sign {at}", ["yes", "no"], parents=["cause"], table=table)
    post = pondera.infer(model, {f"sign {at}": "yes" for at in range(12)})
    assert post["cause"]["a"] == pytest.approx(1 / 4097, rel=1e-12)
    assert circuits


def test_with_no_memory_for_a_circuit_the_programs_answer(circuits, monkeypatch):
    monkeypatch.setattr(memory, "available", lambda: 0)
    post = pondera.infer(pondera.example("disease-test"), {"Test": "positive"})
    assert post["Disease"]["present"] == pytest.approx(0.06 / (0.06 + 0.04 * 0.92))
    assert circuits == [None]


def test_new_numbers_get_no_stale_circuit():
    model = pondera.example("disease-test")
    for prior in (0.08, 0.5):
        model.set_table("Disease", [1 - prior, prior])
        expected = 0.75 * prior / (0.75 * prior + 0.04 * (1 - prior))
        for _ in range(60):
            post = pondera.infer(model, {"Test": "positive"})
            assert post["Disease"]["present"] == pytest.approx(expected, abs=1e-14)


def test_a_first_answer_waits_for_no_circuit_and_threads_share_a_later_one(monkeypatch):
    made, make = [], reuse.circuit_of
    monkeypatch.setattr(reuse, "circuit_of", lambda *a: made.append(make(*a)) or made[-1])
    model = repetitive_network(5, nodes=16)
    cases = pondera.sample(model, 200, seed=1).select("n3", "n9", "n15").to_dicts()
    pondera.infer(model, cases[0])
    assert not made
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda case: pondera.infer(model, case)["n7"], cases))
    assert made[-1] is not None
    for case, answer in list(zip(cases, answers, strict=True))[::20]:
        mass = by_einsum(model, case, "n7")
        assert [*answer.values()] == pytest.approx(mass / mass.sum(), abs=1e-12)
