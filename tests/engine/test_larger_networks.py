"""Networks too large to enumerate, which reach every loop, the threads and the split targets."""

import numpy as np
import polars as pl
import pytest
from networks import by_einsum, dense_network

import pondera
from pondera.engine import batch, codes, planner, program
from pondera.engine.execution import Job, execute
from pondera.lowering.network import Lowered, lowered
from pondera.lowering.observations import Observations


def some_findings(model, seed, every=5):
    case = pondera.sample(model, 1, seed=seed).to_dicts()[0]
    return dict(list(case.items())[::-every])


@pytest.fixture
def eager_threads(monkeypatch):
    monkeypatch.setattr(program, "_WORTH_THREADS", 1000)
    planner.plan.cache_clear()
    yield
    pondera.set_threads(None)
    planner.plan.cache_clear()


@pytest.mark.parametrize("seed", range(6))
def test_marginals_match_einsum(seed):
    model = dense_network(seed)
    evidence = some_findings(model, seed)
    post = pondera.infer(model, evidence)
    for target in list(model.nodes)[seed % 4 :: 4]:
        mass = by_einsum(model, evidence, target)
        assert list(post[target].values()) == pytest.approx(mass / mass.sum(), abs=1e-12)
        assert post.log_evidence == pytest.approx(np.log(mass.sum()), abs=1e-11)


@pytest.mark.usefixtures("eager_threads")
@pytest.mark.parametrize("seed", range(3))
def test_threads_change_no_bit(seed):
    model = dense_network(seed, nodes=24)
    evidence, cases = some_findings(model, seed, every=8), pondera.sample(model, 300, seed=1)
    answers = []
    for count in (1, 2, 5):
        pondera.set_threads(count)
        answers.append(
            (
                pondera.infer(model, evidence).to_dict(),
                pondera.mpe(model, evidence).to_dict(),
                pondera.predict(model, cases[:, ::2], "n1").rows(),
                pondera.sample(model, 20_000, seed=3).hash_rows().to_list(),
            )
        )
    assert answers[0] == answers[1] == answers[2]


@pytest.mark.parametrize("seed", range(3))
def test_a_wide_run_agrees_with_a_plain_one(seed):
    model = dense_network(seed)
    known = Observations(model, some_findings(model, seed))
    query = planner.Query(
        known.with_role(codes.TARGET, range(len(model))), codes.EVALUATE_SEPARATED
    )
    (plain, total), (wide, wide_total) = (
        known.ask(query, known.lowered.all_states, wide=wide) for wide in (False, True)
    )
    is_free = np.repeat([not role for role in known.roles], known.lowered.sizes)
    assert wide[is_free] == pytest.approx(plain[is_free], abs=1e-13)
    assert wide_total == pytest.approx(total, abs=1e-12)


@pytest.mark.parametrize("apart", [False, True])
def test_rows_with_blanks_match_single_queries(apart, monkeypatch):
    monkeypatch.setattr(batch, "_LIGHT", 0)
    monkeypatch.setattr(batch, "_ANOTHER_GROUP", -1e30 if apart else 1e30)
    model, rng = dense_network(7, nodes=18), np.random.default_rng(0)
    rows = [
        {name: state if rng.random() < 0.6 else None for name, state in row.items()}
        for row in pondera.sample(model, 45, seed=1).drop("n3").to_dicts()
    ]
    rows += rows[:5]
    predicted = pondera.predict(model, pl.DataFrame(rows), "n3")
    for row, answer in zip(rows, predicted.to_dicts(), strict=True):
        evidence = {name: state for name, state in row.items() if state}
        assert answer == pytest.approx(pondera.infer(model, evidence)["n3"], abs=1e-12)


def two_layers(causes=60, effects=150):
    """Each effect is easy alone, but together they join every cause to a dozen others."""
    rng, model = np.random.default_rng(0), pondera.Model()
    for at in range(causes):
        model.add_chance(f"c{at}", ["a", "b", "c"], table=rng.dirichlet([1] * 3))
    for at in range(effects):
        parents = [f"c{p}" for p in rng.choice(causes, 4, replace=False)]
        model.add_chance(
            f"e{at}", ["a", "b"], parents=parents, table=rng.dirichlet([1, 1], (3,) * 4)
        )
    return model


def test_targets_that_are_barren_for_each_other_are_answered_apart():
    model = two_layers()
    post = pondera.infer(model, {"e0": "a"})
    for name in ("c0", "e1", "e77", "e149"):
        alone = pondera.infer(model, {"e0": "a"}, targets=name)
        assert post[name] == pytest.approx(alone[name], abs=1e-13)
    priors = [model.table(parent) for parent in model.parents("e9")]
    expected = np.einsum("a,b,c,d,abcde->e", *priors, model.table("e9"))
    assert list(pondera.infer(model)["e9"].values()) == pytest.approx(expected, abs=1e-13)


def test_a_query_that_cannot_fit_is_refused_with_its_size():
    model = two_layers()
    with pytest.raises(pondera.TooLarge, match=r"needs .*\d [TPE]iB of memory") as caught:
        pondera.infer(model, {f"e{at}": "a" for at in range(150)})
    assert caught.value.needed > 2**40


def test_memory_is_checked_before_it_is_allocated(monkeypatch):
    monkeypatch.setattr("pondera.base.memory.available", lambda: 2**20)
    with pytest.raises(
        pondera.TooLarge, match=r"needs [\d.]+ [MGT]iB of memory, and 1 MiB is free"
    ):
        pondera.infer(two_layers(causes=24, effects=30), {f"e{at}": "a" for at in range(30)})


def test_a_separated_part_is_left_alone_however_dense():
    model = two_layers()
    model.add_chance("apart", {"no": 0.25, "yes": 0.75})
    evidence = {f"e{at}": "a" for at in range(150)}
    assert pondera.infer(model, evidence, targets="apart")["apart"]["yes"] == 0.75


def test_a_plan_serves_other_values_and_other_numbers():
    model = pondera.example("asia")
    planner.plan.cache_clear()
    pondera.infer(model, {"xray": "yes"})
    pondera.infer(model, {"xray": "no"})
    model.set_table("smoke", [0.1, 0.9])
    model.describe("smoke", position=(1, 2))
    assert pondera.infer(model, {"xray": "no"})["smoke"]["yes"] < 0.1
    assert planner.plan.cache_info().misses == 1


def test_a_program_prints_its_steps_and_cost():
    structure = lowered(pondera.example("disease-test")).network.structure
    query = planner.Query(bytes([codes.TARGET, codes.OBSERVED]), codes.EVALUATE_SEPARATED)
    [only] = planner.plan(structure, query)
    lines = str(only).splitlines()
    assert [line.split()[0] for line in lines[1:4]] == ["gather", "contract", "total"]
    assert lines[-1].startswith(f"{only.work:.0f} multiplications in")


def test_parameter_draws_run_along_the_batch():
    model = pondera.example("disease-test")
    model.set_parameter("prevalence", 0.08)
    model.set_table("Disease", ["rest", "prevalence"])
    prevalence = np.linspace(0.01, 0.9, 37)
    factors = Lowered(model, draws={"prevalence": prevalence})
    values = np.array([[0] * 37, [1] * 37, range(37)], dtype=np.int32)
    roles = bytes([codes.TARGET, codes.OBSERVED, codes.OBSERVED])
    query = planner.Query(roles, codes.EVALUATE_SEPARATED, lanes=16)
    programs = planner.plan(factors.network.structure, query)
    job = execute(programs, Job(factors.network, values, {}, factors.all_states))
    positive = 0.75 * prevalence + 0.04 * (1 - prevalence)
    assert job.out[1] == pytest.approx(0.75 * prevalence / positive, abs=1e-14)
    assert job.logs == pytest.approx(np.log(positive), abs=1e-14)


def test_an_answer_shows_itself_even_if_its_evidence_is_too_dense_to_total():
    model = two_layers()
    model.add_chance("apart", {"no": 0.25, "yes": 0.75})
    post = pondera.infer(model, {f"e{at}": "a" for at in range(150)}, targets="apart")
    assert "0.7500" in str(post)
    assert post.to_dict()["log_evidence"] is None
