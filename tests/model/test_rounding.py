"""Written numbers may miss 1 by rounding. A change of a parameter may not."""

import pytest

import pondera
from pondera import Tree
from pondera.base.errors import ModelError


def network(**cells):
    model = pondera.Model()
    model.set_parameter("p", 0.1)
    model.add_chance("Sex", {"female": 0.5, "male": 0.5})
    model.add_chance("Ill", ["yes", "no"], parents=["Sex"], **cells)
    return model


@pytest.mark.parametrize(
    "cells",
    [
        {"table": {"*": ["p", 0.9]}},
        {"relation": Tree("Sex", {"female": ["p", 0.9], "male": [0.5, 0.5]})},
    ],
)
def test_a_small_change_that_unbalances_a_column_is_refused(cells):
    model = network(**cells)
    with pytest.raises(ModelError, match=r"sum to 1\.005"):
        model.set_parameter("p", 0.105)
    assert model.parameters["p"].value == 0.1


def test_a_rounded_column_keeps_its_rounding_or_loses_it():
    model = network(table={"*": ["p", 0.899]})
    model.set_parameter("p", 0.1, source="a trial")
    model.set_parameter("p", 0.101)
    assert pondera.infer(model)["Ill"]["yes"] == pytest.approx(0.101)


def test_a_cohorts_row_is_not_rescaled_for_one_run():
    cohort = pondera.Cohort(["alive", "dead"], start="alive", horizon=3)
    cohort.strategies(usual={})
    cohort.parameter("p", 0.1)
    cohort.leave("alive", {"alive": 0.9, "dead": "p"})
    cohort.absorbing("dead")
    cohort.criterion("cost", per_year={"alive": 1})
    cohort.criterion("effect", per_year={"alive": 1})
    model = cohort.build()
    with pytest.raises(ModelError, match=r"sum to 1\.005"):
        pondera.cea(model, parameters={"p": 0.105})
