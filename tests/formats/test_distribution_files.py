"""Distributions in files: each draws the same after a save."""

import pytest

import pondera
from pondera import PonderaError
from pondera.economics.sampling import draw_parameters
from pondera.formats import pgmx
from pondera.model import Distribution, Model

BETA = Distribution("beta", alpha=20, beta=80)


def rounded_column(**complement):
    """Return a model whose complements share their base values unlike their draws."""
    model = Model()
    model.set_parameter("p", 0.2, distribution=BETA)
    for name, value, share in [("q", 0.233, 1 / 3), ("r", 0.467, 2 / 3)]:
        arguments = {"of": ["p"], "fixed": 0.1, "share": share} | complement
        model.set_parameter(name, value, distribution=Distribution("complement", arguments))
    model.add_chance("X", {"a": "q", "b": "p", "c": 0.1, "d": "r"})
    return model


@pytest.mark.parametrize("suffix", ["pgmx", "toml"])
def test_complements_come_back(suffix, tmp_path):
    pondera.save(rounded_column(), tmp_path / f"model.{suffix}")
    again = pondera.load(tmp_path / f"model.{suffix}")
    assert again.parameters == rounded_column().parameters
    draws = draw_parameters(again, 20, 1)
    assert draws["p"] + draws["q"] + draws["r"] == pytest.approx(0.9)
    assert draws["r"] == pytest.approx(2 * draws["q"])


@pytest.mark.parametrize("change", [{"of": []}, {"fixed": 0.05}, {"share": 0.4}])
def test_a_complement_of_something_else_is_refused(change):
    with pytest.raises(PonderaError, match="would draw 'q', 'r' as the rest of the column"):
        pgmx.write(rounded_column(**change))


def test_complements_need_some_weight():
    written = pgmx.write(rounded_column(share=0.5)).text.replace(">0.5<", ">0<")
    with pytest.raises(PonderaError, match="not all 0"):
        pgmx.read(written.encode())


def test_a_complement_that_is_just_the_rest_loses_its_name():
    model = Model()
    model.set_parameter("p", 0.2, distribution=BETA)
    model.set_parameter("q", 0.8, distribution=Distribution("complement", of="p"))
    model.add_chance("X", {"a": "q", "b": "p"})
    assert pgmx.write(model).dropped == ("the name, saved as the rest of its column, of 'q'",)


@pytest.mark.parametrize(
    "distribution",
    [
        Distribution("beta", mean=0.85, se=0.03),
        Distribution("gamma", shape=30, rate=200),
        Distribution("gamma", mean=10, low=5, high=20),
        Distribution("erlang", shape=2, rate=3),
        Distribution("lognormal", median=0.509, low=0.365, high=0.71),
        Distribution("normal", mean=0, low=-1, high=1, level=0.9),
    ],
)
def test_a_form_that_the_file_lacks_is_saved_as_an_equal_one(distribution):
    model = Model(kind="influence-diagram")
    model.set_parameter("x", 0.5, distribution=distribution)
    model.add_utility("U", table="x")
    written = pgmx.write(model)
    assert written.dropped == ("the form of the distribution, saved as an equal one, of 'x'",)
    again = pgmx.read(written.text.encode())
    assert again.parameters["x"].distribution.law == distribution.law
