import json
import re
from pathlib import Path

import polars as pl
import pytest

import pondera

POSITIVE = ("disease-test", "-e", "Test=positive")
PRESENT = 0.06 / 0.0968  # P(Disease=present | Test=positive)


@pytest.fixture
def stored(run):
    """A therapy diagram whose test is already known to be positive."""
    model = pondera.example("decide-therapy")
    model.set_case("pre-resolution", {"Test": "positive"})
    pondera.save(model, "stored.toml")
    return model


def test_infer_prints_bars(run):
    code, out, _ = run("infer", *POSITIVE, "-t", "Disease")
    assert code == 0
    assert out.splitlines()[-1].split() == ["present", "0.6198", "████████████▍"]


def test_infer_takes_likelihoods_and_interventions(data):
    soft = data("infer", "disease-test", "-e", "Test=positive:0.5,negative:0")
    assert soft["posteriors"]["Disease"]["present"] == pytest.approx(PRESENT)
    forced = data("infer", "disease-test", "--do", "Test=positive")
    assert forced["posteriors"]["Disease"]["present"] == pytest.approx(0.08)


def test_infer_gives_the_joint_and_the_explanation(run):
    joint = run("infer", "disease-test", "--joint", "-t", "Disease", "-t", "Test").out
    assert re.search(r"present +positive +0\.0600", joint)
    assert re.search(r"Disease +present", run("infer", *POSITIVE, "--mpe").out)


def test_solve_takes_policies(data):
    assert data("solve", "decide-test")["utility"] == pytest.approx(9.5032)
    assert data("solve", "decide-test", "--policy", "Dec:Test=no")["utility"] == pytest.approx(9.44)


def test_solve_uses_stored_findings_unless_told_otherwise(data, stored):
    def utility(*more):
        return data("solve", "stored.toml", *more)["utility"]

    assert utility() == pondera.solve(stored).utility != utility("--no-evidence")
    assert utility("--no-evidence") == pytest.approx(9.7032)
    negative = pondera.solve(stored, evidence={"Test": "negative"})
    assert utility("-e", "Test=negative") == negative.utility


def test_solve_prices_effect_and_check_needs_no_price(run, data):
    model = pondera.Model(criteria=[pondera.Criterion("euros", "cost"), pondera.Criterion("years")])
    model.add_decision("treat", ["no", "yes"])
    model.add_utility("bill", parents=["treat"], table=[0, 100], criterion="euros")
    model.add_utility("life", parents=["treat"], table=[1, 2], criterion="years")
    pondera.save(model, "priced.toml")
    assert data("solve", "priced.toml", "--wtp", "300")["utility"] == pytest.approx(500)
    assert run("check", "priced.toml").code == 0


def test_predict_gives_a_row_for_each_case(run, data):
    Path("cases.csv").write_text("id;Test\n007;positive\n;\n009;positive\n")
    command = "predict", "disease-test", "cases.csv", "-t", "Disease", "--keep", "id"
    rows = data(*command)
    assert [row["id"] for row in rows] == ["007", None, "009"]
    assert [row["present"] for row in rows] == pytest.approx([PRESENT, 0.08, PRESENT])
    assert run(*command).out.splitlines()[1].split() == ["1", "007", "0.3802", "0.6198"]
    assert run(*command, "-o", "out.parquet") == (0, "", "")
    assert pl.read_parquet("out.parquet").to_dicts() == rows


def test_predict_names_the_files_row_of_an_impossible_case(run):
    Path("cases.csv").write_text("Ward 3\n\nlung,either\nno,no\n\nyes,no\n")
    code, _, err = run("predict", "asia", "cases.csv", "-t", "smoke")
    assert code == 2
    assert err.startswith("cases.csv, row 6: ")


def test_a_warning_is_one_plain_line_and_leaves_the_json_valid(run):
    Path("cases.csv").write_text("ward,Test\n3,positive\n")
    code, out, err = run("predict", "disease-test", "cases.csv", "-t", "Disease", "--json")
    assert (code, len(json.loads(out))) == (0, 1)
    assert re.fullmatch(r"Warning: .*'ward'.*\n", err)


def test_a_sample_is_repeatable_and_obeys_interventions(run, data):
    command = "sample", "asia", "50", "--seed", "3", "--do", "lung=yes"
    cases = data(*command)
    assert [(case["lung"], case["either"]) for case in cases] == [("yes", "yes")] * 50
    run(*command, "-o", "cases.csv")
    assert pl.read_csv("cases.csv").to_dicts() == cases
    assert run(*command).out == Path("cases.csv").read_text()


def test_a_sample_holds_no_formula_and_predict_reads_it_back(run, data):
    model = pondera.Model()
    model.add_chance("=a", {"=1+1": 0.5, "01": 0.5})
    model.add_chance("b", ["sum", "code"], parents=["=a"], table=[[1, 0], [0, 1]])
    pondera.save(model, "odd.toml")
    run("sample", "odd.toml", "-n", "30", "--seed", "1", "-o", "cases.csv")
    header, *lines = Path("cases.csv").read_text().split()
    assert (header, set(lines)) == ("'=a,b", {"'=1+1,sum", "01,code"})
    predicted = data("predict", "odd.toml", "cases.csv", "-t", "b")
    assert [row["sum"] for row in predicted] == [line.endswith("sum") for line in lines]


def test_convert_keeps_the_numbers(run, data):
    assert run("convert", "disease-test", "model.bif").code == 0
    assert run("convert", "model.bif", "-o", "model.pgmx").code == 0
    post = data("infer", "model.pgmx", "-e", "Test=positive")["posteriors"]
    assert post["Disease"]["present"] == pytest.approx(PRESENT)


@pytest.mark.parametrize(
    "command", ["convert a.toml ./a.toml", "predict a.toml cases.csv -t lung -o link.csv"]
)
def test_an_input_is_never_overwritten(run, command):
    run("examples", "asia", "-o", "a.toml")
    Path("cases.csv").write_text("xray\nyes\n")
    Path("link.csv").hardlink_to("cases.csv")
    before = {path: path.read_bytes() for path in Path().iterdir()}
    code, _, err = run(*command.split())
    assert (code, "is also an input" in err) == (2, True)
    assert before == {path: path.read_bytes() for path in Path().iterdir()}


def test_check_lists_every_unfinished_node(run):
    model = pondera.Model()
    model.add_chance("a", ["x", "y"])
    model.add_chance("b", ["x", "y"])
    pondera.save(model, "draft.toml")
    code, out, err = run("check", "draft.toml")
    assert (code, out, re.findall("node '(.)'", err)) == (2, "", ["a", "b"])
    report = json.loads(run("check", "draft.toml", "--json").out)
    assert (report["ok"], report["problems"]) == (False, model.problems())


def test_check_finds_a_stored_case_that_is_impossible(run):
    model = pondera.example("asia")
    model.set_case("odd", {"lung": "yes", "either": "no"})
    pondera.save(model, "asia.toml")
    code, _, err = run("check", "asia.toml")
    assert (code, "stored case 'odd'" in err) == (2, True)


def test_every_listed_example_checks_and_prints_as_a_file(run, data):
    listed = [example["name"] for example in data("examples")]
    assert {"asia", "decide-test"} <= set(listed)
    for name in listed:
        Path("copy.toml").write_text(run("examples", name).out, "utf-8")
        assert pondera.load("copy.toml") == pondera.example(name)
        assert data("check", "copy.toml")["ok"]


def test_draw_shows_numbers_only_when_asked(run):
    assert "0.0800" not in run("draw", "disease-test").out
    assert "0.0800" in run("draw", "disease-test", "--bars").out
    assert "9.5032" in run("draw", "decide-test", "--bars").out
    assert run("draw", *POSITIVE, "-o", "test.svg") == (0, "", "")
    assert "0.6198" in Path("test.svg").read_text("utf-8")


def test_version(run):
    assert re.fullmatch(r"pondera \d\S+\n", run("--version").out)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("infer asai", "Did you mean 'asia'?"),
        ("infer absent.bif", "absent.bif: "),
        ("infer asia -e xray=yess --json", "Did you mean 'yes'?"),
        ("infer asia -e lung=yes -e either=no", "lung=yes"),
        ("infer asia -e xray=yes,dysp=no", "Repeat the option"),
        ("predict cases.csv asia -t lung", "Name the model first"),
        ("infer asia --joint", "--joint needs its nodes"),
        ("infer asia -k 2", "Add --mpe"),
        ("infer asia --case none", "there is no stored case 'none'"),
        ("solve decide-test --policy Therapy=maybe", "no state 'maybe'"),
        ("sample asia -n -1", "the number of cases"),
        ("sample asia -o cases.docx", "must end in"),
        ("sample asia -o nowhere/cases.csv", "was not saved"),
        ("predict asia absent.csv -t lung", "absent.csv: "),
        ("check absent.toml", "absent.toml: "),
        ("convert asia", "name one file to write"),
        ("draw asia --layout dwn", "Did you mean 'down'?"),
        ("examples -o a.toml", "name the example"),
    ],
)
def test_a_users_error_is_one_line_and_exit_code_2(run, command, message):
    code, out, err = run(*command.split())
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


def test_names_cannot_steer_the_terminal(run):
    model = pondera.Model()
    model.add_chance("[red]\x1b[2J", {"\x9b31m": 1.0})
    pondera.save(model, "odd.toml")
    assert run("infer", "odd.toml").out.split()[:2] == [r"[red]\x1b[2J", r"\x9b31m"]
    assert "\x1b" not in run("infer", "\x1b[2J.toml").err


def test_a_file_named_without_its_ending_is_pointed_out(run):
    for name in ("asia.bif", "mine.bif"):
        run("convert", "disease-test", name)
    assert "Did you mean the file 'mine.bif'?" in run("infer", "mine").err
    code, out, err = run("infer", "asia")
    assert (code, "lung" in out, "not your file 'asia.bif'" in err) == (0, True, True)
