"""Likelihoods against enumeration, measures against their definitions, and folds."""

import json
import multiprocessing
import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from math import inf, log

import distributed
import numpy as np
import oracle
import polars as pl
import pytest
from fitting_oracle import frame, log_mass, repeated
from hypothesis import given, settings

import pondera
from pondera import PonderaError
from pondera.data.preparation import prepare

ASIA = pondera.example("asia")


def asia_cases(count=300):
    cases, rng = pondera.sample(ASIA, count, seed=3), np.random.default_rng(3)
    kept = {name: pl.Series(rng.random(count) > 0.2) for name in cases.columns}
    return cases.select(pl.when(kept[name]).then(name).alias(name) for name in cases.columns)


def net():
    model = pondera.Model()
    model.add_chance("A", {"y": 0.3, "n": 0.7})
    model.add_chance("B", ["y", "n", "x"], parents=["A"], table=[[0.9, 0.1, 0], [0.2, 0.8, 0]])
    return model


@settings(max_examples=60)
@given(seed=oracle.seeds)
def test_each_case_s_likelihood_is_that_of_enumeration(both_ways, seed):
    case = oracle.random_case(rng := random.Random(seed))
    rows = [
        {node: rng.choice(states) for node, states in case.states.items() if rng.random() < share}
        for share in (1, 0.6, 0.6, 0.3, 0)
    ]
    result, expected = (
        pondera.log_likelihood(case.to_model(), frame(rows)),
        [*map(partial(log_mass, case), rows)],
    )
    assert result.per_case == pytest.approx(expected, abs=1e-12)
    assert result.total == pytest.approx(sum(expected), abs=1e-12)
    assert result.impossible.tolist() == [at for at, value in enumerate(expected) if value == -inf]


def test_every_measure_has_its_closed_form():
    cases = repeated("AB", {"yy": 3, "yn": 1, "ny": 2, "nn": 4, "?y": 1})
    result, high, low = pondera.validate(net(), cases, target="A"), 27 / 41, 3 / 59
    assert result.confusion.tolist() == [[3, 1], [2, 4]]
    assert result.accuracy == 0.7
    errors = 3 * (1 - high) ** 2 + (1 - low) ** 2 + 2 * high**2 + 4 * low**2
    assert result.brier == pytest.approx(errors / 10)
    assert result.log_loss == pytest.approx(
        -np.log([high, low, 1 - high, 1 - low]) @ [3, 1, 2, 4] / 10
    )
    assert result.log_likelihood == pytest.approx(
        np.log([0.27, 0.03, 0.14, 0.56, 0.41]) @ [3, 1, 2, 4, 1]
    )
    assert np.array(result.roc("y")) == pytest.approx(
        np.array([[0, 1 / 3, 1], [0, 0.75, 1], [inf, high, low]])
    )
    assert np.array(result.calibration("y")) == pytest.approx(
        np.array([[low, high], [0.2, 0.6], [5, 5]])
    )
    assert result.to_columns()["predicted"][-3:] == ["n", "n", None]
    assert "leave 'A' blank" in str(result)


@pytest.mark.parametrize("target", [node.name for node in ASIA][::2])
def test_the_area_is_the_mann_whitney_statistic_of_predict(target):
    cases = asia_cases(600).drop_nulls(target)
    weights, state = np.random.default_rng(1).random(len(cases)), ASIA[target].states[0]
    result, chances = (
        pondera.validate(ASIA, cases, target, weights=weights),
        pondera.predict(ASIA, cases, target),
    )
    assert result.probabilities == pytest.approx(chances.to_numpy(), abs=1e-12)
    scores, has = chances[state].to_numpy(), (cases[target] == state).to_numpy()
    gaps = np.subtract.outer(scores[has], scores[~has]).round(12)
    wins = np.average((np.sign(gaps) + 1) / 2, weights=np.outer(weights[has], weights[~has]))
    assert result.auc[state] == pytest.approx(wins)


def test_impossible_cases_are_counted_and_give_no_nan():
    result = pondera.validate(net(), repeated("AB", {"yy": 1, "yx": 2}), target="A")
    assert (result.log_likelihood, result.likelihood.impossible.tolist()) == (-inf, [1, 2])
    assert result.probabilities[1:] == pytest.approx(np.full((2, 2), 0.5))
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["auc"] == {}
    assert "nan" not in str(result)
    with pytest.raises(PonderaError, match="needs cases that are 'y' and cases that are not"):
        result.roc("y")


def test_leaving_one_out_has_its_closed_form():
    model = pondera.Model()
    model.add_chance("A", ["y", "n"])
    result = pondera.cross_validate(model, repeated("A", {"y": 3, "n": 2}), folds=5, prior=1)
    assert result.likelihood.per_case == pytest.approx([log(3 / 6)] * 3 + [log(2 / 6)] * 2)


def test_folds_are_stratified_and_do_not_depend_on_the_order_of_rows_or_columns():
    cases, target = asia_cases(), list(ASIA.nodes)[-1]
    run = partial(pondera.cross_validate, ASIA, target=target, folds=4)
    result = run(cases)
    sizes = cases.with_columns(fold=result.folds).group_by(target, "fold").len()
    assert sizes.group_by(target).agg(gap=pl.max("len") - pl.min("len"))["gap"].max() <= 1
    assert len(sizes) == 12
    other = run(cases.reverse().select(reversed(cases.columns)))
    assert (other.log_likelihood, other.auc, other.brier) == (
        result.log_likelihood,
        result.auc,
        result.brier,
    )
    assert run(cases, seed=1).log_likelihood != result.log_likelihood


def test_any_executor_gives_the_same_result():
    cases, target = asia_cases(), list(ASIA.nodes)[-1]
    run = partial(pondera.cross_validate, cases=cases, target=target, folds=3)
    expected = run(ASIA).to_columns()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert run(ASIA, executor=pool).to_columns() == expected
    local = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}
    local["scheduler_kwargs"] = {"dashboard": False}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **local) as cluster,
        distributed.Client(cluster, set_as_default=False) as client,
    ):
        learned = run(partial(pondera.fit, ASIA), executor=client)
        cases = pondera.sample(ASIA, 300, seed=1)
        strengths = pondera.link_strengths(cases, 4, executor=client)
    assert strengths.links == pondera.link_strengths(cases, 4).links
    assert learned.to_columns() == expected


def naive_bayes(data, seen=None):
    model = pondera.Model()
    for name, domain in data.domains.items():
        model.add_chance(name, domain, parents=[] if name == "T" else ["T"])
    if seen is not None:
        seen.append(data)
    return pondera.fit(model, data)


def measurements():
    rng = np.random.default_rng(5)
    labels = rng.integers(0, 2, 120)
    return pl.DataFrame({"T": np.array(["a", "b"])[labels], "x": rng.normal(2.0 * labels)})


def test_supervised_cuts_are_chosen_from_the_training_cases_alone():
    cases, seen = measurements(), []
    run = partial(pondera.cross_validate, target="T", folds=3, discretise="mdl:T")
    result = run(partial(naive_bayes, seen=seen), cases)
    own = (prepare(cases.filter(result.folds != fold), discretise="mdl:T") for fold in range(3))
    cuts = sorted(data.domains["x"].edges[1:-1] for data in seen)
    assert cuts == sorted(data.domains["x"].edges[1:-1] for data in own)
    assert len(set(cuts)) > 1
    assert run(naive_bayes, cases.reverse()).folds[::-1].tolist() == result.folds.tolist()


def test_supervised_cuts_follow_erased_rows_and_weights():
    cases = measurements().with_columns(w=pl.Series([1.0, 2.0] * 60))
    blanks = pl.DataFrame({"T": ["a"] * 5, "x": [None] * 5, "w": [1.0] * 5}, cases.schema)
    run = partial(
        pondera.cross_validate, naive_bayes, target="T", discretise="mdl:T", weights="w", folds=3
    )
    with pytest.warns(pondera.PonderaWarning, match="Erased 5 rows"):
        erased = run(pl.concat([blanks, cases]), missing="erase")
    assert erased.log_likelihood == run(cases).log_likelihood
    assert erased.likelihood.rows.tolist() == np.repeat(range(5, 125), [1, 2] * 60).tolist()


def test_intervals_from_before_the_split_are_refused_unless_trusted():
    data = prepare(measurements(), discretise="mdl:T")
    with pytest.raises(PonderaError, match="intervals of 'x' were chosen before"):
        pondera.cross_validate(naive_bayes, data, target="T")
    assert (
        pondera.cross_validate(naive_bayes, data, target="T", trust_intervals=True).accuracy > 0.7
    )


@pytest.mark.parametrize(
    ("learner", "options", "message"),
    [
        (net(), {"folds": 1}, "2 or more"),
        (net(), {"folds": 7}, "6 rows cannot make 7 folds"),
        (net(), {"target": "a"}, "Did you mean 'A'"),
        (net(), {"fixed": "B"}, r"row 5 \(counting from 0\): the case is impossible"),
        (net(), {"discretise": "width:2"}, "intervals of its own"),
        ("hc", {}, "a function that learns one"),
        (len, {}, "must return a model"),
        (len, {"prior": 1}, "Give them to the function"),
    ],
)
def test_a_wrong_request_is_named(learner, options, message):
    cases = repeated("AB", {"yy": 3, "nn": 2, "nx": 1})
    with pytest.raises(PonderaError, match=message):
        pondera.cross_validate(learner, cases, **{"folds": 2} | options)


def test_charts_and_notebook_views_show_the_result_s_numbers():
    model, cases = net(), repeated("AB", {"yy": 3, "yn": 1, "ny": 2, "nn": 4, "?y": 1})
    result, fitted = pondera.validate(model, cases, target="A"), pondera.estimate(model, cases)
    curve = pondera.plot(result).data[-1]
    assert (curve.y, "0.708" in curve.name) == ((0, 0.75, 1), True)
    assert pondera.plot(result, "calibration").data[-1].y == (0.2, 0.6)
    assert pondera.plot(result, "confusion").data[0].z[0] == [0.75, 0.25]
    assert pondera.plot(fitted).data[0].y == fitted.trace
    assert "0.7083" in result._repr_html_()
    assert "EM, converged" in fitted._repr_html_()
    assert "For each case" in result.likelihood._repr_html_()
    with pytest.raises(PonderaError, match="Name a target"):
        pondera.plot(pondera.validate(model, cases))


def test_counts_are_cross_validated_as_the_cases_that_they_count():
    model = pondera.example("disease-test")
    rows = pondera.sample(model, 500, seed=1)
    counts = rows.group_by(rows.columns).len()
    whole = pondera.cross_validate(model, rows, target="Disease")
    counted = pondera.cross_validate(model, counts, target="Disease", weights="len")
    assert counted.accuracy == pytest.approx(whole.accuracy)
    assert counted.log_likelihood == pytest.approx(whole.log_likelihood)


def test_counted_measurements_are_cut_anew_in_each_fold():
    rows = pl.DataFrame(
        {"dose": [1.5, 2.5, 20.5, 30.5], "ill": ["no", "no", "yes", "yes"], "n": 20}
    )
    options = {"target": "ill", "weights": "n", "discretise": {"dose": "mdl:ill"}}
    assert pondera.cross_validate(pondera.learn, rows, **options).accuracy == 1


def test_a_blank_under_a_state_named_missing_must_be_explained():
    rows = pl.DataFrame({"x": ["a", None] * 20, "y": ["no", "yes"] * 20})
    model = pondera.learn(rows, missing="state")
    for call in pondera.fit, pondera.validate:
        with pytest.raises(pondera.PonderaError, match="Set missing to 'keep' or 'state'"):
            call(model, rows)
    assert pondera.validate(model, rows, "y", missing="state").accuracy == 1
    with pytest.raises(pondera.PonderaError, match="Give 'missing' to the cross-validation"):
        pondera.cross_validate(partial(pondera.learn, missing="state"), rows)


def test_a_column_that_may_be_a_node_s_is_not_dropped_unseen():
    model = pondera.example("asia")
    rows = pondera.sample(model, 50, seed=1).rename({"smoke": "tobacco"})
    with pytest.warns(pondera.PonderaWarning, match="named 'tobacco'.*no column for 'smoke'"):
        pondera.validate(model, rows)
