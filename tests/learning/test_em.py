"""EM against enumeration and closed forms, and the completion of cases."""

import random
from collections import Counter
from contextlib import nullcontext
from itertools import product
from math import log

import numpy as np
import oracle
import polars as pl
import pytest
from fitting_oracle import expected_counts, frame, log_mass, random_rows, repeated
from hypothesis import given, settings

import pondera
from pondera.base import progress
from pondera.data.preparation import prepare
from pondera.engine import rows as engine_rows
from pondera.learning import em
from pondera.model.relations import Gate


def with_blanks(cases, share, seed=0):
    rng = np.random.default_rng(seed)
    kept = {name: pl.Series(rng.random(len(cases)) > share) for name in cases.columns}
    return cases.select(pl.when(kept[name]).then(name).alias(name) for name in cases.columns)


def latent_class(children="XYZ", relation=None):
    model = pondera.Model()
    model.add_chance("H", ["0", "1"], relation=relation)
    for name in children:
        model.add_chance(name, ["0", "1"], parents=["H"], relation=relation)
    return model


@settings(max_examples=60)
@given(seed=oracle.seeds)
def test_one_step_gives_the_counts_that_enumeration_expects(both_ways, seed):
    case = oracle.random_case(rng := random.Random(seed), most=5)
    case.gates.clear()
    rows, weights = random_rows(rng, case, 6), [rng.choice([0.5, 1, 3]) for _ in range(6)]
    rows[1] = {}  # so that it is not simply counted
    options = {"weights": weights, "start": "model", "max_iterations": 1, "prior": 0}
    result = pondera.estimate(case.to_model(), frame(rows), **options)
    counts = expected_counts(case, rows, weights)
    for node in (node for node, states in case.states.items() if states[1:]):
        cells = product(*(case.states[member] for member in (*case.parents[node], node)))
        expected = [counts[node, *cell] for cell in cells]
        # Zeros are lifted a little, as EM could not leave them.
        assert result.counts[node].ravel() == pytest.approx(expected, abs=2e-3)
    likelihood = np.dot([log_mass(case, row) for row in rows], weights)
    assert result.trace[0] == pytest.approx(likelihood, abs=2e-3)


@settings(max_examples=60)
@given(seed=oracle.seeds)
def test_the_objective_never_falls_and_is_that_of_the_model(seed):
    case = oracle.random_case(rng := random.Random(seed))
    columns = [node for node in case.states if rng.random() < 0.8] or list(case.states)
    cases, prior = frame(random_rows(rng, case, 40), columns), rng.choice([0, 0, 0.5, 2])
    result = pondera.estimate(case.to_model(), cases, prior=prior, restarts=1, max_iterations=60)
    for trace in result.traces:
        assert np.isfinite(trace).all()
        assert (np.diff(trace) >= 0).all()
    likelihood = pondera.log_likelihood(result.model, cases).total
    assert result.log_likelihood == pytest.approx(likelihood, abs=1e-9)
    if not result.gate_counts:
        logs = sum(np.log(result.model.table(node)).sum() for node in result.counts) if prior else 0
        assert result.trace[-1] == pytest.approx(likelihood + prior * logs, abs=1e-9)


def test_a_monotone_pattern_reaches_its_closed_form():
    model = pondera.Model()
    model.add_chance("A", ["0", "1"])
    model.add_chance("B", ["0", "1"], parents=["A"])
    cases = repeated("AB", {"00": 30, "01": 10, "10": 5, "11": 15, "?0": 5, "?1": 135})
    result = pondera.estimate(model, cases, prior=0, tolerance=1e-14)
    # P(B) from every case, times P(A | B) from the whole ones.
    joint = np.array([[30 / 35, 10 / 25], [5 / 35, 15 / 25]]) * [0.2, 0.8]
    assert result.model.table("A")[:, None] * result.model.table("B") == pytest.approx(
        joint, abs=1e-6
    )
    assert result.iterations < 30  # plain EM takes 54


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("relation", [None, pondera.Uniform()])
def test_a_hidden_node_escapes_the_symmetric_point(relation, seed):
    cases = repeated("XYZ", {"000": 80, "111": 20})
    result = pondera.estimate(latent_class(relation=relation), cases, prior=0, seed=seed)
    assert sorted(result.model.table("H")) == pytest.approx([0.2, 0.8])
    assert result.log_likelihood == pytest.approx(-50.040242, abs=1e-6)
    assert (result.hidden, len(result.traces)) == (("H",), 5)


@pytest.mark.parametrize("leaning", [[[0.6, 0.4], [0.4, 0.6]], [[0.4, 0.6], [0.6, 0.4]]])
def test_the_model_s_numbers_say_which_hidden_state_is_which(leaning):
    model = latent_class()
    for name in "XYZ":
        model.set_table(name, leaning)
    fitted = pondera.fit(model, repeated("XYZ", {"000": 80, "111": 20}), prior=0)
    assert fitted.table("X") == pytest.approx(np.round(leaning), abs=1e-6)


def test_a_node_that_is_never_seen_with_its_children_escapes_it_too():
    cases = repeated("HXYZ", {"?000": 80, "?111": 20, "0???": 4, "1???": 1})
    result = pondera.estimate(latent_class(), cases, prior=0)
    assert result.log_likelihood == pytest.approx(84 * log(0.8) + 21 * log(0.2))


def test_a_restart_replaces_a_start_that_stalls():
    cases, options = repeated("XYZ", {"000": 80, "111": 20}), {"prior": 0, "start": "model"}
    stalled = pondera.estimate(latent_class(), cases, **options)
    assert stalled.log_likelihood == pytest.approx(-150.120727)
    again = pondera.estimate(latent_class(), cases, restarts=1, **options)
    assert [trace[-1] for trace in again.traces] == pytest.approx([-50.040242, -150.120727])


def test_stopping_early_warns_and_each_step_is_reported():
    steps = []

    def listener(title, total):
        return nullcontext(steps.append if "EM" in title else lambda _: None)

    cases = repeated("XYZ", {"000": 8, "111": 2, "010": 3})
    with (
        progress.reported_to(listener),
        pytest.warns(pondera.PonderaWarning, match="after 2 steps"),
    ):
        pondera.fit(latent_class(), cases, max_iterations=2, restarts=0)
    assert steps == [1, 1]


def test_no_bit_depends_on_the_order_of_rows_or_columns_or_on_threads(monkeypatch):
    monkeypatch.setattr(engine_rows, "_FEWEST_ROWS", 16)
    monkeypatch.setattr(engine_rows, "_CHUNK", 1)
    model = pondera.example("asia")
    cases = with_blanks(pondera.sample(model, 400, seed=1), 0.3).drop(next(iter(model)).name)
    cases = cases.with_columns(w=np.random.default_rng(1).random(400))
    shuffled = cases.sample(fraction=1, shuffle=True, seed=2).select(reversed(cases.columns))
    results = []
    for threads, table in ((1, cases), (3, shuffled)):
        pondera.set_threads(threads)
        results.append(pondera.estimate(model, table, weights="w", max_iterations=8))
    pondera.set_threads(None)
    assert results[0].model == results[1].model
    assert results[0].traces == results[1].traces


def test_the_order_of_nodes_does_not_change_a_random_start():
    cases = repeated("XYZ", {"000": 8, "111": 2, "010": 3})
    one, other = (pondera.estimate(latent_class(names), cases) for names in ("XYZ", "ZXY"))
    assert one.trace[:3] == pytest.approx(other.trace[:3])


def causes_of(relation, states=("no", "yes"), count=2):
    model = pondera.Model()
    for at in range(count):
        model.add_chance(f"C{at}", {"no": 0.5, "yes": 0.5})
    model.add_chance("E", list(states), relation=relation)
    return model


GRADED = {"C0": {"yes": [0.2, 0.5, 0.3]}, "C1": {"yes": [0.5, 0.1, 0.4]}}


@pytest.mark.parametrize(
    ("truth", "guess"),
    [
        (
            causes_of(pondera.noisy_or({"C0": 0.8, "C1": 0.3}, leak=0.1), ["yes", "no"]),
            causes_of(pondera.noisy_or({"C0": 1, "C1": 0}), ["yes", "no"]),
        ),
        (
            causes_of(pondera.noisy_and({"C0": 0.6, "C1": 0.9}, leak=0.2)),
            causes_of(pondera.noisy_and({"C0": 0.5, "C1": 0.5})),
        ),
        (
            causes_of(pondera.noisy_max(GRADED, [0.7, 0.2, 0.1], list("abc")), "cab"),
            causes_of(
                pondera.noisy_max(dict.fromkeys(GRADED, GRADED["C0"]), None, [*"abc"]), "cab"
            ),
        ),
    ],
)
def test_a_gate_keeps_its_form_and_recovers_its_numbers(truth, guess):
    rows = [dict(zip(truth.nodes, s, strict=True)) for s in product(*(n.states for n in truth))]
    weights = truth.table("E").ravel()  # the exact frequencies
    fitted = pondera.fit(guess, frame(rows), weights=weights, prior=0, tolerance=1e-14)
    gate, true = fitted["E"].relation, truth["E"].relation
    assert (type(gate), gate.law, gate.grades) == (Gate, true.law, true.grades)
    for ours, theirs in zip((*gate.effects, gate.leak), (*true.effects, true.leak), strict=True):
        assert ours.values == pytest.approx(theirs.values, abs=1e-4)


def test_a_gate_too_wide_to_tabulate_is_fitted_and_absent_causes_stay_idle():
    truth = causes_of(pondera.noisy_or({f"C{at}": 0.03 for at in range(70)}), count=70)
    fitted = pondera.fit(truth, pondera.sample(truth, 200, seed=1), uncertain=True, tolerance=1e-4)
    assert {effect.values[0].tolist() == [1, 0] for effect in fitted["E"].relation.effects} == {
        True
    }
    assert {"p_E_C69_yes", "p_E_leak"} <= fitted["E"].relation.parameters


def test_findings_that_underflow_and_cancel_are_still_counted(both_ways):
    names, model = [f"X{at}" for at in range(80)], latent_class("")
    for name in names:
        model.add_chance(name, ["0", "1"], parents=["H"], table=[[1, 1e-20], [1e-20, 1]])
    model.set_table("H", [0.3, 0.7])
    cases = frame([{name: str(at // 40) for at, name in enumerate(names)}])
    result = pondera.estimate(model, cases, fixed=names, start="model", max_iterations=1, prior=0)
    assert result.counts["H"] == pytest.approx([0.3, 0.7])
    assert result.log_likelihood == pytest.approx(40 * log(1e-20))


def dense(count):
    """Every two of `count` roots have a child, so that no order can take the whole network."""
    model = pondera.Model()
    for at in range(count):
        model.add_chance(f"R{at}", {"0": 0.5, "1": 0.5})
        for other in range(at):
            parents, table = [f"R{at}", f"R{other}"], {"*": {"*": [0.25, 0.75]}}
            model.add_chance(f"C{at}_{other}", ["0", "1"], parents=parents, table=table)
    return model


def test_a_case_is_as_hard_as_its_own_blanks():
    model = dense(52)
    cases = pondera.sample(model, 5, seed=1).to_dicts()
    for at, row in enumerate(cases):
        row.update(dict.fromkeys(f"R{root}" for root in range(12 * at, min(52, 12 * at + 12))))
    chances = {("R", "0"): 0.5, ("R", "1"): 0.5, ("C", "0"): 0.25, ("C", "1"): 0.75}
    expected = [sum(log(chances[n[0], s]) for n, s in row.items() if s) for row in cases]
    assert pondera.log_likelihood(model, frame(cases)).per_case == pytest.approx(expected)
    children = [node.name for node in model if node.parents]
    with pytest.raises(pondera.TooLarge, match="a case with many blanks"):
        pondera.log_likelihood(model, frame(cases, children))


@settings(max_examples=25)
@given(seed=oracle.seeds)
def test_blanks_are_drawn_from_their_joint_posterior(seed):
    case = oracle.random_case(rng := random.Random(seed), most=5)
    (whole, row), model, draws = random_rows(rng, case, 2, 0.7), case.to_model(), 4000
    data = prepare(frame([whole, row]), model=model).take(np.ones(draws, int))
    drawn = Counter(em.completed(model, data, seed).to_polars().rows())
    masses = case.mass(list(case.states), row)
    assert drawn.keys() <= {states for states, mass in masses.items() if mass}
    for states, mass in masses.items():
        assert drawn[states] / draws == pytest.approx(mass / sum(masses.values()), abs=0.035)


def test_a_completion_keeps_what_was_given_and_ignores_the_order_of_rows():
    model = pondera.example("asia")
    data = prepare(with_blanks(pondera.sample(model, 300, seed=1), 0.3), model=model)
    filled = em.completed(model, data, 1)
    assert (filled.codes == data.codes)[data.codes >= 0].all()
    backwards = em.completed(model, data.take(np.arange(300)[::-1]), 1)
    assert Counter(filled.to_polars().rows()) == Counter(backwards.to_polars().rows())
    assert (em.completed(model, data, 2).codes != filled.codes).any()


def test_a_few_quiet_steps_go_on_from_the_model():
    model = pondera.example("asia")
    data = prepare(with_blanks(pondera.sample(model, 300, seed=1), 0.3), model=model)
    with pytest.warns(pondera.PonderaWarning, match="had not converged"):
        assert em.refined(model, data, 2) == pondera.fit(
            model, data, start="model", max_iterations=2
        )
