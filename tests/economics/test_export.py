import csv
import tracemalloc

import polars as pl
import pytest
from polars.testing import assert_frame_equal

import pondera
from pondera import Criterion, Distribution, PonderaError
from pondera.economics.export import export

TIMING = {
    "horizon": 4,
    "cycle_length": "1 year",
    "counting": "half",
    "discount_cost_per_year": 0.06,
    "discount_effect_per_year": 0.015,
}
OPTIONS = {"horizon": 4, "counting": "half", "discount": {"effect": 0.015}}


@pytest.fixture
def hiv():
    return pondera.example("hiv")


@pytest.fixture
def written(tmp_path):
    def written(result):
        export(result, tmp_path / "table.parquet")
        return pl.read_parquet(tmp_path / "table.parquet")

    return written


def drug(parameter="price", options=("no", "yes"), criteria=True):
    model = pondera.Model(kind="influence-diagram")
    if criteria:
        model.set_criterion(Criterion("cost", "cost"))
    model.set_parameter(parameter, 5, distribution=Distribution("normal", mean=5, sd=1))
    model.add_decision("Drug", options)
    criterion = "cost" if criteria else None
    model.add_utility("Bill", parents=["Drug"], table=[0, parameter], criterion=criterion)
    return model


def test_each_table_of_a_markov_model_carries_its_timing(hiv, written):
    draws, best = pondera.psa(hiv, 200, seed=7, **OPTIONS), pondera.solve(hiv, wtp=9, **OPTIONS)
    priced, seeded = {"wtp": 7000}, {"seed": 7}
    for result, more in [
        (pondera.cea(hiv, **OPTIONS), {}),
        (pondera.cea(hiv, **priced, **OPTIONS), priced),
        (pondera.cea(hiv, **OPTIONS).breakdown(), {}),
        (pondera.evolution(hiv, "State", **OPTIONS), {}),
        (pondera.tornado(hiv, **priced, **OPTIONS), priced),
        (pondera.spider(hiv, **priced, **OPTIONS), priced),
        (pondera.one_way(hiv, "relative_risk", **OPTIONS), {}),
        (pondera.two_way(hiv, "relative_risk", "medical_A", **priced, **OPTIONS), priced),
        (pondera.threshold(hiv, "lamivudine", (0, 5000), **priced, **OPTIONS), priced),
        (draws.estimates(), seeded),
        (draws.acceptability(), seeded),
        (draws.evpi(7000), seeded),
        (draws.evppi("relative_risk", 7000), seeded),
        (best, {"wtp": 9}),
        (best.strategy, {}),
        (best.infer({}), {}),
        (best.tree(depth=1), {}),
    ]:
        own, table = result.to_polars(), written(result)
        assert_frame_equal(table.select(own.columns), own)
        assert table.drop(own.columns).unique().to_dicts() == [TIMING | more]


def test_each_scenario_carries_its_own_timing(hiv, written):
    named = {"short": {"horizon": 2, "counting": [0.5, 1, 0.5], "discount": 0}}
    table = written(pondera.scenarios(hiv, named))
    assert table.select("scenario", "horizon", "counting", "discount_cost_per_year").rows() == [
        *[("base case", 20, "end", 0.06)] * 2,
        *[("short", 2, "0.5 1.0 0.5", 0.0)] * 2,
    ]


def test_other_results_are_written_as_they_are(written):
    posterior = pondera.infer(pondera.example("asia"))
    assert_frame_equal(written(posterior), posterior.to_polars())


@pytest.mark.parametrize("model", [pondera.example("hiv"), drug("cost"), drug(criteria=False)])
def test_every_draw_is_written_with_its_parameters(model, written):
    draws = pondera.psa(model, 20_000, seed=1)
    own, table = draws.to_polars(), written(draws)
    assert_frame_equal(table.select(own.columns).sort("draw", maintain_order=True), own)
    assert table["seed"].unique().to_list() == [1]


def test_the_draws_are_not_copied_for_each_strategy(hiv, tmp_path):
    draws = pondera.psa(hiv, 100_000, seed=1)
    tracemalloc.start()
    export(draws, tmp_path / "draws.parquet")
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < draws.cost.nbytes


def test_a_spreadsheet_gets_text_as_text_and_all_of_the_seed(tmp_path):
    draws = pondera.psa(drug("seed", options=["=1+1", "a\tb"]), 2, seed=2**70)
    export(draws, tmp_path / "draws.tsv")
    with (tmp_path / "draws.tsv").open(newline="") as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    assert [row["strategy"] for row in rows] == ["'=1+1", "'=1+1", "a\tb", "a\tb"]
    assert [float(row["seed"]) for row in rows[:2]] == draws.parameters["seed"].tolist()
    assert rows[0]["seed_"] == str(2**70)


def test_wrong_arguments_are_refused(hiv, tmp_path):
    with pytest.raises(PonderaError, match="must end in"):
        export(pondera.cea(hiv), tmp_path / "table.docx")
    with pytest.raises(PonderaError, match="To write a model, use save"):
        export(hiv, tmp_path / "table.csv")
