"""A probabilistic analysis from the model to the value of information."""

from math import hypot
from statistics import NormalDist

import pytest

import pondera
from pondera import Criterion, Distribution, PonderaError

NORMAL = NormalDist()


@pytest.fixture
def model():
    """A drug costs `price`, and gives `gain` to the half of patients who respond."""
    model = pondera.Model(kind="influence-diagram")
    model.set_criterion(Criterion("cost", "cost"))
    model.set_criterion(Criterion("health"))
    model.set_parameter("price", 5000, distribution=Distribution("normal", mean=5000, sd=1000))
    model.set_parameter("gain", 0.5, distribution=Distribution("normal", mean=0.5, sd=0.2))
    model.set_parameter("life", 9, distribution=Distribution("gamma", mean=9, sd=2))
    model.add_decision("Drug", ["no", "yes"])
    model.add_chance("Response", ["no", "yes"], parents=["Drug"], table=[[1, 0], [0.5, 0.5]])
    model.add_utility("Bill", parents=["Drug"], table=[0, "price"], criterion="cost")
    model.add_utility(
        "Life", parents=["Response"], table=["life", "life + gain"], criterion="health"
    )
    return model


def test_evpi_and_evppi_match_their_closed_forms(model):
    def worth(sd):  # at 24,000 the mean net benefit of the drug is 1,000
        return sd * NORMAL.pdf(1000 / sd) - 1000 * NORMAL.cdf(-1000 / sd)

    draws = pondera.psa(model, 40_000, seed=1)
    assert float(draws.evpi(24_000)) == pytest.approx(worth(hypot(1000, 2400)), rel=0.03)
    ranking = draws.evppi(wtp=24_000)
    assert list(ranking.groups) == ["gain", "price", "life"]
    assert ranking.per_person[0] == pytest.approx([worth(2400), worth(1000), 0], abs=15)


def test_a_draw_can_be_rerun_alone_and_a_held_parameter_is_not_drawn(model):
    draws = pondera.psa(model, 20, seed=1, parameters={"price": 4000})
    assert list(draws.parameters) == ["gain", "life"]
    drug = [strategy.choices for strategy in draws.strategies].index({"Drug": "yes"})
    assert draws.cost[:, drug] == pytest.approx(4000)
    alone = pondera.cea(model, parameters=draws.draw(7), policies={"Drug": "yes"}).best(0)
    assert (alone.cost, alone.effect) == pytest.approx((4000, draws.effect[7, drug]))


def test_a_run_without_a_seed_reports_the_one_that_repeats_it(model):
    first = pondera.psa(model, 10)
    assert f"seed {first.seed}" in str(first)
    assert pondera.psa(model, 10, seed=first.seed).effect.tolist() == first.effect.tolist()


def test_there_must_be_something_to_draw(model):
    with pytest.raises(PonderaError, match="every uncertain parameter is held fixed"):
        pondera.psa(model, parameters={"price": 1, "gain": 1, "life": 1})
    with pytest.raises(PonderaError, match="2 or more"):
        pondera.psa(model, 1)
    for name, parameter in list(model.parameters.items()):
        model.set_parameter(name, parameter.value, distribution=None)
    with pytest.raises(PonderaError, match="no uncertain parameter"):
        pondera.psa(model)
