"""Sampling and discretisation, against quadrature, closed forms and exact Gaussian answers."""

import math

import numpy as np
import polars as pl
import pytest
from gaussian_oracle import Network, built
from scipy import integrate, special, stats

import pondera
from pondera import Tree, by_states, discretise, infer

COIN = {"a": 0.3, "b": 0.7}
METHODS = ["weighting", "importance", "discretise"]


def asked(model, evidence, method, **options):
    options |= {} if method == "discretise" else {"seed": 1, "samples": 40_000}
    return infer(model, evidence, method=method, **options)


def close(density, mean, sd):
    assert density.mean == pytest.approx(mean, abs=4 * (density.standard_error or 0.005 * sd))
    assert density.sd == pytest.approx(sd, rel=0.03)


@pytest.mark.parametrize("method", METHODS)
def test_a_nonlinear_network_matches_quadrature(method):
    model = built(
        ("X", "Gamma(3, scale=1)"),
        ("Y", "Normal(sqrt(X), sd=0.3)", "X"),
        ("Ill", ["false", "true"], "X", "Bernoulli(1 / (1 + exp(3 - X)))"),
        ("High", ["false", "true"], "X", "X > 4"),
    )

    def moment(power, low=0):
        def joint(x):
            return (
                x**power
                * stats.gamma.pdf(x, 3)
                * stats.norm.pdf(2, x**0.5, 0.3)
                * special.expit(x - 3)
            )

        return integrate.quad(joint, low, 30)[0]

    post, total = asked(model, {"Y": 2, "Ill": "true"}, method), moment(0)
    close(post["X"], mean := moment(1) / total, math.sqrt(moment(2) / total - mean**2))
    assert post["High"]["true"] == pytest.approx(moment(0, 4) / total, abs=0.012)
    assert post.log_evidence == pytest.approx(math.log(total), abs=0.02)


@pytest.mark.parametrize("method", METHODS)
def test_a_count_is_weighed_by_its_probability(method):
    post = asked(built(("Rate", "Gamma(2, rate=1)"), ("N", "Poisson({Rate})")), {"N": 5}, method)
    close(post["Rate"], 3.5, 7**0.5 / 2)
    assert post.evidence_probability == pytest.approx(stats.nbinom.pmf(5, 2, 0.5), rel=0.03)


@pytest.mark.parametrize("method", METHODS)
def test_trees_on_numbers_tables_of_numbers_and_draws_in_arithmetic(method):
    model = built(
        ("D", COIN),
        ("U", "Uniform(0, 1) * Uniform(0, 1)"),
        ("Step", Tree("U", {"(-inf, 0.5)": 0, "[0.5, inf)": pondera.Function("Normal(4, sd=1)")})),
        ("Top", ["y", "n"], "U", Tree("U", {"(-inf, 0.5)": [0, 1], "[0.5, inf)": [1, 0]})),
    )
    model.add_numeric("Fee", parents="D", table=[10, 0.1 + 0.2])
    post, top = asked(model, {}, method), 0.5 - math.log(2) / 2
    close(post["U"], 0.25, 7**0.5 / 12)
    assert post["Top"]["y"] == pytest.approx(top, abs=0.008)
    assert post["Step"].atoms == pytest.approx({0: 1 - top}, abs=0.008)
    assert list(post["Fee"].atoms.values()) == pytest.approx([0.7, 0.3], abs=0.008)


@pytest.mark.parametrize("method", METHODS)
def test_matches_an_exact_answer_with_likelihoods_and_interventions(method):
    model = Network(3, discrete=2, continuous=4, rigid=0).model()
    evidence = {"X3": 0.5, "D0": dict(zip(model["D0"].states, [2, 0.5, 1], strict=False))}
    post, truth = asked(model, evidence, method, do={"X1": 1}), infer(model, evidence, do={"X1": 1})
    for name in ("X0", "X2"):
        close(post[name], truth[name].mean, truth[name].sd)
    assert post["D1"] == pytest.approx(truth["D1"], abs=0.015)
    assert post.log_evidence == pytest.approx(truth.log_evidence, abs=0.03)


@pytest.mark.parametrize("method", ["importance", "discretise"])
def test_unlikely_findings_are_reached(method):
    first = by_states("D", {"a": "Normal(0, sd=1)", "b": "Normal(3, sd=1)"})
    model = built(
        ("D", {"a": 1 - 1e-7, "b": 1e-7}),
        ("X", first),
        ("Y", "Normal({X}, sd=0.5)"),
        ("Z", "Normal({Y}, sd=0.05)"),
    )
    post, truth = asked(model, {"Z": 8.2}, method), infer(model, {"Z": 8.2})
    close(post["X"], truth["X"].mean, truth["X"].sd)
    assert post["D"] == pytest.approx(truth["D"], abs=0.02)
    assert post.log_evidence == pytest.approx(truth.log_evidence, abs=0.05)
    assert not post.warnings
    assert "Unreliable" in str(asked(model, {"Z": 8.2}, "weighting"))
    for seed in range(8):  # a proposal that forgot the rare cause would look sure of itself
        again = infer(model, {"Z": 8.2}, method="importance", samples=4000, seed=seed)
        assert again["D"] == pytest.approx(truth["D"], abs=0.05)


def test_weighting_says_when_it_missed_a_rare_cause():
    model = built(("D", {"a": 1 - 1e-7, "b": 1e-7}), ("X", "Normal(7 * {D}, sd=1)"))
    assert infer(model, {"X": 7})["D"]["b"] > 0.999
    missed = asked(model, {"X": 7}, "weighting")
    assert missed["D"]["b"] == 0
    assert "too rare to be drawn" in missed.warnings[0]
    assert not asked(model, {"X": 1}, "weighting").warnings


@pytest.mark.parametrize("method", ["weighting", "importance"])
def test_standard_errors_cover_at_their_rate(method):
    model = built(("D", COIN), ("X", "Normal(2 * {D}, sd=1)"), ("Y", "Normal({X}, sd=0.7)"))
    truth, scores = infer(model, {"Y": 0}), []
    for seed in range(100):
        post = infer(model, {"Y": 0}, method=method, samples=2000, seed=seed)
        assert not post.warnings
        scores += [
            (post["X"].mean - truth["X"].mean) / post["X"].standard_error,
            (post["D"]["a"] - truth["D"]["a"]) / post["D"].standard_error["a"],
            (post.log_evidence - truth.log_evidence) / post.log_evidence_error,
        ]
    assert 0.91 < np.mean(np.abs(scores) < 1.96) < 0.985


@pytest.mark.parametrize("method", METHODS)
def test_a_finding_without_a_density_is_refused(method):
    model = built(("X", "Uniform(0, 1)"), ("Y", "{X} * {X}"))
    with pytest.raises(pondera.PonderaError, match=r"node 'Y'.*no density.*discretise"):
        asked(model, {"Y": 0.25}, method)
    assert infer(discretise(model), {"Y": 0.25})["X"].mean == pytest.approx(0.5, abs=0.02)


def test_only_possible_samples_need_a_value():
    model = built(
        ("X", "Normal(0, sd=1)"),
        ("Positive", ["false", "true"], "X", "X > 0"),
        ("Root", "sqrt({X}) ** 2"),
    )
    with pytest.raises(pondera.PonderaError, match=r"node 'Root', given X=-.*has no value"):
        pondera.sample(model, 50, seed=1)
    model.set_parents("Root", ["X", "Positive"])
    post = asked(model, {"Positive": "true"}, "weighting")
    close(post["Root"], stats.halfnorm.mean(), stats.halfnorm.std())


def test_samples_have_numbers_and_states():
    model = built(("A", COIN), ("B", COIN))
    model.add_chance("Bin", pondera.Intervals([0, 10, 30]), table=[0.5, 0.5])
    model.add_chance(
        "G", ["no", "yes"], relation=pondera.noisy_or({"A": {"b": 0.5}, "B": {"a": 0.2}}, leak=0.1)
    )
    with pytest.raises(pondera.PonderaError, match="not one number"):
        model.add_numeric("X", "Normal({Bin}, sd=1)")
    model.add_numeric("X", "Normal(25 * position({Bin}) + 100 * {G}, sd=1)")
    cases = pondera.sample(model, 20_000, seed=3, do={"A": "b"})
    assert cases.equals(pondera.sample(model, 20_000, seed=3, do={"A": "b"}))
    assert (cases.schema["X"], cases.schema["G"]) == (pl.Float64, pl.Enum(["no", "yes"]))
    chance = infer(model, targets="G", do={"A": "b"})["G"]["yes"]
    assert cases["X"].mean() == pytest.approx(12.5 + 100 * chance, abs=1.2)
    assert pondera.sample(model, 0).shape == (0, 5)


def test_a_discretised_diagram_is_solved_and_saved(tmp_path):
    model = built(("Demand", "Normal(100, sd=20)"), ("Survey", "Normal({Demand}, sd=20)"))
    model.add_decision("Launch", ["no", "yes"], parents="Survey")
    model.add_utility("Profit", relation="{Demand} - 100 if {Launch} == 'yes' else 0")
    binned = discretise(model)
    assert str(binned["Survey"].relation.expression) == "Normal({Demand}, sd=20)"
    assert pondera.solve(binned).utility == pytest.approx(200**0.5 * stats.norm.pdf(0), rel=0.01)
    pondera.save(binned, path := tmp_path / "binned.toml")
    assert pondera.load(path).table("Survey") == pytest.approx(binned.table("Survey"))


def test_answers_from_a_discretised_model_say_that_they_are_approximate(tmp_path):
    model = built(("X", "Normal(0, sd=1)"))
    model.add_utility("Gain", relation="{X}")
    pondera.save(discretise(model), path := tmp_path / "binned.toml")
    binned = pondera.load(path)
    assert infer(model).is_exact
    assert not infer(binned).to_dict()["is_exact"]
    for answer in infer(binned), pondera.solve(binned), pondera.mpe(binned):
        assert "Approximate: bins stand for the continuous 'X'" in str(answer)


def test_bins_do_not_widen_a_long_sum():
    parts = [(f"X{at}", f"Normal({at}, sd=1)") for at in range(5)]
    model = built(*parts, ("Sum", "Normal(1 + {X0} - 2 * {X1} + {X2} + {X3} + {X4}, sd=1)"))
    for answer in infer(discretise(model)), infer(model, method="discretise"):
        assert answer["Sum"].mean == pytest.approx(8, abs=0.02)
        assert answer["Sum"].sd == pytest.approx(3, rel=0.015)


def test_bins_are_as_asked():
    model = built(("D", COIN), ("X", "Normal(0, sd=1)"), ("Y", "Normal({X}, sd=1)"))
    own = pondera.Intervals([-math.inf, 0, math.inf])
    binned = discretise(model, {"X": 10, "Y": own})
    assert (len(binned["X"].states), binned["Y"].domain) == (10, own)
    for bins, message in [(1, "number of bins"), (10**6, "at most"), ({"D": 5}, "not continuous")]:
        with pytest.raises(pondera.PonderaError, match=message):
            discretise(model, bins)


def test_a_table_that_drops_a_parameter_says_so():
    model = pondera.Model()
    model.set_parameter("top", 2)
    model.add_numeric("X", "Uniform(0, top) * Uniform(0, 1)")
    with pytest.warns(pondera.PonderaWarning, match="'X' became plain tables"):
        discretise(model)


def test_bins_that_are_too_coarse_are_pointed_out(monkeypatch):
    model = built(("X", "Normal(0, sd=1)"), ("Y", "Normal({X}, sd=0.1)"), ("Gap", "{Y} - {X}"))
    monkeypatch.setattr("pondera.inference.continuous.discretising._USUAL_BINS", 8)
    assert "'Gap' are too coarse" in str(infer(model, method="discretise"))


def test_bins_do_not_call_a_far_finding_impossible():
    with pytest.raises(pondera.PonderaError, match=r"X=300\.0\. That does not prove"):
        infer(built(("X", "Normal(0, sd=1)")), {"X": 300}, method="discretise")
