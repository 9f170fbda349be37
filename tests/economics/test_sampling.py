"""Draws of parameters, against their moments and the promises made about their streams."""

from math import exp

import numpy as np
import pytest

from pondera import PonderaError, TooLarge
from pondera.economics.sampling import draw_parameters
from pondera.model import Distribution, Model, Parameter

COVARIANCE = [[4, -1, 0], [-1, 1, 0.5], [0, 0.5, 2]]
WITH_VARIANCES = {
    "beta": (Distribution("beta", alpha=2, beta=8), 16 / 1100),
    "gamma": (Distribution("gamma", mean=50, sd=10), 100),
    "erlang": (Distribution("erlang", shape=3, rate=2), 0.75),
    "normal": (Distribution("normal", mean=-1, sd=3), 9),
    "lognormal": (Distribution("lognormal", mu=0, sigma=0.5), exp(0.5) - exp(0.25)),
    "uniform": (Distribution("uniform", low=1, high=7), 3),
    "triangular": (Distribution("triangular", low=0, high=3, mode=1), 7 / 18),
    "exact": (Distribution("exact", value=2), 0),
    "counts": (Distribution("dirichlet", alpha=[1, 0, 3]), [3 / 80, 0, 3 / 80]),
    "sparse": (Distribution("dirichlet", alpha=[0.1, 0, 0.4]), [0.16 / 1.5, 0, 0.16 / 1.5]),
    "joint": (
        Distribution("multivariate_normal", mean=[1, 2, 3], covariance=COVARIANCE),
        [4, 1, 2],
    ),
}


def model_of(**distributions):
    values = {
        name: 0.5 if d.family == "complement" else d.mean for name, d in distributions.items()
    }
    return Model(parameters=[Parameter(name, values[name], d) for name, d in distributions.items()])


EVERY = model_of(**{name: distribution for name, (distribution, _) in WITH_VARIANCES.items()})


@pytest.mark.parametrize("name", WITH_VARIANCES)
def test_draws_have_their_moments_and_quantiles(name):
    distribution, variance = WITH_VARIANCES[name]
    values = draw_parameters(EVERY, 200_000, 1, name)[name]
    error = np.sqrt(np.divide(variance, len(values)))
    assert (abs(values.mean(axis=0) - distribution.mean) <= 4 * error).all()
    assert values.var(axis=0) == pytest.approx(variance, rel=0.03)
    below = np.mean(values <= distribution.quantile(0.2), axis=0)
    assert below == pytest.approx(np.where(variance, 0.2, 1), abs=0.004)


def test_only_the_components_of_one_parameter_are_correlated():
    twin = WITH_VARIANCES["normal"][0]
    model = model_of(joint=WITH_VARIANCES["joint"][0], a=twin, b=twin)
    expected = np.diag([0, 0, 0, 9.0, 9.0])
    expected[:3, :3] = COVARIANCE
    values = np.column_stack(list(draw_parameters(model, 200_000, 2).values()))
    assert np.cov(values.T) == pytest.approx(expected, abs=0.09)


@pytest.mark.parametrize("size", [1e-3, 1e-8, 1e-310])
def test_a_dirichlet_with_tiny_counts_falls_on_its_corners(size):
    model = model_of(w=Distribution("dirichlet", alpha=[size, 3 * size]))
    shares = draw_parameters(model, 20_000, 3)["w"]
    assert shares.sum(axis=1) == pytest.approx(1, abs=1e-15)
    assert np.mean(shares[:, 1] > 0.5) == pytest.approx(0.75, abs=0.012)


def test_a_parameter_s_draws_depend_only_on_its_name_and_the_seed():
    long = draw_parameters(EVERY, 1000, 5)
    for name, (distribution, _) in WITH_VARIANCES.items():
        for n in (1, 37):
            alone = draw_parameters(model_of(**{name: distribution}), n, 5)[name]
            assert alone.tolist() == long[name][:n].tolist()
    assert draw_parameters(EVERY, 1, 6)["normal"][0] != long["normal"][0]
    assert long["counts"][:, 2].flags.c_contiguous


def test_a_complement_is_drawn_after_what_it_follows():
    model = model_of(
        last=Distribution("complement", of=["first", "p", "w[0]"], fixed=0.1),
        first=Distribution("complement", of=["p", "w[0]"], fixed=0.1, share=0.25),
        p=Distribution("uniform", low=0, high=0.2),
        w=Distribution("dirichlet", alpha=[10, 90]),
    )
    draws = draw_parameters(model, 50, 1)
    left = 0.9 - draws["p"] - draws["w"][:, 0]
    assert draws["first"] == pytest.approx(left / 4)
    assert draws["last"] == pytest.approx(left * 3 / 4)
    assert draw_parameters(model, 2, 1, ["first"])["first"] == pytest.approx([0.175, 0.175])


@pytest.mark.parametrize(
    ("model", "n", "seed", "message"),
    [
        (EVERY, 0, 1, "number of draws must be a whole number, 1 or more"),
        (EVERY, 10, 1.5, "seed must be a whole number"),
        (model_of(q=Distribution("complement", of="p")), 10, 1, "complement 'q'.*'p'"),
        (model_of(q=Distribution("complement", of="q")), 10, 1, "follows itself"),
        (model_of(x=Distribution("normal", mean=1e308, sd=1e308)), 99, 1, "'x' has draws too"),
    ],
)
def test_what_cannot_be_drawn_is_refused(model, n, seed, message):
    with pytest.raises(PonderaError, match=message):
        draw_parameters(model, n, seed)


def test_too_many_draws_are_refused_before_any_is_made():
    with pytest.raises(TooLarge, match="fewer draws"):
        draw_parameters(EVERY, 10**13, 1)
