"""EVPPI by regression, against closed forms and quadrature."""

from math import hypot
from statistics import NormalDist

import numpy as np
import pytest
from simulations import gamble, simulation

from pondera import PonderaError

N = 10_000
NORMAL = NormalDist()


def normal_gain(mean, sd):
    """Return the value of learning a normal gain before deciding whether to take it."""
    z = abs(mean) / sd
    return sd * (NORMAL.pdf(z) - z * NORMAL.cdf(-z))


def by_quadrature(expected, dimensions=1):
    """Return the value of learning standard normal numbers, given the gain that they imply."""
    axis = np.linspace(-7, 7, 1401)
    grid = np.meshgrid(*[axis] * dimensions)
    weights = np.exp(-sum(x**2 for x in grid) / 2)
    gains = expected(*grid)
    return np.average(gains.clip(0), weights=weights) - max(np.average(gains, weights=weights), 0)


def assert_near(result, expected):
    assert abs(result.per_person.ravel() - expected).max() < 0.1 * np.max(expected)
    assert (abs(result.per_person.ravel() - expected) <= 3.5 * result.error.ravel()).all()


def linear_normal(n, seed=1):
    a, b, c, idle = np.random.default_rng(seed).normal(size=(4, n))
    cost, effect = 5000 + 1000 * a + 500 * b, 0.25 + 0.1 * b + 0.05 * c
    parameters = {"idle": idle, "a": a, "b": b, "c": c}
    return simulation(np.c_[9 + c, 9 + c + cost], np.c_[a, a + effect], parameters)


@pytest.mark.parametrize("n", [N, 120_000])  # the second is fitted in blocks
def test_a_linear_normal_model_at_several_prices(n):
    prices = [15_000, 20_000, 30_000]
    result = linear_normal(n).evppi({"b": "b", "a and c": ["a", "c"]}, prices)
    expected = [
        normal_gain(0.25 * w - 5000, sd)
        for w in prices
        for sd in (0.1 * w - 500, hypot(1e3, w / 20))
    ]
    assert_near(result, expected)


def test_by_default_each_parameter_is_ranked():
    result = linear_normal(N).evppi(wtp=30_000)
    assert list(result.groups) == ["b", "c", "a", "idle"]
    assert result.per_person[0, -1] == 0


def test_all_parameters_together_are_worth_the_evpi():
    draws = linear_normal(N)
    assert draws.evppi(["a", "b", "c"]).per_person[:, 0] == pytest.approx(draws.evpi().per_person)


@pytest.mark.parametrize(
    ("drawn", "expected"),
    [
        (lambda z: z, lambda z: z**2 - 0.8),
        (lambda z: z, lambda z: np.sin(3 * z) + 0.1),
        (lambda z: z, lambda z: 4.0 * (z > 1.005) - 1),
        (lambda z: np.exp(2 * z), lambda z: z + 0.2),
        (np.exp, lambda z: 1 - np.exp(2 * z) / 3),
    ],
    ids=["square", "wave", "step", "logarithm", "heavy tail"],
)
def test_nonlinear_dependence(drawn, expected):
    z, noise = np.random.default_rng(2).normal(size=(2, N))
    assert_near(gamble(expected(z) + noise, x=drawn(z)).evppi("x"), by_quadrature(expected))


@pytest.mark.parametrize("expected", [lambda x, y: x * y + 0.1, lambda x, y: np.sin(x * y) - 0.1])
def test_two_parameters_that_matter_only_together(expected):
    x, y, noise = np.random.default_rng(3).normal(size=(3, N))
    draws = gamble(expected(x, y) + noise, x=x, y=y)
    assert_near(draws.evppi(["x", "y"]), by_quadrature(expected, 2))
    assert draws.evppi().per_person.max() < 0.005


def test_three_parameters_that_matter_only_together():
    x = np.random.default_rng(4).normal(size=(N, 4))
    half_mean_size = (2 / np.pi) ** 1.5 / 2
    assert_near(gamble(x[:, :3].prod(axis=1) + x[:, 3], x=x[:, :3]).evppi("x"), half_mean_size)


def test_a_group_of_twelve_that_acts_through_a_sum():
    x = np.random.default_rng(5).normal(size=(N, 13))
    draws = gamble(np.exp(x[:, :12].sum(axis=1) / 4) - 1.6 + x[:, 12], x=x[:, :12])
    assert_near(draws.evppi("x"), by_quadrature(lambda z: np.exp(12**0.5 * z / 4) - 1.6))


def test_a_dirichlet_vector_and_one_of_its_components():
    random = np.random.default_rng(6)
    shares = np.c_[random.dirichlet([1, 1, 1], N), np.zeros(N)]
    draws = gamble(shares[:, 0] - shares[:, 2] + random.normal(0, 0.3, N), w=shares)
    # E|w0 - w2| is 1/3. Given w0, which is Beta(1, 2), the expected gain is (3 w0 - 1) / 2.
    assert_near(draws.evppi({"all": "w", "first": "w[0]"}), [1 / 6, 4 / 27])
    assert float(draws.evppi("w[3]")) == 0


def test_a_strategy_that_wins_no_draw_may_still_be_chosen():
    x, coin = np.random.default_rng(7).normal(size=(2, N))
    draws = gamble(x + 0.3, 9 * np.sign(coin) - 2, -9 * np.sign(coin) - 2, x=x)
    assert draws.acceptability().probability[0, :2].tolist() == [0, 0]
    assert_near(draws.evppi("x"), normal_gain(0.3, 1))


@pytest.mark.parametrize("size", [1, 10])
def test_useless_parameters_are_worth_nothing_even_on_a_knife_edge(size):
    values = []
    for seed in range(30):
        random = np.random.default_rng(seed)
        result = gamble(random.normal(size=2000), x=random.gamma(2, size=(2000, size))).evppi()
        values.append(float(result) / result.evpi[0])
    assert np.count_nonzero(values) <= 4
    assert np.mean(values) < 0.01


def test_the_standard_error_is_the_spread_between_runs():
    runs = [linear_normal(2000, seed).evppi("b", 25_000) for seed in range(200)]
    values, errors = np.array([(float(run), run.error.item()) for run in runs]).T
    assert errors.mean() == pytest.approx(values.std(), rel=0.15)
    assert values.mean() == pytest.approx(normal_gain(1250, 2000), rel=0.015)


@pytest.mark.parametrize(
    ("n", "parameters", "message"),
    [
        (200, "idel", "Did you mean 'idle'"),
        (200, 20_000, "Give a price as wtp="),
        (200, [], "a group has no parameters"),
        (50, "a", "too few"),
    ],
)
def test_bad_questions_are_refused(n, parameters, message):
    with pytest.raises(PonderaError, match=message):
        linear_normal(n).evppi(parameters)
