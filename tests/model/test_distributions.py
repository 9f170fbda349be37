"""Distributions, against closed forms and published figures."""

import pickle
from math import exp, log, sqrt

import numpy as np
import pytest

from pondera import PonderaError
from pondera.model import Distribution, Model, Parameter
from pondera.model.distributions import laws

Z = 1.959963984540054  # 97.5% of a standard normal lies below it


@pytest.mark.parametrize(
    ("family", "arguments", "law"),
    [
        ("beta", {"mean": 0.2, "sd": sqrt(0.16 / 11)}, laws.Beta(2, 8)),
        ("beta", {"mean": 0.5, "low": 0.5 - Z / 10, "high": 0.5 + Z / 10}, laws.Beta(12, 12)),
        ("gamma", {"shape": 30, "rate": 200}, laws.Gamma(30, 0.005)),
        ("gamma", {"mean": 100, "se": 20}, laws.Gamma(25, 4)),
        ("gamma", {"mean": 100, "low": 110 - 20 * Z, "high": 110 + 20 * Z}, laws.Gamma(25, 4)),
        ("erlang", {"shape": 3, "rate": 2}, laws.Gamma(3, 0.5)),
        ("erlang", {"shape": 3, "scale": 2}, laws.Gamma(3, 2)),
        ("lognormal", {"mean": exp(1.5), "sd": sqrt(exp(4) - exp(3))}, laws.LogNormal(1, 1)),
        ("lognormal", {"median": exp(2), "sigma": 0.3}, laws.LogNormal(2, 0.3)),
        ("lognormal", {"mean": exp(0.5), "low": exp(-Z), "high": exp(Z)}, laws.LogNormal(0, 1)),
        ("normal", {"mean": 1, "low": -1, "high": 3, "level": 0.682689492137}, laws.Normal(1, 2)),
    ],
)
def test_each_form_gives_its_law(family, arguments, law):
    distribution = Distribution(family, **arguments)
    assert type(distribution.law) is type(law)
    assert vars(distribution.law) == pytest.approx(vars(law))
    assert dict(distribution.arguments) == arguments


def test_a_relative_risk_with_its_interval():
    law = Distribution("lognormal", median=0.509, low=0.365, high=0.710).law
    assert (law.mu, law.sigma) == pytest.approx((log(0.509), 0.169737), abs=4e-6)


@pytest.mark.parametrize(
    ("distribution", "mean", "quantile"),
    [
        (Distribution("beta", alpha=3, beta=1), 0.75, lambda p: p ** (1 / 3)),
        (Distribution("gamma", shape=1, scale=4), 4, lambda p: -4 * log(1 - p)),
        (Distribution("uniform", low=2, high=6), 4, lambda p: 2 + 4 * p),
        (Distribution("triangular", low=0, high=3, mode=3), 2, lambda p: 3 * sqrt(p)),
        (Distribution("triangular", low=0, high=3, mode=0), 1, lambda p: 3 - 3 * sqrt(1 - p)),
        (Distribution("exact", value=7), 7, lambda p: 7),
        (
            Distribution("dirichlet", alpha=[1, 0, 3]),
            (0.25, 0, 0.75),
            lambda p: (1 - (1 - p) ** (1 / 3), 0, p ** (1 / 3)),
        ),
    ],
)
def test_means_and_quantiles(distribution, mean, quantile):
    assert distribution.mean == pytest.approx(mean)
    for share in (0.01, 0.5, 0.9):
        assert distribution.quantile(share) == pytest.approx(quantile(share))


def test_intervals_of_the_normal_families():
    assert Distribution("normal", mean=1, sd=2).interval() == pytest.approx((1 - 2 * Z, 1 + 2 * Z))
    assert Distribution("lognormal", mu=0, sigma=1).interval() == pytest.approx((exp(-Z), exp(Z)))
    joint = Distribution("multivariate_normal", mean=[0, 1], cholesky=[[2, 0], [3, 4]])
    assert joint.interval()[1] == pytest.approx((2 * Z, 1 + 5 * Z))


@pytest.mark.parametrize(
    "covariance",
    [[[4, 1e-7], [1e-7, 1e-14]], [[1, 2], [2, 4]], [[0, 0], [0, 3]], [[0, 0], [0, 0]]],
)
def test_a_covariance_may_be_semi_definite_or_badly_scaled(covariance):
    law = Distribution("multivariate_normal", mean=[0, 0], covariance=covariance).law
    factor = np.array(law.factor)
    assert factor @ factor.T == pytest.approx(np.array(covariance), rel=1e-12, abs=0)


def test_it_is_a_value():
    one = Distribution("dirichlet", alpha=np.array([1, 2]))
    assert one == Distribution("dirichlet", (("alpha", (1.0, 2.0)),))
    assert {one} == {Distribution("dirichlet", {"alpha": [1, 2]}), pickle.loads(pickle.dumps(one))}
    assert eval(repr(one)) == one


CONTRADICTORY = [[1, 0.9, -0.9], [0.9, 1, 0.9], [-0.9, 0.9, 1]]


@pytest.mark.parametrize(
    ("family", "arguments", "message"),
    [
        ("betta", {}, "Did you mean 'beta'"),
        ("beta", {"alfa": 1, "beta": 2}, "no argument 'alfa'. Did you mean 'alpha'"),
        ("beta", {"alpha": 1, "sd": 2}, r"Give \(alpha, beta\) or \(mean, sd\)"),
        ("beta", {"alpha": 1, "beta": 2, "level": 0.9}, "cannot be made from"),
        ("beta", {"alpha": 0, "beta": 2}, "'alpha' must be above 0"),
        ("beta", {"alpha": [1], "beta": 2}, "must be a number"),
        ("beta", {"alpha": "1", "beta": 2}, "must be a number"),
        ("beta", {"alpha": float("nan"), "beta": 2}, "finite number"),
        ("beta", {"mean": 0.5, "sd": 0.5}, "must be below 0.5"),
        ("beta", {"mean": 20, "sd": 1}, "Write 20% as 0.2"),
        ("beta", {"mean": 0.9, "low": 0.8, "high": 1.1}, "leaves its range"),
        ("beta", {"mean": 0.5, "sd": 1e-200}, "too extreme"),
        ("gamma", {"mean": -1, "sd": 1}, "'mean' must be above 0"),
        ("gamma", {"mean": 1, "sd": 1, "se": 1}, "given twice"),
        ("gamma", {"shape": 1e200, "scale": 1e200}, "too extreme"),
        ("erlang", {"shape": 2.5, "rate": 1}, "whole number"),
        ("normal", {"mean": 1, "sd": 0}, "needs no distribution"),
        ("normal", {"mean": 5, "low": 1, "high": 2}, "between 1 and 2"),
        ("normal", {"mean": 1, "low": 0, "high": 2, "level": 95}, "Write 95% as 0.95"),
        ("lognormal", {"median": 1, "low": 0, "high": 2}, "'low' must be above 0"),
        ("lognormal", {"mu": 5000, "sigma": 100}, "too extreme"),
        ("uniform", {"low": 2, "high": 1}, "Make 'low' the smaller"),
        ("triangular", {"low": 1, "high": 2, "mode": 3}, "'mode' is 3"),
        ("dirichlet", {"alpha": [0, 0]}, "not all 0"),
        ("dirichlet", {"alpha": [2, -1]}, "0 or more"),
        ("dirichlet", {"alpha": 2}, "a list of numbers"),
        ("multivariate_normal", {"mean": [0, 0], "covariance": [[1], [0, 1]]}, "2 rows of 2"),
        ("multivariate_normal", {"mean": [0], "covariance": [[-1]]}, "variance of component 0"),
        ("multivariate_normal", {"mean": [0, 0], "covariance": [[2, 0], [1, 2]]}, "symmetric"),
        ("multivariate_normal", {"mean": [0, 0], "covariance": [[1, 2], [2, 1]]}, "beyond 1"),
        ("multivariate_normal", {"mean": [0, 0, 0], "covariance": CONTRADICTORY}, "semi-definite"),
        ("multivariate_normal", {"mean": [0, 0], "cholesky": [[1, 2], [0, 1]]}, "Transpose"),
        ("complement", {"of": ["p + q"]}, "must name parameters"),
        ("complement", {"of": "p", "share": 2}, "between 0 and 1"),
    ],
)
def test_impossible_arguments_are_refused(family, arguments, message):
    with pytest.raises(PonderaError, match=message):
        Distribution(family, **arguments)


def test_questions_without_an_answer_are_refused():
    with pytest.raises(PonderaError, match="by name"):
        Distribution("beta", (2, 98))
    with pytest.raises(PonderaError, match="between 0 and 1"):
        Distribution("normal", mean=0, sd=1).quantile(1)
    with pytest.raises(PonderaError, match="only follows 'p'"):
        Distribution("complement", of="p").interval()


def test_a_parameter_has_the_shape_of_its_distribution():
    shares = Distribution("dirichlet", alpha=[1, 2, 3])
    with pytest.raises(PonderaError, match=r"'w' is a list of 2.*a list of 3"):
        Parameter("w", (0.5, 0.5), shares)
    with pytest.raises(PonderaError, match=r"'w' is one number.*a list of 3"):
        Model().set_parameter("w", 0.5, distribution=shares)
    with pytest.raises(PonderaError, match="Give one like Distribution"):
        Parameter("p", 0.5, "beta")
