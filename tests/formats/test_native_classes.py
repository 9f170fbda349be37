"""Classes in native files: written out, or in files of their own."""

from pathlib import Path

import pytest

import pondera
from pondera import Criterion, Model, PonderaError, PonderaWarning
from pondera.formats import native
from pondera.loading import decoded

DAY = """format = 1
name = "Day"
inputs = ["Before"]
outputs = ["After"]
parameters = { stay = 0.7 }
[nodes.Before]
states = ["dry", "wet"]
table = [0.5, 0.5]
[nodes.After]
states = ["dry", "wet"]
parents = ["Before"]
table.dry = ["stay", "rest"]
table.wet = [0.4, 0.6]
"""
TWO = """format = 1
name = "Two"
outputs = ["B.After"]
[classes.Day]
file = "day.toml"
[instances.A]
class = "Day"
[instances.B]
class = "Day"
bind = { Before = "A.After" }
"""
TOP = """format = 1
[classes.Two]
file = "parts/two.toml"
[instances.First]
class = "Two"
[instances.Last]
class = "Day"
bind = { Before = "First.B.After" }
"""


@pytest.fixture
def top(tmp_path: Path) -> Path:
    (tmp_path / "parts").mkdir()
    for name, text in ("parts/day.toml", DAY), ("parts/two.toml", TWO), ("top.toml", TOP):
        (tmp_path / name).write_text(text)
    return tmp_path / "top.toml"


def dry(model: Model) -> float:
    return pondera.infer(model)["Last.After"]["dry"]


def after_three_days(stay: float) -> float:
    chance = 0.5
    for _ in range(3):
        chance = chance * stay + (1 - chance) * 0.4
    return chance


def test_files_stay_references_and_their_changes_come_through(top: Path) -> None:
    model = pondera.load(top)
    assert dry(model) == pytest.approx(after_three_days(0.7))
    assert model.files == {"Two": "parts/two.toml", "Day": "parts/day.toml"}
    pondera.save(model, top)
    assert "nodes" not in top.read_text()
    assert pondera.load(top) == model
    (top.parent / "parts/day.toml").write_text(DAY.replace("0.7", "0.9"))
    assert dry(pondera.load(top)) == pytest.approx(after_three_days(0.9))


def test_a_changed_parameter_is_kept_by_the_model_and_not_by_the_class(top: Path) -> None:
    model = pondera.load(top)
    model.set_parameter("stay", 0.2)
    pondera.save(model, top)
    assert dry(pondera.load(top)) == pytest.approx(after_three_days(0.2))
    assert pondera.load(top).files == model.files


def test_an_edited_class_is_saved_in_the_model_and_its_file_is_left_alone(top: Path) -> None:
    model = pondera.load(top)
    day = model.classes["Day"].copy()
    day.set_parameter("stay", 0.1)
    model.set_class(day)
    pondera.save(model, top)
    assert pondera.load(top) == model
    assert dry(model) == pytest.approx(after_three_days(0.1))
    assert (model.files, (top.parent / "parts/day.toml").read_text()) == ({}, DAY)


@pytest.mark.parametrize("place", ["elsewhere/top.toml", "parts/day.toml", "changed.toml"])
def test_a_class_is_written_out_if_its_file_would_not_give_it_back(top: Path, place: str) -> None:
    model, path = pondera.load(top), top.parent / place
    path.parent.mkdir(exist_ok=True)
    if place == "changed.toml":
        (top.parent / "parts/day.toml").write_text(DAY.replace("0.7", "0.9"))
    with pytest.warns(PonderaWarning, match="holds the class 'Day' itself"):
        pondera.save(model, path)
    assert pondera.load(path) == model


def test_saving_over_the_file_of_a_class_keeps_the_class(top: Path) -> None:
    model = pondera.load(top.parent / "parts/two.toml")
    with pytest.warns(PonderaWarning, match="holds the class 'Day' itself"):
        pondera.save(model, top.parent / "parts/day.toml")
    assert pondera.load(top.parent / "parts/day.toml") == model


def test_the_first_criterion_stays_first() -> None:
    cls = Model("C", criteria=[Criterion("cost", "cost"), Criterion("life")])
    cls.add_utility("U", table=1)
    for criteria in [], [Criterion("life")], [Criterion("fun"), Criterion("life")]:
        model = Model(criteria=criteria)
        model.add_instance("I", cls, position=(1, 2), comment="one")
        assert native.read(native.write(model).text.encode()) == model


@pytest.mark.parametrize("ending", [".bif", ".pgmx"])
def test_other_formats_keep_the_flat_model_and_say_so(top: Path, ending: str) -> None:
    with pytest.warns(PonderaWarning, match="does not keep classes"):
        pondera.save(pondera.load(top), top.with_suffix(ending))
    assert dry(pondera.load(top.with_suffix(ending))) == pytest.approx(after_three_days(0.7))


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("top.toml", "parts/two", "two", "line 2: class 'Two': its file 'two.toml' is missing"),
        ("top.toml", "parts/two", "../two", "folder or below"),
        ("top.toml", "parts/two", "/two", "folder or below"),
        ("parts/two.toml", "day.toml", "two.toml", "'Day' contains itself .parts/two.toml -> "),
        ("parts/day.toml", "[0.4, 0.6]", "[0.4, 0.9]", r"parts/day.toml, line 13: node 'After'"),
        ("top.toml", '"Day"', '"Dai"', "line 6: instance 'Last'.*Did you mean 'Day'"),
        ("top.toml", 'class = "Day"', "", "line 6: .*'class' is missing"),
        ("top.toml", "First.B", "Last", "line 6: .*form a cycle"),
        ("top.toml", "First.B", "First.A", "line 6: .*Make 'A.After' an output"),
        ("top.toml", 'file = "parts/two.toml"', 'instances.X.class = "Two"', r"\(Two -> Two\)"),
    ],
)
def test_a_fault_is_named_with_its_file_and_line(top: Path, file, old, new, message) -> None:
    path = top.parent / file
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(PonderaError, match=message):
        pondera.load(top)


def test_a_link_does_not_lead_out_of_the_folder(top: Path) -> None:
    inner = top.parent / "parts"
    (inner / "day.toml").rename(top.parent / "day.toml")
    (inner / "day.toml").symlink_to(top.parent / "day.toml")
    with pytest.raises(PonderaError, match="outside the model's folder"):
        pondera.load(inner / "two.toml")


def test_an_upload_has_no_folder() -> None:
    with pytest.raises(PonderaError, match=r"'day\.toml' is missing"):
        decoded(TWO.encode(), Path("two.toml"))


def test_a_short_file_that_would_flatten_to_billions_is_refused() -> None:
    lines = ["format = 1", "classes.C0.nodes.X.states = ['a']"]
    lines += [
        f"classes.C{level + 1}.instances.I{at}.class = 'C{level}'"
        for level in range(8)
        for at in range(101)
    ]
    with pytest.raises(PonderaError, match="'C2' has 10,201 nodes"):
        native.read("\n".join(lines).encode())
