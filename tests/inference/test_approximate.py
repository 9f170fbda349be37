"""Samplers and loopy propagation, against enumeration, closed forms and the exact engine."""

import json
from itertools import product
from math import exp, log
from random import Random

import numpy as np
import pytest
from hypothesis import given, settings
from oracle import Case, add_random_node, random_case, random_findings, random_states, seeds

import pondera
from pondera.engine import importance, weighing
from pondera.engine.draws import PROPOSE, WEIGH
from pondera.engine.loopy import Propagation
from pondera.engine.proposals import Eliminator
from pondera.engine.weighing import Step, WeightedSampler, each
from pondera.inference.approximate.conditioning import conditioned
from pondera.inference.approximate.weights import Weights
from pondera.lowering.observations import Observations

SAMPLERS = ["weighting", "importance"]
METHODS = [*SAMPLERS, "loopy"]
AB = ["a", "b"]


def ask(model, evidence=None, *, method, **options):
    usual = {} if method == "loopy" else {"samples": 20_000, "seed": 1}
    return pondera.infer(model, evidence, method=method, **usual | options)


def binary_network(parents, seed=1, evenness=1.0):
    random, model = np.random.default_rng(seed), pondera.Model()
    for at, own in enumerate(parents):
        table = random.dirichlet([evenness] * 2, size=(2,) * len(own))
        model.add_chance(f"n{at}", AB, parents=[f"n{p}" for p in own], table=table)
    return model


def grid(side):
    cells = range(side * side)
    return binary_network([[at - 1] * bool(at % side) + [at - side] * (at >= side) for at in cells])


def dense(count, parents, **options):
    rng = Random(count)
    return binary_network(
        [rng.sample(range(at), min(at, parents)) for at in range(count)], **options
    )


def scores(post, exact):
    """Return by how many standard errors each estimate is off, and the exact probabilities."""
    ours, truth = post.to_columns(), np.array(exact.to_columns()["probability"])
    errors = np.array(ours["standard_error"])
    gaps = np.abs(ours["probability"] - truth)
    assert not gaps[errors == 0].any()
    return gaps[errors > 0] / errors[errors > 0], truth[errors > 0]


def check_against_enumeration(seed, method, samples):
    rng = Random(seed)
    case = random_case(rng)
    evidence, do = random_findings(rng, case)
    targets = rng.choice([None, rng.sample(list(case.states), 1)])
    options = {"method": method, "do": do, "targets": targets, "samples": samples, "seed": seed}
    if not (total := case.mass([], evidence, do)[()]):
        with pytest.raises(pondera.PonderaError, match=r"probability zero|does not prove"):
            pondera.infer(case.to_model(), evidence, **options)
        return
    post = pondera.infer(case.to_model(), evidence, **options)
    assert list(post) == (targets or list(case.states)[::-1])
    assert abs(post.log_evidence - log(total)) <= 5 * post.log_evidence_error
    for node, marginal in post.items():
        for (state,), mass in case.mass([node], evidence, do).items():
            assert abs(marginal[state] - mass / total) <= 5 * marginal.standard_error[state] + 1e-12
            assert mass or not marginal[state]


@pytest.mark.parametrize("method", SAMPLERS)
@given(seed=seeds)
@settings(max_examples=150)
def test_samplers_agree_with_enumeration(method, seed):
    check_against_enumeration(seed, method, 30_000)


@pytest.mark.parametrize("method", SAMPLERS)
def test_samplers_work_compiled_or_not(method, both_ways):
    for seed in range(8):
        check_against_enumeration(seed, method, 600)


@pytest.mark.parametrize("most_cells", [1, 8])
def test_split_proposals_reach_all_that_is_possible(most_cells, both_ways):
    for seed in range(25):
        rng = Random(seed)
        case = random_case(rng, most=7)
        evidence, do = random_findings(rng, case)
        network = conditioned(Observations(case.to_model(), evidence, do), ())
        if not (total := case.mass([], evidence, do)[()]) or not network.causes:
            continue
        run = Propagation(network)
        run.settle(1e-3, 30)
        order = rng.sample([factor.scope[-1] for factor in network.causes], len(network.causes))
        buckets = Eliminator(network, run.messages(), -30).proposal(order, most_cells).buckets
        steps = [Step(PROPOSE, tables) for tables in buckets]
        steps += each(WEIGH, [*network.causes, *network.findings])
        tally = WeightedSampler(network, steps, 0.3).tally(300, [seed])
        estimate = exp(tally.log_mean + network.log_scale)
        assert estimate == pytest.approx(
            total, rel=5 * (1 / tally.effective_samples - 1 / 301) ** 0.5
        )


@pytest.mark.parametrize(
    ("method", "cells"), [("weighting", ()), ("importance", (256, 4096)), ("importance", (1,))]
)
def test_standard_errors_cover_at_their_stated_rate(method, cells, monkeypatch):
    monkeypatch.setattr(importance, "_TABLE_CELLS", cells)
    if cells == (1,):  # as in a network that is far too dense for its tables
        monkeypatch.setattr(importance, "_MOST_CELLS", 0)
    model, evidence = dense(24, 3), {"n23": "a", "n22": "b", "n20": "a", "n17": {"a": 1, "b": 0.2}}
    exact = pondera.infer(model, evidence)
    runs = [ask(model, evidence, method=method, samples=3000, seed=seed) for seed in range(150)]
    offs = np.concatenate([scores(post, exact)[0] for post in runs])
    assert 0.93 < np.mean(offs < 1.96) < 0.97
    assert 0.64 < np.mean(offs < 1) < 0.73
    gaps = [abs(p.log_evidence - exact.log_evidence) / p.log_evidence_error for p in runs]
    assert 0.55 < np.mean(np.less(gaps, 1)) < 0.8


def test_importance_copes_with_findings_that_weighting_never_meets():
    model, cause = pondera.Model(), {"a": 1e-9, "b": 1 - 1e-9}
    for at in range(12):
        model.add_chance(f"x{at}", cause)
    for at in range(12):  # a ring, in which one of each two neighbours must have happened
        either = [[[0.9, 0.1], [0.8, 0.2]], [[0.3, 0.7], [0, 1]]]
        model.add_chance(f"y{at}", AB, parents=[f"x{at}", f"x{(at + 1) % 12}"], table=either)
    evidence = {f"y{at}": "a" for at in range(12)}
    exact, post = pondera.infer(model, evidence), ask(model, evidence, method="importance")
    assert exact.evidence_probability < 1e-50
    assert post.effective_samples > 10_000
    assert scores(post, exact)[0].max() < 4
    assert post.log_evidence == pytest.approx(exact.log_evidence, abs=0.02)
    with pytest.raises(pondera.PonderaError, match=r"does not prove.*'importance'") as caught:
        ask(model, evidence, method="weighting")
    assert not isinstance(caught.value, pondera.ImpossibleEvidence)


def test_tilting_mends_a_proposal_that_messages_misled(monkeypatch):
    """Messages count one finding once for each path to it, and here there are five."""
    model, same = pondera.Model(), np.eye(2)
    model.add_chance("x", {"a": 0.5, "b": 0.5})
    for at in range(5):
        model.add_chance(f"c{at}", AB, parents="x", table=same)
    table = [[0.1 + 0.16 * sum(s), 0.9 - 0.16 * sum(s)] for s in product([0, 1], repeat=5)]
    model.add_chance(
        "y", AB, parents=[f"c{at}" for at in range(5)], table=np.reshape(table, [2] * 6)
    )
    for name, value in {"_TABLE_CELLS": (1,), "_MOST_CELLS": 0, "_GOOD_ENOUGH": 0.95}.items():
        monkeypatch.setattr(importance, name, value)
    tilted = ask(model, {"y": "a"}, method="importance")
    monkeypatch.setattr(importance, "_MOST_TILTS", 0)
    assert (
        tilted.effective_samples
        > 1.05 * ask(model, {"y": "a"}, method="importance").effective_samples
    )
    assert tilted["x"]["a"] == pytest.approx(0.1, abs=0.01)


@pytest.mark.parametrize("method", ["importance", "loopy"])
def test_thousands_of_findings_that_pull_both_ways(method):
    model = pondera.Model()
    model.add_chance("x", {"a": 0.5, "b": 0.5})
    model.add_chance("copy", AB, parents="x", table=np.eye(2))
    for at in range(1001):
        model.add_chance(
            f"y{at}", AB, parents=["x", "copy"][at % 2], table=[[0.9, 0.1], [0.1, 0.9]]
        )
    post = ask(model, {f"y{at}": AB[at % 2] for at in range(1001)}, method=method)
    tolerance = 1e-8 if method == "loopy" else 0.01
    assert post["copy"]["a"] == pytest.approx(0.9, abs=tolerance)
    assert post.log_evidence == pytest.approx(500 * log(0.09) + log(0.5), abs=tolerance)


@pytest.mark.parametrize("method", METHODS)
def test_a_gate_of_many_causes_is_not_expanded(method):
    model, causes = pondera.Model(), [f"c{at}" for at in range(80)]
    for cause in causes:
        model.add_chance(cause, {"no": 0.99, "yes": 0.01})
    gate = pondera.noisy_or(dict.fromkeys(causes, 0.5), leak=0.01)
    model.add_chance("effect", ["no", "yes"], parents=causes, relation=gate)
    quiet = 0.99 * 0.995**79
    truth = {"yes": 0.01 * (1 - quiet / 2) / (1 - quiet * 0.995), "no": 0.005 / 0.995}
    for state, chance in truth.items():
        post = ask(model, {"effect": state}, method=method)
        assert post["c7"]["yes"] == pytest.approx(chance, abs=0.005)


@pytest.mark.parametrize("method", METHODS)
def test_decisions_need_a_choice_or_a_policy(method):
    model = pondera.Model()
    model.add_chance("x", {"a": 0.3, "b": 0.7})
    model.add_decision("d", AB, parents="x")
    model.add_chance("y", AB, parents="d", table=[[0.9, 0.1], [0.2, 0.8]])
    with pytest.raises(pondera.PonderaError, match="what is decided at 'd'"):
        ask(model, method=method)
    chosen = ask(model, {"d": "a"}, method=method)
    assert (chosen["y"]["a"], chosen.log_evidence) == pytest.approx((0.9, 0), abs=0.01)
    model.set_table("d", np.eye(2))
    assert ask(model, {"y": "a"}, method=method)["x"]["a"] == pytest.approx(27 / 41, abs=0.02)


@pytest.mark.parametrize("method", SAMPLERS)
def test_one_seed_gives_one_answer_on_any_number_of_threads(method, monkeypatch):
    monkeypatch.setattr(weighing, "_CHUNK", 200_000)
    model, evidence = dense(60, 4), {"n59": "a", "n50": "b", "n41": "a"}
    try:
        pondera.set_threads(1)
        first = pondera.infer(model, evidence, method=method, samples=30_000)
        pondera.set_threads(3)
        again = ask(model, evidence, method=method, samples=30_000, seed=first.seed)
    finally:
        pondera.set_threads(None)
    assert again.to_dict() == first.to_dict()
    assert (
        again["n0"]
        != ask(model, evidence, method=method, samples=30_000, seed=first.seed + 1)["n0"]
    )


def test_a_state_never_drawn_has_an_error():
    model = pondera.Model()
    model.add_chance("x", {"a": 1e-7, "b": 1 - 1e-7})
    marginal = ask(model, method="weighting", samples=1000)["x"]
    assert marginal["a"] == 0
    assert 0.001 < marginal.standard_error["a"] == marginal.standard_error["b"] < 0.002


def test_few_effective_samples_are_said_plainly():
    asia = pondera.example("asia")
    few, many = (ask(asia, {"xray": "yes"}, method="weighting", samples=n) for n in (50, 5000))
    assert "Unreliable" in str(few)
    assert "Unreliable" in few._repr_html_()
    assert few.to_dict()["warnings"] == few.warnings != many.warnings == []


def test_weights_give_the_textbook_estimates():
    logs, values = np.array([0, 0, log(2), -np.inf]) - 5000, np.array([0, 4, 8, np.nan])
    weights = Weights(logs)
    assert weights.log_evidence == pytest.approx(-5000)
    assert weights.effective_samples == pytest.approx(16 / 6)
    assert weights.mean(values) == pytest.approx((5, (62 / 16 / (10 / 16)) ** 0.5))
    assert weights.probabilities(np.array([0, 1, 1, 2]), 3)[0] == pytest.approx([0.25, 0.75, 0])
    with pytest.raises(pondera.PonderaError, match="does not prove"):
        Weights(np.full(3, -np.inf))


def random_polytree(rng):
    case, part = Case(), {}
    for at in range(rng.randint(1, 7)):
        parents = list(
            {part[p]: p for p in rng.sample(list(part), min(at, rng.randint(0, 3)))}.values()
        )
        add_random_node(rng, case, f"n{at}", parents, random_states(rng))
        joined = {part[parent] for parent in parents}
        part = {node: at if own in joined else own for node, own in part.items()} | {f"n{at}": at}
    return case


@pytest.mark.usefixtures("both_ways")
@given(seeds)
@settings(max_examples=120)
def test_loopy_is_exact_on_polytrees(seed):
    rng = Random(seed)
    case = random_polytree(rng)
    evidence, do = random_findings(rng, case)
    if not (total := case.mass([], evidence, do)[()]):
        with pytest.raises(pondera.ImpossibleEvidence) as caught:
            ask(case.to_model(), evidence, do=do, method="loopy")
        assert not case.mass([], caught.value.conflict, do)[()]
        return
    post = ask(case.to_model(), evidence, do=do, method="loopy")
    assert post.converged
    assert post.rounds <= 2
    assert post.log_evidence == pytest.approx(log(total), abs=1e-10)
    for node, marginal in post.items():
        masses = case.mass([node], evidence, do).values()
        assert list(marginal.values()) == pytest.approx([m / total for m in masses], abs=1e-10)


@given(seeds)
@settings(max_examples=150)
def test_loopy_never_calls_possible_findings_impossible(seed):
    rng = Random(seed)
    case = random_case(rng)
    evidence, do = random_findings(rng, case)
    if case.mass([], evidence, do)[()]:
        run = Propagation(conditioned(Observations(case.to_model(), evidence, do), ()))
        run.settle(0, 100)
        assert run.log_evidence() > -np.inf


def pairs(links, table, count):
    """Return a network in which each link is a finding on two nodes, and those findings."""
    model = pondera.Model()
    for at in range(count):
        model.add_chance(f"x{at}", {"a": 0.55 - at / 50, "b": 0.45 + at / 50})
    for a, b in links:
        cells = np.stack([table, 1 - np.array(table)], axis=-1)
        model.add_chance(f"y{a}{b}", AB, parents=[f"x{a}", f"x{b}"], table=cells)
    return model, {f"y{a}{b}": "a" for a, b in links}


def test_loopy_on_one_loop_gives_the_leading_eigenvalue():
    """As Weiss (2000) shows, where the exact total is the trace."""
    table = np.array([[0.9, 0.2], [0.3, 0.7]])
    model, evidence = pairs([(0, 1), (1, 2), (2, 0)], table, 3)
    loop = np.linalg.multi_dot([np.diag(model.table(f"x{at}")) @ table for at in range(3)])
    post = ask(model, evidence, method="loopy")
    assert post.log_evidence == pytest.approx(log(abs(np.linalg.eigvals(loop)).max()), abs=1e-7)


def test_loopy_says_when_it_did_not_converge():
    model = dense(40, 4, evenness=0.05, seed=2)
    post = ask(model, {f"n{at}": "a" for at in range(30, 40)}, method="loopy")
    assert not post.converged
    assert "did not converge" in str(post)
    assert post.to_dict()["converged"] is post.to_columns()["converged"][0] is False


@pytest.mark.parametrize("method", METHODS)
def test_every_form_of_the_answer_is_marked(method):
    post = ask(pondera.example("asia"), {"xray": "yes"}, method=method)
    assert (post.is_exact, post.method) == (False, method)
    for shown in str(post), post._repr_html_(), pondera.draw(post)._repr_html_():
        assert "Approximate" in shown
    plain = json.loads(json.dumps(post.to_dict(), allow_nan=False))
    assert (plain["is_exact"], plain["method"]) == (False, method)
    assert set(post.to_polars()["method"]) == {method}
    assert ("±" in str(post)) == ("±" in post._repr_html_()) == (method != "loopy")


def test_a_notebook_draws_a_density():
    model = pondera.Model()
    model.add_numeric("<x>", "Normal(3, sd=2)")
    shown = pondera.infer(model)._repr_html_()
    assert "<polygon" in shown
    assert "6.9199" in shown  # 3 + 1.96 * 2
    assert "<x>" not in shown


def test_a_discrete_model_needs_no_bins():
    post = pondera.infer(asia := pondera.example("asia"), method="discretise")
    assert (post.is_exact, post.method, post) == (True, "exact", pondera.infer(asia))


@pytest.mark.parametrize("method", ["exact", *METHODS])
def test_numeric_nodes_take_numbers_and_show_their_mean(method):
    model = pondera.Model()
    model.add_chance("n", pondera.Numbered([0, 10]), table=[0.5, 0.5])
    model.add_chance("t", pondera.Intervals([0, 1, 2]), parents="n", table=[[0.9, 0.1], [0.1, 0.9]])
    post = pondera.infer(model, {"t": 1.5}, method=method, seed=1 if method in SAMPLERS else None)
    assert post.to_dict()["moments"]["n"] == pytest.approx({"mean": 9, "sd": 3}, abs=0.05)
    assert f"mean {post['n'].mean:.6g}, sd" in str(post)
    assert f"mean {post['n'].mean:.6g}, sd" in post._repr_html_()


def test_impossible_findings_are_named_where_that_is_proved():
    evidence = {"smoke": "yes", "lung": "yes", "either": "no"}
    for method in "importance", "loopy":
        with pytest.raises(pondera.ImpossibleEvidence) as caught:
            ask(pondera.example("asia"), evidence, method=method)
        assert caught.value.conflict == {"lung": "yes", "either": "no"}
    with pytest.raises(pondera.ImpossibleEvidence):  # which messages alone cannot see
        ask(*pairs([(0, 1), (1, 2), (2, 0)], 1 - np.eye(2), 3), method="importance")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"method": "loop"}, "Did you mean 'loopy'"),
        ({"method": None}, "no method None"),
        ({"samples": 100}, "'exact' draws nothing.*number of samples"),
        ({"method": "loopy", "seed": 0}, "'loopy' draws nothing.*seed"),
        ({"method": "weighting", "samples": 0}, "1 or more"),
        ({"method": "weighting", "samples": 1e30}, "at most"),
        ({"method": "importance", "seed": -1}, "the seed must be"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(pondera.PonderaError, match=message):
        pondera.infer(pondera.example("asia"), **options)


@pytest.mark.parametrize("make", [lambda: grid(40), lambda: dense(300, 5)], ids=["grid", "dense"])
def test_a_refusal_names_the_option_that_answers(make):
    model = make()
    with pytest.raises(pondera.TooLarge, match=r'method="importance".*--method importance'):
        pondera.infer(model)
    evidence, early = {"n2": "a", "n5": "b"}, ["n0", "n1", "n6"]
    post = ask(model, evidence, method="importance", samples=5000)
    for name, marginal in pondera.infer(model, evidence, targets=early).items():
        assert abs(post[name]["a"] - marginal["a"]) < 4 * post[name].standard_error["a"]


def test_weighting_says_when_a_cause_that_it_never_drew_could_decide():
    model = pondera.Model()
    model.add_chance("Fault", {"yes": 1e-7, "no": 1 - 1e-7})
    model.add_chance("Alarm", ["on", "off"], parents="Fault", table=[[1, 0], [1e-9, 1 - 1e-9]])

    def asked(state, method):
        return pondera.infer(model, {"Alarm": state}, method=method, samples=10_000, seed=1)

    assert "too rare to be drawn" in str(asked("on", "weighting"))
    assert asked("off", "weighting").warnings == asked("on", "importance").warnings == []
    assert asked("on", "importance")["Fault"]["yes"] == pytest.approx(100 / 101, abs=0.01)
