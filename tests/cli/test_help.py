"""The commands that the manual and the help show work as shown."""

import re
import shlex
from pathlib import Path

import click
import pytest

from pondera.cli.app import app

DOCS = Path(__file__).parents[2] / "docs"
PAGES = {path.name: path.read_text("utf-8") for path in sorted(DOCS.glob("*.md"))}


@pytest.fixture(autouse=True)
def scenarios(run):
    Path("scenarios.toml").write_text("[short]\nhorizon = 5")


@pytest.mark.parametrize("page", [page for page, text in PAGES.items() if "```console" in text])
def test_the_manuals_commands_print_what_it_says(run, page):
    blocks = re.findall(r"```console\n(.*?)```", PAGES[page], re.DOTALL)
    steps = "".join(blocks).split("$ pondera ")[1:]
    assert steps
    for command, _, printed in (step.partition("\n") for step in steps):
        code, out, err = run(*shlex.split(command))
        assert code == 0, (command, err)
        assert out == printed or not printed, command


def test_every_verb_is_listed_and_its_example_works(run):
    verbs = app.list_commands(click.Context(app))
    assert re.findall(r"^  ([a-z][a-z-]+)  ", run("--help").out, re.MULTILINE) == verbs
    assert [verb for verb in verbs if f"`{verb}`" not in PAGES["command-line.md"]] == []
    for verb in verbs:
        [example] = re.findall("Example: pondera (.*)", run("help", verb).out)
        assert example.startswith(f"{verb} ")
        if verb != "edit":  # which runs until it is stopped
            code, _, err = run(*shlex.split(example))
            assert code == 0, (example, err)


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("slove decide-test", "Did you mean 'solve'?"),
        ("decide-test solve", "pondera solve decide-test"),
        ("infer asia xray=yes", "Example: pondera infer asia -e xray=yes"),
        ("evolution hiv", "Example: pondera evolution hiv State"),
    ],
)
def test_a_misused_verb_shows_the_right_use(run, command, message):
    code, out, err = run(*command.split())
    assert (code, out) == (2, "")
    assert message in err
