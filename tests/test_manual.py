"""The manual's examples run as written, and its links lead somewhere."""

import doctest
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import pondera

ROOT = Path(__file__).parents[1]
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
WITH_EXAMPLES = [name for name, path in PAGES.items() if "```pycon" in path.read_text("utf-8")]


@pytest.mark.parametrize("page", WITH_EXAMPLES)
def test_examples_give_what_they_show(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```pycon\n(.*?)```", PAGES[page].read_text("utf-8"), re.DOTALL)
    transcript = "\n".join(block.replace("\n\n", "\n<BLANKLINE>\n") for block in blocks)
    outcome = doctest.DocTestRunner().run(
        doctest.DocTestParser().get_doctest(transcript, {}, page, page, 0)
    )
    assert outcome.attempted > 0
    assert outcome.failed == 0


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", PAGES[page].read_text("utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []


def test_ci_runs_the_readme_s_test_command():
    [command] = re.findall(r"^.*/pytest$", PAGES["README.md"].read_text("utf-8"), re.MULTILINE)
    assert command in (ROOT / ".ci" / "run").read_text("utf-8")


def test_the_site_builds_with_every_page_anchor_and_public_name(tmp_path):
    source = shutil.copytree(ROOT / "docs", tmp_path / "docs")
    build = [
        sys.executable,
        "-m",
        "sphinx",
        "--quiet",
        "--fail-on-warning",
        source,
        tmp_path / "site",
    ]
    run = subprocess.run(build, capture_output=True, text=True)
    assert (run.returncode, run.stderr) == (0, "")
    pages = "".join(page.read_text("utf-8") for page in (tmp_path / "site/reference").iterdir())
    assert [name for name in pondera.__all__ if f'id="pondera.{name}"' not in pages] == []
