"""What formats of plain tables share, such as how they fit decisions to perfect recall."""

import numpy as np
import pytest
from formats.random_models import models, seeded
from hypothesis import given

import pondera
from pondera import Model, PonderaError
from pondera.formats import netica, xmlbif

pytestmark = pytest.mark.parametrize("format", [netica, xmlbif])


@pytest.fixture
def guess():
    model = Model()
    model.add_chance("Coin", {"heads": 0.6, "tails": 0.4})
    model.add_decision("Look", ["a", "b"], parents=["Coin"])
    model.add_chance("Noise", ["a", "b"], parents=["Look"], table=[[0.5, 0.5], [0.5, 0.5]])
    model.add_decision("Call", ["heads", "tails"], parents=["Noise"])
    model.add_utility("Prize", parents=["Coin", "Call"], table=[[1, 0], [0, 1]])
    return model


def worth(model, format):
    return pondera.solve(format.read(format.write(model).text.encode())).utility


def test_an_imposed_policy_is_still_remembered(guess, format):
    guess.set_table("Look", [[1, 0], [1, 0]])
    assert worth(guess, format) == pytest.approx(pondera.solve(guess).utility)


def test_a_limid_is_saved_only_if_it_forgets_nothing(guess, format):
    guess.set_kind("limid")
    with pytest.raises(PonderaError, match="'Call' would know more"):
        format.write(guess)
    guess.add_link("Coin", "Call")
    guess.add_link("Look", "Call")
    assert worth(guess, format) == pytest.approx(1)


def test_a_markov_model_is_refused(format):
    with pytest.raises(PonderaError, match="no time slices"):
        format.write(Model(kind="mid"))


@seeded
@given(model=models())
def test_any_model_is_refused_or_keeps_its_chances(format, model):
    try:
        text = format.write(model).text
    except PonderaError:
        return
    for node in (twin := format.read(text.encode())):
        assert node.states == model[node.name].states
        if node.states and node.relation:
            np.testing.assert_allclose(twin.table(node.name), model.table(node.name))
