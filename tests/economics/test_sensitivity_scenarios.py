"""Scenarios against `cea` and `solve` with the same options spelt out."""

import json

import pytest

import pondera
from pondera import Distribution, PonderaError
from pondera.economics.sensitivity import scenarios

FILE = """\
# Two departures from the published analysis.
["short, undiscounted"]
horizon = 5
discount = 0

[payer]
exclude = ["Community [0]"]
parameters.lamivudine = 1000
"""


@pytest.fixture(scope="module")
def hiv():
    return pondera.example("hiv")


def assert_same(scenario, result):
    assert scenario.cost == pytest.approx([strategy.cost for strategy in result.strategies])
    assert scenario.effect == pytest.approx([strategy.effect for strategy in result.strategies])


def test_a_scenario_changes_only_what_it_names(hiv):
    common = {"horizon": 10, "discount": 0.03, "parameters": {"zidovudine": 2000}}
    own = {"discount": {"effect": 0.01}, "parameters": {"lamivudine": 9000}}
    result = scenarios(hiv, {"dear": own, "plain": {"parameters": {}}}, wtp=10_000, **common)
    base, dear, plain = result.scenarios.values()
    assert_same(base, pondera.cea(hiv, **common))
    discount, prices = {"cost": 0.03, "effect": 0.01}, {"zidovudine": 2000, "lamivudine": 9000}
    assert_same(dear, pondera.cea(hiv, horizon=10, discount=discount, parameters=prices))
    assert_same(plain, pondera.cea(hiv, horizon=10, discount=0.03))
    assert "combination" in base.best
    assert "monotherapy" in dear.best
    assert "discount: effect=0.01; parameters: lamivudine=9000" in str(result)
    assert all(line in str(result) for line in result.basis.lines)


def test_a_subgroup_keeps_the_other_stored_findings():
    model = pondera.Model()
    for name in ("Old", "Male"):
        model.add_chance(name, {"no": 0.5, "yes": 0.5})
    model.add_decision("Treat", ["no", "yes"])
    table = {"no": {"*": {"*": 0}}, "yes": {"no": {"no": 1, "yes": 2}, "yes": {"no": 4, "yes": -8}}}
    model.add_utility("Gain", parents=["Treat", "Old", "Male"], table=table)
    model.set_case("pre-resolution", {"Old": "yes", "Male": "no"})
    result = scenarios(model, {"men": {"evidence": {"Male": "yes"}}, "all": {"evidence": {}}})
    assert result.to_columns()["utility"] == [4, 0, 0]
    base, men, _ = result.scenarios.values()
    assert base.best != men.best
    assert "evidence: Male=yes" in str(result)


def test_a_component_takes_its_column_with_it(hiv):
    result = scenarios(hiv, {"lethal": {"parameters": {"from_C[1]": 0.5}}})
    assert_same(result.scenarios["lethal"], pondera.cea(hiv, parameters={"from_C": [0.5, 0.5]}))
    assert result.scenarios["lethal"].best is None


def test_a_complement_follows():
    model = pondera.Model()
    model.set_parameter("p", 0.2)
    model.set_parameter("q", 0.8, distribution=Distribution("complement", of="p"))
    model.add_chance("Win", {"no": "q", "yes": "p"})
    model.add_decision("Bet", ["no", "yes"])
    table = {"no": {"*": 0}, "yes": {"no": -1, "yes": 9}}
    model.add_utility("Gain", parents=["Bet", "Win"], table=table)
    lucky = scenarios(model, {"lucky": {"parameters": {"p": 0.5}}}).scenarios["lucky"]
    assert lucky.effect == pytest.approx([4])
    assert lucky.changes == ["parameters: p=0.5, q=0.5"]


@pytest.mark.parametrize("data", [FILE.encode(), FILE.replace("\n", "\r\n").encode("utf-8-sig")])
def test_a_file_has_a_table_for_each_scenario(hiv, tmp_path, data):
    (path := tmp_path / "scenarios.toml").write_bytes(data)
    result = scenarios(hiv, path, wtp=7000)
    assert list(result.scenarios) == ["base case", "short, undiscounted", "payer"]
    assert_same(result.scenarios["short, undiscounted"], pondera.cea(hiv, horizon=5, discount=0))
    payer = pondera.cea(hiv, exclude="Community [0]", parameters={"lamivudine": 1000})
    assert_same(result.scenarios["payer"], payer)
    rows = result.to_polars().filter(scenario="payer")
    assert rows["icer"].to_list() == [standing.icer for standing in payer.standings]
    assert json.loads(json.dumps(result.to_dict(), allow_nan=False))["wtp"] == 7000


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("horizon", "horizn", r"line 3: scenario 'short, undiscounted'.*Did you mean 'horizon'"),
        ("horizon = 5", "horizon = -5", r"line 2: scenario 'short, undiscounted'.*whole number"),
        ("horizon = 5", "horizon = 5,", "line 3: .* is not valid TOML"),
        ("parameters.lam", "lam", r"line 8: scenario 'payer'.*under 'parameters'"),
        ("lamivudine", "lamivudin", r"line 8: scenario 'payer'.*Did you mean 'lamivudine'"),
        ("1000", '"1,000"', r"line 8: scenario 'payer'.*finite number"),
        ("Community", "Comunity", r"line 6: scenario 'payer'.*Community"),
        ("[payer]", '["base case"]', "line 6: .*Choose another"),
        ("# Two", "horizon = 3 # Two", "line 1: scenario 'horizon': it must be a table"),
        (FILE, "", "line 1: there are no scenarios"),
    ],
)
def test_a_fault_in_a_file_is_placed(hiv, tmp_path, old, new, message):
    (path := tmp_path / "scenarios.toml").write_text(FILE.replace(old, new))
    with pytest.raises(PonderaError, match=rf"scenarios\.toml, {message}"):
        scenarios(hiv, path)


@pytest.mark.parametrize(
    "option", ["evidence", "policies", "horizon", "counting", "discount", "exclude", "parameters"]
)
@pytest.mark.parametrize("value", ["six", [[1]], {"a": {"b": 1}}, -7.5])
def test_an_option_of_the_wrong_type_names_its_scenario(hiv, option, value):
    with pytest.raises(PonderaError, match="scenario 'odd'"):
        scenarios(hiv, {"odd": {option: value}})
