import csv
import io
import json
import re
import shlex
from pathlib import Path

import pytest

import pondera
from pondera import Criterion, Distribution

HIV, HIP = pondera.example("hiv"), pondera.example("hip")
RISKY = Distribution("normal", mean=0.2, sd=0.14)


def as_json(result):
    return json.loads(json.dumps(result.to_dict()))


def rows_of(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def screened(run):
    """Each screen costs 1, and each slice spent well is worth 1."""
    model = pondera.Model(kind="mid", criteria=[Criterion("cost", "cost"), Criterion("health")])
    model.set_timing(horizon=8)
    model.add_decision("Screen [0]", ["no", "yes"])
    model.add_chance("State [0]", {"well": 1, "ill": 0})
    stay = [[0.5, 0.5], [0, 1]]
    model.add_chance("State [1]", ["well", "ill"], parents=["State [0]"], table=stay)
    model.add_utility("Bill [0]", parents=["Screen [0]"], table=[0, 1], criterion="cost")
    model.add_utility("Life [0]", parents=["State [0]"], table=[1, 0], criterion="health")
    pondera.save(model, "screened.toml")
    return model


@pytest.fixture
def complemented(run):
    """Three chances, of which the last is what the others leave."""
    model = pondera.Model(kind="influence-diagram")
    for name in "ab":
        model.set_parameter(name, 0.2, distribution=Distribution("uniform", low=0.1, high=0.3))
    model.set_parameter("c", 0.6, distribution=Distribution("complement", of=["a", "b"]))
    model.add_chance("X", ["x", "y", "z"], table=["a", "b", "c"])
    model.add_utility("U", parents=["X"], table=[0, 0, 1])
    pondera.save(model, "complemented.toml")


@pytest.mark.parametrize(
    ("command", "result"),
    [
        ("cea hiv --wtp 7000", lambda: pondera.cea(HIV, wtp=7000)),
        ("cea hiv --breakdown", lambda: pondera.cea(HIV).breakdown()),
        (
            "cea hiv --horizon 2 --counting 0.5,1,0.5 --exclude Drugs --set medical_A=5",
            lambda: pondera.cea(
                HIV, horizon=2, counting=[0.5, 1, 0.5], exclude="Drugs", parameters={"medical_A": 5}
            ),
        ),
        (
            "cea screening --most-strategies 5",
            lambda: pondera.cea(pondera.example("screening"), most_strategies=5),
        ),
        (
            "solve hiv --wtp 7000 --counting half --discount 3.5%",
            lambda: pondera.solve(HIV, wtp=7000, counting="half", discount=0.035),
        ),
        (
            "cea hiv --discount effect=0.01 --discount 3%",
            lambda: pondera.cea(HIV, discount={"cost": 0.03, "effect": 0.01}),
        ),
        (
            "cea hip -e 'Age at entry=80'",
            lambda: pondera.cea(HIP, evidence={"Age at entry": 80}),
        ),
        (
            "cea hip --case pre-resolution -e 'Age at entry=80'",
            lambda: pondera.cea(HIP, evidence={"Sex": "female", "Age at entry": 80}),
        ),
        (
            "evolution hiv cost --strategy combination --discounted --cumulative",
            lambda: pondera.evolution(
                HIV, "cost", strategy="combination", discounted=True, cumulative=True
            ),
        ),
        ("tornado hiv --wtp 7000", lambda: pondera.tornado(HIV, wtp=7000)),
        (
            "tornado hiv lamivudine --outcome cost --compare monotherapy --range lamivudine=0:9",
            lambda: pondera.tornado(
                HIV, "lamivudine", outcome="cost", compare=0, ranges={"lamivudine": (0, 9)}
            ),
        ),
        (
            "spider hiv lamivudine --outcome icer --spread 20% --points 3",
            lambda: pondera.spider(HIV, "lamivudine", outcome="icer", spread=0.2, points=3),
        ),
        (
            "one-way hiv relative_risk --values 0.4,0.6",
            lambda: pondera.one_way(HIV, "relative_risk", [0.4, 0.6]),
        ),
        (
            "two-way hiv medical_A lamivudine --wtp 7000 --values medical_A=1,2 "
            "--range lamivudine=0:9 --points 4",
            lambda: pondera.two_way(
                HIV,
                "medical_A",
                "lamivudine",
                wtp=7000,
                values={"medical_A": [1, 2], "lamivudine": [0, 3, 6, 9]},
            ),
        ),
        (
            "threshold hiv lamivudine --between 0:5000 --wtp 7000",
            lambda: pondera.threshold(HIV, "lamivudine", (0, 5000), wtp=7000),
        ),
    ],
)
def test_a_command_prints_what_the_library_gives(run, command, result):
    assert run(*shlex.split(command)) == (0, f"{result()}\n", "")


@pytest.mark.parametrize(
    ("words", "result"),
    [
        ("", lambda draws: draws.estimates()),
        ("--level 80% --chunk 7", lambda draws: draws.estimates(0.8)),
        ("--acceptability", lambda draws: draws.acceptability()),
        ("--wtp 9000 --wtp 0:4000:2000", lambda draws: draws.acceptability([0, 2000, 4000, 9000])),
        ("--evpi --wtp 6000", lambda draws: draws.evpi(6000)),
        (
            "--wtp 6000 --patients 100 --years 5 --population-discount 6%",
            lambda draws: draws.evpi(6000, patients=100, years=5, discount=0.06),
        ),
        ("--evppi --wtp 6000", lambda draws: draws.evppi(wtp=6000)),
        (
            "--wtp 6000 --group care=medical_A,medical_B --group from_A[1]",
            lambda draws: draws.evppi(
                {"care": ["medical_A", "medical_B"], "from_A[1]": "from_A[1]"}, 6000
            ),
        ),
    ],
)
def test_psa_answers_each_question(data, words, result):
    expected = as_json(result(pondera.psa(HIV, 1000, seed=1)))
    found = data("psa", "hiv", "-n", "1e3", "--seed", "1", *words.split())
    assert found == expected


def test_psa_answers_several_questions_from_the_same_draws(run, data):
    command = "psa", "hiv", "-n", "100", "--wtp", "6000", "--estimates", "--evpi"
    both = data(*command)
    draws = pondera.psa(HIV, 100, seed=both["evpi"]["seed"])
    assert both == {"estimates": as_json(draws.estimates()), "evpi": as_json(draws.evpi(6000))}
    assert [run(*command).out.count(word) for word in ("Horizon", "ICER", "EVPI")] == [1, 1, 1]


def test_any_draw_can_be_run_alone(run, data):
    held = "--seed", "4", "--set", "medical_A=100", "--horizon", "5"
    rows = rows_of(run("psa", "hiv", "-n", "20000", "--draws", *held).out)
    assert len(rows) == 40_000
    alone = data("cea", "hiv", "--draw", "17", *held)["strategies"]
    costs = [float(row["cost"]) for row in rows if row["draw"] == "17"]
    assert [strategy["cost"] for strategy in alone] == pytest.approx(costs, rel=1e-12)


@pytest.mark.parametrize("verb", ["psa", "check"])
def test_an_impossible_draw_says_how_to_run_it_alone(run, verb):
    model = HIV.copy()
    model.set_parameter("relative_risk", 0.2, distribution=RISKY)
    pondera.save(model, "risky.toml")
    code, _, err = run(verb, "risky.toml")
    words = re.search(r"--draw \d+ --seed \d+", err)[0].split()
    again = run("cea", "risky.toml", *words)
    assert (code, again.code) == (2, 2)
    assert re.search(r" is -0\.\d+", again.err)[0] in err


def test_check_draws_the_parameters_of_a_network(run):
    model = pondera.Model()
    model.set_parameter("p", 0.2, distribution=Distribution("beta", alpha=2, beta=8))
    model.add_chance("X", ["x", "y"], table=["p", "rest"])
    pondera.save(model, "sound.toml")
    model.set_table("X", ["p", 0.8])
    pondera.save(model, "loose.toml")
    assert run("check", "sound.toml").code == 0
    assert (
        "in draw 0 from seed 0, node 'X': the probabilities sum" in run("check", "loose.toml").err
    )


def test_check_passes_a_markov_model_only_with_a_horizon(run, screened):
    assert [run("check", name).code for name in ("hiv", "hip", "screened.toml")] == [0, 0, 0]
    Path("endless.toml").write_text(Path("screened.toml").read_text().replace("horizon = 8", ""))
    code, _, err = run("check", "endless.toml")
    assert (code, "has no horizon" in err) == (2, True)


def test_findings_and_policies_may_name_any_slice(data, screened):
    policies = "--policy", "Screen [5]=yes", "--policy", "Screen=no"
    [only] = data("cea", "screened.toml", *policies, "-e", "State [3]=well")["strategies"]
    assert (only["cost"], only["effect"]) == pytest.approx((4, 3 + 31 / 32))


def test_a_component_is_set_as_in_a_scenario(data):
    assert data("cea", "hiv", "--set", "from_C[1]=0.25")["parameters"] == {"from_C": [0.75, 0.25]}
    assert data("cea", "hiv", "--set", "from_C=0.5,0.5")["parameters"] == {"from_C": [0.5, 0.5]}


def test_a_complement_follows_what_is_set_and_what_is_drawn(data, complemented):
    assert data("solve", "complemented.toml", "--set", "a=0.5")["utility"] == pytest.approx(0.3)
    rows = data("psa", "complemented.toml", "--set", "a=0.5", "-n", "5", "--draws")
    assert [row["utility"] + row["b"] for row in rows] == pytest.approx([0.5] * 5)


def test_an_expanded_model_serves_the_verbs_that_follow_no_slices(run, data):
    assert run("expand", "hiv", "--horizon", "3", "-o", "unrolled.toml") == (0, "", "")
    assert run("expand", "hiv", "--horizon", "3").out == Path("unrolled.toml").read_text()
    net = data("solve", "hiv", "--horizon", "3", "--wtp", "7000")["utility"]
    assert data("solve", "unrolled.toml", "--wtp", "7000")["utility"] == pytest.approx(net)
    assert run("value", "unrolled.toml", "State [0]", "--wtp", "7000").code == 0
    assert "State [3]" in data("infer", "unrolled.toml", "-e", "Therapy=monotherapy")["posteriors"]
    assert "State [3]" in data("sample", "unrolled.toml", "--do", "Therapy=monotherapy")[0]


def test_draw_solves_with_the_options_of_the_run(run):
    net = pondera.solve(HIV, wtp=7000, horizon=2, exclude="Drugs").utility
    picture = run("draw", "hiv", "--wtp", "7000", "--horizon", "2", "--exclude", "Drugs").out
    assert str(int(net)) in picture


@pytest.mark.parametrize(
    "command",
    [
        "cea hiv",
        "cea hiv --breakdown",
        "evolution hiv State",
        "psa hiv -n 200",
        "psa hiv -n 200 --estimates",
        "psa hiv -n 200 --draws --chart incremental --wtp 7000",
        "psa hiv -n 200 --acceptability",
        "psa hiv -n 200 --evpi",
        "psa hiv -n 200 --group relative_risk",
        "tornado hiv --wtp 7000",
        "spider hiv --wtp 7000",
        "one-way hiv relative_risk",
        "two-way hiv relative_risk medical_A --wtp 7000",
        "threshold hiv lamivudine --between 0:5000 --wtp 7000",
        "scenarios hiv cases.toml",
    ],
)
def test_a_result_is_printed_and_saved_as_a_table_and_a_chart(data, command):
    Path("cases.toml").write_text("[free]\ndiscount = 0")
    assert (
        data(*command.split(), "--horizon", "6", "-o", "a.csv", "--plot", "a.html")["horizon"] == 6
    )
    assert {row["horizon"] for row in rows_of(Path("a.csv").read_text())} == {"6"}
    assert "Horizon: 6 cycles" in Path("a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("view", ["", "--risk", "--posteriors", "--tree"])
def test_each_view_of_a_solution_is_saved_with_its_timing(run, view):
    assert run(*f"solve hiv --wtp 7000 --horizon 1 -o a.csv {view}".split()).code == 0
    assert {row["horizon"] for row in rows_of(Path("a.csv").read_text())} == {"1"}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("psa hiv -o a.docx", "must end in"),
        ("psa hiv -o nowhere/a.csv", "there is no such folder"),
        ("psa hiv -o .", "it is a folder"),
        ("psa hiv --plot a.gif", "must end in"),
        ("psa hiv --chart plane", "Give --plot a file"),
        ("psa hiv --evpi --evppi -o a.csv", "give one result"),
        ("psa hiv --wtp 20,000", "one number or several"),
        ("psa hiv --wtp -1", "willingness to pay"),
        ("psa decide-test --wtp 1", "nothing to price"),
        ("psa hiv --level 95", "Write 95% as 0.95"),
        ("psa hiv --patients 100", "Give patients and years"),
        ("psa hiv --group medical_a", "Did you mean 'medical_A'?"),
        ("psa hiv --group lamivudine", "has no distribution"),
        ("expand hiv -o a.csv", "must end in"),
        ("cea hiv --draw 3", "Give both"),
        ("cea hiv --draw -1 --seed 1", "a draw's number"),
        ("cea screening --draw 1 --seed 1", "Leave out --draw"),
        ("cea hiv --discount 1% --discount 2%", "several rates"),
        ("cea hiv --discount cost=six", "'six' is not a number"),
        ("cea hiv --set lamivudine", "has no '='"),
        ("cea hiv --set lamivudin=1", "Did you mean 'lamivudine'?"),
        ("cea hiv --set lamivudine=1 --set lamivudine=2", "twice"),
        ("cea hiv --set lamivudine=2,5", "takes 1 number"),
        ("cea hiv --set from_C=0.3", "takes 2 numbers"),
        ("cea hiv -e 'State [3]=E'", "node 'State [3]' has no state 'E'"),
        ("cea hiv --policy 'Therapy [2]=combination'", "Did you mean 'Therapy'?"),
        ("threshold hiv lamivudine --between 5", "LOW:HIGH"),
        ("infer hiv", "pondera expand"),
        ("sample hiv", "pondera expand"),
        ("predict hiv a.csv -t State", "pondera expand"),
    ],
)
def test_a_users_error_is_one_line_and_comes_before_the_work(run, monkeypatch, command, message):
    for analysis in ("psa", "cea", "expand", "threshold"):
        monkeypatch.setattr(pondera, analysis, lambda *_, **__: pytest.fail("the work began"))
    code, out, err = run(*shlex.split(command))
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err


@pytest.mark.parametrize(
    "command", ["expand hiv.toml -o hiv.toml", "scenarios hiv s.csv -o s.csv", "cea s.csv -o s.csv"]
)
def test_an_input_is_never_overwritten(run, command):
    pondera.save(HIV, "hiv.toml")
    Path("s.csv").write_text("[short]\nhorizon = 2")
    code, _, err = run(*command.split())
    assert (code, "is also an input" in err) == (2, True)
