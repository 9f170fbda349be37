import json
from concurrent.futures import ThreadPoolExecutor
from math import log
from pathlib import Path

import polars as pl
import pytest

import pondera
from pondera.cli import cluster

WARD = "id;fever;smoker;flu\nA;36,5;no;no\nB;39,5;?;yes\nC;37;yes;no\nD;NA;yes;yes\nE;38,5;no;yes\n"


@pytest.fixture(autouse=True)
def cases(run):
    frame = pondera.sample(pondera.example("asia"), 1000, seed=1)
    frame.write_csv("cases.csv")
    Path("ward.csv").write_text(WARD)
    Path("tests.csv").write_text("Disease,Test,n\nabsent,negative,6\npresent,positive,2\n")
    return frame


def links(printed):
    return {(link["source"], link["target"]) for link in printed["links"]}


def links_in(model):
    return {(link.source, link.target) for link in model.links}


@pytest.mark.parametrize(
    ("typed", "options"),
    [
        ("--method hc --score entropy --tabu 0", {"method": "hc", "score": "entropy", "tabu": 0}),
        ("--score bdeu --alpha 50", {"score": "bdeu", "alpha": 50}),
        (
            "--method pc --test chi2 --significance 30% --max-given 1",
            {"method": "pc", "test": "chi2", "significance": 0.3, "max_given": 1},
        ),
        ("--method tan -t lung", {"method": "tan", "target": "lung"}),
        ("--max-parents 0", {"max_parents": 0}),
        ("--variables lung --variables xray", {"variables": ["lung", "xray"]}),
        (
            "--tiers dysp,xray --tiers either,bronc",
            {"tiers": [["dysp", "xray"], ["either", "bronc"]]},
        ),
    ],
)
def test_learn_passes_its_options_on(data, cases, typed, options):
    expected = links_in(pondera.learn(cases, **options))
    assert expected != links_in(pondera.learn(cases))
    assert links(data("learn", "cases.csv", *typed.split())) == expected


def test_learn_keeps_to_what_is_required_and_forbidden(data):
    typed = "--required xray asia --forbidden smoke bronc --forbidden bronc smoke"
    found = links(data("learn", "cases.csv", *typed.split()))
    assert ("xray", "asia") in found
    assert not found & {("smoke", "bronc"), ("bronc", "smoke")}


def test_a_model_network_gives_links_positions_and_variables(run, cases):
    cases.with_columns(extra=pl.lit("x")).write_csv("cases.csv")
    typed = "learn cases.csv --model asia --model-variables --start --allow none -o new.toml"
    assert run(*typed.split()).out.endswith("Saved the model as new.toml.\n")
    new, asia = pondera.load("new.toml"), pondera.example("asia")
    assert links_in(new) == links_in(asia)
    assert {n.name: n.position for n in new} == {n.name: n.position for n in asia}


def test_learn_says_once_what_was_missing_and_erased(run, data):
    typed = "learn ward.csv --ignore id --discretise width:2 --missing erase --missing smoker=state"
    code, out, err = run(*typed.split())
    assert (code, err) == (0, "")
    assert out.startswith("4 cases of 3 variables\n")
    assert "1 cell with '?' as missing: 1 in 'smoker' (row 3)" in out
    assert "Erased 1 row with a missing value (row 5)" in out
    assert all(note in out for note in data(*typed.split())["notes"])
    assert "No cell was taken as missing" in run("learn", "cases.csv").out


@pytest.mark.parametrize("typed", ["learn cases.csv", "fit asia cases.csv"])
def test_a_run_without_an_output_says_that_nothing_was_saved(run, data, typed):
    assert "The model was not saved" in run(*typed.split()).out
    assert data(*typed.split())["saved"] is None
    assert data(*typed.split(), "-o", "new.bif")["saved"] == "new.bif"


def test_names_cannot_steer_the_terminal(run):
    Path("odd.csv").write_text('a\x1b[2J,"b, c"\n' + "x,x\ny,y\n" * 20)
    out = run("learn", "odd.csv", "--tiers", '"b, c"', "--tiers", "a\x1b[2J").out
    assert "b, c -> a\\x1b[2J" in out


def test_the_bootstrap_saves_the_links_that_are_strong_enough(data):
    typed = "learn cases.csv --bootstrap 8 --threshold 100% -o new.toml"
    strengths = data(*typed.split())["bootstrap"]["links"]
    sure = {frozenset((at["source"], at["target"])) for at in strengths if at["strength"] == 1}
    assert 0 < len(sure) < len(strengths)
    assert set(map(frozenset, links_in(pondera.load("new.toml")))) == sure


@pytest.mark.parametrize("typed", ["learn cases.csv --bootstrap 3", "validate cases.csv --folds 3"])
def test_resamples_and_folds_go_to_the_cluster(data, monkeypatch, typed):
    sent = []

    class Client(ThreadPoolExecutor):
        def submit(self, job):
            sent.append(job)
            return super().submit(job)

    here = data(*typed.split())
    monkeypatch.setattr(cluster, "connected", {"there": Client(1)}.get)
    assert data(*typed.split(), "--dask", "there") == here
    assert len(sent) == 3


def test_fit_counts_weighted_cases(data):
    typed = "fit disease-test tests.csv --weights n --prior 0 -o new.toml"
    assert data(*typed.split())["log_likelihood"] == pytest.approx(6 * log(0.75) + 2 * log(0.25))
    assert pondera.load("new.toml").column("Disease")["present"] == pytest.approx(0.25)


@pytest.mark.parametrize(
    ("typed", "present"),
    [("--experience 8", 0.165), ("--experience Disease=8", 0.165), ("--fixed Disease", 0.08)],
)
def test_fit_can_trust_the_present_numbers(run, typed, present):
    run(*f"fit disease-test tests.csv --weights n --prior 0 -o new.toml {typed}".split())
    assert pondera.load("new.toml").column("Disease")["present"] == pytest.approx(present)


def test_fit_overwrites_parameters_only_when_told(run):
    run("fit", "disease-test", "tests.csv", "--uncertain", "-o", "new.toml")
    assert "nothing to fit" in run("fit", "new.toml", "tests.csv").err
    assert run("fit", "new.toml", "tests.csv", "--overwrite", "*").code == 0


def test_fit_reports_em_and_each_note_once(run):
    Path("gaps.csv").write_text("Disease,Test\n?,positive\npresent,positive\nabsent,negative\n")
    typed = "fit disease-test gaps.csv --start --max-iterations 1 --plot trace.html"
    code, out, err = run(*typed.split())
    assert (code, err) == (0, "")
    assert "EM had not converged" in out
    assert out.count("Took 1 cell with '?' as missing") == 1
    assert Path("trace.html").exists()


def test_validate_scores_a_model_as_it_is(data):
    typed = "validate disease-test tests.csv --weights n -t Disease -o rows.csv --plot roc.html"
    scores = data(*typed.split())
    assert scores["confusion"] == [[6, 0], [0, 2]]
    assert scores["log_likelihood"] == pytest.approx(6 * log(0.92 * 0.96) + 2 * log(0.06))
    assert pl.read_csv("rows.csv")["predicted"].to_list() == ["absent", "present"]
    assert "ROC curve for Disease" in Path("roc.html").read_text("utf-8")


def test_validate_refits_a_model_in_each_fold(data, cases):
    expected = pondera.cross_validate(pondera.example("asia"), cases, folds=3, prior=2, seed=4)
    scores = data("validate", "asia", "cases.csv", "--folds", "3", "--prior", "2", "--seed", "4")
    assert scores["log_likelihood"] == pytest.approx(expected.log_likelihood)


def test_validate_gives_a_method_raw_cases_and_their_target(run):
    rows = (f"{at + 0.5},{'yes' if at >= 20 else 'no'}\n" for at in range(40))
    Path("raw.csv").write_text("x,y\n" + "".join(rows))
    typed = "validate raw.csv --folds 40 --method naive -t y --discretise mdl:y --json"
    # A cut that had seen every case would be right 40 times. Without 19.5, it falls on 19.5.
    assert json.loads(run(*typed.split()).out)["confusion"] == [[19, 1], [0, 20]]


def test_compare_prints_saves_and_draws_the_differences(run, data):
    run("learn", "cases.csv", "--max-parents", "0", "-o", "empty.toml")
    typed = "compare asia empty.toml -o links.xlsx --plot both.svg --theme dark"
    assert data(*typed.split())["distance"] == 8
    assert len(pondera.read_table("links.xlsx")) == 8
    assert Path("both.svg").read_text("utf-8").count('class="pd-link pd-first"') == 8


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        ("learn absent.csv -o new.txt", "must end in"),
        ("learn absent.csv -o nowhere/new.toml", "there is no such folder"),
        ("learn absent.csv --bootstrap 9 --threshold 50", "--threshold must be above 0"),
        ("learn cases.csv -o cases.csv", "is also an input"),
        ("learn cases.csv --model own.toml -o own.toml", "is also an input"),
        ("learn cases.csv --threshold 0.5", "--threshold needs --bootstrap"),
        ("learn cases.csv --method pc --score bic", "has no option 'score'"),
        ("learn cases.csv --missing keep --missing erase", "--missing: there are two rules"),
        ("learn cases.csv --variables lung --model-variables", "cannot be used together"),
        ("learn cases.csv --required lungs xray", "Did you mean 'lung'?"),
        ("fit own.toml cases.csv -o own.toml", "is also an input"),
        ("fit asia absent.csv --plot trace.gif", "must end in"),
        ("validate cases.csv", "with --folds the cases alone"),
        ("validate asia cases.csv -o cases.csv", "is also an input"),
        ("validate asia absent.csv --plot roc.html", "Name its node with --target"),
        ("validate asia cases.csv --prior 0", "--prior needs --folds"),
        ("validate asia cases.csv --folds 2 --method pc", "--method is for learning links"),
        ("validate cases.csv --folds 2 --fixed lung", "--fixed needs a model"),
        ("compare asia disease-test", "only one network has"),
        ("compare asia own.toml --plot both.png", "must end in '.svg'"),
    ],
)
def test_a_users_error_is_one_message(run, typed, message):
    pondera.save(pondera.example("asia"), "own.toml")
    code, out, err = run(*typed.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
