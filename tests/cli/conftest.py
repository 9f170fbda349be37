import json
from typing import NamedTuple

import pytest

from pondera.cli import main
from pondera.engine import jit


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def run(capsys, monkeypatch, tmp_path):
    """Run a command in this process, in an empty folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(jit, "expect_few_jobs", lambda: None)  # this process runs many

    def run(*words):
        with pytest.raises(SystemExit) as stop:
            main(words)
        return Outcome(stop.value.code, *capsys.readouterr())

    return run


@pytest.fixture
def data(run):
    def data(*words):
        code, out, err = run(*words, "--json")
        assert (code, err) == (0, "")
        return json.loads(out)

    return data
