"""What only a whole process shows: its imports, its encoding, its pipes and its terminal."""

import io
import json
import os
import subprocess
import sys
import threading

import pytest

import pondera
from pondera.cli import progress

PONDERA = [sys.executable, "-m", "pondera"]
HEAVY = {"rich", "polars", "lxml", "numba", "narwhals", "psutil", "pondera.views", "pondera.data"}


def modules_of(*words):
    script = (
        "import atexit, sys; from pondera.cli import main; "
        "atexit.register(lambda: print(*sys.modules, file=sys.stderr)); main()"
    )
    done = subprocess.run(
        [sys.executable, "-c", script, *words], capture_output=True, text=True, check=True
    )
    return done.stderr.split()


@pytest.mark.parametrize("command", ["solve decide-test", "infer asia -e xray=yes", "examples"])
def test_a_short_command_loads_nothing_heavy(command):
    loaded = modules_of(*command.split())
    assert "pondera.model" in loaded
    assert HEAVY.isdisjoint(loaded)


def test_learning_from_a_few_cases_does_not_wait_for_numba(tmp_path):
    (tmp_path / "few.csv").write_text("a,b,c\n" + "x,x,y\ny,y,y\nx,x,x\n" * 20)
    loaded = modules_of("learn", tmp_path / "few.csv")
    assert "pondera.learning.structure" in loaded
    assert {"numba", "pondera.views"}.isdisjoint(loaded)


def test_a_console_that_is_not_utf8_gets_plain_bars_and_valid_json(tmp_path):
    model = pondera.Model()
    model.add_chance("Größe", {"小": 0.25, "大": 0.75})
    pondera.save(model, tmp_path / "size.toml")

    def printed(*more):
        command = [*PONDERA, "infer", tmp_path / "size.toml", *more]
        return subprocess.check_output(command, env={**os.environ, "PYTHONIOENCODING": "cp1252"})

    first = printed().decode("cp1252").splitlines()[0]
    assert first.split() == ["Größe", r"\u5c0f", "0.2500", "#####"]
    assert json.loads(printed("--json"))["posteriors"] == {"Größe": {"小": 0.25, "大": 0.75}}


def test_a_file_with_accents_is_written_and_missed_in_an_ascii_locale(tmp_path):
    plain = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    path = tmp_path / "Größe 1.toml"
    assert subprocess.run([*PONDERA, "infer", path], env=plain, capture_output=True).returncode == 2
    subprocess.run([*PONDERA, "convert", "asia", path], env=plain, check=True)
    assert pondera.load(path) == pondera.example("asia")


def test_a_closed_pipe_is_quiet():
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*PONDERA, "infer", "asia"], **pipes) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_an_interrupt_is_quiet(run, monkeypatch):
    def interrupted(*_, **__):
        raise KeyboardInterrupt

    monkeypatch.setattr(pondera, "infer", interrupted)
    assert run("infer", "asia") == (130, "", "\n")  # to end the line that holds ^C


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.half_way = threading.Event()

    def isatty(self):
        return True

    def write(self, text):
        if "50%" in text:
            self.half_way.set()
        return super().write(text)


def test_long_work_shows_its_title_as_plain_text(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    monkeypatch.setattr(progress, "DELAY", 0)
    monkeypatch.setenv("TERM", "xterm")
    with progress.Display().task("[/red] \x1b[2J", 10) as advance:
        advance(5)
        assert terminal.half_way.wait(60)
    assert r"[/red] \x1b[2J" in terminal.getvalue()


@pytest.mark.parametrize(("stream", "delay"), [(Terminal, 600), (io.StringIO, 0)])
def test_short_work_and_work_off_a_terminal_show_nothing(monkeypatch, stream, delay):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr(progress, "DELAY", delay)
    with progress.Display().task("Working", None) as advance:
        advance(1)
    assert sys.stderr.getvalue() == ""
