import pytest

from pondera import Intervals, Model, PonderaError
from pondera.cli.arguments import evidence_of, states_of


@pytest.fixture
def model():
    model = Model()
    model.add_chance("Dec: Test", ["not done", "1:2", ">=5"])
    model.add_chance("a", ["b=c", "b=d"])
    model.add_chance("a=b", ["c", "e"])
    model.add_chance("fever", Intervals([30, 38, 45]))
    model.set_case("ward", {"a": "b=c", "fever": 31})
    return model


@pytest.mark.parametrize(
    ("text", "evidence"),
    [
        ("Dec: Test=not done", {"Dec: Test": "not done"}),
        ("Dec: Test = not done", {"Dec: Test": "not done"}),
        ("Dec: Test=1:2", {"Dec: Test": "1:2"}),
        ("Dec: Test=>=5", {"Dec: Test": ">=5"}),
        ("a=b=d", {"a": "b=d"}),
        ("a=b=e", {"a=b": "e"}),
        ("a=b = c", {"a=b": "c"}),
        ("fever=38.5", {"fever": 38.5}),
        ("fever=[30, 38)", {"fever": "[30, 38)"}),
        ("fever=[38, 45]:.8, [30, 38):1e-1", {"fever": {"[30, 38)": 0.1, "[38, 45]": 0.8}}),
        ("Dec: Test=1:2:3,>=5:0,not done:1", {"Dec: Test": {"not done": 1, "1:2": 3, ">=5": 0}}),
    ],
)
def test_the_model_shows_where_a_finding_splits(model, text, evidence):
    assert evidence_of(model, [text]) == evidence


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        (["fever"], "has no '='"),
        (["fevre=38"], "Did you mean 'fever'"),
        (["fever=50"], r"Its range is \[30, 45\]"),
        (["a=b=c"], "fits the nodes 'a', 'a=b'"),
        (["fever=31", "fever=39"], "given as both 31.0 and 39.0"),
        (["a=b=c:0.8"], "leaves out"),
        (["fever=31:1,32:1,40:1"], "gives a state twice"),
        (["fever=31:-1,40:1"], "not negative"),
    ],
)
def test_a_finding_that_cannot_be_read_says_why(model, texts, message):
    with pytest.raises(PonderaError, match=message):
        evidence_of(model, texts)


def test_typed_findings_override_a_stored_case(model):
    assert evidence_of(model, ["fever=40"], "ward") == {"a": "b=c", "fever": 40}
    with pytest.raises(PonderaError, match="Did you mean 'ward'"):
        evidence_of(model, [], "word")


def test_a_forced_number_stands_for_its_interval(model):
    assert states_of(model, ["fever=40"]) == {"fever": "[38, 45]"}
