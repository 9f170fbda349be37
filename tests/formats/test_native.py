import re
from math import inf
from pathlib import Path

import pytest
from formats.random_models import models, seeded
from hypothesis import given

import pondera
from pondera.formats import native
from pondera.model import Criterion, Distribution, Intervals, Kind, Parameter, Role
from pondera.model.relations import Sum, Uniform

HERE = Path(__file__).parent
MANUAL = (HERE.parents[1] / "docs" / "files.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def full():
    return pondera.load(HERE / "every-feature.toml")


def round_trip(model):
    return native.read(native.write(model).text.encode())


@seeded
@given(models())
def test_any_model_comes_back_equal_and_is_written_the_same(model):
    again = round_trip(model)
    assert again == model
    assert native.write(again) == native.write(model)


def test_format_1_header(full):
    assert (full.kind, full.name) == (Kind.INFLUENCE_DIAGRAM, "Every feature")
    assert (full.comment, full.properties) == ('Two lines,\nwith "quotes".', (("author", "Ann"),))
    assert list(full.criteria.values()) == [
        Criterion("Money", "cost", "€", -0.001, 2),
        Criterion("Health"),
    ]
    assert full.cases == {
        "pre-resolution": {
            "Flu": "yes",
            "Temperature": 38.2,
            "Test": {"negative": 0.2, "positive": 0.8},
        },
        "Nothing known": {},
    }


def test_format_1_parameters(full):
    beta = Distribution("beta", alpha=75, beta=25)
    assert list(full.parameters.values()) == [
        Parameter("fee", 150),
        Parameter("shares", (0.7, 0.2, 0.1), Distribution("dirichlet", alpha=(7, 2, 1))),
        Parameter("sensitivity", 0.75, beta, (0.6, 0.9), "share", "A trial"),
    ]


def test_format_1_nodes(full):
    test, temperature = full["Test"], full["Temperature"]
    assert list(full.nodes)[:3] == ["Test", "Flu", "Größe"]
    assert (test.position, test.comment) == ((10.5, -20), "A swab")
    assert test.properties == (("tag", "one"), ("tag", "two"))
    sides = ["right", "left", "left"]
    assert temperature.domain == Intervals([-inf, 37.5, inf], ["normal", "high"], sides)
    assert (temperature.unit, temperature.precision) == ("°C", 0.1)
    assert (full["Age"].states, full["Age"].relation) == (("[0, 18)", "[18, 120]"), Uniform())
    assert (full["Rest"].role, full["Rest"].relation) == (Role.DECISION, None)
    assert (full["Total"].relation, full["Total"].criterion) == (Sum(), "Money")
    assert full["Blank"].relation.cells().tolist() == [[None, None], [0.5, None]]
    assert full["Unfinished"].relation is None


@pytest.mark.parametrize(
    ("node", "states", "expected"),
    [
        ("Test", ["no"], [0.96, 0.04]),
        ("Test", ["yes"], [0.25, 0.75]),
        ("Größe", [], [0.7, 0.2, 0.1]),
        ("Temperature", ["yes", "0.5"], [0.2, 0.8]),
        ("Temperature", ["yes", "1.5"], [0.9, 0.1]),
        ("Cough", ["yes", "high"], [0.905, 0.2 * 0.5 * 0.95]),
        ("Alarm", ["negative"], [0.25, 0.75]),
        ("Alarm", ["positive"], [1, 0]),
        ("Pain", ["yes"], [0.2, 0.45, 0.35]),
        ("Sleep", ["no"], [0, 0, 1]),
        ("Mood", ["yes", "good"], [0.3, 0.5, 0.2]),
        ("Treat", ["negative"], [1, 0]),
        ("Fee", ["yes"], 150),
        ("Overhead", [], 12.5),
    ],
)
def test_format_1_numbers(full, node, states, expected):
    column = full.column(node, dict(zip(full.parents(node), states, strict=True)))
    assert (list(column.values()) if full[node].states else column) == pytest.approx(expected)


def test_every_feature_comes_back_equal(full):
    assert round_trip(full) == full


def test_a_table_is_written_one_row_a_line():
    text = native.write(pondera.example("decide-test")).text
    assert "[nodes.Test.table]\nno.absent = [1, 0, 0]\nno.present = [1, 0, 0]\n" in text


def test_a_gate_is_written_short_only_where_that_is_exact():
    model = pondera.example("noisy-or")
    assert "leak = 0.01\n\n[nodes.E.noisy_or]\nA = 0.95\n" in native.write(model).text
    rounded = {"present": [0.333, 0.666]}
    model.set_relation("E", pondera.noisy_max(dict.fromkeys("ABC", rounded)))
    assert "A.present = [0.333, 0.666]" in native.write(model).text


def test_a_gate_of_a_hundred_parents_takes_a_line_for_each():
    model = pondera.Model()
    for at in range(100):
        model.add_chance(f"C{at}", {"no": 0.5, "yes": 0.5})
    model.add_chance("E", ["no", "yes"], relation=pondera.noisy_or(dict.fromkeys(model.nodes, 0.1)))
    assert native.write(model).text.count(" = 0.1\n") == 100
    assert round_trip(model) == model


@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_byte_order_mark_and_other_line_endings_change_nothing(full, ending):
    text = (HERE / "every-feature.toml").read_text(encoding="utf-8")
    assert native.read(text.replace("\n", ending).encode("utf-8-sig")) == full


def test_the_samples_of_the_manual_make_one_finished_model():
    samples = re.findall(r"```toml\n(.*?)```", MANUAL.split("## Decision analysis")[0], re.DOTALL)
    model = native.read("\n".join(samples).encode())
    assert model.problems() == []
    assert model.column("Fever", {"Disease": "present", "Age": "old"})["no"] == pytest.approx(0.171)


def test_grades_that_run_against_their_names_are_written_out(tmp_path):
    model = pondera.Model()
    model.add_chance("A", {"no": 0.5, "yes": 0.5})
    gate = pondera.noisy_max({"A": {"yes": [0.1, 0.2, 0.7]}}, grades=["bad", "mild", "none"])
    model.add_chance("B", ["bad", "mild", "none"], relation=gate)
    pondera.save(model, tmp_path / "gate.toml")
    assert pondera.load(tmp_path / "gate.toml") == model
