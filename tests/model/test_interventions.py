"""Interventions that are stored with a case."""

import json

import pytest
from click.testing import CliRunner

import pondera
from pondera.cli import queries
from pondera.cli.arguments import evidence_of
from pondera.model import PRE_RESOLUTION


@pytest.fixture
def model():
    model = pondera.example("asia")
    model.set_case("trial", {"xray": "no", "bronc": "no"})
    model.set_interventions("trial", {"bronc": "yes"})
    return model


def trial(model):
    return model.cases.get("trial"), model.interventions.get("trial")


@pytest.mark.parametrize(
    ("edit", "found", "forced"),
    [
        (lambda m: None, {"xray": "no"}, {"bronc": "yes"}),
        (lambda m: m.rename_node("bronc", "b"), {"xray": "no"}, {"b": "yes"}),
        (lambda m: m.rename_state("bronc", "yes", "y"), {"xray": "no"}, {"bronc": "y"}),
        (lambda m: m.set_states("bronc", ["no", "bad"]), {"xray": "no"}, None),
        (lambda m: m.remove_node("bronc"), {"xray": "no"}, None),
        (lambda m: m.set_case("trial", {}), {}, {"bronc": "yes"}),
        (lambda m: m.set_case("trial", {"bronc": "no"}), {"bronc": "no"}, None),
        (lambda m: (m.remove_case("trial"), m.set_case("trial", {})), {}, None),
        (lambda m: m.rename_case("trial", "other"), None, None),
    ],
)
def test_they_follow_an_edit_and_a_file_keeps_them(model, tmp_path, edit, found, forced):
    edit(twin := model.copy())
    assert trial(twin) == (found, forced)
    assert trial(model) == ({"xray": "no"}, {"bronc": "yes"})
    pondera.save(twin, tmp_path / "m.toml")
    assert pondera.load(tmp_path / "m.toml") == twin


def test_they_follow_an_instance_and_its_class():
    years = pondera.example("fish-stock-years")
    years.set_interventions("closed", {"Year 1.Quota": 0})
    years.rename_instance("Year 1", "First")
    [year] = (one.copy() for one in years.classes.values())
    year.rename_node("Quota", "TAC")
    years.set_class(year)
    assert years.interventions == {"closed": {"First.TAC": "0"}}


def test_the_report_answers_a_case_with_them(model, tmp_path):
    pondera.report(model, tmp_path / "page.html")
    assert "bronc=yes" in (tmp_path / "page.html").read_text("utf-8")


@pytest.mark.parametrize("state", ["maybe", {"no": 1, "yes": 2}, None])
def test_only_a_state_can_be_set(model, state):
    with pytest.raises(pondera.PonderaError, match="bronc"):
        model.set_interventions("trial", {"bronc": state})
    assert model.interventions == {"trial": {"bronc": "yes"}}


def test_a_fitted_model_keeps_them(model):
    assert trial(pondera.fit(model, pondera.sample(model, 50, seed=1))) == trial(model)


def test_a_file_of_cases_replaces_no_case_that_sets_something_else(model, tmp_path):
    pondera.save_cases(model, tmp_path / "c.toml")
    assert pondera.load_cases(model, tmp_path / "c.toml") == ["trial"]
    model.set_interventions("trial", {"smoke": "no"})
    assert pondera.load_cases(model, tmp_path / "c.toml") == ["trial 2"]
    assert model.interventions == {"trial": {"smoke": "no"}, "trial 2": {"bronc": "yes"}}


def test_they_are_never_dropped_in_silence(model, tmp_path):
    with pytest.warns(pondera.PonderaWarning, match="the interventions of the cases 'trial'"):
        pondera.save(model, tmp_path / "m.xdsl")
    with pytest.raises(pondera.PonderaError, match="cannot hold the interventions"):
        pondera.save_cases(model, tmp_path / "c.evi")
    with pytest.raises(pondera.PonderaError, match="holds only findings"):
        model.rename_case("trial", PRE_RESOLUTION)
    with pytest.raises(pondera.PonderaError, match="sets bronc=yes"):
        evidence_of(model, (), "trial")


def test_a_file_cannot_both_observe_and_set_a_node(model, tmp_path):
    (tmp_path / "c.toml").write_text(
        'format = 1\n[cases.a]\nbronc = "no"\n[interventions.a]\nbronc = "yes"\n'
    )
    with pytest.raises(pondera.PonderaError, match=r"line 5.*both observes and sets 'bronc'"):
        pondera.load_cases(model, tmp_path / "c.toml")


@pytest.mark.parametrize(("typed", "smokes"), [([], 0.5), (["-e", "bronc=yes"], 2 / 3)])
def test_the_command_line_uses_them_unless_a_finding_is_typed(model, tmp_path, typed, smokes):
    model.set_case("trial", {})
    pondera.save(model, tmp_path / "m.toml")
    words = [str(tmp_path / "m.toml"), "--case", "trial", "--json", *typed]
    answer = json.loads(CliRunner().invoke(queries.infer, words).output)
    assert answer["posteriors"]["smoke"]["yes"] == pytest.approx(smokes)
