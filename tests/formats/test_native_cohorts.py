"""The short file of a cohort, and the tables beside it."""

import re
from math import exp
from pathlib import Path

import polars as pl
import pytest

import pondera
from pondera import PonderaError
from pondera.data.files import table_writer
from pondera.editor.document import Document
from pondera.editor.folder import Folder
from pondera.examples import copy_example

SHORT = """format = 1
timing = { horizon = 24, cycle = "1 month" }
[cohort]
states = ["alive", "dead"]
start = "alive"
age = 60
absorbing = ["dead"]
strategies.usual = {}
leave.alive.rates.dead = "mortality"
"""
LIFE = pl.DataFrame({"Age": [60, 61] * 2, "sex": [*"mmff"], "qx": [0.3, 0.4, 0.1, 0.2]})


def short(folder, file="life.csv", section="life_tables"):
    line = f"{section}.mortality = {{ file = '{file}', where.sex = 'f' }}\n"
    (path := folder / "short.toml").write_text(SHORT + line)
    return path


@pytest.mark.parametrize("file", ["life.csv", "tables/life.xlsx", r"tables\life.csv"])
@pytest.mark.parametrize(("section", "alive"), [("life_tables", 0.9 * 0.8), ("lookups", exp(-0.3))])
def test_a_table_is_read_from_beside_the_file(tmp_path, file, section, alive):
    (tmp_path / "tables").mkdir()
    table_writer(tmp_path / file.replace("\\", "/"))(LIFE)
    model = pondera.load(short(tmp_path, file, section))
    assert pondera.evolution(model, "State").values[0, 24, 0] == pytest.approx(alive)


@pytest.mark.parametrize("file", ["../life.csv", "link.csv", "{}/life.csv"])
def test_a_table_outside_the_folder_is_not_read(tmp_path, file):
    table_writer(tmp_path / "life.csv")(LIFE)
    (home := tmp_path / "home").mkdir()
    (home / "link.csv").symlink_to(tmp_path / "life.csv")
    path = short(home, file.format(tmp_path))
    for load in pondera.load, Folder(home).load:
        with pytest.raises(PonderaError, match=r"line 10.*outside the model's folder"):
            load(path)


def test_the_editor_reads_no_table_beside_a_file_outside_its_folder(tmp_path):
    table_writer(tmp_path / "life.csv")(LIFE)
    path = short(tmp_path)
    with pytest.raises(PonderaError, match="outside the editor's folder"):
        Folder(tmp_path / "home", given=path).load(path)


def test_a_missing_table_is_named(tmp_path):
    with pytest.raises(PonderaError, match=r"line 10.*'life.csv' is missing"):
        pondera.load(short(tmp_path))


@pytest.mark.parametrize(("name", "form"), [("sick-sicker", "cohort"), ("calf-tree", "tree")])
def test_saving_never_replaces_a_short_file(tmp_path, name, form):
    copy_example(name, path := tmp_path / "short.toml")
    text, model = path.read_bytes(), pondera.load(path)
    with pytest.raises(PonderaError, match=rf"its \[{form}\] would be lost"):
        pondera.save(model, path)
    with pytest.raises(PonderaError, match="would be lost"):
        Document(Folder(tmp_path), model).save(path, overwrite=True)
    assert path.read_bytes() == text
    for _ in range(2):
        pondera.save(model, tmp_path / "nodes.toml")
    assert pondera.load(tmp_path / "nodes.toml") == model


def test_a_fault_in_a_file_names_its_line(tmp_path):
    text = 'format = 1\n[timing]\n[cohort]\nstates = ["a"]\nleave.a.then = { b = 1 }\n'
    (path := tmp_path / "short.toml").write_text(text)
    with pytest.raises(PonderaError, match=r"5.*no state 'b'"):
        pondera.load(path)


@pytest.mark.parametrize(
    ("lines", "line"),
    [
        ("", 9),
        ("define.mortality = '1 +'", 10),
        ("curves.mortality = { family = 'exponential', arguments.rate = -1 }", 10),
        ("define.mortality = 1\nchances.Sex = { man = 0.5, woman = 0.6 }", 11),
    ],
)
def test_a_fault_that_shows_in_building_names_its_line(tmp_path, lines, line):
    (path := tmp_path / "short.toml").write_text(SHORT + lines)
    with pytest.raises(PonderaError, match=f"line {line}:"):
        pondera.load(path)


@pytest.mark.parametrize(
    ("age", "lines"),
    [
        ("60", "lookups.mortality = { keys = [0], values = [1], at = 'rest' }"),
        ("60", "define.mortality = 'rest'"),
        ("60", "curves.mortality = { family = 'exponential', arguments.rate = 'rest' }"),
        ("60", "define.mortality = 1\nrewards.fee = { criterion = 'cost', once = 'rest' }"),
        ("60", "define.mortality = 1\nrewards.f = { criterion = 'cost', per_cycle.dead = 'rest' }"),
        ("60", "define.mortality = 'risk'\nstrategies.usual.risk = 'rest'"),
        ("'rest'", "define.mortality = 'age'"),
    ],
)
def test_only_a_probability_can_be_the_rest(tmp_path, age, lines):
    text = SHORT.replace("age = 60", f"age = {age}").replace(
        "[cohort]", "criteria.cost.side = 'cost'\n[cohort]"
    )
    if "strategies" in lines:
        text = text.replace("strategies.usual = {}\n", "")
    (path := tmp_path / "short.toml").write_text(text + lines)
    with pytest.raises(PonderaError, match=r"line \d+: .*'rest' can stand only alone"):
        pondera.load(path)


def test_the_file_in_the_manual_loads(tmp_path):
    manual = (Path(__file__).parents[2] / "docs" / "cohorts.md").read_text("utf-8")
    (path := tmp_path / "short.toml").write_text(re.findall("```toml(.*?)```", manual, re.S)[0])
    (tmp_path / "life.csv").write_text("age,men,women\n60-69,0.02,0.01\n70+,0.05,0.03\n")
    well = pondera.evolution(pondera.load(path), "State", strategy="new").values[0, :, 0]
    assert well[12] == pytest.approx(exp(-12 * 0.07 - 10 * 0.01 - 2 * 0.03))
