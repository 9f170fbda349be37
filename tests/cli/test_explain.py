"""The command that explains, and lists of explanations."""

from math import log
from pathlib import Path

import pytest

import pondera

XRAY = "asia", "-e", "xray=yes"


def test_a_hypothesis(run, data):
    found = data("explain", *XRAY, "-e", "smoke=no", "-t", "lung=yes")
    assert found["weights"]["smoke"]["weight"] == pytest.approx(log((1 / 99) / (55 / 945)))
    assert found["weights"]["xray"]["by_way_of"] == ["either"]
    assert "by way of either" in run("explain", *XRAY, "-t", "lung").out
    assert run("explain", *XRAY, "-t", "lung", "--sentences").out.startswith("The findings raise")


def test_an_infinite_weight_is_spelt_out(data):
    found = data("explain", "asia", "-e", "either=no", "-t", "lung=yes")
    assert found["weights"]["either"]["weight"] == "-inf"


def test_files(run):
    files = "--picture", "why.svg", "--plot", "why.html", "-o", "why.csv"
    assert run("explain", *XRAY, "-t", "lung", *files).code == 0
    assert "Chains of reasoning" in Path("why.svg").read_text()
    assert "The weight of each finding" in Path("why.html").read_text()
    assert Path("why.csv").read_text().splitlines()[1].startswith("xray,2.79")


def test_changes_from_a_stored_case(run, data):
    model = pondera.example("asia")
    model.set_case("smoker", {"smoke": "yes"})
    pondera.save(model, "cases.toml")
    moved = data("explain", "cases.toml", "-e", "smoke=no", "--against", "smoker")["changes"]
    assert moved["bronc"]["distance"] == pytest.approx(0.3)
    moved = data("explain", "asia", "--do", "bronc=yes")["changes"]
    assert (moved["smoke"]["verdict"], moved["dysp"]["distance"] > 0.3) == ("equal", True)


def test_conflict_and_the_next_observation(data):
    assert data("explain", *XRAY, "-e", "either=no", "--conflict")["measure"] == pytest.approx(
        log(0.11029004 / 0.05)
    )
    chosen = "--candidate", "smoke", "--candidate", "xray"
    assert list(data("explain", "asia", "-t", "lung", "--next", *chosen)["bits"]) == [
        "xray",
        "smoke",
    ]


@pytest.mark.parametrize(
    ("words", "analysis"),
    [
        ("asia", pondera.influences),
        ("asia --describe -t lung", lambda model: pondera.describe(model, "lung")),
        ("decide-test", pondera.explain_decision),
        ("decide-therapy --steps", pondera.steps),
        ("decide-therapy --sensitivity", pondera.sensitivity),
        (
            "decide-therapy -t Therapy -e Test=positive",
            lambda model: pondera.explain_decision(model, "Therapy", evidence={"Test": "positive"}),
        ),
        (
            "asia --steps -t lung -e xray=yes",
            lambda model: pondera.steps(model, "lung", evidence={"xray": "yes"}),
        ),
        (
            "asia --sensitivity -t lung=yes -e xray=yes",
            lambda model: pondera.sensitivity(model, "lung", "yes", evidence={"xray": "yes"}),
        ),
    ],
)
def test_the_other_explanations_are_the_librarys(run, data, words, analysis):
    result = analysis(pondera.example(words.split()[0]))
    assert run("explain", *words.split()).out == f"{result}\n"
    assert run("explain", *words.split(), "--sentences").out.splitlines() == result.sentences()
    assert data("explain", *words.split()).keys() == result.to_dict().keys()


def test_several_explanations_of_chosen_nodes(data):
    found = data("infer", "asia", "--mpe", "-k", "3", "-t", "smoke", "-t", "bronc")["explanations"]
    assert [one["probability"] for one in found] == pytest.approx([0.35, 0.3, 0.2])
    assert found[0]["explanation"] == {"smoke": "no", "bronc": "no"}


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("asia --next", "with --target"),
        ("asia -t lunge", "Did you mean 'lung'?"),
        ("asia -t lung=maybe", "no state 'maybe'"),
        ("asia --next --conflict", "cannot be used together"),
        ("asia --next -t lung=yes", "--next takes no state of the target"),
        ("asia -t lung --wtp 3", "a hypothesis takes no --wtp"),
        ("asia --influences -e xray=yes", "takes no findings"),
        ("asia --sensitivity -t lung=yes --do smoke=no", "takes no --do"),
        ("asia --against nobody", "no stored case"),
        ("asia -t lung --picture nowhere/why.svg", "no such folder"),
    ],
)
def test_refusals(run, words, message):
    code, out, err = run("explain", *words.split())
    assert (code, out) == (2, "")
    assert message in err
