"""Fitting by counting, what is kept, and what is refused."""

import json
import re

import numpy as np
import polars as pl
import pytest
from fitting_oracle import frame, repeated

import pondera
from pondera import PonderaError, PonderaWarning
from pondera.data.preparation import prepare


def pair():
    model = pondera.Model("pair", comment="two nodes")
    model.add_chance("A", ["0", "1"], position=(10, 20), comment="first")
    model.add_chance("B", ["0", "1"], parents=["A"])
    return model


PAIRS = repeated("AB", {"00": 6, "01": 2, "10": 1, "11": 3})


@pytest.mark.parametrize(("prior", "shares"), [(0, [0.25, 0, 0.75]), (1, [2 / 7, 1 / 7, 4 / 7])])
def test_a_state_that_never_occurs_keeps_its_place(prior, shares):
    model = pondera.Model()
    model.add_chance("X", ["low", "mid", "high"])
    fitted = pondera.fit(model, pl.DataFrame({"X": ["high", "low", "high", "high"]}), prior=prior)
    assert fitted["X"].states == ("low", "mid", "high")
    assert fitted.table("X") == pytest.approx(shares)


def test_counts_and_likelihood_have_their_closed_form():
    result = pondera.estimate(pair(), PAIRS)
    assert result.counts["B"].tolist() == [[6, 2], [1, 3]]
    assert result.model.table("B") == pytest.approx(np.array([[6.5 / 9, 2.5 / 9], [0.3, 0.7]]))
    cells = [8.5 / 13, 4.5 / 13, 6.5 / 9, 2.5 / 9, 0.3, 0.7]
    assert result.log_likelihood == pytest.approx(np.log(cells) @ [8, 4, 6, 2, 1, 3])
    assert result.trace == pytest.approx([result.log_likelihood + 0.5 * np.log(cells).sum()])
    assert (result.converged, result.iterations, result.cases) == (True, 0, 12)
    assert json.loads(json.dumps(result.to_dict()))["counts"]["A"] == [8, 4]


def test_parents_that_were_never_seen_give_a_uniform_column():
    fitted = pondera.fit(pair(), repeated("AB", {"00": 3}), prior=0)
    assert fitted.table("B").tolist() == [[1, 0], [0.5, 0.5]]


def test_a_weight_counts_as_that_many_cases():
    cases = repeated("AB", dict.fromkeys(["00", "01", "10", "11"], 1)).with_columns(
        n=pl.Series([6, 2, 1, 3])
    )
    assert pondera.fit(pair(), cases, weights="n") == pondera.fit(pair(), PAIRS)


def test_prepared_cases_are_matched_by_label():
    model = pair()
    model.set_states("B", ["1", "2", "0"])
    assert pondera.fit(model, prepare(PAIRS), prior=0).table("B")[0].tolist() == [0.25, 0, 0.75]


def test_all_but_the_numbers_is_kept_and_the_original_is_untouched():
    model = pair()
    model.set_case("seen", {"A": "1", "B": {"0": 0.2, "1": 0.9}})
    before, fitted = model.copy(), pondera.fit(model, PAIRS)
    assert model == before
    for name in "AB":
        fitted.set_relation(name, None)
    assert fitted == before


def test_experience_weighs_the_present_numbers_in_each_column():
    model = pair()
    model.set_table("B", [[0.5, 0.5], [1, 0]])
    fitted = pondera.fit(model, PAIRS, prior=0, experience={"B": 4})
    assert fitted.table("B") == pytest.approx(np.array([[8 / 12, 4 / 12], [5 / 8, 3 / 8]]))
    with pytest.raises(PonderaError, match="node 'A': it lacks numbers"):
        pondera.fit(model, PAIRS, experience=4)


def test_a_case_that_fixed_numbers_rule_out_names_its_row(tmp_path):
    model = pair()
    model.set_table("B", [[0.5, 0.5], [1, 0]])
    assert pondera.fit(model, PAIRS[:9], fixed="B")["B"] == model["B"]
    with pytest.raises(pondera.ImpossibleEvidence, match=r"row 9 \(.*'B', as are 2 more"):
        pondera.fit(model, PAIRS, fixed="B")
    (path := tmp_path / "cases.csv").write_text("A,B,n\n0,0,0\n\n0,1,1\n1,1,2\n")
    with (
        pytest.raises(pondera.ImpossibleEvidence, match=r"cases\.csv, row 5: "),
        pytest.warns(PonderaWarning, match="weight 0"),
    ):
        pondera.fit(model, path, fixed="B", weights="n")


@pytest.mark.parametrize("form", ["parameter", "delta", "tree"])
def test_a_form_or_a_parameter_is_lost_only_when_asked(form):
    model = pair()
    model.set_parameter("p", 0.3)
    if form == "parameter":
        model.set_table("B", [["p", "rest"], [0.5, 0.5]])
    else:
        delta = pondera.Delta("0")
        model.set_relation("B", delta if form == "delta" else pondera.Tree("A", {"*": delta}))
    cases = repeated("AB", {"00": 3, "10": 1})
    with pytest.warns(PonderaWarning, match="not fitted.*'B'"):
        fitted = pondera.fit(model, cases)
    assert (fitted["B"], fitted.column("A")["0"]) == (model["B"], 0.7)
    assert pondera.fit(model, cases, fixed="B") == fitted
    result = pondera.estimate(model, cases, overwrite="B")
    assert result.model.table("B").tolist() == [[0.875, 0.125], [0.75, 0.25]]
    assert "overwritten: 'B'" in str(result)
    assert "p" in result.model.parameters


def test_a_node_that_no_case_bears_on_keeps_its_numbers():
    model = pair()
    model.add_chance("C", ["0", "1"], parents=["B"], table=[[0.9, 0.1], [0.2, 0.8]])
    model.add_chance("D", ["0", "1"], parents=["B"])
    result = pondera.estimate(model, PAIRS, prior=0)
    assert result.model["C"] == model["C"]
    assert result.model.table("D").tolist() == [[0.5, 0.5]] * 2
    assert "'C', 'D'" in str(result)


def treatment():
    model = pondera.Model()
    model.add_chance("A", ["0", "1"])
    model.add_decision("T", ["0", "1"], parents=["A"])
    model.add_chance("B", ["0", "1"], parents=["T"])
    model.add_utility("U", parents=["B"], table=[0, 10])
    return model


@pytest.mark.parametrize("policy", [None, [[1, 0], [1, 0]]])
def test_a_decision_is_conditioned_on(policy):
    model = treatment()
    if policy:
        model.set_table("T", policy)
    cases = repeated("ATB", {"000": 3, "001": 1, "111": 4, "?10": 1, "1??": 4})
    result = pondera.estimate(model, cases, prior=0)
    assert result.model.table("B") == pytest.approx(np.array([[0.75, 0.25], [0.2, 0.8]]))
    shares = np.log([1 / 3, 2 / 3, 0.75, 0.25, 0.2, 0.8])
    assert result.log_likelihood == pytest.approx(shares @ [4, 8, 3, 1, 1, 4])
    assert (result.model["T"], result.model["U"]) == (model["T"], model["U"])


def test_a_case_bears_on_nothing_through_a_decision():
    model = treatment()
    model.set_table("A", [0.9, 0.1])
    assert pondera.fit(model, repeated("TB", {"00": 1}))["A"] == model["A"]


def test_a_decision_that_matters_must_be_given():
    with pytest.raises(PonderaError, match=r"node 'T': 'B' depends.*row 1 "):
        pondera.fit(treatment(), repeated("ATB", {"000": 1, "0?1": 1}))
    with pytest.raises(PonderaError, match="no column for it"):
        pondera.fit(treatment(), PAIRS)


def test_counts_become_dirichlet_parameters_that_psa_draws(tmp_path):
    cases = repeated("ATB", {"000": 3, "001": 1, "111": 7, "110": 1})
    fitted = pondera.fit(treatment(), cases, prior=1, uncertain=True)
    assert fitted.parameters["p_B_1"].distribution == pondera.Distribution(
        "dirichlet", alpha=[2, 8]
    )
    assert fitted.table("B") == pytest.approx(pondera.fit(treatment(), cases, prior=1).table("B"))
    pondera.save(fitted, tmp_path / "fitted.toml")
    assert pondera.load(tmp_path / "fitted.toml") == fitted
    utilities = pondera.psa(fitted, 4000, seed=1, policies={"T": "1"}).effect
    assert utilities.std() == pytest.approx(10 * (0.8 * 0.2 / 11) ** 0.5, rel=0.05)


def test_parameters_get_distinct_names_whatever_the_states_are_called():
    model = pondera.Model()
    model.add_chance("a b", ["<1", ">1", "unseen"])
    model.add_chance("小", ["x", "y"], parents=["a b"])
    rows = [{"a b": a, "小": b} for a in ("<1", ">1") for b in "xy"]
    fitted = pondera.fit(model, frame(rows), prior=0, uncertain=True)
    assert list(fitted.parameters) == ["p_a_b", "p_小_1", "p_小_1_"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prior": -1}, "the prior must be 0 or more"),
        ({"prior": float("nan")}, "the prior must be a finite number"),
        ({"fixed": "b"}, "Did you mean 'B'?"),
        ({"fixed": ["A", "B"]}, "nothing to fit"),
        ({"fixed": "A"}, "node 'A': it has no probabilities yet"),
        ({"experience": {"C": 1}}, "'C'"),
        ({"restarts": -1}, "restarts must be a whole number"),
        ({"max_iterations": 0}, "1 or more"),
        ({"start": "modl"}, "Did you mean 'model'?"),
        ({"priors": 1}, "no option 'priors'"),
    ],
)
def test_a_wrong_option_is_named(options, message):
    with pytest.raises(PonderaError, match=re.escape(message)):
        pondera.fit(pair(), PAIRS, **options)


def test_what_cannot_be_fitted_is_refused():
    with pytest.raises(PonderaError, match="a Markov model cannot be fitted"):
        pondera.fit(pondera.example("hiv"), PAIRS)
    with pytest.raises(PonderaError, match="give a model first"):
        pondera.fit(PAIRS, pair())
    model = treatment()
    model.set_kind("dan")
    model.restrict("T", "B", {"0": []})
    with pytest.raises(PonderaError, match="node 'B': it is restricted"):
        pondera.fit(model, PAIRS)


@pytest.mark.parametrize("sign", "+-0")
@pytest.mark.parametrize("high", ["first", "last"])
@pytest.mark.parametrize("link", [("bronc", "dysp"), ("either", "dysp"), ("smoke", "lung")])
def test_a_link_is_named_just_if_its_fitted_numbers_break_its_sign(link, high, sign):
    model = pondera.example("asia")
    cases = pondera.sample(model, 2000, seed=1)
    model.describe(link[0], high=high)
    model.set_sign(*link, sign)
    result = pondera.estimate(model, cases)
    named = [f"signs of '{link[0]} -> {link[1]}'" in caution for caution in result.cautions]
    assert named == [True] * len(pondera.check_signs(result.model).broken)


def test_a_constraint_that_the_cases_may_break_is_pointed_out():
    model = pondera.example("disease-test")
    cases = pondera.sample(model, 200, seed=1)
    model.add_constraint("P(Test=positive | Disease=absent) >= 0.5")
    with pytest.warns(pondera.PonderaWarning, match="on 'Test' were not imposed"):
        assert pondera.check_signs(pondera.fit(model, cases)).broken
